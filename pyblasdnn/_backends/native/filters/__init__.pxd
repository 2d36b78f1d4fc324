"""Kernels for filters and warps, with SciPy's bits. filters.h describes them."""

from libc.stdint cimport int32_t

from pyblasdnn._runtime.operands cimport Kind


cdef extern from "pyblasdnn/_backends/native/filters/filters.h" nogil:
    enum:
        WARP_POINTS

    ctypedef enum Edge:
        CONSTANT

    Py_ssize_t index_within(Py_ssize_t index, Py_ssize_t length, Edge)

    ctypedef enum Combining:
        WEIGHED, RANKED

    ctypedef struct Taps:
        Combining combining
        Py_ssize_t count, row
        const Py_ssize_t* offsets
        const double* weights
        double start
        const int32_t* exchanges
        Py_ssize_t exchange_count, rank

    ctypedef enum Recursion:
        RUNNING_MEAN, SECTIONS

    ctypedef struct Recurrence:
        Recursion recursion
        Py_ssize_t order
        const double* coefficients

    ctypedef struct Image:
        const char* data
        Kind kind
        int rank, order
        Py_ssize_t shape[3]
        Py_ssize_t strides[3]
        Edge edge
        double fill
        bint rounds
        double lowest, highest

    ctypedef struct FilterKernels:
        void (*combine)(
            char* target, const char* source, Py_ssize_t size, const Taps*, char* wires
        ) noexcept nogil
        void (*recur)(
            char* items, Py_ssize_t n, Py_ssize_t pitch, char* state, const Recurrence*
        ) noexcept nogil
        void (*interpolate)(
            double* values, double* coordinates, int count, const Image*
        ) noexcept nogil
