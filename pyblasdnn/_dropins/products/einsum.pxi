# An attempt at `einsum` of two or three operands, which are spread over the same axes.
#
# Part of attempts.pyx. It uses:
# - from contractions.pxi: contract_pair, NO_GAIN, spread
# - from matmul.pxi: common_kind
# - from tuned.py: min_dropin_einsum_items, piece_bytes

cimport numpy as cnp
from numpy cimport ndarray

from math import prod

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._dropins.common cimport allocate_as_iterator, is_plain_target, unfit_operand
from pyblasdnn._dropins.interceptor cimport is_declined, taken_by
from pyblasdnn._engine.geometry cimport overlaps
from pyblasdnn._ops.arrays cimport dtype_of, kind_of, scalar_of, view_of
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_I16, KIND_OTHER, KIND_U16, MAX_DIMS, Call, Kind, View, is_floating, new_call,
    size_of,
)
from pyblasdnn._system.floats cimport FLAG_INVALID, FLAG_OVERFLOW, FLAG_UNDERFLOW

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.products.einsum_labels import labelling, subscripts_of
from pyblasdnn._ops.float_errors import with_float_errors


cdef double broadcast_size(list operands) except? -1:
    """The terms of the whole contraction, or 0 if the operands do not broadcast."""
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


cdef Py_ssize_t longest_along(list arrays, int axis) except -1:
    cdef Py_ssize_t longest = 0
    for x in arrays:
        longest = max(longest, cnp.PyArray_DIM(x, axis))
    return longest


cdef tuple needed_shape(list operands, list others):
    """The shape that is left once the operands' axes that no other array has are summed."""
    shape = []
    cdef int axis
    for axis in range(cnp.PyArray_NDIM(operands[0])):
        is_needed = longest_along(others, axis) > 1
        shape.append(longest_along(operands, axis) if is_needed else 1)
    return tuple(shape)


cdef bint has_lone_axis(ndarray x, list others) except -1:
    """Whether it has an axis that none of the others has."""
    cdef int axis
    for axis in range(x.ndim):
        if x.shape[axis] > 1 and longest_along(others, axis) <= 1:
            return True
    return False


cdef list all_but(list operands, Py_ssize_t index, ndarray target):
    return [*operands[:index], *operands[index + 1:], target]


cdef class Einsum:
    """Contracts spread operands, in halves while what lies between its steps would be large."""

    cdef Call call
    cdef bint regroups  # some products are not the ones that NumPy makes
    cdef int flags  # NO_GAIN, and those that show that regrouping mattered

    cdef int run(self, list operands, ndarray target, bint adds) except -1:
        """Write or add the contraction to the target. Of three operands, the first two go first."""
        cdef bint has_third = len(operands) == 3
        temporaries = []  # their shapes
        if has_third:
            temporaries.append(needed_shape(operands[:2], [operands[2], target]))
        for index, x in enumerate(operands):
            others = all_but(operands, index, target)
            if has_lone_axis(x, others):
                temporaries.append(needed_shape([x], others))
        if temporaries:
            largest = max(temporaries, key=prod)
            if prod(largest) * target.itemsize > piece_bytes.value:
                return self.run_halves(operands, target, adds, largest)

        operands = [
            self.without_lone_axes(x, all_but(operands, index, target))
            for index, x in enumerate(operands)
        ]
        if has_third and not self.is_in_vain():
            # In the memory order of the largest array, so that its innermost axis stays so.
            between = np.empty_like(max(operands, key=np.size), target.descr, shape=temporaries[0])
            self.regroups |= between.size < broadcast_size(operands[:2])
            flags = contract_pair(operands[0], operands[1], between, &self.call, False, True)
            self.flags |= flags & (NO_GAIN | FLAG_INVALID | FLAG_OVERFLOW | FLAG_UNDERFLOW)
            operands = [between, operands[2]]
        if not self.is_in_vain():
            flags = contract_pair(operands[0], operands[1], target, &self.call, adds, True)
            self.flags |= flags & (NO_GAIN | FLAG_INVALID)
        return 0

    cdef int run_halves(self, list operands, ndarray target, bint adds, tuple shape) except -1:
        """Halve a temporary of this shape, along the axis that is outermost in memory."""
        model = max(operands, key=np.size)
        long_axes = [each for each in range(len(shape)) if shape[each] > 1]
        _, axis = max([(abs(model.strides[each]), each) for each in long_axes])
        middle = shape[axis] // 2
        for half in (slice(middle), slice(middle, None)):
            key = (slice(None),) * axis + (half,)
            parts = [x[key] if x.shape[axis] > 1 else x for x in (*operands, target)]
            if not self.is_in_vain():
                self.run(parts[:-1], parts[-1], adds)
            # If that axis is summed, the second half adds to the first.
            adds |= target.shape[axis] == 1
        return 0

    cdef object without_lone_axes(self, ndarray x, list others):
        """Sum an operand over the axes that no other array has."""
        if not has_lone_axis(x, others):
            return x
        self.regroups = True
        axes = tuple([axis for axis, length in enumerate(needed_shape([x], others)) if length == 1])
        try:
            return with_float_errors("raise", np.add.reduce, x, axes, others[-1].dtype, None, True)
        except FloatingPointError:
            self.flags |= FLAG_OVERFLOW
            return x

    cdef bint is_in_vain(self) noexcept:
        """Whether the call will go to NumPy whatever comes next."""
        return self.flags & NO_GAIN or (self.regroups and self.flags)


cdef list cheapest_order(list operands, ndarray target):
    """Order three operands so that the pair that costs the least is first.

    Returns None if every pair leaves more than the largest operand or the result holds.
    """
    largest = max([x.size for x in (*operands, target)])
    options = []
    for last in range(3):
        pair = [operands[index] for index in range(3) if index != last]
        size = prod(needed_shape(pair, [operands[last], target]))
        if size <= largest:
            cost = broadcast_size(pair) + 4 * size
            options.append((cost, -last, [*pair, operands[last]]))  # a tie keeps the given order
    return min(options)[2] if options else None


cdef object labelled(tuple arguments):
    """Return the operands and their labelling, or a reason to decline."""
    if type(arguments[0]) is str:
        subscripts = arguments[0]
        operands = arguments[1:]
    elif len(arguments) % 2:
        subscripts = subscripts_of(arguments[1::2] + arguments[-1:], True)
        operands = arguments[:-1:2]
    else:
        subscripts = subscripts_of(arguments[1::2], False)
        operands = arguments[::2]
    if subscripts is None or len(operands) not in (2, 3):
        return Declined.ARGUMENTS
    for x in operands:
        reason = unfit_operand(x)
        if reason is not None:
            return reason
    labels = labelling(subscripts, tuple([cnp.PyArray_NDIM(x) for x in operands]))
    if labels is None:
        return Declined.ARGUMENTS
    return operands, labels


cdef object einsum_target(list operands, int kept, Kind kind, out):
    """Return the array that is to hold the first `kept` axes, or a reason to decline."""
    cdef int axes[MAX_DIMS]
    cdef int axis
    if out is None:
        for axis in range(cnp.PyArray_NDIM(operands[0])):
            axes[axis] = axis if axis < kept else -1
        return allocate_as_iterator(operands, axes, dtype_of(kind))
    if not is_plain_target(out) or kind_of(out) != kind:
        return Declined.OUT
    if out.shape != tuple([longest_along(operands, axis) for axis in range(kept)]):
        return Declined.OUT
    cdef View written = view_of(out)
    cdef View read
    for x in operands:
        read = view_of(x)
        if overlaps(&written, &read):
            return Declined.OUT
    return out


cdef Kind einsum_kind(tuple operands) except *:
    """The kind of NumPy's result, or KIND_OTHER if we have no kernel for it."""
    cdef Kind kind = kind_of(operands[0])
    for x in operands[1:]:
        kind = common_kind(kind, kind_of(x))
        if kind == KIND_OTHER:
            return KIND_OTHER
    cdef bint has_kernel = size_of(kind) >= 4 or kind == KIND_I16 or kind == KIND_U16
    if has_kernel and all([can_convert(kind_of(x), kind) for x in operands]):
        return kind
    return KIND_OTHER


def einsum(*arguments, out=None, optimize=False):
    """Attempt `np.einsum`, or the compiled function beneath it."""
    if optimize is not False or not arguments:
        return Declined.ARGUMENTS
    found = labelled(arguments)
    if is_declined(found):
        return found
    given, (axes, kept, ndim) = found
    cdef Kind kind = einsum_kind(given)
    if kind == KIND_OTHER:
        return Declined.DTYPE
    if len(given) == 3 and any([kind_of(x) != kind for x in given]):
        return Declined.MIXED_DTYPES
    cdef list operands = [spread(x, own, ndim) for x, own in zip(given, axes)]
    if ndim == 0 or any([x is None for x in operands]):
        return Declined.SHAPES
    cdef double size = broadcast_size(operands)
    if size == 0:
        return Declined.SHAPES
    if size < min_dropin_einsum_items.value:
        return Declined.TOO_SMALL

    result = einsum_target(operands, kept, kind, out)
    if is_declined(result):
        return result
    target = spread(result, range(kept), ndim)
    cdef Einsum job = Einsum.__new__(Einsum)
    job.call = new_call(AUTO)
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
    if not kept and out is None:
        result = scalar_of(result)
    return taken_by(result, &job.call, dtype_of(kind))
