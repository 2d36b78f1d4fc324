"""Attempts at sum, mean and average. Each returns its result, or a reason to delegate."""

cimport numpy as cnp
from libc.stdint cimport uint64_t
from numpy cimport ndarray

import math

import numpy as np

from pyblasdnn._engine.geometry cimport is_dense_like
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, is_aligned_native, kind_of, view_of
from pyblasdnn._ops.axis_sums cimport natural_total, reduce_axes
from pyblasdnn._ops.options cimport conclude
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, KIND_F64, KIND_OTHER, OK, Call, Kind, View, is_complex, is_float_or_double, is_half, new_call,
)
from pyblasdnn._runtime.posix cimport take_flags
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._dropins.attempts.products import weighted_sums

cnp.import_array()


cdef inline object unfit(a, keepdims):
    if not PyArray_CheckExact(a):
        return "not a plain ndarray"
    if cnp.PyArray_SIZE(a) < max(tuned.min_dropin_sum_items, 2):
        return "too small to gain"
    if kind_of(a) == KIND_OTHER or is_half(kind_of(a)) or not is_aligned_native(a):
        return "this dtype is not accelerated"
    if keepdims is not False and keepdims is not True:
        return "rare arguments"
    return None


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


cdef object reduced(op, ndarray a, axis, dtype, out, bint keepdims, bint mean):
    cdef View view = view_of(a)
    cdef uint64_t axes = axis_bits(axis, view.ndim)
    cdef Kind total = natural_total(view.kind, mean)
    if dtype is not None:
        total = KIND_F32 if dtype is np.float32 else KIND_F64 if dtype is np.float64 else KIND_OTHER
        if is_complex(view.kind):
            total = KIND_OTHER
    if axes == 0 or out is not None or total == KIND_OTHER or a.descr.char in "qQ":
        return "rare or invalid arguments"
    if view.ndim > 2 and not is_dense_like(&view, &view):
        return "sliced in several dimensions"
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    take_flags()
    result = reduce_axes(a, axes, total, mean, None, &call)
    if take_flags():
        return "floating-point errors, which NumPy reports"
    conclude(OK, &call, op, a.descr, started)
    if keepdims:
        return result[tuple([None if axes >> i & 1 else slice(None) for i in range(view.ndim)])]
    return result if result.ndim else result[()]


def sum(a, axis=None, dtype=None, out=None, keepdims=False):
    return unfit(a, keepdims) or reduced("sum", a, axis, dtype, out, keepdims, False)


def mean(a, axis=None, dtype=None, out=None, keepdims=False):
    return unfit(a, keepdims) or reduced("mean", a, axis, dtype, out, keepdims, True)


def average(a, axis=None, weights=None):
    reason = unfit(a, False)
    if reason is not None:
        return reason
    if weights is None:
        return reduced("average", a, axis, None, None, False, True)
    if not PyArray_CheckExact(weights) or weights.dtype != a.dtype or not is_float_or_double(kind_of(a)):
        return "mixed dtypes, or one that is not accelerated"
    if not (cnp.PyArray_IS_C_CONTIGUOUS(a) and cnp.PyArray_ISCARRAY_RO(weights)):
        return "not C-ordered"
    if axis is None and weights.shape == a.shape:
        a = a.ravel()
        weights = weights.ravel()
        axis = 0
    if type(axis) is not int or not -a.ndim <= axis < a.ndim or weights.shape != (a.shape[axis],):
        return "weights are not along one axis"
    axis %= a.ndim
    before = a.shape[:axis]
    after = a.shape[axis + 1:]
    try:
        with np.errstate(all="raise"):
            total = weights.sum()
            sums = weighted_sums(weights, a.reshape(math.prod(before), len(weights), math.prod(after)))
            if type(sums) is str:
                return sums
            if total == 0:
                return "weights sum to zero"
            sums /= total
    except FloatingPointError:
        return "floating-point errors, which NumPy reports"
    return sums.reshape(before + after)[()]
