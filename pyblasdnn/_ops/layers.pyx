"""gelu, softmax and layer_norm."""

cimport numpy as cnp
from numpy cimport ndarray

import numpy as np
from scipy import special

from pyblasdnn._backends.onednn.library cimport GELU, GELU_TANH, LAYER_NORM, SOFTMAX, Operation
from pyblasdnn._engine.geometry cimport overlaps
from pyblasdnn._engine.layer.functions cimport RowFunction, apply_to_rows
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate, as_input, as_target, check_result, dtype_of, is_aligned_native, kind_of, view_of,
)
from pyblasdnn._ops.options cimport conclude, parse_axis, parse_scalar, raise_for, release_gil_for_bytes, retake_gil
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, KIND_F64, KIND_OTHER, OK, Call, Kind, Scalar, Status, View, byte_count, is_complex, is_floating,
    new_call,
)
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

cnp.import_array()


cdef ndarray real_input(value, name):
    cdef ndarray array = as_input(value, name)
    if kind_of(array) == KIND_OTHER or is_complex(kind_of(array)):
        raise TypeError(f"{name} must hold real numbers, not {array.descr}")
    return array


cdef bint is_dense_float32(ndarray x) noexcept:
    return kind_of(x) == KIND_F32 and cnp.PyArray_IS_C_CONTIGUOUS(x) and is_aligned_native(x)


cdef int transfer(ndarray target, ndarray source, Call* call) except -1:
    cdef Call copy = new_call(AUTO)
    cdef Status status = OK
    call.copied_bytes += cnp.PyArray_NBYTES(target)
    if is_aligned_native(target):
        status = run_copy(target, aligned_native(source, call), &copy)
    else:
        np.copyto(target, source, "unsafe")
    return raise_for(status, &copy, "copy", target.descr) if status != OK else 0


cdef ndarray as_dense_float32(ndarray x, Call* call):
    """The values as dense float32 in C order."""
    if is_dense_float32(x):
        return x
    cdef ndarray dense = allocate(x.ndim, <Py_ssize_t*>x.shape, NULL, dtype_of(KIND_F32))
    transfer(dense, x, call)
    return dense


cdef object in_float64(Operation operation, x, weight, bias, double eps):
    if operation == SOFTMAX:
        powers = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
        return powers / powers.sum(-1, keepdims=True)
    if operation == LAYER_NORM:
        centred = x - x.sum(-1, keepdims=True) / x.shape[-1]
        variance = (centred * centred).sum(-1, keepdims=True) / x.shape[-1]
        return centred / np.sqrt(variance + eps) * weight + bias
    if operation == GELU:
        gate = special.ndtr(x)
    else:
        gate = special.expit((8 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x))
    return np.maximum(x, np.finfo(np.float64).min) * gate


cdef object apply(op, Operation operation, ndarray x, int axis, out, weight, bias, double eps):
    """Apply a function along `axis`, or to each item if that is -1."""
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef View source = view_of(x), written
    cdef Kind kind = source.kind if is_floating(source.kind) else KIND_F64
    cdef ndarray target, rows
    if out is None:
        out = target = allocate(source.ndim, source.shape, NULL, dtype_of(kind))
    else:
        target = as_target(out, "out")
        check_result(target, "out", &source, dtype_of(kind), True)
    if 0 <= axis < source.ndim - 1:
        x = x.swapaxes(axis, -1)
        target = target.swapaxes(axis, -1)
    if kind == KIND_F64:
        with np.errstate(all="ignore"):
            np.copyto(target, in_float64(operation, x.astype(np.float64, copy=False), weight, bias, eps))
        if open_traces:
            record(op, "numpy", op, 0, "oneDNN has no float64", target.descr, started)
        return out

    x = as_dense_float32(x, &call)
    source = view_of(x)
    written = view_of(target)
    rows = target
    if not is_dense_float32(target) or (overlaps(&source, &written) and source.data != written.data):
        rows = allocate(source.ndim, source.shape, NULL, x.descr)
    cdef Py_ssize_t cols = source.shape[source.ndim - 1] if axis >= 0 else 1
    cdef RowFunction function = RowFunction(
        operation, <float*>cnp.PyArray_DATA(rows), <float*>source.data,
        cnp.PyArray_SIZE(x) // max(cols, 1), cols, NULL, NULL, eps,
    )
    if operation == LAYER_NORM:
        # Copies, since `out` may overlap them.
        weight = weight.astype(np.float32)
        bias = bias.astype(np.float32)
        function.weight = <float*>cnp.PyArray_DATA(weight)
        function.bias = <float*>cnp.PyArray_DATA(bias)
    state = release_gil_for_bytes(byte_count(&source))
    cdef Status status = apply_to_rows(&function, &call)
    retake_gil(state)
    if status == OK and rows is not target:
        transfer(target, rows, &call)
    conclude(status, &call, op, target.descr, started)
    return out


def gelu(x, *, approximate=False, out=None):
    """Apply the Gaussian error linear unit: ``x * (1 + erf(x / sqrt(2))) / 2``.

    With `approximate` True or "tanh", ``erf(x / sqrt(2))`` becomes
    ``tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))``; False or "none" is exact.

    >>> nn.gelu(np.float32([-np.inf, 0, 1])).round(3)
    array([0.   , 0.   , 0.841], dtype=float32)
    """
    if isinstance(approximate, str) and approximate in ("none", "tanh"):
        approximate = approximate == "tanh"
    elif not isinstance(approximate, (bool, np.bool_)):
        raise ValueError(f"approximate must be a bool, 'none' or 'tanh', not {approximate!r}")
    return apply("gelu", GELU_TANH if approximate else GELU, real_input(x, "x"), -1, out, None, None, 0)


def softmax(x, axis=-1, *, out=None):
    """Normalise along an axis: ``exp(x) / exp(x).sum(axis)``, without overflow.

    >>> nn.softmax(np.float32([1000, 1000, -np.inf]))
    array([0.5, 0.5, 0. ], dtype=float32)
    """
    cdef ndarray array = real_input(x, "x")
    return apply("softmax", SOFTMAX, array, parse_axis(axis, array.ndim), out, None, None, 0)


cdef ndarray row_parameter(value, name, default, x):
    if value is None:
        return np.full(x.shape[-1], default, np.float32)
    value = real_input(value, name)
    if value.shape != x.shape[-1:]:
        raise ValueError(f"{name} has shape {value.shape}, but x has shape {x.shape}")
    return value


def layer_norm(x, weight=None, bias=None, *, eps=1e-5, out=None):
    """Normalise the last axis: ``(x - mean) / sqrt(variance + eps) * weight + bias``.

    >>> nn.layer_norm(np.float32([[1, 3]]), eps=0)
    array([[-1.,  1.]], dtype=float32)
    """
    cdef ndarray array = real_input(x, "x")
    cdef Scalar small
    if array.ndim == 0:
        raise ValueError("x must have at least one dimension, not shape ()")
    if parse_scalar(&small, eps, "eps") or not small.real >= 0:
        raise ValueError(f"eps must be a real number of at least 0, not {eps!r}")
    weight = row_parameter(weight, "weight", 1, array)
    bias = row_parameter(bias, "bias", 0, array)
    return apply("layer_norm", LAYER_NORM, array, array.ndim - 1, out, weight, bias, small.real)
