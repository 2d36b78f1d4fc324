# Reading by index arrays.
# What one index selects is a row of evenly spaced pieces. A block of indices becomes offsets, which
# every group of pieces then uses.
#
# Part of attempts.pyx. It uses:
# - from attempts.pyx: as_dense, BLOCK, matrix_of, merge_in_two, unfit_source

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.indexing cimport Pieces
from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._dropins.common cimport unfit_operand
from pyblasdnn._dropins.interceptor cimport is_declined
from pyblasdnn._engine.geometry cimport Axes, stride_of, threads_for_bytes
from pyblasdnn._ops.arrays cimport allocate, view_of
from pyblasdnn._ops.options cimport release_gil_for_bytes, retake_gil
from pyblasdnn._runtime.operands cimport (
    BAD_ARGUMENT, KIND_I64, KIND_I8, KIND_OTHER, MAX_DIMS, OK, Matrix, Status, View, ceil_div,
    corner, even_part, magnitude, view_at,
)
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.declined import Declined


cdef enum:
    MOST_INDEX_ARRAYS = 8
    # Of pieces that lie far apart, each of which keeps a row of the source in use.
    SPREAD_BYTES = 64
    TASK_BYTES = 128 << 10
    INDEX_BYTES = 16  # following an index takes as long as moving this many

cdef str IN_BLOCKS = "indices are checked in vectors, and their loads overlap"
cdef double MOST_RESULT_BYTES = 2.0 ** 48  # beyond which a size could wrap

cdef struct Gathering:
    int count  # of index arrays, which are broadcast to rows x cols
    bint wraps  # whether an index beyond the ends of the one axis is taken modulo its length
    Matrix indices[MOST_INDEX_ARRAYS]
    Py_ssize_t lengths[MOST_INDEX_ARRAYS]
    Py_ssize_t strides[MOST_INDEX_ARRAYS]
    Py_ssize_t rows, cols, tile_rows, tile_cols
    char* source
    char* target
    Pieces pieces
    # Each index has `repeats` pieces in all, of which one call of the kernel takes `pieces.count`.
    Py_ssize_t repeats, repeat_step, task_repeats


cdef void wrap_indices(int64_t* indices, Py_ssize_t count, int64_t length) noexcept nogil:
    """Bring each index between -length and length."""
    cdef Py_ssize_t i
    for i in range(count):
        if length <= indices[i] < 2 * length:
            indices[i] -= length
        elif not -length <= indices[i] < length:
            indices[i] %= length


cdef Status gather_tile(void* shared, Py_ssize_t task) noexcept nogil:
    """Gather a run of pieces for each index of one tile. BAD_ARGUMENT if one is out of bounds."""
    cdef const Gathering* job = <Gathering*>shared
    cdef int64_t offsets[BLOCK]
    cdef int64_t staged[BLOCK]
    cdef Py_ssize_t across = ceil_div(job.cols, job.tile_cols)
    cdef Py_ssize_t tiles = across * ceil_div(job.rows, job.tile_rows)
    cdef Py_ssize_t top = task % tiles // across * job.tile_rows
    cdef Py_ssize_t left = task % across * job.tile_cols
    cdef Py_ssize_t rows = min(job.tile_rows, job.rows - top)
    cdef Py_ssize_t cols = min(job.tile_cols, job.cols - left)
    cdef Py_ssize_t repeat = task // tiles * job.task_repeats
    cdef Py_ssize_t stop = min(repeat + job.task_repeats, job.repeats)
    cdef Pieces pieces = job.pieces
    cdef int64_t* places = offsets
    cdef int64_t* indices
    cdef int i
    pieces.scale = 1

    for i in range(job.count):
        indices = <int64_t*>as_dense(
            staged, KIND_I64, corner(job.indices[i], top, left), rows, cols
        )
        # Another thread could change them after their check.
        if job.count == 1 and indices != staged:
            indices = <int64_t*>memcpy(staged, indices, rows * cols * sizeof(int64_t))
        if job.count == 1 and simd.indexing.are_within(indices, rows * cols, job.lengths[0]):
            # The indices serve as they are, times the stride.
            places = indices
            pieces.scale = job.strides[0]
            break
        if job.wraps:
            wrap_indices(indices, rows * cols, job.lengths[0])
        if i == 0:
            memset(offsets, 0, rows * cols * sizeof(int64_t))
        if not simd.indexing.add_offsets(
            offsets, indices, rows * cols, job.lengths[i], job.strides[i]
        ):
            return BAD_ARGUMENT

    cdef char* target = job.target + (top * job.cols + left) * pieces.target_step
    while repeat < stop:
        pieces.count = min(pieces.count, stop - repeat)
        simd.indexing.gather(
            target + repeat * job.repeat_step,
            job.source + repeat * pieces.step,
            places,
            rows * cols,
            &pieces,
        )
        repeat += pieces.count
    return OK


cdef object gather_into(ndarray result, Gathering* job):
    """Cut a job that is laid out into tasks, and run them. Returns the result, or a reason."""
    cdef Py_ssize_t size = cnp.PyArray_NBYTES(result)
    cdef Py_ssize_t index_bytes = job.pieces.size * job.pieces.count
    cdef int threads = threads_for_bytes(
        size + <double>job.rows * job.cols * job.repeats * <double>INDEX_BYTES
    )
    cdef Py_ssize_t task_bytes = min(<Py_ssize_t>TASK_BYTES, size // threads)
    cdef Py_ssize_t most = max(1, min(<Py_ssize_t>BLOCK, task_bytes // index_bytes))
    job.target = result.data
    job.tile_cols = even_part(job.cols, most)
    if job.tile_cols == job.cols:
        job.tile_rows = min(job.rows, most // job.cols)
    else:
        job.tile_rows = 1
    job.task_repeats = (
        job.pieces.count * max(1, task_bytes // (job.tile_rows * job.tile_cols * index_bytes))
    )
    cdef Py_ssize_t tiles = ceil_div(job.cols, job.tile_cols) * ceil_div(job.rows, job.tile_rows)
    state = release_gil_for_bytes(size)
    cdef Status status = run_tasks(
        gather_tile, job, tiles * ceil_div(job.repeats, job.task_repeats), threads
    )
    retake_gil(state)
    return result if status == OK else Declined.ARGUMENTS


cdef object lay_out_indices(Gathering* job, list arrays, Py_ssize_t* shape, int* ndim):
    """Broadcast the index arrays into the job, and write their shape. Returns None, or a reason."""
    cdef View views[MOST_INDEX_ARRAYS]
    cdef Py_ssize_t strides[MOST_INDEX_ARRAYS][MAX_DIMS]
    cdef Py_ssize_t outer
    cdef View own
    cdef Axes axes
    cdef int i, axis, lead
    job.count = len(arrays)
    ndim[0] = max([cnp.PyArray_NDIM(x) for x in arrays])
    for axis in range(ndim[0]):
        shape[axis] = 1
    for i in range(job.count):
        reason = unfit_operand(arrays[i]) or unfit_source(arrays[i])
        if reason is not None:
            return reason
        own = view_of(arrays[i])
        outer = -1
        if not KIND_I8 <= own.kind <= KIND_I64:
            return Declined.DTYPE
        lead = ndim[0] - own.ndim
        for axis in range(ndim[0]):
            strides[i][axis] = 0
            if axis >= lead and own.shape[axis - lead] > 1:
                if shape[axis] not in (1, own.shape[axis - lead]):
                    return Declined.SHAPES
                shape[axis] = own.shape[axis - lead]
                strides[i][axis] = own.strides[axis - lead]
            if strides[i][axis]:
                if 0 <= outer < magnitude(strides[i][axis]):
                    return Declined.LAYOUT  # the result might follow its order
                outer = magnitude(strides[i][axis])
        views[i] = view_at(own.data, ndim[0], own.kind, own.itemsize, shape, strides[i])
    if not merge_in_two(&axes, &views[0], &views[1], job.count - 1):
        return Declined.LAYOUT
    job.rows = axes.shape[0]
    job.cols = axes.shape[1]
    for i in range(job.count):
        job.indices[i] = matrix_of(&views[i], &axes)
    return None


cdef bint lay_out_pieces(Gathering* job, const View* rest) noexcept:
    """Describe what one index selects as evenly spaced pieces. False if it is not so regular."""
    cdef Axes axes
    if not merge_in_two(&axes, rest, NULL, 0):
        return False
    cdef int across  # the axis from one piece to the next
    if stride_of(rest, &axes, 1) == rest.itemsize:
        across = 0
        job.pieces.size = rest.itemsize * axes.shape[1]
    elif axes.shape[0] == 1:
        across = 1
        job.pieces.size = rest.itemsize
    else:
        return False
    job.repeats = axes.shape[across]
    job.pieces.step = stride_of(rest, &axes, across)
    job.pieces.count = min(job.repeats, max(1, SPREAD_BYTES // job.pieces.size), SPREAD_BYTES // 2)
    job.pieces.target_step = job.repeats * job.pieces.size
    job.repeat_step = job.pieces.size
    return True


cdef object read_by_indices(ndarray a, list arrays, int first):
    """Gather by arrays that index the axes from `first` on.
    In the result's memory, NumPy lays their axes outermost, and the others in the order that they
    had.
    """
    cdef Gathering job
    cdef Py_ssize_t shape[2 * MAX_DIMS]
    cdef Py_ssize_t strides[2 * MAX_DIMS]
    cdef Py_ssize_t rest_shape[MAX_DIMS]
    cdef Py_ssize_t rest_strides[MAX_DIMS]
    cdef int places[MAX_DIMS]
    cdef int kept = 0
    cdef int index_rank, axis, i
    reason = lay_out_indices(&job, arrays, shape, &index_rank)
    if reason is not None:
        return reason
    if a.ndim + index_rank > 32:
        return Declined.LIMITS
    for axis in range(a.ndim):
        if first <= axis < first + job.count:
            job.lengths[axis - first] = a.shape[axis]
            job.strides[axis - first] = a.strides[axis]
            continue
        # Insert it among the kept axes, which are in order of falling stride.
        i = kept
        while i and magnitude(rest_strides[i - 1]) < magnitude(a.strides[axis]):
            places[i] = places[i - 1]
            rest_shape[i] = rest_shape[i - 1]
            rest_strides[i] = rest_strides[i - 1]
            i -= 1
        places[i] = index_rank + kept
        rest_shape[i] = a.shape[axis]
        rest_strides[i] = a.strides[axis]
        shape[index_rank + kept] = a.shape[axis]
        kept += 1

    cdef View rest = view_at(
        a.data, kept, KIND_OTHER, cnp.PyArray_ITEMSIZE(a), rest_shape, rest_strides
    )
    if not lay_out_pieces(&job, &rest):
        return Declined.LAYOUT
    if <double>job.pieces.target_step * job.rows * job.cols > MOST_RESULT_BYTES:
        return Declined.NO_MEMORY
    cdef Py_ssize_t stride = rest.itemsize
    for i in range(index_rank + kept - 1, -1, -1):
        axis = places[i - index_rank] if i >= index_rank else i
        strides[axis] = stride
        stride *= shape[axis]
    job.source = a.data
    job.wraps = False
    result = gather_into(allocate(index_rank + kept, shape, strides, a.descr), &job)
    if first == 0 or is_declined(result):
        return result
    before = range(index_rank, index_rank + first)
    after = range(index_rank + first, index_rank + kept)
    return result.transpose([*before, *range(index_rank), *after])


cdef object take_along(ndarray a, indices, axis, bint wraps):
    """Gather as `take` does, into a result in C order."""
    cdef Gathering job
    cdef Py_ssize_t shape[2 * MAX_DIMS]
    cdef int along = axis
    cdef int index_rank, i
    reason = lay_out_indices(&job, [indices], shape + along, &index_rank)
    if reason is not None:
        return reason
    if a.ndim + index_rank > 32:
        return Declined.LIMITS
    cdef View whole = view_of(a)
    cdef View outer = view_at(NULL, along, KIND_OTHER, whole.itemsize, whole.shape, whole.strides)
    cdef View inner = view_at(
        NULL,
        a.ndim - along - 1,
        KIND_OTHER,
        whole.itemsize,
        whole.shape + along + 1,
        whole.strides + along + 1,
    )
    cdef Axes axes
    if not (
        lay_out_pieces(&job, &inner) and merge_in_two(&axes, &outer, NULL, 0) and axes.shape[0] == 1
    ):
        return Declined.LAYOUT
    if axes.shape[1] > 1:
        if job.repeats > 1:
            return Declined.LAYOUT
        job.repeats = axes.shape[1]
        job.pieces.step = stride_of(&outer, &axes, 1)
        job.repeat_step = job.rows * job.cols * job.pieces.size
    if <double>job.pieces.size * job.repeats * job.rows * job.cols > MOST_RESULT_BYTES:
        return Declined.NO_MEMORY

    for i in range(along):
        shape[i] = a.shape[i]
    for i in range(along + 1, a.ndim):
        shape[i + index_rank - 1] = a.shape[i]
    job.source = a.data
    job.lengths[0] = a.shape[along]
    job.strides[0] = a.strides[along]
    job.wraps = wraps
    return gather_into(allocate(a.ndim + index_rank - 1, shape, NULL, a.descr), &job)
