"""`sum`, `axpy` and `rowwise_add` of the direct API."""

cimport numpy as cnp
from numpy cimport ndarray

import math

import numpy as np

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._engine.add.additions cimport Addends, add_arrays, axpy as planned_axpy, axpy_run
from pyblasdnn._engine.scales cimport rounded_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate_like, as_input, as_target, cast, check_result, dtype_of, has_shape,
    kind_of, kind_of_number, promoted, repeated, shape_of, view_of, writable_stand_in,
)
from pyblasdnn._ops.options cimport (
    conclude, parse_backend, parse_scalar, parse_sequence, plain_number, release_gil_for_bytes,
    retake_gil, wrapped,
)
from pyblasdnn._ops.views cimport Views, drop_views, take_views
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_C128, KIND_C64, KIND_F64, KIND_OTHER, NATIVE, Call, Kind, Scalar, Status,
    View, accumulator, byte_count, chose, equals, is_complex, is_floating, is_half, is_integral,
    magnitude, new_call, size_of,
)
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._engine import tuned
from pyblasdnn._ops.arrays import parse_dtype
from pyblasdnn._ops.blocked.calls import sum_blocked
from pyblasdnn._ops.blocked.memory import Memory

cnp.import_array()

cdef Tuned min_nogil_bytes = tuned.min_nogil_bytes


cdef inline int family(Kind kind) noexcept:
    """Rank bool, integer, real and complex. A value casts to its own family and those above."""
    if is_floating(kind):
        return 3 if is_complex(kind) else 2
    return 0 if kind == KIND_BOOL else 1


cdef Kind kind_of_sum(list arrays) except KIND_OTHER:
    """The kind to which the arrays promote."""
    cdef Kind kind = kind_of(arrays[0])
    cdef bint mixed = False
    for array in arrays:
        if kind_of(array) == KIND_OTHER:
            raise TypeError(f"cannot add arrays of dtype {array.dtype}")
        mixed |= kind_of(array) != kind
    if mixed:
        return kind_of_number(promoted({x.dtype for x in arrays}).type_num)
    return kind


cdef inline ndarray addable(ndarray x, Kind result, Call* call):
    """Return the array, or a copy that the engine can add into a result of this kind."""
    if can_convert(kind_of(x), accumulator(result)):
        return aligned_native(x, call)
    return cast(x, dtype_of(accumulator(result)), call)


cdef object add_into(
    op, list arrays, Kind kind, ndarray scales, out, ndarray target, Call* call, double started
):
    """Add the arrays into the target, which views `out`, or else into a new array.
    `scales` is None, or a row of real parts with or without a row of imaginary ones.
    """
    cdef View first = view_of(arrays[0])
    if target is None:
        target = allocate_like(&first, dtype_of(kind))
    check_result(target, "out", &first, dtype_of(kind), True)
    cdef ndarray written = writable_stand_in(target, False, call)
    cdef View result = view_of(written)
    cdef Views views
    arrays = [addable(x, kind, call) for x in arrays]
    take_views(&views, arrays)
    cdef Addends addends = Addends(views.items, len(arrays), NULL, NULL)
    if scales is not None:
        addends.scales = <double*>cnp.PyArray_DATA(scales)
        if cnp.PyArray_DIM(scales, 0) == 2:
            addends.imaginary_scales = addends.scales + addends.count
    state = release_gil_for_bytes(<double>byte_count(&result) * addends.count)
    cdef Status status = add_arrays(&result, addends, call)
    retake_gil(state)
    drop_views(&views)
    conclude(status, call, op, written.descr, started)
    if written is not target:
        np.copyto(target, written)
    return target if out is None else out


cdef Kind requested_kind(dtype, Kind natural) except KIND_OTHER:
    """The kind of a `dtype` argument, if values of the natural kind cast to it."""
    cdef Kind kind = kind_of_number(dtype.num)
    if kind == KIND_OTHER or family(kind) < family(natural):
        raise TypeError(f"cannot add {dtype_of(natural)} values into dtype {dtype}")
    return kind


cdef tuple scale_table(list scales, Kind natural, dtype):
    """Return the result's kind, and the table of scales that `add_into` takes."""
    cdef Scalar scale
    cdef bint any_complex = False
    cdef Kind kind = natural
    reals = []
    imaginaries = []
    for value in scales:
        any_complex |= parse_scalar(&scale, value, "each of scales")
        reals.append(scale.real)
        imaginaries.append(scale.imag)
    if any_complex and not is_complex(kind):
        if kind == KIND_F64 or is_integral(kind):
            natural = kind = KIND_C128
        else:
            natural = KIND_C64
    if dtype is not None:
        kind = requested_kind(dtype, natural)
    elif is_integral(kind):
        kind = KIND_F64
    if kind == KIND_BOOL:
        raise TypeError("scales cannot apply to dtype bool")
    if is_integral(kind):
        reals = [wrapped(value, 8 * size_of(kind), "each of scales") for value in scales]
    return kind, np.array([reals, imaginaries] if any(imaginaries) else [reals], np.float64)


cdef list places_with_items(list arrays):
    """Return the indices of the arrays that are not empty, which must have one shape."""
    cdef list places = []
    cdef View first = view_of(arrays[0])
    cdef View view
    cdef Py_ssize_t place
    for place in range(len(arrays)):
        if cnp.PyArray_SIZE(arrays[place]) == 0:
            continue
        view = view_of(arrays[place])
        if not places:
            first = view
        elif not has_shape(&view, first.ndim, first.shape):
            raise ValueError(
                f"arrays[{place}] has shape {shape_of(arrays[place])}, but arrays[{places[0]}] has "
                f"shape {shape_of(arrays[places[0]])}"
            )
        places.append(place)
    return places


def sum(arrays, *, scales=None, dtype=None, out=None, backend="auto"):
    """Add arrays of one shape in one pass: ``scales[0] * arrays[0] + scales[1] * ...``.

    To sum one array along an axis, use `colwise_sum` or ``pyblasdnn.numpy.sum``.

    Parameters
    ----------
    arrays : sequence of array_like or Memory
        The terms. Those of size zero are skipped.
    scales : sequence of scalars, optional
        A factor for each term.
    dtype : dtype, optional
        The result's. By default the dtypes promote as in NumPy, and scaled integers give float64.
        Half precision accumulates in float32.
    out : ndarray, optional
        Where to write the result. It may be any of the inputs.
    backend : {"auto", "blas", "onednn", "native"}, default "auto"
        The library that does the work.

    Returns
    -------
    ndarray or Memory
        `out`, or a new array in the memory order of the first input.

    Raises
    ------
    ValueError
        If there are no arrays, or their shapes differ.
    TypeError
        If they do not hold numbers, or `dtype` cannot hold their sum.

    Examples
    --------
    >>> pyblasdnn.sum([np.ones(2), np.arange(2.0)], scales=[1, 10])
    array([ 1., 11.])
    """
    cdef double started = start_time()
    cdef Call call = new_call(parse_backend(backend))
    if isinstance(arrays, ndarray):
        raise TypeError(
            "sum adds a sequence of arrays; "
            "to sum one array, use pyblasdnn.numpy.sum or colwise_sum"
        )
    cdef list given = parse_sequence(arrays, "arrays")
    if not given:
        raise ValueError("arrays is empty: need at least one array to sum")
    if scales is not None:
        scales = parse_sequence(scales, "scales")
        if len(scales) != len(given):
            raise ValueError(f"scales has {len(scales)} values for {len(given)} arrays")
        scales = [plain_number(value, "each of scales") for value in scales]
    if dtype is not None:
        dtype = parse_dtype(dtype)
    cdef Py_ssize_t place
    for place in range(len(given)):
        if type(given[place]) is not ndarray and isinstance(given[place], Memory):
            return sum_blocked(sum, given, out, scales=scales, dtype=dtype, backend=backend)
        given[place] = as_input(given[place], "an item of arrays")
    cdef ndarray target = None if out is None else as_target(out, "out")

    cdef list places = places_with_items(given)
    if not places:
        places = [0]
        scales = None
    cdef list terms = given
    if len(places) < len(given):
        terms = [given[place] for place in places]
    cdef Kind kind = kind_of_sum(terms)
    if scales is not None:
        kind, scales = scale_table([scales[place] for place in places], kind, dtype)
    elif dtype is not None:
        kind = requested_kind(dtype, kind)
    return add_into("sum", terms, kind, scales, out, target, &call, started)


def rowwise_add(x, vector, *, out=None):
    """Add a vector to every row: ``out[i] = x[i] + vector``.

    Parameters
    ----------
    x : array_like
        Numbers. All axes but the first count as one row.
    vector : array_like
        It has the shape of a row, or is flat.
    out : ndarray, optional
        Where to write the result. It may be `x`.

    Returns
    -------
    ndarray
        `out`, or a new array in the promoted dtype.

    Raises
    ------
    ValueError
        If `vector` does not fit a row.

    Examples
    --------
    >>> pyblasdnn.rowwise_add(np.zeros((2, 2)), [1, 2])
    array([[1., 2.],
           [1., 2.]])
    """
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef ndarray rows = as_input(x, "x")
    cdef ndarray row = as_input(vector, "vector")
    cdef ndarray target = None if out is None else as_target(out, "out")
    cdef View whole = view_of(rows)
    cdef View part = view_of(row)
    if whole.ndim == 0 or not has_shape(&part, whole.ndim - 1, whole.shape + 1):
        if whole.ndim == 0 or shape_of(row) != (math.prod(shape_of(rows)[1:]),):
            raise ValueError(
                f"vector has shape {shape_of(row)}, which is not a row of x, "
                f"of shape {shape_of(rows)}"
            )
        row = row.reshape(shape_of(rows)[1:])
    cdef Kind kind = kind_of_sum([rows, row])
    # Copied before it is spread over the rows, so that overlap with `out` costs only this.
    row = cnp.PyArray_NewCopy(addable(row, kind, &call), cnp.NPY_CORDER)
    return add_into(
        "rowwise_add",
        [rows, repeated(row, whole.shape[0])],
        kind,
        None,
        out,
        target,
        &call,
        started,
    )


cdef Status run_axpy(Scalar alpha, ndarray x, ndarray y, Call* call) noexcept:
    """y += alpha * x, for aligned arrays of one shape in native byte order."""
    cdef View source = view_of(x)
    cdef View target = view_of(y)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(y)
    cdef Py_ssize_t size = n * target.itemsize
    cdef bint is_small = call.requested == AUTO and size < min_nogil_bytes.value
    cdef bint has_own_kernel = source.kind == target.kind and not is_half(target.kind)
    cdef bint are_runs = cnp.PyArray_IS_C_CONTIGUOUS(x) and cnp.PyArray_IS_C_CONTIGUOUS(y)
    cdef bint are_apart = magnitude(source.data - target.data) >= size
    alpha = rounded_for(alpha, target.kind)
    if is_small and has_own_kernel and are_runs and are_apart and not equals(alpha, 0):
        axpy_run(target.kind, n, alpha, source.data, target.data)
        return chose(call, NATIVE, "add", "too small to repay a call to BLAS")
    state = release_gil_for_bytes(size)
    cdef Status status = planned_axpy(alpha, &source, &target, call)
    retake_gil(state)
    return status


def axpy(alpha, x, y, *, backend="auto"):
    """Add a multiple of one array to another, in place: ``y += alpha * x``.

    Parameters
    ----------
    alpha : scalar
        The factor.
    x : array_like
        Of any rank, and a dtype that casts to that of `y`.
    y : ndarray
        Floating or complex, with the shape of `x`.
    backend : {"auto", "blas", "onednn", "native"}, default "auto"
        The library that does the work.

    Returns
    -------
    ndarray
        `y` itself.

    Raises
    ------
    ValueError
        If the shapes differ, or `y` is read-only.
    TypeError
        If `y` cannot hold the result.

    Examples
    --------
    >>> pyblasdnn.axpy(2, [1, 2], np.ones(2))
    array([3., 5.])
    """
    cdef double started = start_time()
    cdef Call call = new_call(parse_backend(backend))
    cdef Scalar scale
    cdef bint complex_alpha = parse_scalar(&scale, alpha, "alpha")
    cdef ndarray source = as_input(x, "x")
    cdef ndarray target = as_target(y, "y")
    cdef View read = view_of(source)
    cdef View changed = view_of(target)
    if not has_shape(&read, changed.ndim, changed.shape):
        raise ValueError(f"x has shape {shape_of(source)}, but y has shape {shape_of(target)}")
    if is_integral(changed.kind) or changed.kind == KIND_OTHER:
        raise TypeError(
            f"y must be floating or complex, of at most double precision, not {target.descr}"
        )
    if read.kind == KIND_OTHER or family(read.kind) > family(changed.kind):
        raise TypeError(f"x has dtype {source.descr}, which does not cast to y's {target.descr}")
    if complex_alpha and not is_complex(changed.kind):
        raise TypeError(f"alpha is complex, which does not cast to y's {target.descr}")

    cdef ndarray written = aligned_native(target, &call)
    source = addable(source, changed.kind, &call)
    conclude(run_axpy(scale, source, written, &call), &call, "axpy", written.descr, started)
    if written is not target:
        np.copyto(target, written)
    return y
