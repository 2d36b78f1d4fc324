"""ndarrays as the engine's views, and the checks that every operation shares."""

from numpy cimport (
    PyArray_DATA, PyArray_DIMS, PyArray_ISALIGNED, PyArray_ISNOTSWAPPED, PyArray_ITEMSIZE,
    PyArray_NDIM, PyArray_STRIDES, PyArray_TYPE, dtype, ndarray,
)

from pyblasdnn._runtime cimport buffers
from pyblasdnn._runtime.operands cimport Call, Kind, View, view_at
from pyblasdnn._system.threads cimport this_thread


cdef extern from "numpy/arrayobject.h":
    bint PyArray_CheckExact(object)
    object PyArray_Scalar(void* data, dtype, object base)


cdef Kind kind_of_number(int type_number) noexcept
cdef dtype dtype_of(Kind kind)
cdef dtype promoted(dtypes)
cdef bint holds_raw_bytes(dtype element) except -1
cdef ndarray converted_input(value, name)
cdef ndarray cast(ndarray array, element, Call* call)
cdef ndarray as_target(value, name)
cdef list as_targets(list values, name)
cdef int check_result(ndarray target, name, const View* like, dtype element, bint widens) except -1
cdef ndarray writable_stand_in(ndarray target, bint keeps_values, Call* call)
cdef ndarray allocate(int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, dtype element)
cdef ndarray repeated(ndarray row, Py_ssize_t count)
cdef ndarray allocate_like(const View* like, dtype element)


cdef inline void will_overwrite(bint will) noexcept:
    """Say that the caller writes the whole of each array that it allocates meanwhile.
    Even the largest may then hold an earlier one's values.
    """
    buffers.overwriting_thread = this_thread() if will else 0


cdef inline Kind kind_of(ndarray array) noexcept:
    return kind_of_number(PyArray_TYPE(array))


cdef inline View view_of(ndarray array) noexcept:
    return view_at(
        <char*>PyArray_DATA(array), PyArray_NDIM(array), kind_of(array), PyArray_ITEMSIZE(array),
        <Py_ssize_t*>PyArray_DIMS(array), <Py_ssize_t*>PyArray_STRIDES(array),
    )


cdef inline bint is_aligned_native(ndarray array) noexcept:
    """Whether arithmetic can read it: aligned, and in this machine's byte order."""
    return PyArray_ISALIGNED(array) and PyArray_ISNOTSWAPPED(array)


cdef inline ndarray as_input(value, name):
    """Return anything array-like as an ndarray. `name` is for error messages."""
    if PyArray_CheckExact(value):
        return <ndarray>value
    return converted_input(value, name)


cdef inline ndarray aligned_native(ndarray array, Call* call):
    """Return the array, or a copy that arithmetic can read."""
    if is_aligned_native(array):
        return array
    return cast(array, array.descr.newbyteorder("="), call)


cdef inline bint has_shape(const View* view, int ndim, const Py_ssize_t* shape) noexcept:
    cdef int axis
    if view.ndim != ndim:
        return False
    for axis in range(ndim):
        if view.shape[axis] != shape[axis]:
            return False
    return True


cdef inline object scalar_of(ndarray array):
    """The item of a 0-d array, as a NumPy scalar."""
    return PyArray_Scalar(PyArray_DATA(array), array.descr, array)


cdef inline tuple shape_of(ndarray array):
    return (<object>array).shape
