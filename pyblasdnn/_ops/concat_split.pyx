"""`concat` and `split` of the direct API."""

cimport numpy as cnp
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.string cimport memcpy
from numpy cimport dtype, ndarray

import operator

import numpy as np

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._engine.geometry cimport memory_order
from pyblasdnn._engine.move cimport moves
from pyblasdnn._ops.arrays cimport (
    allocate, as_input, as_target, as_targets, cast, check_result, is_aligned_native, kind_of,
    promoted, shape_of, view_of,
)
from pyblasdnn._ops.options cimport (
    conclude, parse_axis, parse_backend, parse_sequence, plain_axis, release_gil_for_bytes,
    retake_gil,
)
from pyblasdnn._ops.transpose_fill cimport left_to_numpy, note_numpy
from pyblasdnn._ops.views cimport Views, drop_views, take_views
from pyblasdnn._runtime.operands cimport MAX_DIMS, Call, Status, View, byte_count, new_call, view_at
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._ops.blocked.calls import concat_blocked, split_blocked
from pyblasdnn._ops.blocked.memory import Memory
from pyblasdnn._ops.overlap import check_apart

cnp.import_array()


cdef Status run_join(ndarray whole, list parts, int axis, bint to_parts, Call* call) except *:
    """Copy the parts into the whole, or the whole into its parts."""
    cdef View view = view_of(whole)
    cdef Views views
    cdef Py_ssize_t count = len(parts)
    cdef Status status
    take_views(&views, parts)
    state = release_gil_for_bytes(byte_count(&view))
    if to_parts:
        status = moves.split(&view, views.items, count, axis, call)
    else:
        status = moves.concat(&view, views.items, count, axis, call)
    retake_gil(state)
    drop_views(&views)
    return status


cdef ndarray allocate_in_order(ndarray model, const Py_ssize_t* shape, dtype element):
    """Allocate an array of another shape, in the memory order of `model`."""
    cdef View view = view_of(model)
    cdef int order[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef size_t stride = element.itemsize
    cdef int i, axis
    if cnp.PyArray_IS_C_CONTIGUOUS(model):
        return allocate(view.ndim, shape, NULL, element)
    memory_order(&view, order)
    for i in range(view.ndim):
        if cnp.PyArray_IS_F_CONTIGUOUS(model):
            axis = i
        else:
            axis = order[view.ndim - 1 - i]
        strides[axis] = stride
        stride *= max(1, shape[axis])
    return allocate(view.ndim, shape, strides, element)


cdef Py_ssize_t joined_shape(Py_ssize_t* shape, list arrays, int axis) noexcept:
    """Fill in the result's shape. Returns the index of an array that does not fit, or 0."""
    cdef View view = view_of(arrays[0])
    cdef int ndim = view.ndim
    cdef int i
    cdef Py_ssize_t index
    memcpy(shape, view.shape, ndim * sizeof(Py_ssize_t))
    for index in range(1, len(arrays)):
        view = view_of(arrays[index])
        if view.ndim != ndim:
            return index
        for i in range(ndim):
            if i != axis and view.shape[i] != shape[i]:
                return index
        # Saturating, so that an absurd total fails to allocate.
        shape[axis] += min(view.shape[axis], PY_SSIZE_T_MAX - shape[axis])
    return 0


cdef inline bint is_placeholder(ndarray array) noexcept:
    return cnp.PyArray_NDIM(array) == 1 and cnp.PyArray_DIM(array, 0) == 0


cdef inline ndarray joinable(ndarray part, ndarray target, Call* call):
    """Cast a part to the target's dtype, unless the engine can convert it as it copies."""
    if part.descr is target.descr or part.descr == target.descr:
        return part
    if kind_of(part) != kind_of(target) and can_convert(kind_of(part), kind_of(target)):
        if is_aligned_native(part) and is_aligned_native(target):
            return part
    return cast(part, target.descr, call)


def concat(arrays, axis=0, *, out=None, backend="auto"):
    """Join arrays along an existing axis, bit for bit.

    Parameters
    ----------
    arrays : sequence of array_like or Memory
        Their dtypes promote, and their shapes are checked as in NumPy. A placeholder of shape
        ``(0,)`` is skipped.
    axis : int, default 0
        The axis along which they are joined.
    out : ndarray, optional
        Where to write the result.
    backend : {"auto", "onednn", "native"}, default "auto"
        The library that does the work.

    Returns
    -------
    ndarray or Memory
        `out`, or a new array in the memory order of the first input.

    Raises
    ------
    ValueError
        If there are no arrays, or their shapes do not fit.

    Examples
    --------
    >>> pyblasdnn.concat([np.zeros((1, 2)), np.ones((1, 1))], axis=-1)
    array([[0., 0., 1.]])
    """
    cdef double started = start_time()
    cdef Call call = new_call(parse_backend(backend))
    cdef list given = parse_sequence(arrays, "arrays")
    cdef list parts = []
    cdef ndarray part, first, target
    cdef bint mixed = False
    if not given:
        raise ValueError("arrays is empty: need at least one array to concat")
    axis = plain_axis(axis)
    cdef Py_ssize_t place
    for place in range(len(given)):
        if type(given[place]) is not ndarray and isinstance(given[place], Memory):
            return concat_blocked(concat, given, axis, out, backend)
        given[place] = as_input(given[place], "an item of arrays")
    target = None if out is None else as_target(out, "out")

    for part in given:
        if not is_placeholder(part):
            parts.append(part)
            mixed |= part.descr is not (<ndarray>parts[0]).descr
    if not parts:
        parts.append(given[0])
    first = parts[0]
    if first.ndim == 0:
        raise ValueError("zero-dimensional arrays cannot be joined")
    cdef int along = parse_axis(axis, first.ndim)
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t misfit = joined_shape(shape, parts, along)
    if misfit:
        raise ValueError(
            f"arrays of shapes {shape_of(first)} and {shape_of(parts[misfit])} cannot be joined "
            f"along axis {along}"
        )

    cdef dtype element = first.descr
    cdef View result = view_at(NULL, first.ndim, kind_of(first), 0, shape, NULL)
    if mixed or not cnp.PyArray_ISNOTSWAPPED(first):
        element = promoted({x.dtype for x in parts})
    if out is None:
        target = allocate_in_order(first, shape, element)
    else:
        check_result(target, "out", &result, element, False)
    if left_to_numpy("concat", target, first, &call):
        apart = [x.copy() if np.may_share_memory(x, target) else x for x in parts]
        np.concatenate(apart, along, target)
        note_numpy("concat", element, started)
    else:
        if mixed or target.descr is not first.descr:
            parts = [joinable(x, target, &call) for x in parts]
        conclude(
            run_join(target, parts, along, False, &call), &call, "concat", target.descr, started
        )
    return target if out is None else out


cdef object plain_sections(num_or_sections):
    """Return the argument as an int, or as a list of them."""
    if np.iterable(num_or_sections):
        return [
            int(operator.index(size)) for size in parse_sequence(num_or_sections, "num_or_sections")
        ]
    if isinstance(num_or_sections, bool) or not hasattr(num_or_sections, "__index__"):
        raise TypeError(f"num_or_sections must be an integer or sizes, not {num_or_sections!r}")
    return int(operator.index(num_or_sections))


cdef list part_sizes(sizes, length):
    """The size of each part of an axis of `length`."""
    if type(sizes) is int:
        if sizes < 1 or length % sizes:
            raise ValueError(f"an axis of length {length} does not split into {sizes} equal parts")
        return [length // sizes] * sizes
    given = sizes[:]
    if sizes.count(-1) == 1:
        sizes[sizes.index(-1)] = length - sum(sizes) - 1
    if not sizes or min(sizes) < 0 or sum(sizes) != length:
        raise ValueError(
            f"the sizes {given} must total the axis length {length}, and at most one may be -1; "
            "they are the parts' sizes, not np.split's indices"
        )
    return sizes


def split(x, num_or_sections, axis=0, *, out=None, backend="auto"):
    """Cut an array along an axis into dense copies, bit for bit.

    Parameters
    ----------
    x : array_like or Memory
        The array to cut.
    num_or_sections : int or sequence of int
        An integer gives that many equal parts. A sequence gives the parts' *sizes*, one of which
        may be -1. These are not the indices that `numpy.split` takes.
    axis : int, default 0
        The axis along which it is cut.
    out : sequence of ndarray, optional
        Where to write the parts.
    backend : {"auto", "onednn", "native"}, default "auto"
        The library that does the work.

    Returns
    -------
    list of ndarray or Memory
        The parts, in the memory order of `x`.

    Raises
    ------
    ValueError
        If the sizes do not total the axis's length, or `out` does not fit them.

    Examples
    --------
    >>> pyblasdnn.split(np.arange(5), [2, -1])
    [array([0, 1]), array([2, 3, 4])]
    """
    axis = plain_axis(axis)
    num_or_sections = plain_sections(num_or_sections)
    if type(x) is not ndarray and isinstance(x, Memory):
        axis = parse_axis(axis, len(x.shape))
        return split_blocked(
            split, x, part_sizes(num_or_sections, x.shape[axis]), axis, out, backend
        )

    cdef double started = start_time()
    cdef Call call = new_call(parse_backend(backend))
    cdef ndarray source = as_input(x, "x")
    cdef list parts = []
    if out is not None:
        out = parse_sequence(out, "out")
        parts = as_targets(out, "an item of out")
    cdef View like = view_of(source)
    cdef int along = parse_axis(axis, like.ndim)
    cdef list sizes = part_sizes(num_or_sections, like.shape[along])
    cdef Py_ssize_t shape[MAX_DIMS]
    like.shape = <Py_ssize_t*>memcpy(shape, like.shape, like.ndim * sizeof(Py_ssize_t))
    if out is not None and len(out) != len(sizes):
        raise ValueError(f"out has {len(out)} arrays for {len(sizes)} parts")
    for index, size in enumerate(sizes):
        shape[along] = size
        if out is None:
            parts.append(allocate_in_order(source, shape, source.descr))
        else:
            check_result(parts[index], "an item of out", &like, source.descr, False)
    if out is not None:
        check_apart(parts)

    if left_to_numpy("split", source, source, &call):
        pieces = np.split(source if out is None else source.copy(), np.cumsum(sizes)[:-1], along)
        note_numpy("split", source.descr, started)
    else:
        # A target in the other byte order is filled from a temporary.
        pieces = [p if p.dtype == source.descr else np.empty_like(p, source.descr) for p in parts]
        conclude(
            run_join(source, pieces, along, True, &call), &call, "split", source.descr, started
        )
    for part, piece in zip(parts, pieces):
        if piece is not part:
            np.copyto(part, piece)
    return parts if out is None else out
