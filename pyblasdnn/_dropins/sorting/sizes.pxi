# Which sorts are large enough to attempt: those that repay the team, and those of many short lines.


cdef bint is_large_sort(const Sizing* sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    cdef Py_ssize_t items = items_in(a)
    if items < max(2, tuned.min_dropin_sorted_items):
        return False
    cdef int axis = axis_among(a, rest, count, sizing.argument, -1)
    return items >= tuned.min_dropin_shared_sort_items or (
        axis >= 0 and length_along(a, axis) <= tuned.longest_sorted_by_network // 2
    )


def sort_size(Py_ssize_t axis_place):
    """`axis_place` counts the arguments between the array and its axis."""
    cdef SizeTest test = size_test(is_large_sort)
    test.sizing.argument = axis_place
    return test
