"""Attempts at NumPy's joins and copies. Each returns its result, or a reason to delegate."""

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, allocate, holds_raw_bytes, view_of
from pyblasdnn._ops.concat_split cimport joined_shape, run_join
from pyblasdnn._ops.options cimport conclude
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport AUTO, MAX_DIMS, Call, View, magnitude, new_call
from pyblasdnn._runtime.tracing cimport start_time

cnp.import_array()


cdef bint is_c_ordered(ndarray x) noexcept:
    cdef View view = view_of(x)
    cdef Py_ssize_t outer = -1
    cdef int axis
    for axis in range(view.ndim):
        if view.shape[axis] != 1:
            if 0 <= outer < magnitude(view.strides[axis]):
                return False
            outer = magnitude(view.strides[axis])
    return True


cdef bint is_strictly_fortran(ndarray x) noexcept:
    cdef int axis
    for axis in range(x.ndim):
        if x.shape[axis] < 2:
            return False
    return cnp.PyArray_IS_F_CONTIGUOUS(x)


cdef object unfit(arrays):
    """Why these are not plain arrays of one dtype and rank, or None."""
    if (type(arrays) is not list and type(arrays) is not tuple) or not arrays:
        return "not a list of arrays"
    first = arrays[0]
    for x in arrays:
        if not PyArray_CheckExact(x):
            return "not plain ndarrays"
        if (<ndarray>x).descr is not (<ndarray>first).descr:
            return "mixed dtypes"
        if cnp.PyArray_NDIM(x) != cnp.PyArray_NDIM(first) or not 0 < cnp.PyArray_NDIM(x) < 32:
            return "mixed or rare ranks"
    if (
        not (holds_raw_bytes((<ndarray>first).descr) and cnp.PyArray_ISNOTSWAPPED(first)
        and cnp.PyArray_ITEMSIZE(first))
    ):
        return "this dtype is not accelerated"
    return None


cdef object join(op, list parts, axis):
    cdef ndarray first = parts[0]
    cdef int i, ndim = first.ndim
    if type(axis) is not int or not -ndim <= axis < ndim:
        return "rare or invalid axis"
    cdef int along = axis + ndim if axis < 0 else axis
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    if joined_shape(shape, parts, along):
        return "shapes do not match"
    # NumPy's result follows the inputs' memory order, where they agree on one.
    cdef bint c_order = True, fortran = True
    for x in parts:
        c_order = c_order and (cnp.PyArray_IS_C_CONTIGUOUS(x) and cnp.PyArray_SIZE(x) or is_c_ordered(x))
        fortran = fortran and is_strictly_fortran(x)
    if not (c_order or fortran):
        return "mixed or permuted memory orders"
    for i in range(ndim):
        strides[i] = <size_t>strides[i - 1] * shape[i - 1] if i else first.descr.itemsize
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    try:
        target = allocate(ndim, shape, NULL if c_order else &strides[0], first.descr)
    except MemoryError:
        return "the result is too large"
    run_join(op, target, parts, along, False, &call, started)
    return target


def concatenate(arrays, axis=0):
    return unfit(arrays) or join("concatenate", list(arrays), axis)


def stack(arrays, axis=0):
    reason = unfit(arrays)
    if reason is not None:
        return reason
    rank = cnp.PyArray_NDIM(arrays[0]) + 1
    if type(axis) is not int or not -rank <= axis < rank:
        return "rare or invalid axis"
    new_axis = (slice(None),) * (axis + rank if axis < 0 else axis) + (None,)
    return join("stack", [x[new_axis] for x in arrays], axis)


def hstack(tup):
    return unfit(tup) or join("hstack", list(tup), int(cnp.PyArray_NDIM(tup[0]) > 1))


def vstack(tup):
    return unfit(tup) or join("vstack", [x if cnp.PyArray_NDIM(x) > 1 else x[None] for x in tup], 0)


def column_stack(tup):
    return unfit(tup) or join("column_stack", [x if cnp.PyArray_NDIM(x) > 1 else x[:, None] for x in tup], 1)


def ascontiguousarray(a, dtype=None):
    if not PyArray_CheckExact(a):
        return "not a plain ndarray"
    cdef ndarray source = a
    if cnp.PyArray_IS_C_CONTIGUOUS(source):
        return "already contiguous"
    if cnp.PyArray_NBYTES(source) < tuned.min_dropin_bytes:
        return "too small to gain"
    if not holds_raw_bytes(source.descr) or not (dtype is None or dtype is source.descr or dtype is source.descr.type):
        return "a cast, or a dtype that is not accelerated"
    if dtype is source.descr.type and not source.descr.isbuiltin:
        return "a cast, or a dtype that is not accelerated"
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    target = allocate(source.ndim, <Py_ssize_t*>source.shape, NULL, source.descr)
    conclude(run_copy(target, source, &call), &call, "ascontiguousarray", source.descr, started)
    return target
