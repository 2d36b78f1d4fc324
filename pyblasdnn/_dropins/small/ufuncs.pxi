# The shortcut of every elementwise ufunc. Operators reach it too, since they call their ufunc.
#
# Part of shortcuts.pyx. It uses:
# - from loops.pxi: Loop, MOST_INPUTS, run_once, Table, table_for
# - from operands.pxi: cast_operand, convert_number, dtypes, flags_of, hold_scalar, new_result,
#   new_scalar, Operand, read_array, read_operand, release_gil_as_numpy, step_of
# - from walks.pxi: broadcast, choose_runs, Extent, gives_c_order, merge_walk, run_walk, Walk

cimport numpy as cnp
from cpython.object cimport PyObject

from pyblasdnn._backends.native.kernels cimport ordering
from pyblasdnn._dropins.common cimport give_errors
from pyblasdnn._dropins.elementwise.placement cimport MATTERS, MATTERS_FOR_NANS
from pyblasdnn._dropins.hooks.shortcut cimport SmallCall, shortcut
from pyblasdnn._dropins.quick_looks cimport entries_of, length_of
from pyblasdnn._engine.geometry cimport may_overlap_itself, overlaps, same_view
from pyblasdnn._ops.options cimport retake_gil
from pyblasdnn._runtime.operands cimport KIND_COUNT, Kind, View, is_complex, part_kind, size_of
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np

cdef tuple only_out = ("out",)


cdef enum:
    PLAIN_ITEMS_AS_ONE = 16


cdef bint may_hold_nans(const Operand* operand) noexcept:
    """Whether a floating operand may hold a NaN."""
    cdef const View* view = &operand.view
    cdef Kind part = part_kind(view.kind)
    cdef Py_ssize_t parts = 2 if is_complex(view.kind) else 1
    cdef Py_ssize_t row
    if operand.orders:
        return ordering(part).has_nan(view.data, parts * operand.items)
    if view.ndim != 2 or view.strides[1] != view.itemsize:
        return True
    for row in range(view.shape[0]):
        if ordering(part).has_nan(view.data + row * view.strides[0], parts * view.shape[1]):
            return True
    return False


cdef inline bint may_meet_nans(const Operand* inputs) noexcept:
    """Whether both of two inputs may hold NaNs. Which one is passed on differs along a run."""
    cdef int first = 0
    if not inputs[0].orders or (inputs[1].orders and inputs[1].items < inputs[0].items):
        first = 1  # which is quicker to search, and mostly settles it
    return may_hold_nans(&inputs[first]) and may_hold_nans(&inputs[1 - first])


cdef inline bint can_write(const Operand* operands, int inputs, PyObject* out) noexcept:
    """Whether the loop may write `out`, which follows the inputs, as it lies.

    Each input must lie apart from it, or be the very same items.
    """
    cdef const Operand* target = &operands[inputs]
    cdef int flags = flags_of(<cnp.PyArrayObject*>out)
    # The top flag marks an array that NumPy warns about writing. For a lone item in place, NumPy's
    # iterator makes the call look like a reduction.
    if flags < 0 or not flags & cnp.NPY_ARRAY_WRITEABLE or target.items == 1:
        return False
    if target.view.ndim == 1:
        if target.view.strides[0] < target.view.itemsize:
            return False
    elif not target.orders and may_overlap_itself(&target.view):
        return False
    cdef int i
    for i in range(inputs):
        if same_view(&target.view, &operands[i].view):
            continue
        if overlaps(&target.view, &operands[i].view):
            return False
    return True


cdef object convert_inputs(Loop loop, Operand* operands, int inputs):
    """Give the inputs the loop's kinds. Returns the copies that they now are, or NotImplemented."""
    copies = ()
    cdef int i
    for i in range(inputs):
        if operands[i].view.kind == loop.kinds[i]:
            continue
        if operands[i].category >= KIND_COUNT:
            if not convert_number(&operands[i], loop.kinds[i]):
                return NotImplemented
            continue
        # NumPy converts an array of several axes in its buffers, which cut the runs.
        if loop.placement == MATTERS and operands[i].view.ndim > 1:
            return NotImplemented
        take_flags()
        copy = cast_operand(&operands[i], loop.kinds[i])
        if copy is None or take_flags():
            return NotImplemented  # NumPy reports the errors of a cast apart
        copies = (copies, copy)
    return copies


cdef object run_elementwise(Loop loop, Operand* operands, int inputs, PyObject* out, bint may_warn):
    """Run a loop on inputs that have been read, into `out` or if that is NULL a new result.

    Unless it `may_warn`, a call with a floating-point error is left to NumPy, whose warning names a
    line of its own wrapper.
    """
    cdef Kind kind = loop.kinds[inputs]
    cdef Operand* target = &operands[inputs]
    cdef Extent extent
    cdef int i
    if out:
        if (
            not read_array(target, out)
            or target.view.kind != kind
            or not can_write(operands, inputs, out)
        ):
            return NotImplemented
        if not broadcast(&extent, operands, inputs + 1):
            return NotImplemented
        if target.items != extent.items or target.view.ndim != extent.ndim:
            return NotImplemented
    elif not broadcast(&extent, operands, inputs):
        return NotImplemented

    cdef Walk walk
    if not extent.is_one_run:
        if loop.placement == MATTERS or extent.items == 1:
            return NotImplemented
        if not gives_c_order(&extent, target if out else operands, 1 if out else inputs):
            return NotImplemented
        merge_walk(&walk, &extent, operands, inputs + (out != NULL))
        if not choose_runs(&walk, extent.items, size_of(loop.kinds[inputs - 1])):
            return NotImplemented
    for i in range(inputs):
        if operands[i].view.kind != loop.kinds[i]:
            copies = convert_inputs(loop, operands, inputs)  # which must outlive the loop
            if copies is NotImplemented:
                return NotImplemented
            break
    if not extent.is_one_run and loop.placement == MATTERS_FOR_NANS and may_meet_nans(operands):
        return NotImplemented

    if out:
        result = <object>out
    elif extent.ndim:
        result = new_result(kind, extent.ndim, extent.shape, extent.is_fortran)
        read_array(target, <PyObject*>result)
    else:
        result = None
        hold_scalar(target, &target.value, kind, kind)
    if not extent.is_one_run:
        merge_walk(&walk, &extent, operands, inputs + 1)
        choose_runs(&walk, extent.items, size_of(loop.kinds[inputs - 1]))
    # Reading the flags takes a tenth of a small call.
    cdef bint reports_flags = loop.owner.reports_flags
    if reports_flags:
        take_flags()
    run_operands(loop, operands, inputs, &extent, &walk)
    cdef int flags = take_flags() if reports_flags else 0
    if flags:
        if not may_warn:
            return NotImplemented
        give_errors(loop.name, flags)
    if result is None:
        return new_scalar(&target.value, dtypes[<int>kind])
    return result


cdef inline void run_operands(
    Loop loop,
    const Operand* operands,
    int inputs,
    const Extent* extent,
    const Walk* walk,
) noexcept:
    """Run a loop as one run, or by the walk."""
    cdef char* data[MOST_INPUTS + 1]
    cdef Py_ssize_t strides[MOST_INPUTS + 1]
    cdef int i
    for i in range(inputs + 1):
        data[i] = operands[i].view.data
        strides[i] = step_of(&operands[i])
    if extent.ndim == 0:
        strides[inputs] = operands[inputs].view.itemsize  # as NumPy gives a new 0-d result
    # Plain arithmetic on a few thousand items is over before another thread could use the GIL.
    cdef bint is_plain = loop.placement != MATTERS
    state = release_gil_as_numpy(extent.items // PLAIN_ITEMS_AS_ONE if is_plain else extent.items)
    if extent.is_one_run:
        run_once(&loop.bound, data, extent.items, strides)
    else:
        run_walk(&loop.bound, walk, 0, data)
    retake_gil(state)


cdef object call_ufunc(PyObject* detail, const SmallCall* call):
    """The shortcut of a ufunc with one or two inputs and one output. The detail is its Table."""
    cdef int inputs = (<Table>detail).inputs
    cdef Py_ssize_t extra = call.count + 1 - inputs
    cdef PyObject* out = NULL
    if call.keywords:
        if extra != 0 or length_of(call.keywords) != 1:
            return NotImplemented
        if entries_of(call.keywords)[0] != entries_of(<PyObject*>only_out)[0]:
            return NotImplemented
        out = call.rest[call.count]
    elif extra == 1 and (<Table>detail).takes_third:
        out = call.rest[call.count - 1]
    elif extra != 0:
        return NotImplemented

    cdef Operand operands[MOST_INPUTS + 1]
    cdef int second = 0
    if inputs == 1:
        # Newer NumPy has a quick way of its own with one scalar.
        if not read_array(&operands[0], call.first):
            return NotImplemented
    elif read_operand(&operands[0], call.first) and read_operand(&operands[1], call.rest[0]):
        second = operands[1].category
    else:
        return NotImplemented
    cdef Loop loop = (<Table>detail).find(operands[0].category, second)
    if loop is None:
        return NotImplemented
    return run_elementwise(loop, operands, inputs, out, True)


def is_elementwise(name, found):
    """Whether a member of NumPy's module is a ufunc that `for_ufunc` serves."""
    if not isinstance(found, np.ufunc) or getattr(np, name, None) is not found:
        return False
    return found.signature is None and found.nin <= 2 and found.nout == 1


def for_ufunc(ufunc):
    """Return the shortcut of a ufunc."""
    return shortcut(call_ufunc, table_for(ufunc))
