"""From a product's shape, strides and dtypes to its kernel. Never from history or timing."""

from libc.limits cimport INT_MAX
from libc.string cimport memset

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native cimport blocking as native
from pyblasdnn._backends.native cimport scalars
from pyblasdnn._backends.native.kernels cimport LEVEL_AVX2, LEVEL_AVX512, SWEEP_ROWS, TILE_ROWS, TINY_DEPTH, level
from pyblasdnn._backends.onednn cimport library, matmul
from pyblasdnn._plan.copying cimport check_onednn
from pyblasdnn._plan.route cimport AS_IT_LIES, BY_COLUMNS, BY_ROWS, Product, Route, Staging, flip, matrix_count
from pyblasdnn._plan.thresholds cimport limits
from pyblasdnn._runtime.operands cimport (
    AUTO, BAND_AHEAD, BLAS, KIND_F32, NATIVE, NOTHING_AHEAD, OK, ONEDNN, PANEL_AHEAD, UNSUPPORTED, Block, Blocking,
    Call, Kind, Matrix, Scalar, Status, ceil_div, chose, equals, even_part, is_complex, is_real, magnitude, refuse,
    round_up, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport SLOT_BYTES


cdef enum:
    LONGEST_SGEMM_STRIDE = 1 << 24  # in bytes; its kernels hold offsets in 32 bits


cdef inline bint rows_contiguous(Matrix x, Py_ssize_t cols) noexcept nogil:
    return cols == 1 or x.col == size_of(x.kind)


cdef inline bint cols_contiguous(Matrix x, Py_ssize_t rows) noexcept nogil:
    return rows == 1 or x.row == size_of(x.kind)


cdef inline Staging staged_unless(bint usable, Staging staging) noexcept nogil:
    return AS_IT_LIES if usable else staging


cdef void start_route(Route* route, Kind compute) noexcept nogil:
    memset(route, 0, sizeof(Route))
    route.compute, route.blocking.threads, route.col_unit = compute, 1, 16


cdef bint is_symmetric(const Product* product) noexcept nogil:
    cdef const Block* block = &product.block
    cdef int axis
    for axis in range(product.ndim):
        if product.strides[0][axis] != product.strides[1][axis]:
            return False
    return (
        block.a.data == block.b.data and block.m == block.n > 1 and equals(block.beta, 0)
        and block.a.row == block.b.col and block.a.col == block.b.row and block.a.kind == block.b.kind
        and (block.count == 1 or block.a.step == block.b.step)
        and not (block.a.conjugate or block.b.conjugate)
    )


cdef Staging library_staging(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Kind compute, Py_ssize_t longest_stride
) noexcept nogil:
    return staged_unless(
        x.kind == compute and blas.can_address(x, rows, cols) and max(rows, cols) <= INT_MAX
        and max(x.row if rows > 1 else 0, x.col if cols > 1 else 0) <= longest_stride,
        BY_COLUMNS if magnitude(x.row) < magnitude(x.col) else BY_ROWS,
    )


cdef void stage_for_library(Route* route, Product* product, Py_ssize_t longest_stride) noexcept nogil:
    cdef Block* block = &product.block
    if block.n == 1 and cols_contiguous(block.c, block.m):
        flip(product)
    route.a = library_staging(block.a, block.m, block.k, route.compute, longest_stride)
    route.b = library_staging(block.b, block.k, block.n, route.compute, longest_stride)
    route.c = staged_unless(
        blas.lies_by_rows(block.c, block.m, block.n)
        and not library_staging(block.c, block.m, block.n, route.compute, longest_stride),
        BY_ROWS,
    )
    route.packs = True


cdef void count_copies(const Route* route, const Product* product, Call* call) noexcept nogil:
    cdef const Block* block = &product.block
    call.copied_bytes += matrix_count(product) * size_of(route.compute) * (
        (route.a != AS_IT_LIES) * block.m * block.k + (route.b != AS_IT_LIES) * block.k * block.n
        + (route.c != AS_IT_LIES) * block.m * block.n
    )


cdef Status use_blas(Route* route, Product* product, const char* reason, Call* call) noexcept nogil:
    stage_for_library(route, product, 1L << 62)
    route.symmetric = is_symmetric(product)
    route.leaf, route.runs_the_team = blas.multiply, not blas.runs_on_our_team
    count_copies(route, product, call)
    if route.symmetric:
        return chose(call, BLAS, "syrk", "a symmetric result needs half the work")
    return chose(call, BLAS, <const char*>"gemv" if product.block.m == 1 else <const char*>"gemm", reason)


cdef Status use_sgemm(Route* route, Product* product, Call* call) noexcept nogil:
    stage_for_library(route, product, LONGEST_SGEMM_STRIDE)
    route.leaf = matmul.sgemm
    count_copies(route, product, call)
    return chose(call, ONEDNN, "sgemm", "level with our own kernel or faster")


cdef void block_for_panels(Route* route, const Block* block) noexcept nogil:
    cdef Py_ssize_t size = size_of(route.compute), panel = native.kernels_for(route.compute).panel
    cdef Blocking* blocking = &route.blocking
    route.leaf, route.col_unit = native.panels, panel
    if block.m <= limits.few_rows:
        # With one band of rows, a few panels are packed and used while still in cache.
        blocking.rows, blocking.depth = block.m, even_part(block.k, limits.few_rows_depth)
        blocking.cols = limits.few_rows_run_bytes // size
    else:
        blocking.rows = min(limits.panel_rows, 2 * TILE_ROWS * ceil_div(block.k, limits.shallow_depth))
        blocking.depth = even_part(block.k, limits.panel_depth)
        blocking.cols = even_part(block.n, min(limits.slab_bytes, SLOT_BYTES // 2) // (blocking.depth * size))
    blocking.cols = round_up(max(1, blocking.cols), panel)
    blocking.lookahead = PANEL_AHEAD
    blocking.pack_a, blocking.pack_b = block.a.kind != route.compute, block.b.kind != route.compute


cdef inline Status use_direct(Route* route, const Block* block, Call* call) noexcept nogil:
    route.blocking.lookahead, route.blocking.cols = NOTHING_AHEAD, block.n
    return chose(call, NATIVE, "direct", "small enough to need no packing")


cdef bint suits_sweep(Py_ssize_t rows, Py_ssize_t cols, Matrix weights) noexcept nogil:
    """Its sums wait in cache, which costs more than packing narrow weights once many rows share them."""
    return (
        rows <= min(limits.swept_rows, <Py_ssize_t>SWEEP_ROWS) and weights.col == size_of(weights.kind)
        and cols >= native.kernels_for(weights.kind).panel and cols * weights.col >= limits.swept_bytes_per_row * rows
    )


cdef Status use_sweep(Route* route, const Block* block, Call* call) noexcept nogil:
    route.leaf, route.packs, route.col_unit = native.sweep, True, native.kernels_for(route.compute).panel
    route.blocking.cols = limits.swept_result_bytes // (block.m * size_of(route.compute))
    return chose(call, NATIVE, "swept", "few rows: the weights are read once, in order")


cdef bint is_tall(const Route* route, const Block* block) noexcept nogil:
    """A long dense a, and a b that stays in cache whole."""
    cdef Py_ssize_t size = size_of(route.compute)
    return (
        block.a.kind == route.compute and block.a.col == size and block.a.row == block.k * size
        and block.m > max(limits.few_rows, limits.skinny_ratio * block.n) and block.n <= limits.narrow_cols
        and block.k * round_up(block.n, route.col_unit) * size <= min(limits.slab_bytes, SLOT_BYTES // 2)
    )


cdef bint repays_packing_a(const Route* route, const Block* block) noexcept nogil:
    if block.m <= 2 * TILE_ROWS or block.n <= route.col_unit or block.k <= TINY_DEPTH:
        return False
    if not rows_contiguous(block.a, block.k):
        return block.k * magnitude(block.a.col) > limits.unpacked_bytes
    return block.m > limits.few_rows and block.n >= limits.min_packed_a_cols


cdef Status use_panels(Route* route, const Block* block, Call* call) noexcept nogil:
    cdef Py_ssize_t size = size_of(route.compute), b_row = magnitude(block.b.row)
    cdef bint usable_b = block.b.kind == route.compute and rows_contiguous(block.b, block.n)
    cdef bint small_b = block.k * b_row <= limits.unpacked_bytes
    cdef Blocking* blocking = &route.blocking
    block_for_panels(route, block)
    if is_tall(route, block):
        blocking.rows = round_up(ceil_div(limits.band_bytes, block.a.row), 4 * TILE_ROWS)
        blocking.depth, blocking.cols, blocking.lookahead, blocking.pack_b = block.k, block.n, BAND_AHEAD, True
        return chose(call, NATIVE, "tall", "few columns: the rows are read once, in order")
    blocking.pack_a |= repays_packing_a(route, block)
    if usable_b and (
        small_b or block.m <= TILE_ROWS or block.n < route.col_unit  # no other tile would read a copy, or none make it
        if b_row <= limits.unpacked_row_bytes
        else small_b and block.m <= limits.few_rows
    ):
        return use_direct(route, block, call)
    blocking.pack_b = route.packs = True
    if usable_b and block.m <= limits.few_rows:
        # The kernel packs each panel as it reads it, so only the result limits the width.
        blocking.cols = round_up(even_part(block.n, limits.few_rows_result_bytes // (block.m * size)), route.col_unit)
    return chose(call, NATIVE, "packed", "faster than the libraries at this size")


cdef bint suits_dots(const Block* block, Py_ssize_t lanes, Py_ssize_t most_rows) noexcept nogil:
    """A few rows times columns that are contiguous, and long enough to repay adding up lanes."""
    return (
        block.m <= most_rows and block.b.row == size_of(block.b.kind)
        and block.k >= (lanes if block.m == 1 else lanes * 2 * block.m)
    )


cdef inline bint has_transposed_weights(const Block* block) noexcept nogil:
    return (
        block.m <= limits.narrow_cols and cols_contiguous(block.b, block.k) and block.n >= limits.skinny_ratio * block.m
        and block.k >= limits.swapped_depth_per_row * block.m
    )


cdef Status use_native(Route* route, Product* product, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    cdef Kind compute = route.compute
    if is_complex(compute):
        route.leaf = scalars.multiply
        return chose(call, NATIVE, "complex_loops", "too small to repay a call to BLAS")
    cdef Py_ssize_t lanes = native.kernels_for(compute).lanes
    cdef bint plain_kinds = block.a.kind == block.b.kind == compute
    if (block.n == 1 and block.m >= 4 and block.a.row == size_of(block.a.kind)) or (
        # A small matrix times many points that are stored one by one.
        plain_kinds and max(block.m, block.k) <= min(<Py_ssize_t>TINY_DEPTH, 2 * lanes)
        and block.n >= limits.many_points and not rows_contiguous(block.b, block.n)
    ):
        flip(product)
    if plain_kinds and block.k <= TINY_DEPTH and block.n <= 2 * lanes:
        route.leaf = native.tiny
        route.c = staged_unless(block.c.kind == compute and rows_contiguous(block.c, block.n), BY_ROWS)
        return chose(call, NATIVE, "tiny", "b fits in registers")

    # The large operand is read along its contiguous axis, whichever side it is on.
    if plain_kinds and block.c.kind == compute:
        if block.k >= limits.swapped_depth_per_row * block.n and suits_sweep(block.n, block.m, transposed(block.a)):
            flip(product)
        if suits_sweep(block.m, block.n, block.b):
            return use_sweep(route, block, call)
    cdef bint dots = (
        block.m <= block.n and suits_dots(block, lanes, limits.dots_rows)
        and (block.m <= lanes or block.m % lanes)  # else the rows fill whole vectors, below
    )
    if not dots and block.n < block.m:
        flip(product)
        dots = suits_dots(block, lanes, max(1, lanes // 2 - 1))
        if not dots:
            flip(product)
    if dots:
        route.leaf, route.col_unit = native.dots, 12
        route.a = staged_unless(block.a.kind == compute and rows_contiguous(block.a, block.k), BY_ROWS)
        route.b = staged_unless(block.b.kind == compute, BY_COLUMNS)
        route.c = staged_unless(block.c.kind == compute, BY_ROWS)
        route.blocking.pack_a = (
            block.count == 1 and block.m > 1 and block.n >= limits.min_aligned_dots_cols
            and block.m * block.k * size_of(compute) <= min(limits.slab_bytes, SLOT_BYTES // 2)
        )
        return chose(call, NATIVE, "dots", "few rows: the weights are read once, as they lie")
    if plain_kinds and block.m >= lanes and has_transposed_weights(block):
        # Transposing the few rows and the result is cheaper than transposing the weights.
        flip(product)
    route.c = staged_unless(block.c.kind == compute and rows_contiguous(block.c, block.n), BY_ROWS)
    return use_panels(route, block, call)


cdef bint suits_primitive(const Product* product, Call* call) noexcept nogil:
    """Whether oneDNN's matmul is exact here, and the work repays making its plan."""
    cdef const Block* block = &product.block
    cdef double work = <double>block.m * block.n * block.k
    cdef bint repays = (
        work >= limits.min_primitive_item_work
        and work * matrix_count(product) >= limits.min_primitive_work
    )
    return (
        (call.requested == ONEDNN or (call.requested == AUTO and repays))
        and matmul.multiplies_exactly(block.a.kind, block.b.kind) and matmul.can_take(block)
        and not is_symmetric(product)
    )


cdef bint suits_sgemm(const Block* block) noexcept nogil:
    return (
        level == LEVEL_AVX512 and block.c.kind == KIND_F32 and library.is_present
        and min(block.m, block.n // 2, block.k) >= limits.min_sgemm_side
        and <double>block.m * block.n * block.k >= limits.min_sgemm_work
    )


cdef bint suits_blas(const Block* block) noexcept nogil:
    cdef Py_ssize_t length = max(block.m, block.n), along_k = block.b.row if block.m == 1 else block.a.col
    if min(block.m, block.n) > 1:
        return level != LEVEL_AVX2 and min(block.m, block.n, block.k) >= (
            limits.min_blas_float32_side if block.c.kind == KIND_F32 else limits.min_blas_side
        )
    return (
        along_k != size_of(block.a.kind)  # the vector scales whole rows
        and length >= limits.min_blas_gemv_side and <double>length * block.k >= limits.min_blas_gemv_items
    )


cdef bint library_can_address(const Block* block) noexcept nogil:
    cdef Kind kind = block.c.kind
    return not (
        library_staging(block.a, block.m, block.k, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.b, block.k, block.n, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.c, block.m, block.n, kind, LONGEST_SGEMM_STRIDE)
        or (block.c.col if block.n > 1 else block.c.row) != size_of(kind)
    )


cdef Status choose_real(Route* route, Product* product, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    if block.k <= TINY_DEPTH or not block.a.kind == block.b.kind == block.c.kind == route.compute:
        return use_native(route, product, call)
    if (
        min(block.m, block.n) >= limits.small_least_side and max(block.m, block.n, block.k) <= limits.small_side
        and block.b.col == block.c.col == size_of(route.compute)
    ):
        route.leaf, route.blocking.rows, route.blocking.depth = native.panels, block.m, block.k
        return use_direct(route, block, call)
    if is_symmetric(product):
        if block.n >= limits.min_syrk_side and library_can_address(block):
            return use_blas(route, product, "", call)
    elif not has_transposed_weights(block):
        if suits_sgemm(block) and library_can_address(block):
            return use_sgemm(route, product, call)
        if suits_blas(block) and library_can_address(block):
            return use_blas(route, product, "level with our own kernel or faster", call)
    return use_native(route, product, call)


cdef inline Kind compute_kind(Kind result) noexcept nogil:
    return result if is_real(result) or is_complex(result) else KIND_F32


cdef Status check_backend(Kind result, Call* call) noexcept nogil:
    if call.requested == ONEDNN and compute_kind(result) != KIND_F32:
        return refuse(call, "oneDNN has no float64 or complex products on a CPU")
    return check_onednn(call)


cdef Status choose(Route* route, Product* product, bint tries_primitive, Call* call) noexcept nogil:
    """Fill in the route. The product may be restated as its transpose."""
    cdef Block* block = &product.block
    cdef Kind compute = compute_kind(block.c.kind)
    start_route(route, compute)
    if check_backend(compute, call) != OK:
        return UNSUPPORTED
    if not rows_contiguous(block.c, block.n) and cols_contiguous(block.c, block.m):
        flip(product)
    if block.k == 0 or equals(block.alpha, 0):
        block.k, block.alpha = 0, Scalar(0, 0)
        route.leaf, route.c = scalars.multiply, staged_unless(block.c.kind == compute, BY_ROWS)
        return chose(call, NATIVE, "scale", "nothing to multiply")
    if block.a.kind != compute and tries_primitive and suits_primitive(product, call):
        route.leaf, route.runs_the_team = matmul.matmul, True
        return chose(call, ONEDNN, "matmul", "the CPU has instructions for this dtype")
    if call.requested == ONEDNN:
        return use_sgemm(route, product, call)
    if call.requested == BLAS or (
        call.requested == AUTO and is_complex(compute)
        and <double>block.m * block.n * block.k >= limits.min_blas_complex_work
    ):
        return use_blas(route, product, "the fastest for complex numbers", call)
    if call.requested == NATIVE or is_complex(compute):
        return use_native(route, product, call)
    return choose_real(route, product, call)
