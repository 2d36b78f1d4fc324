from libc.stdint cimport int32_t, uint64_t

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._runtime.operands cimport Kind


cdef extern from "pyblasdnn/_backends/native/simd/exact/exact.h" nogil:
    enum:
        STRIP_BYTES, WARP_POINTS, DISTANCE_ROWS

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

    ctypedef struct Sparse:
        const void* starts
        const void* indices
        const void* values
        const void* source
        void* target
        Py_ssize_t cols, majors
        bint has_long_indices, is_by_columns

    ctypedef enum Metric:
        pass

    ctypedef struct Survey:
        double largest
        uint64_t nans_or, nans_and
        bint has_negative_zero

    ctypedef void (*Combine)(char* target, const char* source, Py_ssize_t size, const Taps*, char* wires) noexcept nogil
    ctypedef void (*Recur)(char* items, Py_ssize_t n, Py_ssize_t pitch, char* state, const Recurrence*) noexcept nogil
    ctypedef void (*MultiplySparse)(const Sparse*, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    ctypedef void (*Look)(Survey*, const void* items, Py_ssize_t n) noexcept nogil

    ctypedef struct Exact:
        Py_ssize_t vector_bytes
        Combine combine[16]
        Recur recur[16]
        void (*interpolate)(double* values, double* coordinates, int count, const Image*) noexcept nogil
        MultiplySparse multiply_sparse[16]
        void (*distances)(
            char* target, Py_ssize_t pitch, const double* rows, const double* columns, Py_ssize_t depth, Metric
        ) noexcept nogil
        Look survey[16]


cdef inline const Exact* exact() noexcept nogil:
    return <const Exact*>simd.exact
