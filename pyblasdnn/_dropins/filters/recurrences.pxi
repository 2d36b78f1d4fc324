# Filters in which each result needs the one before. A group of lines is staged side by side, one in each lane.


cdef enum:
    SHORT_LINE_PARTS = 8

cdef struct Recurring:
    View source, target
    Place along
    Py_ssize_t length, before, halo, width
    Kind compute
    Edge edge
    char* fill
    Recurrence filter
    char* state  # NULL for zeros. It and the target are then in C order, and differ only in the length of a line.


cdef Matrix state_of(const Recurring* job, const Group* group) noexcept nogil:
    cdef Py_ssize_t step = job.along.target
    cdef Py_ssize_t places[2]
    cdef int i
    for i in range(2):
        places[i] = group.first.target + i * group.step.target
        places[i] = places[i] // (job.length * step) * job.filter.order * step + places[i] % step
    return matrix_at(job.state + places[0], step, places[1] - places[0], job.compute)


cdef Status recur_on_group(void* shared, const Group* group) noexcept nogil:
    cdef const Recurring* job = <Recurring*>shared
    cdef Py_ssize_t vector = exact().vector_bytes, pitch = round_up(group.count * size_of(job.compute), vector)
    cdef bint has_state = job.filter.recursion >= SECTIONS
    cdef Py_ssize_t chunk = max(1, tuned.recurrence_chunk_bytes // pitch) if has_state else job.length
    cdef Py_ssize_t top = 0, rows, at
    cdef Matrix state = matrix_at(thread_scratch(), pitch, size_of(job.compute), job.compute)
    if state.data == NULL:
        return NO_MEMORY
    cdef Matrix items = corner(state, job.filter.order if has_state else 0, 0)
    cdef Matrix source = matrix_at(
        job.source.data + group.first.source, job.along.source, group.step.source, job.source.kind
    )
    cdef Matrix target = matrix_at(
        job.target.data + group.first.target, job.along.target, group.step.target, job.target.kind
    )
    memset(state.data, 0, items.data - state.data)
    if pitch > group.count * size_of(job.compute):  # idle lanes would hold anything, and subnormal numbers are slow
        memset(items.data, 0, (min(chunk, job.length) + job.halo) * pitch)
    if job.state:
        copy_matrix(state, state_of(job, group), job.filter.order, group.count)
    while top < job.length:
        rows = min(chunk, job.length - top)
        stage_rows(items, source, top - job.before, rows + job.halo, job.length, group.count, job.edge, job.fill)
        for at in range(pitch // vector):
            exact().recur[<int>job.compute](
                items.data + at * vector, rows, pitch, state.data + at * vector, &job.filter
            )
        copy_matrix(corner(target, top, 0), items, rows, group.count)
        top += rows
    if job.state:
        copy_matrix(state_of(job, group), state, job.filter.order, group.count)
    return OK


def recur(
    op, ndarray source not None, ndarray target not None, int axis, Recursion recursion, Py_ssize_t order,
    ndarray coefficients not None, ndarray fill not None, Edge edge=CONSTANT, Py_ssize_t before=0, ndarray state=None,
):
    """The fill has the dtype to compute in. The target may be the source."""
    cdef double started = start_time()
    cdef Recurring job
    cdef Lines lines
    cdef Status status
    job.source, job.target, job.compute = view_of(source), view_of(target), kind_of(fill)
    job.along, job.length = Place(job.source.strides[axis], job.target.strides[axis]), job.source.shape[axis]
    job.before, job.halo = before, order - 1 if recursion == RUNNING_MEAN else 0
    job.edge, job.fill, job.state = edge, fill.data, NULL if state is None else state.data
    job.filter = Recurrence(recursion, order, <double*>coefficients.data)
    cdef Py_ssize_t vector = exact().vector_bytes, vectors = 1, lanes = vector // size_of(job.compute)
    lines_along(&lines, &job.source, &job.target, axis)
    end_with_a_long_axis(&lines, lanes)
    cdef int threads = threads_for(4.0 * ITEM_WORK * item_count(&job.source), tuned.min_parallel_work)
    cdef Py_ssize_t held = order + (0 if recursion >= SECTIONS else job.length)
    if lines.steps[lines.ndim - 1].source == job.source.itemsize or recursion >= SECTIONS:
        vectors = min(
            STRIP_BYTES // vector, tuned.recurrence_group_bytes // (held * vector), lines.count // (lanes * threads)
        )
    if SHORT_LINE_PARTS * (order + job.length) * vector <= tuned.recurrence_chunk_bytes:
        # Staging a group of short lines would mostly be its start.
        vectors = min(tuned.recurrence_chunk_bytes // ((order + job.length) * vector), lines.count // (lanes * threads))
    invariant(held * vector + tuned.recurrence_chunk_bytes <= ROOM_BYTES)
    with nogil:
        status = for_each_group(&lines, max(1, vectors) * lanes, recur_on_group, &job, threads)
    finish(op, status, "recurrence", "each lane takes a line", source, started)
