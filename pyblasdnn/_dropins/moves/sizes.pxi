# Which joins and copies are large enough to attempt.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: min_dropin_bytes, min_dropin_contiguous_bytes, min_dropin_join_bytes

from cpython.object cimport PyObject

from pyblasdnn._dropins.interceptor cimport SizeTest, Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    ascii_text, bytes_in, entries_of, is_c_contiguous, is_f_contiguous, is_list_or_tuple,
    length_along, length_of, rank_of, stride_along,
)


cdef inline Py_ssize_t bytes_listed(PyObject* arrays) noexcept:
    """Estimate the bytes in a list or tuple of arrays, from the first and the last."""
    if not is_list_or_tuple(arrays) or length_of(arrays) == 0:
        return 0
    cdef Py_ssize_t count = length_of(arrays)
    return (bytes_in(entries_of(arrays)[0]) + bytes_in(entries_of(arrays)[count - 1])) // 2 * count


cdef inline bint is_one_run(PyObject* array) noexcept:
    """Whether its items are evenly spaced in C order, so that any shape can view them."""
    cdef Py_ssize_t span = 0
    cdef int axis
    for axis in range(rank_of(array) - 1, -1, -1):
        if length_along(array, axis) > 1:
            if span and stride_along(array, axis) != span:
                return False
            span = stride_along(array, axis) * length_along(array, axis) or -1
    return True


cdef inline bint asks_for_fortran(PyObject** rest, Py_ssize_t count) noexcept:
    """Whether the last argument is the order "F"."""
    cdef const char* order = ascii_text(rest[count - 1]) if count else NULL
    return order and order[0] == b"F"


cdef bint is_large_join(
    const Sizing* _sizing, PyObject* arrays, PyObject** _rest, Py_ssize_t _count
) noexcept:
    return bytes_listed(arrays) > min_dropin_join_bytes.value


cdef bint is_small_join(
    const Sizing* _sizing, PyObject* arrays, PyObject** _rest, Py_ssize_t _count
) noexcept:
    """The size test of the stacking functions, whose wrappers take longer than a small join."""
    return 0 < bytes_listed(arrays) <= min_dropin_join_bytes.value


cdef bint is_large_copy(
    const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count
) noexcept:
    """The size test of a call that always copies an array, or a list of arrays."""
    return (bytes_in(a) or bytes_listed(a)) > min_dropin_bytes.value


cdef bint is_large_conversion(
    const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t count
) noexcept:
    """The size test of `asarray`, which copies an array only if it has further arguments."""
    if count and bytes_in(a):
        return bytes_in(a) > min_dropin_bytes.value
    return bytes_listed(a) > min_dropin_bytes.value


cdef bint lacks_c_view(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of a call that copies unless the array is in C order."""
    return (
        bytes_in(a) > min_dropin_bytes.value
        and (not is_c_contiguous(a) or asks_for_fortran(rest, count))
    )


cdef bint lacks_f_view(
    const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count
) noexcept:
    """The size test of a call that copies unless the array is in Fortran order."""
    return bytes_in(a) > min_dropin_bytes.value and not is_f_contiguous(a)


cdef bint is_large_reshape(
    const Sizing* sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `reshape`, which mostly makes a view."""
    return (
        lacks_c_view(sizing, a, rest, count)
        and (asks_for_fortran(rest, count) or not is_one_run(a))
    )


JOIN_SIZE = size_test(is_large_join, [min_dropin_join_bytes])
(<SizeTest>JOIN_SIZE).is_for_hooks_alone = True  # called directly, ours are the quicker at any size

SMALL_JOIN_SIZE = size_test(is_small_join, [])

cdef list copy_thresholds = [min_dropin_bytes, min_dropin_contiguous_bytes]
COPY_SIZE = size_test(is_large_copy, copy_thresholds)
CONVERSION_SIZE = size_test(is_large_conversion, copy_thresholds)
C_VIEW_SIZE = size_test(lacks_c_view, copy_thresholds)
F_VIEW_SIZE = size_test(lacks_f_view, copy_thresholds)
RESHAPE_SIZE = size_test(is_large_reshape, copy_thresholds)
