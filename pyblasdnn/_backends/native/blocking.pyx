"""Our own matrix products on one thread: cache blocking around the register kernels."""

from pyblasdnn._backends.native.kernels cimport ProductKernels, copy_matrix
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY,
    OK,
    Block,
    Blocking,
    Kind,
    Scalar,
    Status,
    ceil_div,
    corner,
    dense_matrix,
    items_of,
    matrix_at,
    size_of,
)
from pyblasdnn._runtime.scratch cimport PACKED_A, PACKED_B, slot_of, thread_scratch


cdef Status tiny(const Block* block, const Blocking* _blocking) noexcept nogil:
    kernels_for(block.c.kind).tiny(block)
    return OK


cdef Status dots(const Block* block, const Blocking* _blocking) noexcept nogil:
    kernels_for(block.c.kind).dots(block)
    return OK


cdef void one_slab(const Block* slab, const Blocking* blocking, char* scratch) noexcept nogil:
    """A product whose b fits in cache: pack b once, and pass the rows of a over it."""
    cdef const ProductKernels* kernels = kernels_for(slab.c.kind)
    cdef Kind kind = slab.c.kind
    cdef Py_ssize_t panel_step = blocking.panel_step or kernels.panel * slab.b.col
    cdef Py_ssize_t index, i = 0
    cdef Block part = slab[0]
    if blocking.pack_b:
        part.b = dense_matrix(slot_of(scratch, PACKED_B), kernels.panel, kind)
        for index in range(ceil_div(slab.n, kernels.panel)):
            copy_matrix(
                corner(part.b, index * slab.k, 0),
                matrix_at(slab.b.data + index * panel_step, slab.b.row, slab.b.col, slab.b.kind),
                slab.k, min(kernels.panel, slab.n - index * kernels.panel),
            )
        panel_step = slab.k * part.b.row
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
