# Attempts at dot, inner, tensordot and einsum.
#
# Each operand is first spread over the axes of the whole contraction, with length 1 on those that it lacks.


cdef enum:
    NO_GAIN = 1 << 30  # beside the floating-point flags

cdef const char* DOT_NAME = <const char*>"dot" if DOT_WARNS else NULL


cdef ndarray spread(ndarray x, axes, int ndim):
    """An axis that comes twice takes the diagonal. None if its two lengths differ."""
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef View view = view_of(x)
    cdef int own, axis
    for axis in range(ndim):
        shape[axis] = -1
        strides[axis] = 0
    for own, axis in enumerate(axes):
        if shape[axis] not in (-1, view.shape[own]):
            return None
        shape[axis] = view.shape[own]
        strides[axis] += view.strides[own]
    for axis in range(ndim):
        shape[axis] = magnitude(shape[axis])
    return array_over(view_at(view.data, ndim, view.kind, view.itemsize, shape, strides), x.descr, x)


cdef int contract_pair(ndarray a, ndarray b, ndarray target, Call* call, bint adds, bint may_decline) except -1:
    """All three are spread. Returns the floating-point flags, or NO_GAIN."""
    cdef View given[3]
    cdef Contraction job
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t strides[3][MAX_DIMS]
    cdef int axis, role, step, flags = 0, ndim = 0
    cdef double work = 1
    given[<int>LEFT] = view_of(a)
    given[<int>RIGHT] = view_of(b)
    given[<int>RESULT] = view_of(target)
    for step in range(2):
        job.kept = ndim
        for axis in range(given[0].ndim):
            shape[ndim] = max(given[0].shape[axis], given[1].shape[axis])
            if shape[ndim] > 1 and (given[<int>RESULT].shape[axis] > 1) == (step == 0):
                for role in range(3):
                    strides[role][ndim] = given[role].strides[axis] if given[role].shape[axis] > 1 else 0
                work *= shape[ndim]
                ndim += 1
    for role in range(3):
        job.views[role] = view_at(given[role].data, ndim, given[role].kind, given[role].itemsize, shape, strides[role])
    job.adds, job.may_decline = adds, may_decline
    state = release_gil_for_work(8 * work)
    cdef Status status = contract(&job, call, &flags)
    retake_gil(state)
    if status == UNSUPPORTED:
        return NO_GAIN
    if status != OK:
        raise_for(status, call, "einsum", target.descr)
    return flags


cdef object contract_as_dot(op, ndarray a, ndarray b, list a_summed, list b_summed):
    """The result has the other axes of a and then of b, in C order."""
    cdef Kind kind = common_kind(kind_of(a), kind_of(b))
    cdef int axis, kept = a.ndim + b.ndim - 2 * len(a_summed), ndim = kept + len(a_summed)
    if kind == KIND_OTHER or kind == KIND_BOOL:
        return Declined.DTYPE
    if min(cnp.PyArray_SIZE(a), cnp.PyArray_SIZE(b)) <= 1 or ndim > MOST_AXES:
        return Declined.LIMITS if ndim > MOST_AXES else Declined.SHAPES
    if [a.shape[axis] for axis in a_summed] != [b.shape[axis] for axis in b_summed]:
        return Declined.SHAPES
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    shape, operands = [], []
    for x, summed in ((a, a_summed), (b, b_summed)):
        axes = []
        for axis in range(x.ndim):
            axes.append(kept + summed.index(axis) if axis in summed else len(shape))
            if axis not in summed:
                shape.append(x.shape[axis])
        operands.append(spread(x, axes, ndim))
    result = new_array(shape, dtype_of(kind))
    cdef int flags = contract_pair(operands[0], operands[1], spread(result, range(kept), ndim), &call, False, False)
    conclude(OK, &call, op, result.dtype, started)
    if flags and DOT_WARNS:
        give_errors("dot", flags)
    return result


cdef object contract_last_axis(op, a, b, bint with_last_of_b, out):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if cnp.PyArray_SIZE(a) == 1 or cnp.PyArray_SIZE(b) == 1:
        return Declined.SHAPES
    if cnp.PyArray_NDIM(b) <= 2:
        return multiply_factors(
            op, DOT_NAME, factor_of(view_of(a), PLAIN), factor_of(view_of(b), TRANSPOSED if with_last_of_b else PLAIN),
            out, AS_DOT,
        )
    if out is not None:
        return Declined.ARGUMENTS
    return contract_as_dot(op, a, b, [a.ndim - 1], [b.ndim - (1 if with_last_of_b else 2)])


def dot(a, b, out=None):
    if DOT_OF_STACKS_IS_DEPRECATED and unfit_factors(a, b) is None and a.ndim >= 2 and b.ndim > 2:
        return Declined.ARGUMENTS
    return contract_last_axis("dot", a, b, False, out)


def inner(a, b, /):
    return contract_last_axis("inner", a, b, True, None)


cdef object paired_axes(axes, int a_ndim, int b_ndim):
    """The axes of a and of b to contract, or None if NumPy should judge them."""
    if type(axes) is int:
        if not 0 < axes <= min(a_ndim, b_ndim):
            return None
        axes = list(range(-axes, 0)), list(range(axes))
    if type(axes) not in (tuple, list) or len(axes) != 2:
        return None
    pair = []
    for side, ndim in zip(axes, (a_ndim, b_ndim)):
        side = side if type(side) in (tuple, list) else [side]
        if not all([type(axis) is int and -ndim <= axis < ndim for axis in side]):
            return None
        pair.append([axis % ndim for axis in side])
        if len(set(pair[-1])) != len(side):
            return None
    return pair


def tensordot(a, b, axes=2):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if cnp.PyArray_NBYTES(a) + cnp.PyArray_NBYTES(b) < tuned.min_dropin_tensordot_bytes:
        return Declined.TOO_SMALL
    pair = paired_axes(axes, a.ndim, b.ndim)
    result = Declined.ARGUMENTS if pair is None else contract_as_dot("tensordot", a, b, pair[0], pair[1])
    return result if is_declined(result) else result[...]  # NumPy's is a view too


cdef double broadcast_size(list operands) except? -1:
    """The items of the whole contraction, or 0 if the operands do not broadcast."""
    cdef double size = 1
    cdef Py_ssize_t length, own
    cdef int axis
    for axis in range(cnp.PyArray_NDIM(operands[0])):
        length = 1
        for x in operands:
            own = cnp.PyArray_DIM(x, axis)
            if own != 1 and length != 1 and own != length:
                return 0
            if own != 1:
                length = own
        size *= length
    return size


cdef tuple needed_shape(list operands, list others):
    """The shape that is left once the operands' axes that no other array has are summed."""
    cdef int axis
    return tuple([
        max([cnp.PyArray_DIM(x, axis) for x in operands]) if any([cnp.PyArray_DIM(x, axis) > 1 for x in others]) else 1
        for axis in range(cnp.PyArray_NDIM(operands[0]))
    ])


cdef bint has_lone_axis(ndarray x, list others) except -1:
    cdef int axis
    for axis in range(x.ndim):
        if x.shape[axis] > 1:
            for other in others:
                if cnp.PyArray_DIM(other, axis) > 1:
                    break
            else:
                return True
    return False


cdef class Einsum:
    """Contracts two or three spread operands, in halves while what lies between its steps would be large."""

    cdef Call call
    cdef bint regroups  # some products are not the ones that NumPy makes
    cdef int flags  # NO_GAIN, and those that show that regrouping mattered

    cdef int run(self, list operands, ndarray target, bint adds) except -1:
        """Of three operands, the first two are multiplied first."""
        pair, rest = operands[:2], operands[2:]
        steps = [needed_shape(pair, [*rest, target])] if rest else []
        for index in range(len(operands)):
            others = [*operands[:index], *operands[index + 1:], target]
            if has_lone_axis(operands[index], others):
                steps.append(needed_shape([operands[index]], others))
        if steps and max(map(prod, steps)) * target.itemsize > tuned.piece_bytes:
            return self.run_halves(operands, target, adds, max(steps, key=prod))
        operands = [
            self.without_lone_axes(x, [*operands[:index], *operands[index + 1:], target])
            for index, x in enumerate(operands)
        ]
        if rest and not self.is_in_vain():
            # In the memory order of the largest array, so that its innermost axis stays so.
            between = np.empty_like(max(operands, key=np.size), target.descr, shape=steps[0])
            self.regroups |= between.size < broadcast_size(operands[:2])
            flags = contract_pair(operands[0], operands[1], between, &self.call, False, True)
            self.flags |= flags & (NO_GAIN | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW)
            operands = [between, operands[2]]
        if not self.is_in_vain():
            flags = contract_pair(operands[0], operands[1], target, &self.call, adds, True)
            self.flags |= flags & (NO_GAIN | FE_INVALID)
        return 0

    cdef int run_halves(self, list operands, ndarray target, bint adds, tuple shape) except -1:
        model = max(operands, key=np.size)
        axis = max([(abs(model.strides[each]), each) for each in range(len(shape)) if shape[each] > 1])[1]
        for second, half in enumerate((slice(shape[axis] // 2), slice(shape[axis] // 2, None))):
            parts = [x[(slice(None),) * axis + (half,)] if x.shape[axis] > 1 else x for x in (*operands, target)]
            if not self.is_in_vain():
                self.run(parts[:-1], parts[-1], adds or (second and target.shape[axis] == 1))
        return 0

    cdef object without_lone_axes(self, ndarray x, list others):
        if not has_lone_axis(x, others):
            return x
        self.regroups = True
        axes = tuple([axis for axis, length in enumerate(needed_shape([x], others)) if length == 1])
        try:
            return with_float_errors("raise", np.add.reduce, x, axes, others[-1].dtype, None, True)
        except FloatingPointError:
            self.flags |= FE_OVERFLOW
            return x

    cdef bint is_in_vain(self) noexcept:
        return self.flags & NO_GAIN or (self.regroups and self.flags)


cdef list cheapest_order(list operands, ndarray target):
    """With the pair first that costs the least, if what it leaves is no larger than an operand or the result."""
    options = []
    for last in range(3):
        pair = [operands[index] for index in range(3) if index != last]
        size = prod(needed_shape(pair, [operands[last], target]))
        if size <= max([x.size for x in (*operands, target)]):
            options.append((broadcast_size(pair) + 4 * size, -last, [*pair, operands[last]]))
    return min(options)[2] if options else None


cdef object labelled(tuple arguments):
    """The operands and their labelling, or a reason to decline."""
    if type(arguments[0]) is str:
        subscripts, operands = arguments[0], arguments[1:]
    else:
        has_result = len(arguments) % 2
        operands = arguments[0:len(arguments) - has_result:2]
        subscripts = subscripts_of(arguments[1::2] + arguments[-1:] * has_result, has_result)
    if subscripts is None or len(operands) not in (2, 3):
        return Declined.ARGUMENTS
    for x in operands:
        reason = unfit_operand(x)
        if reason is not None:
            return reason
    labels = labelling(subscripts, tuple([cnp.PyArray_NDIM(x) for x in operands]))
    return Declined.ARGUMENTS if labels is None else (operands, labels)


cdef object einsum_target(list operands, int kept, Kind kind, out):
    cdef int axes[MAX_DIMS]
    cdef int axis, ndim = cnp.PyArray_NDIM(operands[0])
    cdef View written, read
    if out is None:
        for axis in range(ndim):
            axes[axis] = axis if axis < kept else -1
        return allocate_as_iterator(operands, axes, dtype_of(kind))
    if not is_plain_target(out) or kind_of(out) != kind:
        return Declined.OUT
    if out.shape != tuple([max([cnp.PyArray_DIM(x, axis) for x in operands]) for axis in range(kept)]):
        return Declined.OUT
    written = view_of(out)
    for x in operands:
        read = view_of(x)
        if overlaps(&written, &read):
            return Declined.OUT
    return out


def einsum(*arguments, out=None, optimize=False):
    if optimize is not False or not arguments:
        return Declined.ARGUMENTS
    found = labelled(arguments)
    if is_declined(found):
        return found
    given, (axes, kept, ndim) = found
    cdef Kind kind = kind_of(given[0])
    cdef list operands = [spread(x, own, ndim) for x, own in zip(given, axes)]
    for x in given[1:]:
        kind = common_kind(kind, kind_of(x)) if kind != KIND_OTHER else kind
    cdef bint has_kernel = size_of(kind) >= 4 or kind == KIND_I16 or kind == KIND_U16
    if not has_kernel or not all([can_convert(kind_of(x), kind) for x in given]):
        return Declined.DTYPE
    if len(given) == 3 and any([kind_of(x) != kind for x in given]):
        return Declined.MIXED_DTYPES
    cdef double size = 0 if ndim == 0 or any([x is None for x in operands]) else broadcast_size(operands)
    if size == 0:
        return Declined.SHAPES
    if size < tuned.min_dropin_einsum_items:
        return Declined.TOO_SMALL

    cdef double started = start_time()
    cdef Einsum job = Einsum.__new__(Einsum)
    job.call = new_call(AUTO)
    result = einsum_target(operands, kept, kind, out)
    if is_declined(result):
        return result
    target = spread(result, range(kept), ndim)
    if len(operands) == 3:
        last = operands[2]
        operands = cheapest_order(operands, target)
        if operands is None:
            return Declined.NO_FASTER
        job.regroups = operands[2] is not last
    job.run(operands, target, False)
    if job.flags & NO_GAIN:
        return Declined.NO_FASTER
    if job.is_in_vain() or (job.regroups and is_floating(kind) and np.isinf(result).any()):
        return Declined.SPECIAL_VALUES
    conclude(OK, &job.call, "einsum", result.dtype, started)
    return result if kept or out is not None else scalar_of(result)
