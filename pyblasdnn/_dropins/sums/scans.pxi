# The `accumulate` of add, multiply, maximum and minimum, which `cumsum` and `cumprod` call.


cdef enum:
    SCANNED_ITEMS = 4096  # stay in L1 between their conversion and their scan
    MOST_LINES_WITH_GIL = 500

cdef struct Scanning:
    View source, target
    Place along
    Py_ssize_t length
    Kind compute
    Running running


cdef Status scan_group(void* shared, const Group* group) noexcept nogil:
    cdef const Scanning* job = <Scanning*>shared
    cdef Matrix x = matrix_at(
        job.source.data + group.first.source, job.along.source, group.step.source, job.source.kind
    )
    cdef Matrix y = matrix_at(
        job.target.data + group.first.target, job.along.target, group.step.target, job.target.kind
    )
    cdef Py_ssize_t top = 0, rows, back
    if x.kind == y.kind:
        ordering(job.compute).scan(y, x, job.length, group.count, job.running)
    while x.kind != y.kind and top < job.length:
        rows, back = min(job.length - top, max(1, SCANNED_ITEMS // group.count)), top > 0
        copy_matrix(corner(y, top, 0), corner(x, top, 0), rows, group.count)
        ordering(job.compute).scan(
            corner(y, top - back, 0), corner(y, top - back, 0), rows + back, group.count, job.running
        )
        top += rows
    return OK


cdef Py_ssize_t lines_in_a_group(const Lines* lines, Py_ssize_t length, Py_ssize_t step, int threads) noexcept nogil:
    """Wide if they lie side by side, so that long runs are read. Otherwise as many as stay in L1."""
    if magnitude(lines.steps[lines.ndim - 1].source) < magnitude(step):
        return round_up(
            even_part(lines.shape[lines.ndim - 1], min(tuned.scanned_width, ceil_div(lines.count, threads))), 16
        )
    return min(round_up(ceil_div(SCANNED_ITEMS, length), 4), ceil_div(lines.count, threads))


cdef object accumulated(op, Reducer reducer, a, axis, dtype, out):
    cdef double started = start_time()
    cdef Scanning job
    cdef Lines lines
    reason = unfit(a, False)
    if reason is not None:
        return reason
    job.source = view_of(a)
    if type(axis) is not int or not axis_bits(axis, job.source.ndim):
        return Declined.ARGUMENTS
    cdef int along = axis % job.source.ndim
    cdef Kind total = total_kind(job.source.kind, dtype, reducer)
    job.compute = KIND_I64 if total == KIND_U64 and not picks(reducer) else total
    if not ordering(job.compute).scan:
        return Declined.DTYPE
    if not runs_as_usual(ufuncs[<int>reducer]):
        return Declined.SETTINGS
    if out is not None and not (is_plain_target(out) and kind_of(out) == total):
        return Declined.OUT
    if out is not None and may_raise_in_cast(job.source.kind, total):
        return Declined.OUT
    cdef ndarray result = allocate_as_iterator([a], NULL, dtype_of(total)) if out is None else out
    job.target = view_of(result)
    cdef bint is_in_place = overlaps(&job.target, &job.source)
    if not has_shape(&job.target, job.source.ndim, job.source.shape) or (
        is_in_place and not (same_place(&job.target, &job.source) and job.source.kind == total)
    ):
        return Declined.OUT
    if is_in_place and not is_integral(total) and may_hold_nan(a):
        return Declined.SPECIAL_VALUES  # after a doubt, NumPy must find its operand as it was
    if picks(reducer) and not is_integral(total):
        _, nans, has_negative_zero = floats_in(a)
        if has_negative_zero or not nans <= {"+"}:
            return Declined.SPECIAL_VALUES
    job.along, job.length = Place(job.source.strides[along], job.target.strides[along]), job.source.shape[along]
    job.running = <Running><int>reducer
    lines_along(&lines, &job.source, &job.target, along)
    cdef int threads = threads_for_bytes(2.0 * byte_count(&job.target))
    take_flags()
    # NumPy keeps the GIL for a few lines. Beside a busy thread, getting it back would take longer than our work.
    if job.source.ndim > 1 and lines.count <= MOST_LINES_WITH_GIL:
        state = release_gil_for_search(byte_count(&job.target))
    else:
        state = release_gil_for_bytes(byte_count(&job.target))
    for_each_group(&lines, lines_in_a_group(&lines, job.length, job.along.source, threads), scan_group, &job, threads)
    retake_gil(state)
    cdef int flags = take_flags()
    if not (picks(reducer) or is_integral(total) or is_in_place):
        nans = floats_in(a)[1] if may_hold_nan(result[(*[slice(None)] * along, -1, ...)]) else set()
        if (flags and job.source.kind != total) or (nans and (flags & FE_INVALID or nans not in ({"+"}, {"-"}))):
            return Declined.SPECIAL_VALUES
    if open_traces:
        record(op, "native", "scan", 0, "several lines at once, each in order", (<ndarray>a).descr, started)
    if flags and not picks(reducer):
        give_errors("accumulate", flags)
    return result


def add_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated("cumsum", TOTAL, array, axis, dtype, out)


def multiply_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated("cumprod", PRODUCT, array, axis, dtype, out)


def maximum_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated("maximum.accumulate", MAXIMUM, array, axis, dtype, out)


def minimum_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated("minimum.accumulate", MINIMUM, array, axis, dtype, out)
