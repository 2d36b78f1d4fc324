"""Kernels that convert contiguous runs from one kind to another. convert.h describes them."""

from pyblasdnn._runtime.operands cimport KIND_COUNT


cdef extern from "pyblasdnn/_backends/native/convert/convert.h" nogil:
    ctypedef void (*Convert)(void* target, const void* source, Py_ssize_t n) noexcept nogil

    ctypedef struct ConvertKernels:
        Convert cast[<int>KIND_COUNT][<int>KIND_COUNT]
        Convert round_to_bfloat16
