"""What the attempts of several families share: checks of operands, and new arrays."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from libc.math cimport fabs, isfinite
from numpy cimport dtype, ndarray

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._dropins cimport iterator as it
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._ops.arrays cimport (
    PyArray_CheckExact, holds_raw_bytes, is_aligned_native, kind_of, kind_of_number, view_of,
    will_overwrite,
)
from pyblasdnn._runtime.operands cimport (
    KIND_BF16, KIND_F32, KIND_F64, KIND_OTHER, Kind, View, invariant, part_kind,
)
from pyblasdnn._system.floats cimport FLAG_DIVIDE, FLAG_INVALID, FLAG_OVERFLOW, FLAG_UNDERFLOW

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type
    ndarray PyArray_NewFromDescr(
        PyTypeObject*,
        dtype,
        int ndim,
        const Py_ssize_t* shape,
        const Py_ssize_t* strides,
        void* data,
        int flags,
        void* base,
    )
    PyObject* PyDataType_METADATA(dtype)

cdef extern from "numpy/ufuncobject.h":
    int PyUFunc_GiveFloatingpointErrors(const char* name, int errors) except -1
    enum:
        NPY_FPE_DIVIDEBYZERO, NPY_FPE_OVERFLOW, NPY_FPE_UNDERFLOW, NPY_FPE_INVALID

cnp.import_array()
cnp.import_ufunc()


cdef bint is_twin_integer(int number) noexcept:
    """Whether a type number is that of an integer type which type_codes.py leaves to NumPy."""
    cdef bint has_usual_name = (
        number == cnp.NPY_INT32
        or number == cnp.NPY_UINT32
        or number == cnp.NPY_INT64
        or number == cnp.NPY_UINT64
    )
    return cnp.NPY_INT <= number <= cnp.NPY_ULONGLONG and not has_usual_name


cdef object unfit_operand(x):
    """Why this is not a plain array of built-in numbers, or None."""
    if not PyArray_CheckExact(x):
        return Declined.NOT_NDARRAY
    cdef int number = cnp.PyArray_TYPE(x)
    cdef bint is_rare = is_twin_integer(number) or number > cnp.NPY_FLOAT16
    # NumPy passes metadata on.
    if is_rare or kind_of_number(number) == KIND_OTHER or PyDataType_METADATA((<ndarray>x).descr):
        return Declined.DTYPE
    return None if is_aligned_native(x) else Declined.UNALIGNED


cdef bint can_move(ndarray x) except -1:
    """Whether a copy of its bytes is a copy of the array: numbers, dates and fixed-width strings.
    """
    cdef bint is_built_in = cnp.PyArray_TYPE(x) <= cnp.NPY_FLOAT16 or kind_of(x) == KIND_BF16
    cdef bint has_padding = cnp.PyArray_TYPE(x) in (cnp.NPY_LONGDOUBLE, cnp.NPY_CLONGDOUBLE)
    if not is_built_in or has_padding or PyDataType_METADATA(x.descr):
        return False
    return holds_raw_bytes(x.descr) and cnp.PyArray_ISNOTSWAPPED(x) and cnp.PyArray_ITEMSIZE(x) > 0


cdef bint is_plain_target(out) noexcept:
    """Whether we may write this array as NumPy would."""
    if unfit_operand(out) is not None or not cnp.PyArray_ISWRITEABLE(out):
        return False
    if cnp.PyArray_FLAGS(out) < 0:
        return False  # the top flag marks an array that NumPy warns about writing
    cdef View view = view_of(out)
    return cnp.PyArray_ISONESEGMENT(out) or not may_overlap_itself(&view)


cdef ndarray array_over(View view, dtype element, base):
    """A read-only array of a view's items, which keeps `base` alive."""
    Py_INCREF(element)  # NumPy takes this reference
    cdef ndarray array = PyArray_NewFromDescr(
        &PyArray_Type, element, view.ndim, view.shape, view.strides, view.data, 0, NULL
    )
    cnp.set_array_base(array, base)
    return array


cdef ndarray new_array(shape, dtype element):
    """As `np.empty`, for a caller that writes all of it."""
    will_overwrite(True)
    try:
        return np.empty(shape, element)
    finally:
        will_overwrite(False)


cdef ndarray new_array_like(ndarray model, dtype element, order):
    """As `np.empty_like`, for a caller that writes all of it."""
    will_overwrite(True)
    try:
        return np.empty_like(model, element, order)
    finally:
        will_overwrite(False)


cdef ndarray allocate_as_iterator(list operands, int* result_axes, dtype element):
    """Allocate a result in the memory order that NumPy's iterator gives it.

    With `result_axes`, the operands have one rank. For each of their axes it holds the result's, or
    -1 if that axis is reduced.
    """
    cdef PyObject* arrays[4]
    cdef PyObject* dtypes[4]
    cdef int* axes[4]
    cdef cnp.npy_uint32 flags[4]
    cdef int count = len(operands)
    cdef int i
    invariant(count < 4)
    for i in range(count):
        arrays[i] = <PyObject*>operands[i]
        dtypes[i] = NULL
        axes[i] = NULL
        flags[i] = it.NPY_ITER_READONLY
    arrays[count] = NULL
    dtypes[count] = <PyObject*>element
    axes[count] = result_axes
    flags[count] = it.NPY_ITER_READWRITE | it.NPY_ITER_ALLOCATE
    cdef it.NpyIter* iterator
    will_overwrite(True)
    try:
        iterator = it.new_iterator(
            count + 1, arrays, it.NPY_ITER_REDUCE_OK | it.NPY_ITER_ZEROSIZE_OK, flags, dtypes,
            cnp.PyArray_NDIM(operands[0]) if result_axes else -1, &axes[0] if result_axes else NULL,
        )
    finally:
        will_overwrite(False)
    result = <ndarray>it.operands_of(iterator)[count]
    it.NpyIter_Deallocate(iterator)
    return result


cdef bint fits_quietly(double value, dtype element) except -1:
    """Whether a floating dtype takes the value with no overflow or underflow."""
    cdef Kind kind = part_kind(kind_of_number(element.type_num))
    if kind == KIND_F64 or value == 0 or not isfinite(value):
        return kind != KIND_OTHER
    if kind == KIND_F32:
        return 2e-38 < fabs(value) < 3e38
    return 7e-5 < fabs(value) < 6e4


cdef bint converts_quietly(value, dtype element) except -1:
    """Whether NumPy is sure to convert a Python number to this dtype with no warning or error."""
    cdef int bits = 8 * element.itemsize
    if type(value) is bool:
        return True
    if type(value) is int:
        if element.kind == b"u":
            return value >= 0 and value.bit_length() <= bits
        if element.kind == b"i":
            return max(value, ~value).bit_length() < bits
        return element.kind in b"fc" and value.bit_length() <= 53 and fits_quietly(value, element)
    if type(value) is float:
        return element.kind in b"fc" and fits_quietly(value, element)
    if type(value) is complex and element.kind == b"c":
        return fits_quietly(value.real, element) and fits_quietly(value.imag, element)
    return False


cdef object as_scalar(value, dtype element):
    """Return a Python number as a 0-d array, or None if NumPy might warn or raise."""
    if converts_quietly(value, element):
        return np.array(value, element)
    return None


cdef bint broadcast_strides(
    Py_ssize_t* strides, const View* operand, const View* result
) noexcept nogil:
    """Write the operand's stride along each axis of the result. False if it does not broadcast."""
    cdef int missing = result.ndim - operand.ndim
    cdef int axis
    if missing < 0:
        return False
    for axis in range(result.ndim):
        strides[axis] = 0
        if axis >= missing and operand.shape[axis - missing] != 1:
            if operand.shape[axis - missing] != result.shape[axis]:
                return False
            strides[axis] = operand.strides[axis - missing]
    return True


cdef int give_errors(const char* name, int flags) except -1:
    """Warn or raise for floating-point flags, as `np.errstate` says."""
    cdef int errors = 0
    if flags & FLAG_DIVIDE:
        errors |= NPY_FPE_DIVIDEBYZERO
    if flags & FLAG_OVERFLOW:
        errors |= NPY_FPE_OVERFLOW
    if flags & FLAG_INVALID:
        errors |= NPY_FPE_INVALID
    if flags & FLAG_UNDERFLOW:
        errors |= NPY_FPE_UNDERFLOW
    return PyUFunc_GiveFloatingpointErrors(name, errors)


def why_unfit(x, bint is_written=False):
    """Return why this is not a plain array of built-in numbers, or None."""
    reason = unfit_operand(x)
    if reason is None and is_written and not is_plain_target(x):
        return Declined.UNWRITABLE
    return reason


def empty(shape, dtype element):
    """As `np.empty`, for a caller that writes all of it."""
    return new_array(shape, element)


cdef int select_loop(
    void* context, char** data, const Py_ssize_t* count, const Py_ssize_t* strides, void* _auxiliary
) noexcept nogil:
    """The inner loop of `where`. The context is the item size."""
    simd.move.select[<size_t>context](
        [data[3], data[0], data[1], data[2]],
        count[0],
        [strides[3], strides[0], strides[1], strides[2]],
    )
    return 0
