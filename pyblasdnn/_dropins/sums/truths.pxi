# `any` and `all` of bools along axes, as the maximum and the minimum of their bytes.
#
# Part of attempts.pyx. It uses:
# - from reductions.pxi: axis_bits, is_reduced, lay_out_result, no_value, unfit
# - from tuned.py: longest_truth_row

from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport reducing
from pyblasdnn._backends.native.reduce cimport MAXIMUM, MINIMUM, Reducer
from pyblasdnn._dropins.hooks.strided_loops cimport runs_as_usual
from pyblasdnn._dropins.interceptor cimport taken_by
from pyblasdnn._engine.reduce.reductions cimport Ordered, iterator_order, reduce_axes
from pyblasdnn._ops.arrays cimport allocate, view_of
from pyblasdnn._ops.options cimport check_status, release_gil_for_bytes, retake_gil
from pyblasdnn._ops.reductions cimport can_receive
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_U8, MAX_DIMS, Call, Status, View, byte_count, item_count, new_call,
)

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined


cdef void keep_truths(unsigned char* items, Py_ssize_t n) noexcept nogil:
    """Turn bytes into 0 and 1. A view of other bytes as bools may hold more."""
    cdef unsigned char highest = 0
    cdef Py_ssize_t i
    reducing(MAXIMUM, KIND_U8).rows(<char*>&highest, 1, <char*>items, n, 1, n)
    if highest > 1:
        for i in range(n):
            items[i] = items[i] != 0


cdef object truth(ufunc, Reducer reducer, a, axis, dtype, out, keepdims, where):
    """Attempt the `reduce` of `logical_or` or `logical_and`."""
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    cdef View source = view_of(a)
    if source.kind != KIND_BOOL:
        return Declined.DTYPE
    cdef int order[MAX_DIMS]
    cdef Ordered job
    job.source = &source
    job.axes = axis_bits(axis, source.ndim)
    job.total = KIND_U8
    job.order = &order[0]
    if not job.axes or out is not None or where is not True:
        return Declined.ARGUMENTS
    if not (dtype is None or dtype is bool or dtype is a.dtype):
        return Declined.ARGUMENTS
    if not runs_as_usual(ufunc):
        return Declined.SETTINGS

    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t result_shape[MAX_DIMS]
    cdef Py_ssize_t result_strides[MAX_DIMS]
    iterator_order(&source, order)
    cdef View planned = lay_out_result(&job, keepdims, strides, result_shape, result_strides)
    cdef int inner = order[source.ndim - 1]
    if is_reduced(&job, inner) and source.shape[inner] > longest_truth_row.value:
        return Declined.NO_FASTER
    if item_count(&planned) in (1, item_count(&source)):
        return Declined.NO_FASTER
    cdef ndarray result = allocate(planned.ndim, result_shape, result_strides, (<ndarray>a).descr)
    if result.ndim > 1 and not can_receive(result, a, job.axes):
        return Declined.LAYOUT

    cdef Call call = new_call(AUTO)
    source.kind = KIND_U8
    state = release_gil_for_bytes(byte_count(&source))
    cdef Status status = reduce_axes(result.data, KIND_U8, &source, job.axes, reducer, False, &call)
    keep_truths(<unsigned char*>result.data, item_count(&planned))
    retake_gil(state)
    check_status(status, &call, "a reduction", result.descr)
    return taken_by(result, &call, result.descr)


def any_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    if initial is not no_value:
        return Declined.ARGUMENTS
    return truth(np.logical_or, MAXIMUM, array, axis, dtype, out, keepdims, where)


def all_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    if initial is not no_value:
        return Declined.ARGUMENTS
    return truth(np.logical_and, MINIMUM, array, axis, dtype, out, keepdims, where)
