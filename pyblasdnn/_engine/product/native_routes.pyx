"""Which of our float32 and float64 kernels multiplies a product, and in what blocks."""

from libc.math cimport INFINITY

from pyblasdnn._backends.native cimport blocking as native
from pyblasdnn._backends.native.kernels cimport SWEEP_ROWS, TILE_ROWS, TINY_DEPTH, ProductKernels, kernels_for
from pyblasdnn._engine.product.route cimport (
    BY_COLUMNS, BY_ROWS, Product, Route, cols_contiguous, flip, rows_contiguous, staged_unless,
)
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    BAND_AHEAD, KIND_F64, NATIVE, NOTHING_AHEAD, OK, PANEL_AHEAD, Block, Blocking, Call, Kind, Matrix, Status, ceil_div,
    chose, even_part, is_complex, is_unscaled, magnitude, round_up, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES


cdef enum:
    # The longest float32 sums that stay within a few roundings: in a tile, in a lane of a dot product, and in a sweep.
    LONGEST_TILE_SUM = 1024
    LONGEST_LANE_SUM = 256
    LONGEST_SWEEP = 1536
    ACROSS_UNIT = 256
    FMA_LATENCY = 4
    STAGING_CYCLES = 100  # to start on a copy, however small
    SHALLOW_ROW_BYTES = 256  # in a shorter row, the overlapping first and last vectors cost too much
    NARROW_CHAINS = 2  # one narrow row keeps this many sums or more


cdef inline Py_ssize_t slot_cols(const Route* route, Py_ssize_t depth) noexcept nogil:
    """How many columns fit a thread's buffer, as padded panels."""
    return SLOT_BYTES // (depth * route.col_unit * size_of(route.compute) + CACHE_LINE) * route.col_unit


cdef void block_for_panels(Route* route, const Block* block) noexcept nogil:
    cdef Py_ssize_t size = size_of(route.compute), panel = kernels_for(route.compute).panel
    cdef Blocking* blocking = &route.blocking
    route.leaf = native.panels
    route.col_unit = panel
    if block.m <= tuned.few_rows:
        # With one band of rows, a few panels are packed and used while still in cache.
        blocking.rows = block.m
        blocking.depth = even_part(block.k, tuned.few_rows_depth)
        blocking.cols = tuned.few_rows_run_bytes // size
    else:
        blocking.rows = tuned.panel_rows
        if block.n > panel:
            blocking.rows = min(blocking.rows, 2 * TILE_ROWS * ceil_div(block.k, tuned.shallow_depth))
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


cdef bint suits_sweep(Py_ssize_t rows, Py_ssize_t depth, Py_ssize_t cols, Matrix weights) noexcept nogil:
    """Its sums wait in cache, which costs more than packing narrow weights once many rows share them."""
    return (
        rows <= min(tuned.swept_rows, <Py_ssize_t>SWEEP_ROWS) and weights.col_stride == size_of(weights.kind)
        and cols >= kernels_for(weights.kind).panel
        and cols * weights.col_stride >= tuned.swept_bytes_per_row * rows
        and depth > tuned.unswept_depth and depth * magnitude(weights.row_stride) > tuned.unswept_bytes
    )


cdef Status use_sweep(Route* route, const Block* block, Call* call) noexcept nogil:
    route.leaf = native.sweep
    route.packs = True
    route.col_unit = kernels_for(route.compute).panel
    route.deepest = LONGEST_SWEEP
    route.blocking.cols = tuned.swept_result_bytes // (block.m * size_of(route.compute))
    return chose(call, NATIVE, "swept", "few rows: the weights are read once, in order")


cdef bint is_tall(const Route* route, const Block* block) noexcept nogil:
    """A long dense a, and a b that stays in cache whole."""
    cdef Py_ssize_t size = size_of(route.compute)
    return (
        block.a.kind == route.compute and block.a.col_stride == size and block.a.row_stride == block.k * size
        and block.m > max(tuned.few_rows, tuned.skinny_ratio * block.n) and block.n <= tuned.narrow_cols
        and block.k * block.n * size <= tuned.slab_bytes and block.n <= slot_cols(route, block.k)
        and (block.k <= LONGEST_TILE_SUM or route.compute == KIND_F64)
    )


cdef bint repays_packing_a(const Block* block, Py_ssize_t panel) noexcept nogil:
    if block.m <= 2 * TILE_ROWS or block.n <= panel or block.k <= TINY_DEPTH:
        return False
    if not rows_contiguous(block.a, block.k):
        return block.k * magnitude(block.a.col_stride) > tuned.unpacked_bytes
    return block.m > tuned.few_rows and block.n >= tuned.min_packed_a_cols


cdef bint repays_packing_b(const Route* route, const Block* block) noexcept nogil:
    cdef bint is_large = block.k * magnitude(block.b.row_stride) > tuned.unpacked_bytes
    cdef bint is_cached = block.k * magnitude(block.b.row_stride) <= tuned.unswept_bytes
    if block.m <= TILE_ROWS and block.n < route.col_unit:
        return False  # one tile would read the copy, and none would make it in passing
    if block.m <= tuned.swept_rows and (block.k <= tuned.unswept_depth or is_cached):
        return False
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
    blocking.pack_a |= repays_packing_a(block, route.col_unit)
    if not usable_b and block.count > 1 and 4 * block.k * block.n * size <= tuned.staged_stack_bytes:
        route.b = BY_ROWS
        blocking.pack_b = False
        return use_direct(route, block, call)
    if usable_b and not repays_packing_b(route, block):
        return use_direct(route, block, call)
    blocking.pack_b = route.packs = True
    if usable_b and block.m <= tuned.few_rows:
        # The kernel packs each panel as it reads it, so only the result tuned the width.
        blocking.cols = round_up(even_part(block.n, tuned.few_rows_result_bytes // (block.m * size)), route.col_unit)
    return chose(call, NATIVE, "packed", "faster than the libraries at this size")


cdef bint suits_dots(const Block* block, Py_ssize_t lanes, Py_ssize_t most_rows) noexcept nogil:
    """A few rows times columns that lie along memory, and are long enough to repay adding up lanes."""
    cdef bint runs_along_k = block.n == 1 or 0 < magnitude(block.b.row_stride) < magnitude(block.b.col_stride)
    runs_along_k = runs_along_k or cols_contiguous(block.b, block.k)
    return block.m <= most_rows and runs_along_k and block.k >= (lanes if block.m == 1 else lanes * 2 * block.m)


cdef bint has_transposed_weights(const Block* block) noexcept nogil:
    return (
        block.m <= tuned.narrow_cols and cols_contiguous(block.b, block.k) and block.n >= tuned.skinny_ratio * block.m
        and block.k >= tuned.swapped_depth_per_row * block.m
    )


cdef bint suits_across(Product* product, Kind compute) noexcept nogil:
    """Whether the matrices of the stack are interleaved. If so, a shared factor is made the right one."""
    cdef const Block* block = &product.block
    cdef Py_ssize_t size = size_of(compute)
    cdef Py_ssize_t lesser = min(block.a.stack_stride, block.b.stack_stride)
    cdef bint is_interleaved = (
        block.c.stack_stride == size and max(block.a.stack_stride, block.b.stack_stride) == size and lesser in (0, size)
    )
    cdef bint is_plain = is_unscaled(block) and not block.a.conjugate and not block.b.conjugate
    # Otherwise it is quicker to gather each matrix and multiply it in tiles.
    cdef bint is_thin = min(block.m, block.n, block.k) <= block.count and (block.count >= 4 or block.m * block.n <= 16)
    if not (is_interleaved and is_thin and is_plain and block.a.kind == block.b.kind == block.c.kind == compute):
        return False
    if block.a.stack_stride == 0:
        flip(product)
    return kernels_for(compute).across != NULL


cdef Status use_across(Route* route, Call* call) noexcept nogil:
    route.leaf = native.across
    route.matrix_unit = ACROSS_UNIT
    route.symmetric = False
    return chose(call, NATIVE, "across", "the matrices are interleaved, so each lane takes one")


cdef Status use_loops(Route* route, Call* call) noexcept nogil:
    route.leaf = native.loops
    return chose(call, NATIVE, "loops", "too short or too scattered for vectors")


cdef Status use_dots(Route* route, const Block* block, Call* call) noexcept nogil:
    cdef Kind compute = route.compute
    route.leaf = native.dots
    route.col_unit = 12
    route.blocking.may_chain = block.m == 1 and block.n < 4
    route.deepest = kernels_for(compute).lanes * LONGEST_LANE_SUM
    route.a = staged_unless(block.a.kind == compute and rows_contiguous(block.a, block.k), BY_ROWS)
    route.b = staged_unless(block.b.kind == compute and cols_contiguous(block.b, block.k), BY_COLUMNS)
    route.c = staged_unless(block.c.kind == compute, BY_ROWS)
    route.blocking.pack_a = (
        block.count == 1 and block.m > 1 and block.n >= tuned.min_aligned_dots_cols
        and block.m * block.k * size_of(compute) <= min(tuned.slab_bytes, SLOT_BYTES // 2)
    )
    return chose(call, NATIVE, "dots", "few rows: the weights are read once, as they lie")


cdef inline double gathering_cycles(Matrix x, Py_ssize_t rows, Py_ssize_t cols, double per_item) noexcept nogil:
    """To make the rows of x contiguous."""
    return 0 if rows_contiguous(x, cols) else <double>STAGING_CYCLES + per_item * rows * cols


cdef double tile_cycles(const Block* block, Py_ssize_t lanes) noexcept nogil:
    """An estimate for vectors along the rows of b and c."""
    cdef Py_ssize_t m = block.m, n = block.n, k = block.k
    cdef double vectors = ceil_div(n, lanes)
    cdef double step = max(<double>FMA_LATENCY, m * (1.0 if n < lanes else 0.55 * vectors + 0.2))
    cdef double gathering = gathering_cycles(block.b, k, n, 1.2) + gathering_cycles(block.c, m, n, 1)
    if repays_packing_a(block, kernels_for(block.c.kind).panel) and not cols_contiguous(block.a, m):
        gathering += gathering_cycles(block.a, m, k, 2)
    return k * step + gathering


cdef double dots_cycles(const Block* block, Py_ssize_t lanes) noexcept nogil:
    cdef Py_ssize_t m = block.m, n = block.n, k = block.k
    cdef double gathering = gathering_cycles(block.a, m, k, 1) + gathering_cycles(transposed(block.b), n, k, 1)
    return (0.7 * k / lanes + 6) * m * n + gathering if k >= lanes else INFINITY


cdef Status use_thin(Route* route, Product* product, Call* call) noexcept nogil:
    """Vectors run along m, n or k: whichever fills them best, with the least transposing."""
    cdef Block* block = &product.block
    cdef Py_ssize_t lanes = kernels_for(route.compute).lanes
    cdef double along_n = tile_cycles(block, lanes)
    flip(product)
    cdef double along_m = tile_cycles(block, lanes)
    flip(product)
    if dots_cycles(block, lanes) < min(along_m, along_n):
        if block.n < block.m:
            flip(product)
        return use_dots(route, block, call)
    if along_m < along_n:
        flip(product)
    route.c = staged_unless(rows_contiguous(block.c, block.n), BY_ROWS)
    if suits_sweep(block.m, block.k, block.n, block.b):
        return use_sweep(route, block, call)
    return use_panels(route, block, call)


cdef bint suits_short_dots(const Block* block, Py_ssize_t lanes) noexcept nogil:
    """Many rows that are shorter than a vector, times a vector."""
    return (
        block.n == 1 and 1 < block.k < lanes and block.m >= tuned.short_dots_rows and is_unscaled(block)
        and rows_contiguous(block.a, block.k) and cols_contiguous(block.c, block.m)
    )


cdef bint suits_one_row(const Block* block) noexcept nogil:
    """A vector times weights that are in cache, or so narrow that a tile would wait for its one sum."""
    cdef const ProductKernels* kernels = kernels_for(block.b.kind)
    if block.m > 1 or block.n == 1 or kernels.one_row == NULL or not rows_contiguous(block.b, block.n):
        return False
    if block.n <= 2 * kernels.lanes:
        return block.k >= tuned.narrow_row_depth
    # Complex sums take twice the registers, which leaves shorter runs of b.
    return block.k * block.n * block.b.col_stride * (4 if is_complex(block.b.kind) else 1) <= tuned.one_row_bytes


cdef Status use_one_row(Route* route, const Block* block, Call* call) noexcept nogil:
    cdef Py_ssize_t lanes = kernels_for(route.compute).lanes
    route.leaf = native.one_row
    route.col_unit = 4 * lanes
    route.blocking.may_chain = block.n <= route.col_unit
    route.deepest = LONGEST_TILE_SUM * (NARROW_CHAINS if block.n <= 2 * lanes else 1)
    return chose(call, NATIVE, "one_row", "the sums stay in registers")


cdef bint suits_shallow(const Block* block) noexcept nogil:
    return (
        block.k <= min(tuned.row_cut_depth, <Py_ssize_t>TINY_DEPTH) and is_unscaled(block)
        and block.n * size_of(block.c.kind) > SHALLOW_ROW_BYTES and rows_contiguous(block.c, block.n)
    )


cdef bint use_vector_kernel(Route* route, Product* product, Call* call) noexcept nogil:
    """Returns whether the product is one of a vector and a thin matrix."""
    cdef Block* block = &product.block
    cdef int _side
    for _side in range(2):
        if suits_one_row(block):
            use_one_row(route, block, call)
            return True
        if suits_short_dots(block, kernels_for(route.compute).lanes):
            flip(product)
            use_dots(route, block, call)
            return True
        flip(product)
    return False


cdef Status use_native(Route* route, Product* product, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    cdef Kind compute = route.compute
    cdef bint plain_kinds = block.a.kind == block.b.kind == compute
    cdef bint own_kinds = plain_kinds and block.c.kind == compute
    if own_kinds and block.k > TINY_DEPTH and is_small(block):
        return use_small(route, block, call)
    if block.count > 1 and suits_across(product, compute):
        return use_across(route, call)
    cdef Py_ssize_t lanes = kernels_for(compute).lanes
    cdef bint is_scattered = not (rows_contiguous(block.a, block.k) and cols_contiguous(block.b, block.k))
    if own_kinds and block.m == block.n == 1 and block.k > TINY_DEPTH and (is_scattered or block.k < lanes):
        return use_loops(route, call)
    if route.symmetric:
        route.c = staged_unless(block.c.kind == compute and rows_contiguous(block.c, block.n), BY_ROWS)
        return use_panels(route, block, call)
    if own_kinds and min(block.m, block.n) == 1 and use_vector_kernel(route, product, call):
        return OK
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
    if own_kinds and suits_shallow(block):
        route.leaf = native.tiny
        route.b = staged_unless(rows_contiguous(block.b, block.n), BY_ROWS)
        return chose(call, NATIVE, "shallow", "the result is written in order, a cache line at a time")

    if own_kinds and min(block.m, block.n) < tuned.thin_vectors * lanes:
        return use_thin(route, product, call)

    # The large operand is read along its contiguous axis, whichever side it is on.
    if own_kinds:
        if (
            block.k >= tuned.swapped_depth_per_row * block.n
            and suits_sweep(block.n, block.k, block.m, transposed(block.a))
        ):
            flip(product)
        if suits_sweep(block.m, block.k, block.n, block.b):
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
        return use_dots(route, block, call)
    if plain_kinds and block.m >= lanes and has_transposed_weights(block):
        # Transposing the few rows and the result is cheaper than transposing the weights.
        flip(product)
    route.c = staged_unless(block.c.kind == compute and rows_contiguous(block.c, block.n), BY_ROWS)
    return use_panels(route, block, call)
