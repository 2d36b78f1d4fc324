# `any` and `all` of bools along axes, as the maximum and the minimum of their bytes.


cdef object truth(op, ufunc, Reducer reducer, a, axis, dtype, out, keepdims, where):
    cdef double started = start_time()
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t result_shape[MAX_DIMS]
    cdef Py_ssize_t result_strides[MAX_DIMS]
    cdef int order[MAX_DIMS]
    cdef Call call = new_call(AUTO)
    cdef Ordered job
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    cdef View source = view_of(a)
    if source.kind != KIND_BOOL:
        return Declined.DTYPE
    job.source, job.axes, job.total, job.order = &source, axis_bits(axis, source.ndim), KIND_U8, &order[0]
    if not job.axes or out is not None or where is not True or not (dtype is None or dtype is bool or dtype is a.dtype):
        return Declined.ARGUMENTS
    if not runs_as_usual(ufunc):
        return Declined.SETTINGS
    iterator_order(&source, order)
    cdef View planned = lay_out_result(&job, keepdims, strides, result_shape, result_strides)
    cdef int inner = order[source.ndim - 1]
    cdef bint is_along_long_rows = source.shape[inner] > tuned.longest_truth_row and job.axes >> inner & 1
    if item_count(&planned) in (1, item_count(&source)) or is_along_long_rows:
        return Declined.NO_FASTER
    cdef ndarray result = allocate(planned.ndim, result_shape, result_strides, (<ndarray>a).descr)
    if result.ndim > 1 and not can_receive(result, a, job.axes):
        return Declined.LAYOUT
    source.kind = KIND_U8
    state = release_gil_for_bytes(byte_count(&source))
    cdef Status status = reduce_axes(result.data, KIND_U8, &source, job.axes, reducer, False, &call)
    keep_truths(<unsigned char*>result.data, item_count(&planned))
    retake_gil(state)
    conclude(status, &call, op, (<ndarray>a).descr, started)
    return result


cdef void keep_truths(unsigned char* items, Py_ssize_t n) noexcept nogil:
    """A view of other bytes as bools may hold more than 1."""
    cdef unsigned char highest = 0
    cdef Py_ssize_t i
    reducing(MAXIMUM, KIND_U8).rows(<char*>&highest, 1, <char*>items, n, 1, n)
    for i in range(n if highest > 1 else 0):
        items[i] = items[i] != 0


def any_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    if initial is not no_value:
        return Declined.ARGUMENTS
    return truth("any", np.logical_or, MAXIMUM, array, axis, dtype, out, keepdims, where)


def all_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    if initial is not no_value:
        return Declined.ARGUMENTS
    return truth("all", np.logical_and, MINIMUM, array, axis, dtype, out, keepdims, where)
