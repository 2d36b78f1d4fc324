# Runs an inner loop on operands as they lie, where NumPy would copy slices and broadcasts through its buffers.
#
# Only for a loop whose results do not depend on where an item falls in a run.


cdef enum:
    MOST_TILED = 4
    STAGED_BYTES = 8 << 10
    TILE_ITEMS = 8192
    LONG_ROW_BYTES = 320  # of results. A shorter row is mostly the start and the scalar end of the loop.
    FEW_COLS = 20
    CROSSED_COLS = 256
    CROSSED_ROWS = 16

cdef struct Tiled:
    BoundLoop loop
    int count
    bint fills_broadcasts
    bint seeks_nans, has_nan  # in the result, which is then contiguous
    Grid grid
    View views[MOST_TILED]  # the result last


cdef bint tile_has_nan(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Its rows are contiguous."""
    cdef Py_ssize_t row, parts = 1 + is_complex(x.kind)
    if x.row_stride == cols * x.col_stride:
        cols *= rows
        rows = 1
    for row in range(rows):
        if ordering(part_kind(x.kind)).has_nan(corner(x, row, 0).data, cols * parts):
            return True
    return False


cdef Status run_tile(void* shared, const Tile* tile) noexcept nogil:
    cdef Tiled* job = <Tiled*>shared
    cdef Matrix operands[MOST_TILED]
    cdef char* data[MOST_TILED]
    cdef Py_ssize_t strides[MOST_TILED]
    cdef Py_ssize_t rows = tile.rows, cols = tile.cols, row
    cdef char* scratch = thread_scratch()
    cdef bint is_crossed, is_filled
    cdef int i
    for i in range(job.count):
        operands[i] = tile_of(&job.views[i], &job.grid, tile)
    cdef Matrix x = operands[job.count - 1]
    cdef bint joins_rows = (
        scratch != NULL and rows > 1 and cols * size_of(x.kind) < LONG_ROW_BYTES and x.row_stride == cols * x.col_stride
    )
    for i in range(job.count - 1):
        x = operands[i]
        is_crossed = job.grid.crossed and 0 < magnitude(x.row_stride) < magnitude(x.col_stride)
        is_filled = job.fills_broadcasts and x.col_stride == 0 and cols >= FEW_COLS
        if x.row_stride != cols * x.col_stride if joins_rows else scratch != NULL and (is_crossed or is_filled):
            operands[i] = dense_matrix(slot_of(scratch, <Slot>i), cols if joins_rows else cols + 16, x.kind)
            copy_matrix(operands[i], x, rows, cols)
    if joins_rows:
        rows, cols = 1, rows * cols
    elif cols < min(rows, <Py_ssize_t>FEW_COLS):
        for i in range(job.count):
            operands[i] = transposed(operands[i])
        rows, cols = cols, rows
    for row in range(rows):
        for i in range(job.count):
            data[i], strides[i] = corner(operands[i], row, 0).data, operands[i].col_stride
        job.loop.function(job.loop.context, data, &cols, strides, job.loop.auxiliary)
    if job.seeks_nans and not job.has_nan:
        if tile_has_nan(tile_of(&job.views[job.count - 1], &job.grid, tile), tile.rows, tile.cols):
            job.has_nan = True
    return OK


cdef bint needs_no_casts(list operands, tuple dtypes) except -1:
    for x, each in zip(operands, dtypes):
        if x is not None and cnp.PyArray_TYPE(x) != (<cnp.dtype>each).type_num:
            return False
    return True


cdef bint run_unbuffered(BoundLoop loop, list operands, bint fills_broadcasts, int threads, bint* has_nan) noexcept:
    """Run the loop into the last operand. Returns False, with nothing written, if the others do not broadcast to it.

    Unless `has_nan` is NULL, it is told whether the result has a NaN. Each tile is searched while it is in cache.
    """
    cdef Tiled job
    cdef Py_ssize_t strides[MOST_TILED][MAX_DIMS]
    cdef View own, result = view_of(operands[-1])
    cdef int i, axis, lead
    job.loop, job.count, job.fills_broadcasts = loop, len(operands), fills_broadcasts
    job.seeks_nans = has_nan != NULL
    job.has_nan = False
    for i in range(job.count):
        own = view_of(operands[i])
        lead = result.ndim - own.ndim
        if lead < 0:
            return False
        for axis in range(result.ndim):
            strides[i][axis] = 0
            if axis >= lead and own.shape[axis - lead] != 1:
                if own.shape[axis - lead] != result.shape[axis]:
                    return False
                strides[i][axis] = own.strides[axis - lead]
        job.views[i] = view_at(own.data, result.ndim, own.kind, own.itemsize, result.shape, strides[i])
    merge_axes(&job.grid.axes, &result, job.views, job.count - 1)
    choose_plane(&job.grid, job.views, job.count - 1)
    if job.grid.crossed:
        cut_tiles(&job.grid, CROSSED_ROWS * CROSSED_COLS, CROSSED_COLS)
    elif job.grid.axes.shape[job.grid.axes.ndim - 1] * result.itemsize < LONG_ROW_BYTES:
        cut_tiles(&job.grid, STAGED_BYTES // max(result.itemsize, job.views[0].itemsize), 0)
    else:
        cut_tiles(&job.grid, TILE_ITEMS, 0)
    with nogil:
        for_each_tile(&job.grid, run_tile, &job, threads)
    if has_nan:
        has_nan[0] = job.has_nan
    return True
