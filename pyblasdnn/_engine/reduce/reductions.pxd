"""Reductions along axes: in NumPy's order, or in whichever is fastest."""

from libc.stdint cimport uint64_t

from pyblasdnn._backends.native.reduce cimport Reducer
from pyblasdnn._runtime.operands cimport Call, Kind, Status, View


# A reduction that must give NumPy's bits.
cdef struct Ordered:
    Reducer reducer
    const View* source
    uint64_t axes  # a bit for each that is reduced
    const int* order  # from `iterator_order`
    bint buffers_rows  # whether NumPy's buffers hold whole rows, as they do from 2.3
    char* target
    const Py_ssize_t* target_strides  # for each of the source's axes; dense in that order
    Kind total
    bint has_nan  # set by the call


cdef void iterator_order(const View* view, int* order) noexcept nogil
cdef Status reduce_in_order(Ordered* given, Call* call) noexcept nogil


# Reduces the middle axis of (outer, length, inner), into (outer, inner) with contiguous rows.
cdef struct Reduction:
    Reducer reducer
    char* source
    Kind kind
    Py_ssize_t outer, length, inner
    Py_ssize_t outer_stride, length_stride, inner_stride
    char* target
    Py_ssize_t target_stride
    Kind total  # float32, float64 or int64 for a sum, and the source's kind otherwise
    double divisor


cdef Status reduce_one_axis(Reduction job, Call* call) noexcept nogil


cdef extern from "<stdint.h>":
    const uint64_t ALL_AXES "UINT64_MAX"


cdef Status reduce_axes(
    char* target,
    Kind total,
    const View* source,
    uint64_t axes,
    Reducer reducer,
    bint is_mean,
    Call* call,
) noexcept nogil
