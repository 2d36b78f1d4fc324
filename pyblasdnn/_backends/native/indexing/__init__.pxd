"""Kernels that find and move items by masks and indices. indexing.h describes them."""

from libc.stdint cimport int64_t


cdef extern from "pyblasdnn/_backends/native/indexing/indexing.h" nogil:
    ctypedef enum MaskUse:
        PACKING, SPREADING, LISTING

    ctypedef struct Masked:
        MaskUse use
        Py_ssize_t size
        char* packed
        Py_ssize_t packed_step, room
        char* spread
        Py_ssize_t spread_step, first_index

    ctypedef struct Pieces:
        Py_ssize_t target_step, count, size, step, scale

    ctypedef struct Polyline:
        const double* xs
        const double* ys
        Py_ssize_t length
        double left, right

    ctypedef struct IndexingKernels:
        Py_ssize_t (*count_true)(const char* mask, Py_ssize_t n) noexcept nogil
        Py_ssize_t (*follow_mask)(const Masked*, const char* mask, Py_ssize_t n) noexcept nogil
        bint (*are_within)(const int64_t* indices, Py_ssize_t n, Py_ssize_t length) noexcept nogil
        bint (*add_offsets)(
            int64_t* offsets, const int64_t* indices, Py_ssize_t n, Py_ssize_t length,
            Py_ssize_t stride,
        ) noexcept nogil
        void (*gather)(
            char* target, const char* source, const int64_t* offsets, Py_ssize_t n, const Pieces*
        ) noexcept nogil
        bint (*interpolate)(
            double* values, const double* keys, const int64_t* places, Py_ssize_t n, const Polyline*
        ) noexcept nogil
