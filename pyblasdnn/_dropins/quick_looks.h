/* Looks at a call's arguments that run no Python code and touch no reference count.
 *
 * Size tests use these on every small call of a program, so each takes a few instructions. */
#pragma once

#include <Python.h>
#include <numpy/arrayobject.h>

/* The items of a plain ndarray, or 0 for any other object. */
static inline Py_ssize_t items_in(PyObject *object)
{
    if (!PyArray_CheckExact(object)) {
        return 0;
    }
    const npy_intp *length = PyArray_DIMS((PyArrayObject *)object);
    const int rank = PyArray_NDIM((PyArrayObject *)object);
    if (!rank) {
        return 1;
    }
    /* A program mixes ranks of 1, 2 and 3, so those take no branch. An axis that is absent is
     * masked to a length of 1. */
    const int has_second = rank > 1;
    const int has_third = rank > 2;
    size_t count = length[0];
    count *= 1 + ((length[has_second] - 1) & -has_second);
    count *= 1 + ((length[2 * has_third] - 1) & -has_third);
    for (int axis = 3; __builtin_expect(axis < rank, 0); axis++) {
        count *= length[axis];
    }
    return count;
}

/* These take a plain ndarray. */
#define item_bytes(object) PyArray_ITEMSIZE((PyArrayObject *)(object))
#define rank_of(object) PyArray_NDIM((PyArrayObject *)(object))
#define length_along(object, axis) PyArray_DIM((PyArrayObject *)(object), axis)
#define stride_along(object, axis) PyArray_STRIDE((PyArrayObject *)(object), axis)
#define type_number(object) PyArray_TYPE((PyArrayObject *)(object))
#define is_c_contiguous(object) PyArray_IS_C_CONTIGUOUS((PyArrayObject *)(object))
#define is_f_contiguous(object) PyArray_IS_F_CONTIGUOUS((PyArrayObject *)(object))

static inline int is_list_or_tuple(PyObject *object)
{
    return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

static inline int has_length(PyObject *object)
{
    const PySequenceMethods *sequence = Py_TYPE(object)->tp_as_sequence;
    return sequence && sequence->sq_length;
}

/* The characters of an ASCII string, or NULL for any other object. */
static inline const char *ascii_text(PyObject *object)
{
    if (PyUnicode_CheckExact(object) && PyUnicode_IS_ASCII(object)) {
        return (const char *)PyUnicode_DATA(object);
    }
    return NULL;
}

static inline int is_plain_slice_end(PyObject *end)
{
    return end == Py_None || PyLong_CheckExact(end) || Py_IS_TYPE(end, &PyLongArrType_Type);
}

/* The items that a slice takes from an axis, or 0 if its ends are not plain integers. */
static inline Py_ssize_t items_sliced(PyObject *entry, Py_ssize_t length)
{
    const PySliceObject *slice = (PySliceObject *)entry;
    if (slice->start == Py_None && slice->stop == Py_None && slice->step == Py_None) {
        return length;
    }
    if (!is_plain_slice_end(slice->start) || !is_plain_slice_end(slice->stop) ||
        !is_plain_slice_end(slice->step)) {
        return 0;
    }
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(entry, &start, &stop, &step)) {
        PyErr_Clear();
        return 0;
    }
    return PySlice_AdjustIndices(length, &start, &stop, step);
}

static inline int is_ellipsis(PyObject *object)
{
    return object == Py_Ellipsis;
}
