"""Runs filters in which each result needs the one before.

A group of lines is staged side by side, one in each lane.
"""

cimport numpy as cnp
from libc.string cimport memset
from numpy cimport ndarray

from pyblasdnn._backends.native.filters cimport (
    CONSTANT, RUNNING_MEAN, SECTIONS, Edge, FilterKernels, Recurrence, Recursion,
)
from pyblasdnn._backends.native.kernels cimport STRIP_BYTES, copy_matrix, simd
from pyblasdnn._cython.frames cimport ITEM_WORK
from pyblasdnn._dropins.filters.staging cimport ROOM_BYTES, stage_rows
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.lines cimport (
    Group, Lines, Place, end_with_a_long_axis, for_each_group, lines_along,
)
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport kind_of, view_of
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY, OK, Kind, Matrix, Status, View, corner, invariant, item_count, matrix_at, round_up,
    size_of,
)
from pyblasdnn._runtime.scratch cimport thread_scratch

from pyblasdnn._dropins.filters import tuned
from pyblasdnn._engine import tuned as engine_tuned

cnp.import_array()

cdef Tuned min_parallel_work = engine_tuned.min_parallel_work
cdef Tuned recurrence_chunk_bytes = tuned.recurrence_chunk_bytes
cdef Tuned recurrence_group_bytes = tuned.recurrence_group_bytes

# What a trace says of these filters.
KERNEL = "recurrence", "each lane takes a line"


cdef enum:
    SHORT_LINE_PARTS = 8

cdef struct Recurring:
    View source, target
    Place along
    Py_ssize_t length, before, halo, width
    Kind compute
    Edge edge
    char* fill
    Recurrence filter
    # NULL for zeros. It and the target are then in C order, and differ only in the length of a
    # line.
    char* state


cdef inline bint has_delays(const Recurrence* recurrence) noexcept nogil:
    """Whether the filter keeps a state, so that a line can go through it in chunks."""
    return recurrence.recursion >= SECTIONS


cdef inline Py_ssize_t state_offset(const Recurring* job, Py_ssize_t line) noexcept nogil:
    """Where a line's state starts, from where the line starts in the target."""
    cdef Py_ssize_t step = job.along.target
    return line // (job.length * step) * job.filter.order * step + line % step


cdef Matrix state_of(const Recurring* job, const Group* group) noexcept nogil:
    """The caller's state of a group's lines, with a column for each."""
    cdef Py_ssize_t first = state_offset(job, group.first.target)
    cdef Py_ssize_t second = state_offset(job, group.first.target + group.step.target)
    return matrix_at(job.state + first, job.along.target, second - first, job.compute)


cdef Status recur_on_group(void* shared, const Group* group) noexcept nogil:
    """Filter a group of lines. The scratch space holds their delays, and then a chunk of items."""
    cdef const Recurring* job = <Recurring*>shared
    cdef Py_ssize_t used_bytes = group.count * size_of(job.compute)
    cdef Py_ssize_t pitch = round_up(used_bytes, simd.vector_bytes)
    cdef Matrix state = matrix_at(thread_scratch(), pitch, size_of(job.compute), job.compute)
    if state.data == NULL:
        return NO_MEMORY
    cdef Matrix staged = state
    cdef Py_ssize_t chunk = job.length
    if has_delays(&job.filter):
        staged = corner(state, job.filter.order, 0)
        chunk = min(chunk, max(1, recurrence_chunk_bytes.value // pitch))
    memset(state.data, 0, staged.data - state.data)
    if pitch > used_bytes:
        # Idle lanes would hold anything, and subnormal numbers are slow.
        memset(staged.data, 0, (chunk + job.halo) * pitch)
    if job.state:
        copy_matrix(state, state_of(job, group), job.filter.order, group.count)

    cdef Matrix source = matrix_at(
        job.source.data + group.first.source, job.along.source, group.step.source, job.source.kind
    )
    cdef Matrix target = matrix_at(
        job.target.data + group.first.target, job.along.target, group.step.target, job.target.kind
    )
    cdef const FilterKernels* kernels = &simd.filters[<int>job.compute]
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t rows, vector, at
    while top < job.length:
        rows = min(chunk, job.length - top)
        stage_rows(
            staged,
            source,
            top - job.before,
            rows + job.halo,
            job.length,
            group.count,
            job.edge,
            job.fill,
        )
        for vector in range(pitch // simd.vector_bytes):
            at = vector * simd.vector_bytes
            kernels.recur(staged.data + at, rows, pitch, state.data + at, &job.filter)
        copy_matrix(corner(target, top, 0), staged, rows, group.count)
        top += rows
    if job.state:
        copy_matrix(state_of(job, group), state, job.filter.order, group.count)
    return OK


cdef Py_ssize_t vectors_in_a_group(const Recurring* job, const Lines* lines, int threads) noexcept:
    """How many vectors of lines to stage at once."""
    cdef Py_ssize_t vector = simd.vector_bytes
    cdef Py_ssize_t whole_bytes = (job.filter.order + job.length) * vector
    cdef Py_ssize_t held_bytes = (
        job.filter.order * vector if has_delays(&job.filter) else whole_bytes
    )
    cdef Py_ssize_t share = lines.count // (vector // size_of(job.compute) * threads)
    cdef bint are_side_by_side = lines.steps[lines.ndim - 1].source == job.source.itemsize
    invariant(held_bytes + recurrence_chunk_bytes.value <= ROOM_BYTES)
    if SHORT_LINE_PARTS * whole_bytes <= recurrence_chunk_bytes.value:
        # Staging a group of short lines would mostly be its start.
        return min(recurrence_chunk_bytes.value // whole_bytes, share)
    if are_side_by_side or has_delays(&job.filter):
        return min(STRIP_BYTES // vector, recurrence_group_bytes.value // held_bytes, share)
    return 1


def recur(
    ndarray source not None,
    ndarray target not None,
    int axis,
    Recursion recursion,
    Py_ssize_t order,
    ndarray coefficients not None,
    ndarray fill not None,
    Edge edge=CONSTANT,
    Py_ssize_t before=0,
    ndarray state=None,
):
    """Filter each line along an axis. The target may be the source.

    The fill has the dtype to compute in. A state is read first, and written at the end.
    """
    cdef Recurring job
    job.source = view_of(source)
    job.target = view_of(target)
    job.compute = kind_of(fill)
    job.along = Place(job.source.strides[axis], job.target.strides[axis])
    job.length = job.source.shape[axis]
    job.before = before
    job.halo = order - 1 if recursion == RUNNING_MEAN else 0
    job.edge = edge
    job.fill = fill.data
    job.state = NULL if state is None else state.data
    job.filter = Recurrence(recursion, order, <double*>coefficients.data)

    cdef Py_ssize_t lanes = simd.vector_bytes // size_of(job.compute)
    cdef Lines lines
    cdef Status status
    lines_along(&lines, &job.source, &job.target, axis)
    end_with_a_long_axis(&lines, lanes)
    cdef double work = 4.0 * ITEM_WORK * item_count(&job.source)
    cdef int threads = threads_for(work, min_parallel_work.value)
    cdef Py_ssize_t vectors = max(1, vectors_in_a_group(&job, &lines, threads))
    with nogil:
        status = for_each_group(&lines, vectors * lanes, recur_on_group, &job, threads)
    if status != OK:
        raise MemoryError
