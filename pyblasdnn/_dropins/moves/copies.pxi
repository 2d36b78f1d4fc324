# Attempts at the calls that copy or cast one array.
#
# Part of attempts.pyx. It uses:
# - from joins.pxi: stack_arrays
# - from tuned.py: min_dropin_contiguous_bytes

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._dropins.common cimport (
    array_over, as_scalar, broadcast_strides, can_move, give_errors, is_plain_target, new_array,
    new_array_like, unfit_operand,
)
from pyblasdnn._dropins.interceptor cimport taken_by
from pyblasdnn._engine.geometry cimport Axes, append_merged, overlaps
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, kind_of, kind_of_number, view_of
from pyblasdnn._ops.options cimport check_status
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, KIND_I8, KIND_U16, MAX_DIMS, OK, Call, Kind, Status, View, byte_count,
    is_floating, magnitude, new_call, part_kind, view_at,
)
from pyblasdnn._runtime.team cimport team_size
from pyblasdnn._system.floats cimport FLAG_INVALID, take_flags

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.type_codes import NUMBERS


cdef extern from "Python.h":
    Py_ssize_t PyNumber_AsSsize_t(object, void* overflow_error) except? -1  # with NULL, it clips

cdef extern from *:
    """
    #ifdef __x86_64__
    #define NUMPY_NARROWS_THROUGH_INT32 1
    #else
    #define NUMPY_NARROWS_THROUGH_INT32 0
    #endif
    """
    # As we do. C leaves a float beyond an integer's range undefined, and Arm saturates some without
    # a flag.
    bint NUMPY_NARROWS_THROUGH_INT32


cdef enum:
    LONG_RUN_BYTES = 512
    WIDE_ITEM_BYTES = 16
    MOST_NEW_AXES = 32

cdef enum Copying:
    ALWAYS, IF_NEEDED

cdef str TYPE_CODES = NUMBERS


cdef dict plain_dtypes():
    """Return the built-in numeric dtypes, by each of their usual names."""
    found = {
        name: np.dtype(name) for name in (bool, int, float, complex, "int", "float", "complex")
    }
    for element in map(np.dtype, TYPE_CODES):
        for name in (element.char, element.name, element.str, element.str[1:], element.type):
            found[name] = element
    return found


cdef dict PLAIN_DTYPES = plain_dtypes()


cdef inline bint is_order(order) noexcept:
    return type(order) is str and order in ("C", "F", "A", "K")


cdef inline str plain_order(ndarray a, str order):
    """The order "A" as "C" or "F", and "K" too where the array is one of those."""
    cdef bint is_fortran = cnp.PyArray_IS_F_CONTIGUOUS(a) and not cnp.PyArray_IS_C_CONTIGUOUS(a)
    if order == "A" or (order == "K" and cnp.PyArray_ISONESEGMENT(a)):
        return "F" if is_fortran else "C"
    return order


cdef inline bint is_in_order(ndarray a, str order) noexcept:
    """Whether the array needs no copy to be in this order."""
    if order == "K":
        return True
    if order == "A":
        return cnp.PyArray_ISONESEGMENT(a)
    if order == "C":
        return cnp.PyArray_IS_C_CONTIGUOUS(a)
    return cnp.PyArray_IS_F_CONTIGUOUS(a)


cdef cnp.dtype requested_dtype(ndarray a, value):
    """Return what a `dtype` argument means, or None if reading it might warn or run user code."""
    if value is None or value is a.descr:
        return a.descr
    if type(value) is str or type(value) is type:
        return PLAIN_DTYPES.get(value)
    if (
        not isinstance(value, np.dtype)
        or value.char not in TYPE_CODES
        or value.num > cnp.NPY_FLOAT16
    ):
        return None
    if not value.isnative or value.metadata is not None or value.names is not None:
        return None
    return value


cdef object write_copy(ndarray target, ndarray source, result):
    """Copy or cast into an array of the same shape that lies apart, and give the call's result."""
    cdef Call call = new_call(AUTO)
    take_flags()
    cdef Status status = run_copy(target, source, &call)
    cdef int flags = take_flags()
    # A double beyond the range of a float has one right result. C leaves other such casts
    # undefined.
    cdef bint is_defined = part_kind(kind_of(target)) == KIND_F32 and not flags & FLAG_INVALID
    if flags and not is_defined:
        return Declined.SPECIAL_VALUES
    check_status(status, &call, "a copy", source.descr)
    if flags:
        give_errors("cast", flags)
    return taken_by(result, &call, source.descr)


cdef object cast_one_item(ndarray source, cnp.dtype element):
    """The item in another dtype, or None if the cast would warn or raise."""
    cdef ndarray converted = new_array_like(source, element, "C")
    cdef Call call = new_call(AUTO)
    take_flags()
    cdef Status status = run_copy(converted, source, &call)
    return None if take_flags() or status != OK else converted


cdef object unfit_cast(ndarray source, cnp.dtype element):
    """Return why we cannot copy the array into this dtype, or None."""
    if element is None:
        return Declined.DTYPE
    if source.descr is element:
        return None if can_move(source) else Declined.DTYPE
    reason = unfit_operand(source)
    if reason is not None:
        return reason
    cdef Kind kind = kind_of_number(element.type_num)
    cdef bint narrows_floats = is_floating(kind_of(source)) and KIND_I8 <= kind <= KIND_U16
    if (
        not can_convert(kind_of(source), kind)
        or (narrows_floats and not NUMPY_NARROWS_THROUGH_INT32)
    ):
        return Declined.DTYPE
    return None


cdef Py_ssize_t run_bytes(ndarray a, bint in_fortran_order) noexcept:
    """How many bytes lie side by side before the first gap."""
    cdef Py_ssize_t run = cnp.PyArray_ITEMSIZE(a)
    cdef int step, axis
    for step in range(a.ndim):
        axis = step if in_fortran_order else a.ndim - 1 - step
        if a.shape[axis] > 1 and a.strides[axis] != run:
            break
        run *= a.shape[axis]
    return run


cdef bint is_transposed(ndarray a, str order) noexcept:
    """Whether a copy in this order would read the array across its memory."""
    cdef int inner = 0 if order == "F" else a.ndim - 1
    cdef int axis
    if order == "K":
        return False
    for axis in range(a.ndim):
        if a.shape[axis] > 1 and magnitude(a.strides[axis]) < magnitude(a.strides[inner]):
            return True
    return False


cdef bint numpy_is_as_fast(ndarray a, cnp.dtype element, str order) except -1:
    """Whether we would copy on one thread, and NumPy does this copy as fast.

    It does for long runs and wide items, and when it casts strided ones.
    """
    cdef bint is_small = cnp.PyArray_SIZE(a) * element.itemsize < min_dropin_contiguous_bytes.value
    if not is_small and (team_size() > 1 or is_transposed(a, order)):
        return False
    cdef bint is_one_block = order != "K" and is_in_order(a, order)
    if a.descr.type_num != element.type_num:
        return not is_one_block
    if is_one_block or element.itemsize >= WIDE_ITEM_BYTES:
        return True
    return run_bytes(a, order == "F") >= LONG_RUN_BYTES


cdef object unfit_copy(value, cnp.dtype element, order, Copying copying):
    """Return why we leave the copy of an ndarray in this dtype and order, or None."""
    cdef ndarray a = value
    if (
        copying == IF_NEEDED
        and element is not None
        and element == a.descr
        and is_in_order(a, order)
    ):
        return Declined.NO_COPY
    reason = unfit_cast(a, element)
    if reason is None and numpy_is_as_fast(a, element, plain_order(a, order)):
        return Declined.NO_FASTER
    return reason


cdef object copied(value, dtype_asked, order, Copying copying):
    """Attempt a copy of an array in some dtype and order."""
    if not PyArray_CheckExact(value):
        return Declined.NOT_NDARRAY
    if not is_order(order):
        return Declined.ARGUMENTS
    cdef cnp.dtype element = requested_dtype(value, dtype_asked)
    reason = unfit_copy(value, element, order, copying)
    if reason is not None:
        return reason
    target = new_array_like(value, element, order)
    return write_copy(target, value, target)


def copy_method(self, /, order="C"):
    return copied(self, None, order, ALWAYS)


def copy(a, order="K"):
    return copied(a, None, order, ALWAYS)


def astype(self, /, dtype, order="K", casting="unsafe", subok=True, copy=True):
    if dtype is None or type(subok) is not bool or type(copy) is not bool:
        return Declined.ARGUMENTS
    if type(casting) is not str or casting != "unsafe":
        return Declined.ARGUMENTS
    return copied(self, dtype, order, ALWAYS if copy else IF_NEEDED)


cdef object converted(value, dtype, order, copy):
    """Attempt `np.array`, of an array or of a list of arrays."""
    if copy is np._CopyMode.IF_NEEDED:
        copy = None
    elif copy is np._CopyMode.ALWAYS:
        copy = True
    if copy is not True and copy is not None:
        return Declined.ARGUMENTS
    if type(value) is list or type(value) is tuple:
        if dtype is not None or not value or unfit_operand(value[0]) is not None:
            return Declined.ARGUMENTS
        if order is not None and not (is_order(order) and order in ("K", "C")):
            return Declined.ARGUMENTS
        return stack_arrays(value, 0, True)
    # Here "A" accepts any strides, and with a new dtype NumPy lays it out by other rules.
    if order == "A" and (copy is None or dtype is not None):
        return Declined.ARGUMENTS
    if order is None:
        order = "K"
    return copied(value, dtype, order, ALWAYS if copy else IF_NEEDED)


def array(object, dtype=None, *, copy=True, order="K", subok=False, ndmin=0, like=None):
    if PyArray_CheckExact(object):
        rank = cnp.PyArray_NDIM(object)
    else:
        rank = 1
    if (
        type(subok) is not bool
        or type(ndmin) is not int
        or not 0 <= ndmin <= rank
        or like is not None
    ):
        return Declined.ARGUMENTS
    return converted(object, dtype, order, copy)


def asarray(a, dtype=None, order=None, *, device=None, copy=None, like=None):
    if like is not None or not (device is None or (type(device) is str and device == "cpu")):
        return Declined.ARGUMENTS
    return converted(a, dtype, order, copy)


def asanyarray(a, dtype=None, order=None):
    """Attempt `np.asanyarray`, which has no `copy` and no `device` in NumPy 2.0."""
    return converted(a, dtype, order, None)


def ascontiguousarray(a, dtype=None):
    return copied(a, dtype, "C", IF_NEEDED)


def asfortranarray(a, dtype=None):
    return copied(a, dtype, "F", IF_NEEDED)


cdef object flattened(value, order, Copying copying):
    """Attempt a copy of an array's items into one axis."""
    if not PyArray_CheckExact(value):
        return Declined.NOT_NDARRAY
    cdef ndarray a = value
    if not is_order(order) or plain_order(a, order) == "K":
        return Declined.ARGUMENTS
    order = plain_order(a, order)
    if copying == IF_NEEDED and is_in_order(a, order):
        return Declined.NO_COPY
    if not can_move(a):
        return Declined.DTYPE
    if numpy_is_as_fast(a, a.descr, order):
        return Declined.NO_FASTER
    target = new_array(cnp.PyArray_SIZE(a), a.descr)
    source = a if order == "C" else a.T
    return write_copy(target.reshape(source.shape), source, target)


def flatten(self, /, order="C"):
    return flattened(self, order, ALWAYS)


def ravel(a, order="C"):
    return flattened(a, order, IF_NEEDED)


cdef bint can_view_as(ndarray a, const Py_ssize_t* shape, int ndim, bint in_c_order) noexcept:
    """Whether a view can have this shape.
    It can if each break between runs of evenly spaced items falls between two of the new axes.
    """
    cdef View view = view_of(a)
    cdef int order[MAX_DIMS]
    cdef Axes runs
    cdef int used = 0
    cdef int axis
    cdef Py_ssize_t old = 1
    cdef Py_ssize_t new = 1
    for axis in range(view.ndim):
        order[axis] = axis if in_c_order else view.ndim - 1 - axis
    runs.ndim = 0
    append_merged(&runs, order, view.ndim, &view, NULL, 0)
    for axis in range(runs.ndim):
        old *= runs.shape[axis]
        while new < old:
            new *= shape[used if in_c_order else ndim - 1 - used]
            used += 1
        if new != old:
            return False
    return True


cdef bint read_shape(Py_ssize_t* shape, tuple lengths, Py_ssize_t size) except -1:
    """Read a new shape, and fill in any -1. False if NumPy should judge it."""
    cdef Py_ssize_t left = size
    cdef Py_ssize_t unknown = -1
    cdef Py_ssize_t axis
    if not 0 < len(lengths) <= MOST_NEW_AXES:
        return False
    for axis, length in enumerate(lengths):
        if type(length) is not int and type(length) is not np.intp:
            return False
        shape[axis] = PyNumber_AsSsize_t(length, NULL)
        if shape[axis] == -1 and unknown < 0:
            unknown = axis
        elif shape[axis] > 0 and left % shape[axis] == 0:
            left //= shape[axis]
        else:
            return False
    if unknown >= 0:
        shape[unknown] = left
    return left == 1 or (unknown >= 0 and left > 0)


cdef object reshaped(value, lengths, order):
    """Attempt a `reshape` that has to copy."""
    if not PyArray_CheckExact(value):
        return Declined.NOT_NDARRAY
    cdef ndarray a = value
    cdef Py_ssize_t shape[MOST_NEW_AXES]
    if type(lengths) is list:
        lengths = tuple(lengths)
    elif type(lengths) is not tuple:
        lengths = (lengths,)
    if not read_shape(shape, lengths, cnp.PyArray_SIZE(a)) or not is_order(order) or order == "K":
        return Declined.ARGUMENTS
    order = plain_order(a, order)
    if can_view_as(a, shape, len(lengths), order == "C"):
        return Declined.NO_COPY
    reason = unfit_copy(a, a.descr, order, ALWAYS)
    if reason is not None:
        return reason
    dense = new_array_like(a, a.descr, order)
    return write_copy(dense, a, dense.reshape(lengths, order=order))


def reshape_method(self, /, *shape, order="C"):
    return reshaped(self, shape[0] if len(shape) == 1 else shape, order)


def reshape(a, shape, /, order="C"):
    return reshaped(a, shape, order)


def copyto(dst, src, casting="same_kind"):
    return assign(dst, src, casting)


def assign(dst, src, casting):
    """Attempt to write an array or a number into another array, with broadcasting."""
    if not is_plain_target(dst):
        return unfit_operand(dst) or Declined.UNWRITABLE
    cdef ndarray target = dst
    if type(src) in (bool, int, float, complex):
        src = as_scalar(src, target.descr)
        if src is None:
            return Declined.MIXED_DTYPES
    reason = unfit_operand(src) or unfit_cast(src, target.descr)
    if reason is not None:
        return reason
    if type(casting) is not str or casting not in ("same_kind", "unsafe"):
        return Declined.ARGUMENTS
    if not np.can_cast(src.dtype, target.descr, casting):
        return Declined.ARGUMENTS

    cdef View written = view_of(target)
    cdef View read = view_of(src)
    if overlaps(&written, &read):
        return Declined.OVERLAP
    if read.kind != written.kind and cnp.PyArray_SIZE(src) == 1:
        # NumPy casts a lone item first, and if that raises writes nothing.
        src = cast_one_item(src, target.descr)
        if src is None:
            return Declined.SPECIAL_VALUES
        read = view_of(src)
    cdef Py_ssize_t strides[MAX_DIMS]
    if not broadcast_strides(strides, &read, &written):
        return Declined.SHAPES
    cdef bint is_serial = (
        byte_count(&written) < min_dropin_contiguous_bytes.value or team_size() == 1
    )
    if is_serial and read.kind == written.kind and same_strides(&written, strides):
        return Declined.NO_FASTER
    read = view_at(read.data, written.ndim, read.kind, read.itemsize, written.shape, strides)
    return write_copy(target, array_over(read, src.dtype, src), None)


cdef bint same_strides(const View* view, const Py_ssize_t* strides) noexcept:
    """Whether a source with these strides runs along with the view, or repeats one item."""
    cdef int axis
    for axis in range(view.ndim):
        if strides[axis] != 0 and strides[axis] != view.strides[axis]:
            return False
    return True
