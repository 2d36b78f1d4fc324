# Attempts at the calls that copy or cast one array.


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
    # As we do. C leaves a float beyond an integer's range undefined, and Arm saturates some without a flag.
    bint NUMPY_NARROWS_THROUGH_INT32


cdef enum:
    LONG_RUN_BYTES = 512
    WIDE_ITEM_BYTES = 16
    MOST_NEW_AXES = 32

cdef enum Copying:
    ALWAYS, IF_NEEDED


cdef inline bint is_order(order) noexcept:
    return type(order) is str and order in ("C", "F", "A", "K")


cdef inline str plain_order(ndarray a, str order):
    """The order "A" as "C" or "F", and "K" too where the array is one of those."""
    cdef bint is_fortran = cnp.PyArray_IS_F_CONTIGUOUS(a) and not cnp.PyArray_IS_C_CONTIGUOUS(a)
    if order == "A" or (order == "K" and cnp.PyArray_ISONESEGMENT(a)):
        return "F" if is_fortran else "C"
    return order


cdef inline bint is_in_order(ndarray a, str order) noexcept:
    if order == "K":
        return True
    if order == "A":
        return cnp.PyArray_ISONESEGMENT(a)
    return cnp.PyArray_IS_C_CONTIGUOUS(a) if order == "C" else cnp.PyArray_IS_F_CONTIGUOUS(a)


cdef cnp.dtype requested_dtype(ndarray a, value):
    """None unless reading it is sure to neither warn nor run any code of the user's."""
    if value is None or value is a.descr:
        return a.descr
    if type(value) is str or type(value) is type:
        return PLAIN_DTYPES.get(value)
    is_plain = isinstance(value, np.dtype) and value.char in TYPE_CODES and value.num <= cnp.NPY_FLOAT16
    return value if is_plain and value.isnative and value.metadata is None and value.names is None else None


cdef str TYPE_CODES = "?bBhHiIlLefdFD"
cdef dict PLAIN_DTYPES = {
    name: each for each in map(np.dtype, TYPE_CODES)
    for name in (each.char, each.name, each.str, each.str[1:], each.type)
} | {name: np.dtype(name) for name in (bool, int, float, complex, "int", "float", "complex")}


cdef object write_copy(op, ndarray target, ndarray source):
    """They have one shape, and lie apart. Returns None, or a reason to decline."""
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    take_flags()
    cdef Status status = run_copy(target, source, &call)
    cdef int flags = take_flags()
    # A double beyond the range of a float has one right result. C leaves other such casts undefined.
    cdef bint is_defined = part_kind(kind_of(target)) == KIND_F32 and not flags & FE_INVALID
    if flags and not is_defined:
        return Declined.SPECIAL_VALUES
    conclude(status, &call, op, source.descr, started)
    if flags:
        give_errors("cast", flags)
    return None


cdef object cast_one_item(ndarray source, cnp.dtype element):
    """The item in another dtype, or None if the cast would warn or raise."""
    cdef ndarray converted = new_array_like(source, element, "C")
    cdef Call call = new_call(AUTO)
    take_flags()
    cdef Status status = run_copy(converted, source, &call)
    return None if take_flags() or status != OK else converted


cdef object unfit_cast(ndarray source, cnp.dtype element):
    if element is None:
        return Declined.DTYPE
    if source.descr is element:
        return None if can_move(source) else Declined.DTYPE
    reason = unfit_operand(source)
    if reason is not None:
        return reason
    cdef Kind kind = kind_of_number(element.type_num)
    cdef bint narrows_floats = is_floating(kind_of(source)) and KIND_I8 <= kind <= KIND_U16
    if not can_convert(kind_of(source), kind) or (narrows_floats and not NUMPY_NARROWS_THROUGH_INT32):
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
    cdef int axis, inner = 0 if order == "F" else a.ndim - 1
    if order == "K":
        return False
    for axis in range(a.ndim):
        if a.shape[axis] > 1 and magnitude(a.strides[axis]) < magnitude(a.strides[inner]):
            return True
    return False


cdef bint numpy_is_as_fast(ndarray a, cnp.dtype element, str order) except -1:
    """NumPy copies long runs and wide items, and casts strided ones, as fast as one thread of ours."""
    cdef bint is_small = cnp.PyArray_SIZE(a) * element.itemsize < tuned.min_dropin_contiguous_bytes
    cdef bint is_one_block = order != "K" and is_in_order(a, order)
    cdef bint is_serial = is_small or (team_size() == 1 and not is_transposed(a, order))
    if a.descr.type_num != element.type_num:
        return is_serial and not is_one_block
    return is_serial and (
        is_one_block or run_bytes(a, order == "F") >= LONG_RUN_BYTES or element.itemsize >= WIDE_ITEM_BYTES
    )


cdef object copied(op, value, dtype_asked, order, Copying copying):
    if not PyArray_CheckExact(value):
        return Declined.NOT_NDARRAY
    if not is_order(order):
        return Declined.ARGUMENTS
    cdef ndarray a = value
    cdef cnp.dtype element = requested_dtype(a, dtype_asked)
    if copying == IF_NEEDED and element is not None and element == a.descr and is_in_order(a, order):
        return Declined.NO_COPY
    reason = unfit_cast(a, element)
    if reason is not None:
        return reason
    if numpy_is_as_fast(a, element, plain_order(a, order)):
        return Declined.NO_FASTER
    target = new_array_like(a, element, order)
    return write_copy(op, target, a) or target


def copy_method(self, /, order="C"):
    return copied("copy", self, None, order, ALWAYS)


def copy(a, order="K"):
    return copied("copy", a, None, order, ALWAYS)


def astype(self, /, dtype, order="K", casting="unsafe", subok=True, copy=True):
    if (
        dtype is None or type(casting) is not str or casting != "unsafe" or type(subok) is not bool
        or type(copy) is not bool
    ):
        return Declined.ARGUMENTS
    return copied("astype", self, dtype, order, ALWAYS if copy else IF_NEEDED)


cdef object converted(op, value, dtype, order, copy):
    """As `np.array`."""
    if copy is np._CopyMode.IF_NEEDED or copy is np._CopyMode.ALWAYS:
        copy = copy is np._CopyMode.ALWAYS or None
    if copy is not True and copy is not None:
        return Declined.ARGUMENTS
    if type(value) is list or type(value) is tuple:
        if dtype is not None or not value or unfit_operand(value[0]) is not None:
            return Declined.ARGUMENTS
        if order is not None and not (is_order(order) and order in ("K", "C")):
            return Declined.ARGUMENTS
        return stack_arrays(op, value, 0, True)
    # Here "A" accepts any strides, and with a new dtype NumPy lays it out by other rules.
    if order == "A" and (copy is None or dtype is not None):
        return Declined.ARGUMENTS
    return copied(op, value, dtype, "K" if order is None else order, ALWAYS if copy else IF_NEEDED)


def array(object, dtype=None, *, copy=True, order="K", subok=False, ndmin=0, like=None):
    rank = cnp.PyArray_NDIM(object) if PyArray_CheckExact(object) else 1
    if type(subok) is not bool or type(ndmin) is not int or not 0 <= ndmin <= rank or like is not None:
        return Declined.ARGUMENTS
    return converted("array", object, dtype, order, copy)


def asarray(a, dtype=None, order=None, *, device=None, copy=None, like=None):
    if like is not None or not (device is None or (type(device) is str and device == "cpu")):
        return Declined.ARGUMENTS
    return converted("asarray", a, dtype, order, copy)


def asanyarray(a, dtype=None, order=None):
    """It has no `copy` and no `device` in NumPy 2.0."""
    return converted("asarray", a, dtype, order, None)


def ascontiguousarray(a, dtype=None):
    return copied("ascontiguousarray", a, dtype, "C", IF_NEEDED)


def asfortranarray(a, dtype=None):
    return copied("asfortranarray", a, dtype, "F", IF_NEEDED)


cdef object flattened(op, value, order, Copying copying):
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
    return write_copy(op, target.reshape(source.shape), source) or target


def flatten(self, /, order="C"):
    return flattened("flatten", self, order, ALWAYS)


def ravel(a, order="C"):
    return flattened("ravel", a, order, IF_NEEDED)


cdef bint can_view_as(ndarray a, const Py_ssize_t* shape, int ndim, bint in_c_order) noexcept:
    """Whether each break between runs of evenly spaced items falls between two of the new axes."""
    cdef View view = view_of(a)
    cdef int order[MAX_DIMS]
    cdef Axes runs
    cdef int axis, taken = 0
    cdef Py_ssize_t old = 1, new = 1
    for axis in range(view.ndim):
        order[axis] = axis if in_c_order else view.ndim - 1 - axis
    runs.ndim = 0
    append_merged(&runs, order, view.ndim, &view, NULL, 0)
    for axis in range(runs.ndim):
        old *= runs.shape[axis]
        while new < old:
            new *= shape[taken if in_c_order else ndim - 1 - taken]
            taken += 1
        if new != old:
            return False
    return True


cdef bint read_shape(Py_ssize_t* shape, tuple lengths, Py_ssize_t size) except -1:
    """Fills in any -1. False if NumPy should judge them."""
    cdef Py_ssize_t left = size, axis, unknown = -1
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
    if not PyArray_CheckExact(value):
        return Declined.NOT_NDARRAY
    cdef ndarray a = value
    cdef Py_ssize_t shape[MOST_NEW_AXES]
    lengths = tuple(lengths) if type(lengths) is tuple or type(lengths) is list else (lengths,)
    if not read_shape(shape, lengths, cnp.PyArray_SIZE(a)) or not is_order(order) or order == "K":
        return Declined.ARGUMENTS
    order = plain_order(a, order)
    if can_view_as(a, shape, len(lengths), order == "C"):
        return Declined.NO_COPY
    dense = copied("reshape", a, None, order, ALWAYS)
    return dense if is_declined(dense) else dense.reshape(lengths, order=order)


def reshape_method(self, /, *shape, order="C"):
    return reshaped(self, shape[0] if len(shape) == 1 else shape, order)


def reshape(a, shape, /, order="C"):
    return reshaped(a, shape, order)


def copyto(dst, src, casting="same_kind"):
    return assign("copyto", dst, src, casting)


def assign(op, dst, src, casting):
    if not is_plain_target(dst):
        return unfit_operand(dst) or Declined.UNWRITABLE
    cdef ndarray target = dst
    if type(src) in (bool, int, float, complex):
        src = as_scalar(src, target.descr)
        if src is None:
            return Declined.MIXED_DTYPES
    if not PyArray_CheckExact(src):
        return Declined.NOT_NDARRAY
    reason = unfit_operand(src) or unfit_cast(src, target.descr)
    if reason is not None:
        return reason
    if (
        type(casting) is not str or casting not in ("same_kind", "unsafe")
        or not np.can_cast(src.dtype, target.descr, casting)
    ):
        return Declined.ARGUMENTS
    cdef View written = view_of(target), read = view_of(src)
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef int axis, own
    if overlaps(&written, &read):
        return Declined.OVERLAP
    if read.kind != written.kind and cnp.PyArray_SIZE(src) == 1:
        # NumPy casts a lone item first, and if that raises writes nothing.
        src = cast_one_item(src, target.descr)
        if src is None:
            return Declined.SPECIAL_VALUES
        read = view_of(src)
    if read.ndim > written.ndim:
        return Declined.SHAPES
    for axis in range(written.ndim):
        own = axis - written.ndim + read.ndim
        strides[axis] = 0
        if own >= 0 and read.shape[own] != 1:
            if read.shape[own] != written.shape[axis]:
                return Declined.SHAPES
            strides[axis] = read.strides[own]
    cdef bint is_serial = byte_count(&written) < tuned.min_dropin_contiguous_bytes or team_size() == 1
    if is_serial and read.kind == written.kind and same_strides(&written, strides):
        return Declined.NO_FASTER
    read = view_at(read.data, written.ndim, read.kind, read.itemsize, written.shape, strides)
    return write_copy(op, target, array_over(read, src.dtype, src))


cdef bint same_strides(const View* view, const Py_ssize_t* strides) noexcept:
    """Whether a source with these strides runs along with the view, or repeats one item."""
    cdef int axis
    for axis in range(view.ndim):
        if strides[axis] != 0 and strides[axis] != view.strides[axis]:
            return False
    return True
