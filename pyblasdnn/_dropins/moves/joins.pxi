# Attempts at concatenate and the stacking functions.


cdef enum:
    MOST_PARTS = 100_000  # we keep a view of each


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
    if (type(arrays) is not list and type(arrays) is not tuple) or not arrays or not PyArray_CheckExact(arrays[0]):
        return Declined.NOT_NDARRAY
    if len(arrays) > MOST_PARTS:
        return Declined.LIMITS
    cdef ndarray first = arrays[0]
    for x in arrays:
        if not PyArray_CheckExact(x):
            return Declined.NOT_NDARRAY
        if (<ndarray>x).descr is not first.descr and not (
            cnp.PyArray_TYPE(x) == cnp.PyArray_TYPE(first) and unfit_operand(x) is None and unfit_operand(first) is None
        ):
            return Declined.MIXED_DTYPES
        if cnp.PyArray_NDIM(x) != first.ndim or not 0 < first.ndim < 32:
            return Declined.LIMITS if first.ndim >= 32 else Declined.SHAPES
    return None if can_move(first) else Declined.DTYPE


cdef object join(op, list parts, axis, bint in_c_order=False):
    cdef ndarray first = parts[0]
    cdef int i, ndim = first.ndim
    if type(axis) is not int or not -ndim <= axis < ndim:
        return Declined.ARGUMENTS
    cdef int along = axis + ndim if axis < 0 else axis
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    if joined_shape(shape, parts, along):
        return Declined.SHAPES
    # NumPy's result follows the inputs' memory order, where they agree on one.
    cdef bint c_order = True, fortran = True
    for x in parts:
        c_order = c_order and (in_c_order or cnp.PyArray_IS_C_CONTIGUOUS(x) and cnp.PyArray_SIZE(x) or is_c_ordered(x))
        fortran = fortran and is_strictly_fortran(x)
    if not (c_order or fortran):
        return Declined.LAYOUT
    for i in range(ndim):
        strides[i] = <size_t>strides[i - 1] * shape[i - 1] if i else first.descr.itemsize
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    try:
        target = allocate(ndim, shape, NULL if c_order else &strides[0], first.descr)
    except MemoryError:
        return Declined.NO_MEMORY
    run_join(op, target, parts, along, False, &call, started)
    return target


def concatenate(arrays, /, axis=0, out=None, *, dtype=None, casting="same_kind"):
    if out is not None or dtype is not None or type(casting) is not str or casting != "same_kind":
        return Declined.ARGUMENTS
    return unfit(arrays) or join("concatenate", list(arrays), axis)


cdef object stack_arrays(op, arrays, axis, bint in_c_order):
    reason = unfit(arrays)
    if reason is not None:
        return reason
    rank = cnp.PyArray_NDIM(arrays[0]) + 1
    if type(axis) is not int or not -rank <= axis < rank:
        return Declined.ARGUMENTS
    new_axis = (slice(None),) * (axis + rank if axis < 0 else axis) + (None,)
    return join(op, [x[new_axis] for x in arrays], axis, in_c_order)


def stack(arrays, axis=0):
    return stack_arrays("stack", arrays, axis, False)


def hstack(tup):
    return unfit(tup) or join("hstack", list(tup), int(cnp.PyArray_NDIM(tup[0]) > 1))


def vstack(tup):
    return unfit(tup) or join("vstack", [x if cnp.PyArray_NDIM(x) > 1 else x[None] for x in tup], 0)


def column_stack(tup):
    return unfit(tup) or join("column_stack", [x if cnp.PyArray_NDIM(x) > 1 else x[:, None] for x in tup], 1)


def dstack(tup):
    return unfit(tup) or join(
        "dstack", [x[None, :, None] if x.ndim == 1 else x[..., None] if x.ndim == 2 else x for x in tup], 2
    )
