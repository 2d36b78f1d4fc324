"""Attempts at sums, means, variances, maxima and minima along axes."""

cimport numpy as cnp
from libc.stdint cimport uint64_t
from numpy cimport ndarray

import math

import numpy as np

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._dropins.attempts.common cimport allocate_as_iterator, is_plain_target, unfit_operand
from pyblasdnn._dropins.attempts.products cimport AS_DOT, multiply_factors
from pyblasdnn._dropins.interceptor cimport is_declined
from pyblasdnn._engine.product.building cimport PLAIN, factor_of
from pyblasdnn._engine.reduce.one_axis cimport MAXIMUM, MEAN, MINIMUM, TOTAL, Reducer, picks
from pyblasdnn._ops.arrays cimport (
    PyArray_CheckExact, allocate, dtype_of, kind_of, kind_of_number, scalar_of, shape_of, view_of,
)
from pyblasdnn._ops.axis_sums cimport can_receive, natural_total, run_reduction
from pyblasdnn._ops.options cimport conclude
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_OTHER, MAX_DIMS, UNSUPPORTED, Call, Kind, Status, is_complex, is_float_or_double, is_half, new_call,
    size_of,
)
from pyblasdnn._runtime.posix cimport take_flags
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import ACCEPTS_ELLIPSIS, NO_VALUE

cnp.import_array()

cdef object no_value = NO_VALUE


cdef inline object unfit(a, keepdims):
    reason = unfit_operand(a)
    if reason is not None:
        return reason
    if cnp.PyArray_SIZE(a) < 2:
        return Declined.TOO_SMALL
    return None if keepdims is False or keepdims is True else Declined.ARGUMENTS


cdef uint64_t axis_bits(axis, int ndim) noexcept:
    """A bit for each axis, or 0 if NumPy should judge them."""
    cdef uint64_t bits = 0, bit
    if axis is None:
        return ~bits
    for one in axis if type(axis) is tuple else (axis,):
        if type(one) is not int or not -ndim <= one < ndim:
            return 0
        bit = <uint64_t>1 << <int>(one % ndim)
        if bits & bit:
            return 0
        bits |= bit
    return bits


cdef Kind total_kind(Kind kind, dtype, Reducer reducer) except *:
    """The kind of NumPy's result, or KIND_OTHER if NumPy should compute it."""
    cdef Kind natural = kind if picks(reducer) else natural_total(kind, reducer == MEAN), asked = natural
    if dtype is np.float32 or dtype is np.float64 or (isinstance(dtype, np.dtype) and dtype.isbuiltin == 1):
        asked = kind_of_number(np.dtype(dtype).num) if np.dtype(dtype).char not in "qQ" else KIND_OTHER
    elif dtype is not None:
        return KIND_OTHER
    if picks(reducer):
        return kind if asked == kind and simd.pick_rows[0][<int>kind] else KIND_OTHER
    if is_float_or_double(asked) and not is_complex(kind):
        return asked
    return natural if asked == natural and not is_half(natural) else KIND_OTHER


cdef ndarray allocate_reduced(ndarray a, uint64_t axes, bint keepdims, Kind kind):
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef int result_axes[MAX_DIMS]
    cdef int axis, ndim = 0, kept = 0
    for axis in range(a.ndim):
        shape[ndim] = 1
        result_axes[axis] = -1
        if not axes >> axis & 1:
            shape[ndim] = a.shape[axis]
            result_axes[axis] = kept
            kept += 1
        if keepdims or not axes >> axis & 1:
            ndim += 1
    if kept <= 1 or cnp.PyArray_IS_C_CONTIGUOUS(a):
        return allocate(ndim, shape, NULL, dtype_of(kind))
    cdef ndarray result = allocate_as_iterator([a], result_axes, dtype_of(kind))
    if not keepdims:
        return result
    for axis in range(ndim):
        strides[axis] = result.strides[result_axes[axis]] if result_axes[axis] >= 0 else size_of(kind)
    return allocate(ndim, shape, strides, dtype_of(kind))


cdef object reduced(op, a, axis, dtype, out, keepdims, Reducer reducer):
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    cdef uint64_t axes = axis_bits(axis, cnp.PyArray_NDIM(a))
    cdef Kind total = total_kind(kind_of(a), dtype, reducer)
    if axes == 0:
        return Declined.ARGUMENTS
    if total == KIND_OTHER:
        return Declined.DTYPE
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef ndarray result = allocate_reduced(a, axes, keepdims, total)
    cdef bint has_out = out is not None and out is not Ellipsis
    if has_out and not (is_plain_target(out) and kind_of(out) == total and out.shape == shape_of(result)):
        return Declined.OUT
    if out is Ellipsis and not ACCEPTS_ELLIPSIS:
        return Declined.OUT
    if result.ndim > 1 and not can_receive(result, a, axes):
        return Declined.LAYOUT
    take_flags()
    cdef Status status = run_reduction(result, a, axes, reducer, &call)
    if take_flags() or status == UNSUPPORTED:
        return Declined.SPECIAL_VALUES
    conclude(status, &call, op, (<ndarray>a).descr, started)
    if has_out:
        out[...] = result
        return out
    return result if result.ndim or out is Ellipsis else scalar_of(result)


cdef object reduce_as_ufunc(op, Reducer reducer, array, axis, dtype, out, keepdims, initial, where):
    if initial is not no_value or where is not True:
        return Declined.ARGUMENTS
    return reduced(op, array, axis, dtype, out, keepdims, reducer)


def add_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("sum", TOTAL, array, axis, dtype, out, keepdims, initial, where)


def maximum_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("max", MAXIMUM, array, axis, dtype, out, keepdims, initial, where)


def minimum_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("min", MINIMUM, array, axis, dtype, out, keepdims, initial, where)


def sum(a, axis=None, dtype=None, out=None, keepdims=False):
    return reduced("sum", a, axis, dtype, out, keepdims, TOTAL)


def mean(a, axis=None, dtype=None, out=None, keepdims=False):
    return reduced("mean", a, axis, dtype, None, keepdims, MEAN) if out is None else Declined.OUT


cdef object variance(op, a, axis, dtype, out, ddof, keepdims):
    if dtype is not None or out is not None or type(ddof) is not int:
        return Declined.ARGUMENTS
    if PyArray_CheckExact(a) and is_complex(kind_of(a)):
        return Declined.DTYPE
    centre = reduced(op, a, axis, None, None, True, MEAN)
    if is_declined(centre):
        return centre
    count = a.size // centre.size
    if count <= ddof:
        return Declined.ARGUMENTS
    try:
        with np.errstate(all="raise"):
            distances = a - centre
            result = reduced(op, np.square(distances, distances), axis, None, None, keepdims, TOTAL)
            return result if is_declined(result) else result / (count - ddof)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES


def var(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    return variance("var", a, axis, dtype, out, ddof, keepdims)


def std(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    result = variance("std", a, axis, dtype, out, ddof, keepdims)
    return result if is_declined(result) else np.sqrt(result)


def average(a, axis=None, weights=None):
    if weights is None:
        return reduced("average", a, axis, None, None, False, MEAN)
    reason = unfit(a, False) or unfit_operand(weights)
    if reason is not None:
        return reason
    if kind_of(weights) != kind_of(a) or not is_float_or_double(kind_of(a)):
        return Declined.MIXED_DTYPES
    if not (cnp.PyArray_IS_C_CONTIGUOUS(a) and cnp.PyArray_IS_C_CONTIGUOUS(weights)):
        return Declined.LAYOUT
    if axis is None and weights.shape == a.shape:
        a, weights, axis = a.ravel(), weights.ravel(), 0
    if type(axis) is not int or not -a.ndim <= axis < a.ndim or weights.shape != (a.shape[axis],):
        return Declined.ARGUMENTS
    axis %= a.ndim
    before, after = a.shape[:axis], a.shape[axis + 1:]
    try:
        with np.errstate(all="raise"):
            total = weights.sum()
            if total == 0:
                return Declined.ARGUMENTS
            stack = a.reshape(math.prod(before), len(weights), math.prod(after))
            sums = multiply_factors(
                "average", "matmul", factor_of(view_of(weights), PLAIN), factor_of(view_of(stack), PLAIN), None, AS_DOT
            )
            if is_declined(sums):
                return sums
            sums /= total
    except FloatingPointError:
        return Declined.SPECIAL_VALUES
    return sums.reshape(before + after)[()]
