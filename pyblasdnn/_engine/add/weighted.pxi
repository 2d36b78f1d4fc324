# Sums of arrays in one pass.


cdef enum:
    GROUP = 8  # more streams than this outrun the prefetcher

cdef struct Addition:
    Grid grid
    const View* target
    Addends addends
    Kind read  # what the kernel takes; other kinds are converted tile by tile


cdef inline bint is_run(Matrix x, const Tile* tile, Kind kind) noexcept nogil:
    return (
        x.kind == kind and x.col_stride == size_of(kind)
        and (tile.rows == 1 or x.row_stride == tile.cols * x.col_stride)
    )


cdef void add_group(
    const Addition* job, char* sums, const char* carry, const char** runs, Py_ssize_t first,
    int count, Py_ssize_t n,
) noexcept nogil:
    cdef const double* scales = job.addends.scales + first if job.addends.scales else NULL
    cdef const double* imaginary = job.addends.imaginary_scales + first if job.addends.imaginary_scales else NULL
    add_runs(job.read, sums, carry, runs, scales, imaginary, count, n)


cdef Status add_tile(void* shared, const Tile* tile) noexcept nogil:
    cdef const Addition* job = <Addition*>shared
    cdef char* scratch = thread_scratch()
    cdef const char* runs[GROUP]
    cdef Py_ssize_t first = 0, n = tile.rows * tile.cols
    cdef int i, count
    cdef Matrix source, staged, target = tile_of(job.target, &job.grid, tile)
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
        add_group(
            job, target.data if direct and first + count == job.addends.count else sums.data,
            sums.data if first else NULL, runs, first, count, n,
        )
        first += count
    if not direct:
        copy_matrix(target, sums, tile.rows, tile.cols)
    return OK


cdef inline bint adds_vector_to_rows(const Addition* job) noexcept nogil:
    return (
        job.addends.count == 2 and not job.addends.scales and is_float_or_double(job.read)
        and stride_of(&job.addends.views[1], &job.grid.axes, job.grid.row_axis) == 0
    )


cdef Status add_tile_in_place(void* shared, const Tile* tile) noexcept nogil:
    """One group, whose rows the kernel can all take as they lie."""
    cdef const Addition* job = <Addition*>shared
    cdef const char* runs[GROUP]
    cdef Py_ssize_t row, i
    cdef Matrix target = tile_of(job.target, &job.grid, tile)
    for i in range(job.addends.count):
        runs[i] = tile_of(&job.addends.views[i], &job.grid, tile).data
    if tile.rows > 1 and adds_vector_to_rows(job):
        simd.add_to_rows[<int>job.read](
            target, tile_of(&job.addends.views[0], &job.grid, tile), runs[1], tile.rows, tile.cols
        )
        return OK
    for row in range(tile.rows):
        add_group(job, target.data + row * target.row_stride, NULL, runs, 0, job.addends.count, tile.cols)
        for i in range(job.addends.count):
            runs[i] += stride_of(&job.addends.views[i], &job.grid.axes, job.grid.row_axis)
    return OK


cdef bint needs_staging(const Addition* job) noexcept nogil:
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
    return axes.shape[axes.ndim - 1] < tuned.short_add_row and axes.shape[job.grid.row_axis] > 1


cdef int threads_to_add(const View* target, Py_ssize_t count) noexcept nogil:
    return threads_for_bytes((count + 1.0) * item_count(target) * target.itemsize)


cdef Status add_natively(const View* target, Addends addends, Call* call) noexcept nogil:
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
    cdef Py_ssize_t tile_items = tuned.staged_add_items if staged else tuned.add_items
    cut_tiles(&job.grid, min(tile_items, ceil_div(item_count(target), threads)), tuned.transposed_add_cols)
    chose(call, NATIVE, "add", "one pass over memory")
    return for_each_tile(&job.grid, add_tile if staged else add_tile_in_place, &job, threads)


cdef Status add_on_onednn(const View* target, Addends addends, Call* call) noexcept nogil:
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
        is_overwritten = i > 0 and views[i].data == sums.data  # oneDNN lets only the first input be the target
        if status == OK and (is_overwritten or not is_usable):
            status = snapshot(&views[i], target, KIND_F32, call)
    if status == OK:
        status = sum_in_groups(&sums, views, addends.scales, addends.count, threads)
    if status == OK and sums.data != target.data:
        copy_natively(target, &sums)
    return status


cdef Status add_arrays(const View* target, Addends addends, Call* call) noexcept nogil:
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
    if call.requested == ONEDNN:
        return release(call, status or add_on_onednn(target, addends, call))
    return release(call, status or add_natively(target, addends, call))
