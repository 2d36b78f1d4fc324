# The size tests that any family may use.
#
# Part of interceptor.pyx. It uses:
# - from interceptor.pxd: IsLarge, Sizing

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from pyblasdnn._dropins.quick_looks cimport items_in
from pyblasdnn._engine.tuning cimport Tuned


cdef class SizeTest:
    """A C function that says whether a call is worth an attempt, and the thresholds it tests."""


cdef SizeTest size_test(IsLarge is_large, list thresholds):
    """Make a size test of a family's own function."""
    cdef SizeTest test = SizeTest.__new__(SizeTest)
    test.sizing.is_large = is_large
    test.thresholds = thresholds
    Py_INCREF(test)  # hooks point into it for good
    return test


cdef bint is_any_size(
    const Sizing* _sizing, PyObject* _first, PyObject** _rest, Py_ssize_t _count
) noexcept:
    return True


cdef bint has_enough_items(
    const Sizing* sizing, PyObject* first, PyObject** rest, Py_ssize_t count
) except -1:
    """The function of `Items`."""
    if sizing.argument > count:
        return False
    cdef PyObject* operand = rest[sizing.argument - 1] if sizing.argument else first
    if items_in(operand) < max((<Tuned>sizing.least).value, 1):
        return False
    if sizing.predicate == NULL:
        return True
    others = [<object>rest[i] for i in range(count)]
    return (<object>sizing.predicate)(<object>first, *others)


@cython.final
cdef class Items(SizeTest):
    """Tests that the argument at some position is an ndarray with at least so many items.

    If it is, `where` is given the arguments, without their keywords. That costs a tenth of an
    attempt in Python. It must answer for any arguments, since whatever it raises reaches the
    program.
    """

    cdef object where

    def __init__(self, *, Py_ssize_t argument, Tuned at_least not None, where=None):
        self.thresholds = [at_least]
        self.where = where
        self.sizing.is_large = <IsLarge>has_enough_items
        self.sizing.argument = argument
        self.sizing.least = <PyObject*>at_least
        if where is not None:
            self.sizing.predicate = <PyObject*>where
        Py_INCREF(self)  # hooks point into it for good


cdef SizeTest any_size = size_test(is_any_size, [])
ANY_SIZE = any_size
