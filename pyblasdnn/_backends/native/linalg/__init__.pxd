"""The kernel that factors stacks of small matrices. linalg.h describes it."""

from pyblasdnn._runtime.operands cimport Matrix


cdef extern from "pyblasdnn/_backends/native/linalg/linalg.h" nogil:
    ctypedef enum Factoring:
        SOLVE, DETERMINANT, CHOLESKY

    ctypedef struct Systems:
        Factoring factoring
        Py_ssize_t n, cols, count
        Matrix a, b, result

    ctypedef struct LinalgKernels:
        unsigned (*factor)(const Systems*, char* buffer) noexcept nogil
