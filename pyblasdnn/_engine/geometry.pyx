"""Overlap, memory order, and the cutting of arrays into tiles."""

from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, OK, Status, View, ceil_div, even_part, magnitude, round_up,
)
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._engine import tuned

cdef Tuned min_parallel_bytes = tuned.min_parallel_bytes
cdef Tuned small_plane = tuned.small_plane
cdef Tuned spare_working_bytes = tuned.spare_working_bytes
cdef Tuned tasks_per_thread = tuned.tasks_per_thread


# The tiles of a grid, shared out in order.
cdef struct Walk:
    const Grid* grid
    TileTask task
    void* job
    Py_ssize_t tiles, tiles_per_task
    Py_ssize_t extent[MAX_DIMS]  # of a tile, along each axis


cdef int threads_for_bytes(double size) noexcept nogil:
    """How many threads it is worth to move so many bytes."""
    return threads_for(size, min_parallel_bytes.value)


cdef int threads_within_memory(
    int threads, double thread_bytes, double operand_bytes
) noexcept nogil:
    """Lower a count of threads, so that those beyond the first add little to the peak of memory."""
    cdef double spare_bytes = spare_working_bytes.value + operand_bytes / 8
    return <int>min(<double>threads, 1 + spare_bytes / max(thread_bytes, 1))


cdef bint bounds(const View* view, char** low, char** high) noexcept nogil:
    """Find the addresses that a view's items lie between. False if it is empty."""
    cdef int axis
    cdef Py_ssize_t reach
    low[0] = view.data
    high[0] = view.data + view.itemsize
    for axis in range(view.ndim):
        if view.shape[axis] == 0:
            return False
        reach = (view.shape[axis] - 1) * view.strides[axis]
        low[0] += min(reach, 0)
        high[0] += max(reach, 0)
    return True


cdef bint overlaps(const View* first, const View* second) noexcept nogil:
    """Whether the address ranges meet. A false alarm costs only a copy."""
    cdef char* low[2]
    cdef char* high[2]
    if not bounds(first, &low[0], &high[0]) or not bounds(second, &low[1], &high[1]):
        return False
    return low[0] < high[1] and low[1] < high[0]


cdef bint same_place(const View* first, const View* second) noexcept nogil:
    """Whether each item of one lies exactly on the same item of the other."""
    cdef int axis
    for axis in range(first.ndim):
        if first.shape[axis] > 1 and first.strides[axis] != second.strides[axis]:
            return False
    return first.data == second.data and first.itemsize == second.itemsize


cdef bint same_view(const View* first, const View* second) noexcept nogil:
    """Whether they are alike even in the strides that no item uses.

    Only then does a ufunc of NumPy's write over an input with no copy, which shows if it raises.
    """
    cdef int axis
    if first.data != second.data or first.kind != second.kind or first.ndim != second.ndim:
        return False
    for axis in range(first.ndim):
        if first.shape[axis] != second.shape[axis] or first.strides[axis] != second.strides[axis]:
            return False
    return True


cdef bint may_overlap_itself(const View* view) noexcept nogil:
    """Whether two of its items may share memory. It is false for every slice of a dense array."""
    cdef int order[MAX_DIMS]
    cdef Py_ssize_t reach = view.itemsize
    cdef Py_ssize_t stride
    cdef int i
    cdef bint suspect = False
    memory_order(view, order)
    for i in range(view.ndim - 1, -1, -1):
        stride = magnitude(view.strides[order[i]])
        if view.shape[order[i]] == 0:
            return False
        suspect |= view.shape[order[i]] > 1 and stride < reach
        reach += (view.shape[order[i]] - 1) * stride
    return suspect


cdef void memory_order(const View* view, int* order) noexcept nogil:
    """List the axes, outermost first. One of length 1 or stride 0 says nothing, and stays put."""
    cdef int places[MAX_DIMS]  # of the axes that take part in an insertion sort
    cdef int count = 0
    cdef int axis, i
    for axis in range(view.ndim):
        order[axis] = axis
        if view.shape[axis] == 1 or view.strides[axis] == 0:
            continue
        places[count] = axis
        i = count
        while i and magnitude(view.strides[order[places[i - 1]]]) < magnitude(view.strides[axis]):
            order[places[i]] = order[places[i - 1]]
            i -= 1
        order[places[i]] = axis
        count += 1


cdef void dense_strides(const View* like, Py_ssize_t itemsize, Py_ssize_t* strides) noexcept nogil:
    """Write the strides of a dense array with the shape and memory order of `like`."""
    cdef int order[MAX_DIMS]
    cdef int i
    memory_order(like, order)
    for i in range(like.ndim - 1, -1, -1):
        strides[order[i]] = itemsize
        itemsize *= like.shape[order[i]]


cdef bint is_dense_like(const View* view, const View* like) noexcept nogil:
    """Whether a view has no gaps, and the memory order of `like`."""
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef View dense = view[0]
    dense_strides(like, view.itemsize, strides)
    dense.strides = strides
    return same_place(view, &dense)


cdef inline bint continues(const View* view, int outer, int inner) noexcept nogil:
    """Whether a step along one axis goes on from the end of another."""
    return view.strides[outer] == view.strides[inner] * view.shape[inner]


cdef void pad_axes(Axes* axes) noexcept nogil:
    """Add axes of length 1 in front, until there are two."""
    if axes.ndim == 0:
        axes.shape[0] = 1
        axes.origin[0] = -1
    if axes.ndim < 2:
        axes.shape[1] = axes.shape[0]
        axes.origin[1] = axes.origin[0]
        axes.ndim = 2
        axes.shape[0] = 1
        axes.origin[0] = -1


cdef void append_merged(
    Axes* axes,
    const int* order,
    int length,
    const View* first,
    const View* others,
    Py_ssize_t count,
) noexcept nogil:
    """Append the axes that `order` lists.
    Neighbours become one axis where every view steps evenly through both.
    """
    cdef int start = axes.ndim
    cdef int i, axis
    cdef Py_ssize_t other
    cdef bint merges
    for i in range(length):
        axis = order[i]
        if first.shape[axis] == 1:
            continue
        merges = axes.ndim > start and continues(first, axes.origin[axes.ndim - 1], axis)
        for other in range(count):
            merges = merges and continues(&others[other], axes.origin[axes.ndim - 1], axis)
        if not merges:
            axes.shape[axes.ndim] = 1
            axes.ndim += 1
        axes.shape[axes.ndim - 1] *= first.shape[axis]
        axes.origin[axes.ndim - 1] = axis


cdef void merge_axes(
    Axes* axes, const View* first, const View* others, Py_ssize_t count
) noexcept nogil:
    """Merge all the axes, in the memory order of `first`, and pad them to two at least."""
    cdef int order[MAX_DIMS]
    memory_order(first, order)
    axes.ndim = 0
    append_merged(axes, order, first.ndim, first, others, count)
    pad_axes(axes)


cdef void choose_plane(Grid* grid, const View* sources, Py_ssize_t count) noexcept nogil:
    """Choose the axis that a tile's rows go along.
    If a source runs along another axis than the target, tiles span that one, so that whole cache
    lines are read. If the plane would be tiny, they span the longest.
    """
    cdef Axes* axes = &grid.axes
    pad_axes(axes)
    cdef int last = axes.ndim - 1
    cdef int longest = 0
    cdef int axis
    cdef Py_ssize_t i, stride, smallest
    grid.row_axis = last - 1
    grid.crossed = False
    for i in range(count):
        smallest = magnitude(stride_of(&sources[i], axes, last))
        for axis in range(last):
            stride = magnitude(stride_of(&sources[i], axes, axis))
            if 0 < stride < smallest and axes.shape[axis] > 1:
                smallest = stride
                grid.row_axis = axis
                grid.crossed = True
        if grid.crossed:
            break
    if axes.shape[grid.row_axis] * axes.shape[last] < small_plane.value:
        for axis in range(last):
            if axes.shape[axis] >= axes.shape[longest]:
                longest = axis
        grid.row_axis = longest
        grid.crossed = False


cdef void cut_tiles(Grid* grid, Py_ssize_t items, Py_ssize_t crossed_cols) noexcept nogil:
    """Size tiles of at most `items`: as wide as they can be, or `crossed_cols` for a transpose."""
    cdef Py_ssize_t rows = grid.axes.shape[grid.row_axis]
    cdef Py_ssize_t cols = grid.axes.shape[grid.axes.ndim - 1]
    cdef Py_ssize_t widest = max(crossed_cols, items // rows) if grid.crossed else items
    grid.tile_cols = min(cols, widest, round_up(even_part(cols, widest), 32))
    grid.tile_rows = min(rows, max(1, items // grid.tile_cols))
    if 16 < grid.tile_rows < rows:
        grid.tile_rows -= grid.tile_rows % 16


cdef Status walk_tiles(void* job, Py_ssize_t index) noexcept nogil:
    """Run one task's tiles, whose positions advance like the digits of a counter."""
    cdef const Walk* walk = <Walk*>job
    cdef const Grid* grid = walk.grid
    cdef const Py_ssize_t* shape = &grid.axes.shape[0]
    cdef Py_ssize_t first = index * walk.tiles_per_task
    cdef Py_ssize_t rest = first
    cdef Py_ssize_t along
    cdef int last = grid.axes.ndim - 1
    cdef int axis
    cdef Tile tile
    cdef Status status = OK
    for axis in range(last, -1, -1):
        along = ceil_div(shape[axis], walk.extent[axis])
        tile.position[axis] = rest % along * walk.extent[axis]
        rest //= along
    for _ in range(min(walk.tiles_per_task, walk.tiles - first)):
        tile.rows = min(grid.tile_rows, shape[grid.row_axis] - tile.position[grid.row_axis])
        tile.cols = min(grid.tile_cols, shape[last] - tile.position[last])
        if status == OK:
            status = walk.task(walk.job, &tile)
        for axis in range(last, -1, -1):
            tile.position[axis] += walk.extent[axis]
            if tile.position[axis] < shape[axis]:
                break
            tile.position[axis] = 0
    return status


cdef Status for_each_tile(const Grid* grid, TileTask task, void* job, int threads) noexcept nogil:
    """Run a task on every tile of the grid, on the team."""
    cdef Walk walk
    cdef int axis
    walk.grid = grid
    walk.task = task
    walk.job = job
    walk.tiles = 1
    for axis in range(grid.axes.ndim):
        if axis == grid.row_axis:
            walk.extent[axis] = grid.tile_rows
        else:
            walk.extent[axis] = 1
    walk.extent[grid.axes.ndim - 1] = grid.tile_cols
    for axis in range(grid.axes.ndim):
        walk.tiles *= ceil_div(grid.axes.shape[axis], walk.extent[axis])
    walk.tiles_per_task = walk.tiles
    if threads > 1:
        walk.tiles_per_task = ceil_div(walk.tiles, threads * tasks_per_thread.value)
    return run_tasks(walk_tiles, &walk, ceil_div(walk.tiles, walk.tiles_per_task), threads)
