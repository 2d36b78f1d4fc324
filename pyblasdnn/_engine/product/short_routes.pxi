# Which products are short, and which leaves read them in place.
#
# Part of products.pyx. It uses:
# - from real_routes.pxi: fits_one_row, fits_tiny, runs_along_k
# - from routes.pxi: Case
# - from tuned.py: small_side

from pyblasdnn._engine.product.route cimport rows_contiguous
from pyblasdnn._runtime.operands cimport (
    Block, Matrix, equals, is_float_or_double, part_kind, size_of,
)


cdef enum:
    SHORT_DEPTH = 256
    SHORT_DOT = 1024
    SHORT_WORK = 8192


cdef inline char* start_of(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """The lowest address of a matrix's items."""
    return x.data + min(0, (rows - 1) * x.row_stride) + min(0, (cols - 1) * x.col_stride)


cdef inline char* end_of(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """The address just beyond a matrix's items."""
    return (
        x.data
        + max(0, (rows - 1) * x.row_stride)
        + max(0, (cols - 1) * x.col_stride)
        + size_of(x.kind)
    )


cdef inline bint lies_outside(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, char* start, char* end
) noexcept nogil:
    return end <= start_of(x, rows, cols) or end_of(x, rows, cols) <= start


cdef inline bint is_result_apart(const Block* block) noexcept nogil:
    """Whether c overlaps neither factor."""
    cdef char* start = start_of(block.c, block.m, block.n)
    cdef char* end = end_of(block.c, block.m, block.n)
    if not lies_outside(block.a, block.m, block.k, start, end):
        return False
    return lies_outside(block.b, block.k, block.n, start, end)


cdef inline bint is_short(const Block* block) noexcept nogil:
    """Whether it is so small and plain that it goes straight to a leaf."""
    if min(block.m, block.n, block.k) == 0:
        return False
    if min(block.m, block.n) == 1:
        if block.k > SHORT_DOT or <double>block.m * block.n * block.k > <double>SHORT_WORK:
            return False
    elif max(block.m, block.n, block.k) > small_side.value:
        return False
    if (
        not block.a.kind == block.b.kind == block.c.kind
        or not is_float_or_double(part_kind(block.c.kind))
    ):
        return False
    return not equals(block.alpha, 0) and is_result_apart(block)


cdef bint has_result_in_columns(const Block* block, const Case* _case) noexcept nogil:
    return block.n == 1 or not rows_contiguous(block.c, block.n)


cdef bint fits_short_dots(const Block* block, const Case* case) noexcept nogil:
    return block.m == 1 and block.k >= case.lanes and runs_along_k(block)


cdef bint fits_short_tiny(const Block* block, const Case* case) noexcept nogil:
    return rows_contiguous(block.c, block.n) and fits_tiny(block, case)


cdef bint fits_short_row(const Block* block, const Case* case) noexcept nogil:
    return rows_contiguous(block.c, block.n) and fits_one_row(block, case)


cdef bint fits_short_direct(const Block* block, const Case* _case) noexcept nogil:
    return (
        block.n > 1
        and block.k <= SHORT_DEPTH
        and block.b.col_stride == block.c.col_stride == size_of(block.c.kind)
    )
