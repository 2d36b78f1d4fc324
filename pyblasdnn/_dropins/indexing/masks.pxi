# Reading, writing and listing by a mask.
# One pass counts the true items of each part, which says where its items go. The next moves them.
#
# Part of attempts.pyx. It uses:
# - from attempts.pyx: as_dense, BLOCK, merge_in_two, run_of, unfit_source
# - from tuned.py: tasks_per_thread

cimport numpy as cnp
from libc.stdint cimport int64_t
from numpy cimport ndarray

from pyblasdnn._backends.native.indexing cimport LISTING, PACKING, SPREADING, Masked
from pyblasdnn._backends.native.kernels cimport can_convert, simd
from pyblasdnn._dropins.common cimport unfit_operand
from pyblasdnn._dropins.interceptor cimport is_declined, taken
from pyblasdnn._engine.geometry cimport Axes, overlaps, stride_of, threads_for_bytes
from pyblasdnn._ops.arrays cimport allocate, dtype_of, view_of
from pyblasdnn._ops.options cimport release_gil_for_bytes, release_gil_for_search, retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_I64, MAX_DIMS, OK, UNSUPPORTED, Matrix, Status, View, ceil_div, corner,
    item_count, round_up, size_of,
)
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined


cdef enum:
    MOST_MASK_PARTS = 512
    MASK_PART_ITEMS = 1 << 14
    SHORTEST_MASKED_ROW = 32
    MASK_ITEM_BYTES = 12  # following an item of a mask takes as long as moving this many

cdef str WITHOUT_BRANCHES = "the mask is read as words, with few branches"

cdef struct Masking:
    Matrix mask  # one row
    Py_ssize_t n, parts, part_items
    Py_ssize_t before[MOST_MASK_PARTS + 1]  # true items, before each part
    int threads
    Masked moving
    Py_ssize_t cols, row_stride  # of the spread items
    const View* listed  # whose indices are listed


cdef Status count_part(void* shared, Py_ssize_t part) noexcept nogil:
    """Count the true items of one part."""
    cdef Masking* job = <Masking*>shared
    cdef char staged[8 * BLOCK]
    cdef Py_ssize_t at = part * job.part_items
    cdef Py_ssize_t stop = min(at + job.part_items, job.n)
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t n
    while at < stop:
        n = min(stop - at, 8 * BLOCK)
        count += simd.indexing.count_true(
            as_dense(staged, KIND_BOOL, corner(job.mask, 0, at), 1, n), n
        )
        at += n
    job.before[part + 1] = count
    return OK


cdef void unravel(
    int64_t* target, const int64_t* flat, Py_ssize_t count, const View* like
) noexcept nogil:
    """Turn rising flat indices into one index for each axis. It divides only once a row."""
    cdef int64_t position[MAX_DIMS]
    cdef int64_t row_start = 0
    cdef int64_t row_end = 0
    cdef int64_t cols = like.shape[like.ndim - 1]
    cdef int64_t rest
    cdef Py_ssize_t i
    cdef int last = like.ndim - 1
    cdef int axis
    for i in range(count):
        if flat[i] >= row_end:
            rest = flat[i] // cols
            row_start = rest * cols
            row_end = row_start + cols
            for axis in range(last - 1, 0, -1):
                position[axis] = rest % like.shape[axis]
                rest //= like.shape[axis]
            position[0] = rest
        target[0] = position[0]
        for axis in range(1, last):
            target[axis] = position[axis]
        target[last] = flat[i] - row_start
        target += last + 1


cdef Status move_part(void* shared, Py_ssize_t part) noexcept nogil:
    """Move or list the items of one part. UNSUPPORTED if the mask changed since it was counted."""
    cdef const Masking* job = <Masking*>shared
    cdef char staged[8 * BLOCK]
    cdef int64_t flat[BLOCK + 4]  # listing may write that many too far
    cdef Masked moving = job.moving
    cdef bint unravels = job.listed and job.listed.ndim > 1
    cdef Py_ssize_t most = BLOCK if unravels else 8 * BLOCK
    cdef Py_ssize_t at = part * job.part_items
    cdef Py_ssize_t stop = min(at + job.part_items, job.n)

    # One value that is spread over the whole mask needs no count.
    cdef bint is_counted = moving.packed_step != 0
    cdef Py_ssize_t left = job.n
    cdef char* packed = moving.packed
    if is_counted:
        left = job.before[part + 1] - job.before[part]
        packed += job.before[part] * moving.packed_step

    cdef Py_ssize_t n, moved, row, col
    cdef const char* mask
    while at < stop and left:
        row = at // job.cols
        col = at % job.cols
        n = min(stop - at, job.cols - col, most)
        if not job.listed:
            moving.spread = job.moving.spread + row * job.row_stride + col * moving.spread_step
        moving.packed = <char*>flat if unravels else packed
        moving.room = left
        moving.first_index = at
        mask = as_dense(staged, KIND_BOOL, corner(job.mask, 0, at), 1, n)
        moved = simd.indexing.follow_mask(&moving, mask, n)
        if moved < 0:
            return UNSUPPORTED
        if unravels:
            unravel(<int64_t*>packed, flat, moved, job.listed)
        packed += moved * moving.packed_step
        left -= moved
        at += n
    return UNSUPPORTED if left and is_counted else OK


cdef bint plan_mask(Masking* job, ndarray mask) noexcept:
    """Cut the mask into parts. False if its items are not evenly spaced."""
    job.mask = run_of(mask)
    job.n = cnp.PyArray_SIZE(mask)
    job.listed = NULL
    job.cols = job.n
    job.row_stride = 0
    job.threads = threads_for_bytes(<double>job.n * <double>MASK_ITEM_BYTES)
    job.parts = min(
        <Py_ssize_t>MOST_MASK_PARTS,
        job.threads * tasks_per_thread.value,
        ceil_div(job.n, MASK_PART_ITEMS),
    )
    job.part_items = round_up(ceil_div(job.n, max(job.parts, job.threads)), 64)
    job.part_items = max(job.part_items, round_up(ceil_div(job.n, MOST_MASK_PARTS), 64))
    job.parts = ceil_div(job.n, job.part_items)
    return job.mask.data != NULL


cdef bint plan_spread(Masking* job, ndarray a) noexcept:
    """Describe the array that the mask selects from. False unless it is long, even rows."""
    cdef View view = view_of(a)
    cdef Axes axes
    if (
        not merge_in_two(&axes, &view, NULL, 0)
        or (axes.shape[0] > 1 and axes.shape[1] < SHORTEST_MASKED_ROW)
    ):
        return False
    job.cols = axes.shape[1]
    job.row_stride = stride_of(&view, &axes, 0)
    job.moving = Masked(
        use=PACKING,
        size=view.itemsize,
        packed=NULL,
        packed_step=view.itemsize,
        room=0,
        spread=view.data,
        spread_step=stride_of(&view, &axes, 1),
        first_index=0,
    )
    return True


cdef Py_ssize_t count_mask(Masking* job) noexcept:
    """Count the true items before each part, and return them all."""
    cdef Py_ssize_t part
    state = release_gil_for_search(job.n)
    run_tasks(
        count_part,
        job,
        job.parts,
        min(job.threads, threads_for_bytes(job.n * size_of(job.mask.kind))),
    )
    retake_gil(state)
    job.before[0] = 0
    for part in range(job.parts):
        job.before[part + 1] += job.before[part]
    return job.before[job.parts]


cdef bint move_masked(Masking* job) noexcept:
    """Move the items on the team. False if another thread has changed the mask."""
    state = release_gil_for_bytes(job.n)
    cdef Status status = run_tasks(move_part, job, job.parts, job.threads)
    retake_gil(state)
    return status == OK


cdef inline bint has_usual_size(ndarray a) noexcept:
    return cnp.PyArray_ITEMSIZE(a) in (1, 2, 4, 8, 16)


cdef object read_by_mask(ndarray a, ndarray mask):
    """Return `a[mask]`, for a mask with as many items, or a reason to decline."""
    cdef Masking job
    if not has_usual_size(a):
        return Declined.DTYPE
    if not (plan_mask(&job, mask) and plan_spread(&job, a)):
        return Declined.LAYOUT
    cdef Py_ssize_t count = count_mask(&job)
    cdef ndarray result = allocate(1, &count, NULL, a.descr)
    job.moving.packed = result.data
    if count == 0 or move_masked(&job):
        return result
    return Declined.CHANGED


cdef object write_by_mask(ndarray a, ndarray mask, ndarray values):
    """Do `a[mask] = values`. Returns None, or a reason to decline."""
    cdef Masking job
    cdef View written = view_of(a)
    cdef View read = view_of(values)
    cdef View chooser = view_of(mask)
    if overlaps(&written, &read) or overlaps(&written, &chooser):
        return Declined.OVERLAP
    if item_count(&read) == 1 and cnp.PyArray_ISFORTRAN(mask):
        # One value may be written in any order.
        a = a.T
        mask = mask.T
    if not (plan_mask(&job, mask) and plan_spread(&job, a)):
        return Declined.LAYOUT
    job.moving.use = SPREADING
    job.moving.packed = read.data
    job.moving.packed_step = 0
    if item_count(&read) != 1:
        if count_mask(&job) != read.shape[0]:
            return Declined.SHAPES
        job.moving.packed_step = read.strides[0]
    if item_count(&read) and not move_masked(&job):
        return Declined.CHANGED
    return None


cdef object true_indices(mask):
    """Return what `np.nonzero` does, the columns of one array, or a reason to decline."""
    cdef Masking job
    reason = unfit_operand(mask) or unfit_source(mask)
    if reason is not None:
        return reason
    cdef View view = view_of(mask)
    if not can_convert(view.kind, KIND_BOOL):
        return Declined.DTYPE
    if not plan_mask(&job, mask):
        return Declined.LAYOUT
    cdef Py_ssize_t[2] shape = [count_mask(&job), view.ndim]
    cdef ndarray listed = allocate(2, shape, NULL, dtype_of(KIND_I64))
    job.listed = &view
    job.moving = Masked(
        use=LISTING,
        size=8,
        packed=listed.data,
        packed_step=8 * view.ndim,
        room=0,
        spread=NULL,
        spread_step=0,
        first_index=0,
    )
    if shape[0] and not move_masked(&job):
        return Declined.CHANGED
    take_flags()
    strides = (8 * view.ndim,)
    if shape[0] == 0:
        return tuple([np.ndarray((0,), np.intp, listed, 0, strides) for _ in range(view.ndim)])
    return tuple([listed[:, axis] for axis in range(view.ndim)])


def nonzero(self, /):
    """Attempt `ndarray.nonzero`."""
    result = true_indices(self)
    if is_declined(result):
        return result
    return taken(result, "mask", WITHOUT_BRANCHES, self.dtype)
