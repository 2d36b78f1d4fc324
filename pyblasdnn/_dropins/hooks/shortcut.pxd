"""A quick way to do one function's small calls, for compiled families and hooks."""

cimport cython
from cpython.object cimport PyObject


# A call's arguments, as the interpreter passes them. Nothing has been parsed or allocated.
cdef struct SmallCall:
    PyObject* first  # the first positional argument, or a method's instance
    PyObject** rest  # the other positional ones, and then those by keyword
    Py_ssize_t count  # of the positional ones in `rest`
    PyObject* keywords  # a tuple of names, or NULL

# It returns the original's result, or NotImplemented before it has changed anything.
ctypedef object (*Run)(PyObject* detail, const SmallCall* call)


@cython.final
cdef class Shortcut:
    cdef Run run
    cdef object detail  # what `run` is given first
    cdef Py_ssize_t calls_verified


cdef Shortcut shortcut(Run run, detail)
