# Which subscripts are large enough to attempt. Most are of one item, and must cost next to nothing.


cdef extern from "Python.h":
    """
    #include <numpy/arrayobject.h>
    #define is_tuple(object) PyTuple_CheckExact(object)
    #define is_int(object) PyLong_CheckExact(object)
    #define is_ellipsis(object) ((object) == Py_Ellipsis)
    #define is_array(object) PyArray_CheckExact(object)
    #define is_slice(object) PySlice_Check(object)
    /* It runs no code of the program's. */
    static inline Py_ssize_t items_sliced(PyObject *entry, Py_ssize_t length) {
        PySliceObject *slice = (PySliceObject *)entry;
        PyObject *ends[] = {slice->start, slice->stop, slice->step};
        Py_ssize_t start, stop, step;
        if (ends[0] == Py_None && ends[1] == Py_None && ends[2] == Py_None) return length;
        for (int i = 0; i < 3; i++)
            if (ends[i] != Py_None && !is_int(ends[i]) && !Py_IS_TYPE(ends[i], &PyLongArrType_Type)) return 0;
        if (PySlice_Unpack(entry, &start, &stop, &step)) return PyErr_Clear(), 0;
        return PySlice_AdjustIndices(length, &start, &stop, step);
    }
    """
    bint is_tuple(PyObject*)
    bint is_int(PyObject*)
    bint is_array(PyObject*)
    bint is_slice(PyObject*)
    bint is_ellipsis(PyObject*)
    Py_ssize_t items_sliced(PyObject* entry, Py_ssize_t length)


cdef inline int axes_taken(PyObject* entry) noexcept:
    if entry == <PyObject*>None:
        return 0
    return rank_of(entry) if items_in(entry) and type_number(entry) == cnp.NPY_BOOL else 1


cdef double items_by_basics(PyObject* a, PyObject** entries, Py_ssize_t count, bint reads_slices) noexcept:
    """What they select, if an array among them counts as one item, and a slice that is not read as whole."""
    cdef double selected = 1
    cdef Py_ssize_t i, later
    cdef int axis = 0, stop
    for i in range(count):
        if is_ellipsis(entries[i]):
            stop = rank_of(a)
            for later in range(i + 1, count):
                stop -= axes_taken(entries[later])
            while axis < stop:
                selected *= length_along(a, axis)
                axis += 1
        elif axis < rank_of(a):
            if is_slice(entries[i]):
                selected *= items_sliced(entries[i], length_along(a, axis)) if reads_slices else length_along(a, axis)
            axis += axes_taken(entries[i])
    for axis in range(axis, rank_of(a)):
        selected *= length_along(a, axis)
    return selected


cdef inline bint repays_gather(PyObject* a, double indices, double each, bint is_quick) noexcept:
    """Where NumPy `is_quick`, as on lone items and in `take`, only threads gain."""
    if indices * each * item_bytes(a) >= tuned.min_dropin_assigned_bytes and team_size() > 1:
        return True
    if is_quick:
        return indices >= 6 * tuned.min_dropin_gathered_items
    return indices >= tuned.min_dropin_gathered_rows and indices * min(each, 8) >= tuned.min_dropin_gathered_items


cdef inline Py_ssize_t items_chosen(PyObject* key) noexcept:
    """At most, for a long mask."""
    cdef Py_ssize_t i, count = items_in(key)
    if count < tuned.min_dropin_gathered_rows and type_number(key) == cnp.NPY_BOOL and rank_of(key) == 1:
        for i in range(count):
            count -= not (<ndarray>key).data[i * stride_along(key, 0)]
    return count


cdef bint reads_many(PyObject* a, PyObject** rest) noexcept:
    cdef PyObject** entries = entries_of(rest[0]) if is_tuple(rest[0]) else rest
    cdef Py_ssize_t i, indices = 0, count = length_of(rest[0]) if is_tuple(rest[0]) else 1
    cdef double crossed = 1
    for i in range(count):
        if items_in(entries[i]):
            indices = max(indices, items_chosen(entries[i]))
            crossed *= items_in(entries[i]) if rank_of(entries[i]) > 1 and length_along(entries[i], 0) == 1 else 1
    if indices == 0 or items_in(a) == 0:
        return False
    if count == 1 and indices == items_in(a) and type_number(entries[0]) == cnp.NPY_BOOL:
        return indices >= tuned.min_dropin_mask_items
    cdef double each = items_by_basics(a, entries, count, True)
    return repays_gather(a, indices * (crossed if count > 1 else 1), each, rank_of(a) == 1)


cdef bint writes_many(PyObject* a, PyObject** rest) noexcept:
    cdef PyObject* key = rest[0]
    cdef PyObject** entries = entries_of(key) if is_tuple(key) else rest
    cdef Py_ssize_t i, count = length_of(key) if is_tuple(key) else 1, least = max(1, tuned.min_dropin_assigned_bytes)
    if items_in(key):
        return type_number(key) == cnp.NPY_BOOL and items_in(a) == items_in(key) >= tuned.min_dropin_mask_items
    # Reading a slice takes longer than all the rest.
    if bytes_in(a) < least or items_by_basics(a, entries, count, False) * item_bytes(a) < least:
        return False
    for i in range(count):
        if items_in(entries[i]):
            return False
    return items_by_basics(a, entries, count, True) * item_bytes(a) >= least


ctypedef bint (*Judge)(PyObject*, PyObject**) noexcept

# Through pointers, so that their frames are not made for a key of integers.
cdef Judge judge_read = reads_many, judge_write = writes_many


cdef bint is_large_read(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t _count) noexcept:
    cdef Py_ssize_t i
    if not is_tuple(rest[0]):
        return is_array(rest[0]) and judge_read(a, rest)
    for i in range(length_of(rest[0])):
        if is_array(entries_of(rest[0])[i]):
            return judge_read(a, rest)
    return False


cdef bint is_large_write(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t _count) noexcept:
    cdef Py_ssize_t i
    if not is_tuple(rest[0]):
        return not (is_int(rest[0]) and rank_of(a) == 1) and judge_write(a, rest)
    cdef PyObject** entries = entries_of(rest[0])
    for i in range(length_of(rest[0])):
        if not is_int(entries[i]):
            return judge_write(a, rest)
    return length_of(rest[0]) < rank_of(a) and judge_write(a, rest)


cdef bint is_large_take(const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count) noexcept:
    """Whichever axis it is, an index selects at least this much."""
    cdef Py_ssize_t longest = 1, axis
    if count == 0 or items_in(a) == 0 or items_in(rest[0]) == 0:
        return False
    for axis in range(rank_of(a)):
        longest = max(longest, length_along(a, axis))
    return repays_gather(a, items_in(rest[0]), items_in(a) // longest, True)


cdef bint is_lone_condition(const Sizing* _sizing, PyObject* a, PyObject** _rest, Py_ssize_t count) noexcept:
    return count == 0 and items_in(a) >= max(1, tuned.min_dropin_mask_items)


READ_SIZE = size_test(is_large_read)
WRITE_SIZE = size_test(is_large_write)
TAKE_SIZE = size_test(is_large_take)
NONZERO_SIZE = size_test(is_lone_condition)
