"""Which of our own kernels multiplies a product, and in what blocks."""

from pyblasdnn._backends.native cimport scalars
from pyblasdnn._backends.native cimport blocking as native
from pyblasdnn._backends.native.kernels cimport SWEEP_ROWS, TILE_ROWS, TINY_DEPTH
from pyblasdnn._engine.product.route cimport (
    BY_COLUMNS, BY_ROWS, Product, Route, cols_contiguous, flip, rows_contiguous, staged_unless,
)
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    BAND_AHEAD, NATIVE, NOTHING_AHEAD, PANEL_AHEAD, Block, Blocking, Call, Kind, Matrix, Status, ceil_div, chose,
    even_part, is_complex, magnitude, round_up, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES


cdef inline Py_ssize_t slot_cols(const Route* route, Py_ssize_t depth) noexcept nogil:
    """How many columns fit a thread's buffer, as padded panels."""
    return SLOT_BYTES // (depth * route.col_unit * size_of(route.compute) + CACHE_LINE) * route.col_unit


cdef void block_for_panels(Route* route, const Block* block) noexcept nogil:
    cdef Py_ssize_t size = size_of(route.compute), panel = native.kernels_for(route.compute).panel
    cdef Blocking* blocking = &route.blocking
    route.leaf = native.panels
    route.col_unit = panel
    if block.m <= tuned.few_rows:
        # With one band of rows, a few panels are packed and used while still in cache.
        blocking.rows = block.m
        blocking.depth = even_part(block.k, tuned.few_rows_depth)
        blocking.cols = tuned.few_rows_run_bytes // size
    else:
        blocking.rows = min(tuned.panel_rows, 2 * TILE_ROWS * ceil_div(block.k, tuned.shallow_depth))
        blocking.depth = even_part(block.k, tuned.panel_depth)
        blocking.cols = even_part(
            block.n, min(tuned.slab_bytes // (blocking.depth * size), slot_cols(route, blocking.depth))
        )
    blocking.cols = round_up(max(1, blocking.cols), panel)
    blocking.lookahead = PANEL_AHEAD
    blocking.pack_a = block.a.kind != route.compute
    blocking.pack_b = block.b.kind != route.compute


cdef inline Status use_direct(Route* route, const Block* block, Call* call) noexcept nogil:
    route.blocking.lookahead = NOTHING_AHEAD
    route.blocking.cols = block.n
    return chose(call, NATIVE, "direct", "small enough to need no packing")


cdef bint is_small(const Block* block) noexcept nogil:
    """Whether `use_native` would end at the direct kernel, and take a noticeable time to get there."""
    return (
        min(block.m, block.n) >= tuned.small_least_side and max(block.m, block.n, block.k) <= tuned.small_side
        and block.b.col_stride == block.c.col_stride == size_of(block.c.kind)
    )


cdef Status use_small(Route* route, const Block* block, Call* call) noexcept nogil:
    route.leaf = native.panels
    route.blocking.rows = block.m
    route.blocking.depth = block.k
    return use_direct(route, block, call)


cdef bint suits_sweep(Py_ssize_t rows, Py_ssize_t cols, Matrix weights) noexcept nogil:
    """Its sums wait in cache, which costs more than packing narrow weights once many rows share them."""
    return (
        rows <= min(tuned.swept_rows, <Py_ssize_t>SWEEP_ROWS) and weights.col_stride == size_of(weights.kind)
        and cols >= native.kernels_for(weights.kind).panel
        and cols * weights.col_stride >= tuned.swept_bytes_per_row * rows
    )


cdef Status use_sweep(Route* route, const Block* block, Call* call) noexcept nogil:
    route.leaf = native.sweep
    route.packs = True
    route.col_unit = native.kernels_for(route.compute).panel
    route.blocking.cols = tuned.swept_result_bytes // (block.m * size_of(route.compute))
    return chose(call, NATIVE, "swept", "few rows: the weights are read once, in order")


cdef bint is_tall(const Route* route, const Block* block) noexcept nogil:
    """A long dense a, and a b that stays in cache whole."""
    cdef Py_ssize_t size = size_of(route.compute)
    return (
        block.a.kind == route.compute and block.a.col_stride == size and block.a.row_stride == block.k * size
        and block.m > max(tuned.few_rows, tuned.skinny_ratio * block.n) and block.n <= tuned.narrow_cols
        and block.k * block.n * size <= tuned.slab_bytes and block.n <= slot_cols(route, block.k)
    )


cdef bint repays_packing_a(const Route* route, const Block* block) noexcept nogil:
    if block.m <= 2 * TILE_ROWS or block.n <= route.col_unit or block.k <= TINY_DEPTH:
        return False
    if not rows_contiguous(block.a, block.k):
        return block.k * magnitude(block.a.col_stride) > tuned.unpacked_bytes
    return block.m > tuned.few_rows and block.n >= tuned.min_packed_a_cols


cdef bint repays_packing_b(const Route* route, const Block* block) noexcept nogil:
    cdef bint is_large = block.k * magnitude(block.b.row_stride) > tuned.unpacked_bytes
    if magnitude(block.b.row_stride) > tuned.unpacked_row_bytes:
        return is_large or block.m > tuned.few_rows
    # Close rows gain only from the prefetching, and only if one tile packs a whole panel for another.
    return is_large and block.m > TILE_ROWS and block.n >= route.col_unit


cdef Status use_panels(Route* route, const Block* block, Call* call) noexcept nogil:
    cdef Py_ssize_t size = size_of(route.compute)
    cdef bint usable_b = block.b.kind == route.compute and rows_contiguous(block.b, block.n)
    cdef Blocking* blocking = &route.blocking
    block_for_panels(route, block)
    if is_tall(route, block):
        blocking.rows = round_up(ceil_div(tuned.band_bytes, block.a.row_stride), 4 * TILE_ROWS)
        blocking.depth = block.k
        blocking.cols = block.n
        blocking.lookahead = BAND_AHEAD
        blocking.pack_b = True
        return chose(call, NATIVE, "tall", "few columns: the rows are read once, in order")
    blocking.pack_a |= repays_packing_a(route, block)
    if usable_b and not repays_packing_b(route, block):
        return use_direct(route, block, call)
    blocking.pack_b = route.packs = True
    if usable_b and block.m <= tuned.few_rows:
        # The kernel packs each panel as it reads it, so only the result tuned the width.
        blocking.cols = round_up(even_part(block.n, tuned.few_rows_result_bytes // (block.m * size)), route.col_unit)
    return chose(call, NATIVE, "packed", "faster than the libraries at this size")


cdef bint suits_dots(const Block* block, Py_ssize_t lanes, Py_ssize_t most_rows) noexcept nogil:
    """A few rows times columns that are contiguous, and long enough to repay adding up lanes."""
    return (
        block.m <= most_rows and block.b.row_stride == size_of(block.b.kind)
        and block.k >= (lanes if block.m == 1 else lanes * 2 * block.m)
    )


cdef bint has_transposed_weights(const Block* block) noexcept nogil:
    return (
        block.m <= tuned.narrow_cols and cols_contiguous(block.b, block.k) and block.n >= tuned.skinny_ratio * block.m
        and block.k >= tuned.swapped_depth_per_row * block.m
    )


cdef Status use_native(Route* route, Product* product, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    cdef Kind compute = route.compute
    if is_complex(compute):
        route.leaf = scalars.multiply
        return chose(call, NATIVE, "complex_loops", "too small to repay a call to BLAS")
    cdef Py_ssize_t lanes = native.kernels_for(compute).lanes
    cdef bint plain_kinds = block.a.kind == block.b.kind == compute
    if (block.n == 1 and block.m >= 4 and block.a.row_stride == size_of(block.a.kind)) or (
        # A small matrix times many points that are stored one by one.
        plain_kinds and max(block.m, block.k) <= min(<Py_ssize_t>TINY_DEPTH, 2 * lanes)
        and block.n >= tuned.many_points and not rows_contiguous(block.b, block.n)
    ):
        flip(product)
    if plain_kinds and block.k <= TINY_DEPTH and block.n <= 2 * lanes:
        route.leaf = native.tiny
        route.c = staged_unless(block.c.kind == compute and rows_contiguous(block.c, block.n), BY_ROWS)
        return chose(call, NATIVE, "tiny", "b fits in registers")

    # The large operand is read along its contiguous axis, whichever side it is on.
    if plain_kinds and block.c.kind == compute:
        if block.k >= tuned.swapped_depth_per_row * block.n and suits_sweep(block.n, block.m, transposed(block.a)):
            flip(product)
        if suits_sweep(block.m, block.n, block.b):
            return use_sweep(route, block, call)
    cdef bint dots = (
        block.m <= block.n and suits_dots(block, lanes, tuned.dots_rows)
        and (block.m <= lanes or block.m % lanes)  # else the rows fill whole vectors, below
    )
    if not dots and block.n < block.m:
        flip(product)
        dots = suits_dots(block, lanes, max(1, lanes // 2 - 1))
        if not dots:
            flip(product)
    if dots:
        route.leaf = native.dots
        route.col_unit = 12
        route.a = staged_unless(block.a.kind == compute and rows_contiguous(block.a, block.k), BY_ROWS)
        route.b = staged_unless(block.b.kind == compute, BY_COLUMNS)
        route.c = staged_unless(block.c.kind == compute, BY_ROWS)
        route.blocking.pack_a = (
            block.count == 1 and block.m > 1 and block.n >= tuned.min_aligned_dots_cols
            and block.m * block.k * size_of(compute) <= min(tuned.slab_bytes, SLOT_BYTES // 2)
        )
        return chose(call, NATIVE, "dots", "few rows: the weights are read once, as they lie")
    if plain_kinds and block.m >= lanes and has_transposed_weights(block):
        # Transposing the few rows and the result is cheaper than transposing the weights.
        flip(product)
    route.c = staged_unless(block.c.kind == compute and rows_contiguous(block.c, block.n), BY_ROWS)
    return use_panels(route, block, call)
