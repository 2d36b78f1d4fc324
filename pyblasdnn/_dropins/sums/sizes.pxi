# Which reductions are large enough to attempt.


cdef inline bint repays_threads(PyObject* a, Py_ssize_t least_bytes) noexcept:
    """For a call that NumPy does as fast as one thread of ours."""
    return bytes_in(a) >= least_bytes and (least_bytes == 0 or team_size() > 1)


cdef bint is_large_sum(const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count) noexcept:
    cdef Py_ssize_t items = items_in(a)
    if items and rank_of(a) == 1 and not is_contiguous(a) and type_number(a) >= cnp.NPY_FLOAT:
        return bytes_in(a) >= max(tuned.min_dropin_whole_extreme_bytes, 16)  # staging it costs what our vectors gain
    return items >= max(tuned.min_dropin_sum_items, 2) and (
        items >= tuned.min_dropin_any_sum_items or (rank_of(a) > 1 and is_contiguous(a))
    )


cdef bint is_large_extreme(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    if items_in(a) < max(tuned.min_dropin_extreme_items, 2) or type_number(a) == cnp.NPY_BOOL:
        return False
    cdef bint is_whole = rank_of(a) == 1 or (count > 0 and (
        rest[0] == <PyObject*>None or (is_list_or_tuple(rest[0]) and length_of(rest[0]) == rank_of(a))
    ))
    cdef int axis = axis_among(a, rest, count, 0, 0)
    cdef bint only_threads_gain = is_contiguous(a) if is_whole else (
        axis >= 0 and type_number(a) >= cnp.NPY_FLOAT and is_long_row(a, axis, tuned.longest_picked_row)
    )
    if only_threads_gain:
        return repays_threads(a, tuned.min_dropin_whole_extreme_bytes)
    # Down long rows, or over several axes, NumPy has vectors too, and need not look for odd NaNs.
    cdef int inner = 0 if is_f_contiguous(a) else rank_of(a) - 1
    cdef bint is_close = type_number(a) >= cnp.NPY_FLOAT and is_long_row(a, inner, tuned.longest_picked_row // 8)
    return not is_close or repays_threads(a, min(tuned.min_dropin_extreme_items, 1))


cdef inline bint is_long_row(PyObject* a, int axis, Py_ssize_t longest_short) noexcept:
    return stride_along(a, axis) == item_bytes(a) and length_along(a, axis) > longest_short


cdef bint is_large_place(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """Along long contiguous rows, only threads gain."""
    if items_in(a) < max(tuned.min_dropin_placed_items, 2):
        return False
    cdef int axis = axis_among(a, rest, count, 0, rank_of(a))
    if axis < 0 or rank_of(a) == 1:
        return bytes_in(a) >= 2 * tuned.min_dropin_whole_extreme_bytes
    if is_long_row(a, axis, tuned.longest_placed_across):
        return bytes_in(a) >= tuned.min_dropin_whole_extreme_bytes
    return True


cdef bint is_large_truth(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """Along a long row NumPy stops at the first that decides, and down long rows it has vectors too."""
    if items_in(a) < max(tuned.min_dropin_any_sum_items, 2) or rank_of(a) == 1 or type_number(a) != cnp.NPY_BOOL:
        return False
    cdef int axis = axis_among(a, rest, count, 0, 0), inner = 0 if is_f_contiguous(a) else rank_of(a) - 1
    if count and rest[0] == <PyObject*>None:
        return False
    return length_along(a, inner) <= tuned.longest_truth_row or (
        axis != inner and bytes_in(a) >= tuned.min_dropin_whole_extreme_bytes
    )


cdef bint is_large_scan(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """NumPy adds a long row of int64 as fast as one thread of ours."""
    if items_in(a) < max(tuned.min_dropin_scanned_items, 2):
        return False
    cdef int axis = axis_among(a, rest, count, 0, 0)
    return not (
        type_number(a) == cnp.NPY_LONG and axis >= 0 and is_long_row(a, axis, tuned.longest_truth_row)
        and not repays_threads(a, tuned.min_dropin_whole_extreme_bytes)
    )


SCAN_SIZE = size_test(is_large_scan)
PLACE_SIZE = size_test(is_large_place)
TRUTH_SIZE = size_test(is_large_truth)
SUM_SIZE = size_test(is_large_sum)
EXTREME_SIZE = size_test(is_large_extreme)
