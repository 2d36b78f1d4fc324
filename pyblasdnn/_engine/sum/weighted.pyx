"""Sums of arrays in one pass, and axpy."""

from libc.limits cimport INT_MAX

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.native.scalars cimport add_complex
from pyblasdnn._backends.onednn.sum cimport sum_at_once, sum_in_groups
from pyblasdnn._engine.geometry cimport (
    Axes, Grid, Tile, choose_plane, cut_tiles, for_each_tile, is_dense_like, merge_axes, overlaps, same_place,
    stride_of, threads_for_bytes, tile_of,
)
from pyblasdnn._engine.move.copy cimport check_onednn, copy_natively, snapshot, stand_in
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    AUTO, BLAS, KIND_C64, KIND_F32, KIND_F64, NATIVE, NO_MEMORY, OK, ONEDNN, UNSUPPORTED, Call, Kind, Matrix, Scalar,
    Status, View, chose, dense_matrix, equals, is_complex, is_float_or_double, is_half, item_count, refuse, size_of,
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
    return (
        x.kind == kind and x.col_stride == size_of(kind)
        and (tile.rows == 1 or x.row_stride == tile.cols * x.col_stride)
    )


cdef void add_group(
    const Addition* job, char* sums, const char* carry, const char** runs, Py_ssize_t first,
    int count, Py_ssize_t n,
) noexcept nogil:
    cdef const double* scales = job.addends.scales + first if job.addends.scales else NULL
    cdef Kind kind = job.read
    if job.addends.imaginary_scales:
        add_complex(kind, sums, carry, runs, scales, job.addends.imaginary_scales + first, count, n)
        return
    if is_complex(kind):
        kind = KIND_F32 if kind == KIND_C64 else KIND_F64
        n = 2 * n
    simd.add[<int>kind](sums, carry, runs, scales, count, n)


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
    cut_tiles(&job.grid, tuned.staged_add_items if staged else tuned.add_items, tuned.transposed_add_cols)
    chose(call, NATIVE, "add", "one pass over memory")
    cdef int threads = threads_to_add(target, addends.count)
    return for_each_tile(&job.grid, add_tile if staged else add_tile_in_place, &job, threads)


cdef Status add_on_onednn(const View* target, Addends addends, Call* call) noexcept nogil:
    cdef View sums = target[0]
    cdef View* views = addends.views
    cdef Status status = OK
    cdef Py_ssize_t i
    cdef int threads = threads_to_add(target, addends.count)
    chose(call, ONEDNN, "sum", "")
    if not is_dense_like(target, target):
        status = stand_in(&sums, target, target.kind, call)
    for i in range(addends.count):
        # oneDNN lets only the first input be the target.
        if not is_dense_like(&views[i], target) or (i and views[i].data == sums.data):
            if status == OK:
                status = snapshot(&views[i], target, views[i].kind, call)
    if status == OK:
        status = sum_at_once(&sums, views, addends.scales, addends.count, threads)
    if status == UNSUPPORTED:
        status = OK if sums.kind == KIND_F32 else stand_in(&sums, target, KIND_F32, call)
        for i in range(addends.count):
            if views[i].kind != KIND_F32:
                if status == OK:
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


cdef void axpy_run(Kind kind, Py_ssize_t n, double alpha, char* x, char* y) noexcept nogil:
    """Contiguous real items that do not overlap, on this thread."""
    simd.add[<int>kind](y, NULL, [<const char*>y, <const char*>x], [1, alpha], 2, n)


cdef struct Axpy:
    Grid grid
    View x, y
    Scalar alpha


cdef Status axpy_tile(void* shared, const Tile* tile) noexcept nogil:
    cdef const Axpy* job = <Axpy*>shared
    cdef Matrix x = tile_of(&job.x, &job.grid, tile), y = tile_of(&job.y, &job.grid, tile)
    cdef Py_ssize_t i, size = size_of(y.kind)
    for i in range(tile.rows):
        blas.axpy(
            y.kind, tile.cols, job.alpha, x.data + i * x.row_stride, x.col_stride // size, y.data + i * y.row_stride,
            y.col_stride // size,
        )
    return OK


cdef bint blas_can_step(const View* view, const Grid* grid) noexcept nogil:
    cdef Py_ssize_t stride = stride_of(view, &grid.axes, grid.axes.ndim - 1)
    return 0 < stride <= INT_MAX and stride % view.itemsize == 0


cdef Status axpy_on_blas(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    cdef Axpy job
    cdef Kind kind = accumulator(y.kind)
    cdef Status status = OK
    job.x = x[0]
    job.y = y[0]
    job.alpha = alpha
    merge_axes(&job.grid.axes, y, x, 1)
    if x.kind != kind or overlaps(x, y) or not blas_can_step(x, &job.grid):
        status = snapshot(&job.x, y, kind, call)
    if y.kind != kind or not blas_can_step(y, &job.grid):
        if status == OK:
            status = snapshot(&job.y, y, kind, call)
    merge_axes(&job.grid.axes, &job.y, &job.x, 1)
    job.grid.row_axis = job.grid.axes.ndim - 2
    job.grid.crossed = False
    cut_tiles(&job.grid, tuned.add_items, 0)
    chose(call, BLAS, "axpy", "the fastest for complex numbers")
    status = status or for_each_tile(
        &job.grid, axpy_tile, &job, threads_to_add(y, 2) if blas.runs_on_our_team else 1
    )
    if status == OK and job.y.data != y.data:
        copy_natively(y, &job.y)
    return release(call, status)


cdef Status axpy(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    cdef View views[2]
    cdef double[2] scales = [1, alpha.real]
    cdef double[2] imaginary = [0, alpha.imag]
    cdef bint nothing_to_add = equals(alpha, 0) or item_count(y) == 0
    if nothing_to_add and (call.requested != ONEDNN or y.kind == KIND_F32 or is_half(y.kind)):
        return check_onednn(call)
    if call.requested == BLAS or (
        call.requested == AUTO and x.kind == y.kind and is_complex(y.kind)
        and is_dense_like(y, y) and is_dense_like(x, y) and not overlaps(x, y)
    ):
        return axpy_on_blas(alpha, x, y, call)
    views[0] = y[0]
    views[1] = x[0]
    cdef Addends addends = Addends(&views[0], 2, &scales[0], NULL)
    if alpha.imag:
        addends.imaginary_scales = imaginary
    return add_arrays(y, addends, call)
