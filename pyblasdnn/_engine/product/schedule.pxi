# Shares a product among the team, as runs of matrices or as tiles of one.
#
# No cut here changes the order of an item's sum, so results repeat bit for bit on any number of
# threads.
#
# Part of products.pyx. It uses:
# - from staging.pxi: is_staged, multiply_staged, plan_staging
# - from tuned.py: min_parallel_work, row_cut_depth, symmetric_band_rows, tile_col_cost,
#   tile_row_cost, tile_transposing_cost, tile_work, tiles_per_thread, unpacked_tile_work

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.native.product cimport TILE_ROWS
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.product.route cimport (
    LEFT, RESULT, RIGHT, Product, Route, item_work, matrix_count, rows_contiguous,
)
from pyblasdnn._runtime.operands cimport (
    KIND_F32, OK, Block, Epilogue, Matrix, Status, ceil_div, corner, even_part, items_of, round_up,
    size_of, transposed,
)
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    MIRROR_SIDE = 32

cdef struct Schedule:
    const Product* product
    const Route* route
    Py_ssize_t matrices, task_matrices
    Py_ssize_t tile_rows, tile_cols, down, across


cdef inline Status compute(const Block* block, const Route* route) noexcept nogil:
    if is_staged(route):
        return multiply_staged(block, route)
    return route.leaf(block, &route.blocking)


cdef void finish(
    const Block* tile, Matrix sums, Epilogue epilogue, Py_ssize_t top, Py_ssize_t left
) noexcept nogil:
    """Apply a layer's epilogue to the sums of a tile that starts at this row and column."""
    if epilogue.col_scales:
        epilogue.row_scales += top
        epilogue.col_scales += left
    if epilogue.bias:
        epilogue.bias += left
    if epilogue.residual:
        epilogue.residual += top * epilogue.residual_row + left * sizeof(float)
    if epilogue.col_offsets:
        epilogue.col_offsets += left
    simd.layer[<int>KIND_F32].finish(tile.c, sums, tile.m, tile.n, &epilogue)


cdef Status compute_tile(const Schedule* schedule, Block tile, Py_ssize_t index) noexcept nogil:
    """Compute the tile with this number, of each matrix in the block."""
    cdef const Route* route = schedule.route
    cdef Py_ssize_t top = index % schedule.down
    cdef Py_ssize_t left = index // schedule.down
    if route.by_rows:
        top = index // schedule.across
        left = index % schedule.across
    top = top * schedule.tile_rows
    left = left * schedule.tile_cols
    tile.m = min(schedule.tile_rows, tile.m - top)
    tile.n = min(schedule.tile_cols, tile.n - left)
    tile.a = corner(tile.a, top, 0)
    tile.c = corner(tile.c, top, left)
    if route.blocking.panel_step:
        tile.b.data += left // route.col_unit * route.blocking.panel_step
    else:
        tile.b = corner(tile.b, 0, left)
    cdef Status status = compute(&tile, route)
    if route.epilogue:
        finish(&tile, tile.c, route.epilogue[0], top, left)
    return status


cdef void mirror(Matrix c, Py_ssize_t top, Py_ssize_t bottom) noexcept nogil:
    """Copy rows top to bottom of the lower triangle into the upper."""
    cdef Py_ssize_t i, j, rows
    while top < bottom:
        rows = min(<Py_ssize_t>MIRROR_SIDE, bottom - top)
        j = 0
        while j < top:
            copy_matrix(
                corner(c, j, top),
                transposed(corner(c, top, j)),
                min(<Py_ssize_t>MIRROR_SIDE, top - j),
                rows,
            )
            j += MIRROR_SIDE
        for i in range(top + 1, top + rows):
            copy_matrix(transposed(corner(c, top, i)), corner(c, i, top), 1, i - top)
        top += rows


cdef Status compute_band(
    const Schedule* schedule, const Block* block, Py_ssize_t index
) noexcept nogil:
    """Compute one band of a triangle of a @ a.T, and mirror it. The longest bands come first."""
    cdef const Route* route = schedule.route
    cdef Py_ssize_t top = (schedule.down - 1 - index) * schedule.tile_rows
    cdef Py_ssize_t i
    cdef Py_ssize_t bottom = min(block.n, top + schedule.tile_rows)
    cdef bint halves_diagonal = route.diagonal_leaf != NULL and not is_staged(route)
    # A band reads all of one factor, which had better not be the one that must be transposed.
    cdef bint is_upright = not halves_diagonal and not rows_contiguous(block.b, block.n)
    cdef Status status = OK
    cdef Block item, band
    for i in range(block.count):
        item = band = items_of(block, i, 1)
        if is_upright:
            band.m = bottom
            band.n = bottom - top
            band.b = corner(item.b, 0, top)
            band.c = corner(item.c, 0, top)
        else:
            band.m = bottom - top
            band.n = top if halves_diagonal else bottom
            band.a = corner(item.a, top, 0)
            band.c = corner(item.c, top, 0)
        if band.n and status == OK:
            status = compute(&band, route)
        if halves_diagonal:
            band.n = band.m
            band.b = corner(item.b, 0, top)
            band.c = corner(item.c, top, top)
            route.diagonal_leaf(&band, NULL)
        mirror(transposed(item.c) if is_upright else item.c, top, bottom)
    return status


cdef Block matrices_from(const Product* product, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """The block of as many matrices from `first` to `stop` as lie along the innermost axis."""
    cdef Py_ssize_t rest = first // product.block.count
    cdef Py_ssize_t start = first % product.block.count
    cdef Py_ssize_t at
    cdef Block block = items_of(
        &product.block, start, min(stop - first, product.block.count - start)
    )
    cdef int axis
    for axis in range(product.ndim - 1, -1, -1):
        rest, at = rest // product.shape[axis], rest % product.shape[axis]
        block.a.data += at * product.strides[<int>LEFT][axis]
        block.b.data += at * product.strides[<int>RIGHT][axis]
        block.c.data += at * product.strides[<int>RESULT][axis]
    return block


cdef Status run_task(void* job, Py_ssize_t index) noexcept nogil:
    """Compute one tile or band, of one run of matrices."""
    cdef const Schedule* schedule = <Schedule*>job
    cdef Py_ssize_t tiles = schedule.down * schedule.across
    cdef Py_ssize_t first = index // tiles * schedule.task_matrices
    cdef Py_ssize_t stop = min(first + schedule.task_matrices, schedule.matrices)
    cdef Status status = OK
    cdef Block block
    while first < stop and status == OK:
        block = matrices_from(schedule.product, first, stop)
        if schedule.route.symmetric:
            status = compute_band(schedule, &block, index % tiles)
        else:
            status = compute_tile(schedule, block, index % tiles)
        first += block.count
    return status


cdef void cut_matrix(Schedule* schedule, Py_ssize_t pieces) noexcept nogil:
    """Choose the grid of `pieces` tiles that reads the least. Each reads its rows and columns."""
    cdef const Block* block = &schedule.product.block
    cdef Py_ssize_t down, rows, cols
    cdef double lowest = -1
    cdef double row_cost = tile_row_cost.value
    cdef double col_cost = tile_col_cost.value
    cdef double cost
    if block.a.col_stride != size_of(block.a.kind):
        row_cost += tile_transposing_cost.value
    if block.b.col_stride != size_of(block.b.kind):
        col_cost += tile_transposing_cost.value
    cdef bint keeps_rows_whole = (
        block.k <= row_cut_depth.value and block.m >= 2 * TILE_ROWS * pieces
    )
    cdef Py_ssize_t fewest_down = pieces if keeps_rows_whole else 1
    for down in range(fewest_down, pieces + 1):
        if pieces % down:
            continue
        rows = min(block.m, round_up(ceil_div(block.m, down), TILE_ROWS))
        cols = min(block.n, round_up(ceil_div(block.n, pieces // down), schedule.route.col_unit))
        cost = <double>rows * cols + row_cost * rows + col_cost * cols
        if lowest < 0 or cost < lowest:
            lowest = cost
            schedule.tile_rows = rows
            schedule.tile_cols = cols


cdef Py_ssize_t pieces_of_each(const Schedule* schedule, double work, int threads) noexcept nogil:
    """Into how many tiles to cut each matrix.
    Spare tasks let the others make up for a slow thread, but each tile packs anew.
    """
    cdef Py_ssize_t spare = tiles_per_thread.value
    cdef Py_ssize_t matrices = schedule.matrices
    if threads == 1 or matrices >= threads * spare or matrices % threads == 0:
        return 1
    cdef double enough = tile_work.value if schedule.route.packs else unpacked_tile_work.value
    return threads * max(1, <Py_ssize_t>min(<double>(spare // matrices), work / threads / enough))


cdef Status run_route(const Product* product, Route* route) noexcept nogil:
    """Compute a product by its route, on as many threads as it is worth."""
    cdef const Block* block = &product.block
    cdef Schedule schedule
    cdef double work = item_work(block)
    schedule.matrices = schedule.task_matrices = matrix_count(product)
    cdef int threads = threads_for(work * schedule.matrices, min_parallel_work.value)
    if is_staged(route):
        plan_staging(route, block)
    if threads == 1 and product.ndim == 0 and not (route.symmetric or route.epilogue):
        return compute(block, route)
    if route.runs_the_team and schedule.matrices < threads * tiles_per_thread.value:
        threads = 1

    schedule.product = product
    schedule.route = route
    schedule.tile_rows = block.m
    schedule.tile_cols = block.n
    cdef Py_ssize_t pieces = pieces_of_each(&schedule, work, threads)
    if threads > 1:
        schedule.task_matrices = max(1, schedule.matrices // (2 * threads * tiles_per_thread.value))
    if route.matrix_unit > 1:
        schedule.task_matrices = round_up(schedule.task_matrices, route.matrix_unit)
    if route.symmetric:
        pieces = max(2, 2 * pieces, block.m // symmetric_band_rows.value)
        schedule.tile_rows = round_up(ceil_div(block.m, pieces), route.col_unit // 2 or 1)
    elif pieces > 1:
        cut_matrix(&schedule, pieces)
    if route.tile_rows:
        schedule.tile_rows = round_up(even_part(schedule.tile_rows, route.tile_rows), TILE_ROWS)
        schedule.tile_cols = round_up(
            even_part(schedule.tile_cols, route.tile_cols), route.col_unit
        )
    schedule.down = ceil_div(block.m, schedule.tile_rows)
    schedule.across = ceil_div(block.n, schedule.tile_cols)
    cdef Py_ssize_t runs = ceil_div(schedule.matrices, schedule.task_matrices)
    return run_tasks(run_task, &schedule, runs * schedule.down * schedule.across, threads)
