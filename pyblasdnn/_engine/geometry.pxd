"""Overlap, memory order, and the cutting of arrays into tiles."""

from pyblasdnn._runtime.operands cimport MAX_DIMS, Matrix, Status, View, matrix_at
from pyblasdnn._runtime.team cimport team_size


# The axes that several arrays of one shape share, merged where all of them allow it,
# outermost first.
cdef struct Axes:
    int ndim
    Py_ssize_t shape[MAX_DIMS]
    int origin[MAX_DIMS]  # the arrays' own axis that has this one's stride, or -1 for padding


# Axes cut into tiles that span two of them: the last, and `row_axis`.
cdef struct Grid:
    Axes axes
    int row_axis
    bint crossed  # some array runs along `row_axis`, so the tile is a transpose
    Py_ssize_t tile_rows, tile_cols


cdef struct Tile:
    Py_ssize_t rows, cols
    Py_ssize_t position[MAX_DIMS]


ctypedef Status (*TileTask)(void* job, const Tile* tile) noexcept nogil

cdef int threads_for_bytes(double size) noexcept nogil
cdef int threads_within_memory(
    int threads, double thread_bytes, double operand_bytes
) noexcept nogil
cdef bint bounds(const View* view, char** low, char** high) noexcept nogil
cdef bint overlaps(const View* first, const View* second) noexcept nogil
cdef bint same_place(const View* first, const View* second) noexcept nogil
cdef bint same_view(const View* first, const View* second) noexcept nogil
cdef bint may_overlap_itself(const View* view) noexcept nogil
cdef void memory_order(const View* view, int* order) noexcept nogil
cdef void dense_strides(const View* like, Py_ssize_t itemsize, Py_ssize_t* strides) noexcept nogil
cdef bint is_dense_like(const View* view, const View* like) noexcept nogil
cdef void append_merged(
    Axes* axes,
    const int* order,
    int length,
    const View* first,
    const View* others,
    Py_ssize_t count,
) noexcept nogil
cdef void pad_axes(Axes* axes) noexcept nogil
cdef void merge_axes(
    Axes* axes, const View* first, const View* others, Py_ssize_t count
) noexcept nogil
cdef void choose_plane(Grid* grid, const View* sources, Py_ssize_t count) noexcept nogil
cdef void cut_tiles(Grid* grid, Py_ssize_t items, Py_ssize_t crossed_cols) noexcept nogil
cdef Status for_each_tile(const Grid* grid, TileTask task, void* job, int threads) noexcept nogil


cdef inline Py_ssize_t stride_of(const View* view, const Axes* axes, int axis) noexcept nogil:
    """A view's stride along one of the merged axes."""
    if axes.origin[axis] >= 0:
        return view.strides[axes.origin[axis]]
    return view.itemsize


cdef inline Matrix tile_of(const View* view, const Grid* grid, const Tile* tile) noexcept nogil:
    """A view's items in one tile, as a matrix."""
    cdef char* data = view.data
    cdef int axis
    for axis in range(grid.axes.ndim):
        data += tile.position[axis] * stride_of(view, &grid.axes, axis)
    cdef Py_ssize_t row_stride = stride_of(view, &grid.axes, grid.row_axis)
    cdef Py_ssize_t col_stride = stride_of(view, &grid.axes, grid.axes.ndim - 1)
    return matrix_at(data, row_stride, col_stride, view.kind)


cdef inline int threads_for(double amount, Py_ssize_t threshold) noexcept nogil:
    """How many threads so much work is worth.
    It is two from `threshold` on, and one more for each half of that, up to the whole team.
    """
    if amount < threshold:
        return 1
    cdef int threads = team_size()
    if amount * 2 >= <double>threshold * threads:
        return threads
    return <int>(amount * 2 / threshold)
