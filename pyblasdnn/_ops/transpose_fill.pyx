"""`transpose` and `fill` of the direct API."""

cimport numpy as cnp
from libc.string cimport memset
from numpy cimport ndarray

import numpy as np

from pyblasdnn._engine.move.moves cimport copy_array
from pyblasdnn._ops.arrays cimport (
    allocate, as_input, as_target, check_result, holds_raw_bytes, view_of,
)
from pyblasdnn._ops.options cimport conclude, parse_backend, release_gil_for_bytes, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, MAX_DIMS, NATIVE, Call, Status, View, byte_count, new_call,
)
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

cnp.import_array()


cdef Status copy_view(const View* target, const View* source, Call* call) noexcept:
    state = release_gil_for_bytes(byte_count(target))
    cdef Status status = copy_array(target, source, call)
    retake_gil(state)
    return status


cdef Status run_copy(ndarray target, ndarray source, Call* call) noexcept:
    """Copy or convert one array into another of its shape."""
    cdef View to = view_of(target)
    cdef View origin = view_of(source)
    return copy_view(&to, &origin, call)


cdef bint left_to_numpy(op, ndarray target, ndarray source, const Call* call) except -1:
    """Whether items are more than bytes, so that only NumPy may move them."""
    if holds_raw_bytes(target.descr):
        return False
    if call.requested != AUTO and (call.requested != NATIVE or target.descr.hasobject):
        raise NotImplementedError(f"only NumPy can {op} dtype {source.descr}: use backend 'auto'")
    return True


cdef int note_numpy(op, dtype, double started) except -1:
    """Record a call that `left_to_numpy` gave away."""
    if open_traces:
        record(op, "numpy", "copyto", 0, "items hold objects or fields", dtype, started)
    return 0


def transpose(x, axes=None, *, out=None, backend="auto"):
    """Return ``x.transpose(axes)`` as a C-contiguous copy, bit for bit.

    Parameters
    ----------
    x : array_like
        The array to transpose.
    axes : sequence of int, optional
        The new order of the axes. By default they are reversed.
    out : ndarray, optional
        Where to write the result.
    backend : {"auto", "onednn", "native"}, default "auto"
        The library that does the work.

    Returns
    -------
    ndarray
        `out`, or a new array.

    Raises
    ------
    ValueError
        If `axes` is not an order of the axes, or `out` has another shape.

    Examples
    --------
    >>> pyblasdnn.transpose(np.zeros((8, 3, 32, 32)), (0, 2, 3, 1)).strides
    (24576, 768, 24, 8)
    """
    cdef double started = start_time()
    cdef Call call = new_call(parse_backend(backend))
    x = as_input(x, "x")
    cdef ndarray target = None if out is None else as_target(out, "out")
    cdef ndarray source
    try:
        source = x.transpose(axes)
    except np.exceptions.AxisError:
        raise
    except (TypeError, ValueError) as error:
        raise type(error)(f"axes {axes!r} is no order for x, of shape {x.shape}: {error}") from None
    cdef View view = view_of(source)
    if out is None:
        target = allocate(view.ndim, view.shape, NULL, source.descr)
    else:
        check_result(as_target(target, "out"), "out", &view, source.descr, False)
    if left_to_numpy("transpose", target, source, &call):
        np.copyto(target, source.copy() if np.may_share_memory(target, source) else source)
        note_numpy("transpose", source.descr, started)
    else:
        if out is not None:
            source = source.astype(target.descr, copy=False)
        conclude(run_copy(target, source, &call), &call, "transpose", source.descr, started)
    return target if out is None else out


def fill(x, value):
    """Set every item of an array to one value, in place.

    Parameters
    ----------
    x : ndarray
        The array to fill.
    value : scalar
        It is converted as by `ndarray.fill`.

    Returns
    -------
    ndarray
        `x` itself.

    Raises
    ------
    ValueError
        If `x` is read-only, or its dtype cannot hold the value.

    Examples
    --------
    >>> pyblasdnn.fill(np.empty(3, np.int32), 7)
    array([7, 7, 7], dtype=int32)
    """
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef ndarray target = as_target(x, "x")
    if not holds_raw_bytes(target.descr):
        target.fill(value)
        note_numpy("fill", target.descr, started)
        return x
    if type(value) is not float and type(value) is not int:
        target = target.view()  # converting the value may run code that changes x
        if value is None or np.ndim(value):
            raise TypeError(f"value must be a scalar, not {type(value).__name__}")
    cdef ndarray item = allocate(0, NULL, NULL, target.descr)
    try:
        item.fill(value)
    except OverflowError as error:
        raise ValueError(f"value does not fit dtype {target.descr}: {error}") from None

    # It is a copy from one item, broadcast.
    cdef Py_ssize_t no_steps[MAX_DIMS]
    cdef View view = view_of(target)
    cdef View repeated = view
    memset(no_steps, 0, sizeof(no_steps))
    repeated.data = <char*>cnp.PyArray_DATA(item)
    repeated.strides = no_steps
    conclude(copy_view(&view, &repeated, &call), &call, "fill", target.descr, started)
    return x
