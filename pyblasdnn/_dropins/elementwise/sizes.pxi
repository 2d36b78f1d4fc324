# Which elementwise calls would take NumPy long enough to repay the team.


cdef extern from "numpy/ufuncobject.h":
    """
    #define input_count(ufunc) (((PyUFuncObject *)(ufunc))->nin)
    """
    int input_count(PyObject*)


cdef inline double broadcast_items(PyObject** args, Py_ssize_t count) noexcept:
    """Of the result that the ndarrays among them broadcast to."""
    cdef double items = 1
    cdef Py_ssize_t i, length
    cdef int from_end = 0
    cdef bint has_more = True
    while has_more:
        from_end += 1
        has_more = False
        length = 1
        for i in range(count):
            if items_in(args[i]) and rank_of(args[i]) >= from_end:
                length = max(length, length_along(args[i], rank_of(args[i]) - from_end))
                has_more = has_more or rank_of(args[i]) > from_end
        items *= length
    return items


cdef inline bint has_long_runs(PyObject* array) noexcept:
    """Its last axes are one run, which NumPy reads as it lies."""
    cdef Py_ssize_t run = 1
    cdef int axis = rank_of(array) - 1
    while axis >= 0 and stride_along(array, axis) == run * item_bytes(array):
        run *= length_along(array, axis)
        axis -= 1
    return 2 * run >= BUFFER_ITEMS


cdef inline double ufunc_nanoseconds(double cost, PyObject** inputs, Py_ssize_t count) noexcept:
    """A low estimate of NumPy's time, or 0 for a small call."""
    cdef double bound = 1, traffic = 0, per_item = 0, items
    cdef Py_ssize_t i, size, widest = 1
    for i in range(count):
        bound *= items_in(inputs[i]) or 1
    if bound < tuned.min_elementwise_items:
        return 0
    items = broadcast_items(inputs, count)
    for i in range(count):
        size = items_in(inputs[i])
        if size <= 1:
            continue
        traffic += size * item_bytes(inputs[i])
        widest = max(widest, item_bytes(inputs[i]))
        if size < items or not is_contiguous(inputs[i]):
            if items < 3 * tuned.min_elementwise_items:
                return 0  # it needs NumPy's iterator, whose first buffer is never shared out
            if size < items or not has_long_runs(inputs[i]):
                per_item = max(per_item, 0.15)
        if type_number(inputs[i]) == cnp.NPY_FLOAT16:
            per_item = 4
    return items * (per_item + cost * max(widest, 4)) + (traffic + items * widest) / tuned.cache_bytes_per_nanosecond


cdef bint is_large_ufunc(const Sizing* sizing, PyObject* ufunc, PyObject** rest, Py_ssize_t count) noexcept:
    return count >= input_count(ufunc) and (
        ufunc_nanoseconds(sizing.weight, rest, input_count(ufunc)) > tuned.min_elementwise_nanoseconds
    )


cdef bint is_large_where(const Sizing* _sizing, PyObject* condition, PyObject** rest, Py_ssize_t count) noexcept:
    return count > 0 and (
        items_in(condition) >= max(tuned.min_elementwise_items, 1)
        or ufunc_nanoseconds(0, [condition, rest[0], rest[count - 1]], 3) > tuned.min_elementwise_nanoseconds
    )


def ufunc_size(double cost):
    cdef SizeTest test = size_test(is_large_ufunc)
    test.sizing.weight = cost
    return test


WHERE_SIZE = size_test(is_large_where)
