# Shortcuts for reductions, whole or along one axis, of an array that is contiguous or a vector.
#
# A result starts as the identity, or with none as the first item. If the axis is innermost, the
# ufunc's loop folds each line into its result in one call. Otherwise it is called for one row after
# another. Those are NumPy's own calls, while the array fits its buffer.
#
# Nothing of the program's is written. So in any doubt, or after a floating-point error, NumPy does
# the call, and its choice among NaNs and its warnings need no code here.
#
# Part of shortcuts.pyx. It uses:
# - from linear_algebra.pxi: dot_of_runs
# - from loops.pxi: Loop, run_once, Table, table_for
# - from operands.pxi: axis_in, bind, C_ORDER, cast_operand, dtypes, is_absent, MOST_AXES,
#   new_result, new_scalar, Operand, read_array, release_gil_as_numpy, step_of, Value
# - from ufuncs.pxi: may_hold_nans

from cpython.object cimport PyObject
from libc.math cimport sqrt, sqrtf
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport ordering
from pyblasdnn._backends.native.order cimport SpecialValues
from pyblasdnn._dropins.hooks.shortcut cimport SmallCall, shortcut
from pyblasdnn._dropins.hooks.strided_loops cimport BUFFER_ITEMS, BoundLoop, has_usual_buffer
from pyblasdnn._dropins.quick_looks cimport as_long, entries_of, is_int
from pyblasdnn._ops.options cimport retake_gil
from pyblasdnn._ops.reductions cimport natural_total
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_F32, KIND_OTHER, Kind, is_complex, is_float_or_double, is_floating, part_kind,
)
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np


cdef enum Statistic:
    SUM, MAXIMUM, MINIMUM, ANY, ALL, MEAN, VARIANCE, DEVIATION, NORM

# An array as (outer, length, inner), whose middle axis is reduced.
cdef struct Folding:
    Operand source
    Py_ssize_t outer, length, inner
    int ndim  # of the result
    Py_ssize_t shape[MOST_AXES]

ctypedef fused real:
    float
    double

# By Statistic, as far as each is one ufunc's.
cdef tuple folding_ufuncs = (np.add, np.maximum, np.minimum, np.logical_or, np.logical_and)
cdef list folding_tables = [table_for(each) for each in folding_ufuncs]

cdef tuple extreme_parameters = ("axis", "keepdims", "out")
cdef tuple total_parameters = ("axis", "keepdims", "out", "dtype")
cdef tuple spread_parameters = ("axis", "keepdims", "out", "dtype", "ddof")
cdef tuple norm_parameters = ("axis", "keepdims", "ord")


cdef bint plan_folding(
    Folding* folding, PyObject* array, PyObject* axis, PyObject* keepdims
) noexcept:
    """Describe a reduction with these arguments, which may be NULL. False if it is unusual."""
    cdef Operand* source = &folding.source
    if not read_array(source, array) or source.view.ndim == 0:
        return False
    # Beyond its buffer NumPy may cut the runs, which only bools never show.
    if source.items > BUFFER_ITEMS and source.view.kind != KIND_BOOL:
        return False
    cdef bint keeps_axes = keepdims != NULL and <object>keepdims is True
    if keepdims != NULL and not keeps_axes and <object>keepdims is not False:
        return False
    cdef int ndim = source.view.ndim
    cdef bint is_whole = is_absent(axis)
    cdef int along = 0 if is_whole else axis_in(axis, ndim)
    if along < 0 or step_of(source) == 0:
        return False
    if ndim > 1 and not (source.orders if is_whole else source.orders & C_ORDER):
        return False

    folding.outer = folding.length = folding.inner = 1
    folding.ndim = 0
    cdef Py_ssize_t length
    cdef int i
    for i in range(ndim):
        length = source.view.shape[i]
        if is_whole or i == along:
            folding.length *= length
            if not keeps_axes:
                continue
            length = 1
        elif i < along:
            folding.outer *= length
        else:
            folding.inner *= length
        folding.shape[folding.ndim] = length
        folding.ndim += 1
    return True


cdef void fold(
    const BoundLoop* loop,
    Statistic statistic,
    const Folding* folding,
    char* source,
    Py_ssize_t step,
    char* target,
) noexcept:
    """Reduce items that lie `step` apart into a dense target."""
    cdef Py_ssize_t size = folding.source.view.itemsize
    cdef Py_ssize_t row_bytes = folding.inner * size
    cdef Py_ssize_t row_step = folding.inner * step
    cdef bint starts_at_first = statistic == MAXIMUM or statistic == MINIMUM
    cdef Py_ssize_t first = 1 if starts_at_first else 0
    cdef Py_ssize_t _line, row
    if not starts_at_first:
        memset(target, statistic == ALL, folding.outer * row_bytes)
    state = release_gil_as_numpy(folding.source.items)
    for _line in range(folding.outer):
        if starts_at_first:
            memcpy(target, source, row_bytes)
        if folding.inner > 1:
            for row in range(first, folding.length):
                run_once(
                    loop,
                    [target, source + row * row_step, target],
                    folding.inner,
                    [size, step, size],
                )
        elif folding.length > first:
            run_once(
                loop, [target, source + first * step, target], folding.length - first, [0, step, 0]
            )
        source += folding.length * row_step
        target += row_bytes
    retake_gil(state)


cdef inline void divide_by(real* totals, Py_ssize_t count, Py_ssize_t divisor) noexcept:
    """Divide in float64, to which NumPy promotes a float32 sum and its intp count."""
    cdef Py_ssize_t i
    for i in range(count):
        totals[i] = <real>(<double>totals[i] / divisor)


cdef inline void take_roots(real* totals, Py_ssize_t count) noexcept:
    cdef Py_ssize_t i
    for i in range(count):
        if real is float:
            totals[i] = sqrtf(totals[i])
        else:
            totals[i] = sqrt(totals[i])


cdef inline void square_distances(
    real* squares, const Folding* folding, const real* centres
) noexcept:
    """Write (x - centre)**2 for each item, or x**2 if the centres are NULL."""
    cdef const char* source = folding.source.view.data
    cdef Py_ssize_t step = step_of(&folding.source)
    cdef Py_ssize_t line, _row, col
    cdef real distance
    for line in range(folding.outer):
        for _row in range(folding.length):
            for col in range(folding.inner):
                distance = (<const real*>source)[0]
                if centres:
                    distance -= centres[line * folding.inner + col]
                squares[0] = distance * distance
                squares += 1
                source += step


cdef int find_moments(
    real* totals, const BoundLoop* add, Statistic statistic, const Folding* folding, Py_ssize_t ddof
) except -1:
    """Write a statistic that is made of sums.

    mean = sum(x) / n, variance = sum((x - mean)**2) / (n - ddof), and norm = sqrt(sum(x**2)).
    """
    cdef const Operand* source = &folding.source
    cdef Py_ssize_t count = folding.outer * folding.inner
    if statistic != NORM:
        fold(add, SUM, folding, source.view.data, step_of(source), <char*>totals)
        divide_by(totals, count, folding.length)
    if statistic == MEAN:
        return 0
    cdef ndarray squares = new_result(source.view.kind, 1, &source.items, False)
    cdef const real* centres = NULL
    if statistic != NORM:
        centres = totals
    square_distances(<real*>squares.data, folding, centres)
    fold(add, SUM, folding, squares.data, sizeof(real), <char*>totals)
    if statistic != NORM:
        divide_by(totals, count, folding.length - ddof)
    if statistic != VARIANCE:
        take_roots(totals, count)
    return 0


cdef Kind folded_kind(Statistic statistic, Kind kind) noexcept:
    """The kind in which NumPy reduces items of this kind, or KIND_OTHER if we leave them."""
    if statistic == SUM:
        return natural_total(kind, False)
    if statistic == ANY or statistic == ALL:
        return kind if kind == KIND_BOOL else KIND_OTHER
    if is_complex(kind):
        return KIND_OTHER
    if statistic == MAXIMUM or statistic == MINIMUM:
        return kind
    return natural_total(kind, True)


cdef bint is_in_doubt(Statistic statistic, const Folding* folding, const char* results) noexcept:
    """Whether a floating result is NaN, or an extreme of zero, whose sign depends on the runs."""
    cdef Kind kind = folding.source.view.kind
    cdef Py_ssize_t count = folding.outer * folding.inner
    cdef Py_ssize_t i
    if ordering(part_kind(kind)).has_nan(results, 2 * count if is_complex(kind) else count):
        return True
    if statistic != MAXIMUM and statistic != MINIMUM:
        return False
    cdef bint has_zero = False
    for i in range(count):
        if kind == KIND_F32:
            has_zero |= (<const float*>results)[i] == 0
        else:
            has_zero |= (<const double*>results)[i] == 0
    return has_zero and may_hold_negative_zero(&folding.source)


cdef bint may_hold_negative_zero(const Operand* operand) noexcept:
    cdef SpecialValues found = SpecialValues(0, 0, 0, False)
    if not operand.orders:
        return True
    ordering(operand.view.kind).find_special_values(&found, operand.view.data, operand.items)
    return found.has_negative_zero


cdef object reduce_array(Statistic statistic, Folding* folding, Py_ssize_t ddof):
    """Compute a statistic of a planned array."""
    cdef Operand* source = &folding.source
    cdef Kind kind = folded_kind(statistic, source.view.kind)
    if kind == KIND_OTHER or not has_usual_buffer():
        return NotImplemented
    cdef Table table = folding_tables[<int>statistic if statistic < MEAN else <int>SUM]
    cdef Loop loop = table.find(kind, kind)
    if loop is None:
        return NotImplemented
    # One line is one call of the loop, whose NaN and zero are NumPy's. Other results may be in
    # doubt, and a search for NaNs is quicker than work that NumPy would do again.
    cdef bint is_one_call = folding.outer * folding.inner == 1 and statistic <= MEAN
    cdef bint may_differ = is_floating(source.view.kind) and not is_one_call
    if may_differ and source.orders and may_hold_nans(source):
        return NotImplemented
    take_flags()
    if kind != source.view.kind:
        copy = cast_operand(source, kind)
        if copy is None:
            return NotImplemented

    cdef Value scalar
    cdef char* target = <char*>&scalar
    cdef ndarray result = None
    if folding.ndim:
        result = new_result(kind, folding.ndim, folding.shape, False)
        target = result.data
    if statistic < MEAN:
        fold(&loop.bound, statistic, folding, source.view.data, step_of(source), target)
    elif kind == KIND_F32:
        find_moments(<float*>target, &loop.bound, statistic, folding, ddof)
    else:
        find_moments(<double*>target, &loop.bound, statistic, folding, ddof)
    if take_flags() or (may_differ and is_in_doubt(statistic, folding, target)):
        return NotImplemented
    if result is None:
        return new_scalar(target, dtypes[<int>kind])
    return result


cdef object call_reduction(PyObject* detail, const SmallCall* call):
    """The shortcut of a reduction, as a function or a method. The detail is its Statistic."""
    cdef Statistic statistic = <Statistic><int><object>detail
    cdef tuple parameters = extreme_parameters
    if statistic == SUM or statistic == MEAN:
        parameters = total_parameters
    elif statistic == VARIANCE or statistic == DEVIATION:
        parameters = spread_parameters
    cdef PyObject* values[5]
    values[3] = values[4] = NULL
    if (
        not bind(values, call, parameters, 1)
        or not is_absent(values[2])
        or not is_absent(values[3])
    ):
        return NotImplemented
    cdef Folding folding
    if not plan_folding(&folding, call.first, values[0], values[1]):
        return NotImplemented
    cdef int overflow = 0
    cdef Py_ssize_t ddof = 0
    if values[4]:
        if is_int(values[4]):
            ddof = as_long(values[4], &overflow)
        else:
            ddof = -1
    if not 0 <= ddof < folding.length:
        return NotImplemented
    return reduce_array(statistic, &folding, ddof)


cdef object call_ufunc_reduce(PyObject* _detail, const SmallCall* call):
    """The shortcut of `ufunc.reduce`, whose axis is 0 by default."""
    cdef int statistic
    for statistic in range(<int>MEAN):
        if call.first == entries_of(<PyObject*>folding_ufuncs)[statistic]:
            break
    else:
        return NotImplemented
    if call.count == 0:
        return NotImplemented
    cdef SmallCall on_array = SmallCall(call.rest[0], call.rest + 1, call.count - 1, call.keywords)
    cdef PyObject* values[3]
    if not bind(values, &on_array, extreme_parameters, 1) or not is_absent(values[2]):
        return NotImplemented
    cdef object zero = 0
    cdef Folding folding
    if not plan_folding(&folding, on_array.first, values[0] or <PyObject*>zero, values[1]):
        return NotImplemented
    return reduce_array(<Statistic>statistic, &folding, 0)


cdef object call_norm(PyObject* _detail, const SmallCall* call):
    """The shortcut of the 2-norm of vectors. That of a whole array is sqrt(dot(x, x))."""
    cdef PyObject* values[3]
    cdef Folding folding
    if not bind(values, call, norm_parameters, 0) or not is_absent(values[2]):
        return NotImplemented
    if not plan_folding(&folding, call.first, values[0], values[1]):
        return NotImplemented
    cdef const Operand* source = &folding.source
    if not is_float_or_double(source.view.kind):
        return NotImplemented
    if not is_absent(values[0]):
        return reduce_array(NORM, &folding, 0)

    cdef Value total
    if folding.ndim or not dot_of_runs(&total, source, source):
        return NotImplemented
    if source.view.kind == KIND_F32:
        take_roots(&total.single, 1)
    else:
        take_roots(&total.parts[0], 1)
    return new_scalar(&total, dtypes[<int>source.view.kind])


SUMS = shortcut(call_reduction, SUM)
MAXIMA = shortcut(call_reduction, MAXIMUM)
MINIMA = shortcut(call_reduction, MINIMUM)
ANY_TRUE = shortcut(call_reduction, ANY)
ALL_TRUE = shortcut(call_reduction, ALL)
MEANS = shortcut(call_reduction, MEAN)
VARIANCES = shortcut(call_reduction, VARIANCE)
DEVIATIONS = shortcut(call_reduction, DEVIATION)
UFUNC_REDUCTIONS = shortcut(call_ufunc_reduce, None)
NORMS = shortcut(call_norm, None)
