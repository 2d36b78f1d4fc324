# Our own matrix products on one thread: cache blocking around the register kernels.
#
# Part of kernels.pyx. It uses:
# - from kernels.pxd: kernels_for
# - from kernels.pyx: copy_matrix, simd

from pyblasdnn._backends.native.product cimport Feed, ProductKernels
from pyblasdnn._runtime.operands cimport (
    COLUMNS_AHEAD, KIND_F32, NO_MEMORY, OK, PANEL_AHEAD, Block, Blocking, Kind, Matrix, Scalar,
    Status, ceil_div, corner, dense_matrix, even_part, is_half, items_of, matrix_at, round_up,
    size_of,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, PACKED_A, PACKED_B, slot_of, thread_scratch


cdef Status tiny(const Block* block, const Blocking* _blocking) noexcept nogil:
    """Multiply a stack of matrices whose every side is a few items."""
    kernels_for(block.c.kind).tiny(block)
    return OK


cdef Status itemwise(const Block* block, const Blocking* _blocking) noexcept nogil:
    """Multiply a stack of small matrices, one after another."""
    kernels_for(block.c.kind).itemwise(block)
    return OK


cdef Status across(const Block* block, const Blocking* _blocking) noexcept nogil:
    """Multiply a stack of small matrices, one to each lane of a vector."""
    kernels_for(block.c.kind).across(block)
    return OK


cdef Status one_row(const Block* block, const Blocking* blocking) noexcept nogil:
    """Multiply one row by a matrix."""
    kernels_for(block.c.kind).one_row(block, blocking.may_chain)
    return OK


cdef Status dots(const Block* block, const Blocking* blocking) noexcept nogil:
    """Compute dot products.

    Packing a aligns its rows, which are read once for every few columns.
    """
    cdef Block aligned = block[0]
    if blocking.pack_a:
        if thread_scratch() == NULL:
            return NO_MEMORY
        aligned.a = dense_matrix(
            slot_of(thread_scratch(), PACKED_A), round_up(block.k, 16) + 16, block.c.kind
        )
        aligned.a.conjugate = block.a.conjugate
        copy_matrix(aligned.a, block.a, block.m, block.k)
    kernels_for(block.c.kind).dots(&aligned, blocking.may_chain, blocking.restarts_sums)
    return OK


cdef Status sweep(const Block* block, const Blocking* blocking) noexcept nogil:
    """Sweep each matrix, in bands of columns whose sums stay in cache."""
    cdef const ProductKernels* kernels = kernels_for(block.c.kind)
    cdef char* scratch = thread_scratch()
    cdef Py_ssize_t index, j
    cdef Block item, part
    if scratch == NULL:
        return NO_MEMORY
    for index in range(block.count):
        part = item = items_of(block, index, 1)
        j = 0
        while j < item.n:
            part.n = min(round_up(even_part(item.n - j, blocking.cols), kernels.panel), item.n - j)
            part.b = corner(item.b, 0, j)
            part.c = corner(item.c, 0, j)
            kernels.sweep(&part, slot_of(scratch, PACKED_B))
            j += part.n
    return OK


cdef inline Feed feed_of(const Block* block, const Blocking* blocking) noexcept nogil:
    """How the kernel reads b as it lies."""
    return Feed(
        blocking.panel_step or kernels_for(block.c.kind).panel * block.b.col_stride,
        NULL,
        0,
        blocking.lookahead,
    )


cdef void one_slab(const Block* slab, const Blocking* blocking, char* scratch) noexcept nogil:
    """Compute a product whose b fits in cache: pack b once, and pass the rows of a over it."""
    cdef const ProductKernels* kernels = kernels_for(slab.c.kind)
    if blocking.in_pairs:
        kernels = &simd.product_pairs
    cdef Kind kind = slab.c.kind
    cdef Matrix b = slab.b
    cdef Matrix packed = dense_matrix(slot_of(scratch, PACKED_B), kernels.panel, kind)
    # The padding spreads the panels over the cache's sets.
    cdef Py_ssize_t i = 0
    cdef Py_ssize_t packed_step = slab.k * packed.row_stride + CACHE_LINE
    cdef Py_ssize_t index
    cdef Feed feed = feed_of(slab, blocking)
    cdef Feed packed_feed = Feed(packed_step, NULL, 0, blocking.lookahead)
    cdef Block part = slab[0]
    cdef bint tile_can_widen = (
        b.kind == kind or (is_half(b.kind) and kind == KIND_F32) or blocking.in_pairs
    )
    packed.conjugate = b.conjugate
    if (
        blocking.pack_b
        and kernels.packs_in_tile
        and b.col_stride == size_of(b.kind)
        and tile_can_widen
    ):
        feed.copy = packed.data
        if blocking.panel_step:
            feed.lookahead = PANEL_AHEAD
        else:
            feed.lookahead = COLUMNS_AHEAD
        if slab.m > blocking.rows:
            feed.copy_step = packed_step
        else:
            feed.copy_step = 0
    elif blocking.pack_b:
        for index in range(ceil_div(slab.n, kernels.panel)):
            copy_matrix(
                dense_matrix(packed.data + index * packed_step, kernels.panel, kind),
                matrix_at(b.data + index * feed.panel_step, b.row_stride, b.col_stride, b.kind),
                slab.k, min(kernels.panel, slab.n - index * kernels.panel),
            )
        part.b = packed
        feed = packed_feed
    while i < slab.m:
        part.m = min(blocking.rows, slab.m - i)
        part.a = corner(slab.a, i, 0)
        part.c = corner(slab.c, i, 0)
        if blocking.pack_a:
            # The padding spreads the rows over the cache's sets.
            part.a = dense_matrix(
                slot_of(scratch, PACKED_A), slab.k + 16 if slab.k > 16 else slab.k, kind
            )
            part.a.conjugate = slab.a.conjugate
            copy_matrix(part.a, corner(slab.a, i, 0), part.m, slab.k)
        kernels.strips(&part, &feed)
        if feed.copy:
            part.b = packed
            feed = packed_feed
        i += part.m


cdef Status panels(const Block* block, const Blocking* blocking) noexcept nogil:
    """Compute the general product, a slab of b at a time.

    Rows of c are contiguous. Packing converts a and b to the kind of c.
    """
    cdef const ProductKernels* kernels = kernels_for(block.c.kind)
    cdef char* scratch = NULL
    cdef Py_ssize_t index, j, p
    cdef Block item, slab
    cdef Feed feed
    if blocking.pack_a or blocking.pack_b:
        scratch = thread_scratch()
        if scratch == NULL:
            return NO_MEMORY
    elif block.k <= blocking.depth and block.m <= blocking.rows:
        feed = feed_of(block, blocking)
        kernels.strips(block, &feed)
        return OK
    for index in range(block.count):
        slab = item = items_of(block, index, 1)
        j = 0
        while j < item.n:
            slab.n = min(blocking.cols, item.n - j)
            slab.c = corner(item.c, 0, j)
            slab.beta = item.beta
            p = 0
            while p < item.k:
                slab.k = min(blocking.depth, item.k - p)
                slab.a = corner(item.a, 0, p)
                slab.b = corner(item.b, p, 0 if blocking.panel_step else j)
                slab.b.data += j // kernels.panel * blocking.panel_step
                one_slab(&slab, blocking, scratch)
                slab.beta = Scalar(1, 0)
                p += slab.k
            j += slab.n
    return OK
