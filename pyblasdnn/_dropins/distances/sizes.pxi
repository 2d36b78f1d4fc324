# Which sets of points are large enough to attempt.


cdef enum:
    PAIR_WORK = 4


cdef bint has_many_pairs(const Sizing* _sizing, PyObject* _callee, PyObject** rest, Py_ssize_t count) noexcept:
    if count == 0 or items_in(rest[0]) == 0 or rank_of(rest[0]) != 2:
        return False
    cdef bint has_two_sets = count > 1 and items_in(rest[1]) and rank_of(rest[1]) == 2
    cdef Py_ssize_t m = length_along(rest[0], 0), n = length_along(rest[1], 0) if has_two_sets else m // 2
    return (
        min(m, n) >= tuned.min_dropin_distance_points
        and <double>m * n * (length_along(rest[0], 1) + PAIR_WORK) >= tuned.min_dropin_distance_work
    )


SIZE = size_test(has_many_pairs)
