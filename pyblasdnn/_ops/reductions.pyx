"""colwise_sum, rowwise_sum and rowwise_mean, as sums over any set of axes."""

cimport numpy as cnp
from libc.stdint cimport uint64_t
from numpy cimport ndarray

import numpy as np

from pyblasdnn._backends.native.reduce cimport TOTAL
from pyblasdnn._engine.geometry cimport dense_strides, is_dense_like, overlaps
from pyblasdnn._engine.reduce.reductions cimport reduce_axes
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate_like, as_input, as_target, check_result, dtype_of, is_aligned_native,
    kind_of, view_of,
)
from pyblasdnn._ops.options cimport conclude, release_gil_for_bytes, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, KIND_I64, KIND_OTHER, KIND_U16, KIND_U32, KIND_U64, KIND_U8, MAX_DIMS, Call,
    Kind, Status, View, accumulator, byte_count, is_floating, new_call, view_at,
)
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._ops.float_errors import with_float_errors

cnp.import_array()


cdef Kind natural_total(Kind kind, bint mean) noexcept:
    """The kind of NumPy's sum, or mean, of items of this kind."""
    if is_floating(kind):
        return kind
    if mean:
        return KIND_F64
    if kind in (KIND_U8, KIND_U16, KIND_U32, KIND_U64):
        return KIND_U64
    return KIND_I64


cdef View kept_axes(
    const View* view, uint64_t axes, Py_ssize_t* shape, Py_ssize_t* strides
) noexcept:
    """A view with no data, of the axes whose bits are not set. It borrows the two arrays."""
    cdef View kept = view_at(NULL, 0, view.kind, view.itemsize, shape, strides)
    cdef int axis
    # From dense strides, so that a broadcast axis keeps the place that the engine gives it.
    dense_strides(view, 1, strides)
    for axis in range(view.ndim):
        if not axes >> axis & 1:
            shape[kept.ndim] = view.shape[axis]
            strides[kept.ndim] = strides[axis]
            kept.ndim += 1
    return kept


cdef bint can_receive(ndarray target, ndarray x, uint64_t axes) noexcept:
    """Whether the engine can write the result there.

    The reduced axes may be kept, with length 1.
    """
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t own_shape[MAX_DIMS]
    cdef Py_ssize_t own_strides[MAX_DIMS]
    cdef View source = view_of(x)
    cdef View kept = kept_axes(&source, axes, shape, strides)
    cdef View view = view_of(target)
    cdef int count = 0
    cdef int axis
    if view.ndim > kept.ndim:
        for axis in range(view.ndim):
            if not axes >> axis & 1:
                own_shape[count] = view.shape[axis]
                own_strides[count] = view.strides[axis]
                count += 1
        view = view_at(view.data, count, view.kind, view.itemsize, own_shape, own_strides)
    return (
        is_aligned_native(target) and is_dense_like(&view, &kept) and not overlaps(&view, &source)
    )


cdef object reduce_rows(op, x, uint64_t axes, bint mean, out):
    """Sum or average over the axes whose bits are set."""
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef ndarray source = as_input(x, "x")
    cdef ndarray target = None if out is None else as_target(out, "out")
    cdef ndarray sums = target
    if source.ndim == 0:
        raise ValueError("x must have at least one dimension, not shape ()")
    if kind_of(source) == KIND_OTHER:
        raise TypeError(f"cannot sum x of dtype {source.descr}")
    cdef Kind kind = natural_total(kind_of(source), mean)
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef View view = view_of(source)
    cdef View kept = kept_axes(&view, axes, shape, strides)
    if out is not None:
        check_result(target, "out", &kept, dtype_of(kind), True)

    if not is_aligned_native(source):
        source = aligned_native(source, &call)
        view = view_of(source)
        kept = kept_axes(&view, axes, shape, strides)
    if out is None or kind_of(target) != accumulator(kind) or not can_receive(target, source, axes):
        sums = allocate_like(&kept, dtype_of(accumulator(kind)))
    cdef Kind total = kind_of(sums)
    state = release_gil_for_bytes(byte_count(&view))
    cdef Status status = reduce_axes(sums.data, total, &view, axes, TOTAL, mean, &call)
    retake_gil(state)
    conclude(status, &call, op, dtype_of(kind), started)

    if sums is target:
        return out
    if out is None and accumulator(kind) == kind:
        return sums
    if out is None:
        return with_float_errors("ignore", sums.astype, dtype_of(kind))
    with_float_errors("ignore", np.copyto, target, sums, "unsafe")
    return out


def colwise_sum(x, *, out=None):
    """Sum over the first axis: ``x[0] + x[1] + ...``.

    The sums are blocked, so their error does not grow with length as a running sum's does.

    Parameters
    ----------
    x : array_like
        Numbers, with at least one axis.
    out : ndarray, optional
        Where to write the result.

    Returns
    -------
    ndarray
        Of shape ``x.shape[1:]``, in the dtype of NumPy's sum.

    Raises
    ------
    TypeError
        If `x` does not hold numbers.

    Examples
    --------
    >>> pyblasdnn.colwise_sum([[1, 2], [3, 4]])
    array([4, 6])
    """
    return reduce_rows("colwise_sum", x, 1, False, out)


def rowwise_sum(x, *, out=None):
    """Sum each row: ``out[i] = x[i].sum()``.

    Parameters
    ----------
    x : array_like
        Numbers. All axes but the first count as one row.
    out : ndarray, optional
        Where to write the result.

    Returns
    -------
    ndarray
        Of shape ``(len(x),)``, in the dtype of NumPy's sum.

    Raises
    ------
    TypeError
        If `x` does not hold numbers.

    Examples
    --------
    >>> pyblasdnn.rowwise_sum([[1, 2], [3, 4]])
    array([3, 7])
    """
    return reduce_rows("rowwise_sum", x, ~<uint64_t>1, False, out)


def rowwise_mean(x, *, out=None):
    """Average each row: ``out[i] = x[i].mean()``.

    Parameters
    ----------
    x : array_like
        Numbers. All axes but the first count as one row.
    out : ndarray, optional
        Where to write the result.

    Returns
    -------
    ndarray
        Of shape ``(len(x),)``, in the dtype of NumPy's mean. An empty row gives NaN.

    Raises
    ------
    TypeError
        If `x` does not hold numbers.

    Examples
    --------
    >>> pyblasdnn.rowwise_mean([[1, 2], [3, 4]])
    array([1.5, 3.5])
    """
    return reduce_rows("rowwise_mean", x, ~<uint64_t>1, True, out)
