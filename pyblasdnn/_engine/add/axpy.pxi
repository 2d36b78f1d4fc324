# y += alpha * x, by our kernels or on BLAS.
#
# Part of additions.pyx. It uses:
# - from additions.pxd: Addends
# - from tuned.py: add_items, min_parallel_axpy_bytes, piece_bytes
# - from weighted.pxi: add_arrays, threads_to_add

from libc.limits cimport INT_MAX

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native.kernels cimport add_runs
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, cut_tiles, for_each_tile, merge_axes, overlaps, stride_of, threads_for, tile_of,
)
from pyblasdnn._engine.move.moves cimport check_onednn, copy_natively, snapshot
from pyblasdnn._engine.scales cimport rounded_for
from pyblasdnn._runtime.operands cimport (
    BLAS, KIND_F32, NATIVE, NO_MEMORY, OK, ONEDNN, Call, Kind, Matrix, Scalar, Status, View,
    accumulator, ceil_div, chose, equals, is_half, item_count, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport release
from pyblasdnn._runtime.team cimport run_tasks


cdef void axpy_run(Kind kind, Py_ssize_t n, Scalar alpha, char* x, char* y) noexcept nogil:
    """Add contiguous items that do not overlap, on this thread."""
    cdef double[2] scales = [1, alpha.real]
    cdef double[2] imaginary = [0, alpha.imag]
    add_runs(
        kind,
        y,
        NULL,
        [<const char*>y, <const char*>x],
        scales,
        &imaginary[0] if alpha.imag else NULL,
        2,
        n,
    )


# Two contiguous vectors, cut into a part of so many items for each thread.
cdef struct Parts:
    Scalar alpha
    const View* x
    const View* y
    Py_ssize_t items


cdef Status axpy_part(void* shared, Py_ssize_t index) noexcept nogil:
    cdef const Parts* job = <Parts*>shared
    cdef Py_ssize_t first = index * job.items
    cdef Py_ssize_t at = first * job.y.itemsize
    axpy_run(
        job.y.kind,
        min(job.items, job.y.shape[0] - first),
        job.alpha,
        job.x.data + at,
        job.y.data + at,
    )
    return OK


cdef bint is_one_run_each(const View* x, const View* y) noexcept nogil:
    """Whether both are contiguous vectors, so short that the cutting of tiles would show."""
    if y.ndim != 1 or x.kind != y.kind or is_half(y.kind):
        return False
    if not x.strides[0] == y.strides[0] == y.itemsize:
        return False
    return not overlaps(x, y) and y.shape[0] * y.itemsize <= piece_bytes.value


cdef Status axpy_in_parts(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    cdef int threads = threads_for(y.shape[0] * y.itemsize, min_parallel_axpy_bytes.value)
    cdef Parts job = Parts(alpha, x, y, round_up(ceil_div(y.shape[0], threads), 16))
    chose(call, NATIVE, "add", "one pass over memory")
    return run_tasks(axpy_part, &job, ceil_div(y.shape[0], job.items), threads)


cdef struct Axpy:
    Grid grid
    View x, y
    Scalar alpha


cdef Status axpy_tile(void* shared, const Tile* tile) noexcept nogil:
    """Give BLAS each row of one tile."""
    cdef const Axpy* job = <Axpy*>shared
    cdef Matrix x = tile_of(&job.x, &job.grid, tile)
    cdef Matrix y = tile_of(&job.y, &job.grid, tile)
    cdef Py_ssize_t size = size_of(y.kind)
    cdef Py_ssize_t i
    for i in range(tile.rows):
        blas.axpy(
            y.kind,
            tile.cols,
            job.alpha,
            x.data + i * x.row_stride,
            x.col_stride // size,
            y.data + i * y.row_stride,
            y.col_stride // size,
        )
    return OK


cdef bint blas_can_step(const View* view, const Grid* grid) noexcept nogil:
    """Whether BLAS's increment can express the stride of a view's rows."""
    cdef Py_ssize_t stride = stride_of(view, &grid.axes, grid.axes.ndim - 1)
    return 0 < stride <= INT_MAX and stride % view.itemsize == 0


cdef Status axpy_on_blas(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    """Add on BLAS, through a copy of any operand that it cannot read."""
    cdef Axpy job
    cdef Kind kind = accumulator(y.kind)
    cdef Status status = OK
    job.x = x[0]
    job.y = y[0]
    job.alpha = alpha
    merge_axes(&job.grid.axes, y, x, 1)
    if x.kind != kind or overlaps(x, y) or not blas_can_step(x, &job.grid):
        status = snapshot(&job.x, y, kind, call)
    if status == OK and (y.kind != kind or not blas_can_step(y, &job.grid)):
        status = snapshot(&job.y, y, kind, call)

    merge_axes(&job.grid.axes, &job.y, &job.x, 1)
    job.grid.row_axis = job.grid.axes.ndim - 2
    job.grid.crossed = False
    cut_tiles(&job.grid, add_items.value, 0)
    chose(call, BLAS, "axpy", "")
    cdef int threads = threads_to_add(y, 2) if blas.runs_on_our_team else 1
    if status == OK:
        status = for_each_tile(&job.grid, axpy_tile, &job, threads)
    if status == OK and job.y.data != y.data:
        copy_natively(y, &job.y)
    return release(call, status)


cdef Status axpy(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    """y += alpha * x, on the backend that the call asks for. They have one shape."""
    alpha = rounded_for(alpha, y.kind)
    cdef View views[2]
    cdef double[2] scales = [1, alpha.real]
    cdef double[2] imaginary = [0, alpha.imag]
    cdef bint nothing_to_add = equals(alpha, 0) or item_count(y) == 0
    if nothing_to_add and (call.requested != ONEDNN or y.kind == KIND_F32 or is_half(y.kind)):
        return check_onednn(call)
    if call.requested == BLAS:
        if blas.is_usable():
            return axpy_on_blas(alpha, x, y, call)
        return NO_MEMORY
    if call.requested != ONEDNN and is_one_run_each(x, y):
        return axpy_in_parts(alpha, x, y, call)

    # Otherwise it is the sum of y and a scaled x.
    views[0] = y[0]
    views[1] = x[0]
    cdef Addends addends = Addends(&views[0], 2, &scales[0], NULL)
    if alpha.imag:
        addends.imaginary_scales = imaginary
    return add_arrays(y, addends, call)
