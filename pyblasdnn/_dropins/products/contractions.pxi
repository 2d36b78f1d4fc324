# Attempts at `dot`, `inner` and `tensordot`.
#
# Each operand is first spread over the axes of the whole contraction, with length 1 on those that
# it lacks.
#
# Part of attempts.pyx. It uses:
# - from matmul.pxi: AS_DOT, common_kind, multiply_factors, unfit_factors
# - from tuned.py: min_dropin_tensordot_bytes

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._dropins.common cimport array_over, give_errors, new_array
from pyblasdnn._dropins.interceptor cimport taken_by
from pyblasdnn._engine.product.building cimport PLAIN, TRANSPOSED, Factor, factor_of
from pyblasdnn._engine.product.products cimport Contraction, contract
from pyblasdnn._engine.product.route cimport LEFT, RESULT, RIGHT
from pyblasdnn._ops.arrays cimport dtype_of, kind_of, view_of
from pyblasdnn._ops.options cimport check_status, release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_OTHER, MAX_DIMS, UNSUPPORTED, Call, Kind, Status, View, magnitude,
    new_call, view_at,
)

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import DOT_OF_STACKS_IS_DEPRECATED, DOT_WARNS
from pyblasdnn._dropins.products.einsum_labels import MOST_AXES


cdef enum:
    NO_GAIN = 1 << 30  # beside the floating-point flags

cdef const char* DOT_NAME = <const char*>"dot" if DOT_WARNS else NULL


cdef ndarray spread(ndarray x, axes, int ndim):
    """View an array with `ndim` axes, of which its own are these.
    An axis that comes twice takes the diagonal. Returns None if its two lengths differ.
    """
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef View view = view_of(x)
    cdef int own, axis
    for axis in range(ndim):
        shape[axis] = -1  # until the array is found to have it
        strides[axis] = 0
    for own, axis in enumerate(axes):
        if shape[axis] not in (-1, view.shape[own]):
            return None
        shape[axis] = view.shape[own]
        strides[axis] += view.strides[own]
    for axis in range(ndim):
        shape[axis] = magnitude(shape[axis])
    return array_over(
        view_at(view.data, ndim, view.kind, view.itemsize, shape, strides), x.descr, x
    )


cdef int contract_pair(
    ndarray a, ndarray b, ndarray target, Call* call, bint adds, bint may_decline
) except -1:
    """Contract two spread operands into a spread target. Returns the flags, or NO_GAIN."""
    cdef View given[3]
    given[<int>LEFT] = view_of(a)
    given[<int>RIGHT] = view_of(b)
    given[<int>RESULT] = view_of(target)

    # The engine wants the kept axes and then the summed ones, and none of length 1.
    cdef Contraction job
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[3][MAX_DIMS]
    cdef double work = 1
    cdef int ndim = 0
    cdef int axis, role
    cdef bint wants_kept
    for wants_kept in (True, False):
        job.kept = ndim
        for axis in range(a.ndim):
            shape[ndim] = max(a.shape[axis], b.shape[axis])
            if shape[ndim] <= 1 or (target.shape[axis] > 1) != wants_kept:
                continue
            for role in range(3):
                strides[role][ndim] = 0
                if given[role].shape[axis] > 1:
                    strides[role][ndim] = given[role].strides[axis]
            work *= shape[ndim]
            ndim += 1
    for role in range(3):
        job.views[role] = view_at(
            given[role].data, ndim, given[role].kind, given[role].itemsize, shape, strides[role]
        )
    job.adds = adds
    job.may_decline = may_decline

    cdef int flags = 0
    state = release_gil_for_work(8 * work)
    cdef Status status = contract(&job, call, &flags)
    retake_gil(state)
    if status == UNSUPPORTED:
        return NO_GAIN
    check_status(status, call, "einsum", target.descr)
    return flags


cdef object contract_as_dot(ndarray a, ndarray b, list a_summed, list b_summed, bint gives_view):
    """Attempt to sum over these pairs of axes. The result has a's other axes and then b's."""
    cdef Kind kind = common_kind(kind_of(a), kind_of(b))
    cdef int kept = a.ndim + b.ndim - 2 * len(a_summed)
    cdef int ndim = kept + len(a_summed)
    cdef int axis
    if kind == KIND_OTHER or kind == KIND_BOOL:
        return Declined.DTYPE
    if ndim > MOST_AXES:
        return Declined.LIMITS
    if min(cnp.PyArray_SIZE(a), cnp.PyArray_SIZE(b)) <= 1:
        return Declined.SHAPES
    if [a.shape[axis] for axis in a_summed] != [b.shape[axis] for axis in b_summed]:
        return Declined.SHAPES

    shape = []
    operands = []
    for x, summed in ((a, a_summed), (b, b_summed)):
        axes = []
        for axis in range(x.ndim):
            if axis in summed:
                axes.append(kept + summed.index(axis))
            else:
                axes.append(len(shape))
                shape.append(x.shape[axis])
        operands.append(spread(x, axes, ndim))
    result = new_array(shape, dtype_of(kind))
    target = spread(result, range(kept), ndim)
    cdef Call call = new_call(AUTO)
    cdef int flags = contract_pair(operands[0], operands[1], target, &call, False, False)
    if flags and DOT_WARNS:
        give_errors("dot", flags)
    return taken_by(result[...] if gives_view else result, &call, result.dtype)


cdef object contract_last_axis(a, b, bint with_last_of_b, out):
    """Attempt to sum over the last axis of a, and the last of b or the one before."""
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if cnp.PyArray_SIZE(a) == 1 or cnp.PyArray_SIZE(b) == 1:
        return Declined.SHAPES
    cdef Factor right
    if cnp.PyArray_NDIM(b) <= 2:
        right = factor_of(view_of(b), TRANSPOSED if with_last_of_b else PLAIN)
        return multiply_factors(DOT_NAME, factor_of(view_of(a), PLAIN), right, out, AS_DOT)
    if out is not None:
        return Declined.ARGUMENTS
    b_axis = b.ndim - 1 if with_last_of_b else b.ndim - 2
    return contract_as_dot(a, b, [a.ndim - 1], [b_axis], False)


def dot(a, b, out=None):
    if DOT_OF_STACKS_IS_DEPRECATED and unfit_factors(a, b) is None and a.ndim >= 2 and b.ndim > 2:
        return Declined.ARGUMENTS
    return contract_last_axis(a, b, False, out)


def inner(a, b, /):
    return contract_last_axis(a, b, True, None)


cdef object paired_axes(axes, int a_ndim, int b_ndim):
    """The axes of a and of b to contract, or None if NumPy should judge them."""
    if type(axes) is int:
        if not 0 < axes <= min(a_ndim, b_ndim):
            return None
        axes = list(range(-axes, 0)), list(range(axes))
    if type(axes) not in (tuple, list) or len(axes) != 2:
        return None
    pair = []
    for side, ndim in zip(axes, (a_ndim, b_ndim)):
        if type(side) not in (tuple, list):
            side = [side]
        if not all([type(axis) is int and -ndim <= axis < ndim for axis in side]):
            return None
        pair.append([axis % ndim for axis in side])
        if len(set(pair[-1])) != len(side):
            return None
    return pair


def tensordot(a, b, axes=2):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if cnp.PyArray_NBYTES(a) + cnp.PyArray_NBYTES(b) < min_dropin_tensordot_bytes.value:
        return Declined.TOO_SMALL
    pair = paired_axes(axes, a.ndim, b.ndim)
    if pair is None:
        return Declined.ARGUMENTS
    return contract_as_dot(a, b, pair[0], pair[1], True)  # NumPy's result is a view too
