"""The kernels for random draws. random.h describes them."""

from libc.stdint cimport uint32_t, uint64_t

from pyblasdnn._backends.native.elementary cimport ElementaryKernel


cdef extern from "pyblasdnn/_backends/native/random/random.h" nogil:
    enum:
        TWISTER_WORDS

    ctypedef unsigned long long uint128 "unsigned __int128"

    ctypedef struct Twister:
        int position

    ctypedef struct Stream:
        Twister* twister
        uint128 state, increment
        bint is_half_waiting
        uint32_t half

    ctypedef struct Ziggurat:
        void* sampler

    ctypedef enum Method:
        UNIFORM, ZIGGURAT_NORMAL, POLAR_NORMAL, MASKED_INTEGER, SCALED_INTEGER

    ctypedef struct Distribution:
        Method method
        int item_bytes
        bint is_standard
        double location, scale
        uint64_t lowest, range
        const Ziggurat* ziggurat
        ElementaryKernel log_kernel

    ctypedef struct RandomKernels:
        Py_ssize_t (*draw_up_to)(
            char* target, Py_ssize_t n, const Distribution*, Stream*
        ) noexcept nogil
        void (*skip)(Stream*, Py_ssize_t n, const Distribution*) noexcept nogil
        void (*shuffle)(
            char* items, Py_ssize_t n, Py_ssize_t stride, Py_ssize_t item_bytes, Stream*
        ) noexcept nogil
        void (*measure_ziggurat)(Ziggurat*, int item_bytes) noexcept nogil
