# An attempt at `bincount`. Each thread counts in bins of its own. Weights are added in order, by one.


cdef enum:
    COUNTED_ITEMS = 16 * BLOCK
    MOST_BINS = 1 << 30

cdef struct Counting:
    Matrix bins, weights  # rows; there may be no weights
    Py_ssize_t n, length, pitch
    char* totals
    int64_t* others  # of each member but the first


cdef Status count_some(void* shared, Py_ssize_t task) noexcept nogil:
    cdef const Counting* job = <Counting*>shared
    cdef int64_t staged[BLOCK]
    cdef double staged_weights[BLOCK]
    cdef int64_t* counts = (
        job.others + (team_member() - 1) * job.pitch if job.others and team_member() else <int64_t*>job.totals
    )
    cdef double* sums = <double*>job.totals
    cdef Py_ssize_t at = task * COUNTED_ITEMS, stop = min(at + COUNTED_ITEMS, job.n), i, n
    cdef uint64_t place, last = job.length - 1  # another thread may change a bin meanwhile
    cdef const uint64_t* bins
    cdef const double* weights
    while at < stop:
        n = min(stop - at, BLOCK)
        bins = <uint64_t*>as_dense(staged, KIND_I64, corner(job.bins, 0, at), 1, n)
        if job.weights.data:
            weights = <double*>as_dense(staged_weights, KIND_F64, corner(job.weights, 0, at), 1, n)
            for i in range(n):
                place = bins[i]
                sums[min(place, last)] += weights[i]
        else:
            for i in range(n):
                place = bins[i]
                counts[min(place, last)] += 1
        at += n
    return OK


cdef uint64_t highest_bin(ndarray x) noexcept:
    """Or more than any, if one is negative."""
    cdef View view = view_of(x)
    cdef Call call = new_call(AUTO)
    cdef uint64_t highest = 0
    cdef bint is_signed = x.descr.kind == b"i"
    view.kind = <Kind>(view.kind + (is_signed or view.kind == KIND_BOOL) + (view.kind == KIND_BOOL))  # unsigned
    state = release_gil_for_search(item_count(&view) * view.itemsize)
    cdef Status status = reduce_axes(<char*>&highest, view.kind, &view, ALL_AXES, MAXIMUM, False, &call)
    retake_gil(state)
    return MOST_BINS if status != OK or (is_signed and highest >> 8 * view.itemsize - 1) else highest


def bincount(x, /, weights=None, minlength=0):
    cdef double started = start_time()
    cdef Counting job
    cdef ndarray others = None
    for operand in (x,) if weights is None else (x, weights):
        reason = unfit_operand(operand) or unfit_source(operand)
        if reason is not None:
            return reason
        if operand.ndim != 1 or len(operand) != len(x):
            return Declined.SHAPES
    if not KIND_I8 <= kind_of(x) < KIND_U64 or not (weights is None or can_convert(kind_of(weights), KIND_F64)):
        return Declined.DTYPE
    cdef uint64_t highest = highest_bin(x)
    if not is_integer(minlength) or not 0 <= minlength < MOST_BINS or highest >= MOST_BINS:
        return Declined.ARGUMENTS
    job.n, job.length, job.bins, job.others = len(x), highest + 1, run_of(x), NULL
    job.weights = matrix_at(NULL, 0, 0, KIND_F64) if weights is None else run_of(weights)
    cdef ndarray result = np.zeros(max(job.length, minlength), np.intp if weights is None else np.float64)
    job.totals, job.pitch = result.data, round_up(job.length, 8) + 8
    cdef int threads = 1 if weights is not None else min(
        threads_for_bytes(8.0 * job.n), 1 + min(job.n // 8, tuned.piece_bytes // 8) // job.pitch
    )
    if threads > 1:
        others = np.empty((threads - 1, job.pitch), np.intp)  # `zeros` would let go of the GIL
        memset(others.data, 0, cnp.PyArray_NBYTES(others))
        job.others = <int64_t*>others.data
    state = release_gil_for_bytes(8.0 * job.n)
    run_tasks(count_some, &job, ceil_div(job.n, COUNTED_ITEMS), threads)
    retake_gil(state)
    cdef Py_ssize_t i, member
    for member in range(threads - 1):
        for i in range(job.length):
            (<int64_t*>job.totals)[i] += job.others[member * job.pitch + i]
    if weights is not None and may_hold_nan(result[:job.length]) and not are_nans_alike(weights):
        return Declined.SPECIAL_VALUES
    take_flags()
    return taken(result, "bincount", "count", "the range is found in vectors", x, started)
