# When each of our complex, integer and bool leaves fits, and in what blocks.
#
# Part of products.pyx. It uses:
# - from real_routes.pxi: has_usable_b, result_in_rows, stage_for_dots
# - from routes.pxi: Case
# - from tuned.py: complex_cached_swept_rows, complex_depth, complex_dots_bytes, complex_dots_depth,
#   complex_dots_rows, complex_swept_depth, complex_swept_rows, complex_unswept_bytes, many_points,
#   panel_rows, shallow_depth, skinny_ratio, slab_bytes, swept_result_bytes, unpacked_bytes

from pyblasdnn._backends.native.product cimport TILE_ROWS
from pyblasdnn._engine.product.route cimport (
    BY_ROWS, Route, cols_contiguous, rows_contiguous, staged_unless,
)
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_C128, Block, Blocking, ceil_div, even_part, magnitude, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES


cdef enum:
    LONGEST_COMPLEX_SUM = 4096  # for complex64 dot products and sweeps


cdef bint fits_complex_dots(const Block* block, const Case* case) noexcept nogil:
    """Few rows times columns that lie along memory, and are long or very many."""
    cdef bint has_many_short_dots = block.m == 1 and block.n >= many_points.value and block.k > 2
    cdef bint is_long = has_many_short_dots or block.k >= case.lanes * (1 if block.m == 1 else 8)
    cdef bint is_thin = block.m <= min(block.n, complex_dots_rows.value)
    cdef bint runs_down = cols_contiguous(block.b, block.k) or (
        block.n > 1 and 0 < magnitude(block.b.row_stride) < magnitude(block.b.col_stride)
    )
    cdef bint rows_outgrow_cache = (
        block.c.kind == KIND_C128
        and block.m > TILE_ROWS
        and block.n <= skinny_ratio.value * block.m
        and block.m * block.k > complex_dots_bytes.value // size_of(KIND_C128)
    )
    return (
        case.kernels.dots != NULL and is_long and is_thin and runs_down and not rows_outgrow_cache
    )


cdef bint fits_turned_complex_dots(const Block* block, const Case* case) noexcept nogil:
    """The same, unless tiles of the product as given take fewer cycles than adding up lanes."""
    cdef bint fills_tiles = (
        block.k * ceil_div(block.m, case.lanes) < block.m * (block.k // case.lanes + 8)
    )
    return (block.m == 1 or not fills_tiles) and fits_complex_dots(block, case)


cdef void plan_complex_dots(Route* route, const Block* block, const Case* case) noexcept nogil:
    stage_for_dots(route, block, case.compute)
    route.col_unit = 4
    route.blocking.may_chain = block.n < route.col_unit
    if block.m == 1:
        route.deepest = LONGEST_COMPLEX_SUM // 2
    else:
        route.deepest = complex_dots_depth.value


cdef bint has_long_columns(const Block* block, const Case* case) noexcept nogil:
    """Turned, the large operand is read along memory, and fills the lanes."""
    return (
        0 < magnitude(block.a.row_stride) < magnitude(block.a.col_stride) and block.m > block.n
        and (block.n == 1 or (block.n < case.kernels.panel and block.k >= 4 * block.n))
    )


cdef bint fits_complex_sweep(const Block* block, const Case* case) noexcept nogil:
    """Very few rows times wide, plain weights.
    The sweep reads b again for each row, which tiles do not, so more rows need a b that tiles would
    wait for.
    """
    cdef bint is_large = block.k * block.n * size_of(block.b.kind) > slab_bytes.value
    cdef Py_ssize_t most_rows = complex_cached_swept_rows.value
    if is_large:
        most_rows = complex_swept_rows.value
    if not case.kernels.sweep or block.m > most_rows:
        return False
    return block.n > 2 * case.kernels.panel and has_usable_b(block, case)


cdef void plan_complex_sweep(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.packs = True
    route.col_unit = case.kernels.panel
    route.deepest = LONGEST_COMPLEX_SUM // 2
    route.c = result_in_rows(block, case)
    route.blocking.cols = swept_result_bytes.value // (block.m * block.m * size_of(case.compute))


cdef bint is_read_in_place(const Block* block, const Case* case) noexcept nogil:
    """Whether a usable b is so small or narrow that tiles read it as it lies."""
    cdef Py_ssize_t span = block.k * magnitude(block.b.row_stride)
    return (
        case.compute == KIND_BOOL
        or span <= unpacked_bytes.value
        or block.n <= 2 * case.kernels.panel
        or (block.m <= 2 * TILE_ROWS and span <= complex_unswept_bytes.value)
    )


cdef void plan_complex_tiles(Route* route, const Block* block, const Case* case) noexcept nogil:
    """Choose the blocks that the three kinds of tiled route start from."""
    cdef Blocking* blocking = &route.blocking
    route.col_unit = case.kernels.panel
    route.c = result_in_rows(block, case)
    blocking.rows = panel_rows.value
    # A shallow product mostly writes, which is faster a few rows at a time.
    if block.n > route.col_unit:
        blocking.rows = min(blocking.rows, TILE_ROWS * ceil_div(2 * block.k, shallow_depth.value))
    blocking.depth = even_part(block.k, complex_depth.value)
    blocking.cols = block.n
    blocking.pack_a = block.a.kind != case.compute or (
        block.n > 2 * route.col_unit and not rows_contiguous(block.a, block.k)
        and block.k * magnitude(block.a.col_stride) > unpacked_bytes.value
    )


cdef bint fits_swept_tiles(const Block* block, const Case* case) noexcept nogil:
    return (
        block.m <= 2 * TILE_ROWS and has_usable_b(block, case) and not is_read_in_place(block, case)
    )


cdef void plan_swept_tiles(Route* route, const Block* block, const Case* case) noexcept nogil:
    """A few rows of b at a time, from left to right, are streams that the CPU follows."""
    plan_complex_tiles(route, block, case)
    route.blocking.depth = even_part(block.k, complex_swept_depth.value)
    route.blocking.cols = round_up(
        swept_result_bytes.value // (block.m * size_of(case.compute)), route.col_unit
    )
    route.deepest = LONGEST_COMPLEX_SUM
    route.packs = True


cdef bint fits_complex_direct(const Block* block, const Case* case) noexcept nogil:
    """A b whose panels are too small to repay a copy each is staged in one."""
    if has_usable_b(block, case):
        return is_read_in_place(block, case)
    return (
        block.k <= complex_swept_depth.value
        or block.k * block.n * size_of(case.compute) <= unpacked_bytes.value
    )


cdef void plan_complex_direct(Route* route, const Block* block, const Case* case) noexcept nogil:
    plan_complex_tiles(route, block, case)
    route.b = staged_unless(has_usable_b(block, case), BY_ROWS)
    if case.compute == KIND_BOOL and not route.b:
        route.blocking.depth = block.k  # so that a row can stop early
        route.blocking.pack_a = False


cdef void plan_complex_packed(Route* route, const Block* block, const Case* case) noexcept nogil:
    plan_complex_tiles(route, block, case)
    cdef Py_ssize_t column_bytes = route.blocking.depth * size_of(case.compute) + CACHE_LINE
    cdef Py_ssize_t most = min(slab_bytes.value // 2, SLOT_BYTES // 4) // column_bytes
    route.blocking.pack_b = route.packs = True
    route.blocking.cols = round_up(even_part(block.n, max(1, most)), route.col_unit)
