"""The kernels for exp, log, pow, sin and cos in float64. elementary.h describes them."""

from libc.stdint cimport uint16_t


cdef extern from "pyblasdnn/_backends/native/elementary/elementary.h" nogil:
    enum:
        ELEMENTARY_BLOCK

    ctypedef enum Elementary:
        EXP, LOG, POW, SIN, COS, ELEMENTARY_COUNT

    ctypedef int (*ElementaryKernel)(
        double* results, const double* x, const double* y, int n, uint16_t* doubtful
    ) noexcept nogil
