# Scaled sums of many arrays, in one pass over memory.
#
# Part of additions.pyx. It uses:
# - from additions.pxd: Addends
# - from tuned.py: add_items, short_add_row, staged_add_items, transposed_add_cols

from pyblasdnn._backends.native.kernels cimport add_runs, copy_matrix, simd
from pyblasdnn._backends.onednn.routines cimport sum_in_groups
from pyblasdnn._engine.geometry cimport (
    Axes, Grid, Tile, choose_plane, cut_tiles, for_each_tile, is_dense_like, merge_axes, overlaps,
    same_place, stride_of, threads_for_bytes, tile_of,
)
from pyblasdnn._engine.move.moves cimport check_onednn, copy_natively, snapshot, stand_in
from pyblasdnn._runtime.operands cimport (
    BLAS, KIND_F32, NATIVE, NO_MEMORY, OK, ONEDNN, Call, Kind, Matrix, Status, View, accumulator,
    ceil_div, chose, dense_matrix, is_float_or_double, is_half, item_count, refuse, size_of,
)
from pyblasdnn._runtime.scratch cimport STAGED_A, STAGED_C, release, slot_of, thread_scratch


cdef enum:
    GROUP = 8  # more streams than this outrun the prefetcher

cdef struct Addition:
    Grid grid
    const View* target
    Addends addends
    Kind read  # what the kernel takes; other kinds are converted tile by tile


cdef inline bint is_run(Matrix x, const Tile* tile, Kind kind) noexcept nogil:
    """Whether a tile's items are of this kind, and lie end to end."""
    if x.kind != kind or x.col_stride != size_of(kind):
        return False
    return tile.rows == 1 or x.row_stride == tile.cols * x.col_stride


cdef void add_group(
    const Addition* job,
    char* sums,
    const char* carry,
    const char** runs,
    Py_ssize_t first,
    int count,
    Py_ssize_t n,
) noexcept nogil:
    """sums = carry + `count` runs, scaled as the addends from `first` on."""
    cdef const double* scales = job.addends.scales
    cdef const double* imaginary = job.addends.imaginary_scales
    if scales:
        scales += first
    if imaginary:
        imaginary += first
    add_runs(job.read, sums, carry, runs, scales, imaginary, count, n)


cdef Status add_tile(void* shared, const Tile* tile) noexcept nogil:
    """Add one tile, a group of addends at a time. Those that are not runs are staged."""
    cdef const Addition* job = <Addition*>shared
    cdef char* scratch = thread_scratch()
    cdef const char* runs[GROUP]
    cdef Py_ssize_t first = 0
    cdef Py_ssize_t n = tile.rows * tile.cols
    cdef int i, count
    cdef char* written
    cdef char* carry
    cdef Matrix target = tile_of(job.target, &job.grid, tile)
    cdef Matrix source, staged
    if scratch == NULL:
        return NO_MEMORY
    cdef Matrix sums = dense_matrix(slot_of(scratch, STAGED_C), tile.cols, accumulator(target.kind))
    cdef bint direct = is_run(target, tile, sums.kind)
    while first < job.addends.count:
        count = min(<Py_ssize_t>GROUP, job.addends.count - first)
        for i in range(count):
            source = tile_of(&job.addends.views[first + i], &job.grid, tile)
            runs[i] = source.data
            if not is_run(source, tile, job.read):
                staged = dense_matrix(
                    slot_of(scratch, STAGED_A) + i * n * size_of(job.read), tile.cols, job.read
                )
                copy_matrix(staged, source, tile.rows, tile.cols)
                runs[i] = staged.data
        # Only the last group writes the target, which may be any of the addends.
        if direct and first + count == job.addends.count:
            written = target.data
        else:
            written = sums.data
        carry = sums.data if first else NULL
        add_group(job, written, carry, runs, first, count, n)
        first += count
    if not direct:
        copy_matrix(target, sums, tile.rows, tile.cols)
    return OK


cdef inline bint adds_vector_to_rows(const Addition* job) noexcept nogil:
    """Whether it is a matrix plus one row, which has a kernel of its own."""
    if job.addends.count != 2 or job.addends.scales or not is_float_or_double(job.read):
        return False
    return stride_of(&job.addends.views[1], &job.grid.axes, job.grid.row_axis) == 0


cdef Status add_tile_in_place(void* shared, const Tile* tile) noexcept nogil:
    """Add one tile of one group of addends, whose rows the kernel can all take as they lie."""
    cdef const Addition* job = <Addition*>shared
    cdef const char* runs[GROUP]
    cdef Py_ssize_t row, i
    cdef Matrix target = tile_of(job.target, &job.grid, tile)
    for i in range(job.addends.count):
        runs[i] = tile_of(&job.addends.views[i], &job.grid, tile).data
    if tile.rows > 1 and adds_vector_to_rows(job):
        simd.add[<int>job.read].to_rows(
            target, tile_of(&job.addends.views[0], &job.grid, tile), runs[1], tile.rows, tile.cols
        )
        return OK
    for row in range(tile.rows):
        add_group(
            job, target.data + row * target.row_stride, NULL, runs, 0, job.addends.count, tile.cols
        )
        for i in range(job.addends.count):
            runs[i] += stride_of(&job.addends.views[i], &job.grid.axes, job.grid.row_axis)
    return OK


cdef bint needs_staging(const Addition* job) noexcept nogil:
    """Whether some array is strided, of another kind, or in rows too short for the kernel."""
    cdef const Axes* axes = &job.grid.axes
    cdef const View* view = job.target
    cdef Py_ssize_t i
    if job.addends.count > GROUP or is_half(job.target.kind):
        return True
    if stride_of(view, axes, axes.ndim - 1) != view.itemsize:
        return True
    for i in range(job.addends.count):
        view = &job.addends.views[i]
        if view.kind != job.read or stride_of(view, axes, axes.ndim - 1) != view.itemsize:
            return True
    return axes.shape[axes.ndim - 1] < short_add_row.value and axes.shape[job.grid.row_axis] > 1


cdef int threads_to_add(const View* target, Py_ssize_t count) noexcept nogil:
    """How many threads a sum of `count` arrays is worth."""
    return threads_for_bytes((count + 1.0) * item_count(target) * target.itemsize)


cdef Status add_natively(const View* target, Addends addends, Call* call) noexcept nogil:
    """Add with our kernels."""
    cdef Addition job
    cdef Py_ssize_t i
    job.target = target
    job.addends = addends
    job.read = addends.views[0].kind
    for i in range(addends.count):
        if addends.views[i].kind != job.read or accumulator(job.read) != accumulator(target.kind):
            job.read = accumulator(target.kind)
    merge_axes(&job.grid.axes, target, addends.views, addends.count)
    choose_plane(&job.grid, addends.views, addends.count)
    cdef bint staged = needs_staging(&job)
    cdef int threads = threads_to_add(target, addends.count)
    cdef Py_ssize_t tile_items = staged_add_items.value if staged else add_items.value
    cut_tiles(
        &job.grid, min(tile_items, ceil_div(item_count(target), threads)), transposed_add_cols.value
    )
    chose(call, NATIVE, "add", "one pass over memory")
    return for_each_tile(&job.grid, add_tile if staged else add_tile_in_place, &job, threads)


cdef Status add_on_onednn(const View* target, Addends addends, Call* call) noexcept nogil:
    """Add on oneDNN, through a copy of any array that is not dense float32 in the target's order.
    """
    cdef View sums = target[0]
    cdef View* views = addends.views
    cdef Status status = OK
    cdef Py_ssize_t i
    cdef int threads = threads_to_add(target, addends.count)
    cdef bint is_usable, is_overwritten
    chose(call, ONEDNN, "sum", "")
    if target.kind != KIND_F32 or not is_dense_like(target, target):
        status = stand_in(&sums, target, KIND_F32, call)
    for i in range(addends.count):
        is_usable = views[i].kind == KIND_F32 and is_dense_like(&views[i], target)
        # OneDNN lets only the first input be the target.
        is_overwritten = i > 0 and views[i].data == sums.data
        if status == OK and (is_overwritten or not is_usable):
            status = snapshot(&views[i], target, KIND_F32, call)
    if status == OK:
        status = sum_in_groups(&sums, views, addends.scales, addends.count, threads)
    if status == OK and sums.data != target.data:
        copy_natively(target, &sums)
    return status


cdef Status add_arrays(const View* target, Addends addends, Call* call) noexcept nogil:
    """Write the sum on the backend that the call asks for. The target may overlap any addend."""
    cdef Status status = check_onednn(call)
    cdef Py_ssize_t i
    if call.requested == BLAS:
        return refuse(call, "BLAS has no sum of many arrays")
    if call.requested == ONEDNN and accumulator(target.kind) != KIND_F32:
        return refuse(call, "oneDNN adds through float32, which would lose precision")
    if status != OK or item_count(target) == 0:
        return status
    for i in range(addends.count):
        if overlaps(target, &addends.views[i]) and not same_place(target, &addends.views[i]):
            if status == OK:
                status = snapshot(&addends.views[i], target, addends.views[i].kind, call)
    if status == OK and call.requested == ONEDNN:
        status = add_on_onednn(target, addends, call)
    elif status == OK:
        status = add_natively(target, addends, call)
    return release(call, status)
