# y += alpha * x.


cdef void axpy_run(Kind kind, Py_ssize_t n, Scalar alpha, char* x, char* y) noexcept nogil:
    """Contiguous items that do not overlap, on this thread."""
    cdef double[2] scales = [1, alpha.real]
    cdef double[2] imaginary = [0, alpha.imag]
    add_runs(kind, y, NULL, [<const char*>y, <const char*>x], scales, &imaginary[0] if alpha.imag else NULL, 2, n)


cdef struct Parts:
    Scalar alpha
    const View* x
    const View* y
    Py_ssize_t items


cdef Status axpy_part(void* shared, Py_ssize_t index) noexcept nogil:
    cdef const Parts* job = <Parts*>shared
    cdef Py_ssize_t first = index * job.items, at = first * job.y.itemsize
    axpy_run(job.y.kind, min(job.items, job.y.shape[0] - first), job.alpha, job.x.data + at, job.y.data + at)
    return OK


cdef bint is_one_run_each(const View* x, const View* y) noexcept nogil:
    """And short enough that cutting tiles would show."""
    return (
        y.ndim == 1 and x.strides[0] == y.strides[0] == y.itemsize and x.kind == y.kind and not is_half(y.kind)
        and not overlaps(x, y) and y.shape[0] * y.itemsize <= tuned.piece_bytes
    )


cdef Status axpy_in_parts(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    cdef int threads = threads_for(y.shape[0] * y.itemsize, tuned.min_parallel_axpy_bytes)
    cdef Parts job = Parts(alpha, x, y, round_up(ceil_div(y.shape[0], threads), 16))
    chose(call, NATIVE, "add", "one pass over memory")
    return run_tasks(axpy_part, &job, ceil_div(y.shape[0], job.items), threads)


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
    chose(call, BLAS, "axpy", "")
    status = status or for_each_tile(
        &job.grid, axpy_tile, &job, threads_to_add(y, 2) if blas.runs_on_our_team else 1
    )
    if status == OK and job.y.data != y.data:
        copy_natively(y, &job.y)
    return release(call, status)


cdef Status axpy(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil:
    alpha = rounded_for(alpha, y.kind)
    cdef View views[2]
    cdef double[2] scales = [1, alpha.real]
    cdef double[2] imaginary = [0, alpha.imag]
    cdef bint nothing_to_add = equals(alpha, 0) or item_count(y) == 0
    if nothing_to_add and (call.requested != ONEDNN or y.kind == KIND_F32 or is_half(y.kind)):
        return check_onednn(call)
    if call.requested == BLAS:
        return axpy_on_blas(alpha, x, y, call) if blas.is_usable() else NO_MEMORY
    if call.requested != ONEDNN and is_one_run_each(x, y):
        return axpy_in_parts(alpha, x, y, call)
    views[0] = y[0]
    views[1] = x[0]
    cdef Addends addends = Addends(&views[0], 2, &scales[0], NULL)
    if alpha.imag:
        addends.imaginary_scales = imaginary
    return add_arrays(y, addends, call)
