# Which reductions are large enough to attempt.


cdef bint is_large_sum(const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count) noexcept:
    cdef Py_ssize_t items = items_in(a)
    return items >= max(tuned.min_dropin_sum_items, 2) and (
        items >= tuned.min_dropin_any_sum_items or (rank_of(a) > 1 and is_contiguous(a))
    )


cdef bint is_large_extreme(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    if items_in(a) < max(tuned.min_dropin_extreme_items, 2) or type_number(a) == cnp.NPY_BOOL:
        return False
    cdef bint is_whole = rank_of(a) == 1 or (count > 0 and rest[0] == <PyObject*>None)
    return not (is_whole and is_contiguous(a)) or bytes_in(a) >= tuned.min_dropin_whole_extreme_bytes


cdef bint is_large_place(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """Along long contiguous rows, only threads gain."""
    if items_in(a) < max(tuned.min_dropin_placed_items, 2):
        return False
    cdef int last = rank_of(a) - 1
    if last == 0 or count == 0 or rest[0] == <PyObject*>None:
        return bytes_in(a) >= 2 * tuned.min_dropin_whole_extreme_bytes
    cdef bint is_last = type(<object>rest[0]) is int and <object>rest[0] in (-1, last)
    return (
        not is_last or length_along(a, last) <= tuned.longest_placed_across or not is_contiguous(a)
        or bytes_in(a) >= tuned.min_dropin_whole_extreme_bytes
    )


cdef bint is_large_truth(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    if items_in(a) < max(tuned.min_dropin_any_sum_items, 2) or rank_of(a) == 1 or (count and rest[0] == <PyObject*>None):
        return False
    return type_number(a) == cnp.NPY_BOOL and (
        length_along(a, rank_of(a) - 1) <= tuned.longest_truth_row or bytes_in(a) >= tuned.min_dropin_whole_extreme_bytes
    )


PLACE_SIZE = size_test(is_large_place)
TRUTH_SIZE = size_test(is_large_truth)
SUM_SIZE = size_test(is_large_sum)
EXTREME_SIZE = size_test(is_large_extreme)
