# Attempts at subscripts, `take` and `compress`.
#
# Part of attempts.pyx. It uses:
# - from attempts.pyx: run_of, unfit_source
# - from gathers.pxi: IN_BLOCKS, MOST_INDEX_ARRAYS, read_by_indices, take_along
# - from masks.pxi: read_by_mask, true_indices, WITHOUT_BRANCHES, write_by_mask

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._dropins.common cimport as_scalar, is_plain_target, unfit_operand
from pyblasdnn._dropins.interceptor cimport is_declined, taken
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, has_shape, kind_of, view_of
from pyblasdnn._runtime.operands cimport View

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.moves.attempts import assign

cdef object everything = slice(None)
cdef object intp = np.intp


cdef inline bint is_integer(entry) noexcept:
    return type(entry) is int or type(entry) is intp


cdef inline bint is_basic(entry) noexcept:
    """Whether an entry of a subscript makes a view, and is sure to run no code of the program's."""
    if type(entry) is not slice:
        return entry is None or entry is Ellipsis or is_integer(entry)
    for end in ((<slice>entry).start, (<slice>entry).stop, (<slice>entry).step):
        if end is not None and not is_integer(end):
            return False
    return True


cdef inline bint is_mask(x) noexcept:
    return PyArray_CheckExact(x) and cnp.PyArray_TYPE(x) == cnp.NPY_BOOL


cdef bint is_mask_of(key, ndarray a) noexcept:
    """Whether the key is a mask of the array's shape."""
    cdef View view = view_of(a)
    return (
        is_mask(key) and has_shape(&view, cnp.PyArray_NDIM(key), <Py_ssize_t*>cnp.PyArray_DIMS(key))
    )


cdef object viewed(ndarray a, list entries):
    """Return the view that basic entries make, or a reason to decline."""
    if not any([entry is Ellipsis for entry in entries]):
        entries = [*entries, ...]  # so that the result is an array, even of one item
    try:
        return a[tuple(entries)]
    except (IndexError, ValueError, OverflowError):
        return Declined.ARGUMENTS


cdef object advanced_span(tuple key):
    """Return where a key's arrays and integers start and stop, or None for a key that we leave.

    They must stand together, so that their axes stay where they were.
    """
    cdef list places = []
    for place, entry in enumerate(key):
        if PyArray_CheckExact(entry) and cnp.PyArray_NDIM(entry) == 0:
            return None
        if PyArray_CheckExact(entry) or is_integer(entry):
            places.append(place)
        elif not is_basic(entry):
            return None
    if not places or places[-1] - places[0] != len(places) - 1:
        return None
    return places[0], places[-1] + 1


cdef object read_by_entries(ndarray a, tuple key):
    """Gather `a[key]`, for a key that mixes index arrays, masks and basic entries."""
    span = advanced_span(key)
    if span is None:
        return Declined.ARGUMENTS
    cdef int start, stop
    start, stop = span

    # The basic entries make a view, which keeps every axis that an array indexes.
    cdef list basic = []
    cdef list arrays = []  # one for each of those axes
    cdef list masks = []  # each with its place among those
    for entry in key:
        if is_mask(entry):
            masks.append((len(arrays), entry))
            arrays += [entry] * cnp.PyArray_NDIM(entry)
            basic += [everything] * cnp.PyArray_NDIM(entry)
        elif PyArray_CheckExact(entry):
            arrays.append(entry)
            basic.append(everything)
        else:
            basic.append(entry)
    if not 0 < len(arrays) <= MOST_INDEX_ARRAYS:
        return Declined.LIMITS
    view = viewed(a, basic)
    reason = view if is_declined(view) else unfit_source(view)
    if reason is not None:
        return reason

    cdef int first = start  # the view's first indexed axis
    if any([entry is Ellipsis for entry in key[:start]]):
        first = cnp.PyArray_NDIM(view) - (len(key) - stop) - len(arrays)
    cdef int place
    for place, mask in masks:
        if view.shape[first + place:][:mask.ndim] != mask.shape:
            return Declined.SHAPES
        listed = true_indices(mask)
        if is_declined(listed):
            return listed
        arrays[place:place + mask.ndim] = listed
    return read_by_indices(view, arrays, first)


def getitem(self, key, /):
    """Attempt `a[key]`."""
    reason = unfit_source(self)
    if reason is not None:
        return reason
    cdef ndarray a = self
    if is_mask_of(key, a):
        return taken(read_by_mask(a, key), "mask", WITHOUT_BRANCHES, a.descr)
    if type(key) is tuple:
        result = read_by_entries(a, key)
    elif PyArray_CheckExact(key) and not is_mask(key):
        result = read_by_indices(a, [key], 0)
    else:
        result = read_by_entries(a, (key,))
    return taken(result, "gather", IN_BLOCKS, a.descr)


cdef object assign_to_view(ndarray a, key, value):
    """Attempt `a[key] = value` for a key of basic entries."""
    entries = list(key) if type(key) is tuple else [key]
    if not all([is_basic(entry) for entry in entries]):
        return Declined.ARGUMENTS
    view = viewed(a, entries)
    if is_declined(view):
        return view
    if view.ndim == 0:
        return Declined.EMPTY
    return assign(view, value, "unsafe")


def setitem(self, key, value, /):
    """Attempt `a[key] = value`."""
    if not is_plain_target(self):
        return unfit_operand(self) or Declined.UNWRITABLE
    cdef ndarray a = self
    if type(value) is a.descr.type:
        value = np.asarray(value)
    if not is_mask_of(key, a):
        return assign_to_view(a, key, value)

    if type(value) in (bool, int, float, complex):
        value = as_scalar(value, a.descr)
        if value is None:
            return Declined.MIXED_DTYPES
    reason = unfit_operand(value) or unfit_source(a)
    if reason is not None:
        return reason
    if kind_of(value) != kind_of(a):
        return Declined.MIXED_DTYPES
    if cnp.PyArray_NDIM(value) > 1:
        return Declined.SHAPES
    if value.size > 1 and value.strides[0] == 0:
        return Declined.LAYOUT
    return taken(write_by_mask(a, key, value), "mask", WITHOUT_BRANCHES, a.descr)


cdef object along(a, axis):
    """Return the array, flat for None, and the axis counted from the start. Or else a reason."""
    reason = unfit_source(a)
    if reason is not None:
        return reason
    if axis is None:
        if run_of(a).data == NULL:
            return Declined.LAYOUT
        return a.reshape(-1), 0
    if type(axis) is not int or not -a.ndim <= axis < a.ndim:
        return Declined.ARGUMENTS
    return a, axis % a.ndim


def take(self, /, indices, axis=None, out=None, mode="raise"):
    """Attempt `ndarray.take`."""
    if out is not None or type(mode) is not str or mode not in ("raise", "wrap"):
        return Declined.ARGUMENTS
    if not PyArray_CheckExact(indices):
        return Declined.NOT_NDARRAY
    found = along(self, axis)
    if is_declined(found):
        return found
    a, axis = found
    return taken(take_along(a, indices, axis, mode == "wrap"), "gather", IN_BLOCKS, a.dtype)


def compress(self, /, condition, axis=None, out=None):
    """Attempt `ndarray.compress`."""
    if out is not None or not is_mask(condition) or condition.ndim != 1:
        return Declined.ARGUMENTS
    found = along(self, axis)
    if is_declined(found):
        return found
    a, axis = found
    if is_mask_of(condition, a):
        return taken(read_by_mask(a, condition), "mask", WITHOUT_BRANCHES, a.dtype)
    listed = true_indices(condition)
    if is_declined(listed):
        return listed
    return taken(take_along(a, listed[0], axis, False), "gather", IN_BLOCKS, a.dtype)
