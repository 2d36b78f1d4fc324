"""Kernels that compare items. order.h describes them."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_F64, KIND_I32, KIND_I64, KIND_OTHER, KIND_U32, Kind,
)


cdef extern from "pyblasdnn/_backends/native/order/order.h" nogil:
    enum:
        RISES, FALLS

    ctypedef struct Tally:
        Py_ssize_t below_low, up_to_low, below_high, up_to_high

    ctypedef struct SpecialValues:
        double largest
        uint64_t nans_or, nans_and
        bint has_negative_zero

    ctypedef struct OrderKernels:
        bint (*is_sorted)(const void* items, Py_ssize_t n) noexcept nogil
        bint (*has_nan)(const void* items, Py_ssize_t n) noexcept nogil
        void (*find_special_values)(SpecialValues*, const void* items, Py_ssize_t n) noexcept nogil
        void (*search)(
            int64_t* places, const void* keys, Py_ssize_t n, const void* table, Py_ssize_t length,
            bint is_right,
        ) noexcept nogil
        void (*exchange)(char* strips, const int32_t* pairs, Py_ssize_t count) noexcept nogil
        int (*trend)(const void* items, Py_ssize_t n) noexcept nogil
        void (*extremes)(void* ends, const void* items, Py_ssize_t n) noexcept nogil
        void (*mark_between)(
            char* marks, Tally*, const void* items, Py_ssize_t n, const void* low, const void* high
        ) noexcept nogil


cdef inline Kind ordered_as(Kind kind) noexcept nogil:
    """The narrowest kind that has these kernels and holds all the values, or KIND_OTHER."""
    if KIND_OTHER < kind <= KIND_I32:
        return KIND_I32
    if kind == KIND_U32 or kind == KIND_I64:
        return KIND_I64
    if kind == KIND_F32 or kind == KIND_F64:
        return kind
    return KIND_OTHER
