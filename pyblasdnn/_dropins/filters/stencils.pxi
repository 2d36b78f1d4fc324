# A stencil on arrays of four axes. Each tile is staged with its halo as one dense box, so that every tap is a fixed
# offset, and the box is computed as one run.


cdef struct Stencil:
    View source, target
    Py_ssize_t before[4]
    Py_ssize_t halo[4]
    Py_ssize_t tile[4]
    Py_ssize_t strides[4]  # of the box
    Py_ssize_t box_bytes, fourfolds, fourfold_step
    Kind compute
    Edge edge
    char* fill
    Taps taps


cdef void stage_plane(
    const Stencil* job, char* box, char* plane, const Py_ssize_t* first, const Py_ssize_t* sides
) noexcept nogil:
    """The last two axes. `plane` is NULL if it lies in the fill."""
    cdef const View* x = &job.source
    cdef Matrix target = matrix_at(box, job.strides[2], job.strides[3], job.compute)
    cdef Py_ssize_t left = 0
    cdef Run run
    while left < sides[3]:
        run = run_from(first[3] + left, sides[3] - left, x.shape[3], job.edge)
        if run.first < 0 or plane == NULL:
            copy_matrix(corner(target, 0, left), matrix_at(job.fill, 0, 0, job.compute), sides[2], run.count)
        else:
            stage_rows(
                corner(target, 0, left),
                matrix_at(plane + run.first * x.strides[3], x.strides[2], run.step * x.strides[3], x.kind),
                first[2], sides[2], x.shape[2], run.count, job.edge, job.fill,
            )
        left += run.count


cdef void widen_extremes(const Stencil* job, char* box, Py_ssize_t size) noexcept nogil:
    """After each pass, an item is the extreme of four times as many."""
    cdef Taps taps = job.taps
    cdef Py_ssize_t offsets[4]
    cdef Py_ssize_t i, step = job.fourfold_step
    taps.count, taps.offsets = 4, &offsets[0]
    for _ in range(job.fourfolds):
        for i in range(4):
            offsets[i] = i * step
        size -= 3 * step
        exact().combine[<int>job.compute](box, box, size, &taps, NULL)
        step *= 4


cdef Status combine_tile(void* shared, Py_ssize_t index) noexcept nogil:
    cdef const Stencil* job = <Stencil*>shared
    cdef const View* x = &job.source
    cdef const View* y = &job.target
    cdef Py_ssize_t first[4]
    cdef Py_ssize_t sides[4]
    cdef Py_ssize_t reach[4]
    cdef Py_ssize_t i, j, outer, inner, across, run_bytes = size_of(job.compute), halo_bytes = 0
    cdef char* box = thread_scratch()
    cdef char* target = y.data
    cdef int axis
    if box == NULL:
        return NO_MEMORY
    cdef char* results = box + job.box_bytes
    for axis in range(3, -1, -1):
        across = ceil_div(y.shape[axis], job.tile[axis])
        first[axis] = index % across * job.tile[axis]
        index //= across
        sides[axis] = min(job.tile[axis], y.shape[axis] - first[axis])
        target += first[axis] * y.strides[axis]
        run_bytes += (sides[axis] - 1) * job.strides[axis]
        halo_bytes += job.halo[axis] * job.strides[axis]
        first[axis] -= job.before[axis]
        reach[axis] = sides[axis] + job.halo[axis]
    for i in range(reach[0]):
        outer = index_within(first[0] + i, x.shape[0], job.edge)
        for j in range(reach[1]):
            inner = index_within(first[1] + j, x.shape[1], job.edge)
            stage_plane(
                job, box + i * job.strides[0] + j * job.strides[1],
                x.data + outer * x.strides[0] + inner * x.strides[1] if min(outer, inner) >= 0 else NULL, first, reach,
            )
    widen_extremes(job, box, run_bytes + halo_bytes)
    exact().combine[<int>job.compute](results, box, run_bytes, &job.taps, results + job.box_bytes)
    for i in range(sides[0]):
        for j in range(sides[1]):
            copy_matrix(
                matrix_at(target + i * y.strides[0] + j * y.strides[1], y.strides[2], y.strides[3], y.kind),
                matrix_at(
                    results + i * job.strides[0] + j * job.strides[1], job.strides[2], job.strides[3], job.compute
                ),
                sides[2], sides[3],
            )
    return OK


def combine(op, ndarray source not None, ndarray target not None, tiling, before, taps, ndarray offsets not None):
    """`tiling` and `taps` are as stencils.py has them. The offsets are in bytes of the box."""
    cdef double started = start_time()
    cdef Stencil job
    cdef ndarray fill = taps.fill, weights = taps.weights, exchanges = taps.exchanges
    cdef Py_ssize_t tiles = 1
    cdef Status status
    cdef int axis
    job.source, job.target = view_of(source), view_of(target)
    job.before, job.halo, job.tile, job.strides = before, tiling.halo, tiling.tile, tiling.strides
    job.box_bytes, job.compute, job.edge, job.fill = tiling.box_bytes, kind_of(fill), taps.edge, fill.data
    job.fourfolds, job.fourfold_step = taps.fourfolds, 0
    for axis in range(4):
        tiles *= ceil_div(job.target.shape[axis], job.tile[axis])
        job.fourfold_step = job.strides[axis] if job.halo[axis] else job.fourfold_step
    job.taps.combining, job.taps.count, job.taps.row = taps.combining, offsets.shape[0], taps.row
    job.taps.offsets, job.taps.start, job.taps.rank = <Py_ssize_t*>offsets.data, taps.start, taps.rank
    job.taps.weights = NULL if weights is None else <double*>weights.data
    job.taps.exchanges = NULL if exchanges is None else <int32_t*>exchanges.data
    job.taps.exchange_count = 0 if exchanges is None else exchanges.shape[0]
    invariant(2 * job.box_bytes + (job.taps.combining == RANKED) * job.taps.count * STRIP_BYTES <= ROOM_BYTES)
    cdef double work = size_of(job.compute) / 4.0 * (ITEM_WORK + 2 * job.taps.count + 4 * job.taps.exchange_count)
    work *= item_count(&job.target)
    # Where the original keeps the GIL, so do we if the call is shorter than the wait to get it back.
    cdef bint keeps_gil = taps.keeps_gil and work < tuned.longest_work_with_gil
    state = release_gil_for_work(0 if keeps_gil else work)
    status = run_tasks(combine_tile, &job, tiles, threads_for(work, tuned.min_parallel_work))
    retake_gil(state)
    finish(op, status, "stencil", "each lane takes a neighbouring result", source, started)
