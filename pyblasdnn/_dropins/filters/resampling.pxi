# upfirdn. A line is cut into blocks after which its phases repeat, and each lane takes a block.


cdef struct Resampling:
    View source, target
    Lines lines
    Place along
    Py_ssize_t inputs, outputs  # in a line
    Py_ssize_t up, down, advance, period  # a block moves on by `advance` inputs, and has `period` outputs
    Py_ssize_t chunks
    Taps taps


cdef Status resample_chunk(void* shared, Py_ssize_t index) noexcept nogil:
    cdef const Resampling* job = <Resampling*>shared
    cdef Kind kind = job.source.kind
    cdef Py_ssize_t size = size_of(kind), lanes = STRIP_BYTES // size, rows = job.advance + job.taps.count - 1, r
    cdef Py_ssize_t first = index % job.chunks * lanes * job.advance - (job.taps.count - 1), step = job.along.source
    cdef Py_ssize_t written = index % job.chunks * lanes * job.period, span = (lanes - 1) * job.advance + rows
    cdef Matrix staged = dense_matrix(thread_scratch(), lanes, kind)
    cdef Taps taps = job.taps
    cdef Cursor cursor
    cdef double zero = 0
    if staged.data == NULL:
        return NO_MEMORY
    cdef Matrix results = corner(staged, rows, 0), line = dense_matrix(corner(results, job.period, 0).data, 1, kind)
    seek(&cursor, &job.lines, index // job.chunks)
    cdef char* start = job.source.data + cursor.place.source
    if first < 0 or first + span > job.inputs:
        stage_rows(line, matrix_at(start, step, size, kind), first, span, job.inputs, 1, CONSTANT, <char*>&zero)
        start, step, first = line.data, size, 0
    copy_matrix(staged, matrix_at(start + first * step, step, job.advance * step, kind), rows, lanes)
    for r in range(job.period):
        taps.weights = job.taps.weights + r * job.down % job.up * taps.count
        exact().combine[<int>kind](
            corner(results, r, 0).data, corner(staged, r * job.down // job.up, 0).data, STRIP_BYTES, &taps, NULL
        )
    step = job.along.target
    cdef Matrix target = matrix_at(
        job.target.data + cursor.place.target + written * step, step, job.period * step, kind
    )
    cdef Py_ssize_t whole = min(lanes, (job.outputs - written) // job.period)
    cdef Py_ssize_t rest = (job.outputs - written) % job.period
    if whole:
        copy_matrix(target, results, job.period, whole)
    if whole < lanes and rest:
        copy_matrix(corner(target, 0, whole), corner(results, 0, whole), rest, 1)
    return OK


def resample(
    op, ndarray source not None, ndarray target not None, int axis, ndarray weights not None, Py_ssize_t up,
    Py_ssize_t down, Py_ssize_t advance, ndarray offsets not None,
):
    """The weights are float64, phase after phase. The offsets are a strip apart, one for each weight of a phase."""
    cdef double started = start_time()
    cdef Resampling job
    cdef Status status
    job.source, job.target = view_of(source), view_of(target)
    job.along = Place(job.source.strides[axis], job.target.strides[axis])
    job.inputs, job.outputs = job.source.shape[axis], job.target.shape[axis]
    job.up, job.down, job.advance, job.period = up, down, advance, advance * up // down
    job.chunks = ceil_div(job.outputs, STRIP_BYTES // job.source.itemsize * job.period)
    job.taps = Taps(WEIGHED, offsets.shape[0], 0, <Py_ssize_t*>offsets.data, <double*>weights.data, 0, NULL, 0, 0)
    lines_along(&job.lines, &job.source, &job.target, axis)
    cdef double work = (ITEM_WORK + 2.0 * job.taps.count) * item_count(&job.target)
    with nogil:
        status = run_tasks(
            resample_chunk, &job, job.lines.count * job.chunks, threads_for(work, tuned.min_parallel_work)
        )
    finish(op, status, "polyphase", "each lane takes a block of the line", source, started)
