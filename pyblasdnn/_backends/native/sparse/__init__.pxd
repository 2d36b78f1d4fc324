"""The kernel that multiplies a compressed matrix by a dense one. sparse.h describes it."""


cdef extern from "pyblasdnn/_backends/native/sparse/sparse.h" nogil:
    ctypedef struct Sparse:
        const void* starts
        const void* indices
        const void* values
        const void* source
        void* target
        Py_ssize_t cols, majors
        bint has_long_indices, is_by_columns

    ctypedef struct SparseKernels:
        void (*multiply)(const Sparse*, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
