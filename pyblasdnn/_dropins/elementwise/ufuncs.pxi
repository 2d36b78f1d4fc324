# Attempts at elementwise ufuncs, which run NumPy's own loops on the team, and at `where`.
#
# Part of attempts.pyx. It uses:
# - from on_team.pxi: MOST_OPERANDS, run_loop
# - from sizes.pxi: ufunc_nanoseconds
# - from tuned.py: vector_function_gain

cimport numpy as cnp
from cpython.object cimport PyObject
from numpy cimport ndarray

import sys

from pyblasdnn._dropins.common cimport (
    allocate_as_iterator, as_scalar, give_errors, is_plain_target, select_loop, unfit_operand,
)
from pyblasdnn._dropins.elementwise.placement cimport (
    EXTREMES, IS_FREE, Placement, placement_of, plain_comparison,
)
from pyblasdnn._dropins.elementwise.vector_loops cimport (
    fastest_loop, has_vector_loop, may_have_vector_loop,
)
from pyblasdnn._dropins.hooks.strided_loops cimport (
    BUFFER_ITEMS, BoundLoop, NumpyLoop, numpy_loop, runs_as_usual,
)
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._dropins.quick_looks cimport entries_of
from pyblasdnn._engine.geometry cimport overlaps, same_view
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, kind_of, scalar_of, view_of
from pyblasdnn._runtime.operands cimport KIND_BOOL, View, is_complex
from pyblasdnn._runtime.team cimport team_size
from pyblasdnn._runtime.tracing cimport open_traces

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import ACCEPTS_ELLIPSIS, NO_VALUE

cdef double SELECT_COST = 0.03
cdef object power = np.power
cdef object no_value = NO_VALUE


cdef inline bint is_python_number(value) noexcept:
    return type(value) is float or type(value) is int or type(value) is complex


cdef inline object as_operand(value):
    """Turn a bool or one of NumPy's scalars into a 0-d array, as which it counts."""
    if type(value) is bool or (isinstance(value, np.generic) and type(value) is value.dtype.type):
        return np.asarray(value)
    return value


cdef object unfit_inputs(list inputs):
    """Return why these are not all Python numbers and plain arrays with items, or None."""
    for x in inputs:
        if not is_python_number(x):
            reason = unfit_operand(x)
            if reason is not None:
                return reason
            if cnp.PyArray_SIZE(x) == 0:
                return Declined.SHAPES
    return None


cdef bint are_outputs_safe(list operands, int inputs) noexcept:
    """Whether threads may write the outputs. One may be exactly an input, but not overlap it."""
    cdef View written, other
    cdef int i, j
    for i in range(inputs, len(operands)):
        if operands[i] is None:
            continue
        if not is_plain_target(operands[i]) or cnp.PyArray_SIZE(operands[i]) == 0:
            return False
        written = view_of(operands[i])
        for j in range(i):
            if not PyArray_CheckExact(operands[j]):
                continue
            other = view_of(operands[j])
            if overlaps(&written, &other) and not (j < inputs and same_view(&written, &other)):
                return False
    return True


cdef tuple types_of(ufunc, list operands):
    """Return what NumPy chooses a loop by: a dtype, a Python type or None for each operand."""
    types = []
    for x in operands:
        if x is None:
            types.append(None)
        elif is_python_number(x):
            types.append(type(x))
        else:
            types.append((<ndarray>x).descr)
    return plain_comparison(ufunc, types)


cdef bint convert_numbers(list operands, int inputs, tuple dtypes) except -1:
    """Replace the Python numbers by 0-d arrays of the loop's dtypes. False if one does not fit."""
    for i in range(inputs):
        if is_python_number(operands[i]):
            operands[i] = as_scalar(operands[i], dtypes[i])
            if operands[i] is None:
                return False
    return True


cdef int cast_small_inputs(list operands, int inputs, tuple dtypes) except -1:
    """Cast short vectors as NumPy does, which spares the iterator's buffers.
    NumPy stops at the first input that needs them.
    """
    for i in range(inputs):
        x = operands[i]
        if cnp.PyArray_TYPE(x) != (<cnp.dtype>dtypes[i]).type_num:
            if x.ndim > 1 or x.size > BUFFER_ITEMS:
                break
            operands[i] = x.astype(dtypes[i])
    return 0


cdef object outputs_of(ufunc, tuple arguments, out):
    """Return a list with an entry for each output, or None if NumPy should judge them."""
    outputs = list(arguments[ufunc.nin:])
    if out is not no_value and outputs:
        return None
    if out is no_value or (out is Ellipsis and ACCEPTS_ELLIPSIS):
        outputs += [None] * (ufunc.nout - len(outputs))
    elif type(out) is tuple:
        outputs = list(out)
    else:
        outputs = [out]
    return outputs if len(outputs) == ufunc.nout else None


cdef bint changes_nothing(dtype_asked, list inputs, tuple loop_dtypes) except -1:
    """Whether `dtype=` only repeats that of the inputs and the loop, as in `np.average`."""
    input_dtypes = [getattr(x, "dtype", None) for x in inputs]
    return all([each is dtype_asked for each in (*input_dtypes, *loop_dtypes)])


cdef object unfit_loop(NumpyLoop loop, list inputs, dtype_asked):
    """Return why we may not run the loop that NumPy chose for these inputs, or None."""
    if loop is None:
        return Declined.DTYPE
    if dtype_asked is not None and not changes_nothing(dtype_asked, inputs, loop.dtypes):
        return Declined.ARGUMENTS
    for x, each in zip(inputs, loop.dtypes):
        if PyArray_CheckExact(x) and is_complex(kind_of(x)) and each.kind != "c":
            return Declined.DTYPE  # NumPy warns that it drops the imaginary part
    return None


cdef object as_results(list written, list given, bint keeps_arrays):
    """Return a ufunc's outputs as NumPy does, with a scalar for a 0-d array that it allocated."""
    results = []
    for x, out in zip(written, given):
        is_scalar = out is None and not keeps_arrays and x.ndim == 0
        results.append(scalar_of(x) if is_scalar else x)
    return results[0] if len(results) == 1 else tuple(results)


def ufunc_call(
    cost,
    ufunc,
    /,
    *arguments,
    out=no_value,
    casting="same_kind",
    where=True,
    subok=True,
    dtype=None,
):
    """Attempt a call of a ufunc, whose loop takes `cost` nanoseconds for each byte of an item."""
    cdef bint is_in_vectors = may_have_vector_loop(ufunc)
    if team_size() == 1 and not is_in_vectors:
        return Declined.ONE_THREAD
    if where is not True or type(subok) is not bool:
        return Declined.ARGUMENTS
    if type(casting) is not str or casting not in ("same_kind", "unsafe"):
        return Declined.ARGUMENTS
    cdef int inputs = ufunc.nin
    outputs = outputs_of(ufunc, arguments, out)
    if outputs is None or ufunc.nargs > MOST_OPERANDS:
        return Declined.ARGUMENTS
    if len(arguments) > inputs and ufunc in EXTREMES:
        return Declined.ARGUMENTS  # NumPy warns that a third operand is taken for `out`

    cdef list operands = [as_operand(x) for x in arguments[:inputs]]
    reason = unfit_inputs(operands)
    if reason is not None:
        return reason
    operands += outputs
    if not are_outputs_safe(operands, inputs):
        return Declined.OUT
    if not runs_as_usual(ufunc):
        return Declined.SETTINGS
    cdef NumpyLoop loop = numpy_loop(ufunc, types_of(ufunc, operands))
    reason = unfit_loop(loop, operands[:inputs], dtype)
    if reason is not None:
        return reason
    is_in_vectors = is_in_vectors and has_vector_loop(ufunc, loop)
    if team_size() == 1 and not is_in_vectors:
        return Declined.ONE_THREAD
    if not convert_numbers(operands, inputs, loop.dtypes):
        return Declined.SPECIAL_VALUES
    if ufunc is power and loop.dtypes[1].kind == "i":
        # A negative integer power raises from inside the loop.
        if operands[1].size > 1 or operands[1].item() < 0:
            return Declined.NOT_THREAD_SAFE

    cast_small_inputs(operands, inputs, loop.dtypes)
    cdef double nanoseconds = ufunc_nanoseconds(cost, entries_of(<PyObject*>arguments), inputs)
    if is_in_vectors:
        nanoseconds /= vector_function_gain.value
    cdef Placement placement = placement_of(ufunc, loop.dtypes[0])
    cdef int flags = 0
    cdef BoundLoop bound = fastest_loop(ufunc, loop)
    reason = run_loop(bound, operands, inputs, loop.dtypes, placement, nanoseconds, &flags)
    if reason is not None:
        return reason
    if flags and loop.reports_flags:
        name = ufunc.__name__.encode()
        give_errors(name, flags)
    result = as_results(operands[inputs:], outputs, out is Ellipsis)
    if not open_traces:
        return result
    if is_in_vectors:
        reason = "in vectors, with NumPy's own loop for values near a tie"
        return taken(result, "elementary", reason, loop.dtypes[0], ufunc.__name__)
    reason = "NumPy's own loop, shared out"
    return taken(result, "numpy_loop_on_team", reason, loop.dtypes[0], ufunc.__name__)


def special_call(
    cost,
    ufunc,
    /,
    *arguments,
    out=no_value,
    casting="same_kind",
    where=True,
    subok=True,
    dtype=None,
):
    """Attempt a ufunc of scipy.special, if its error state is the default that a worker has."""
    get_state = getattr(sys.modules.get("scipy.special"), "geterr", None)
    if get_state is None:
        return Declined.NOT_THREAD_SAFE
    for error, action in get_state().items():
        if error != "memory" and action != "ignore":
            return Declined.NOT_THREAD_SAFE
    return ufunc_call(
        cost, ufunc, *arguments, out=out, casting=casting, where=where, subok=subok, dtype=dtype
    )


cdef bint is_signalling(number) except -1:
    """Whether a number is a NaN whose quiet bit, the highest of its fraction, is clear."""
    item = np.asarray(number).reshape(1)
    if item.dtype.kind != "f" or not np.isnan(item)[0]:
        return False
    bits = item.view(f"u{item.itemsize}").item()
    quiet_bit = 1 << (np.finfo(item.dtype).nmant - 1)
    return not bits & quiet_bit


def where(condition, x, y, /):
    """Attempt `np.where(condition, x, y)`."""
    cdef list operands = [condition, as_operand(x), as_operand(y)]
    cdef int flags = 0
    reason = unfit_operand(condition) or unfit_inputs(operands)
    if reason is not None:
        return reason
    cdef cnp.dtype element = np.result_type(operands[1], operands[2])
    if kind_of(condition) != KIND_BOOL or element.itemsize > 8 or element.kind not in b"biuf":
        return Declined.DTYPE
    if cnp.PyArray_NDIM(condition) == 0:
        return Declined.SHAPES

    cdef double nanoseconds = ufunc_nanoseconds(SELECT_COST, entries_of(<PyObject*>operands), 3)
    dtypes = (condition.dtype, element, element, element)
    for side in operands[1:]:
        # NumPy's versions convert a lone NaN at different steps, of which some warn of a signalling
        # one.
        is_converted = is_python_number(side) or (side.size == 1 and side.dtype != element)
        if is_converted and is_signalling(side):
            return Declined.SPECIAL_VALUES
    if not convert_numbers(operands, 3, dtypes):
        return Declined.SPECIAL_VALUES
    try:
        operands.append(allocate_as_iterator(operands, NULL, element))
    except ValueError:
        return Declined.SHAPES
    cdef BoundLoop loop = BoundLoop(select_loop, <void*><size_t>element.itemsize, NULL)
    reason = run_loop(loop, operands, 3, dtypes, IS_FREE, nanoseconds, &flags)
    if reason is not None:
        return reason
    return taken(operands[3], "select", "vectors, with no branches", element)
