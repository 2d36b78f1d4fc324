"""The lines of two arrays along some axes, and a cursor that steps through them."""

from pyblasdnn._runtime.operands cimport MAX_DIMS, Status, View


# Where something lies in the source and in the target, or how far apart its likes are.
cdef struct Place:
    Py_ssize_t source, target

# The axes that a job does not span, outermost first. Each of their indices is a line.
cdef struct Lines:
    int ndim
    Py_ssize_t count
    Py_ssize_t shape[MAX_DIMS]
    Place steps[MAX_DIMS]

# Neighbours along the last axis of some Lines.
cdef struct Group:
    Place first, step
    Py_ssize_t count

# One of some Lines, by its index along each axis.
cdef struct Cursor:
    Place place
    Py_ssize_t index[MAX_DIMS]


ctypedef Status (*GroupTask)(void* job, const Group* group) noexcept nogil

cdef void add_axis(
    Lines* lines, Py_ssize_t length, Py_ssize_t source_step, Py_ssize_t target_step
) noexcept nogil
cdef void lines_along(Lines* lines, const View* source, const View* target, int axis) noexcept nogil
cdef void end_with_a_long_axis(Lines* lines, Py_ssize_t long_enough) noexcept nogil
cdef Status for_each_group(
    const Lines* lines, Py_ssize_t most, GroupTask task, void* job, int threads
) noexcept nogil


cdef inline void clear(Lines* lines) noexcept nogil:
    """Start again with one line, along an axis of length 1."""
    lines.ndim = lines.count = lines.shape[0] = 1
    lines.steps[0] = Place(0, 0)


cdef inline Group take_last_axis(Lines* lines) noexcept nogil:
    """Remove the innermost axis, and return it as a group."""
    cdef Group last = Group(Place(0, 0), lines.steps[lines.ndim - 1], lines.shape[lines.ndim - 1])
    if lines.ndim == 1:
        clear(lines)
    else:
        lines.ndim -= 1
        lines.count //= last.count
    return last


cdef inline void seek(Cursor* cursor, const Lines* lines, Py_ssize_t line) noexcept nogil:
    """Move the cursor to the line with this number."""
    cdef int axis
    cursor.place = Place(0, 0)
    for axis in range(lines.ndim - 1, -1, -1):
        cursor.index[axis] = line
        if line >= lines.shape[axis]:
            cursor.index[axis] = line % lines.shape[axis]
            line //= lines.shape[axis]
        else:
            line = 0
        cursor.place.source += cursor.index[axis] * lines.steps[axis].source
        cursor.place.target += cursor.index[axis] * lines.steps[axis].target


cdef inline Py_ssize_t neighbours_left(const Cursor* cursor, const Lines* lines) noexcept nogil:
    """How many lines there are from the cursor to the end of the last axis."""
    return lines.shape[lines.ndim - 1] - cursor.index[lines.ndim - 1]


cdef inline void advance(Cursor* cursor, const Lines* lines, Py_ssize_t count) noexcept nogil:
    """Move the cursor on by `count` lines, which is at most `neighbours_left`."""
    cdef int axis
    for axis in range(lines.ndim - 1, -1, -1):
        cursor.index[axis] += count
        if cursor.index[axis] == lines.shape[axis]:
            count -= lines.shape[axis]
            cursor.index[axis] = 0
        cursor.place.source += count * lines.steps[axis].source
        cursor.place.target += count * lines.steps[axis].target
        if cursor.index[axis]:
            return
        count = 1
