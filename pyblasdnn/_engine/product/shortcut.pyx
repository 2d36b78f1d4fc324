"""A small product goes straight to a kernel that reads it in place, since choosing a route would take longer."""

from pyblasdnn._backends.native.kernels cimport TINY_DEPTH, Feed, ProductKernels, kernels_for
from pyblasdnn._engine.product.native_routes cimport suits_one_row
from pyblasdnn._engine.product.route cimport Product, cols_contiguous, flip, rows_contiguous
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    AUTO, NATIVE, NOTHING_AHEAD, Block, Call, Matrix, chose, equals, is_float_or_double, part_kind, size_of,
)


cdef enum:
    SHORT_DEPTH = 256
    SHORT_DOT = 1024
    SHORT_WORK = 8192


cdef inline char* start_of(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return x.data + min(0, (rows - 1) * x.row_stride) + min(0, (cols - 1) * x.col_stride)


cdef inline char* end_of(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return x.data + max(0, (rows - 1) * x.row_stride) + max(0, (cols - 1) * x.col_stride) + size_of(x.kind)


cdef inline bint is_result_apart(const Block* block) noexcept nogil:
    cdef char* start = start_of(block.c, block.m, block.n)
    cdef char* end = end_of(block.c, block.m, block.n)
    return (
        (end <= start_of(block.a, block.m, block.k) or end_of(block.a, block.m, block.k) <= start)
        and (end <= start_of(block.b, block.k, block.n) or end_of(block.b, block.k, block.n) <= start)
    )


cdef inline bint is_short(const Block* block) noexcept nogil:
    if min(block.m, block.n) == 1:
        return 0 < block.k <= SHORT_DOT and <double>block.m * block.n * block.k <= <double>SHORT_WORK
    return min(block.m, block.n, block.k) > 0 and max(block.m, block.n, block.k) <= tuned.small_side


cdef bint multiply_if_short(Product* product, Call* call) noexcept nogil:
    """Returns whether it did. If not, the product may have been restated as its transpose."""
    cdef Block* block = &product.block
    cdef bint has_own_kernels = (
        block.a.kind == block.b.kind == block.c.kind and is_float_or_double(part_kind(block.c.kind))
    )
    cdef bint is_lone = call.requested == AUTO and product.ndim == 0 and not equals(block.alpha, 0)
    if not (is_lone and has_own_kernels and is_short(block) and is_result_apart(block)):
        return False
    cdef const ProductKernels* kernels = kernels_for(block.c.kind)
    cdef Feed feed = Feed(kernels.panel * size_of(block.c.kind), NULL, 0, NOTHING_AHEAD)
    if block.n == 1 or not rows_contiguous(block.c, block.n):
        flip(product)
    cdef bint runs_along_k = rows_contiguous(block.a, block.k) and cols_contiguous(block.b, block.k)
    cdef bint is_real = kernels.tiny != NULL
    if block.m == 1 and runs_along_k and block.k >= kernels.lanes:
        kernels.dots(block, block.n < 4)
        chose(call, NATIVE, "dots", "few rows: the weights are read once, as they lie")
    elif not rows_contiguous(block.c, block.n):
        return False
    elif is_real and block.k <= TINY_DEPTH and block.n <= 2 * kernels.lanes:
        kernels.tiny(block)
        chose(call, NATIVE, "tiny", "b fits in registers")
    elif block.n == 1 or not rows_contiguous(block.b, block.n):
        return False
    elif suits_one_row(block):
        kernels.one_row(block, block.n <= 4 * kernels.lanes)
        chose(call, NATIVE, "one_row", "the sums stay in registers")
    elif block.k <= SHORT_DEPTH:
        kernels.strips(block, &feed)
        chose(call, NATIVE, "direct", "small enough to need no packing")
    else:
        return False
    return True
