"""Kernels that reduce along an axis. reduce.h describes them."""

from pyblasdnn._runtime.operands cimport Matrix


cdef extern from "pyblasdnn/_backends/native/reduce/reduce.h" nogil:
    ctypedef enum Reducer:
        TOTAL, PRODUCT, MINIMUM, MAXIMUM, REDUCER_COUNT

    ctypedef struct ReduceKernels:
        bint (*rows)(
            char* target, Py_ssize_t target_step, const char* source, Py_ssize_t source_step,
            Py_ssize_t rows, Py_ssize_t cols,
        ) noexcept nogil
        bint (*columns)(
            char* target, Py_ssize_t target_step, bint has_values, const Matrix* source,
            Py_ssize_t count, Py_ssize_t rows, Py_ssize_t cols,
        ) noexcept nogil

    Py_ssize_t first_half(Py_ssize_t reals)


cdef inline bint picks(Reducer reducer) noexcept nogil:
    """Whether the result is one of the items."""
    return reducer >= MINIMUM
