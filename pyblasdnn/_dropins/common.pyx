"""What attempts of several families share."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from libc.math cimport fabs, isfinite
from libc.stdint cimport UINT64_MAX, int32_t, uint64_t
from numpy cimport dtype, ndarray

from functools import lru_cache

from pyblasdnn._backends.native.exact cimport Survey, exact
from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._dropins cimport iterator as it
from pyblasdnn._dropins.interceptor cimport BYPASSED, Role, swap_role
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, may_overlap_itself, merge_axes, threads_for, threads_for_bytes,
    threads_within_memory, tile_of,
)
from pyblasdnn._ops.arrays cimport (
    PyArray_CheckExact, holds_raw_bytes, is_aligned_native, kind_of, kind_of_number, view_of, will_overwrite,
)
from pyblasdnn._ops.options cimport release_gil_for_search, retake_gil
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BF16, KIND_F32, KIND_F64, KIND_OTHER, NO_MEMORY, OK, Call, Kind, Matrix, Status, View, byte_count,
    dense_matrix, invariant, is_complex, item_count, new_call, part_kind, size_of,
)
from pyblasdnn._runtime.posix cimport FE_DIVBYZERO, FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW
from pyblasdnn._runtime.scratch cimport release, temporary, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks, team_member
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type
    ndarray PyArray_NewFromDescr(
        PyTypeObject*, dtype, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, void* data, int flags,
        void* base,
    )
    PyObject* PyDataType_METADATA(dtype)

cdef extern from "numpy/ufuncobject.h":
    int PyUFunc_GiveFloatingpointErrors(const char* name, int errors) except -1
    enum:
        NPY_FPE_DIVIDEBYZERO, NPY_FPE_OVERFLOW, NPY_FPE_UNDERFLOW, NPY_FPE_INVALID

cnp.import_array()
cnp.import_ufunc()


cdef object unfit_operand(x):
    """Why this is not a plain array of built-in numbers, or None."""
    if not PyArray_CheckExact(x):
        return Declined.NOT_NDARRAY
    cdef int number = cnp.PyArray_TYPE(x)
    # NumPy keeps long long apart from an equal long, and passes metadata on.
    cdef bint is_rare = number == cnp.NPY_LONGLONG or number == cnp.NPY_ULONGLONG or number > cnp.NPY_FLOAT16
    if is_rare or kind_of_number(number) == KIND_OTHER or PyDataType_METADATA((<ndarray>x).descr):
        return Declined.DTYPE
    return None if is_aligned_native(x) else Declined.UNALIGNED


cdef bint can_move(ndarray x) except -1:
    """Whether a copy of its bytes is a copy of the array: numbers, dates and fixed-width strings."""
    cdef bint is_built_in = cnp.PyArray_TYPE(x) <= cnp.NPY_FLOAT16 or kind_of(x) == KIND_BF16
    cdef bint has_padding = cnp.PyArray_TYPE(x) in (cnp.NPY_LONGDOUBLE, cnp.NPY_CLONGDOUBLE)
    if not is_built_in or has_padding or PyDataType_METADATA(x.descr):
        return False
    return holds_raw_bytes(x.descr) and cnp.PyArray_ISNOTSWAPPED(x) and cnp.PyArray_ITEMSIZE(x) > 0


cdef bint is_plain_target(out) noexcept:
    """Whether we may write it as NumPy would. The top flag marks an array that NumPy warns about writing."""
    if unfit_operand(out) is not None or not cnp.PyArray_ISWRITEABLE(out) or cnp.PyArray_FLAGS(out) < 0:
        return False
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
    will_overwrite(True)
    try:
        return np.empty_like(model, element, order)
    finally:
        will_overwrite(False)


cdef ndarray allocate_as_iterator(list operands, int* result_axes, dtype element):
    """The result in the memory order that NumPy gives it, by asking NumPy's iterator.

    With `result_axes` the operands have one rank. For each of their axes it has the result's, or -1 if it is reduced.
    """
    cdef PyObject* arrays[4]
    cdef PyObject* dtypes[4]
    cdef int* axes[4]
    cdef cnp.npy_uint32 flags[4]
    cdef int i, count = len(operands)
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
    cdef Kind kind = part_kind(kind_of_number(element.type_num))
    if kind == KIND_F64 or value == 0 or not isfinite(value):
        return kind != KIND_OTHER
    return 2e-38 < fabs(value) < 3e38 if kind == KIND_F32 else 7e-5 < fabs(value) < 6e4


cdef object as_scalar(value, dtype element):
    """A Python number as a 0-d array, or None if NumPy might warn or raise on converting it."""
    cdef bint fits = type(value) is bool
    cdef int bits = 8 * element.itemsize
    if element.kind in b"iu" and type(value) is int:
        fits = (
            0 <= value < 2 ** <object>bits if element.kind == b"u"
            else (value if value >= 0 else ~value).bit_length() < bits
        )
    elif element.kind in b"fc" and type(value) is int:
        fits = value.bit_length() <= 53 and fits_quietly(value, element)
    elif (element.kind in b"fc" and type(value) is float) or (element.kind == b"c" and type(value) is complex):
        fits = fits_quietly(value.real, element) and fits_quietly(value.imag, element)
    return np.array(value, element) if fits else None


cdef int give_errors(const char* name, int flags) except -1:
    """Warn or raise for floating-point flags, as `np.errstate` says."""
    return PyUFunc_GiveFloatingpointErrors(
        name,
        (NPY_FPE_DIVIDEBYZERO if flags & FE_DIVBYZERO else 0) | (NPY_FPE_OVERFLOW if flags & FE_OVERFLOW else 0)
        | (NPY_FPE_INVALID if flags & FE_INVALID else 0) | (NPY_FPE_UNDERFLOW if flags & FE_UNDERFLOW else 0),
    )


include "floats.pxi"
include "networks.pxi"
include "python_tasks.pxi"
