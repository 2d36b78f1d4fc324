"""`nn.gelu`, `nn.softmax` and `nn.layer_norm`."""

cimport numpy as cnp
from numpy cimport ndarray

import numpy as np

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._backends.native.layer cimport (
    GELU, GELU_TANH, LAYER_NORM, SOFTMAX, Layer, LayerFunction,
)
from pyblasdnn._engine.geometry cimport overlaps
from pyblasdnn._engine.layer.layers cimport apply_function
from pyblasdnn._engine.move.moves cimport copy_natively
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate, as_input, as_target, check_result, dtype_of, is_aligned_native,
    kind_of, shape_of, view_of, writable_stand_in,
)
from pyblasdnn._ops.options cimport (
    conclude, parse_axis, parse_scalar, plain_axis, release_gil_for_bytes, retake_gil,
)
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, KIND_OTHER, Call, Kind, Scalar, Status, View, accumulator, byte_count,
    is_complex, is_floating, new_call,
)
from pyblasdnn._runtime.tracing cimport start_time

cnp.import_array()


cdef ndarray real_input(value, name):
    cdef ndarray array = as_input(value, name)
    if kind_of(array) == KIND_OTHER or is_complex(kind_of(array)):
        raise TypeError(f"{name} must hold real numbers, not {array.descr}")
    return array


cdef ndarray row_parameter(ndarray value, name, ndarray x, ndarray target, Kind kind):
    """Return a weight or a bias that is dense, of the kernel's kind, and apart from the target."""
    if value is None:
        return None
    if shape_of(value) != shape_of(x)[-1:]:
        raise ValueError(f"{name} has shape {shape_of(value)}, but x has shape {shape_of(x)}")
    cdef View view = view_of(value)
    cdef View written = view_of(target)
    if view.kind == kind and cnp.PyArray_ISCARRAY_RO(value) and not overlaps(&view, &written):
        return value
    if not (is_aligned_native(value) and can_convert(view.kind, kind)):
        return value.astype(dtype_of(kind), "C")
    cdef ndarray dense = allocate(1, view.shape, NULL, dtype_of(kind))
    written = view_of(dense)
    copy_natively(&written, &view)  # NumPy widens float16 an item at a time
    return dense


cdef object apply(
    op, LayerFunction function, ndarray x, axis, out, ndarray weight, ndarray bias, double eps
):
    """Apply a function along `axis`, or to each item if that is None."""
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef ndarray target = None if out is None else as_target(out, "out")
    cdef View source = view_of(x)
    if function == LAYER_NORM and source.ndim == 0:
        raise ValueError("x must have at least one dimension, not shape ()")
    cdef int along = -1 if axis is None else parse_axis(axis, source.ndim)
    cdef Kind kind = source.kind if is_floating(source.kind) else KIND_F64
    if out is None:
        out = target = allocate(source.ndim, source.shape, NULL, dtype_of(kind))
    else:
        check_result(target, "out", &source, dtype_of(kind), True)
    weight = row_parameter(weight, "weight", x, target, accumulator(kind))
    bias = row_parameter(bias, "bias", x, target, accumulator(kind))

    cdef Layer layer
    layer.function = function
    if weight is None:
        layer.weight = NULL
    else:
        layer.weight = cnp.PyArray_DATA(weight)
    if bias is None:
        layer.bias = NULL
    else:
        layer.bias = cnp.PyArray_DATA(bias)
    layer.eps = eps
    cdef ndarray written = writable_stand_in(target, False, &call)
    x = aligned_native(x, &call)
    source = view_of(x)
    cdef View result = view_of(written)
    state = release_gil_for_bytes(byte_count(&source))
    cdef Status status = apply_function(layer, &result, source, along, &call)
    retake_gil(state)
    conclude(status, &call, op, target.descr, started)
    if written is not target:
        np.copyto(target, written)
    return out


def gelu(x, *, approximate=False, out=None):
    """Apply the Gaussian error linear unit: ``x * (1 + erf(x / sqrt(2))) / 2``.

    Parameters
    ----------
    x : array_like
        Real numbers.
    approximate : bool or {"none", "tanh"}, default False
        With True or "tanh", ``erf(x / sqrt(2))`` becomes ``tanh(sqrt(2 / pi) * (x + 0.044715 *
        x**3))``.
    out : ndarray, optional
        Where to write the result. It may be `x`.

    Returns
    -------
    ndarray
        In the dtype of `x`, or float64 for integers.

    Raises
    ------
    TypeError
        If `x` does not hold real numbers.

    Examples
    --------
    >>> nn.gelu(np.float32([-np.inf, 0, 1])).round(3)
    array([0.   , 0.   , 0.841], dtype=float32)
    """
    if isinstance(approximate, str) and approximate in ("none", "tanh"):
        approximate = approximate == "tanh"
    elif not isinstance(approximate, (bool, np.bool_)):
        raise ValueError(f"approximate must be a bool, 'none' or 'tanh', not {approximate!r}")
    return apply(
        "gelu", GELU_TANH if approximate else GELU, real_input(x, "x"), None, out, None, None, 0
    )


def softmax(x, axis=-1, *, out=None):
    """Normalise along an axis: ``exp(x) / exp(x).sum(axis)``, without overflow.

    Parameters
    ----------
    x : array_like
        Real numbers.
    axis : int, default -1
        The axis along which the result sums to 1.
    out : ndarray, optional
        Where to write the result. It may be `x`.

    Returns
    -------
    ndarray
        In the dtype of `x`, or float64 for integers.

    Raises
    ------
    TypeError
        If `x` does not hold real numbers.

    Examples
    --------
    >>> nn.softmax(np.float32([1000, 1000, -np.inf]))
    array([0.5, 0.5, 0. ], dtype=float32)
    """
    return apply("softmax", SOFTMAX, real_input(x, "x"), plain_axis(axis), out, None, None, 0)


def layer_norm(x, weight=None, bias=None, *, eps=1e-5, out=None):
    """Normalise the last axis: ``(x - mean) / sqrt(variance + eps) * weight + bias``.

    Parameters
    ----------
    x : array_like
        Real numbers, with at least one axis.
    weight, bias : array_like, optional
        Vectors as long as the last axis.
    eps : float, default 1e-5
        It is added to the variance, and must not be negative.
    out : ndarray, optional
        Where to write the result. It may be `x`.

    Returns
    -------
    ndarray
        In the dtype of `x`, or float64 for integers.

    Raises
    ------
    ValueError
        If `weight` or `bias` has another length, or `eps` is negative.

    Examples
    --------
    >>> nn.layer_norm(np.float32([[1, 3]]), eps=0)
    array([[-1.,  1.]], dtype=float32)
    """
    cdef Scalar small
    if parse_scalar(&small, eps, "eps") or not small.real >= 0:
        raise ValueError(f"eps must be a real number of at least 0, not {eps!r}")
    if weight is None:
        weight = None
    else:
        weight = real_input(weight, "weight")
    bias = None if bias is None else real_input(bias, "bias")
    return apply("layer_norm", LAYER_NORM, real_input(x, "x"), -1, out, weight, bias, small.real)
