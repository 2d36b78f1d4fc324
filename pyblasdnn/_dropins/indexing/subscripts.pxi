# Attempts at subscripts, `take` and `compress`.


cdef object everything = slice(None)
cdef object intp = np.intp


cdef inline bint is_integer(entry) noexcept:
    return type(entry) is int or type(entry) is intp


cdef inline bint is_basic(entry) noexcept:
    """And sure to run no code of the program's."""
    if type(entry) is not slice:
        return entry is None or entry is Ellipsis or is_integer(entry)
    for end in ((<slice>entry).start, (<slice>entry).stop, (<slice>entry).step):
        if end is not None and not is_integer(end):
            return False
    return True


cdef inline bint is_mask(x) noexcept:
    return PyArray_CheckExact(x) and cnp.PyArray_TYPE(x) == cnp.NPY_BOOL


cdef bint is_mask_of(key, ndarray a) noexcept:
    cdef View view = view_of(a)
    return is_mask(key) and has_shape(&view, cnp.PyArray_NDIM(key), <Py_ssize_t*>cnp.PyArray_DIMS(key))


cdef object viewed(ndarray a, list entries):
    try:
        return a[(*entries, ...) if not any([entry is Ellipsis for entry in entries]) else tuple(entries)]
    except (IndexError, ValueError, OverflowError):
        return Declined.ARGUMENTS


cdef object read_by_entries(ndarray a, tuple key):
    """Only if the arrays and integers stand together, so that their axes stay where they were."""
    cdef list basic = [], arrays = [], masks = []
    cdef int before = 0, after = 0, stage = 0, first, axis  # the stages are before, among and after them
    cdef bint counts_from_end = False
    for entry in key:
        if PyArray_CheckExact(entry) or is_integer(entry):
            if stage == 2:
                return Declined.ARGUMENTS
            stage = 1
        elif not is_basic(entry):
            return Declined.ARGUMENTS
        elif stage:
            stage, after = 2, after + 1
        else:
            counts_from_end, before = counts_from_end or entry is Ellipsis, before + 1
        if not PyArray_CheckExact(entry):
            basic.append(entry)
        elif cnp.PyArray_NDIM(entry) == 0:
            return Declined.ARGUMENTS
        else:
            masks.append((len(arrays), entry))
            arrays += [entry] * (cnp.PyArray_NDIM(entry) if is_mask(entry) else 1)
            basic += [everything] * (cnp.PyArray_NDIM(entry) if is_mask(entry) else 1)
    if not 0 < len(arrays) <= MOST_INDEX_ARRAYS:
        return Declined.LIMITS
    view = viewed(a, basic)
    reason = view if is_declined(view) else unfit_source(view)
    if reason is not None:
        return reason
    first = cnp.PyArray_NDIM(view) - after - len(arrays) if counts_from_end else before
    for axis, mask in masks:
        if is_mask(mask):
            if view.shape[first + axis:][:mask.ndim] != mask.shape:
                return Declined.SHAPES
            listed = true_indices(mask)
            if is_declined(listed):
                return listed
            arrays[axis:axis + mask.ndim] = listed
    return read_by_indices(view, arrays, first)


def getitem(self, key, /):
    cdef double started = start_time()
    reason = unfit_source(self)
    if reason is not None:
        return reason
    if is_mask_of(key, self):
        return taken(read_by_mask(self, key), "getitem", "mask", WITHOUT_BRANCHES, self, started)
    if PyArray_CheckExact(key) and not is_mask(key):
        result = read_by_indices(self, [key], 0)
    else:
        result = read_by_entries(self, key if type(key) is tuple else (key,))
    return taken(result, "getitem", "gather", IN_BLOCKS, self, started)


def setitem(self, key, value, /):
    cdef double started = start_time()
    if not is_plain_target(self):
        return unfit_operand(self) or Declined.UNWRITABLE
    cdef ndarray a = self
    if type(value) is a.descr.type:
        value = np.asarray(value)
    if not is_mask_of(key, a):
        entries = list(key) if type(key) is tuple else [key]
        view = viewed(a, entries) if all([is_basic(entry) for entry in entries]) else Declined.ARGUMENTS
        if is_declined(view):
            return view
        return assign("setitem", view, value, "unsafe") if view.ndim else Declined.EMPTY
    if type(value) in (bool, int, float, complex):
        value = as_scalar(value, a.descr)
        if value is None:
            return Declined.MIXED_DTYPES
    reason = unfit_operand(value) or unfit_source(a)
    if reason is not None:
        return reason
    if kind_of(value) != kind_of(a):
        return Declined.MIXED_DTYPES
    if cnp.PyArray_NDIM(value) > 1 or (value.size > 1 and value.strides[0] == 0):
        return Declined.SHAPES if cnp.PyArray_NDIM(value) > 1 else Declined.LAYOUT
    return taken(write_by_mask(a, key, value), "setitem", "mask", WITHOUT_BRANCHES, a, started)


cdef object along(a, axis):
    """The array, flat for None, and the axis counted from the start. Or a reason to decline."""
    reason = unfit_source(a)
    if reason is not None:
        return reason
    if axis is None:
        return (a.reshape(-1), 0) if run_of(a).data else Declined.LAYOUT
    return (a, axis % a.ndim) if type(axis) is int and -a.ndim <= axis < a.ndim else Declined.ARGUMENTS


def take(self, /, indices, axis=None, out=None, mode="raise"):
    cdef double started = start_time()
    if out is not None or type(mode) is not str or mode not in ("raise", "wrap"):
        return Declined.ARGUMENTS
    found = along(self, axis) if PyArray_CheckExact(indices) else Declined.NOT_NDARRAY
    if is_declined(found):
        return found
    return taken(take_along(found[0], indices, found[1], mode == "wrap"), "take", "gather", IN_BLOCKS, self, started)


def compress(self, /, condition, axis=None, out=None):
    cdef double started = start_time()
    found = along(self, axis) if out is None and is_mask(condition) and condition.ndim == 1 else Declined.ARGUMENTS
    if is_declined(found):
        return found
    if is_mask_of(condition, found[0]):
        return taken(read_by_mask(found[0], condition), "compress", "mask", WITHOUT_BRANCHES, self, started)
    listed = true_indices(condition)
    result = listed if is_declined(listed) else take_along(found[0], listed[0], found[1], False)
    return taken(result, "compress", "gather", IN_BLOCKS, self, started)
