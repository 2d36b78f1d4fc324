# A contraction over any axes, restated as a stack of matrix products.
#
# Part of products.pyx. It uses:
# - from multiply.pxi: multiply_as_numpy
# - from products.pxd: Contraction
# - from tuned.py: piece_bytes

from libc.string cimport memcpy

from pyblasdnn._engine.geometry cimport Axes, append_merged, memory_order, stride_of
from pyblasdnn._engine.move.moves cimport copy_natively
from pyblasdnn._engine.product.building cimport (
    PLAIN, Factor, attach_result, factor_of, shape_product,
)
from pyblasdnn._engine.product.route cimport LEFT, RESULT, RIGHT, Product, Role, Whole
from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, NO_MEMORY, OK, UNSUPPORTED, Call, Status, View, invariant, is_half, item_count,
    view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary


cdef enum:
    CACHED_BYTES = 256 << 10
    LEAST_USES = 3  # of each item, that repay gathering it


cdef int merged_depth(Axes* depth, const Contraction* job, Role leader) noexcept nogil:
    """Merge the summed axes, in the leader's memory order. Returns how many are left."""
    cdef int order[MAX_DIMS]
    cdef int count = 0
    cdef int i
    memory_order(&job.views[<int>leader], order)
    for i in range(job.views[0].ndim):
        if order[i] >= job.kept:
            order[count] = order[i]
            count += 1
    depth.ndim = 0
    append_merged(depth, order, count, &job.views[<int>LEFT], &job.views[<int>RIGHT], 1)
    return depth.ndim


cdef double distinct_items(const View* view) noexcept nogil:
    """The items of a view, without those that it repeats."""
    cdef double count = 1
    cdef int axis
    for axis in range(view.ndim):
        if view.strides[axis]:
            count *= view.shape[axis]
    return count


cdef Status gather_depth(Contraction* job, Role role, Role leader, Call* call) noexcept nogil:
    """Copy an operand so that its summed axes are adjacent, and in the leader's order."""
    cdef View* view = &job.views[<int>role]
    cdef View source = view[0]
    cdef View target
    cdef int order[MAX_DIMS]
    cdef int depth_order[MAX_DIMS]
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t size = view.itemsize
    cdef int ndim = view.ndim
    cdef int innermost = 0
    cdef int i, axis, _group
    cdef Py_ssize_t* strides = <Py_ssize_t*>temporary(call, ndim * sizeof(Py_ssize_t))
    if strides == NULL:
        return NO_MEMORY
    memory_order(view, order)
    memory_order(&job.views[<int>leader], depth_order)
    for i in range(ndim):
        if i >= job.kept or view.strides[i]:
            shape[i] = view.shape[i]
        else:
            shape[i] = 1
        if view.strides[order[i]] and view.shape[order[i]] > 1:
            innermost = order[i]
    # The group that has the innermost axis stays innermost, so that the copy moves long runs.
    cdef bint lays_out_depth = innermost >= job.kept
    for _group in range(2):
        for i in range(ndim - 1, -1, -1):
            axis = depth_order[i] if lays_out_depth else order[i]
            if (axis >= job.kept) == lays_out_depth:
                strides[axis] = size if shape[axis] > 1 else 0
                size *= shape[axis]
        lays_out_depth = not lays_out_depth
    source.shape = shape
    target = view_at(temporary(call, size), ndim, view.kind, view.itemsize, shape, strides)
    if target.data == NULL:
        return NO_MEMORY
    copy_natively(&target, &source)
    call.copied_bytes += size
    view.data = target.data
    view.strides = strides
    return OK


cdef Status make_one_depth(Axes* depth, Contraction* job, Call* call) noexcept nogil:
    """Make the summed axes one, by copying nothing, the smaller operand, or else both."""
    cdef Role larger = LEFT
    cdef Role smaller = RIGHT
    cdef Status status = OK
    if distinct_items(&job.views[<int>LEFT]) < distinct_items(&job.views[<int>RIGHT]):
        larger, smaller = smaller, larger
    if merged_depth(depth, job, larger) > 1:
        status = gather_depth(job, smaller, larger, call)
    if status == OK and merged_depth(depth, job, larger) > 1:
        status = gather_depth(job, larger, smaller, call)
        merged_depth(depth, job, larger)
    invariant(status != OK or depth.ndim <= 1)
    return status


cdef int matrix_axis(
    const Axes* kept, const Contraction* job, Role absent, int taken
) noexcept nogil:
    """Choose the axis to multiply along, of those that the `absent` factor lacks, or -1.
    The others become batch axes.
    """
    cdef int best = -1
    cdef int axis
    cdef bint is_innermost
    for axis in range(kept.ndim):
        if axis == taken or stride_of(&job.views[<int>absent], kept, axis) != 0:
            continue
        is_innermost = axis == kept.ndim - 1 and kept.shape[axis] >= 4
        if best < 0 or is_innermost or kept.shape[axis] >= kept.shape[best]:
            best = axis
    return best


cdef Role largest_gathered(const Contraction* job) noexcept nogil:
    """The larger of the operands that `make_one_depth` copies, or RESULT for none."""
    cdef Role larger = LEFT
    if distinct_items(&job.views[<int>LEFT]) < distinct_items(&job.views[<int>RIGHT]):
        larger = RIGHT
    cdef Contraction alone = job[0]
    cdef Axes depth
    if merged_depth(&depth, job, larger) <= 1:
        return RESULT
    alone.views[<int>LEFT] = alone.views[<int>RIGHT] = job.views[<int>larger]
    if merged_depth(&depth, &alone, larger) > 1:
        return larger
    return LEFT if larger == RIGHT else RIGHT


cdef Status contract_halves(
    const Contraction* job, int axis, Call* call, int* flags
) noexcept nogil:
    """Contract each half of an axis in turn, so that the copies take bounded memory."""
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t length = job.views[0].shape[axis]
    cdef Contraction half
    cdef Status status = OK
    cdef int role, second
    memcpy(shape, job.views[0].shape, job.views[0].ndim * sizeof(Py_ssize_t))
    for second in range(2):
        half = job[0]
        half.may_decline = False
        half.adds = job.adds or (second == 1 and axis >= job.kept)
        shape[axis] = (length + second) // 2
        for role in range(3):
            half.views[role].shape = shape
            half.views[role].data += second * (length // 2) * half.views[role].strides[axis]
        if status == OK:
            status = contract(&half, call, flags)
    return status


cdef Status contract(Contraction* job, Call* call, int* flags) noexcept nogil:
    """Contract into a result that lies apart from the factors. No axis is empty.
    The floating-point flags that it raises are added to `flags`.
    """
    cdef Role gathered = largest_gathered(job)
    cdef const View* view = &job.views[<int>gathered]
    cdef int order[MAX_DIMS]
    cdef double items = 0 if gathered == RESULT else 1  # that must be copied
    cdef int outermost = -1
    cdef int place, axis
    memory_order(view, order)
    for place in range(view.ndim - 1, -1, -1):
        axis = order[place]
        if view.shape[axis] > 1 and (view.strides[axis] or axis >= job.kept):
            items *= view.shape[axis]
            if axis < job.kept or not is_half(job.views[<int>RESULT].kind):
                outermost = axis
    if (
        job.may_decline
        and items * view.itemsize > CACHED_BYTES
        and item_count(view) < LEAST_USES * items
    ):
        return UNSUPPORTED
    if items * view.itemsize > 2 * piece_bytes.value and outermost >= 0:
        return contract_halves(job, outermost, call, flags)
    return contract_whole(job, call, flags)


cdef Status contract_whole(Contraction* job, Call* call, int* flags) noexcept nogil:
    """Restate a contraction as one stack of matrix products, and multiply."""
    cdef Axes depth, kept
    cdef int order[MAX_DIMS]
    cdef Whole wholes[3]
    cdef Product product
    cdef View result = job.views[<int>RESULT]
    cdef int axis, role, ndim
    cdef Status status = make_one_depth(&depth, job, call)
    if status != OK:
        return release(call, status)
    result.ndim = job.kept
    memory_order(&result, order)
    kept.ndim = 0
    append_merged(&kept, order, job.kept, &job.views[0], &job.views[1], 2)
    cdef int cols = matrix_axis(&kept, job, LEFT, -1)
    cdef int rows = matrix_axis(&kept, job, RIGHT, cols)

    # Each operand gets the batch axes, and then its own two.
    for role in range(3):
        ndim = 0
        for axis in range(kept.ndim):
            if axis != rows and axis != cols:
                take_axis(&wholes[role], ndim, &job.views[role], &kept, axis)
                ndim += 1
        if role == RIGHT:
            take_axis(&wholes[role], ndim, &job.views[role], &depth, depth.ndim - 1)
        else:
            take_axis(&wholes[role], ndim, &job.views[role], &kept, rows)
        if role == LEFT:
            take_axis(&wholes[role], ndim + 1, &job.views[role], &depth, depth.ndim - 1)
        else:
            take_axis(&wholes[role], ndim + 1, &job.views[role], &kept, cols)

    cdef Factor left = factor_of(wholes[<int>LEFT].view, PLAIN)
    cdef Factor right = factor_of(wholes[<int>RIGHT].view, PLAIN)
    shape_product(&product, left, right)
    attach_result(&product, wholes[<int>RESULT].view)
    product.block.beta.real = job.adds
    cdef int raised
    status = multiply_as_numpy(&product, call, &raised)
    flags[0] |= raised
    return release(call, status)


cdef void take_axis(
    Whole* whole, int place, const View* view, const Axes* axes, int axis
) noexcept nogil:
    """Make a merged axis the whole's last. -1 stands for one of length 1."""
    whole.shape[place] = axes.shape[axis] if axis >= 0 else 1
    if axis >= 0:
        whole.strides[place] = stride_of(view, axes, axis)
    else:
        whole.strides[place] = view.itemsize
    whole.view = view_at(view.data, place + 1, view.kind, view.itemsize, whole.shape, whole.strides)
