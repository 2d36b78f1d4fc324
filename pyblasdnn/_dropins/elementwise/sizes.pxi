# Which elementwise calls would take NumPy long enough to repay the team.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: cache_bytes_per_nanosecond, half_item_nanoseconds,
#   min_elementwise_condition_items, min_elementwise_items, min_elementwise_iterated_items,
#   min_elementwise_nanoseconds

cimport numpy as cnp
from cpython.object cimport PyObject

from pyblasdnn._dropins.hooks.strided_loops cimport BUFFER_ITEMS
from pyblasdnn._dropins.interceptor cimport SizeTest, Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    is_contiguous, item_bytes, items_in, length_along, rank_of, stride_along, type_number,
)


cdef extern from "numpy/ufuncobject.h":
    """
    #define input_count(ufunc) (((PyUFuncObject *)(ufunc))->nin)
    """
    int input_count(PyObject*)


cdef inline double broadcast_items(PyObject** args, Py_ssize_t count) noexcept:
    """The items of the result that the ndarrays among these arguments broadcast to."""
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
    """Whether its last axes are one run, so long that NumPy reads it without a buffer."""
    cdef Py_ssize_t run = 1
    cdef int axis = rank_of(array) - 1
    while axis >= 0 and stride_along(array, axis) == run * item_bytes(array):
        run *= length_along(array, axis)
        axis -= 1
    return 2 * run >= BUFFER_ITEMS


cdef double BUFFERED_NANOSECONDS = 0.15  # for NumPy to copy an item through its buffer


cdef inline double ufunc_nanoseconds(double cost, PyObject** inputs, Py_ssize_t count) noexcept:
    """A low estimate of NumPy's time, or 0 for a small call.

    `cost` is what the loop takes for each byte of an item, beyond moving it.
    """
    cdef double most_items = 1
    cdef Py_ssize_t i
    for i in range(count):
        most_items *= items_in(inputs[i]) or 1
    if most_items < min_elementwise_items.value:
        return 0

    cdef double items = broadcast_items(inputs, count)
    cdef double read_bytes = 0
    cdef double overhead = 0  # for each item
    cdef Py_ssize_t widest = 1
    cdef Py_ssize_t size
    for i in range(count):
        size = items_in(inputs[i])
        if size <= 1:
            continue
        read_bytes += size * item_bytes(inputs[i])
        widest = max(widest, item_bytes(inputs[i]))
        if size < items or not is_contiguous(inputs[i]):
            if items < min_elementwise_iterated_items.value:
                return 0
            if size < items or not has_long_runs(inputs[i]):
                overhead = max(overhead, BUFFERED_NANOSECONDS)
        if type_number(inputs[i]) == cnp.NPY_FLOAT16:
            overhead = half_item_nanoseconds.value
    cdef double moving = (read_bytes + items * widest) / cache_bytes_per_nanosecond.value
    return moving + items * (overhead + cost * max(widest, 4))


cdef bint is_large_ufunc(
    const Sizing* sizing, PyObject* ufunc, PyObject** rest, Py_ssize_t count
) noexcept:
    cdef int inputs = input_count(ufunc)
    if count < inputs:
        return False
    return ufunc_nanoseconds(sizing.weight, rest, inputs) > min_elementwise_nanoseconds.value


cdef bint is_large_where(
    const Sizing* _sizing, PyObject* condition, PyObject** rest, Py_ssize_t count
) noexcept:
    if count == 0:
        return False
    if items_in(condition) >= max(min_elementwise_condition_items.value, 1):
        return True
    cdef double nanoseconds = ufunc_nanoseconds(0, [condition, rest[0], rest[count - 1]], 3)
    return nanoseconds > min_elementwise_nanoseconds.value


def ufunc_size(double cost):
    """Return the size test of ufuncs that take so many nanoseconds for each byte of an item."""
    cdef SizeTest test = size_test(
        is_large_ufunc,
        [min_elementwise_items, min_elementwise_iterated_items, min_elementwise_nanoseconds],
    )
    test.sizing.weight = cost
    return test


WHERE_SIZE = size_test(
    is_large_where, [min_elementwise_condition_items, min_elementwise_nanoseconds]
)
