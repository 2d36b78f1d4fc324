"""Which sets of points are large enough to attempt."""

cimport numpy as cnp
from cpython.object cimport PyObject

from pyblasdnn._backends.native.distances cimport DISTANCE_ROWS
from pyblasdnn._backends.native.kernels cimport STRIP_BYTES
from pyblasdnn._dropins.interceptor cimport Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport items_in, length_along, rank_of
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport round_up

from pyblasdnn._dropins.distances import tuned

cnp.import_array()

cdef Tuned min_dropin_distance_points = tuned.min_dropin_distance_points
cdef Tuned min_dropin_distance_useful_percent = tuned.min_dropin_distance_useful_percent
cdef Tuned min_dropin_distance_work = tuned.min_dropin_distance_work


cdef enum:
    PAIR_WORK = 4
    STAGING_WORK = 8  # staging a point takes as long as computing this many pairs
    MANY_FEATURES = 16  # with fewer, SciPy's time goes into starting on each pair


cdef bint fills_lanes(Py_ssize_t m, Py_ssize_t n, double pairs) noexcept:
    """Whether enough of the pairs that we compute are wanted.

    Points are padded to whole strips, and staged.
    """
    cdef Py_ssize_t padded_m = round_up(m, DISTANCE_ROWS)
    cdef Py_ssize_t padded_n = round_up(n, STRIP_BYTES // 8)
    cdef double computed = pairs * padded_m / m * padded_n / n + STAGING_WORK * (m + padded_n)
    return 100 * pairs >= min_dropin_distance_useful_percent.value * computed


cdef bint has_many_pairs(
    const Sizing* _sizing, PyObject* _callee, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `cdist`, which has two sets of points, and of `pdist`."""
    if count == 0 or items_in(rest[0]) == 0 or rank_of(rest[0]) != 2:
        return False
    cdef bint has_two_sets = count > 1 and items_in(rest[1]) and rank_of(rest[1]) == 2
    cdef Py_ssize_t m = length_along(rest[0], 0)
    cdef Py_ssize_t depth = length_along(rest[0], 1)
    cdef Py_ssize_t n = length_along(rest[1], 0) if has_two_sets else max(1, m // 2)
    cdef double pairs = <double>m * n
    if (
        min(m, n) < min_dropin_distance_points.value
        or pairs * (depth + PAIR_WORK) < min_dropin_distance_work.value
    ):
        return False
    return depth < MANY_FEATURES or fills_lanes(m, n, pairs)


PAIRS_SIZE = size_test(has_many_pairs, [min_dropin_distance_work, min_dropin_distance_points])
