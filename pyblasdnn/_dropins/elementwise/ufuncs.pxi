# Attempts at elementwise ufuncs, which run NumPy's own loops on the team, and at `where`.


cdef frozenset COMPARISONS = frozenset([np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal])
cdef frozenset COMMUTATIVE = frozenset([np.add, np.multiply])
cdef frozenset EXTREMES = frozenset([np.maximum, np.minimum])
# Each result is exact, or rounded once.
cdef frozenset PLAIN = COMMUTATIVE | COMPARISONS | EXTREMES | {
    np.subtract, np.divide, np.square, np.sqrt, np.absolute, np.logical_and, np.logical_or, np.bitwise_and,
    np.bitwise_or, np.bitwise_xor,
}
cdef double SELECT_COST = 0.03
cdef object power = np.power
cdef object no_value = NO_VALUE


cdef inline bint is_python_number(value) noexcept:
    return type(value) is float or type(value) is int or type(value) is complex


cdef inline object as_operand(value):
    """NumPy's scalars and bools count as 0-d arrays."""
    if type(value) is bool or (isinstance(value, np.generic) and type(value) is value.dtype.type):
        return np.asarray(value)
    return value


cdef object unfit_inputs(list inputs):
    for x in inputs:
        if not is_python_number(x):
            reason = unfit_operand(x)
            if reason is not None:
                return reason
            if cnp.PyArray_SIZE(x) == 0:
                return Declined.SHAPES
    return None


cdef bint are_outputs_safe(list operands, int inputs) noexcept:
    """Threads may write an output that is exactly an input, but not one that overlaps otherwise."""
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
            if overlaps(&written, &other) and not (
                j < inputs and has_shape(&other, written.ndim, written.shape) and same_place(&written, &other)
                and other.kind == written.kind
            ):
                return False
    return True


cdef tuple types_of(ufunc, list operands):
    types = [None if x is None else type(x) if is_python_number(x) else (<ndarray>x).descr for x in operands]
    if ufunc in COMPARISONS:
        # NumPy compares with a Python int in a way that allows any size. One that fits compares as the array's type.
        for side in range(2):
            if types[side] is int and types[1 - side] is not int and types[1 - side].kind in "iu":
                types[side] = types[1 - side]
    return tuple(types)


cdef bint convert_numbers(list operands, int inputs, tuple dtypes) except -1:
    """False if a Python number does not fit."""
    for i in range(inputs):
        if is_python_number(operands[i]):
            operands[i] = as_scalar(operands[i], dtypes[i])
            if operands[i] is None:
                return False
    return True


cdef int cast_small_inputs(list operands, int inputs, tuple dtypes) except -1:
    """As NumPy does, which spares the iterator's buffers. It stops at the first input that needs them."""
    for i in range(inputs):
        x = operands[i]
        if cnp.PyArray_TYPE(x) != (<cnp.dtype>dtypes[i]).type_num:
            if x.ndim > 1 or x.size > BUFFER_ITEMS:
                break
            operands[i] = x.astype(dtypes[i])
    return 0


cdef object outputs_of(ufunc, tuple arguments, out):
    """A list with an entry for each output, or None if NumPy should judge them."""
    outputs = list(arguments[ufunc.nin:])
    if out is not no_value and outputs:
        return None
    if out is not no_value and not (out is Ellipsis and ACCEPTS_ELLIPSIS):
        if type(out) is not tuple and ufunc.nout > 1:
            return None
        outputs = list(out) if type(out) is tuple else [out]
        return outputs if len(outputs) == ufunc.nout else None
    return outputs + [None] * (ufunc.nout - len(outputs)) if len(outputs) <= ufunc.nout else None


cdef bint changes_nothing(dtype_asked, list inputs, tuple loop_dtypes) except -1:
    """Whether `dtype=` only repeats that of the inputs and of their loop, as it does in `np.average`."""
    input_dtypes = [getattr(x, "dtype", None) for x in inputs]
    return all([each is dtype_asked for each in (*input_dtypes, *loop_dtypes)])


cdef Placement placement_of(ufunc, cnp.dtype element) except *:
    cdef Kind kind = kind_of_number(element.type_num)
    if ufunc not in PLAIN or kind == KIND_F16 or (is_complex(kind) and ufunc is not np.add):
        return MATTERS
    if ufunc in EXTREMES and is_floating(kind):
        return MATTERS_FOR_SPEED
    return MATTERS_FOR_NANS if is_floating(kind) and ufunc in COMMUTATIVE else IS_FREE


def ufunc_call(cost, ufunc, /, *arguments, out=no_value, casting="same_kind", where=True, subok=True, dtype=None):
    if team_size() == 1:
        return Declined.ONE_THREAD
    cdef int flags = 0, inputs = ufunc.nin
    cdef bint is_usual = where is True and type(subok) is bool and type(casting) is str
    outputs = outputs_of(ufunc, arguments, out)
    if not is_usual or casting not in ("same_kind", "unsafe") or outputs is None or ufunc.nargs > MOST_OPERANDS:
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
    if loop is None:
        return Declined.DTYPE
    if dtype is not None and not changes_nothing(dtype, operands[:inputs], loop.dtypes):
        return Declined.ARGUMENTS
    for x, each in zip(operands[:inputs], loop.dtypes):
        if PyArray_CheckExact(x) and is_complex(kind_of(x)) and each.kind != "c":
            return Declined.DTYPE  # NumPy warns that it drops the imaginary part
    cdef double started = start_time()
    cdef double nanoseconds = ufunc_nanoseconds(cost, entries_of(<PyObject*>arguments), inputs)
    if not convert_numbers(operands, inputs, loop.dtypes):
        return Declined.SPECIAL_VALUES
    # A negative integer power raises from inside the loop.
    if ufunc is power and loop.dtypes[1].kind == "i" and (operands[1].size > 1 or operands[1].item() < 0):
        return Declined.NOT_THREAD_SAFE
    cast_small_inputs(operands, inputs, loop.dtypes)
    reason = run_loop(
        loop.bound, operands, inputs, loop.dtypes, placement_of(ufunc, loop.dtypes[0]), nanoseconds, &flags
    )
    if reason is not None:
        return reason
    if open_traces:
        record(
            ufunc.__name__, "native", "numpy_loop_on_team", 0, "NumPy's own loop, shared out", loop.dtypes[0], started
        )
    if flags and loop.reports_flags:
        name = ufunc.__name__.encode()
        give_errors(name, flags)
    results = [
        scalar_of(x) if given is None and out is not Ellipsis and x.ndim == 0 else x
        for given, x in zip(outputs, operands[inputs:])
    ]
    return results[0] if len(results) == 1 else tuple(results)


def special_call(cost, ufunc, /, *arguments, out=no_value, casting="same_kind", where=True, subok=True, dtype=None):
    """Its error state belongs to a thread, and a worker's is the default."""
    get_state = getattr(sys.modules.get("scipy.special"), "geterr", None)
    if get_state is None or any([action != "ignore" for name, action in get_state().items() if name != "memory"]):
        return Declined.NOT_THREAD_SAFE
    return ufunc_call(cost, ufunc, *arguments, out=out, casting=casting, where=where, subok=subok, dtype=dtype)


cdef int select_loop(
    void* context, char** data, const Py_ssize_t* count, const Py_ssize_t* strides, void* _auxiliary
) noexcept nogil:
    """The context is the item size."""
    simd.select[<size_t>context](
        [data[3], data[0], data[1], data[2]], count[0], [strides[3], strides[0], strides[1], strides[2]]
    )
    return 0


cdef bint is_signalling(number) except -1:
    item = np.asarray(number).reshape(1)
    return item.dtype.kind == "f" and np.isnan(item)[0] and not (
        item.view(f"u{item.itemsize}").item() >> np.finfo(item.dtype).nmant - 1 & 1
    )


def where(condition, x, y, /):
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
    cdef double started = start_time()
    cdef double nanoseconds = ufunc_nanoseconds(SELECT_COST, entries_of(<PyObject*>operands), 3)
    dtypes = (condition.dtype, element, element, element)
    for side in operands[1:]:
        # NumPy's versions convert a lone NaN at different steps, of which some warn of a signalling one.
        is_converted = is_python_number(side) or (side.size == 1 and side.dtype != element)
        if is_converted and is_signalling(side):
            return Declined.SPECIAL_VALUES
    if not convert_numbers(operands, 3, dtypes):
        return Declined.SPECIAL_VALUES
    try:
        operands.append(allocate_as_iterator(operands, NULL, element))
    except ValueError:
        return Declined.SHAPES
    reason = run_loop(
        BoundLoop(select_loop, <void*><size_t>element.itemsize, NULL), operands, 3, dtypes, IS_FREE, nanoseconds,
        &flags,
    )
    if reason is not None:
        return reason
    if open_traces:
        record("where", "native", "select", 0, "vectors, with no branches", element, started)
    return operands[3]
