"""Kernels that multiply matrices on one thread. product.h describes them."""

from pyblasdnn._runtime.operands cimport Block, Lookahead


cdef extern from "pyblasdnn/_backends/native/product/product.h" nogil:
    enum:
        TILE_ROWS, TINY_DEPTH, SWEEP_ROWS, LONGEST_LANE_SUM

    ctypedef struct Feed:
        Py_ssize_t panel_step
        char* copy
        Py_ssize_t copy_step
        Lookahead lookahead

    ctypedef struct ProductKernels:
        Py_ssize_t lanes, panel
        bint packs_in_tile
        void (*strips)(const Block*, const Feed*) noexcept nogil
        void (*tiny)(const Block*) noexcept nogil
        void (*small)(const Block*) noexcept nogil
        void (*dots)(const Block*, bint may_chain, bint restarts_sums) noexcept nogil
        void (*itemwise)(const Block*) noexcept nogil
        void (*across)(const Block*) noexcept nogil
        void (*one_row)(const Block*, bint may_chain) noexcept nogil
        void (*sweep)(const Block*, char* buffer) noexcept nogil
        double (*peak)(Py_ssize_t rounds) noexcept nogil
