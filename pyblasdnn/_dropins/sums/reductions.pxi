# The `reduce` of add, multiply, maximum and minimum.


cdef object no_value = NO_VALUE
cdef bint buffers_rows = CUTS_RUNS_BY_ROWS
cdef tuple ufuncs = (np.add, np.multiply, np.minimum, np.maximum)  # by Reducer


cdef inline object unfit(a, keepdims):
    reason = unfit_operand(a)
    if reason is not None:
        return reason
    if cnp.PyArray_SIZE(a) < 2:
        return Declined.TOO_SMALL
    return None if keepdims is False or keepdims is True else Declined.ARGUMENTS


cdef uint64_t axis_bits(axis, int ndim) noexcept:
    """A bit for each axis, or 0 if NumPy should judge them."""
    cdef uint64_t bits = 0, bit
    if axis is None:
        return ~bits
    for one in axis if type(axis) is tuple else (axis,):
        if type(one) is not int or not -ndim <= one < ndim:
            return 0
        bit = <uint64_t>1 << <int>(one % ndim)
        if bits & bit:
            return 0
        bits |= bit
    return bits


cdef Kind total_kind(Kind kind, dtype, Reducer reducer) except *:
    """The kind of NumPy's result, or KIND_OTHER if NumPy should compute it."""
    cdef Kind natural = kind if picks(reducer) else natural_total(kind, False), asked = natural
    if dtype is np.float32 or dtype is np.float64 or (isinstance(dtype, np.dtype) and dtype.isbuiltin == 1):
        asked = kind_of_number(np.dtype(dtype).num) if np.dtype(dtype).char not in "qQ" else KIND_OTHER
    elif dtype is not None:
        return KIND_OTHER
    cdef bint converts = is_float_or_double(asked) and not is_complex(kind) and not picks(reducer)
    if (asked == natural or converts) and reducing(reducer, asked).columns and can_convert(kind, asked):
        return asked
    return KIND_OTHER


cdef View lay_out_result(
    const Ordered* job, bint keepdims, Py_ssize_t* all_strides, Py_ssize_t* shape, Py_ssize_t* strides
) noexcept:
    """As NumPy would allocate it. `all_strides` has an entry for each axis of the source."""
    cdef Py_ssize_t stride = size_of(job.total)
    cdef int place, axis, ndim = 0
    for place in range(job.source.ndim - 1, -1, -1):
        axis = job.order[place]
        all_strides[axis] = stride
        stride *= 1 if job.axes >> axis & 1 else job.source.shape[axis]
    for axis in range(job.source.ndim):
        if keepdims or not job.axes >> axis & 1:
            shape[ndim] = 1 if job.axes >> axis & 1 else job.source.shape[axis]
            strides[ndim] = all_strides[axis]
            ndim += 1
    return view_at(NULL, ndim, job.total, size_of(job.total), shape, strides)


cdef object unfit_out(out, const View* result, const Ordered* job, bint is_free):
    """One that does not lie as the result would is written from a copy. NumPy sorts the axes by its strides too."""
    if not is_plain_target(out):
        return Declined.OUT
    cdef View given = view_of(out)
    cdef int axis
    if given.kind != job.total or not has_shape(&given, result.ndim, result.shape):
        return Declined.OUT
    cdef bint keeps_order = True
    for axis in range(job.source.ndim):
        if job.source.strides[axis] < 0 or (axis < given.ndim and given.strides[axis] < 0):
            return Declined.OUT  # NumPy 2.0.0 then walks it the other way, and gets extremes wrong
    for axis in range(given.ndim):
        keeps_order &= given.strides[axis] == result.strides[axis]
    if (not keeps_order or overlaps(&given, job.source)) and byte_count(result) > tuned.piece_bytes:
        return Declined.OUT
    for axis in range(job.source.ndim):
        keeps_order &= job.source.strides[axis] != 0
    return None if is_free or given.ndim < 2 or keeps_order else Declined.OUT


cdef inline bint may_raise_in_cast(Kind source, Kind total) noexcept:
    """Whether NumPy may raise as it converts a buffer, and so leave the rest of `out` as it was."""
    return source != total and not is_integral(source)


cdef bint is_exact(const Ordered* job, Py_ssize_t count) noexcept:
    """Whether every order gives the same result."""
    if job.reducer != TOTAL or is_integral(job.total):
        return job.reducer != PRODUCT
    cdef int spare_bits = (53 if job.total == KIND_F64 else 24) - 8 * job.source.itemsize
    return is_integral(job.source.kind) and spare_bits > 0 and count >> spare_bits == 0


cdef bint are_nans_alike(const Ordered* job, Py_ssize_t result_items) noexcept nogil:
    """Whether the terms of the results that are NaN hold one kind of NaN at most.

    Which of two NaNs an instruction passes on is up to NumPy's compiler.
    """
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef View terms = job.source[0]
    cdef Py_ssize_t size = size_of(job.total), parts = 1 + is_complex(job.total), low, high
    cdef Py_ssize_t first = 0, last = (result_items - 1) * size  # the offsets of the outermost NaNs
    cdef int axis
    if is_integral(terms.kind):
        return True
    while first < last and not ordering(part_kind(job.total)).has_nan(job.target + first, parts):
        first += size
    while first < last and not ordering(part_kind(job.total)).has_nan(job.target + last, parts):
        last -= size
    memcpy(shape, terms.shape, terms.ndim * sizeof(Py_ssize_t))
    terms.shape = shape
    # From the result's outermost axis inwards, for as long as the two have the same index.
    for axis in job.order[:terms.ndim]:
        if job.axes >> axis & 1:
            continue
        low = first // job.target_strides[axis]
        high = last // job.target_strides[axis]
        terms.data += low * terms.strides[axis]
        shape[axis] = high + 1 - low
        if low != high:
            break
        first %= job.target_strides[axis]
        last %= job.target_strides[axis]
    return not may_hold_unlike_nans(&terms)


cdef object reduced(op, a, axis, dtype, out, keepdims, Reducer reducer):
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    cdef View source = view_of(a)
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t result_shape[MAX_DIMS]
    cdef Py_ssize_t result_strides[MAX_DIMS]
    cdef int order[MAX_DIMS]
    cdef Ordered job
    job.reducer, job.source, job.buffers_rows, job.has_nan = reducer, &source, buffers_rows, False
    job.axes = axis_bits(axis, source.ndim)
    job.total = total_kind(source.kind, dtype, reducer)
    if job.axes == 0:
        return Declined.ARGUMENTS
    if job.total == KIND_OTHER:
        return Declined.DTYPE
    if not runs_as_usual(ufuncs[<int>reducer]):
        return Declined.SETTINGS
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    iterator_order(&source, order)
    job.order, job.target_strides = &order[0], &strides[0]
    cdef View planned = lay_out_result(&job, keepdims, strides, result_shape, result_strides)
    cdef bint is_free = is_exact(&job, cnp.PyArray_SIZE(a) // item_count(&planned))
    if source.itemsize == 8 and is_integral(source.kind) and not is_free and item_count(&planned) == 1:
        if byte_count(&source) < tuned.min_dropin_whole_extreme_bytes:
            return Declined.NO_FASTER  # converting them takes the time, so only threads gain
    cdef bint has_out = out is not None
    if has_out and unfit_out(out, &planned, &job, is_free):
        return Declined.OUT
    if has_out and byte_count(&planned) > tuned.piece_bytes and may_raise_in_cast(source.kind, job.total):
        return Declined.OUT
    cdef ndarray result = (
        out if has_out and byte_count(&planned) > tuned.piece_bytes
        else allocate(planned.ndim, result_shape, result_strides, dtype_of(job.total))
    )
    job.target = result.data
    if is_free and result.ndim > 1 and not can_receive(result, a, job.axes):
        return Declined.LAYOUT
    take_flags()
    state = release_gil_for_bytes(byte_count(&source))
    cdef Status status = (
        reduce_axes(job.target, job.total, &source, job.axes, reducer, False, &call) if is_free
        else reduce_in_order(&job, &call)
    )
    cdef int flags = take_flags()
    cdef bint is_in_doubt = not is_free and (
        flags & FE_INVALID or (flags and source.kind != job.total)
        or (job.has_nan and not are_nans_alike(&job, item_count(&planned)))
    )
    take_flags()
    retake_gil(state)
    if status == UNSUPPORTED or is_in_doubt:
        return Declined.SPECIAL_VALUES if is_free or is_in_doubt else Declined.NO_FASTER
    conclude(status, &call, op, (<ndarray>a).descr, started)
    if has_out and result is not out:
        out[...] = result
    if flags and not is_free:
        give_errors("reduce", flags)
    return out if has_out else result if result.ndim else scalar_of(result)


cdef object reduce_as_ufunc(op, Reducer reducer, array, axis, dtype, out, keepdims, initial, where):
    if initial is not no_value or where is not True:
        return Declined.ARGUMENTS
    return reduced(op, array, axis, dtype, out, keepdims, reducer)


def add_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("sum", TOTAL, array, axis, dtype, out, keepdims, initial, where)


def multiply_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("prod", PRODUCT, array, axis, dtype, out, keepdims, initial, where)


def maximum_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("max", MAXIMUM, array, axis, dtype, out, keepdims, initial, where)


def minimum_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc("min", MINIMUM, array, axis, dtype, out, keepdims, initial, where)


def sum(a, axis=None, dtype=None, out=None, keepdims=False):
    return reduced("sum", a, axis, dtype, out, keepdims, TOTAL)
