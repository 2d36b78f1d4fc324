# Runs an elementwise loop over a few operands, with no iterator and no buffers.
#
# Operands that NumPy gives to its loop in one call are given in just that way. Any others need a
# loop whose results do not depend on where an item falls in a run.
#
# Part of shortcuts.pyx. It uses:
# - from loops.pxi: MOST_INPUTS, run_once
# - from operands.pxi: C_ORDER, F_ORDER, MOST_AXES, Operand
# - from tuned.py: few_runs, items_a_run, most_small_items, most_strided_items, short_run_bytes

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.string cimport memcpy

from pyblasdnn._dropins.hooks.strided_loops cimport BUFFER_ITEMS, BoundLoop
from pyblasdnn._runtime.operands cimport View, magnitude


cdef struct Walk:
    int count  # of operands, with the result last
    int ndim  # the last is the axis of the runs
    Py_ssize_t shape[MOST_AXES]
    Py_ssize_t strides[MOST_AXES][MOST_INPUTS + 1]

# The shape to which some operands broadcast.
cdef struct Extent:
    int ndim
    Py_ssize_t items
    Py_ssize_t shape[MOST_AXES]
    bint is_one_run  # each is a scalar, or has that shape and lies as the others do
    bint is_fortran  # which they do in Fortran order


cdef inline bint broadcast(Extent* extent, const Operand* operands, int count) noexcept:
    """Find the operands' common shape. False if they have none, or it is not small."""
    cdef const View* view
    cdef int orders = C_ORDER | F_ORDER
    cdef int i, axis, own
    extent.ndim = 0
    extent.is_one_run = True
    for i in range(count):
        extent.ndim = max(extent.ndim, operands[i].view.ndim)
    extent.items = 1
    for axis in range(extent.ndim):
        extent.shape[axis] = 1
        for i in range(count):
            view = &operands[i].view
            own = axis - extent.ndim + view.ndim
            if own >= 0 and view.shape[own] != 1:
                if extent.shape[axis] != 1 and extent.shape[axis] != view.shape[own]:
                    return False
                extent.shape[axis] = view.shape[own]
        extent.items *= extent.shape[axis]
        if extent.items > most_small_items.value:
            return False
    for i in range(count):
        if operands[i].view.ndim:
            orders &= operands[i].orders
            if operands[i].view.ndim != extent.ndim or operands[i].items != extent.items:
                extent.is_one_run = False
    if extent.ndim > 1 and orders == 0:
        extent.is_one_run = False
    extent.is_fortran = extent.is_one_run and extent.ndim > 1 and orders == F_ORDER
    return True


cdef inline bint has_falling_strides(const View* view, bint allows_zero) noexcept:
    """Whether its axes lie in C order, with or without gaps. A stride of 0 says nothing."""
    cdef Py_ssize_t outer = PY_SSIZE_T_MAX
    cdef Py_ssize_t stride
    cdef int axis
    for axis in range(view.ndim):
        if view.shape[axis] > 1:
            stride = magnitude(view.strides[axis])
            if stride > outer or (stride == 0 and not allows_zero):
                return False
            outer = stride or outer
    return True


cdef inline bint gives_c_order(const Extent* extent, const Operand* inputs, int count) noexcept:
    """Whether NumPy would allocate the result in C order.

    It does if no input lies in another order, or if one that has every axis lies in that.
    """
    cdef bint all_agree = True
    cdef int i
    for i in range(count):
        if inputs[i].items == extent.items and has_falling_strides(&inputs[i].view, False):
            return True
        all_agree &= has_falling_strides(&inputs[i].view, True)
    return all_agree


cdef inline void merge_walk(
    Walk* walk, const Extent* extent, const Operand* operands, int count
) noexcept:
    """List the axes longer than 1, and merge those that every operand steps evenly through.

    A result that is not there yet has no axes, and counts as dense.
    """
    cdef Py_ssize_t* strides
    cdef const View* view
    cdef int i, axis, own
    cdef bint continues
    walk.count = count
    walk.ndim = 0
    for axis in range(extent.ndim):
        if extent.shape[axis] == 1:
            continue
        strides = walk.strides[walk.ndim]
        continues = walk.ndim > 0
        for i in range(count):
            view = &operands[i].view
            own = axis - extent.ndim + view.ndim
            if own >= 0 and view.shape[own] != 1:
                strides[i] = view.strides[own]
            else:
                strides[i] = 0
            if continues and walk.strides[walk.ndim - 1][i] != strides[i] * extent.shape[axis]:
                continues = False
        if continues:
            walk.shape[walk.ndim - 1] *= extent.shape[axis]
            memcpy(walk.strides[walk.ndim - 1], strides, sizeof(walk.strides[0]))
        else:
            walk.shape[walk.ndim] = extent.shape[axis]
            walk.ndim += 1


cdef inline bint has_dense_runs(const Walk* walk, Py_ssize_t itemsize) noexcept:
    """Whether no operand has gaps between the items of a run."""
    cdef int i
    for i in range(walk.count):
        if magnitude(walk.strides[walk.ndim - 1][i]) > itemsize:
            return False
    return True


cdef inline bint choose_runs(Walk* walk, Py_ssize_t items, Py_ssize_t itemsize) noexcept:
    """Move the axis that makes the quickest runs to the end.

    False if NumPy's buffers are quicker.
    """
    cdef int last = walk.ndim - 1
    cdef int longest = last
    cdef int axis, i
    cdef Py_ssize_t cols = walk.shape[last]
    for axis in range(last):
        if walk.shape[axis] > walk.shape[longest]:
            longest = axis
    if cols >= items_a_run.value or longest == last:
        # From its buffers, NumPy runs the loop's vector code.
        if last > 0 and items > most_strided_items.value and not has_dense_runs(walk, itemsize):
            return False
        return items // cols <= few_runs.value or cols * itemsize >= short_run_bytes.value
    # Strided runs pass over the operands once for each column.
    if items // walk.shape[longest] > few_runs.value or (cols > 4 and items > BUFFER_ITEMS // 4):
        return False
    walk.shape[last], walk.shape[longest] = walk.shape[longest], walk.shape[last]
    for i in range(walk.count):
        walk.strides[last][i], walk.strides[longest][i] = (
            walk.strides[longest][i], walk.strides[last][i]
        )
    return True


cdef void run_walk(const BoundLoop* loop, const Walk* walk, int axis, char** start) noexcept nogil:
    """Run the loop on every run inside this axis."""
    cdef int last = walk.ndim - 1
    if axis == last:
        run_once(loop, start, walk.shape[last], walk.strides[last])
        return
    cdef char* data[MOST_INPUTS + 1]
    cdef Py_ssize_t index
    cdef int i
    for index in range(walk.shape[axis]):
        for i in range(walk.count):
            data[i] = start[i] + index * walk.strides[axis][i]
        if axis + 1 == last:
            run_once(loop, data, walk.shape[last], walk.strides[last])
        else:
            run_walk(loop, walk, axis + 1, data)
