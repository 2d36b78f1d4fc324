# Means and variances, for `pyblasdnn.numpy`.


cdef object divided(total, Py_ssize_t count):
    """In NumPy's own steps, here and below, for the sake of its rounding."""
    if PyArray_CheckExact(total):
        return np.true_divide(total, np.intp(count), out=total, casting="unsafe")
    return total.dtype.type(total / np.intp(count))


cdef object total_of(op, terms, axis, keepdims):
    total = reduced(op, terms, axis, None, None, keepdims, TOTAL)
    return np.add.reduce(terms, axis, keepdims=keepdims) if is_declined(total) else total


cdef object mean_of(op, a, axis, dtype, keepdims):
    if dtype is None and PyArray_CheckExact(a) and is_integral(kind_of(a)):
        dtype = np.float64
    total = reduced(op, a, axis, dtype, None, keepdims, TOTAL)
    return total if is_declined(total) else divided(total, a.size // total.size)


def mean(a, axis=None, dtype=None, out=None, keepdims=False):
    return mean_of("mean", a, axis, dtype, keepdims) if out is None else Declined.ARGUMENTS


cdef object mean_square_distance(op, a, axis, ddof, keepdims):
    centre = mean_of(op, a, axis, None, True)
    if is_declined(centre):
        return centre
    count = a.size // centre.size
    if not 0 <= ddof < count:
        return Declined.ARGUMENTS
    distances = a - centre
    return divided(total_of(op, np.square(distances, distances), axis, keepdims), count - ddof)


cdef object variance(op, a, axis, dtype, out, ddof, keepdims):
    if dtype is not None or out is not None or type(ddof) is not int or type(keepdims) is not bool:
        return Declined.ARGUMENTS
    if PyArray_CheckExact(a) and is_complex(kind_of(a)):
        return Declined.DTYPE
    try:
        return with_float_errors("raise", mean_square_distance, op, a, axis, ddof, keepdims)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES


def var(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    return variance("var", a, axis, dtype, out, ddof, keepdims)


def std(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    result = variance("std", a, axis, dtype, out, ddof, keepdims)
    return result if is_declined(result) else np.sqrt(result, out=result if PyArray_CheckExact(result) else None)


cdef object weighted_mean(a, axis, weights):
    scale = np.add.reduce(weights, axis)
    if not scale.all():
        return Declined.ARGUMENTS
    return total_of("average", np.multiply(a, weights), axis, False) / scale


def average(a, axis=None, weights=None):
    if weights is None:
        return mean_of("average", a, axis, None, False)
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
        weights = weights.reshape([length if each == axis % a.ndim else 1 for each, length in enumerate(a.shape)])
    try:
        return with_float_errors("raise", weighted_mean, a, axis, weights)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES
