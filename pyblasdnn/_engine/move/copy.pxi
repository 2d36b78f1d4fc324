# Copies between any two layouts: transposes and fills, and the temporaries of other calls.
#
# Part of moves.pyx. It uses:
# - from tuned.py: fill_tile_bytes, longest_item, move_tile_bytes, transpose_run_bytes,
#   transpose_tile_bytes

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.routines cimport reorder
from pyblasdnn._engine.geometry cimport (
    Axes, Grid, Tile, choose_plane, cut_tiles, dense_strides, for_each_tile, is_dense_like,
    merge_axes, overlaps, stride_of, threads_for_bytes, tile_of,
)
from pyblasdnn._runtime.operands cimport (
    BLAS, MAX_DIMS, NATIVE, NO_MEMORY, OK, ONEDNN, Call, Kind, Matrix, Status, View, chose,
    item_count, refuse, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary


cdef struct Copy:
    Grid grid
    const View* target
    const View* source
    Py_ssize_t size  # of an item, which may be a whole short row


cdef Status copy_tile(void* job, const Tile* tile) noexcept nogil:
    cdef const Copy* copy = <Copy*>job
    cdef Matrix to = tile_of(copy.target, &copy.grid, tile)
    cdef Matrix source = tile_of(copy.source, &copy.grid, tile)
    if to.kind == source.kind:
        simd.move.rectangle(
            to.data,
            to.row_stride,
            to.col_stride,
            source.data,
            source.row_stride,
            source.col_stride,
            tile.rows,
            tile.cols,
            copy.size,
        )
    else:
        copy_matrix(to, source, tile.rows, tile.cols)
    return OK


cdef const char* copy_in_tiles(const View* target, const View* source) noexcept nogil:
    """Copy with our kernels on the team, and return a name for how it was done."""
    cdef Py_ssize_t size = target.itemsize
    cdef Py_ssize_t total = item_count(target) * size
    if total == 0:
        return "none"
    cdef Copy copy
    cdef Axes* axes = &copy.grid.axes
    merge_axes(axes, target, source, 1)
    cdef int last = axes.ndim - 1
    cdef bint repeats = stride_of(source, axes, last) == 0
    cdef bint has_dense_rows = (
        stride_of(target, axes, last) == size == stride_of(source, axes, last)
    )
    if (
        has_dense_rows
        and target.kind == source.kind
        and axes.shape[last] * size <= longest_item.value
    ):
        # A short row moves as one wide item.
        size *= axes.shape[last]
        axes.ndim -= 1
    copy.target = target
    copy.source = source
    copy.size = size
    choose_plane(&copy.grid, source, 1)

    cdef const char* name = "copy"
    cdef Py_ssize_t tile_bytes = move_tile_bytes.value
    if copy.grid.crossed:
        name = "transpose"
        tile_bytes = transpose_tile_bytes.value
    elif repeats:
        name = "fill"
        tile_bytes = fill_tile_bytes.value
    cut_tiles(&copy.grid, max(1, tile_bytes // size), max(4, transpose_run_bytes.value // size))
    for_each_tile(&copy.grid, copy_tile, &copy, threads_for_bytes(2.0 * total))
    return name


cdef void copy_natively(const View* target, const View* source) noexcept nogil:
    """Copy between arrays that do not overlap. Kinds that differ are converted."""
    copy_in_tiles(target, source)


cdef Status stand_in(View* view, const View* like, Kind kind, Call* call) noexcept nogil:
    """Point `view` at a new dense temporary of `kind`, in the memory order of `like`."""
    cdef Py_ssize_t itemsize = size_of(kind) or view.itemsize
    cdef Py_ssize_t header = MAX_DIMS * 32  # holds the strides, and is whole cache lines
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
    """Refuse a call that asks for oneDNN in a build without it."""
    if call.requested == ONEDNN and not library.is_present:
        return refuse(call, "this build has no oneDNN")
    return OK


cdef Status check_mover(Call* call) noexcept nogil:
    """Refuse a call whose backend cannot copy."""
    if call.requested == BLAS:
        return refuse(call, "BLAS has no such routine")
    return check_onednn(call)


cdef Status copy_by_reorder(const View* target, const View* source, Call* call) noexcept nogil:
    """Copy on oneDNN, which gets dense layouts only: it refuses or mistakes many others."""
    cdef View to = target[0]
    cdef View origin = source[0]
    cdef Py_ssize_t to_strides[MAX_DIMS]
    cdef Py_ssize_t origin_strides[MAX_DIMS]
    cdef Axes axes
    cdef Status status = OK
    cdef int axis
    if origin.kind != to.kind or not is_dense_like(source, source):
        status = snapshot(&origin, source, to.kind, call)
    if status == OK and not is_dense_like(target, target):
        status = stand_in(&to, target, to.kind, call)
    if status != OK:
        return status
    merge_axes(&axes, &to, &origin, 1)
    for axis in range(axes.ndim):
        to_strides[axis] = stride_of(&to, &axes, axis)
        origin_strides[axis] = stride_of(&origin, &axes, axis)
    # It is given bytes, with an item as one more axis, so that any dtype will do.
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
    if item_count(target) * target.itemsize:
        return copy_by_reorder(target, source, call)
    return OK


cdef Status copy_array(const View* target, const View* source, Call* call) noexcept nogil:
    """Copy on the backend that the call asks for. The two may overlap."""
    cdef View origin = source[0]
    cdef Status status = check_mover(call)
    if status == OK and overlaps(target, source):
        status = snapshot(&origin, source, source.kind, call)
    if status == OK:
        status = copy_apart(target, &origin, call)
    return release(call, status)
