# When each of our float32 and float64 leaves fits, and in what blocks.
# The table in routes.pxi pairs each `fits_` test with a `plan_`. A few serve the other kinds too.
#
# Part of products.pyx. It uses:
# - from precision.pxi: LONGEST_BLOCKED_SUM
# - from routes.pxi: Case, COMPLEX, OWN_FACTORS, REAL, THIN
# - from tuned.py: band_bytes, by_rows_double_depth, by_rows_single_depth, dots_rows, few_rows,
#   few_rows_depth, few_rows_result_bytes, few_rows_run_bytes, many_points, min_aligned_dots_cols,
#   min_packed_a_cols, narrow_cols, narrow_row_depth, one_row_bytes, panel_depth, panel_rows,
#   shallow_depth, short_dots_rows, skinny_ratio, slab_bytes, small_least_side, small_side,
#   staged_stack_bytes, swapped_depth_per_row, swept_bytes_per_row, swept_result_bytes, swept_rows,
#   unpacked_bytes, unpacked_row_bytes, unswept_bytes, unswept_depth

from pyblasdnn._backends.native cimport kernels as native
from pyblasdnn._backends.native.kernels cimport kernels_for
from pyblasdnn._backends.native.product cimport LONGEST_LANE_SUM, SWEEP_ROWS, TILE_ROWS, TINY_DEPTH
from pyblasdnn._engine.product.route cimport (
    BY_COLUMNS, BY_ROWS, Route, Staging, cols_contiguous, rows_contiguous, staged_unless, turned,
)
from pyblasdnn._runtime.operands cimport (
    BAND_AHEAD, KIND_F64, NOTHING_AHEAD, PANEL_AHEAD, Block, Blocking, Kind, Matrix, ceil_div,
    even_part, is_complex, is_unscaled, magnitude, round_up, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES


cdef enum:
    # The longest float32 sums that stay within a few roundings: in a tile, in a lane of a dot
    # product, and in a sweep.
    LONGEST_TILE_SUM = 1024
    LONGEST_SWEEP = 1536
    ACROSS_UNIT = 256
    FMA_LATENCY = 4
    STAGING_CYCLES = 100  # to start on a copy, however small
    # In a shorter row, the overlapping first and last vectors cost too much.
    SHALLOW_ROW_BYTES = 256
    NARROW_CHAINS = 2  # one narrow row keeps this many sums or more


cdef inline bint runs_along_k(const Block* block) noexcept nogil:
    """Whether the rows of a and the columns of b are contiguous, as dot products want."""
    return rows_contiguous(block.a, block.k) and cols_contiguous(block.b, block.k)


cdef inline bint has_usable_b(const Block* block, const Case* case) noexcept nogil:
    """Whether a tile's kernel can read b as it lies."""
    return block.b.kind == case.compute and rows_contiguous(block.b, block.n)


cdef inline Staging result_in_rows(const Block* block, const Case* case) noexcept nogil:
    """How c must be staged for a kernel that writes contiguous rows."""
    return staged_unless(
        block.c.kind == case.compute and rows_contiguous(block.c, block.n), BY_ROWS
    )


cdef void plan_nothing(Route* _route, const Block* _block, const Case* _case) noexcept nogil:
    pass


cdef bint fits_small(const Block* block, const Case* _case) noexcept nogil:
    """A small square-ish product. Later rules would end at the same leaf, and take longer."""
    if min(block.m, block.n) < small_least_side.value or block.k <= TINY_DEPTH:
        return False
    if max(block.m, block.n, block.k) > small_side.value:
        return False
    return block.b.col_stride == block.c.col_stride == size_of(block.c.kind)


cdef void plan_small(Route* route, const Block* block, const Case* _case) noexcept nogil:
    route.blocking.rows = block.m
    route.blocking.depth = block.k
    route.blocking.cols = block.n


cdef bint fits_across(const Block* block, const Case* case) noexcept nogil:
    """The matrices of the stack are interleaved, and only b may be shared."""
    cdef Py_ssize_t size = size_of(case.compute)
    cdef bint is_woven = (
        block.c.stack_stride == block.a.stack_stride == size and block.b.stack_stride in (0, size)
    )
    cdef bint is_plain = is_unscaled(block) and not block.a.conjugate and not block.b.conjugate
    # Otherwise it is quicker to gather each matrix and multiply it in tiles.
    cdef bint is_thin = (
        min(block.m, block.n, block.k) <= block.count
        and (block.count >= 4 or block.m * block.n <= 16)
    )
    return block.count > 1 and is_woven and is_thin and is_plain and case.kernels.across != NULL


cdef void plan_across(Route* route, const Block* _block, const Case* _case) noexcept nogil:
    route.matrix_unit = ACROSS_UNIT
    route.symmetric = False


cdef bint fits_itemwise(const Block* block, const Case* case) noexcept nogil:
    """A stack of dot products that are too short or too scattered for vectors."""
    if block.m != 1 or block.n != 1 or (block.k >= case.lanes and runs_along_k(block)):
        return False
    if case.traits & REAL:
        return block.k > TINY_DEPTH
    return case.kernels.itemwise != NULL


cdef bint fits_one_row(const Block* block, const Case* case) noexcept nogil:
    """A vector times weights that are in cache, or too narrow to keep a tile busy."""
    if (
        block.m > 1
        or block.n == 1
        or case.kernels.one_row == NULL
        or not rows_contiguous(block.b, block.n)
    ):
        return False
    if block.n <= 2 * case.lanes:
        return block.k >= narrow_row_depth.value
    cdef Py_ssize_t weight_bytes = block.k * block.n * block.b.col_stride
    if is_complex(block.b.kind):
        weight_bytes *= 4  # its sums take twice the registers, which leaves shorter runs of b
    return weight_bytes <= one_row_bytes.value


cdef void plan_one_row(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.col_unit = 4 * case.lanes
    route.blocking.may_chain = block.n <= route.col_unit
    route.deepest = LONGEST_TILE_SUM * (NARROW_CHAINS if block.n <= 2 * case.lanes else 1)
    if case.traits & COMPLEX:
        route.c = result_in_rows(block, case)


cdef bint runs_down_its_long_side(const Block* block, const Case* case) noexcept nogil:
    """Columns times a vector, or a small matrix times many points that are stored one by one."""
    if block.n == 1 and block.m >= 4 and block.a.row_stride == size_of(block.a.kind):
        return True
    cdef bint is_small = max(block.m, block.k) <= min(<Py_ssize_t>TINY_DEPTH, 2 * case.lanes)
    cdef bint has_points = block.n >= many_points.value and not rows_contiguous(block.b, block.n)
    return case.traits & OWN_FACTORS and is_small and has_points


cdef bint fits_tiny(const Block* block, const Case* case) noexcept nogil:
    """All of b fits in registers."""
    return block.k <= TINY_DEPTH and block.n <= 2 * case.lanes


cdef void plan_tiny(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.c = result_in_rows(block, case)


cdef bint fits_shallow(const Block* block, const Case* _case) noexcept nogil:
    """Long rows of so few terms that writing them takes the time."""
    cdef Py_ssize_t size = size_of(block.c.kind)
    cdef Py_ssize_t deepest = by_rows_single_depth.value
    if size == 8:
        deepest = by_rows_double_depth.value
    if block.k > min(deepest, <Py_ssize_t>TINY_DEPTH) or not is_unscaled(block):
        return False
    return block.n * size > SHALLOW_ROW_BYTES and rows_contiguous(block.c, block.n)


cdef void plan_shallow(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.b = staged_unless(has_usable_b(block, case), BY_ROWS)


cdef inline double gathering_cycles(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, double per_item
) noexcept nogil:
    """Estimate the cycles that it takes to make the rows of x contiguous."""
    if rows_contiguous(x, cols):
        return 0
    return <double>STAGING_CYCLES + per_item * rows * cols


cdef double tile_cycles(Block block, const Case* case) noexcept nogil:
    """Estimate the cycles of a product with vectors along the rows of b and c."""
    cdef Py_ssize_t m = block.m
    cdef Py_ssize_t n = block.n
    cdef Py_ssize_t k = block.k
    cdef double vectors = ceil_div(n, case.lanes)
    cdef double step = max(
        <double>FMA_LATENCY, m * (1.0 if n < case.lanes else 0.55 * vectors + 0.2)
    )
    cdef double gathering = (
        gathering_cycles(block.b, k, n, 1.2) + gathering_cycles(block.c, m, n, 1)
    )
    if repays_packing_a(&block, case) and not cols_contiguous(block.a, m):
        gathering += gathering_cycles(block.a, m, k, 2)
    return k * step + gathering


cdef bint is_cheapest_as_dots(const Block* block, const Case* case) noexcept nogil:
    """Vectors along k beat those along m or n, by how full they are and what is transposed."""
    cdef Py_ssize_t m = block.m
    cdef Py_ssize_t n = block.n
    cdef Py_ssize_t k = block.k
    if m > n or k < case.lanes:
        return False
    cdef double gathering = (
        gathering_cycles(block.a, m, k, 1) + gathering_cycles(transposed(block.b), n, k, 1)
    )
    cdef double cycles = (0.7 * k / case.lanes + 6) * m * n + gathering
    return cycles < min(tile_cycles(block[0], case), tile_cycles(turned(block), case))


cdef bint is_cheaper_turned(const Block* block, const Case* case) noexcept nogil:
    return tile_cycles(turned(block), case) < tile_cycles(block[0], case)


cdef bint fits_sweep(const Block* block, const Case* case) noexcept nogil:
    """Few rows times wide, plain weights.
    The sums wait in cache, which costs more than packing narrow weights once many rows share them.
    """
    return (
        block.m <= min(swept_rows.value, <Py_ssize_t>SWEEP_ROWS)
        and block.b.col_stride == size_of(block.b.kind)
        and block.n >= case.kernels.panel
        and block.n * block.b.col_stride >= swept_bytes_per_row.value * block.m
        and block.k > unswept_depth.value
        and block.k * magnitude(block.b.row_stride) > unswept_bytes.value
    )


cdef bint fits_deep_sweep(const Block* block, const Case* case) noexcept nogil:
    return block.k >= swapped_depth_per_row.value * block.m and fits_sweep(block, case)


cdef void plan_sweep(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.packs = True
    route.col_unit = case.kernels.panel
    route.deepest = LONGEST_SWEEP
    route.blocking.cols = swept_result_bytes.value // (block.m * size_of(case.compute))
    if case.traits & THIN:
        route.c = result_in_rows(block, case)


cdef inline bint has_long_dots(const Block* block, Py_ssize_t lanes) noexcept nogil:
    """Columns of b that lie along memory, and are long enough to repay adding up lanes."""
    cdef bint runs_down = (
        block.n == 1 or 0 < magnitude(block.b.row_stride) < magnitude(block.b.col_stride)
    )
    cdef bint is_long = block.k >= (lanes if block.m == 1 else lanes * 2 * block.m)
    return is_long and (runs_down or cols_contiguous(block.b, block.k))


cdef bint fits_dots(const Block* block, const Case* case) noexcept nogil:
    """Few rows times long columns, unless the rows fill whole vectors.
    Tiles of the transposed product do those better.
    """
    cdef bint fills_vectors = block.m > case.lanes and block.m % case.lanes == 0
    return (
        block.m <= min(block.n, dots_rows.value)
        and has_long_dots(block, case.lanes)
        and not fills_vectors
    )


cdef bint fits_very_few_dots(const Block* block, const Case* case) noexcept nogil:
    return (
        block.m < block.n
        and block.m <= max(1, case.lanes // 2 - 1)
        and has_long_dots(block, case.lanes)
    )


cdef bint fits_many_short_dots(const Block* block, const Case* case) noexcept nogil:
    """A vector times many columns that are each shorter than a register."""
    return (
        block.m == 1
        and 1 < block.k < case.lanes
        and block.n >= short_dots_rows.value
        and is_unscaled(block)
        and cols_contiguous(block.b, block.k)
        and rows_contiguous(block.c, block.n)
    )


cdef inline void stage_for_dots(Route* route, const Block* block, Kind compute) noexcept nogil:
    route.a = staged_unless(block.a.kind == compute and rows_contiguous(block.a, block.k), BY_ROWS)
    route.b = staged_unless(
        block.b.kind == compute and cols_contiguous(block.b, block.k), BY_COLUMNS
    )
    route.c = staged_unless(block.c.kind == compute, BY_ROWS)


cdef void plan_dots(Route* route, const Block* block, const Case* case) noexcept nogil:
    stage_for_dots(route, block, case.compute)
    route.col_unit = 12
    # For one row the kernel restarts its own sums, since slices would break its streams from
    # memory.
    route.blocking.restarts_sums = block.m == 1
    if block.m == 1:
        route.deepest = LONGEST_BLOCKED_SUM
    else:
        route.deepest = case.lanes * LONGEST_LANE_SUM
    route.blocking.may_chain = block.m == 1 and block.n < 4
    route.blocking.pack_a = (
        block.count == 1 and block.m > 1 and block.n >= min_aligned_dots_cols.value
        and block.m * block.k * size_of(case.compute) <= min(slab_bytes.value, SLOT_BYTES // 2)
    )


cdef bint has_transposed_weights(const Block* block, const Case* case) noexcept nogil:
    """Transposing the few rows and the result is cheaper than transposing the weights."""
    return (
        case.lanes <= block.m <= narrow_cols.value
        and cols_contiguous(block.b, block.k)
        and block.n >= skinny_ratio.value * block.m
        and block.k >= swapped_depth_per_row.value * block.m
    )


cdef inline Py_ssize_t slot_cols(Kind compute, Py_ssize_t depth) noexcept nogil:
    """How many columns fit a thread's buffer, as padded panels."""
    cdef Py_ssize_t panel = kernels_for(compute).panel
    return SLOT_BYTES // (depth * panel * size_of(compute) + CACHE_LINE) * panel


cdef void block_for_panels(Route* route, const Block* block) noexcept nogil:
    """Choose the blocks of the general product, for the caches."""
    cdef Py_ssize_t size = size_of(route.compute)
    cdef Py_ssize_t panel = kernels_for(route.compute).panel
    cdef Blocking* blocking = &route.blocking
    cdef Py_ssize_t widest
    route.leaf = native.panels
    route.col_unit = panel
    if block.m <= few_rows.value:
        # With one band of rows, a few panels are packed and used while still in cache.
        blocking.rows = block.m
        blocking.depth = even_part(block.k, few_rows_depth.value)
        blocking.cols = few_rows_run_bytes.value // size
    else:
        blocking.rows = panel_rows.value
        if block.n > panel:
            blocking.rows = min(
                blocking.rows, 2 * TILE_ROWS * ceil_div(block.k, shallow_depth.value)
            )
        blocking.depth = even_part(block.k, panel_depth.value)
        widest = min(
            slab_bytes.value // (blocking.depth * size), slot_cols(route.compute, blocking.depth)
        )
        blocking.cols = even_part(block.n, widest)
    blocking.cols = round_up(max(1, blocking.cols), panel)
    blocking.lookahead = PANEL_AHEAD
    blocking.pack_a = block.a.kind != route.compute
    blocking.pack_b = block.b.kind != route.compute


cdef bint fits_tall(const Block* block, const Case* case) noexcept nogil:
    """A long dense a, and a b that stays in cache whole."""
    cdef Py_ssize_t size = size_of(case.compute)
    if (
        block.a.kind != case.compute
        or block.a.col_stride != size
        or block.a.row_stride != block.k * size
    ):
        return False
    if block.m <= max(few_rows.value, skinny_ratio.value * block.n) or block.n > narrow_cols.value:
        return False
    if block.k * block.n * size > slab_bytes.value or block.n > slot_cols(case.compute, block.k):
        return False
    return block.k <= LONGEST_TILE_SUM or case.compute == KIND_F64


cdef void plan_tall(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.c = result_in_rows(block, case)
    route.col_unit = case.kernels.panel
    route.blocking.rows = round_up(ceil_div(band_bytes.value, block.a.row_stride), 4 * TILE_ROWS)
    route.blocking.depth = block.k
    route.blocking.cols = block.n
    route.blocking.lookahead = BAND_AHEAD
    route.blocking.pack_b = True


cdef bint repays_packing_a(const Block* block, const Case* case) noexcept nogil:
    """Whether a is read so often, or is so scattered, that a dense copy of each band gains."""
    if block.m <= 2 * TILE_ROWS or block.n <= case.kernels.panel or block.k <= TINY_DEPTH:
        return False
    if not rows_contiguous(block.a, block.k):
        return block.k * magnitude(block.a.col_stride) > unpacked_bytes.value
    return block.m > few_rows.value and block.n >= min_packed_a_cols.value


cdef bint fits_direct(const Block* block, const Case* case) noexcept nogil:
    """Packing b would not repay itself.

    The small matrices of a stack are staged in groups instead.
    """
    cdef Py_ssize_t span = block.k * magnitude(block.b.row_stride)
    if not has_usable_b(block, case):
        return (
            block.count > 1
            and 4 * block.k * block.n * size_of(case.compute) <= staged_stack_bytes.value
        )
    if block.m <= TILE_ROWS and block.n < case.kernels.panel:
        return True  # one tile would read the copy, and none would make it in passing
    if (
        block.m <= swept_rows.value
        and (block.k <= unswept_depth.value or span <= unswept_bytes.value)
    ):
        return True
    if magnitude(block.b.row_stride) > unpacked_row_bytes.value:
        return span <= unpacked_bytes.value and block.m <= few_rows.value
    # Close rows gain only from the prefetching, and only if one tile packs a whole panel for
    # another.
    return span <= unpacked_bytes.value or block.m <= TILE_ROWS or block.n < case.kernels.panel


cdef inline void plan_panels(Route* route, const Block* block, const Case* case) noexcept nogil:
    block_for_panels(route, block)
    route.c = result_in_rows(block, case)
    route.blocking.pack_a |= repays_packing_a(block, case)


cdef void plan_direct(Route* route, const Block* block, const Case* case) noexcept nogil:
    plan_panels(route, block, case)
    route.b = staged_unless(has_usable_b(block, case), BY_ROWS)
    route.blocking.pack_b = False
    route.blocking.lookahead = NOTHING_AHEAD
    route.blocking.cols = block.n


cdef void plan_packed(Route* route, const Block* block, const Case* case) noexcept nogil:
    cdef Py_ssize_t widest
    plan_panels(route, block, case)
    route.blocking.pack_b = route.packs = True
    if has_usable_b(block, case) and block.m <= few_rows.value:
        # The kernel packs each panel as it reads it, so only the result limits the width.
        widest = few_rows_result_bytes.value // (block.m * size_of(case.compute))
        route.blocking.cols = round_up(even_part(block.n, widest), route.col_unit)
