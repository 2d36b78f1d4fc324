# gelu, softmax and layer_norm along any axis, on tiles that stay in cache.
#
# Part of layers.pyx. It uses:
# - from tuned.py: layer_block_items, transposed_add_cols

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.native.layer cimport SOFTMAX, Layer
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, overlaps, same_place,
    threads_for_bytes, tile_of,
)
from pyblasdnn._engine.lines cimport Group, Lines, Place, for_each_group, lines_along
from pyblasdnn._engine.move.moves cimport snapshot
from pyblasdnn._runtime.operands cimport (
    KIND_F32, NATIVE, NO_MEMORY, OK, Call, Kind, Matrix, Status, View, accumulator, ceil_div, chose,
    dense_matrix, is_half, item_count, matrix_at, new_call, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport CACHE_LINE, SLOT_BYTES, release, temporary, thread_scratch


cdef enum:
    LEAST_ACROSS_BYTES = 256
    MOST_ACROSS_BYTES = 4096
    ROW_COST_BYTES = 400  # finishing a row takes as long as moving this many

cdef struct Job:
    Grid grid  # for a function of each item
    Place along  # from item to item of a line
    Layer layer
    const View* target
    const View* source
    Kind compute


cdef inline bint can_read(Kind compute, Kind kind) noexcept nogil:
    """Whether the kernel that computes in one kind reads and writes the other."""
    return kind == compute or (compute == KIND_F32 and is_half(kind))


cdef inline bint is_usable(Matrix x, Py_ssize_t cols, Kind compute) noexcept nogil:
    return can_read(compute, x.kind) and (cols == 1 or x.col_stride == size_of(x.kind))


cdef inline Layer layer_on(const Job* job, const Group* group) noexcept nogil:
    """The job's layer, on a group of lines as the rows of a matrix."""
    cdef Layer layer = job.layer
    layer.target = matrix_at(
        job.target.data + group.first.target, group.step.target, job.along.target, job.target.kind
    )
    layer.source = matrix_at(
        job.source.data + group.first.source, group.step.source, job.along.source, job.source.kind
    )
    layer.rows = group.count
    return layer


cdef Status apply_across(void* job, const Group* group) noexcept nogil:
    """Take the softmax of lines that lie side by side, one to each lane of a vector."""
    cdef Layer layer = layer_on(<Job*>job, group)
    simd.layer[<int>(<Job*>job).compute].softmax_across(&layer)
    return OK


cdef Status apply_to_lines(void* job, const Group* group) noexcept nogil:
    return apply_along_rows(<Job*>job, layer_on(<Job*>job, group))


cdef Status apply_to_tile(void* shared, const Tile* tile) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Layer layer = job.layer
    layer.target = tile_of(job.target, &job.grid, tile)
    layer.source = tile_of(job.source, &job.grid, tile)
    layer.rows = tile.rows
    layer.cols = tile.cols
    return apply_along_rows(job, layer)


cdef Status apply_along_rows(const Job* job, Layer layer) noexcept nogil:
    """Apply the function to each row, through a staged copy if the kernel cannot reach them."""
    cdef Matrix target = layer.target
    cdef Matrix staged = dense_matrix(NULL, layer.cols, job.compute)
    cdef bint stages_source = not is_usable(layer.source, layer.cols, job.compute)
    cdef bint stages_target = not is_usable(target, layer.cols, job.compute)
    cdef Py_ssize_t size = layer.rows * staged.row_stride
    cdef Call call = new_call(NATIVE)
    if stages_source or stages_target:
        if size <= SLOT_BYTES:
            staged.data = thread_scratch()
        else:
            staged.data = temporary(&call, size)
        if staged.data == NULL:
            return NO_MEMORY
    if stages_source:
        copy_matrix(staged, layer.source, layer.rows, layer.cols)
        layer.source = staged
    if stages_target:
        layer.target = staged
    simd.layer[<int>job.compute].along_rows(&layer)
    if stages_target:
        copy_matrix(target, staged, layer.rows, layer.cols)
    return release(&call, OK)


cdef Status apply_along_axis(
    Job* job, int axis, Py_ssize_t tile_items, int threads, Call* call
) noexcept nogil:
    """Apply the function to each line along an axis."""
    cdef const View* source = job.source
    cdef const View* target = job.target
    cdef Lines lines
    lines_along(&lines, source, target, axis)
    job.along = Place(source.strides[axis], target.strides[axis])
    job.layer.cols = target.shape[axis]
    cdef Py_ssize_t rows = lines.shape[lines.ndim - 1]
    cdef Py_ssize_t most = min(rows, max(1, tile_items // job.layer.cols))
    cdef Place step = lines.steps[lines.ndim - 1]
    cdef bint lie_side_by_side = (
        rows > 1 and step.source == source.itemsize and step.target == target.itemsize
    )
    if not (
        job.layer.function == SOFTMAX and lie_side_by_side and can_read(job.compute, source.kind)
    ):
        return for_each_group(&lines, most, apply_to_lines, job, threads)

    cdef Py_ssize_t width = most * target.itemsize
    if width < LEAST_ACROSS_BYTES:
        # No tile fits the cache, so long runs of memory matter more.
        width = min(<Py_ssize_t>MOST_ACROSS_BYTES, ceil_div(rows * target.itemsize, threads))
    call.kernel = "across"
    most = round_up(width, CACHE_LINE) // target.itemsize
    return for_each_group(&lines, most, apply_across, job, threads)


cdef Status apply_function(
    Layer layer, const View* target, View source, int axis, Call* call
) noexcept nogil:
    """Apply a layer's function along an axis, or with -1 to each item. The two may overlap."""
    cdef Py_ssize_t items = item_count(target)
    if items == 0:
        return OK
    if overlaps(target, &source) and not same_place(target, &source):
        if snapshot(&source, target, source.kind, call) != OK:
            return NO_MEMORY
    cdef Job job
    job.layer = layer
    job.target = target
    job.source = &source
    job.compute = accumulator(target.kind)
    cdef double traffic = 4.0 * items * size_of(job.compute)
    if axis >= 0:
        traffic += <double>ROW_COST_BYTES * items / target.shape[axis]
    cdef int threads = threads_for_bytes(traffic)
    cdef Py_ssize_t tile_items = min(layer_block_items.value, ceil_div(items, 2 * threads - 1))
    chose(call, NATIVE, "rows", "oneDNN's loses accuracy on long rows, large means and infinities")
    if axis >= 0:
        return release(call, apply_along_axis(&job, axis, tile_items, threads, call))

    merge_axes(&job.grid.axes, target, &source, 1)
    choose_plane(&job.grid, &source, 1)
    cut_tiles(&job.grid, tile_items, transposed_add_cols.value)
    return release(call, for_each_tile(&job.grid, apply_to_tile, &job, threads))
