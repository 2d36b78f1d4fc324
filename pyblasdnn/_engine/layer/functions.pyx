"""gelu, softmax and layer_norm along any axis, on tiles that stay in cache."""

from pyblasdnn._backends.native.kernels cimport SOFTMAX, Layer, copy_matrix, simd
from pyblasdnn._engine.geometry cimport (
    Axes, Grid, Tile, append_merged, choose_plane, cut_tiles, for_each_tile, memory_order, merge_axes, overlaps,
    pad_axes, same_place, stride_of, threads_for_bytes, tile_of,
)
from pyblasdnn._engine.move.copy cimport snapshot
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    KIND_F32, MAX_DIMS, NATIVE, NO_MEMORY, OK, Call, Kind, Matrix, Status, View, accumulator, ceil_div, chose,
    dense_matrix, is_half, item_count, new_call, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES, release, temporary, thread_scratch


cdef enum:
    LEAST_ACROSS_BYTES = 256
    MOST_ACROSS_BYTES = 4096
    ROW_COST_BYTES = 400  # finishing a row takes as long as moving this many

cdef struct Job:
    Grid grid
    Layer layer
    const View* target
    const View* source
    Kind compute


cdef inline bint can_read(Kind compute, Kind kind) noexcept nogil:
    return kind == compute or (compute == KIND_F32 and is_half(kind))


cdef inline bint is_usable(Matrix x, Py_ssize_t cols, Kind compute) noexcept nogil:
    return can_read(compute, x.kind) and (cols == 1 or x.col_stride == size_of(x.kind))


cdef inline Layer layer_on(const Job* job, const Tile* tile) noexcept nogil:
    cdef Layer layer = job.layer
    layer.target = tile_of(job.target, &job.grid, tile)
    layer.source = tile_of(job.source, &job.grid, tile)
    layer.rows = tile.rows
    layer.cols = tile.cols
    return layer


cdef Status apply_across(void* shared, const Tile* tile) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Layer layer = layer_on(job, tile)
    simd.layer[<int>job.compute].softmax_across(&layer)
    return OK


cdef Status apply_along_rows(void* shared, const Tile* tile) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Layer layer = layer_on(job, tile)
    cdef Matrix target = layer.target, staged = dense_matrix(NULL, tile.cols, job.compute)
    cdef bint stages_source = not is_usable(layer.source, tile.cols, job.compute)
    cdef bint stages_target = not is_usable(target, tile.cols, job.compute)
    cdef Py_ssize_t size = tile.rows * staged.row_stride
    cdef Call call = new_call(NATIVE)
    if stages_source or stages_target:
        staged.data = thread_scratch() if size <= SLOT_BYTES else temporary(&call, size)
        if staged.data == NULL:
            return NO_MEMORY
    if stages_source:
        copy_matrix(staged, layer.source, tile.rows, tile.cols)
        layer.source = staged
    if stages_target:
        layer.target = staged
    simd.layer[<int>job.compute].along_rows(&layer)
    if stages_target:
        copy_matrix(target, staged, tile.rows, tile.cols)
    return release(&call, OK)


cdef void lay_out_rows(Job* job, int axis) noexcept nogil:
    """Make `axis` the grid's last, and merge the others."""
    cdef Axes* axes = &job.grid.axes
    cdef int order[MAX_DIMS]
    cdef int i, count = 0
    memory_order(job.target, order)
    for i in range(job.target.ndim):
        if order[i] != axis:
            order[count] = order[i]
            count += 1
    axes.ndim = 0
    append_merged(axes, order, count, job.target, job.source, 1)
    axes.shape[axes.ndim] = job.target.shape[axis]
    axes.origin[axes.ndim] = axis
    axes.ndim += 1
    pad_axes(axes)
    job.grid.row_axis = axes.ndim - 2
    job.grid.crossed = False
    job.grid.tile_cols = job.target.shape[axis]


cdef bint suits_across(const Job* job) noexcept nogil:
    """A softmax whose rows lie side by side, in both arrays."""
    cdef const Axes* axes = &job.grid.axes
    cdef int beside = job.grid.row_axis
    return (
        job.layer.function == SOFTMAX and axes.shape[beside] > 1 and can_read(job.compute, job.source.kind)
        and stride_of(job.source, axes, beside) == job.source.itemsize
        and stride_of(job.target, axes, beside) == job.target.itemsize
    )


cdef Status apply_function(Layer layer, const View* target, View source, int axis, Call* call) noexcept nogil:
    cdef Job job
    cdef Py_ssize_t items = item_count(target), rows, width
    if items == 0:
        return OK
    if overlaps(target, &source) and not same_place(target, &source):
        if snapshot(&source, target, source.kind, call) != OK:
            return NO_MEMORY
    job.layer = layer
    job.target = target
    job.source = &source
    job.compute = accumulator(target.kind)
    cdef double row_costs = 0 if axis < 0 else <double>ROW_COST_BYTES * items / target.shape[axis]
    cdef int threads = threads_for_bytes(4.0 * items * size_of(job.compute) + row_costs)
    cdef Py_ssize_t tile_items = min(tuned.layer_block_items, ceil_div(items, 2 * threads - 1))
    chose(call, NATIVE, "rows", "oneDNN's loses accuracy on long rows, large means and infinities")
    if axis < 0:
        merge_axes(&job.grid.axes, target, &source, 1)
        choose_plane(&job.grid, &source, 1)
        cut_tiles(&job.grid, tile_items, tuned.transposed_add_cols)
        return release(call, for_each_tile(&job.grid, apply_along_rows, &job, threads))
    lay_out_rows(&job, axis)
    rows = job.grid.axes.shape[job.grid.row_axis]
    job.grid.tile_rows = min(rows, max(1, tile_items // job.grid.tile_cols))
    if not suits_across(&job):
        return release(call, for_each_tile(&job.grid, apply_along_rows, &job, threads))
    width = job.grid.tile_rows * target.itemsize
    if width < LEAST_ACROSS_BYTES:
        # No tile fits the cache, so long runs of memory matter more.
        width = min(<Py_ssize_t>MOST_ACROSS_BYTES, ceil_div(rows * target.itemsize, threads))
    job.grid.tile_rows = min(rows, round_up(width, CACHE_LINE) // target.itemsize)
    call.kernel = "across"
    return release(call, for_each_tile(&job.grid, apply_across, &job, threads))
