# `argmax` and `argmin`.
# Many lines go side by side in vectors. A long one goes to NumPy's own loop, in parts on the team.
#
# Part of attempts.pyx. It uses:
# - from reductions.pxi: axis_bits, unfit
# - from scans.pxi: lines_in_a_group, SCANNED_ITEMS
# - from sizes.pxi: is_long_row
# - from tuned.py: longest_placed_across, min_dropin_placed_part_bytes

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX
from libc.string cimport memcpy
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport copy_matrix, ordering, simd
from pyblasdnn._backends.native.order cimport ordered_as
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._engine.lines cimport (
    Group, Lines, Place, end_with_a_long_axis, for_each_group, lines_along,
)
from pyblasdnn._ops.arrays cimport allocate, dtype_of, kind_of, view_of
from pyblasdnn._ops.options cimport release_gil_for_bytes, retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_F16, KIND_I32, KIND_I64, KIND_OTHER, MAX_DIMS, NO_MEMORY, OK, Kind, Matrix,
    Status, View, byte_count, ceil_div, corner, dense_matrix, is_complex, is_float_or_double,
    magnitude, matrix_at, round_up, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport thread_scratch
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.declined import Declined


cdef extern from "numpy/arrayobject.h":
    """
    static inline void *place_finder(PyArray_Descr *descr, int is_least) {
        const PyArray_ArrFuncs *functions = PyDataType_GetArrFuncs(descr);
        return (void *)(is_least ? functions->argmin : functions->argmax);
    }
    """
    void* place_finder(cnp.dtype, bint is_least)
    object PyArray_Scalar(void* item, cnp.dtype, PyObject* base)

ctypedef int (*FindPlace)(
    const void* items, Py_ssize_t n, Py_ssize_t* place, void* array
) noexcept nogil

cdef enum:
    LEAST_LINES_ACROSS = 8
    MOST_PARTS = 256

cdef struct Placing:
    View source
    char* target
    Py_ssize_t length, step
    bint is_least
    FindPlace find

# One long line, cut for the team.
cdef struct Parts:
    Placing job
    Py_ssize_t length  # of each part
    Py_ssize_t last_needed  # no part after one with a NaN matters
    Py_ssize_t places[MOST_PARTS]


cdef Status place_across(void* shared, const Group* group) noexcept nogil:
    """Find the extremes of a group of lines together, as the columns of a matrix."""
    cdef const Placing* job = <Placing*>shared
    cdef Kind kind = ordered_as(job.source.kind)
    cdef Matrix x = matrix_at(
        job.source.data + group.first.source, job.step, group.step.source, job.source.kind
    )
    # The scratch holds a row of the best items so far, a row of their places, and staged rows.
    cdef Matrix best = dense_matrix(thread_scratch(), round_up(group.count, 16) + 16, kind)
    if best.data == NULL:
        return NO_MEMORY
    cdef Kind place_kind = KIND_I32 if size_of(kind) == 4 else KIND_I64
    cdef Matrix places = dense_matrix(corner(best, 1, 0).data, group.count, place_kind)
    cdef Matrix staged = corner(best, 2, 0)
    cdef bint is_staged = x.kind != kind or x.col_stride != size_of(kind)
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t rows = job.length
    cdef Matrix part
    while top < job.length:
        part = corner(x, top, 0)
        if is_staged:
            rows = min(job.length - top, ceil_div(SCANNED_ITEMS, group.count))
            copy_matrix(staged, part, rows, group.count)
            part = staged
        simd.scan[<int>kind].track_extremes(
            best.data, places.data, part, top, rows, group.count, job.is_least
        )
        top += rows
    cdef Matrix target = matrix_at(job.target + group.first.target, 0, group.step.target, KIND_I64)
    copy_matrix(target, places, 1, group.count)
    return OK


cdef Py_ssize_t place_in_run(const Placing* job, char* first, Py_ssize_t length) noexcept nogil:
    """The index of the first extreme or NaN in one line.
    A strided line is staged in pieces, each behind the best item so far.
    """
    cdef Matrix x = matrix_at(first, 0, job.step, job.source.kind)
    cdef Py_ssize_t place = 0
    cdef Py_ssize_t done = 0
    cdef Py_ssize_t n, found
    cdef double buffer[SCANNED_ITEMS + 1]
    cdef Matrix staged = dense_matrix(<char*>buffer, SCANNED_ITEMS + 1, x.kind)
    if job.step == job.source.itemsize:
        job.find(first, length, &place, NULL)
        return place
    while done < length:
        n = min(length - done, <Py_ssize_t>SCANNED_ITEMS)
        copy_matrix(staged, corner(x, 0, place), 1, 1)
        copy_matrix(corner(staged, 0, 1), corner(x, 0, done), 1, n)
        job.find(staged.data, n + 1, &found, NULL)
        if found:
            place = done + found - 1
        done += n
    return place


cdef Status place_along(void* shared, const Group* group) noexcept nogil:
    """Find the extremes of a group of lines, one line after another."""
    cdef const Placing* job = <Placing*>shared
    cdef Py_ssize_t i
    cdef Py_ssize_t* place
    for i in range(group.count):
        place = <Py_ssize_t*>(job.target + group.first.target + i * group.step.target)
        place[0] = place_in_run(
            job, job.source.data + group.first.source + i * group.step.source, job.length
        )
    return OK


cdef Placing new_placing(ndarray a, Py_ssize_t length, Py_ssize_t step, bint is_least) noexcept:
    """Describe lines of the array that have this length and step."""
    cdef FindPlace find = <FindPlace>place_finder(a.descr, is_least)
    return Placing(view_of(a), NULL, length, step, is_least, find)


cdef ndarray allocate_places(ndarray a, int axis, bint keepdims):
    """Allocate an index for each line along the axis, in C order."""
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef int ndim = 0
    cdef int i
    for i in range(a.ndim):
        if i != axis or keepdims:
            shape[ndim] = a.shape[i] if i != axis else 1
            ndim += 1
    return allocate(ndim, shape, NULL, dtype_of(KIND_I64))


cdef bint can_go_across(const Placing* job, const Lines* lines) noexcept nogil:
    """Whether the vector kernel can take these lines, and enough of them lie in a row."""
    if ordered_as(job.source.kind) == KIND_OTHER or job.length > INT32_MAX:
        return False
    cdef Py_ssize_t row_bytes = lines.shape[lines.ndim - 1] * min(job.source.itemsize, 4)
    return row_bytes >= 4 * LEAST_LINES_ACROSS


cdef object places_along(ndarray a, int axis, bint is_least, bint keepdims):
    """Return the place of each line's extreme, or a reason to decline."""
    cdef Placing job = new_placing(a, a.shape[axis], a.strides[axis], is_least)
    cdef ndarray result = allocate_places(a, axis, keepdims)
    job.target = result.data
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t stride = 8
    cdef int i
    for i in range(a.ndim - 1, -1, -1):
        strides[i] = stride
        if i != axis:
            stride *= a.shape[i]
    cdef View target = view_at(NULL, a.ndim, KIND_I64, 8, job.source.shape, strides)

    # Lines follow the memory order of the second view, which here must be the source.
    cdef Lines lines
    lines_along(&lines, &target, &job.source, axis)
    for i in range(lines.ndim):
        lines.steps[i] = Place(lines.steps[i].target, lines.steps[i].source)
    cdef Py_ssize_t longest_short = longest_placed_across.value
    if job.step != job.source.itemsize:
        longest_short *= 16  # a strided line must be staged for NumPy's loop
    cdef bint is_short = job.length <= longest_short
    if is_short:
        end_with_a_long_axis(&lines, LEAST_LINES_ACROSS)
    cdef bint lie_side_by_side = magnitude(lines.steps[lines.ndim - 1].source) < magnitude(job.step)

    cdef int threads = threads_for_bytes(byte_count(&job.source) + 16.0 * lines.count)
    cdef Py_ssize_t width
    cdef Status status
    state = release_gil_for_bytes(byte_count(&job.source))
    if (is_short or lie_side_by_side) and can_go_across(&job, &lines):
        width = lines_in_a_group(&lines, job.length, job.step, threads)
        status = for_each_group(&lines, width, place_across, &job, threads)
    else:
        width = ceil_div(SCANNED_ITEMS, job.length)
        status = for_each_group(&lines, width, place_along, &job, threads)
    retake_gil(state)
    take_flags()
    return result if status == OK else Declined.NO_MEMORY


cdef inline bint is_nan_at(const Placing* job, Py_ssize_t place) noexcept nogil:
    cdef char* item = job.source.data + place * job.step
    return is_float_or_double(job.source.kind) and ordering(job.source.kind).has_nan(item, 1)


cdef void place_in_part(Parts* parts, Py_ssize_t part) noexcept nogil:
    """Search one part of a long line, and note whether it holds a NaN."""
    cdef const Placing* job = &parts.job
    cdef Py_ssize_t start = part * parts.length
    cdef Py_ssize_t length = min(parts.length, job.length - start)
    parts.places[part] = start + place_in_run(job, job.source.data + start * job.step, length)
    if is_nan_at(job, parts.places[part]):
        parts.last_needed = min(parts.last_needed, part)


cdef Status place_in_later_part(void* shared, Py_ssize_t index) noexcept nogil:
    """Search a part after the first, unless an earlier one has a NaN."""
    cdef Parts* parts = <Parts*>shared
    # Threads may race to lower `last_needed`. Each value that it takes is a part with a NaN, so any
    # will do.
    if index + 1 <= parts.last_needed:
        place_in_part(parts, index + 1)
    else:
        parts.places[index + 1] = 0
    return OK


cdef object place_in_line(ndarray a, bint is_least):
    """Search the whole of an array that is evenly spaced. NumPy stops at a NaN, and so must we."""
    cdef Parts parts
    cdef double winners[MOST_PARTS]
    cdef Py_ssize_t size = cnp.PyArray_ITEMSIZE(a)
    cdef Py_ssize_t items = cnp.PyArray_SIZE(a)
    cdef Py_ssize_t part
    cdef Py_ssize_t step = a.strides[0] if a.ndim == 1 else size
    parts.job = new_placing(a, items, step, is_least)
    parts.length = max(min_dropin_placed_part_bytes.value // size, ceil_div(items, MOST_PARTS))
    cdef Py_ssize_t count = ceil_div(items, parts.length)
    parts.last_needed = count - 1
    # Waking the team takes longer than NumPy takes to find an early NaN.
    place_in_part(&parts, 0)
    if parts.last_needed:
        state = release_gil_for_bytes(items * size)
        run_tasks(place_in_later_part, &parts, count - 1, threads_for_bytes(items * size))
        retake_gil(state)

    count = parts.last_needed + 1
    for part in range(count):
        memcpy(<char*>winners + part * size, a.data + parts.places[part] * step, size)
    parts.job.find(winners, count, &part, NULL)
    take_flags()
    return PyArray_Scalar(&parts.places[part], dtype_of(KIND_I64), NULL)


cdef object placed(a, axis, out, keepdims, bint is_least):
    """Attempt `argmin` or `argmax`."""
    reason = unfit(a, keepdims)
    if reason is not None:
        return reason
    if out is not None or type(axis) is tuple or not axis_bits(axis, a.ndim):
        return Declined.ARGUMENTS
    if kind_of(a) == KIND_F16 or is_complex(kind_of(a)):
        return Declined.DTYPE
    cdef bint is_whole = axis is None or a.ndim == 1
    if kind_of(a) == KIND_BOOL:
        if is_whole or is_long_row(<PyObject*>a, axis % a.ndim, longest_placed_across.value):
            return Declined.NO_FASTER  # NumPy stops at the first
    if not is_whole:
        result = places_along(a, axis % a.ndim, is_least, keepdims)
    elif keepdims:
        return Declined.ARGUMENTS
    elif a.ndim > 1 and not cnp.PyArray_IS_C_CONTIGUOUS(a):
        return Declined.LAYOUT
    else:
        result = place_in_line(a, is_least)
    reason = "many lines at once, with no transposed copy"
    return taken(result, "leaders", reason, (<ndarray>a).descr)


def argmax(self, /, axis=None, out=None, *, keepdims=False):
    return placed(self, axis, out, keepdims, False)


def argmin(self, /, axis=None, out=None, *, keepdims=False):
    return placed(self, axis, out, keepdims, True)
