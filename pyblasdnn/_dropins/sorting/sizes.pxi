# Which sorts are large enough to attempt: those that repay the team, and those of many short lines.


cdef enum:
    SAMPLED_PAIRS = 32
    MOST_REPEATS = 3


cdef bint seems_repetitive(PyObject* a, int axis) noexcept:
    """Whether several of a few items are equal. They are taken in pairs, which are neighbours along the axis."""
    cdef uint64_t sample[2 * SAMPLED_PAIRS]
    cdef uint64_t state = 1
    cdef Py_ssize_t size = min(item_bytes(a), 8), room, i, j, repeats = 0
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
    return axis >= 0 and length_along(a, axis) <= tuned.longest_sorted_by_network // 2


cdef bint is_large_selection(const Sizing* sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    cdef Py_ssize_t items = items_in(a)
    if items < max(2, tuned.min_dropin_sorted_items):
        return False
    return items >= tuned.min_dropin_shared_sort_items or has_short_lines(
        a, axis_among(a, rest, count, sizing.argument, -1)
    )


cdef bint is_large_sort(const Sizing* sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """NumPy sorts repeated values in vectors many times as fast as distinct ones, so it takes more of them."""
    if not is_large_selection(sizing, a, rest, count):
        return False
    cdef int axis = axis_among(a, rest, count, sizing.argument, -1)
    if axis < 0 or length_along(a, axis) < 2 or has_short_lines(a, axis) or item_bytes(a) < 2:
        return True
    if tuned.min_dropin_repetitive_sort_items == 0:
        return True
    if items_in(a) == length_along(a, axis):
        # One line is cut by NumPy's partition, which stalls on a repeated pivot. So no number of those is enough.
        return items_in(a) * item_bytes(a) >= tuned.min_dropin_one_line_sort_bytes and not seems_repetitive(a, axis)
    return items_in(a) >= tuned.min_dropin_repetitive_sort_items or not seems_repetitive(a, axis)


def is_repetitive(ndarray line not None):
    return line.shape[0] > 1 and seems_repetitive(<PyObject*>line, 0)


def selection_size(Py_ssize_t axis_place):
    """The size test of a partition or a quantile. `axis_place` counts the arguments between the array and its axis."""
    cdef SizeTest test = size_test(is_large_selection)
    test.sizing.argument = axis_place
    return test


SORT_SIZE = size_test(is_large_sort)
