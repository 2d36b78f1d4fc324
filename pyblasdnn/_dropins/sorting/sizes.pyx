"""Which sorts are large enough to attempt: those that repay the team, and many short lines."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._dropins.interceptor cimport SizeTest, Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    axis_among, bytes_in, item_bytes, items_in, length_along, rank_of, stride_along,
)
from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.sorting import tuned

cnp.import_array()

cdef Tuned longest_sorted_by_network = tuned.longest_sorted_by_network
cdef Tuned min_dropin_one_line_sort_bytes = tuned.min_dropin_one_line_sort_bytes
cdef Tuned min_dropin_repetitive_sort_items = tuned.min_dropin_repetitive_sort_items
cdef Tuned min_dropin_selected_items = tuned.min_dropin_selected_items
cdef Tuned min_dropin_shared_sort_items = tuned.min_dropin_shared_sort_items
cdef Tuned min_dropin_sorted_items = tuned.min_dropin_sorted_items


cdef enum:
    SAMPLED_PAIRS = 32
    MOST_REPEATS = 3


cdef bint seems_repetitive(PyObject* a, int axis) noexcept:
    """Whether several of a few items are equal. They are pairs of neighbours along the axis."""
    cdef uint64_t sample[2 * SAMPLED_PAIRS]
    cdef uint64_t state = 1
    cdef Py_ssize_t size = min(item_bytes(a), 8)
    cdef Py_ssize_t repeats = 0
    cdef Py_ssize_t room, i, j
    cdef int each, is_repeat
    cdef char* item
    memset(sample, 0, sizeof(sample))
    for i in range(SAMPLED_PAIRS):
        item = (<ndarray>a).data
        for each in range(rank_of(a)):
            state = state * 6364136223846793005ULL + 1
            room = length_along(a, each) - (each == axis)
            item += <Py_ssize_t>((state >> 32) * <uint64_t>room >> 32) * stride_along(a, each)
        memcpy(&sample[2 * i], item, size)
        memcpy(&sample[2 * i + 1], item + stride_along(a, axis), size)
    for i in range(1, 2 * SAMPLED_PAIRS):
        is_repeat = 0
        for j in range(i):
            is_repeat |= sample[j] == sample[i]
        repeats += is_repeat
        if repeats > MOST_REPEATS:
            return True
    return False


cdef bint has_short_lines(PyObject* a, int axis) noexcept:
    return axis >= 0 and length_along(a, axis) <= longest_sorted_by_network.value // 2


cdef bint is_large_for(PyObject* a, int axis, Py_ssize_t least_in_long_lines) noexcept:
    """Whether there are items enough. Short lines need fewer."""
    cdef Py_ssize_t items = items_in(a)
    return items >= least_in_long_lines or has_short_lines(a, axis)


cdef bint is_large_selection(
    const Sizing* sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of a partition, a median or a quantile."""
    if items_in(a) < max(2, min_dropin_sorted_items.value):
        return False
    cdef int axis = axis_among(a, rest, count, sizing.argument, -1)
    return is_large_for(a, axis, min_dropin_selected_items.value)


cdef bint is_large_sort(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of a sort.

    NumPy sorts repeated values many times as fast as distinct ones, so it takes more of those.
    """
    if items_in(a) < max(2, min_dropin_sorted_items.value):
        return False
    cdef int axis = axis_among(a, rest, count, 0, -1)
    if not is_large_for(a, axis, min_dropin_shared_sort_items.value):
        return False
    if axis < 0 or length_along(a, axis) < 2 or has_short_lines(a, axis) or item_bytes(a) < 2:
        return True
    if min_dropin_repetitive_sort_items.value == 0:
        return True
    if items_in(a) == length_along(a, axis):
        # One line is cut by NumPy's partition, which stalls on a repeated pivot. So no number of
        # those is enough.
        return bytes_in(a) >= min_dropin_one_line_sort_bytes.value and not seems_repetitive(a, axis)
    return items_in(a) >= min_dropin_repetitive_sort_items.value or not seems_repetitive(a, axis)


def is_repetitive(ndarray line not None):
    """Whether a vector seems to repeat many of its values."""
    return line.shape[0] > 1 and seems_repetitive(<PyObject*>line, 0)


def selection_size(Py_ssize_t axis_place):
    """Return the size test of a selection with so many arguments between its array and its axis."""
    cdef SizeTest test = size_test(
        is_large_selection, [min_dropin_sorted_items, min_dropin_selected_items]
    )
    test.sizing.argument = axis_place
    return test


SORT_SIZE = size_test(
    is_large_sort,
    [
        min_dropin_sorted_items,
        min_dropin_shared_sort_items,
        min_dropin_repetitive_sort_items,
        min_dropin_one_line_sort_bytes,
    ],
)
