# The `reduce` of add, multiply, maximum and minimum.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: min_dropin_converted_sum_bytes, piece_bytes

cimport numpy as cnp
from libc.stdint cimport uint64_t
from libc.string cimport memcpy
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport can_convert, ordering, reducing
from pyblasdnn._backends.native.reduce cimport MAXIMUM, MINIMUM, PRODUCT, TOTAL, Reducer, picks
from pyblasdnn._dropins.common cimport give_errors, is_plain_target, is_twin_integer, unfit_operand
from pyblasdnn._dropins.floats cimport may_hold_unlike_nans
from pyblasdnn._dropins.hooks.strided_loops cimport runs_as_usual
from pyblasdnn._dropins.interceptor cimport is_declined, taken_by
from pyblasdnn._engine.geometry cimport overlaps
from pyblasdnn._engine.reduce.reductions cimport (
    Ordered, iterator_order, reduce_axes, reduce_in_order,
)
from pyblasdnn._ops.arrays cimport allocate, dtype_of, has_shape, kind_of_number, scalar_of, view_of
from pyblasdnn._ops.options cimport check_status, release_gil_for_bytes, retake_gil
from pyblasdnn._ops.reductions cimport can_receive, natural_total
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, KIND_OTHER, MAX_DIMS, UNSUPPORTED, Call, Kind, Status, View, byte_count,
    is_complex, is_float_or_double, is_integral, item_count, new_call, part_kind, size_of, view_at,
)
from pyblasdnn._system.floats cimport FLAG_INVALID, take_flags

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import CUTS_RUNS_BY_ROWS, NO_VALUE

cdef object no_value = NO_VALUE
cdef bint buffers_rows = CUTS_RUNS_BY_ROWS
cdef tuple ufuncs = (np.add, np.multiply, np.minimum, np.maximum)  # by Reducer


cdef inline object unfit(a, keepdims):
    """Return why we cannot reduce this object, or None."""
    reason = unfit_operand(a)
    if reason is not None:
        return reason
    if cnp.PyArray_SIZE(a) < 2:
        return Declined.TOO_SMALL
    if keepdims is False or keepdims is True:
        return None
    return Declined.ARGUMENTS


cdef uint64_t axis_bits(axis, int ndim) noexcept:
    """Return a bit for each axis that an `axis` argument names, or 0 if NumPy should judge it."""
    cdef uint64_t bits = 0
    cdef uint64_t bit
    if axis is None:
        return ~bits
    axes = axis if type(axis) is tuple else (axis,)
    for one in axes:
        if type(one) is not int or not -ndim <= one < ndim:
            return 0
        bit = <uint64_t>1 << <int>(one % ndim)
        if bits & bit:
            return 0
        bits |= bit
    return bits


cdef Kind total_kind(Kind kind, dtype, Reducer reducer) except *:
    """The kind of NumPy's result, or KIND_OTHER if NumPy should compute it."""
    cdef Kind natural = kind if picks(reducer) else natural_total(kind, False)
    cdef Kind asked = natural
    if dtype is not None:
        is_built_in = isinstance(dtype, np.dtype) and dtype.isbuiltin == 1
        if not (is_built_in or dtype is np.float32 or dtype is np.float64):
            return KIND_OTHER
        if is_twin_integer(np.dtype(dtype).num):
            return KIND_OTHER
        asked = kind_of_number(np.dtype(dtype).num)
    cdef bint converts = is_float_or_double(asked) and not is_complex(kind) and not picks(reducer)
    if (
        (asked == natural or converts)
        and reducing(reducer, asked).columns
        and can_convert(kind, asked)
    ):
        return asked
    return KIND_OTHER


cdef inline bint is_reduced(const Ordered* job, int axis) noexcept nogil:
    return job.axes >> axis & 1


cdef View lay_out_result(
    const Ordered* job,
    bint keepdims,
    Py_ssize_t* all_strides,
    Py_ssize_t* shape,
    Py_ssize_t* strides,
) noexcept:
    """Lay out the result as NumPy would. `all_strides` gets one for each axis of the source."""
    cdef Py_ssize_t stride = size_of(job.total)
    cdef int ndim = 0
    cdef int place, axis
    for place in range(job.source.ndim - 1, -1, -1):
        axis = job.order[place]
        all_strides[axis] = stride
        if not is_reduced(job, axis):
            stride *= job.source.shape[axis]
    for axis in range(job.source.ndim):
        if keepdims or not is_reduced(job, axis):
            if is_reduced(job, axis):
                shape[ndim] = 1
            else:
                shape[ndim] = job.source.shape[axis]
            strides[ndim] = all_strides[axis]
            ndim += 1
    return view_at(NULL, ndim, job.total, size_of(job.total), shape, strides)


cdef bint can_write_out(out, const View* result, const Ordered* job, bint is_exact) except -1:
    """Whether we can serve a call with this `out`.

    A small one is written from a copy, and a large one in place. Unless the result `is_exact`, the
    order of the terms must also stay, and NumPy sorts the axes by the strides of `out` too.
    """
    if not is_plain_target(out):
        return False
    cdef View given = view_of(out)
    if given.kind != job.total or not has_shape(&given, result.ndim, result.shape):
        return False
    cdef int axis
    for axis in range(job.source.ndim):
        if job.source.strides[axis] < 0 or (axis < given.ndim and given.strides[axis] < 0):
            return False  # NumPy 2.0.0 then walks it the other way, and gets extremes wrong

    cdef bint keeps_order = True
    for axis in range(given.ndim):
        keeps_order &= given.strides[axis] == result.strides[axis]
    if byte_count(result) > piece_bytes.value:
        if not keeps_order or overlaps(&given, job.source):
            return False
        if may_raise_in_cast(job.source.kind, job.total):
            return False
    for axis in range(job.source.ndim):
        keeps_order &= job.source.strides[axis] != 0
    return is_exact or given.ndim < 2 or keeps_order


cdef inline bint may_raise_in_cast(Kind source, Kind total) noexcept:
    """Whether NumPy may raise as it converts a buffer, and so leave the rest of `out` as it was."""
    return source != total and not is_integral(source)


cdef bint is_exact_in_any_order(const Ordered* job, Py_ssize_t count) noexcept:
    """Whether every order of `count` terms gives the same result."""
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
    cdef Py_ssize_t size = size_of(job.total)
    cdef Py_ssize_t parts = 1 + is_complex(job.total)
    cdef Py_ssize_t low, high, block
    # The offsets of the outermost NaNs.
    cdef Py_ssize_t first = 0
    cdef Py_ssize_t last = (result_items - 1) * size
    cdef int axis
    if is_integral(terms.kind):
        return True
    has_nan = ordering(part_kind(job.total)).has_nan
    # Each end closes in by blocks of results, and then by single ones.
    cdef Py_ssize_t[2] blocks = [256, 1]
    for block in blocks:
        while first + block * size <= last and not has_nan(job.target + first, block * parts):
            first += block * size
        while first + block * size <= last:
            if has_nan(job.target + last - (block - 1) * size, block * parts):
                break
            last -= block * size
    memcpy(shape, terms.shape, terms.ndim * sizeof(Py_ssize_t))
    terms.shape = shape
    # From the result's outermost axis inwards, for as long as the two have the same index.
    for axis in job.order[:terms.ndim]:
        if is_reduced(job, axis):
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


cdef object run_reduction(Ordered* job, ndarray result, bint is_exact, Call* call):
    """Reduce into the result. Returns the flags that NumPy would raise, or a reason to decline."""
    cdef Py_ssize_t result_items = cnp.PyArray_SIZE(result)
    cdef bint is_in_doubt = False
    cdef int flags = 0
    cdef Status status
    job.target = result.data
    take_flags()
    state = release_gil_for_bytes(byte_count(job.source))
    if is_exact:
        status = reduce_axes(job.target, job.total, job.source, job.axes, job.reducer, False, call)
    else:
        status = reduce_in_order(job, call)
        flags = take_flags()
        # NumPy's choice among NaNs is its own, and it reports the errors of a cast apart.
        is_in_doubt = flags & FLAG_INVALID or (flags and job.source.kind != job.total)
        if job.has_nan and not is_in_doubt:
            is_in_doubt = not are_nans_alike(job, result_items)
    take_flags()
    retake_gil(state)
    if is_in_doubt or (is_exact and status == UNSUPPORTED):
        return Declined.SPECIAL_VALUES
    if status == UNSUPPORTED:
        return Declined.NO_FASTER
    check_status(status, call, "a reduction", result.descr)
    return flags


cdef object reduced(a, axis, dtype, out, keepdims, Reducer reducer, Call* call):
    """Return what a ufunc's `reduce` does, or a reason to decline."""
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    cdef View source = view_of(a)
    cdef Ordered job
    job.reducer = reducer
    job.source = &source
    job.buffers_rows = buffers_rows
    job.has_nan = False
    job.axes = axis_bits(axis, source.ndim)
    job.total = total_kind(source.kind, dtype, reducer)
    if job.axes == 0:
        return Declined.ARGUMENTS
    if job.total == KIND_OTHER:
        return Declined.DTYPE
    if not runs_as_usual(ufuncs[<int>reducer]):
        return Declined.SETTINGS

    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t result_shape[MAX_DIMS]
    cdef Py_ssize_t result_strides[MAX_DIMS]
    cdef int order[MAX_DIMS]
    iterator_order(&source, order)
    job.order = &order[0]
    job.target_strides = &strides[0]
    cdef View planned = lay_out_result(&job, keepdims, strides, result_shape, result_strides)
    cdef bint is_exact = is_exact_in_any_order(&job, cnp.PyArray_SIZE(a) // item_count(&planned))
    if (
        source.itemsize == 8
        and is_integral(source.kind)
        and not is_exact
        and item_count(&planned) == 1
    ):
        if byte_count(&source) < min_dropin_converted_sum_bytes.value:
            return Declined.NO_FASTER  # converting them takes the time, so only threads gain
    if out is not None and not can_write_out(out, &planned, &job, is_exact):
        return Declined.OUT
    cdef ndarray result
    if out is not None and byte_count(&planned) > piece_bytes.value:
        result = out
    else:
        result = allocate(planned.ndim, result_shape, result_strides, dtype_of(job.total))
    if is_exact and result.ndim > 1 and not can_receive(result, a, job.axes):
        return Declined.LAYOUT

    flags = run_reduction(&job, result, is_exact, call)
    if is_declined(flags):
        return flags
    if out is not None and result is not out:
        out[...] = result
    if flags:
        give_errors("reduce", flags)
    if out is not None:
        return out
    return result if result.ndim else scalar_of(result)


cdef object reduce_as_ufunc(Reducer reducer, array, axis, dtype, out, keepdims, initial, where):
    """Attempt a ufunc's `reduce`."""
    if initial is not no_value or where is not True:
        return Declined.ARGUMENTS
    cdef Call call = new_call(AUTO)
    result = reduced(array, axis, dtype, out, keepdims, reducer, &call)
    if is_declined(result):
        return result
    return taken_by(result, &call, (<ndarray>array).descr)


def add_reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True):
    return reduce_as_ufunc(TOTAL, array, axis, dtype, out, keepdims, initial, where)


def multiply_reduce(
    array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True
):
    return reduce_as_ufunc(PRODUCT, array, axis, dtype, out, keepdims, initial, where)


def maximum_reduce(
    array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True
):
    return reduce_as_ufunc(MAXIMUM, array, axis, dtype, out, keepdims, initial, where)


def minimum_reduce(
    array, axis=0, dtype=None, out=None, keepdims=False, initial=no_value, where=True
):
    return reduce_as_ufunc(MINIMUM, array, axis, dtype, out, keepdims, initial, where)


def sum(a, axis=None, dtype=None, out=None, keepdims=False):
    return reduce_as_ufunc(TOTAL, a, axis, dtype, out, keepdims, no_value, True)
