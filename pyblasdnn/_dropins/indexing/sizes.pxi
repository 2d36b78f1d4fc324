# Which subscripts are large enough to attempt.
#
# Most are of one item, and must cost next to nothing.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: min_dropin_assigned_bytes, min_dropin_gathered_bytes, min_dropin_gathered_items,
#   min_dropin_gathered_rows, min_dropin_mask_items, min_dropin_taken_indices

cimport numpy as cnp
from cpython.object cimport PyObject
from numpy cimport ndarray

from pyblasdnn._dropins.interceptor cimport Sizing, size_test
from pyblasdnn._dropins.quick_looks cimport (
    bytes_in, entries_of, is_array, is_ellipsis, is_int, is_slice, is_tuple, item_bytes, items_in,
    items_sliced, length_along, length_of, rank_of, stride_along, type_number,
)
from pyblasdnn._runtime.team cimport team_size


cdef inline int axes_taken(PyObject* entry) noexcept:
    """How many of an array's axes one entry of a subscript stands for."""
    if entry == <PyObject*>None:
        return 0
    if items_in(entry) and type_number(entry) == cnp.NPY_BOOL:
        return rank_of(entry)
    return 1


cdef double items_by_basics(
    PyObject* a, PyObject** entries, Py_ssize_t count, bint reads_slices
) noexcept:
    """How many items the entries select, if an index array among them counts as one.

    Without `reads_slices`, a slice counts as its whole axis.
    """
    cdef double selected = 1
    cdef Py_ssize_t i, later
    cdef int axis = 0
    cdef int stop
    for i in range(count):
        if is_ellipsis(entries[i]):
            stop = rank_of(a)
            for later in range(i + 1, count):
                stop -= axes_taken(entries[later])
            while axis < stop:
                selected *= length_along(a, axis)
                axis += 1
        elif axis < rank_of(a):
            if is_slice(entries[i]) and reads_slices:
                selected *= items_sliced(entries[i], length_along(a, axis))
            elif is_slice(entries[i]):
                selected *= length_along(a, axis)
            axis += axes_taken(entries[i])
    for axis in range(axis, rank_of(a)):
        selected *= length_along(a, axis)
    return selected


cdef inline bint repays_gather(PyObject* a, double indices, double each, bint is_quick) noexcept:
    """Whether we gain on so many indices, that select `each` items apiece.

    NumPy `is_quick` on lone items and in `take`.
    """
    if indices * each * item_bytes(a) >= min_dropin_gathered_bytes.value and team_size() > 1:
        return True
    if is_quick:
        return indices >= min_dropin_taken_indices.value
    if indices < min_dropin_gathered_rows.value:
        return False
    return indices * min(each, 8) >= min_dropin_gathered_items.value


cdef inline Py_ssize_t items_chosen(PyObject* key) noexcept:
    """How many indices an array stands for. A long mask is not read, and counts as all true."""
    cdef Py_ssize_t count = items_in(key)
    cdef Py_ssize_t i
    if (
        count < min_dropin_gathered_rows.value
        and type_number(key) == cnp.NPY_BOOL
        and rank_of(key) == 1
    ):
        for i in range(count):
            count -= not (<ndarray>key).data[i * stride_along(key, 0)]
    return count


cdef bint reads_many(PyObject* a, PyObject** rest) noexcept:
    """Whether `a[rest[0]]`, whose key holds an array, repays an attempt."""
    cdef PyObject** entries = rest
    cdef Py_ssize_t count = 1
    if is_tuple(rest[0]):
        entries = entries_of(rest[0])
        count = length_of(rest[0])
    cdef Py_ssize_t indices = 0
    cdef double crossed = 1  # by index arrays that are rows, as from `np.ix_`
    cdef Py_ssize_t i
    for i in range(count):
        if items_in(entries[i]):
            indices = max(indices, items_chosen(entries[i]))
            if count > 1 and rank_of(entries[i]) > 1 and length_along(entries[i], 0) == 1:
                crossed *= items_in(entries[i])
    if indices == 0 or items_in(a) == 0:
        return False
    if count == 1 and indices == items_in(a) and type_number(entries[0]) == cnp.NPY_BOOL:
        return indices >= min_dropin_mask_items.value
    cdef double each = items_by_basics(a, entries, count, True)
    return repays_gather(a, indices * crossed, each, rank_of(a) == 1)


cdef bint writes_many(PyObject* a, PyObject** rest) noexcept:
    """Whether an assignment to `a[rest[0]]` repays an attempt."""
    cdef PyObject* key = rest[0]
    if items_in(key):
        if type_number(key) != cnp.NPY_BOOL:
            return False
        return items_in(a) == items_in(key) >= min_dropin_mask_items.value
    cdef PyObject** entries = rest
    cdef Py_ssize_t count = 1
    if is_tuple(key):
        entries = entries_of(key)
        count = length_of(key)
    cdef Py_ssize_t least = max(1, min_dropin_assigned_bytes.value)
    # Reading a slice takes longer than all the rest, so it comes last.
    if bytes_in(a) < least or items_by_basics(a, entries, count, False) * item_bytes(a) < least:
        return False
    cdef Py_ssize_t i
    for i in range(count):
        if items_in(entries[i]):
            return False
    return items_by_basics(a, entries, count, True) * item_bytes(a) >= least


ctypedef bint (*Judge)(PyObject*, PyObject**) noexcept

# They are called through pointers, so that their frames are not made for a key of integers.
cdef Judge judge_read = reads_many
cdef Judge judge_write = writes_many


cdef bint is_large_read(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t _count
) noexcept:
    """The size test of `a[key]`. A key with no array in it only makes a view."""
    cdef Py_ssize_t i
    if not is_tuple(rest[0]):
        return is_array(rest[0]) and judge_read(a, rest)
    for i in range(length_of(rest[0])):
        if is_array(entries_of(rest[0])[i]):
            return judge_read(a, rest)
    return False


cdef bint is_large_write(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t _count
) noexcept:
    """The size test of `a[key] = value`. An integer for every axis writes one item."""
    cdef Py_ssize_t i
    if not is_tuple(rest[0]):
        return not (is_int(rest[0]) and rank_of(a) == 1) and judge_write(a, rest)
    cdef PyObject** entries = entries_of(rest[0])
    for i in range(length_of(rest[0])):
        if not is_int(entries[i]):
            return judge_write(a, rest)
    return length_of(rest[0]) < rank_of(a) and judge_write(a, rest)


cdef bint is_large_take(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `take`. It assumes the longest axis, along which an index selects least."""
    cdef Py_ssize_t longest = 1
    cdef int axis
    if count == 0 or items_in(a) == 0 or items_in(rest[0]) == 0:
        return False
    for axis in range(rank_of(a)):
        longest = max(longest, length_along(a, axis))
    return repays_gather(a, items_in(rest[0]), items_in(a) // longest, True)


cdef bint is_lone_condition(
    const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t count
) noexcept:
    """The size test of `nonzero`, and of `where` with one argument."""
    return count == 0 and items_in(a) >= max(1, min_dropin_mask_items.value)


READ_SIZE = size_test(
    is_large_read,
    [
        min_dropin_mask_items,
        min_dropin_gathered_items,
        min_dropin_taken_indices,
        min_dropin_gathered_bytes,
    ],
)
WRITE_SIZE = size_test(is_large_write, [min_dropin_mask_items, min_dropin_assigned_bytes])
TAKE_SIZE = size_test(is_large_take, [min_dropin_taken_indices, min_dropin_gathered_bytes])
NONZERO_SIZE = size_test(is_lone_condition, [min_dropin_mask_items])


cdef bint has_many_rows(
    const Sizing* _sizing, PyObject* _ufunc, PyObject** rest, Py_ssize_t count
) noexcept:
    """The size test of `ufunc.at`. NumPy is quick on the single items of a vector."""
    if count < 3 or items_in(rest[0]) == 0 or rank_of(rest[0]) != 2:
        return False
    cdef double items = <double>items_in(rest[1]) * length_along(rest[0], 1)
    return items >= max(min_dropin_scattered_items.value, 1)


SCATTER_SIZE = size_test(has_many_rows, [min_dropin_scattered_items])
