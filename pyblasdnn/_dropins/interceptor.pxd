cimport cython
from cpython.object cimport PyObject

from pyblasdnn._dropins.size_tests cimport SizeTest, length_of


cdef extern from "Python.h":
    object PyObject_Vectorcall(object, PyObject**, size_t, PyObject* keywords)
    Py_ssize_t PyVectorcall_NARGS(size_t)


@cython.final
cdef class Interceptor:
    cdef readonly object attempt, name
    cdef SizeTest size_test
    cdef object original_owner
    cdef bint notes_declined, notes_small
    cdef tuple parameters
    cdef Py_ssize_t required, positional_only, most_positional

    cdef bint fits(self, Py_ssize_t count, PyObject* keywords) noexcept
    cdef object try_call(self, PyObject* receiver, PyObject** args, Py_ssize_t count, PyObject* keywords)
    cdef int note_declined(
        self, name, reason, PyObject* first, PyObject** args, Py_ssize_t count, double started
    ) except -1


cdef bint is_declined(outcome) noexcept


cdef inline Py_ssize_t keyword_count(PyObject* keywords) noexcept:
    return length_of(keywords) if keywords else 0
