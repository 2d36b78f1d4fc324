# Reading, writing and listing by a mask. One pass counts the true items of each part, and the next moves them.


cdef enum:
    MOST_MASK_PARTS = 512
    MASK_PART_ITEMS = 1 << 14
    SHORTEST_MASKED_ROW = 32
    MASK_ITEM_BYTES = 12  # following an item of a mask takes as long as moving this many

cdef struct Masking:
    Matrix mask  # one row
    Py_ssize_t n, parts, part_items
    Py_ssize_t before[MOST_MASK_PARTS + 1]  # true items, before each part
    int threads
    Masked moving
    Py_ssize_t cols, row_stride  # of the spread items
    const View* listed  # whose indices are listed


cdef Status count_part(void* shared, Py_ssize_t part) noexcept nogil:
    cdef Masking* job = <Masking*>shared
    cdef char staged[8 * BLOCK]
    cdef Py_ssize_t at = part * job.part_items, stop = min(at + job.part_items, job.n), count = 0, n
    while at < stop:
        n = min(stop - at, 8 * BLOCK)
        count += items().count_true(as_dense(staged, KIND_BOOL, corner(job.mask, 0, at), 1, n), n)
        at += n
    job.before[part + 1] = count
    return OK


cdef void unravel(int64_t* target, const int64_t* flat, Py_ssize_t count, const View* like) noexcept nogil:
    cdef int64_t position[MAX_DIMS]
    cdef int64_t row_start = 0, row_end = 0, rest, cols = like.shape[like.ndim - 1]
    cdef Py_ssize_t i
    cdef int axis, last = like.ndim - 1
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
    cdef const Masking* job = <Masking*>shared
    cdef char staged[8 * BLOCK]
    cdef int64_t flat[BLOCK + 4]  # listing may write that many too far
    cdef Masked moving = job.moving
    cdef bint unravels = job.listed and job.listed.ndim > 1, is_counted = moving.packed_step != 0
    cdef Py_ssize_t at = part * job.part_items, stop = min(at + job.part_items, job.n), n, moved
    cdef Py_ssize_t left = job.before[part + 1] - job.before[part] if is_counted else job.n
    cdef char* packed = moving.packed + (job.before[part] * moving.packed_step if is_counted else 0)
    while at < stop and left:
        n = min(stop - at, job.cols - at % job.cols, BLOCK if unravels else 8 * BLOCK)
        if not job.listed:
            moving.spread = job.moving.spread + at // job.cols * job.row_stride + at % job.cols * moving.spread_step
        moving.packed, moving.room, moving.first_index = <char*>flat if unravels else packed, left, at
        moved = items().follow_mask(&moving, as_dense(staged, KIND_BOOL, corner(job.mask, 0, at), 1, n), n)
        if moved < 0:
            return UNSUPPORTED
        if unravels:
            unravel(<int64_t*>packed, flat, moved, job.listed)
        packed += moved * moving.packed_step
        left -= moved
        at += n
    return UNSUPPORTED if left and is_counted else OK


cdef bint plan_mask(Masking* job, ndarray mask) noexcept:
    """False if its items are not evenly spaced."""
    job.mask, job.n, job.listed = run_of(mask), cnp.PyArray_SIZE(mask), NULL
    job.cols, job.row_stride = job.n, 0
    job.threads = threads_for_bytes(<double>job.n * <double>MASK_ITEM_BYTES)
    job.parts = min(<Py_ssize_t>MOST_MASK_PARTS, job.threads * tuned.tasks_per_thread, ceil_div(job.n, MASK_PART_ITEMS))
    job.part_items = round_up(ceil_div(job.n, max(job.parts, job.threads)), 64)
    job.part_items = max(job.part_items, round_up(ceil_div(job.n, MOST_MASK_PARTS), 64))
    job.parts = ceil_div(job.n, job.part_items)
    return job.mask.data != NULL


cdef bint plan_spread(Masking* job, ndarray a) noexcept:
    cdef View view = view_of(a)
    cdef Axes axes
    if not merge_in_two(&axes, &view, NULL, 0) or (axes.shape[0] > 1 and axes.shape[1] < SHORTEST_MASKED_ROW):
        return False
    job.cols, job.row_stride = axes.shape[1], stride_of(&view, &axes, 0)
    job.moving = Masked(PACKING, view.itemsize, NULL, view.itemsize, 0, view.data, stride_of(&view, &axes, 1), 0)
    return True


cdef Py_ssize_t count_mask(Masking* job) noexcept:
    cdef Py_ssize_t part
    state = release_gil_for_search(job.n)
    run_tasks(count_part, job, job.parts, min(job.threads, threads_for_bytes(job.n * size_of(job.mask.kind))))
    retake_gil(state)
    job.before[0] = 0
    for part in range(job.parts):
        job.before[part + 1] += job.before[part]
    return job.before[job.parts]


cdef bint move_masked(Masking* job) noexcept:
    """False if another thread has changed the mask."""
    state = release_gil_for_bytes(job.n)
    cdef Status status = run_tasks(move_part, job, job.parts, job.threads)
    retake_gil(state)
    return status == OK


cdef inline bint has_usual_size(ndarray a) noexcept:
    return cnp.PyArray_ITEMSIZE(a) in (1, 2, 4, 8, 16)


cdef object read_by_mask(ndarray a, ndarray mask):
    """They have as many items."""
    cdef Masking job
    if not has_usual_size(a):
        return Declined.DTYPE
    if not (plan_mask(&job, mask) and plan_spread(&job, a)):
        return Declined.LAYOUT
    cdef Py_ssize_t count = count_mask(&job)
    cdef ndarray result = allocate(1, &count, NULL, a.descr)
    job.moving.packed = result.data
    return result if count == 0 or move_masked(&job) else Declined.CHANGED


cdef object write_by_mask(ndarray a, ndarray mask, ndarray values):
    cdef Masking job
    cdef View written = view_of(a), read = view_of(values), chooser = view_of(mask)
    if overlaps(&written, &read) or overlaps(&written, &chooser):
        return Declined.OVERLAP
    if item_count(&read) == 1 and cnp.PyArray_ISFORTRAN(mask):
        a, mask = a.T, mask.T
    if not (plan_mask(&job, mask) and plan_spread(&job, a)):
        return Declined.LAYOUT
    job.moving.use, job.moving.packed, job.moving.packed_step = SPREADING, read.data, 0
    if item_count(&read) != 1:
        if count_mask(&job) != read.shape[0]:
            return Declined.SHAPES
        job.moving.packed_step = read.strides[0]
    return None if read.ndim and read.shape[0] == 0 or move_masked(&job) else Declined.CHANGED


cdef object true_indices(mask):
    """As `np.nonzero`, whose results are the columns of one array."""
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
    job.listed, job.moving = &view, Masked(LISTING, 8, listed.data, 8 * view.ndim, 0, NULL, 0, 0)
    if shape[0] and not move_masked(&job):
        return Declined.CHANGED
    take_flags()
    strides = (8 * view.ndim,)
    if shape[0] == 0:
        return tuple([np.ndarray((0,), np.intp, listed, 0, strides) for _ in range(view.ndim)])
    return tuple([listed[:, axis] for axis in range(view.ndim)])


def nonzero(self, /):
    cdef double started = start_time()
    result = true_indices(self)
    return result if is_declined(result) else taken(result, "nonzero", "mask", WITHOUT_BRANCHES, self, started)


cdef str WITHOUT_BRANCHES = "the mask is read as words, with few branches"
