# Copies between any two layouts: transposes and fills, and the temporaries of other calls.


cdef struct Copy:
    Grid grid
    const View* target
    const View* source
    Py_ssize_t size


cdef Status copy_tile(void* job, const Tile* tile) noexcept nogil:
    cdef const Copy* copy = <Copy*>job
    cdef Matrix to = tile_of(copy.target, &copy.grid, tile)
    cdef Matrix source = tile_of(copy.source, &copy.grid, tile)
    if to.kind == source.kind:
        simd.move(
            to.data, to.row_stride, to.col_stride, source.data, source.row_stride, source.col_stride, tile.rows,
            tile.cols,
            copy.size,
        )
    else:
        copy_matrix(to, source, tile.rows, tile.cols)
    return OK


cdef const char* copy_in_tiles(const View* target, const View* source) noexcept nogil:
    """Returns the kernel's name."""
    cdef Copy copy
    cdef Axes* axes = &copy.grid.axes
    cdef Py_ssize_t size = target.itemsize, total = item_count(target) * size
    if total == 0:
        return "none"
    merge_axes(axes, target, source, 1)
    cdef int last = axes.ndim - 1
    cdef bint repeats = stride_of(source, axes, last) == 0
    if (
        target.kind == source.kind and axes.shape[last] * size <= tuned.longest_item
        and stride_of(target, axes, last) == size == stride_of(source, axes, last)
    ):
        size *= axes.shape[last]
        axes.ndim -= 1
    copy.target = target
    copy.source = source
    copy.size = size
    choose_plane(&copy.grid, source, 1)
    cdef Py_ssize_t tile_bytes = (
        tuned.transpose_tile_bytes if copy.grid.crossed
        else tuned.fill_tile_bytes if repeats else tuned.move_tile_bytes
    )
    cut_tiles(&copy.grid, max(1, tile_bytes // size), max(4, tuned.transpose_run_bytes // size))
    for_each_tile(&copy.grid, copy_tile, &copy, threads_for_bytes(2.0 * total))
    if copy.grid.crossed:
        return "transpose"
    if repeats:
        return "fill"
    return "copy"


cdef void copy_natively(const View* target, const View* source) noexcept nogil:
    """The two do not overlap. Kinds that differ are converted."""
    copy_in_tiles(target, source)


cdef Status stand_in(View* view, const View* like, Kind kind, Call* call) noexcept nogil:
    """Point `view` at a new dense temporary of `kind`, in the memory order of `like`."""
    cdef Py_ssize_t itemsize = size_of(kind) or view.itemsize, header = MAX_DIMS * 32
    cdef char* memory = NULL
    if <double>item_count(view) * itemsize < 2.0 ** 62:
        memory = temporary(call, header + item_count(view) * itemsize)
    if memory == NULL:
        return NO_MEMORY
    cdef View ordered = like[0]
    ordered.shape = view.shape
    dense_strides(&ordered, itemsize, <Py_ssize_t*>memory)
    view[0] = view_at(memory + header, view.ndim, kind, itemsize, view.shape, <Py_ssize_t*>memory)
    call.copied_bytes += item_count(view) * itemsize
    return OK


cdef Status snapshot(View* view, const View* like, Kind kind, Call* call) noexcept nogil:
    """As `stand_in`, with the view's values."""
    cdef View original = view[0]
    cdef Status status = stand_in(view, like, kind, call)
    if status == OK:
        copy_natively(view, &original)
    return status


cdef Status check_onednn(Call* call) noexcept nogil:
    if call.requested == ONEDNN and not library.is_present:
        return refuse(call, "this build has no oneDNN")
    return OK


cdef Status check_mover(Call* call) noexcept nogil:
    if call.requested == BLAS:
        return refuse(call, "BLAS has no such routine")
    return check_onednn(call)


cdef Status copy_by_reorder(const View* target, const View* source, Call* call) noexcept nogil:
    """oneDNN gets dense layouts only: it refuses or mistakes many others."""
    cdef View to = target[0], origin = source[0]
    cdef Py_ssize_t to_strides[MAX_DIMS]
    cdef Py_ssize_t origin_strides[MAX_DIMS]
    cdef Axes axes
    cdef Status status = OK
    cdef int axis
    if origin.kind != to.kind or not is_dense_like(source, source):
        status = snapshot(&origin, source, to.kind, call)
    if not is_dense_like(target, target):
        if status == OK:
            status = stand_in(&to, target, to.kind, call)
    if status != OK:
        return status
    merge_axes(&axes, &to, &origin, 1)
    for axis in range(axes.ndim):
        to_strides[axis] = stride_of(&to, &axes, axis)
        origin_strides[axis] = stride_of(&origin, &axes, axis)
    to_strides[axes.ndim] = origin_strides[axes.ndim] = 1
    axes.shape[axes.ndim] = to.itemsize
    status = reorder(
        to.data, to_strides, origin.data, origin_strides, axes.shape, axes.ndim + 1,
        threads_for_bytes(2.0 * item_count(target) * to.itemsize),
    )
    if status == OK and to.data != target.data:
        copy_natively(target, &to)
    return status


cdef Status copy_apart(const View* target, const View* source, Call* call) noexcept nogil:
    """Copy, on the backend asked for, between arrays that do not overlap."""
    if call.requested != ONEDNN:
        return chose(call, NATIVE, copy_in_tiles(target, source), "faster than oneDNN's reorder")
    chose(call, ONEDNN, "reorder", "")
    return copy_by_reorder(target, source, call) if item_count(target) * target.itemsize else OK


cdef Status copy_array(const View* target, const View* source, Call* call) noexcept nogil:
    cdef View origin = source[0]
    cdef Status status = check_mover(call)
    if status == OK and overlaps(target, source):
        status = snapshot(&origin, source, source.kind, call)
    return release(call, status or copy_apart(target, &origin, call))
