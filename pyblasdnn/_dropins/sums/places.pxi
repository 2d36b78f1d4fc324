# `argmax` and `argmin`. Many lines go side by side in vectors, and a long one to NumPy's own loop.


cdef extern from "numpy/arrayobject.h":
    """
    #define place_finder(descr, is_least) \\
        ((void *)((is_least) ? PyDataType_GetArrFuncs(descr)->argmin : PyDataType_GetArrFuncs(descr)->argmax))
    """
    void* place_finder(cnp.dtype, bint is_least)
    object PyArray_Scalar(void* item, cnp.dtype, PyObject* base)

ctypedef int (*FindPlace)(const void* items, Py_ssize_t n, Py_ssize_t* place, void* array) noexcept nogil

cdef enum:
    LEAST_LINES_ACROSS = 8
    MOST_PARTS = 256

cdef struct Placing:
    View source
    char* target
    Py_ssize_t length, step
    bint is_least
    FindPlace find

# One long line, cut for the team.
cdef struct Parts:
    Placing job
    Py_ssize_t length  # of each part
    Py_ssize_t last_needed  # no part after one with a NaN matters
    Py_ssize_t places[MOST_PARTS]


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


cdef Py_ssize_t place_in_run(const Placing* job, char* first, Py_ssize_t length) noexcept nogil:
    """The index of the first extreme or NaN. A strided run is staged in pieces, each behind the leader so far."""
    cdef Matrix x = matrix_at(first, 0, job.step, job.source.kind)
    cdef Py_ssize_t place = 0, done = 0, n, found
    cdef double buffer[SCANNED_ITEMS + 1]
    cdef Matrix staged = dense_matrix(<char*>buffer, SCANNED_ITEMS + 1, x.kind)
    if job.step == job.source.itemsize:
        job.find(first, length, &place, NULL)
        return place
    while done < length:
        n = min(length - done, <Py_ssize_t>SCANNED_ITEMS)
        copy_matrix(staged, corner(x, 0, place), 1, 1)
        copy_matrix(corner(staged, 0, 1), corner(x, 0, done), 1, n)
        job.find(staged.data, n + 1, &found, NULL)
        if found:
            place = done + found - 1
        done += n
    return place


cdef Status place_along(void* shared, const Group* group) noexcept nogil:
    cdef const Placing* job = <Placing*>shared
    cdef Py_ssize_t i
    cdef Py_ssize_t* place
    for i in range(group.count):
        place = <Py_ssize_t*>(job.target + group.first.target + i * group.step.target)
        place[0] = place_in_run(job, job.source.data + group.first.source + i * group.step.source, job.length)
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


cdef inline bint is_nan_at(const Placing* job, Py_ssize_t place) noexcept nogil:
    cdef char* item = job.source.data + place * job.step
    return is_float_or_double(job.source.kind) and ordering(job.source.kind).has_nan(item, 1)


cdef void place_in_part(Parts* parts, Py_ssize_t part) noexcept nogil:
    cdef const Placing* job = &parts.job
    cdef Py_ssize_t start = part * parts.length
    cdef Py_ssize_t length = min(parts.length, job.length - start)
    parts.places[part] = start + place_in_run(job, job.source.data + start * job.step, length)
    if is_nan_at(job, parts.places[part]):
        parts.last_needed = min(parts.last_needed, part)


cdef Status place_in_later_part(void* shared, Py_ssize_t index) noexcept nogil:
    cdef Parts* parts = <Parts*>shared
    # Threads may race to lower `last_needed`. Each value that it takes is a part with a NaN, so any will do.
    if index + 1 <= parts.last_needed:
        place_in_part(parts, index + 1)
    else:
        parts.places[index + 1] = 0
    return OK


cdef object place_in_line(ndarray a, bint is_least):
    """Search the whole of an array that is evenly spaced. NumPy stops at a NaN, and so must we."""
    cdef Parts parts
    cdef double leaders[MOST_PARTS]
    cdef Py_ssize_t part, size = cnp.PyArray_ITEMSIZE(a), items = cnp.PyArray_SIZE(a)
    cdef Py_ssize_t step = a.strides[0] if a.ndim == 1 else size
    parts.job = Placing(view_of(a), NULL, items, step, is_least, <FindPlace>place_finder(a.descr, is_least))
    parts.length = max(tuned.min_dropin_whole_extreme_bytes // 2 // size, ceil_div(items, MOST_PARTS))
    cdef Py_ssize_t count = ceil_div(items, parts.length)
    parts.last_needed = count - 1
    # Waking the team takes longer than NumPy takes to find an early NaN.
    place_in_part(&parts, 0)
    if parts.last_needed:
        state = release_gil_for_bytes(items * size)
        run_tasks(place_in_later_part, &parts, count - 1, threads_for_bytes(items * size))
        retake_gil(state)
    count = parts.last_needed + 1
    for part in range(count):
        memcpy(<char*>leaders + part * size, a.data + parts.places[part] * step, size)
    parts.job.find(leaders, count, &part, NULL)
    take_flags()
    return PyArray_Scalar(&parts.places[part], dtype_of(KIND_I64), NULL)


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
        result = place_in_line(a, is_least)
    if result is not None and open_traces:
        record(op, "native", "leaders", 0, "many lines at once, with no transposed copy", (<ndarray>a).descr, started)
    return Declined.NO_MEMORY if result is None else result


def argmax(self, /, axis=None, out=None, *, keepdims=False):
    return placed("argmax", self, axis, out, keepdims, False)


def argmin(self, /, axis=None, out=None, *, keepdims=False):
    return placed("argmin", self, axis, out, keepdims, True)
