# `argmax` and `argmin`. Many lines go side by side in vectors, and a long one to NumPy's own loop.


cdef extern from "numpy/arrayobject.h":
    """
    #define place_finder(descr, is_least) \\
        ((void *)((is_least) ? PyDataType_GetArrFuncs(descr)->argmin : PyDataType_GetArrFuncs(descr)->argmax))
    """
    void* place_finder(cnp.dtype, bint is_least)

ctypedef int (*FindPlace)(const void* items, Py_ssize_t n, Py_ssize_t* place, void* array) noexcept nogil

cdef enum:
    LEAST_LINES_ACROSS = 8

cdef struct Placing:
    View source
    char* target
    Py_ssize_t length, step
    bint is_least
    FindPlace find


cdef Status place_across(void* shared, const Group* group) noexcept nogil:
    cdef const Placing* job = <Placing*>shared
    cdef Kind kind = ordered_as(job.source.kind)
    cdef Matrix x = matrix_at(job.source.data + group.first.source, job.step, group.step.source, job.source.kind), part
    cdef Matrix leaders = dense_matrix(thread_scratch(), round_up(group.count, 16) + 16, kind)
    cdef Py_ssize_t top = 0, rows = job.length
    cdef bint is_staged = x.kind != kind or x.col_stride != size_of(kind)
    if leaders.data == NULL:
        return NO_MEMORY
    cdef Matrix places = dense_matrix(
        corner(leaders, 1, 0).data, group.count, KIND_I32 if size_of(kind) == 4 else KIND_I64
    )
    while top < job.length:
        part = corner(x, top, 0)
        if is_staged:
            rows = min(job.length - top, ceil_div(SCANNED_ITEMS, group.count))
            copy_matrix(corner(leaders, 2, 0), part, rows, group.count)
            part = corner(leaders, 2, 0)
        ordering(kind).lead(leaders.data, places.data, part, top, rows, group.count, job.is_least)
        top += rows
    copy_matrix(matrix_at(job.target + group.first.target, 0, group.step.target, KIND_I64), places, 1, group.count)
    return OK


cdef Status place_along(void* shared, const Group* group) noexcept nogil:
    """A strided line is staged in pieces, each behind the leader so far."""
    cdef const Placing* job = <Placing*>shared
    cdef Matrix x = matrix_at(job.source.data + group.first.source, group.step.source, job.step, job.source.kind)
    cdef Py_ssize_t i, done, n, found
    cdef Py_ssize_t* place
    cdef double buffer[SCANNED_ITEMS + 1]
    cdef Matrix staged = dense_matrix(<char*>buffer, SCANNED_ITEMS + 1, x.kind)
    for i in range(group.count):
        place = <Py_ssize_t*>(job.target + group.first.target + i * group.step.target)
        place[0] = done = 0
        if job.step == job.source.itemsize:
            job.find(corner(x, i, 0).data, job.length, place, NULL)
            continue
        while done < job.length:
            n = min(job.length - done, <Py_ssize_t>SCANNED_ITEMS)
            copy_matrix(staged, corner(x, i, place[0]), 1, 1)
            copy_matrix(corner(staged, 0, 1), corner(x, i, done), 1, n)
            job.find(staged.data, n + 1, &found, NULL)
            place[0] = done + found - 1 if found else place[0]
            done += n
    return OK


cdef ndarray places_along(ndarray a, int axis, bint is_least, bint keepdims):
    """None if there is no memory to work in."""
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t stride = 8
    cdef Lines lines
    cdef int i
    cdef Placing job = Placing(
        view_of(a), NULL, a.shape[axis], a.strides[axis], is_least, <FindPlace>place_finder(a.descr, is_least)
    )
    for i in range(a.ndim - 1, -1, -1):
        strides[i] = stride
        stride *= a.shape[i] if i != axis else 1
    for i in range(a.ndim):
        shape[i] = a.shape[i + (i >= axis and i + 1 < a.ndim)] if not keepdims else a.shape[i] if i != axis else 1
    cdef ndarray result = allocate(a.ndim - (not keepdims), shape, NULL, dtype_of(KIND_I64))
    cdef View target = view_at(NULL, a.ndim, KIND_I64, 8, job.source.shape, strides)
    job.target = result.data
    lines_along(&lines, &target, &job.source, axis)  # in the source's order
    for i in range(lines.ndim):
        lines.steps[i] = Place(lines.steps[i].target, lines.steps[i].source)
    cdef bint is_short = job.length <= tuned.longest_placed_across * (1 if job.step == job.source.itemsize else 16)
    if is_short:
        end_with_a_long_axis(&lines, LEAST_LINES_ACROSS)
    cdef int threads = threads_for_bytes(byte_count(&job.source) + 16.0 * lines.count)
    cdef bint goes_across = (
        ordered_as(job.source.kind) != KIND_OTHER and job.length < 2 ** 31
        and lines.shape[lines.ndim - 1] * min(job.source.itemsize, 4) >= 4 * LEAST_LINES_ACROSS
        and (is_short or magnitude(lines.steps[lines.ndim - 1].source) < magnitude(job.step))
    )
    state = release_gil_for_bytes(byte_count(&job.source))
    cdef Status status = for_each_group(
        &lines,
        lines_in_a_group(&lines, job.length, job.step, threads) if goes_across else ceil_div(SCANNED_ITEMS, job.length),
        place_across if goes_across else place_along, &job, threads,
    )
    retake_gil(state)
    take_flags()
    return result if status == OK else None


cdef object place_in_line(ndarray line, bint is_least):
    """Its parts are the rows of a matrix, and then what is left."""
    cdef Py_ssize_t parts = min(len(line), tuned.tasks_per_thread * threads_for_bytes(line.nbytes))
    cdef Py_ssize_t side = len(line) // parts
    places = places_along(line[:parts * side].reshape(parts, side), 1, is_least, False)
    if places is None:
        return None
    candidates = np.concatenate([places + np.arange(0, parts * side, side), np.arange(parts * side, len(line))])
    return candidates[unpatched(np.ndarray.argmin if is_least else np.ndarray.argmax, line[candidates])]


cdef object placed(op, a, axis, out, keepdims, bint is_least):
    cdef double started = start_time()
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    if out is not None or type(axis) is tuple or not axis_bits(axis, a.ndim):
        return Declined.ARGUMENTS
    if kind_of(a) == KIND_F16 or is_complex(kind_of(a)):
        return Declined.DTYPE
    cdef bint is_whole = axis is None or a.ndim == 1
    if kind_of(a) == KIND_BOOL and (is_whole or a.strides[axis] == 1 and a.shape[axis] > tuned.longest_placed_across):
        return Declined.NO_FASTER  # NumPy stops at the first
    if not is_whole:
        result = places_along(a, axis % a.ndim, is_least, keepdims)
    elif keepdims or not (a.ndim == 1 or cnp.PyArray_IS_C_CONTIGUOUS(a)):
        return Declined.ARGUMENTS if keepdims else Declined.LAYOUT
    else:
        result = place_in_line(a.reshape(-1), is_least)
    if result is not None and open_traces:
        record(op, "native", "leaders", 0, "many lines at once, with no transposed copy", (<ndarray>a).descr, started)
    return Declined.NO_MEMORY if result is None else result


def argmax(self, /, axis=None, out=None, *, keepdims=False):
    return placed("argmax", self, axis, out, keepdims, False)


def argmin(self, /, axis=None, out=None, *, keepdims=False):
    return placed("argmin", self, axis, out, keepdims, True)
