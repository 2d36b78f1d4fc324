# Most calls are small. These tests turn them away from sizes alone, before anything is parsed.
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport strcspn

from pyblasdnn._engine.tuning cimport tuned


cdef extern from "numpy/arrayobject.h":
    """
    #define AS_ARRAY(object) ((PyArrayObject *)(object))
    static inline Py_ssize_t items_in(PyObject *object) {
        if (!PyArray_CheckExact(object)) return 0;
        const npy_intp *length = PyArray_DIMS(AS_ARRAY(object));
        size_t count = 1;
        for (int left = PyArray_NDIM(AS_ARRAY(object)); left; left--) count *= *length++;
        return count;
    }
    #define item_bytes(object) PyArray_ITEMSIZE(AS_ARRAY(object))
    #define rank_of(object) PyArray_NDIM(AS_ARRAY(object))
    #define length_along(object, axis) PyArray_DIM(AS_ARRAY(object), axis)
    #define stride_along(object, axis) PyArray_STRIDE(AS_ARRAY(object), axis)
    #define ascii_text(object) \\
        (PyUnicode_CheckExact(object) && PyUnicode_IS_ASCII(object) ? (const char *)PyUnicode_DATA(object) : NULL)
    #define type_number(object) PyArray_TYPE(AS_ARRAY(object))
    #define is_c_contiguous(object) PyArray_IS_C_CONTIGUOUS(AS_ARRAY(object))
    #define is_f_contiguous(object) PyArray_IS_F_CONTIGUOUS(AS_ARRAY(object))
    #define is_list_or_tuple(object) (PyList_CheckExact(object) || PyTuple_CheckExact(object))
    #define is_fortran_order(object) \\
        (PyUnicode_CheckExact(object) && PyUnicode_GET_LENGTH(object) == 1 && PyUnicode_READ_CHAR(object, 0) == 'F')
    """
    Py_ssize_t items_in(PyObject*)  # 0 unless it is a plain ndarray, which the next seven must be
    Py_ssize_t item_bytes(PyObject*)
    int rank_of(PyObject*)
    Py_ssize_t length_along(PyObject*, int axis)
    Py_ssize_t stride_along(PyObject*, int axis)
    int type_number(PyObject*)
    bint is_c_contiguous(PyObject*)
    bint is_f_contiguous(PyObject*)
    bint is_list_or_tuple(PyObject*)
    bint is_fortran_order(PyObject*)
    const char* ascii_text(PyObject*)  # NULL for anything else
    Py_ssize_t length_of "PySequence_Fast_GET_SIZE"(PyObject*)
    PyObject** entries_of "PySequence_Fast_ITEMS"(PyObject*)
    enum:
        NPY_BOOL, NPY_HALF, NPY_FLOAT, NPY_CDOUBLE

cdef extern from "numpy/ufuncobject.h":
    """
    #define input_count(ufunc) (((PyUFuncObject *)(ufunc))->nin)
    """
    int input_count(PyObject*)


cdef enum SizeTest:
    ANY_SIZE
    MATMUL_SIZE, DOT_SIZE, EINSUM_SIZE
    SUM_SIZE, PICK_SIZE
    JOIN_SIZE, COPY_SIZE, CONVERSION_SIZE, RESHAPE_SIZE, C_VIEW_SIZE, F_VIEW_SIZE, WHERE_SIZE
    CHEAP_UFUNC_SIZE, MIDDLING_UFUNC_SIZE, TRANSCENDENTAL_UFUNC_SIZE, COSTLY_UFUNC_SIZE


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
            if items < 3 * tuned.min_elementwise_items:
                return 0  # it needs NumPy's iterator, whose first buffer is never shared out
            per_item = max(per_item, 0.15)
        if type_number(inputs[i]) == NPY_HALF:
            per_item = 4
    if test == MIDDLING_UFUNC_SIZE:
        per_item += 0.03 * max(widest, 4)
    elif test == TRANSCENDENTAL_UFUNC_SIZE:
        per_item += 0.45 * max(widest, 4)
    elif test == COSTLY_UFUNC_SIZE:
        per_item += 0.9 * max(widest, 4)
    return items * per_item + (traffic + items * widest) / tuned.cache_bytes_per_nanosecond


cdef inline double einsum_items(PyObject* subscripts, PyObject** operands, Py_ssize_t count) noexcept:
    """The items of the whole contraction, if it is of two or three ndarrays. It may be wrong for an invalid call."""
    cdef uint64_t seen = 0, bit
    cdef double items = 1, broadcast = 1, own
    cdef const char* label = ascii_text(subscripts)
    cdef Py_ssize_t i, length
    cdef int axis, stop
    if count < 2 or label == NULL:
        return 0
    for i in range(count):
        if items_in(operands[i]) == 0:
            break
        axis = 0
        while label[0] and label[0] != b"," and label[0] != b"-":
            if label[0] == b"." and label[1] == b"." and label[2] == b".":
                label += 2
                stop = rank_of(operands[i]) - <int>strcspn(label + 1, ",-")
                own = 1
                while axis < stop:
                    own *= length_along(operands[i], axis)
                    axis += 1
                broadcast = max(broadcast, own)
            elif label[0] != b" " and axis < rank_of(operands[i]):
                bit = <uint64_t>1 << (label[0] & 63)
                length = length_along(operands[i], axis)
                if length > 1 and not seen & bit:
                    items *= length
                    seen |= bit
                axis += 1
            label += 1
        if label[0] == b",":
            label += 1
    return items * broadcast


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


cdef inline bint is_large_pick(PyObject* array, PyObject** rest, Py_ssize_t count) noexcept:
    """NumPy has vector loops for a whole contiguous array, where only threads gain."""
    if type_number(array) == NPY_BOOL:
        return False
    cdef bint is_whole = rank_of(array) == 1 or (count > 0 and rest[0] == <PyObject*>None)
    if is_whole and (is_c_contiguous(array) or is_f_contiguous(array)):
        return bytes_in(array) >= tuned.min_dropin_contiguous_bytes
    return True


cdef inline bint is_large_product(PyObject* a, Py_ssize_t a_items, PyObject* b) noexcept:
    cdef double pairs = <double>a_items * items_in(b)
    return pairs > 0 and rank_of(a) > 0 and pairs >= <double>tuned.min_dropin_work * length_along(a, rank_of(a) - 1)


cdef inline bint is_middling_dot(PyObject* a, Py_ssize_t a_items, PyObject* b) noexcept:
    """Of two contiguous vectors of one dtype, which BLAS multiplies as fast as we do. Both are ndarrays."""
    return (
        a_items >= tuned.blas_dot_items and rank_of(a) == rank_of(b) == 1 and bytes_in(a) <= tuned.blas_dot_bytes
        and type_number(a) == type_number(b) and NPY_FLOAT <= type_number(a) <= NPY_CDOUBLE
        and is_c_contiguous(a) and is_c_contiguous(b)
    )


cdef inline bint asks_for_fortran(PyObject** rest, Py_ssize_t count) noexcept:
    return count > 0 and is_fortran_order(rest[count - 1])


cdef inline bint is_large_einsum(PyObject* first, PyObject** rest, Py_ssize_t count) noexcept:
    cdef double bound = items_in(first) or 1
    cdef Py_ssize_t i
    for i in range(count):
        bound *= items_in(rest[i]) or 1
    if count == 0 or bound < max(tuned.min_dropin_einsum_items, 2):
        return False
    if items_in(first):  # the form with lists of labels
        return bound > <double>tuned.min_dropin_einsum_items * tuned.min_dropin_einsum_items / 64
    return einsum_items(first, rest, count) >= max(tuned.min_dropin_einsum_items, 1)


cdef inline bint is_large_where(PyObject* condition, PyObject** rest, Py_ssize_t count) noexcept:
    return count > 0 and (
        items_in(condition) >= max(tuned.min_elementwise_items, 1)
        or ufunc_nanoseconds(CHEAP_UFUNC_SIZE, [condition, rest[0], rest[count - 1]], 3)
        > tuned.min_elementwise_nanoseconds
    )


cdef inline bint is_large(SizeTest test, PyObject* first, PyObject** rest, Py_ssize_t count) noexcept:
    """`rest` holds the `count` arguments after the first, those by keyword too."""
    if test >= CHEAP_UFUNC_SIZE:  # the ufunc comes first
        return count >= input_count(first) and (
            ufunc_nanoseconds(test, rest, input_count(first)) > tuned.min_elementwise_nanoseconds
        )
    cdef Py_ssize_t items = items_in(first)
    cdef bint is_long = items and items * item_bytes(first) > tuned.min_dropin_bytes
    if test == RESHAPE_SIZE:
        return is_long and (not (is_c_contiguous(first) or is_one_run(first)) or asks_for_fortran(rest, count))
    elif test == C_VIEW_SIZE:
        return is_long and (not is_c_contiguous(first) or asks_for_fortran(rest, count))
    elif test == F_VIEW_SIZE:
        return is_long and not is_f_contiguous(first)
    elif test == CONVERSION_SIZE:
        return is_long and count > 0 if items else bytes_listed(first) > tuned.min_dropin_bytes
    elif test == COPY_SIZE:
        return is_long if items else bytes_listed(first) > tuned.min_dropin_bytes
    elif test == JOIN_SIZE:
        return bytes_listed(first) > tuned.min_dropin_work
    elif test == SUM_SIZE:
        return items >= max(tuned.min_dropin_sum_items, 2) and (
            items >= tuned.min_dropin_any_sum_items
            or (rank_of(first) > 1 and (is_c_contiguous(first) or is_f_contiguous(first)))
        )
    elif test == PICK_SIZE:
        return items >= max(tuned.min_dropin_pick_items, 2) and is_large_pick(first, rest, count)
    elif test == DOT_SIZE or test == MATMUL_SIZE:
        return count > 0 and is_large_product(first, items, rest[0]) and not is_middling_dot(first, items, rest[0])
    elif test == EINSUM_SIZE:
        return is_large_einsum(first, rest, count)
    elif test == WHERE_SIZE:
        return is_large_where(first, rest, count)
    return True
