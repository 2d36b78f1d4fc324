"""Kernels that carry a value down each column. scan.h describes them."""

from pyblasdnn._runtime.operands cimport Matrix


cdef extern from "pyblasdnn/_backends/native/scan/scan.h" nogil:
    ctypedef enum Running:
        pass

    ctypedef struct ScanKernels:
        void (*accumulate)(
            Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols, Running
        ) noexcept nogil
        void (*track_extremes)(
            void* best, void* places, Matrix source, Py_ssize_t top, Py_ssize_t rows,
            Py_ssize_t cols, bint is_least,
        ) noexcept nogil
