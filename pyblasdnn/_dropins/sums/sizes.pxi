# Which reductions are large enough to attempt.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: longest_integer_scan_row, longest_picked_down, longest_picked_row,
#   longest_placed_across, longest_truth_row, min_dropin_any_sum_items, min_dropin_extreme_items,
#   min_dropin_integer_scan_bytes, min_dropin_placed_items, min_dropin_row_place_bytes,
#   min_dropin_scanned_items, min_dropin_strided_sum_bytes, min_dropin_sum_items,
#   min_dropin_truth_bytes, min_dropin_truth_items, min_dropin_whole_extreme_bytes,
#   min_dropin_whole_place_bytes

cimport numpy as cnp
from cpython.object cimport PyObject

from pyblasdnn._dropins.interceptor cimport Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    axis_among, bytes_in, is_contiguous, is_f_contiguous, is_list_or_tuple, item_bytes, items_in,
    length_along, length_of, rank_of, stride_along, type_number,
)
from pyblasdnn._runtime.team cimport team_size


cdef inline bint repays_threads(PyObject* a, Py_ssize_t least_bytes) noexcept:
    """Whether the team gains on a call that NumPy does as fast as one thread of ours."""
    return bytes_in(a) >= least_bytes and (least_bytes == 0 or team_size() > 1)


cdef inline bint is_long_row(PyObject* a, int axis, Py_ssize_t longest_short) noexcept:
    """Whether the axis is contiguous, and longer than that."""
    return stride_along(a, axis) == item_bytes(a) and length_along(a, axis) > longest_short


cdef inline int inner_axis(PyObject* a) noexcept:
    return 0 if is_f_contiguous(a) else rank_of(a) - 1


cdef inline bint names_all_axes(PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """Whether a reduction with these further arguments seems to be of the whole array."""
    if rank_of(a) == 1:
        return True
    if count == 0:
        return False
    if is_list_or_tuple(rest[0]):
        return length_of(rest[0]) == rank_of(a)
    return rest[0] == <PyObject*>None


cdef bint is_large_sum(
    const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count
) noexcept:
    """The size test of sums, products and means."""
    cdef Py_ssize_t items = items_in(a)
    if items < 2:
        return False
    if rank_of(a) == 1 and not is_contiguous(a) and type_number(a) >= cnp.NPY_FLOAT:
        # Staging it costs what our vectors gain.
        return bytes_in(a) >= min_dropin_strided_sum_bytes.value
    if items < min_dropin_sum_items.value:
        return False
    return items >= min_dropin_any_sum_items.value or (rank_of(a) > 1 and is_contiguous(a))


cdef bint is_large_extreme(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of maxima and minima."""
    if items_in(a) < max(min_dropin_extreme_items.value, 2) or type_number(a) == cnp.NPY_BOOL:
        return False
    cdef bint has_floats = type_number(a) >= cnp.NPY_FLOAT
    cdef int axis = axis_among(a, rest, count, 0, 0)
    cdef bint only_threads_gain
    if names_all_axes(a, rest, count):
        only_threads_gain = is_contiguous(a)
    else:
        only_threads_gain = (
            has_floats and axis >= 0 and is_long_row(a, axis, longest_picked_row.value)
        )
    if only_threads_gain:
        return repays_threads(a, min_dropin_whole_extreme_bytes.value)
    # Down long rows, or over several axes, NumPy has vectors too, and need not look for odd NaNs.
    if has_floats and is_long_row(a, inner_axis(a), longest_picked_down.value):
        return repays_threads(a, min_dropin_whole_extreme_bytes.value)
    return True


cdef bint is_large_place(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `argmax` and `argmin`. Along long contiguous rows, only threads gain."""
    if items_in(a) < max(min_dropin_placed_items.value, 2):
        return False
    cdef int axis = axis_among(a, rest, count, 0, rank_of(a))
    if axis < 0 or rank_of(a) == 1:
        return bytes_in(a) >= min_dropin_whole_place_bytes.value
    if is_long_row(a, axis, longest_placed_across.value):
        return bytes_in(a) >= min_dropin_row_place_bytes.value
    return True


cdef bint is_large_truth(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `any` and `all`.

    Along a long row NumPy stops at the first item that decides, and down long rows it has vectors
    too.
    """
    if items_in(a) < max(min_dropin_truth_items.value, 2) or type_number(a) != cnp.NPY_BOOL:
        return False
    if rank_of(a) == 1 or (count and rest[0] == <PyObject*>None):
        return False
    if length_along(a, inner_axis(a)) <= longest_truth_row.value:
        return True
    cdef int axis = axis_among(a, rest, count, 0, 0)
    return axis != inner_axis(a) and bytes_in(a) >= min_dropin_truth_bytes.value


cdef bint is_large_scan(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `accumulate`.

    NumPy adds a long row of int64 as fast as one thread of ours.
    """
    if items_in(a) < max(min_dropin_scanned_items.value, 2):
        return False
    cdef int axis = axis_among(a, rest, count, 0, 0)
    if (
        type_number(a) == cnp.NPY_INT64
        and axis >= 0
        and is_long_row(a, axis, longest_integer_scan_row.value)
    ):
        return repays_threads(a, min_dropin_integer_scan_bytes.value)
    return True


SUM_SIZE = size_test(
    is_large_sum, [min_dropin_sum_items, min_dropin_any_sum_items, min_dropin_strided_sum_bytes]
)
EXTREME_SIZE = size_test(
    is_large_extreme, [min_dropin_extreme_items, min_dropin_whole_extreme_bytes]
)
PLACE_SIZE = size_test(
    is_large_place,
    [min_dropin_placed_items, min_dropin_row_place_bytes, min_dropin_whole_place_bytes],
)
TRUTH_SIZE = size_test(is_large_truth, [min_dropin_truth_items, min_dropin_truth_bytes])
SCAN_SIZE = size_test(is_large_scan, [min_dropin_scanned_items, min_dropin_integer_scan_bytes])
