# When each of our complex, integer and bool leaves fits, and in what blocks.


cdef enum:
    LONGEST_COMPLEX_SUM = 4096  # for complex64 dot products and sweeps


cdef bint fits_complex_dots(const Block* block, const Case* case) noexcept nogil:
    cdef bint has_many_short_dots = block.m == 1 and block.n >= tuned.many_points and block.k > 2
    cdef bint is_long = has_many_short_dots or block.k >= case.lanes * (1 if block.m == 1 else 8)
    cdef bint is_thin = block.m <= min(block.n, tuned.complex_dots_rows)
    cdef bint runs_down = cols_contiguous(block.b, block.k) or (
        block.n > 1 and 0 < magnitude(block.b.row_stride) < magnitude(block.b.col_stride)
    )
    cdef bint rows_outgrow_cache = (
        block.c.kind == KIND_C128 and block.m > TILE_ROWS and block.n <= tuned.skinny_ratio * block.m
        and block.m * block.k > tuned.complex_dots_bytes // size_of(KIND_C128)
    )
    return case.kernels.dots != NULL and is_long and is_thin and runs_down and not rows_outgrow_cache


cdef bint fits_turned_complex_dots(const Block* block, const Case* case) noexcept nogil:
    """Not if tiles of the product as it was given take fewer cycles than adding up the lanes of each dot product."""
    cdef bint fills_tiles = block.k * ceil_div(block.m, case.lanes) < block.m * (block.k // case.lanes + 8)
    return (block.m == 1 or not fills_tiles) and fits_complex_dots(block, case)


cdef void plan_complex_dots(Route* route, const Block* block, const Case* case) noexcept nogil:
    stage_for_dots(route, block, case.compute)
    route.col_unit = 4
    route.blocking.may_chain = block.n < route.col_unit
    route.deepest = LONGEST_COMPLEX_SUM // 2 if block.m == 1 else tuned.complex_dots_depth


cdef bint has_long_columns(const Block* block, const Case* case) noexcept nogil:
    """Turned, the large operand is read along memory, and fills the lanes."""
    return (
        0 < magnitude(block.a.row_stride) < magnitude(block.a.col_stride) and block.m > block.n
        and (block.n == 1 or (block.n < case.kernels.panel and block.k >= 4 * block.n))
    )


cdef bint fits_complex_sweep(const Block* block, const Case* case) noexcept nogil:
    """It reads b again for each row, which tiles do not, so more rows need a b that tiles would wait for."""
    cdef bint is_large = block.k * block.n * size_of(block.b.kind) > tuned.slab_bytes
    cdef bint has_few_rows = block.m <= (tuned.complex_swept_rows if is_large else tuned.complex_cached_swept_rows)
    return case.kernels.sweep and has_few_rows and block.n > 2 * case.kernels.panel and has_usable_b(block, case)


cdef void plan_complex_sweep(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.packs = True
    route.col_unit = case.kernels.panel
    route.deepest = LONGEST_COMPLEX_SUM // 2
    route.c = result_in_rows(block, case)
    route.blocking.cols = tuned.swept_result_bytes // (block.m * block.m * size_of(case.compute))


cdef bint is_read_in_place(const Block* block, const Case* case) noexcept nogil:
    """Of a usable b."""
    cdef Py_ssize_t span = block.k * magnitude(block.b.row_stride)
    return (
        case.compute == KIND_BOOL or span <= tuned.unpacked_bytes or block.n <= 2 * case.kernels.panel
        or (block.m <= 2 * TILE_ROWS and span <= tuned.complex_unswept_bytes)
    )


cdef void plan_complex_tiles(Route* route, const Block* block, const Case* case) noexcept nogil:
    cdef Blocking* blocking = &route.blocking
    route.col_unit = case.kernels.panel
    route.c = result_in_rows(block, case)
    blocking.rows = tuned.panel_rows
    if block.n > route.col_unit:  # a shallow product mostly writes, which is faster a few rows at a time
        blocking.rows = min(blocking.rows, TILE_ROWS * ceil_div(2 * block.k, tuned.shallow_depth))
    blocking.depth = even_part(block.k, tuned.complex_depth)
    blocking.cols = block.n
    blocking.pack_a = block.a.kind != case.compute or (
        block.n > 2 * route.col_unit and not rows_contiguous(block.a, block.k)
        and block.k * magnitude(block.a.col_stride) > tuned.unpacked_bytes
    )


cdef bint fits_swept_tiles(const Block* block, const Case* case) noexcept nogil:
    return block.m <= 2 * TILE_ROWS and has_usable_b(block, case) and not is_read_in_place(block, case)


cdef void plan_swept_tiles(Route* route, const Block* block, const Case* case) noexcept nogil:
    """A few rows of b at a time, from left to right, are streams that the CPU follows."""
    plan_complex_tiles(route, block, case)
    route.blocking.depth = even_part(block.k, tuned.complex_swept_depth)
    route.blocking.cols = round_up(tuned.swept_result_bytes // (block.m * size_of(case.compute)), route.col_unit)
    route.deepest = LONGEST_COMPLEX_SUM
    route.packs = True


cdef bint fits_complex_direct(const Block* block, const Case* case) noexcept nogil:
    """A b whose panels are too small to repay a copy each is staged in one."""
    if has_usable_b(block, case):
        return is_read_in_place(block, case)
    return block.k <= tuned.complex_swept_depth or block.k * block.n * size_of(case.compute) <= tuned.unpacked_bytes


cdef void plan_complex_direct(Route* route, const Block* block, const Case* case) noexcept nogil:
    plan_complex_tiles(route, block, case)
    route.b = staged_unless(has_usable_b(block, case), BY_ROWS)
    if case.compute == KIND_BOOL and not route.b:
        route.blocking.depth = block.k  # so that a row can stop early
        route.blocking.pack_a = False


cdef void plan_complex_packed(Route* route, const Block* block, const Case* case) noexcept nogil:
    plan_complex_tiles(route, block, case)
    cdef Py_ssize_t column_bytes = route.blocking.depth * size_of(case.compute) + CACHE_LINE
    cdef Py_ssize_t most = min(tuned.slab_bytes // 2, SLOT_BYTES // 4) // column_bytes
    route.blocking.pack_b = route.packs = True
    route.blocking.cols = round_up(even_part(block.n, max(1, most)), route.col_unit)
