"""Kernels that add contiguous runs of items. add.h describes them."""

from pyblasdnn._runtime.operands cimport Matrix


cdef extern from "pyblasdnn/_backends/native/add/add.h" nogil:
    enum:
        MAX_ADDENDS

    ctypedef struct AddKernels:
        void (*runs)(
            void* target, const void* carry, const char** sources, const double* scales, int count,
            Py_ssize_t n,
        ) noexcept nogil
        void (*complex_runs)(
            void* target, const void* carry, const char** sources, const double* real_scales,
            const double* imaginary_scales, int count, Py_ssize_t n,
        ) noexcept nogil
        void (*to_rows)(
            Matrix target, Matrix source, const void* vector, Py_ssize_t rows, Py_ssize_t cols
        ) noexcept nogil
        void (*conjugate)(void* items, Py_ssize_t n) noexcept nogil
