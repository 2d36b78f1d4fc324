# Means and variances, for `pyblasdnn.numpy`. They take NumPy's own steps, for the sake of its
# rounding.
#
# Part of attempts.pyx. It uses:
# - from reductions.pxi: axis_bits, reduced, unfit

from pyblasdnn._backends.native.reduce cimport TOTAL
from pyblasdnn._dropins.common cimport unfit_operand
from pyblasdnn._dropins.interceptor cimport is_declined, taken, taken_by
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, kind_of
from pyblasdnn._runtime.operands cimport (
    AUTO, Call, is_complex, is_float_or_double, is_integral, new_call,
)

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._ops.float_errors import with_float_errors


cdef object divided(total, Py_ssize_t count):
    """Divide a sum by its count, in place and in the sum's own dtype."""
    if PyArray_CheckExact(total):
        return np.true_divide(total, np.intp(count), out=total, casting="unsafe")
    return total.dtype.type(total / np.intp(count))


cdef object total_of(terms, axis, keepdims):
    """Sum an intermediate array, with NumPy if we decline it."""
    cdef Call call = new_call(AUTO)
    total = reduced(terms, axis, None, None, keepdims, TOTAL, &call)
    if is_declined(total):
        return np.add.reduce(terms, axis, keepdims=keepdims)
    return total


cdef object mean_of(a, axis, dtype, keepdims, Call* call):
    """Return the mean, or a reason to decline."""
    if dtype is None and PyArray_CheckExact(a) and is_integral(kind_of(a)):
        dtype = np.float64
    total = reduced(a, axis, dtype, None, keepdims, TOTAL, call)
    if is_declined(total):
        return total
    return divided(total, a.size // total.size)


cdef object taken_statistic(result, a):
    """Mark the result of several steps, of which no one kernel made all."""
    if is_declined(result):
        return result
    return taken(result, "sums", "NumPy's own steps, with our sums", a.dtype)


def mean(a, axis=None, dtype=None, out=None, keepdims=False):
    if out is not None:
        return Declined.ARGUMENTS
    cdef Call call = new_call(AUTO)
    result = mean_of(a, axis, dtype, keepdims, &call)
    if is_declined(result):
        return result
    return taken_by(result, &call, a.dtype)


cdef object mean_square_distance(a, axis, ddof, keepdims):
    """sum((a - mean(a))**2) / (count - ddof)"""
    cdef Call call = new_call(AUTO)
    centre = mean_of(a, axis, None, True, &call)
    if is_declined(centre):
        return centre
    count = a.size // centre.size
    if not 0 <= ddof < count:
        return Declined.ARGUMENTS
    distances = a - centre
    return divided(total_of(np.square(distances, distances), axis, keepdims), count - ddof)


cdef object variance(a, axis, dtype, out, ddof, keepdims):
    """Return the variance, or a reason to decline. NumPy must report any floating-point error."""
    if dtype is not None or out is not None or type(ddof) is not int or type(keepdims) is not bool:
        return Declined.ARGUMENTS
    if PyArray_CheckExact(a) and is_complex(kind_of(a)):
        return Declined.DTYPE
    try:
        return with_float_errors("raise", mean_square_distance, a, axis, ddof, keepdims)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES


def var(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    return taken_statistic(variance(a, axis, dtype, out, ddof, keepdims), a)


def std(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    result = variance(a, axis, dtype, out, ddof, keepdims)
    if is_declined(result):
        return result
    in_place = result if PyArray_CheckExact(result) else None
    return taken_statistic(np.sqrt(result, out=in_place), a)


cdef object weighted_mean(a, axis, weights):
    """sum(a * weights) / sum(weights)"""
    scale = np.add.reduce(weights, axis)
    if not scale.all():
        return Declined.ARGUMENTS
    return total_of(np.multiply(a, weights), axis, False) / scale


def average(a, axis=None, weights=None):
    if weights is None:
        return mean(a, axis)
    reason = unfit(a, False) or unfit_operand(weights)
    if reason is not None:
        return reason
    if kind_of(weights) != kind_of(a) or not is_float_or_double(kind_of(a)):
        return Declined.MIXED_DTYPES
    if axis_bits(axis, a.ndim) == 0:
        return Declined.ARGUMENTS
    if weights.shape != a.shape:
        if type(axis) is not int or weights.shape != (a.shape[axis],):
            return Declined.ARGUMENTS
        shape = [1] * a.ndim
        shape[axis] = len(weights)
        weights = weights.reshape(shape)
    try:
        return taken_statistic(with_float_errors("raise", weighted_mean, a, axis, weights), a)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES
