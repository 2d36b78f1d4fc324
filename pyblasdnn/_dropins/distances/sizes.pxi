# Which sets of points are large enough to attempt.


cdef enum:
    PAIR_WORK = 4
    STAGING_WORK = 8  # staging a point takes as long as computing this many pairs
    MANY_FEATURES = 16  # with fewer, SciPy's time goes into starting on each pair


cdef bint fills_lanes(Py_ssize_t m, Py_ssize_t n, double pairs) noexcept:
    """Whether enough of the pairs that we compute are wanted. Points are padded to whole strips, and staged."""
    cdef Py_ssize_t padded_m = round_up(m, DISTANCE_ROWS), padded_n = round_up(n, STRIP_BYTES // 8)
    cdef double computed = pairs * padded_m / m * padded_n / n + STAGING_WORK * (m + padded_n)
    return 100 * pairs >= tuned.min_dropin_distance_useful_percent * computed


cdef bint has_many_pairs(const Sizing* _sizing, PyObject* _callee, PyObject** rest, Py_ssize_t count) noexcept:
    if count == 0 or items_in(rest[0]) == 0 or rank_of(rest[0]) != 2:
        return False
    cdef bint has_two_sets = count > 1 and items_in(rest[1]) and rank_of(rest[1]) == 2
    cdef Py_ssize_t m = length_along(rest[0], 0), depth = length_along(rest[0], 1)
    cdef Py_ssize_t n = length_along(rest[1], 0) if has_two_sets else max(1, m // 2)
    cdef double pairs = <double>m * n
    if min(m, n) < tuned.min_dropin_distance_points or pairs * (depth + PAIR_WORK) < tuned.min_dropin_distance_work:
        return False
    return depth < MANY_FEATURES or fills_lanes(m, n, pairs)


SIZE = size_test(has_many_pairs)
