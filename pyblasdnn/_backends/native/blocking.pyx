"""Our own matrix products on one thread: cache blocking around the register kernels."""

from pyblasdnn._backends.native.kernels cimport ProductKernels, copy_matrix, simd
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY, OK, Block, Blocking, Kind, Matrix, Scalar, Status, ceil_div, corner, dense_matrix, items_of, matrix_at,
)
from pyblasdnn._runtime.scratch cimport PACKED_A, PACKED_B, slot_of, thread_scratch


cdef Status tiny(const Block* block, const Blocking* _blocking) noexcept nogil:
    kernels_for(block.c.kind).tiny(block)
    return OK


cdef Status dots(const Block* block, const Blocking* _blocking) noexcept nogil:
    kernels_for(block.c.kind).dots(block)
    return OK


cdef Py_ssize_t pack_panels(Matrix packed, const Block* slab, Py_ssize_t panel, Py_ssize_t step) noexcept nogil:
    """Copy panels that lie `step` apart into dense ones, and return how far apart those are."""
    # The padding spreads the panels over the cache's sets.
    cdef Py_ssize_t index, first = 0, packed_step = slab.k * packed.row + 64
    cdef Matrix b = slab.b
    if b.kind == packed.kind and b.col == packed.col:
        # Row by row, so that b is read in long runs.
        first = slab.n // panel
        if first:
            simd.move(packed.data, packed.row, packed_step, b.data, b.row, step, slab.k, first, packed.row)
    for index in range(first, ceil_div(slab.n, panel)):
        copy_matrix(
            dense_matrix(packed.data + index * packed_step, panel, packed.kind),
            matrix_at(b.data + index * step, b.row, b.col, b.kind),
            slab.k, min(panel, slab.n - index * panel),
        )
    return packed_step


cdef void one_slab(const Block* slab, const Blocking* blocking, char* scratch) noexcept nogil:
    """A product whose b fits in cache: pack b once, and pass the rows of a over it."""
    cdef const ProductKernels* kernels = kernels_for(slab.c.kind)
    cdef Kind kind = slab.c.kind
    cdef Py_ssize_t i = 0, panel_step = blocking.panel_step or kernels.panel * slab.b.col
    cdef Block part = slab[0]
    if blocking.pack_b:
        part.b = dense_matrix(slot_of(scratch, PACKED_B), kernels.panel, kind)
        panel_step = pack_panels(part.b, slab, kernels.panel, panel_step)
    while i < slab.m:
        part.m = min(blocking.rows, slab.m - i)
        part.a, part.c = corner(slab.a, i, 0), corner(slab.c, i, 0)
        if blocking.pack_a:
            # The padding spreads the rows over the cache's sets.
            part.a = dense_matrix(slot_of(scratch, PACKED_A), slab.k + 16, kind)
            copy_matrix(part.a, corner(slab.a, i, 0), part.m, slab.k)
        kernels.strips(&part, panel_step, blocking.ahead)
        i += part.m


cdef Status panels(const Block* block, const Blocking* blocking) noexcept nogil:
    """The general product. Rows of c are contiguous; packing converts a and b to c's kind."""
    cdef const ProductKernels* kernels = kernels_for(block.c.kind)
    cdef char* scratch = NULL
    cdef Py_ssize_t index, j, p
    cdef Block item, slab
    if blocking.pack_a or blocking.pack_b:
        scratch = thread_scratch()
        if scratch == NULL:
            return NO_MEMORY
    elif block.k <= blocking.depth and block.m <= blocking.rows:
        kernels.strips(block, blocking.panel_step or kernels.panel * block.b.col, blocking.ahead)
        return OK
    for index in range(block.count):
        slab = item = items_of(block, index, 1)
        j = 0
        while j < item.n:
            slab.n, slab.c, slab.beta = min(blocking.cols, item.n - j), corner(item.c, 0, j), item.beta
            p = 0
            while p < item.k:
                slab.k, slab.a = min(blocking.depth, item.k - p), corner(item.a, 0, p)
                slab.b = corner(item.b, p, 0 if blocking.panel_step else j)
                slab.b.data += j // kernels.panel * blocking.panel_step
                one_slab(&slab, blocking, scratch)
                slab.beta = Scalar(1, 0)
                p += slab.k
            j += slab.n
    return OK
