"""Which of our complex, integer and bool kernels multiplies a product. Their tiles mask a ragged edge."""

from pyblasdnn._backends.native cimport blocking as native
from pyblasdnn._backends.native.kernels cimport TILE_ROWS, ProductKernels, kernels_for
from pyblasdnn._engine.product.native_routes cimport suits_across, suits_one_row, use_across, use_loops, use_one_row
from pyblasdnn._engine.product.route cimport (
    BY_COLUMNS, BY_ROWS, Product, Route, cols_contiguous, flip, rows_contiguous, staged_unless,
)
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_C128, NATIVE, Block, Blocking, Call, Kind, Status, ceil_div, chose, even_part, magnitude, round_up,
    size_of,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES


cdef enum:
    LONGEST_SUM = 4096  # for complex64 dot products and sweeps


cdef bint suits_masked_dots(const Block* block, const ProductKernels* kernels) noexcept nogil:
    cdef bint has_many_short_dots = block.m == 1 and block.n >= tuned.many_points and block.k > 2
    cdef bint is_long = has_many_short_dots or block.k >= kernels.lanes * (1 if block.m == 1 else 8)
    cdef bint is_thin = block.m <= min(block.n, tuned.masked_dots_rows)
    cdef bint runs_along_k = cols_contiguous(block.b, block.k) or (
        block.n > 1 and 0 < magnitude(block.b.row_stride) < magnitude(block.b.col_stride)
    )
    cdef bint rows_outgrow_cache = (
        block.c.kind == KIND_C128 and block.m > TILE_ROWS and block.n <= tuned.skinny_ratio * block.m
        and block.m * block.k > tuned.complex_dots_bytes // size_of(KIND_C128)
    )
    return kernels.dots != NULL and is_long and is_thin and runs_along_k and not rows_outgrow_cache


cdef bint fills_tiles(const Block* block, Py_ssize_t lanes) noexcept nogil:
    """Whether vectors along the rows of b take fewer cycles than dot products, whose lanes must be added up."""
    return block.k * ceil_div(block.n, lanes) < block.n * (block.k // lanes + 8)


cdef Status use_masked_dots(Route* route, const Block* block, Call* call) noexcept nogil:
    cdef Kind compute = route.compute
    route.leaf = native.dots
    route.col_unit = 4
    route.blocking.may_chain = block.n < route.col_unit
    route.deepest = LONGEST_SUM // 2 if block.m == 1 else tuned.masked_dots_depth
    route.a = staged_unless(block.a.kind == compute and rows_contiguous(block.a, block.k), BY_ROWS)
    route.b = staged_unless(block.b.kind == compute and cols_contiguous(block.b, block.k), BY_COLUMNS)
    route.c = staged_unless(block.c.kind == compute, BY_ROWS)
    return chose(call, NATIVE, "dots", "few rows: the weights are read once, as they lie")


cdef bint suits_masked_sweep(const Block* block, const ProductKernels* kernels) noexcept nogil:
    """It reads b again for each row, which tiles do not, so more rows need a b that tiles would wait for."""
    cdef bint is_large = block.k * block.n * size_of(block.b.kind) > tuned.slab_bytes
    cdef bint has_few_rows = block.m <= (tuned.masked_swept_rows if is_large else tuned.masked_cached_swept_rows)
    return kernels.sweep != NULL and has_few_rows and block.n > 2 * kernels.panel and rows_contiguous(block.b, block.n)


cdef Status use_masked_sweep(Route* route, const Block* block, Call* call) noexcept nogil:
    route.leaf = native.sweep
    route.packs = True
    route.col_unit = kernels_for(route.compute).panel
    route.deepest = LONGEST_SUM // 2
    route.c = staged_unless(rows_contiguous(block.c, block.n), BY_ROWS)
    route.blocking.cols = tuned.swept_result_bytes // (block.m * block.m * size_of(route.compute))
    return chose(call, NATIVE, "swept", "few rows: the weights are read once, in order")


cdef Status use_masked_panels(Route* route, const Block* block, Call* call) noexcept nogil:
    cdef Blocking* blocking = &route.blocking
    cdef Py_ssize_t size = size_of(route.compute), panel = kernels_for(route.compute).panel
    cdef bint usable_b = block.b.kind == route.compute and rows_contiguous(block.b, block.n)
    cdef bint is_b_compact = block.k * magnitude(block.b.row_stride) <= tuned.unpacked_bytes or block.n <= 2 * panel
    cdef bint is_b_small = block.k * block.n * size <= tuned.unpacked_bytes
    if block.m <= 2 * TILE_ROWS and block.k * magnitude(block.b.row_stride) <= tuned.masked_unswept_bytes:
        is_b_compact = True
    route.leaf = native.panels
    route.col_unit = panel
    route.c = staged_unless(block.c.kind == route.compute and rows_contiguous(block.c, block.n), BY_ROWS)
    blocking.rows = tuned.panel_rows
    if block.n > panel:  # a shallow product mostly writes, which is faster a few rows at a time
        blocking.rows = min(blocking.rows, TILE_ROWS * ceil_div(2 * block.k, tuned.shallow_depth))
    blocking.depth = even_part(block.k, tuned.masked_depth)
    blocking.cols = block.n
    blocking.pack_a = block.a.kind != route.compute or (
        block.n > 2 * panel and not rows_contiguous(block.a, block.k)
        and block.k * magnitude(block.a.col_stride) > tuned.unpacked_bytes
    )
    if usable_b and route.compute == KIND_BOOL:
        blocking.depth = block.k  # so that a row can stop early
        blocking.pack_a = False
    elif usable_b and not is_b_compact and block.m <= 2 * TILE_ROWS:
        # A few rows of b at a time, from left to right, are streams that the CPU follows.
        blocking.depth = even_part(block.k, tuned.masked_swept_depth)
        blocking.cols = round_up(tuned.swept_result_bytes // (block.m * size), panel)
        route.deepest = LONGEST_SUM
        route.packs = True
        return chose(call, NATIVE, "swept", "few rows: the weights are read once, in order")
    elif not usable_b and (block.k <= tuned.masked_swept_depth or is_b_small):
        route.b = BY_ROWS  # in one copy, since its panels are too small to repay one each
    elif not (usable_b and is_b_compact):
        blocking.pack_b = route.packs = True
        blocking.cols = min(tuned.slab_bytes // 2, SLOT_BYTES // 4) // (blocking.depth * size + CACHE_LINE)
        blocking.cols = round_up(even_part(block.n, max(1, blocking.cols)), panel)
        return chose(call, NATIVE, "packed", "b is copied into panels that stay in cache")
    return chose(call, NATIVE, "direct", "small enough to need no packing")


cdef Status use_masked(Route* route, Product* product, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    cdef const ProductKernels* kernels = kernels_for(route.compute)
    cdef bint own_kinds = block.a.kind == block.b.kind == block.c.kind == route.compute
    if block.count > 1 and suits_across(product, route.compute):
        return use_across(route, call)
    if route.symmetric:
        return use_masked_panels(route, block, call)
    cdef bint is_scattered = not (rows_contiguous(block.a, block.k) and cols_contiguous(block.b, block.k))
    if own_kinds and kernels.loops and block.m == block.n == 1 and (is_scattered or block.k < kernels.lanes):
        return use_loops(route, call)
    if suits_masked_dots(block, kernels):
        return use_masked_dots(route, block, call)
    if block.n == 1 or not fills_tiles(block, kernels.lanes):
        flip(product)
        if suits_masked_dots(block, kernels):
            return use_masked_dots(route, block, call)
        flip(product)
    # The large operand is read along memory, and fills the lanes.
    cdef bint a_runs_down = 0 < magnitude(block.a.row_stride) < magnitude(block.a.col_stride)
    if a_runs_down and block.m > block.n and (block.n == 1 or (block.n < kernels.panel and block.k >= 4 * block.n)):
        flip(product)
    if own_kinds and suits_one_row(block):
        route.c = staged_unless(rows_contiguous(block.c, block.n), BY_ROWS)
        return use_one_row(route, block, call)
    if own_kinds and suits_masked_sweep(block, kernels):
        return use_masked_sweep(route, block, call)
    return use_masked_panels(route, block, call)
