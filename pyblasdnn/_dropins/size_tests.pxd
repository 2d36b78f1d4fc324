# Most calls are small. These tests turn them away from sizes alone, before anything is parsed.
from cpython.object cimport PyObject

from pyblasdnn._engine.tuning cimport tuned


cdef extern from "numpy/arrayobject.h":
    """
    #define AS_ARRAY(object) ((PyArrayObject *)(object))
    static inline Py_ssize_t items_in(PyObject *object) {
        Py_ssize_t count = PyArray_CheckExact(object);
        for (int axis = 0; count && axis < PyArray_NDIM(AS_ARRAY(object)); axis++)
            count *= PyArray_DIM(AS_ARRAY(object), axis);
        return count;
    }
    #define item_bytes(object) PyArray_ITEMSIZE(AS_ARRAY(object))
    #define rank_of(object) PyArray_NDIM(AS_ARRAY(object))
    #define length_along(object, axis) PyArray_DIM(AS_ARRAY(object), axis)
    #define type_number(object) PyArray_TYPE(AS_ARRAY(object))
    #define is_c_contiguous(object) PyArray_IS_C_CONTIGUOUS(AS_ARRAY(object))
    #define is_f_contiguous(object) PyArray_IS_F_CONTIGUOUS(AS_ARRAY(object))
    #define is_list_or_tuple(object) (PyList_CheckExact(object) || PyTuple_CheckExact(object))
    #define is_fortran_order(object) \\
        (PyUnicode_CheckExact(object) && PyUnicode_GET_LENGTH(object) == 1 && PyUnicode_READ_CHAR(object, 0) == 'F')
    """
    Py_ssize_t items_in(PyObject*)  # 0 unless it is a plain ndarray, which the next six must be
    Py_ssize_t item_bytes(PyObject*)
    int rank_of(PyObject*)
    Py_ssize_t length_along(PyObject*, int axis)
    int type_number(PyObject*)
    bint is_c_contiguous(PyObject*)
    bint is_f_contiguous(PyObject*)
    bint is_list_or_tuple(PyObject*)
    bint is_fortran_order(PyObject*)
    Py_ssize_t length_of "PySequence_Fast_GET_SIZE"(PyObject*)
    PyObject** entries_of "PySequence_Fast_ITEMS"(PyObject*)
    enum:
        NPY_FLOAT, NPY_DOUBLE, NPY_CFLOAT, NPY_CDOUBLE, NPY_HALF


cdef enum SizeTest:
    ANY_SIZE
    MATMUL_SIZE, DOT_SIZE, EINSUM_SIZE
    SUM_SIZE, PICK_SIZE
    JOIN_SIZE, COPY_SIZE, CONVERSION_SIZE, C_VIEW_SIZE, F_VIEW_SIZE, GATHER_SIZE, WHERE_SIZE
    CHEAP_UFUNC_SIZE, MIDDLING_UFUNC_SIZE, COSTLY_UFUNC_SIZE


cdef inline Py_ssize_t bytes_in(PyObject* array) noexcept:
    cdef Py_ssize_t items = items_in(array)
    return items * item_bytes(array) if items else 0


cdef inline Py_ssize_t bytes_listed(PyObject* arrays) noexcept:
    """An estimate, from the first and the last."""
    if not is_list_or_tuple(arrays) or length_of(arrays) == 0:
        return 0
    cdef Py_ssize_t count = length_of(arrays)
    return (bytes_in(entries_of(arrays)[0]) + bytes_in(entries_of(arrays)[count - 1])) // 2 * count


cdef inline double broadcast_items(PyObject** args, Py_ssize_t count) noexcept:
    """Of the result that the ndarrays among them broadcast to."""
    cdef double items = 1
    cdef Py_ssize_t i, length
    cdef int from_end = 0
    cdef bint has_more = True
    while has_more:
        from_end += 1
        has_more = False
        length = 1
        for i in range(count):
            if items_in(args[i]) and rank_of(args[i]) >= from_end:
                length = max(length, length_along(args[i], rank_of(args[i]) - from_end))
                has_more = has_more or rank_of(args[i]) > from_end
        items *= length
    return items


cdef inline double ufunc_nanoseconds(SizeTest test, PyObject** inputs, Py_ssize_t count) noexcept:
    """A low estimate of NumPy's time for an elementwise call, or 0 for a small one."""
    cdef double bound = 1, traffic = 0, per_item = 0, items
    cdef Py_ssize_t i, size, widest = 1
    for i in range(count):
        bound *= items_in(inputs[i]) or 1
    if bound < tuned.min_elementwise_items:
        return 0
    items = broadcast_items(inputs, count)
    for i in range(count):
        size = items_in(inputs[i])
        if size <= 1:
            continue
        traffic += size * item_bytes(inputs[i])
        widest = max(widest, item_bytes(inputs[i]))
        if size < items or not (is_c_contiguous(inputs[i]) or is_f_contiguous(inputs[i])):
            per_item = max(per_item, 0.4)
        if type_number(inputs[i]) == NPY_HALF:
            per_item = 4
    if test != CHEAP_UFUNC_SIZE:
        per_item += (0.1 if test == MIDDLING_UFUNC_SIZE else 0.8) * max(widest, 4)
    return items * per_item + (traffic + items * widest) / 24


cdef inline bint is_large_product(PyObject* a, PyObject* b) noexcept:
    cdef double pairs = <double>items_in(a) * items_in(b)
    return pairs > 0 and rank_of(a) > 0 and pairs >= <double>tuned.min_dropin_work * length_along(a, rank_of(a) - 1)


cdef inline bint asks_for_fortran(PyObject** rest, Py_ssize_t count) noexcept:
    return count > 0 and is_fortran_order(rest[count - 1])


cdef inline bint is_large(SizeTest test, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept:
    """`rest` holds the `count` arguments after the first, those by keyword too."""
    cdef double items = 1
    cdef Py_ssize_t i
    cdef PyObject* operands[3]
    if test == C_VIEW_SIZE:
        return bytes_in(first) > tuned.min_dropin_bytes and (
            not is_c_contiguous(first) or asks_for_fortran(rest, count)
        )
    if test == CONVERSION_SIZE:
        return (count > 0 and bytes_in(first) > tuned.min_dropin_bytes) or bytes_listed(first) > tuned.min_dropin_bytes
    if test == COPY_SIZE:
        return bytes_in(first) > tuned.min_dropin_bytes or bytes_listed(first) > tuned.min_dropin_bytes
    if test == SUM_SIZE:
        return items_in(first) >= max(tuned.min_dropin_sum_items, 2)
    if test == PICK_SIZE:
        return items_in(first) >= max(tuned.min_dropin_pick_items, 2)
    if test == F_VIEW_SIZE:
        return bytes_in(first) > tuned.min_dropin_bytes and not is_f_contiguous(first)
    if test == JOIN_SIZE:
        return bytes_listed(first) > tuned.min_dropin_work
    if test == ANY_SIZE:
        return True
    if count == 0:
        return False
    if test == DOT_SIZE:
        return is_large_product(first, rest[0])
    if test == MATMUL_SIZE:
        if (
            items_in(first) and items_in(rest[0]) and type_number(first) == type_number(rest[0])
            and item_bytes(first) >= 4
        ):
            return True  # we are quicker than a ufunc call at any size
        return is_large_product(first, rest[0])
    if test == GATHER_SIZE:
        items = items_in(rest[0])
        if items == 0 or items_in(first) == 0 or rank_of(first) == 0:
            return False
        return items * items_in(first) >= <double>tuned.min_dropin_gather_items * length_along(first, 0)
    if test == WHERE_SIZE:
        operands[0] = first
        operands[1] = rest[0]
        operands[2] = rest[count - 1]
        return (
            items_in(first) >= max(tuned.min_elementwise_items, 1)
            or ufunc_nanoseconds(CHEAP_UFUNC_SIZE, operands, 3) > tuned.min_elementwise_nanoseconds
        )
    items = items_in(first) or 1
    for i in range(count):
        items *= items_in(rest[i]) or 1
    return items > <double>tuned.min_dropin_einsum_items * tuned.min_dropin_einsum_items / 16
