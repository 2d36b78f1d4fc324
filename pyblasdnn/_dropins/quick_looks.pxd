"""Looks at a call's arguments, for size tests. They run no Python code."""

from cpython.object cimport PyObject


cdef extern from "pyblasdnn/_dropins/quick_looks.h":
    # It gives 0 for anything but a plain ndarray. The next seven need one.
    Py_ssize_t items_in(PyObject*)
    Py_ssize_t item_bytes(PyObject*)
    int rank_of(PyObject*)
    Py_ssize_t length_along(PyObject*, int axis)
    Py_ssize_t stride_along(PyObject*, int axis)
    int type_number(PyObject*)
    bint is_c_contiguous(PyObject*)
    bint is_f_contiguous(PyObject*)

    bint is_array "PyArray_CheckExact"(PyObject*)
    bint is_int "PyLong_CheckExact"(PyObject*)
    bint is_tuple "PyTuple_CheckExact"(PyObject*)
    bint is_slice "PySlice_Check"(PyObject*)
    bint is_ellipsis(PyObject*)
    bint is_list_or_tuple(PyObject*)
    bint has_length(PyObject*)

    const char* ascii_text(PyObject*)  # NULL for anything else
    long long as_long "PyLong_AsLongLongAndOverflow"(PyObject*, int* overflow)
    Py_ssize_t items_sliced(PyObject* entry, Py_ssize_t length)

    # For a list or a tuple.
    Py_ssize_t length_of "Py_SIZE"(PyObject*)
    PyObject** entries_of "PySequence_Fast_ITEMS"(PyObject*)


cdef inline Py_ssize_t bytes_in(PyObject* array) noexcept:
    """The bytes of a plain ndarray, or 0 for any other object."""
    cdef Py_ssize_t items = items_in(array)
    return items * item_bytes(array) if items else 0


cdef inline bint is_contiguous(PyObject* array) noexcept:
    return is_c_contiguous(array) or is_f_contiguous(array)


cdef inline int axis_among(
    PyObject* array, PyObject** rest, Py_ssize_t count, Py_ssize_t place, int usual
) noexcept:
    """The axis that rest[place] names, or the usual one if it is absent. Returns -1 for no axis.

    Keywords may come in any order, so it is a guess.
    """
    cdef int overflow = 0
    cdef int rank = rank_of(array)
    cdef long long axis = usual
    if place < count:
        if not is_int(rest[place]):
            return -1
        axis = as_long(rest[place], &overflow)
    if not -rank <= axis < rank:
        return -1
    return (axis + rank) % rank
