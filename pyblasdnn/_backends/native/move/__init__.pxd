"""Kernels that move items bit for bit. move.h describes them."""


cdef extern from "pyblasdnn/_backends/native/move/move.h" nogil:
    ctypedef void (*Select)(char** data, Py_ssize_t n, const Py_ssize_t* strides) noexcept nogil

    ctypedef struct MoveKernels:
        void (*rectangle)(
            char* target, Py_ssize_t target_row, Py_ssize_t target_col,
            const char* source, Py_ssize_t source_row, Py_ssize_t source_col,
            Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t size,
        ) noexcept nogil
        void (*interleave)(
            char* interleaved, char** planes, int count, Py_ssize_t n, Py_ssize_t size,
            bint to_planes,
        ) noexcept nogil
        void (*stream)(char* target, const char* source, Py_ssize_t size) noexcept nogil
        void (*fence)() noexcept nogil
        Select select[17]
