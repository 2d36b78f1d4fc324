# Reads a small call's arguments, and makes its results.
#
# Part of shortcuts.pyx. It uses:
# - from tuned.py: most_small_items

cimport numpy as cnp
from cpython.complex cimport PyComplex_ImagAsDouble, PyComplex_RealAsDouble
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.object cimport PyObject, PyTypeObject
from cpython.pystate cimport PyThreadState
from libc.float cimport FLT_MAX, FLT_MIN
from libc.math cimport fabs
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport can_convert, copy_matrix
from pyblasdnn._dropins.hooks.shortcut cimport SmallCall
from pyblasdnn._dropins.hooks.strided_loops cimport BUFFER_ITEMS
from pyblasdnn._dropins.interceptor cimport keyword_count
from pyblasdnn._dropins.quick_looks cimport (
    as_long, entries_of, is_array, is_int, item_bytes, items_in, rank_of, type_number,
)
from pyblasdnn._ops.arrays cimport kind_of_number
from pyblasdnn._ops.options cimport PyEval_SaveThread
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_C128, KIND_COUNT, KIND_F32, KIND_F64, KIND_I64, KIND_I8, KIND_OTHER, KIND_U16,
    KIND_U32, KIND_U64, KIND_U8, Kind, Matrix, View, dense_matrix, matrix_at, size_of, view_at,
)

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.type_codes import NUMBERS_BUT_FLOAT16


cdef extern from "numpy/arrayobject.h":
    """
    #include "numpy/arrayscalars.h"
    /* Whether an ndarray's dtype is as NumPy makes it, and its items can be read in place. */
    static inline int is_ordinary(PyObject *object) {
        PyArrayObject *array = (PyArrayObject *)object;
        PyArray_Descr *descr = PyArray_DESCR(array);
        /* A dtype of the newer, extensible kind has the number -1. */
        return (unsigned)PyArray_TYPE(array) <= NPY_CDOUBLE && PyArray_ISALIGNED(array) &&
               (descr->byteorder == NPY_NATIVE || descr->byteorder == NPY_IGNORE) &&
               !PyDataType_METADATA(descr);
    }
    /* Every numeric scalar of NumPy's holds its value where a double does. */
    #define value_in(scalar) ((char *)&PyArrayScalar_VAL(scalar, Double))
    #define new_plain_array(descr, ndim, shape, is_fortran) \\
        PyArray_NewFromDescr(&PyArray_Type, (PyArray_Descr *)Py_NewRef(descr), ndim, shape, NULL, \\
                             NULL, is_fortran, NULL)
    #define new_scalar(item, descr) PyArray_Scalar(item, (PyArray_Descr *)(descr), NULL)
    """
    bint is_ordinary(PyObject*)
    char* value_in(PyObject*)
    object new_plain_array(PyObject* descr, int ndim, const Py_ssize_t* shape, bint is_fortran)
    object new_scalar(void* item, PyObject* descr)
    char* data_of "PyArray_BYTES"(cnp.PyArrayObject*)
    int flags_of "PyArray_FLAGS"(cnp.PyArrayObject*)
    Py_ssize_t* shape_in "PyArray_DIMS"(cnp.PyArrayObject*)
    Py_ssize_t* strides_in "PyArray_STRIDES"(cnp.PyArrayObject*)


cdef enum:
    MOST_AXES = 6
    MOST_ITEMS_WITH_GIL = 500  # as in NumPy
    C_ORDER = cnp.NPY_ARRAY_C_CONTIGUOUS
    F_ORDER = cnp.NPY_ARRAY_F_CONTIGUOUS

# What NumPy chooses a loop by: a Kind, or one of these for a Python number, which is weak.
cdef enum:
    PYTHON_INT = <int>KIND_COUNT
    PYTHON_FLOAT
    PYTHON_COMPLEX
    CATEGORY_COUNT

cdef union Value:
    long long integer
    float single
    double parts[2]

# An array or a scalar. A Python number's view points at its value here, so it must not be copied.
cdef struct Operand:
    View view
    int category
    int orders  # C_ORDER and F_ORDER, as far as it is contiguous in those
    Py_ssize_t items
    Value value

cdef Kind kinds[cnp.NPY_CDOUBLE + 1]  # by type number
cdef PyObject* dtypes[<int>KIND_COUNT]
cdef PyTypeObject* scalar_types[<int>KIND_COUNT]

for _dtype in map(np.dtype, NUMBERS_BUT_FLOAT16):
    kinds[<int>_dtype.num] = kind_of_number(_dtype.num)
    dtypes[<int>kind_of_number(_dtype.num)] = <PyObject*>_dtype
    scalar_types[<int>kind_of_number(_dtype.num)] = <PyTypeObject*>_dtype.type


cdef inline bint read_array(Operand* operand, PyObject* x) noexcept:
    """Read a plain ndarray of built-in numbers.

    False for any other object, or a large or empty one.
    """
    if not is_array(x) or not is_ordinary(x) or rank_of(x) > MOST_AXES:
        return False
    cdef cnp.PyArrayObject* array = <cnp.PyArrayObject*>x
    cdef Kind kind = kinds[type_number(x)]
    operand.view = view_at(
        data_of(array), rank_of(x), kind, item_bytes(x), shape_in(array), strides_in(array)
    )
    operand.category = kind
    operand.orders = flags_of(array) & (C_ORDER | F_ORDER)
    operand.items = items_in(x)
    return kind != KIND_OTHER and 0 < operand.items <= most_small_items.value


cdef inline void hold_scalar(Operand* operand, void* item, Kind kind, int category) noexcept:
    operand.view = view_at(<char*>item, 0, kind, size_of(kind), NULL, NULL)
    operand.category = category
    operand.orders = C_ORDER | F_ORDER
    operand.items = 1


cdef bint read_scalar(Operand* operand, PyObject* x) noexcept:
    """Read a Python number or one of NumPy's scalars. False for any other object."""
    cdef int overflow = 0
    cdef int kind
    if x.ob_type == <PyTypeObject*>float:
        operand.value.parts[0] = PyFloat_AS_DOUBLE(<object>x)
        hold_scalar(operand, &operand.value, KIND_F64, PYTHON_FLOAT)
        return True
    if is_int(x):
        operand.value.integer = as_long(x, &overflow)
        hold_scalar(operand, &operand.value, KIND_I64, PYTHON_INT)
        return not overflow
    for kind in range(<int>KIND_COUNT - 1, 0, -1):
        if x.ob_type == scalar_types[kind]:
            hold_scalar(operand, value_in(x), <Kind>kind, kind)
            return True
    if x.ob_type == <PyTypeObject*>complex:
        operand.value.parts[0] = PyComplex_RealAsDouble(<object>x)
        operand.value.parts[1] = PyComplex_ImagAsDouble(<object>x)
        hold_scalar(operand, &operand.value, KIND_C128, PYTHON_COMPLEX)
        return True
    if x.ob_type == <PyTypeObject*>bool:
        operand.value.integer = <object>x is True
        hold_scalar(operand, &operand.value, KIND_BOOL, KIND_BOOL)
        return True
    return False


cdef inline bint read_operand(Operand* operand, PyObject* x) noexcept:
    """Read an array or a scalar. False for whatever is unusual."""
    if is_array(x):
        return read_array(operand, x)
    return read_scalar(operand, x)


cdef inline bint holds_integer(Kind kind, long long value) noexcept:
    """Whether an integer kind holds the value."""
    cdef int bits = 8 * size_of(kind)
    if kind in (KIND_U8, KIND_U16, KIND_U32, KIND_U64):
        return value >= 0 and (bits == 64 or value >> bits == 0)
    return bits == 64 or -(1LL << (bits - 1)) <= value < 1LL << (bits - 1)


cdef bint convert_number(Operand* operand, Kind kind) noexcept:
    """Give a Python number a loop's kind, as NumPy does. False if NumPy should judge it."""
    cdef Value* value = &operand.value
    if operand.category == PYTHON_INT and KIND_I8 <= kind <= KIND_U64:
        if not holds_integer(kind, value.integer):
            return False  # otherwise its low bytes are the narrower integer
    elif operand.category == PYTHON_COMPLEX or kind not in (KIND_F32, KIND_F64, KIND_C128):
        return False
    else:
        if operand.category == PYTHON_INT:
            value.parts[0] = <double>value.integer
        value.parts[1] = 0
        if kind == KIND_F32:
            if value.parts[0] != 0 and not FLT_MIN <= fabs(value.parts[0]) <= FLT_MAX:
                return False  # the conversion may be an error
            value.single = <float>value.parts[0]
    hold_scalar(operand, value, kind, kind)
    return True


cdef inline Py_ssize_t step_of(const Operand* operand) noexcept:
    """The stride from item to item of an operand that is a scalar, a vector or contiguous."""
    if operand.view.ndim == 0:
        return 0
    if operand.view.ndim == 1:
        return operand.view.strides[0]
    return operand.view.itemsize


cdef object cast_operand(Operand* operand, Kind kind):
    """Convert a short operand that is a vector or in C order, and return the copy that it now is.

    Returns None if NumPy should do it.
    """
    cdef bint is_one_run = operand.view.ndim <= 1 or operand.orders & C_ORDER
    if not is_one_run or operand.items > BUFFER_ITEMS or not can_convert(operand.view.kind, kind):
        return None
    copy = new_result(kind, operand.view.ndim, operand.view.shape, False)
    cdef Matrix source = matrix_at(operand.view.data, 0, step_of(operand), operand.view.kind)
    if operand.items == 1:
        source.col_stride = operand.view.itemsize
    copy_matrix(dense_matrix((<ndarray>copy).data, operand.items, kind), source, 1, operand.items)
    read_array(operand, <PyObject*>copy)
    return copy


cdef inline ndarray new_result(Kind kind, int ndim, const Py_ssize_t* shape, bint is_fortran):
    """Allocate an array through NumPy's current allocator."""
    return <ndarray>new_plain_array(dtypes[<int>kind], ndim, shape, is_fortran)


cdef inline PyThreadState* release_gil_as_numpy(Py_ssize_t items) noexcept:
    """Release the GIL where NumPy would, so that a program's threads overlap as they did."""
    if items > MOST_ITEMS_WITH_GIL:
        return PyEval_SaveThread()
    return NULL


cdef bint bind(
    PyObject** values, const SmallCall* call, tuple names, Py_ssize_t most_positional
) noexcept:
    """Match the arguments after the first to parameters. One that is not given is NULL.

    False if there is any other argument.
    """
    cdef Py_ssize_t i, place
    if call.count > most_positional:
        return False
    for i in range(len(names)):
        values[i] = call.rest[i] if i < call.count else NULL
    for i in range(keyword_count(call.keywords)):
        for place in range(call.count, len(names)):
            if entries_of(call.keywords)[i] == entries_of(<PyObject*>names)[place]:
                values[place] = call.rest[call.count + i]
                break
        else:
            return False
    return True


cdef inline bint is_absent(PyObject* value) noexcept:
    return value == NULL or value == <PyObject*>None


cdef inline int axis_in(PyObject* value, int ndim) noexcept:
    """The axis that an int names, counted from the start, or -1 for anything else."""
    cdef int overflow = 0
    if not is_int(value):
        return -1
    cdef long long axis = as_long(value, &overflow)
    if overflow or not -ndim <= axis < ndim:
        return -1
    return axis + ndim if axis < 0 else axis
