# Which joins and copies are large enough to attempt.


cdef inline Py_ssize_t bytes_listed(PyObject* arrays) noexcept:
    """An estimate, from the first and the last."""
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
    cdef const char* order = ascii_text(rest[count - 1]) if count else NULL
    return order and order[0] == b"F"


cdef bint is_large_join(const Sizing* _sizing, PyObject* arrays, PyObject** _rest, Py_ssize_t _count) noexcept:
    return bytes_listed(arrays) > tuned.min_dropin_join_bytes


cdef bint is_large_copy(const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count) noexcept:
    return (bytes_in(a) or bytes_listed(a)) > tuned.min_dropin_bytes


cdef bint is_large_conversion(const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t count) noexcept:
    return ((count and bytes_in(a)) or bytes_listed(a)) > tuned.min_dropin_bytes


cdef bint lacks_c_view(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    return bytes_in(a) > tuned.min_dropin_bytes and (not is_c_contiguous(a) or asks_for_fortran(rest, count))


cdef bint lacks_f_view(const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t _count) noexcept:
    return bytes_in(a) > tuned.min_dropin_bytes and not is_f_contiguous(a)


cdef bint is_large_reshape(const Sizing* sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    return lacks_c_view(sizing, a, rest, count) and (asks_for_fortran(rest, count) or not is_one_run(a))


JOIN_SIZE = size_test(is_large_join)
(<SizeTest>JOIN_SIZE).is_for_hooks_alone = True  # called directly, ours are the quicker at any size
COPY_SIZE = size_test(is_large_copy)
CONVERSION_SIZE = size_test(is_large_conversion)
C_VIEW_SIZE = size_test(lacks_c_view)
F_VIEW_SIZE = size_test(lacks_f_view)
RESHAPE_SIZE = size_test(is_large_reshape)
