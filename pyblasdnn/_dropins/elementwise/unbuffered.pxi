# Runs an inner loop on operands as they lie, where NumPy would copy them through its buffers.
# It is only for a loop whose results do not depend on where an item falls in a run.
#
# Part of attempts.pyx.

cimport numpy as cnp

from pyblasdnn._backends.native.kernels cimport copy_matrix, ordering
from pyblasdnn._dropins.common cimport broadcast_strides
from pyblasdnn._dropins.hooks.strided_loops cimport BoundLoop
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, tile_of,
)
from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, OK, Matrix, Status, View, corner, dense_matrix, is_complex, magnitude, part_kind,
    size_of, transposed, view_at,
)
from pyblasdnn._runtime.scratch cimport Slot, slot_of, thread_scratch


cdef enum:
    MOST_TILED = 4
    STAGED_BYTES = 8 << 10
    TILE_ITEMS = 8192
    # Of results. A shorter row is mostly the start and the scalar end of the loop.
    LONG_ROW_BYTES = 320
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
    """Whether a tile, whose rows are contiguous, holds a NaN."""
    cdef Py_ssize_t parts = 1 + is_complex(x.kind)
    cdef Py_ssize_t row
    if x.row_stride == cols * x.col_stride:
        cols *= rows
        rows = 1
    for row in range(rows):
        if ordering(part_kind(x.kind)).has_nan(corner(x, row, 0).data, cols * parts):
            return True
    return False


cdef inline bint gains_by_staging(const Tiled* job, Matrix x, Py_ssize_t cols) noexcept nogil:
    """Whether the loop is so slow on this input's rows that a dense copy repays."""
    if job.grid.crossed and 0 < magnitude(x.row_stride) < magnitude(x.col_stride):
        return True
    return job.fills_broadcasts and x.col_stride == 0 and cols >= FEW_COLS


cdef inline void run_rows(
    const Tiled* job, const Matrix* operands, Py_ssize_t rows, Py_ssize_t cols
) noexcept nogil:
    """Call the loop once for each row."""
    cdef char* data[MOST_TILED]
    cdef Py_ssize_t strides[MOST_TILED]
    cdef Py_ssize_t row
    cdef int i
    for row in range(rows):
        for i in range(job.count):
            data[i] = corner(operands[i], row, 0).data
            strides[i] = operands[i].col_stride
        job.loop.function(job.loop.context, data, &cols, strides, job.loop.auxiliary)


cdef Status run_tile(void* shared, const Tile* tile) noexcept nogil:
    """Compute one tile of the result, in runs that are as long as can be had cheaply."""
    cdef Tiled* job = <Tiled*>shared
    cdef Matrix operands[MOST_TILED]
    cdef Py_ssize_t rows = tile.rows
    cdef Py_ssize_t cols = tile.cols
    cdef char* scratch = thread_scratch()
    cdef int i
    for i in range(job.count):
        operands[i] = tile_of(&job.views[i], &job.grid, tile)
    cdef Matrix result = operands[job.count - 1]

    # Short rows become one run, once every input is as dense as the result.
    cdef bint has_short_rows = rows > 1 and cols * size_of(result.kind) < LONG_ROW_BYTES
    cdef bint is_dense = result.row_stride == cols * result.col_stride
    cdef bint joins_rows = scratch != NULL and has_short_rows and is_dense
    cdef Matrix x
    for i in range(job.count - 1):
        x = operands[i]
        if joins_rows:
            if x.row_stride != cols * x.col_stride:
                operands[i] = dense_matrix(slot_of(scratch, <Slot>i), cols, x.kind)
                copy_matrix(operands[i], x, rows, cols)
        elif scratch != NULL and gains_by_staging(job, x, cols):
            # The padding keeps the rows out of each other's cache sets.
            operands[i] = dense_matrix(slot_of(scratch, <Slot>i), cols + 16, x.kind)
            copy_matrix(operands[i], x, rows, cols)

    if joins_rows:
        run_rows(job, operands, 1, rows * cols)
    elif cols < min(rows, <Py_ssize_t>FEW_COLS):
        for i in range(job.count):
            operands[i] = transposed(operands[i])
        run_rows(job, operands, cols, rows)
    else:
        run_rows(job, operands, rows, cols)
    if job.seeks_nans and not job.has_nan and tile_has_nan(result, rows, cols):
        job.has_nan = True
    return OK


cdef bint run_unbuffered(
    BoundLoop loop, list operands, bint fills_broadcasts, int threads, bint* has_nan
) noexcept:
    """Run the loop into the last operand. False, with nothing written, if one does not broadcast.

    Unless `has_nan` is NULL, it is told whether the result has a NaN. Each tile is searched while
    it is in cache.
    """
    cdef Tiled job
    cdef Py_ssize_t strides[MOST_TILED][MAX_DIMS]
    cdef View result = view_of(operands[-1])
    cdef View own
    cdef int i
    job.loop = loop
    job.count = len(operands)
    job.fills_broadcasts = fills_broadcasts
    job.seeks_nans = has_nan != NULL
    job.has_nan = False
    for i in range(job.count):
        own = view_of(operands[i])
        if not broadcast_strides(strides[i], &own, &result):
            return False
        job.views[i] = view_at(
            own.data, result.ndim, own.kind, own.itemsize, result.shape, strides[i]
        )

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


cdef bint needs_no_casts(list operands, tuple dtypes) except -1:
    """Whether each operand that is given has the loop's dtype."""
    for x, each in zip(operands, dtypes):
        if x is not None and cnp.PyArray_TYPE(x) != (<cnp.dtype>each).type_num:
            return False
    return True
