"""Attempts at matmul, dot and tensordot. Each returns its result, or a reason to delegate."""

cimport numpy as cnp
from numpy cimport ndarray

import math

import numpy as np

from pyblasdnn._dropins.attempts.product_rules cimport reason_to_delegate
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.product.multiply cimport multiply_as_numpy
from pyblasdnn._engine.product.route cimport PLAIN, TRANSPOSED, Product, last_axes, total_work
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, allocate, has_shape, is_aligned_native, view_of
from pyblasdnn._ops.options cimport conclude, release_gil, retake_gil
from pyblasdnn._ops.products cimport broadcast_batch
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport (
    AUTO, MAX_DIMS, OK, Block, Call, Scalar, Status, View, is_byte, is_integral, magnitude, new_call,
)
from pyblasdnn._runtime.posix cimport FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW
from pyblasdnn._runtime.tracing cimport open_traces, start_time


cdef extern from "numpy/ufuncobject.h":
    int PyUFunc_GiveFloatingpointErrors(const char* name, int errors) except -1
    enum:
        NPY_FPE_OVERFLOW, NPY_FPE_UNDERFLOW, NPY_FPE_INVALID

cnp.import_array()
cnp.import_ufunc()

cdef bint DOT_WARNS = np.lib.NumpyVersion(np.__version__) >= "2.3.0"


cdef inline object unfit(a, b):
    if not (PyArray_CheckExact(a) and PyArray_CheckExact(b)):
        return "not plain ndarrays"
    if cnp.PyArray_TYPE(a) != cnp.PyArray_TYPE(b):
        return "mixed dtypes"
    if not (is_aligned_native(a) and is_aligned_native(b)):
        return "unaligned or byte-swapped"
    if cnp.PyArray_NDIM(a) == 0 or cnp.PyArray_NDIM(b) == 0:
        return "a scalar operand"
    return None


cdef bint batch_is_c_ordered(const Product* product) noexcept:
    """NumPy gives the result's batch axes the memory order of the operands'."""
    cdef Py_ssize_t outer, stride
    cdef int operand, axis
    for operand in range(2):
        outer = 0
        for axis in range(product.ndim):
            stride = magnitude(product.strides[operand][axis])
            if 0 < outer < stride:
                return False
            outer = stride or outer
    return True


cdef int give_errors(const char* name, int flags) except -1:
    return PyUFunc_GiveFloatingpointErrors(
        name,
        (NPY_FPE_OVERFLOW if flags & FE_OVERFLOW else 0) | (NPY_FPE_INVALID if flags & FE_INVALID else 0)
        | (NPY_FPE_UNDERFLOW if flags & FE_UNDERFLOW else 0),
    )


cdef object multiply_arrays(op, ndarray a, ndarray b, out, bint is_dot):
    cdef View left = view_of(a), right = view_of(b), result
    cdef Product product
    cdef Block* block = &product.block
    cdef bint has_rows = left.ndim > 1, has_cols = right.ndim > 1
    block.m = left.shape[left.ndim - 2] if has_rows else 1
    block.k = left.shape[left.ndim - 1]
    block.n = right.shape[right.ndim - 1] if has_cols else 1
    block.count = 1
    block.c.kind = left.kind
    if block.k != right.shape[right.ndim - 1 - has_cols] or not broadcast_batch(&product, &left, &right):
        return "shapes do not match"
    cdef const char* reason = reason_to_delegate(&product)
    if reason:
        return reason.decode() if open_traces else ""

    cdef Py_ssize_t shape[MAX_DIMS]
    cdef int axis, ndim = product.ndim + has_rows + has_cols, flags
    for axis in range(product.ndim):
        shape[axis] = product.shape[axis]
    shape[product.ndim] = block.m
    shape[product.ndim + has_rows] = block.n
    cdef double started = start_time()
    if out is None:
        if not (is_dot or batch_is_c_ordered(&product)):
            return "batch axes are not in C order"
        try:
            target = allocate(ndim, shape, NULL, a.descr)
        except MemoryError:
            return "the result is too large"
    else:
        if not PyArray_CheckExact(out) or ndim == 0 or not cnp.PyArray_ISBEHAVED(out):
            return "out is not a plain writeable array"
        target = out
        result = view_of(out)
        if (
            cnp.PyArray_TYPE(out) != cnp.PyArray_TYPE(a) or not has_shape(&result, ndim, shape)
            or (not cnp.PyArray_IS_C_CONTIGUOUS(out) and (is_dot or may_overlap_itself(&result)))
        ):
            return "out does not match the result"
    result = view_of(target)
    block.a = last_axes(&left, PLAIN if has_rows else TRANSPOSED)
    block.b = last_axes(&right, PLAIN)
    block.c = last_axes(&result, PLAIN)
    block.alpha = Scalar(1, 0)
    block.beta = Scalar(0, 0)
    block.c.row_stride = result.strides[product.ndim] if has_rows else 0
    block.c.col_stride = result.strides[ndim - 1] if has_cols else 0
    for axis in range(product.ndim):
        product.strides[2][axis] = result.strides[axis]

    cdef Call call = new_call(AUTO)
    state = release_gil(total_work(&product), tuned.min_nogil_work)
    cdef Status status = multiply_as_numpy(&product, &call, &flags)
    retake_gil(state)
    conclude(status, &call, op, a.descr, started)
    if flags and (DOT_WARNS or not is_dot):
        give_errors(<const char*>"dot" if is_dot else <const char*>"matmul", flags)
    return target if ndim else target[()]


def matmul(a, b, out=None):
    return unfit(a, b) or multiply_arrays("matmul", a, b, out, False)


def dot(a, b, out=None):
    reason = unfit(a, b)
    if reason is not None:
        return reason
    if cnp.PyArray_NDIM(b) > 2:
        return "b has more than two dimensions"
    if cnp.PyArray_SIZE(a) == 1 or cnp.PyArray_SIZE(b) == 1:
        return "a scalar operand"
    return multiply_arrays("dot", a, b, out, True)


cdef object paired_axes(axes, int a_ndim, int b_ndim):
    """The axes of a and of b to contract, or None if NumPy should judge them."""
    if type(axes) is int:
        if not 0 < axes <= min(a_ndim, b_ndim):
            return None
        axes = list(range(-axes, 0)), list(range(axes))
    if type(axes) not in (tuple, list) or len(axes) != 2:
        return None
    pair = []
    for side, ndim in zip(axes, (a_ndim, b_ndim)):
        side = side if type(side) in (tuple, list) else [side]
        if not all([type(axis) is int and -ndim <= axis < ndim for axis in side]):
            return None
        pair.append([axis % ndim for axis in side])
        if len(set(pair[-1])) != len(side):
            return None
    return pair


cdef object as_matrix(ndarray x, list row_axes, list col_axes):
    """A view if the axes merge, else a copy made by our transpose."""
    cdef Call call = new_call(AUTO)
    shape = [math.prod([x.shape[<int>axis] for axis in axes]) for axes in (row_axes, col_axes)]
    moved = x.transpose(row_axes + col_axes)
    if moved.ndim > 2 and not (moved.flags.c_contiguous or x.transpose(col_axes + row_axes).flags.c_contiguous):
        dense = np.empty(moved.shape, moved.dtype)
        if run_copy(dense, moved, &call) == OK:
            moved = dense
    return moved.reshape(shape)


def tensordot(a, b, axes=2):
    reason = unfit(a, b)
    if reason is not None:
        return reason
    cdef View left = view_of(a)
    if cnp.PyArray_NBYTES(a) + cnp.PyArray_NBYTES(b) < tuned.min_dropin_bytes:
        return "too small to gain"
    if is_integral(left.kind) and not is_byte(left.kind):
        return "this dtype is not accelerated"
    pair = paired_axes(axes, a.ndim, b.ndim)
    if pair is None or [a.shape[axis] for axis in pair[0]] != [b.shape[axis] for axis in pair[1]]:
        return "rare or invalid axes"
    rows = [axis for axis in range(a.ndim) if axis not in pair[0]]
    cols = [axis for axis in range(b.ndim) if axis not in pair[1]]
    if min(a.size, b.size) <= 1:
        return "a scalar operand"
    result = multiply_arrays("tensordot", as_matrix(a, rows, pair[0]), as_matrix(b, pair[1], cols), None, True)
    if type(result) is str:
        return result
    return result.reshape([a.shape[axis] for axis in rows] + [b.shape[axis] for axis in cols])


def weighted_sums(weights, stack):
    """``weights @ stack`` for `average`, or a reason to delegate."""
    return multiply_arrays("average", weights, stack, None, False)
