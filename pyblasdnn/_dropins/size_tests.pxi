# The size tests that any family may use.


@cython.final
cdef class SizeTest:
    """A C function that says whether a call is worth an attempt."""


cdef SizeTest size_test(IsLarge is_large):
    cdef SizeTest test = SizeTest.__new__(SizeTest)
    test.sizing.is_large = is_large
    Py_INCREF(test)  # hooks and tuned numbers point into it for good
    return test


cdef bint is_any_size(const Sizing* _sizing, PyObject* _first, PyObject** _rest, Py_ssize_t _count) noexcept:
    return True


cdef bint has_enough_items(const Sizing* sizing, PyObject* first, PyObject** rest, Py_ssize_t count) except -1:
    if sizing.argument > count:
        return False
    if items_in(rest[sizing.argument - 1] if sizing.argument else first) < max(sizing.least, 1):
        return False
    if sizing.predicate == NULL:
        return True
    return (<object>sizing.predicate)(<object>first, *[<object>rest[i] for i in range(count)])


def items_of_argument(Py_ssize_t position, str least, predicate=None):
    """The argument is an ndarray with at least as many items as the tuned number of that name.

    If so, `predicate` is given the arguments, without their keywords. It costs a tenth of an attempt in Python.
    It must answer for any arguments, since whatever it raises reaches the program.
    """
    cdef SizeTest test = size_test(<IsLarge>has_enough_items)
    if predicate is not None:
        Py_INCREF(predicate)
        test.sizing.predicate = <PyObject*>predicate
    test.sizing.argument = position
    mirror(PyMemoryView_FromMemory(<char*>&test.sizing.least, sizeof(Py_ssize_t), PyBUF_WRITE), [least])
    return test


cdef SizeTest any_size = size_test(is_any_size)
ANY_SIZE = any_size
