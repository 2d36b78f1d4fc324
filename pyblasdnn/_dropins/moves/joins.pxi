# Attempts at concatenate and the stacking functions.
#
# Part of attempts.pyx.

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._dropins.common cimport can_move, unfit_operand
from pyblasdnn._dropins.interceptor cimport taken_by
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, allocate, view_of
from pyblasdnn._ops.concat_split cimport joined_shape, run_join
from pyblasdnn._ops.options cimport check_status
from pyblasdnn._runtime.operands cimport AUTO, MAX_DIMS, Call, View, magnitude, new_call

from pyblasdnn._dropins.declined import Declined


cdef enum:
    MOST_PARTS = 100_000  # we keep a view of each


cdef bint is_c_ordered(ndarray x) noexcept:
    """Whether its strides fall from the first axis to the last, with or without gaps."""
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
    """Whether it is in Fortran order, and has no short axis that leaves that in doubt."""
    cdef int axis
    for axis in range(x.ndim):
        if x.shape[axis] < 2:
            return False
    return cnp.PyArray_IS_F_CONTIGUOUS(x)


cdef inline bint have_one_dtype(ndarray x, ndarray y) except -1:
    if x.descr is y.descr:
        return True
    if cnp.PyArray_TYPE(x) != cnp.PyArray_TYPE(y):
        return False
    return unfit_operand(x) is None and unfit_operand(y) is None


cdef object unfit(arrays):
    """Return why these are not plain arrays of one dtype and rank, or None."""
    if type(arrays) is not list and type(arrays) is not tuple:
        return Declined.NOT_NDARRAY
    if not arrays or not PyArray_CheckExact(arrays[0]):
        return Declined.NOT_NDARRAY
    cdef ndarray first = arrays[0]
    if len(arrays) > MOST_PARTS or first.ndim >= 32:
        return Declined.LIMITS
    for x in arrays:
        if not PyArray_CheckExact(x):
            return Declined.NOT_NDARRAY
        if not have_one_dtype(x, first):
            return Declined.MIXED_DTYPES
        if cnp.PyArray_NDIM(x) != first.ndim or first.ndim == 0:
            return Declined.SHAPES
    return None if can_move(first) else Declined.DTYPE


cdef object join(list parts, axis, bint in_c_order=False):
    """Attempt to concatenate arrays that `unfit` has passed."""
    cdef ndarray first = parts[0]
    cdef int ndim = first.ndim
    if type(axis) is not int or not -ndim <= axis < ndim:
        return Declined.ARGUMENTS
    cdef int along = axis + ndim if axis < 0 else axis
    cdef Py_ssize_t shape[MAX_DIMS]
    if joined_shape(shape, parts, along):
        return Declined.SHAPES

    # NumPy's result follows the inputs' memory order, where they agree on one.
    cdef bint c_order = True
    cdef bint fortran = True
    for x in parts:
        if not in_c_order and not (cnp.PyArray_IS_C_CONTIGUOUS(x) and cnp.PyArray_SIZE(x)):
            c_order = c_order and is_c_ordered(x)
        fortran = fortran and is_strictly_fortran(x)
    if not (c_order or fortran):
        return Declined.LAYOUT
    cdef Py_ssize_t fortran_strides[MAX_DIMS]
    cdef int i
    fortran_strides[0] = first.descr.itemsize
    for i in range(1, ndim):
        fortran_strides[i] = <size_t>fortran_strides[i - 1] * shape[i - 1]
    try:
        target = allocate(ndim, shape, NULL if c_order else &fortran_strides[0], first.descr)
    except MemoryError:
        return Declined.NO_MEMORY

    cdef Call call = new_call(AUTO)
    check_status(run_join(target, parts, along, False, &call), &call, "concat", first.descr)
    return taken_by(target, &call, first.descr)


def concatenate(arrays, /, axis=0, out=None, *, dtype=None, casting="same_kind"):
    if out is not None or dtype is not None or type(casting) is not str or casting != "same_kind":
        return Declined.ARGUMENTS
    return unfit(arrays) or join(list(arrays), axis)


cdef object stack_arrays(arrays, axis, bint in_c_order):
    """Attempt to join arrays along a new axis."""
    reason = unfit(arrays)
    if reason is not None:
        return reason
    rank = cnp.PyArray_NDIM(arrays[0]) + 1
    if type(axis) is not int or not -rank <= axis < rank:
        return Declined.ARGUMENTS
    new_axis = (slice(None),) * (axis + rank if axis < 0 else axis) + (None,)
    return join([x[new_axis] for x in arrays], axis, in_c_order)


def stack(arrays, axis=0):
    return stack_arrays(arrays, axis, False)


def hstack(tup):
    reason = unfit(tup)
    if reason is not None:
        return reason
    return join(list(tup), 0 if cnp.PyArray_NDIM(tup[0]) == 1 else 1)


def vstack(tup):
    reason = unfit(tup)
    if reason is not None:
        return reason
    if cnp.PyArray_NDIM(tup[0]) == 1:
        return join([x[None] for x in tup], 0)
    return join(list(tup), 0)


def column_stack(tup):
    reason = unfit(tup)
    if reason is not None:
        return reason
    if cnp.PyArray_NDIM(tup[0]) == 1:
        return join([x[:, None] for x in tup], 1)
    return join(list(tup), 1)


def dstack(tup):
    reason = unfit(tup)
    if reason is not None:
        return reason
    if cnp.PyArray_NDIM(tup[0]) == 1:
        return join([x[None, :, None] for x in tup], 2)
    if cnp.PyArray_NDIM(tup[0]) == 2:
        return join([x[:, :, None] for x in tup], 2)
    return join(list(tup), 2)
