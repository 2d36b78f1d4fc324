"""Which draws are many enough to attempt. Their number is an argument, not an array's size."""

cimport numpy as cnp
from cpython.object cimport PyObject

from pyblasdnn._dropins.interceptor cimport SizeTest, Sizing, keyword_count, size_test
from pyblasdnn._dropins.quick_looks cimport (
    as_long, entries_of, is_int, is_list_or_tuple, items_in, length_of,
)
from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.random import tuned

cnp.import_array()

cdef Tuned min_dropin_draws = tuned.min_dropin_draws
cdef object size_keyword = "size"
cdef object out_keyword = "out"


cdef inline double length_in(PyObject* entry) noexcept:
    """The value of an int, or 0 for any other object."""
    cdef int overflow = 0
    return as_long(entry, &overflow) if is_int(entry) else 0


cdef inline double draws_in(PyObject* size) noexcept:
    """The items of a shape, which is an int, or a tuple or list of them. For anything else, 0."""
    if not is_list_or_tuple(size):
        return length_in(size)
    cdef double draws = 1
    cdef Py_ssize_t i
    for i in range(length_of(size)):
        draws *= length_in(entries_of(size)[i])
    return draws


cdef bint asks_for_many(
    const Sizing* sizing, PyObject** args, Py_ssize_t count, PyObject* keywords
) noexcept:
    """Whether `size`, or `out`, has many items."""
    cdef double draws = 0
    cdef Py_ssize_t i
    if sizing.argument < count:
        draws = draws_in(args[sizing.argument])
    for i in range(keyword_count(keywords)):
        if entries_of(keywords)[i] == <PyObject*>size_keyword:
            draws = max(draws, draws_in(args[count + i]))
        elif entries_of(keywords)[i] == <PyObject*>out_keyword:
            draws = max(draws, <double>items_in(args[count + i]))
    return draws >= max(min_dropin_draws.value, 2)


def draws_size(Py_ssize_t place):
    """Return the size test of a method that has `size` in this place. Its instance is in 0."""
    cdef SizeTest test = size_test(NULL, [min_dropin_draws])
    test.sizing.is_large_call = asks_for_many
    test.sizing.argument = place
    return test
