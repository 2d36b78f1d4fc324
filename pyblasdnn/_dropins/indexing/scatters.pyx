"""An attempt at `ufunc.at` on rows. NumPy calls its loop for each item, and we for each row."""

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._dropins.common cimport give_errors, is_plain_target, unfit_operand
from pyblasdnn._dropins.elementwise.placement cimport EXTREMES
from pyblasdnn._dropins.floats cimport may_hold_nan
from pyblasdnn._dropins.hooks.strided_loops cimport BoundLoop, NumpyLoop, numpy_loop, runs_as_usual
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import has_nan_or_negative_zero
from pyblasdnn._dropins.declined import Declined

cnp.import_array()


cdef extern from * nogil:
    void __builtin_prefetch(const void*)

cdef enum:
    ROWS_AHEAD = 12


cdef inline Py_ssize_t index_at(ndarray indices, Py_ssize_t place) noexcept nogil:
    return (<Py_ssize_t*>(indices.data + place * indices.strides[0]))[0]


cdef bint are_in_range(ndarray indices, Py_ssize_t length) noexcept:
    cdef Py_ssize_t place
    for place in range(indices.shape[0]):
        if not -length <= index_at(indices, place) < length:
            return False
    return True


cdef void scatter(BoundLoop loop, ndarray target, ndarray indices, ndarray terms) noexcept nogil:
    """target[index] = loop(target[index], term), for each index and its row of terms in turn."""
    cdef char* data[3]
    cdef Py_ssize_t[3] strides = [target.strides[1], terms.strides[1], target.strides[1]]
    cdef Py_ssize_t width = target.shape[1]
    cdef Py_ssize_t length = target.shape[0]
    cdef Py_ssize_t count = indices.shape[0]
    cdef Py_ssize_t place, row
    for place in range(count):
        row = index_at(indices, min(place + ROWS_AHEAD, count - 1))
        __builtin_prefetch(target.data + row * target.strides[0])
        row = index_at(indices, place)
        if row < 0:
            row += length
        # Another thread may have changed the index since we checked it.
        row = min(<size_t>row, <size_t>length - 1)
        data[0] = data[2] = target.data + row * target.strides[0]
        data[1] = terms.data + place * terms.strides[0]
        loop.function(loop.context, data, &width, strides, loop.auxiliary)


cdef object unfit_operands(a, indices, b):
    """Return why these are not rows of real numbers, indices of some, and terms; or None."""
    reason = unfit_operand(a) or unfit_operand(indices) or unfit_operand(b)
    if reason is not None:
        return reason
    if a.dtype.kind not in "iuf" or a.dtype.char == "e" or not np.can_cast(indices.dtype, np.intp):
        return Declined.DTYPE
    if indices.dtype.kind == "b" or b.dtype != a.dtype:
        return Declined.MIXED_DTYPES
    if a.ndim != 2 or a.shape[1] < 2 or a.size == 0 or indices.size == 0:
        return Declined.NO_FASTER
    if not is_plain_target(a):
        return Declined.UNWRITABLE
    if np.may_share_memory(a, indices) or np.may_share_memory(a, b):
        return Declined.OVERLAP
    return None


cdef object unfit_values(ufunc, ndarray a, ndarray b, Py_ssize_t count):
    """Return a reason if NumPy's loop may treat these values differently in a vector, or None."""
    if a.dtype.kind != "f":
        return None
    if ufunc not in EXTREMES:
        return Declined.SPECIAL_VALUES if may_hold_nan(b) else None
    if len(a) > 8 * count:
        return Declined.NO_FASTER  # the search of the target would take longer
    return Declined.SPECIAL_VALUES if has_nan_or_negative_zero(a, b) else None


def at(ufunc, a, indices, b, /):
    """Attempt `ufunc.at(a, indices, b)`, where the indices choose rows of a matrix."""
    reason = unfit_operands(a, indices, b)
    if reason is not None:
        return reason
    shape = (*indices.shape, a.shape[1])
    lengths = zip(reversed(b.shape), reversed(shape))
    if b.ndim > len(shape) or not all([own in (1, whole) for own, whole in lengths]):
        return Declined.SHAPES
    if indices.ndim > 1 and (b.shape != shape or not b.flags.c_contiguous):
        return Declined.LAYOUT
    reason = unfit_values(ufunc, a, b, indices.size)
    if reason is not None:
        return reason
    cdef ndarray rows = indices.reshape(-1).astype(np.intp, copy=False)
    if not are_in_range(rows, len(a)):
        return Declined.ARGUMENTS
    cdef NumpyLoop loop = numpy_loop(ufunc, (a.dtype, a.dtype, None))
    if loop is None or not runs_as_usual(ufunc):
        return Declined.SETTINGS

    cdef ndarray terms = np.broadcast_to(b, shape).reshape(len(rows), -1)
    cdef ndarray target = a
    take_flags()
    with nogil:
        scatter(loop.bound, target, rows, terms)
    cdef int flags = take_flags()
    if flags and loop.reports_flags:
        give_errors("at", flags)
    return taken(None, "numpy_loop_on_rows", "NumPy's own loop, on a row at a time", a.dtype)
