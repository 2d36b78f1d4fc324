"""Runs the filters' kernels on the team. The attempts have checked every argument."""

cimport numpy as cnp
from libc.stdint cimport int32_t
from libc.string cimport memcmp, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.exact cimport (
    CONSTANT, RANKED, RUNNING_MEAN, SECTIONS, STRIP_BYTES, WARP_POINTS, WEIGHED, Edge, Image, Recurrence, Recursion,
    Taps, exact, index_within,
)
from pyblasdnn._backends.native.kernels cimport can_convert, copy_matrix, simd
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, threads_for, threads_for_bytes, tile_of,
)
from pyblasdnn._engine.lines cimport (
    Cursor, Group, Lines, Place, end_with_a_long_axis, for_each_group, lines_along, seek,
)
from pyblasdnn._ops.arrays cimport kind_of, kind_of_number, view_of
from pyblasdnn._ops.options cimport conclude, release_gil_for_search, release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_F64, NATIVE, NO_MEMORY, OK, UNSUPPORTED, Call, Kind, Matrix, Status, View, ceil_div, chose,
    corner, dense_matrix, invariant, item_count, matrix_at, new_call, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport SLOT_BYTES, SLOT_COUNT, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._runtime.tracing cimport start_time

cnp.import_array()

include "_dropins.filters.tuned.pxi"


cdef enum:
    ROOM_BYTES = SLOT_COUNT * SLOT_BYTES  # a task may use all of its thread's scratch space
    ITEM_WORK = 48  # staging an item and its result takes as long as this many multiply-adds

ROOM = ROOM_BYTES
STRIP = STRIP_BYTES

# Some indices of an extended line, whose items are evenly spaced in the line itself.
cdef struct Run:
    Py_ssize_t first, step, count  # `first` is -1 for the fill


cdef Run run_from(Py_ssize_t index, Py_ssize_t most, Py_ssize_t length, Edge edge) noexcept nogil:
    if 0 <= index < length:
        return Run(index, 1, min(most, length - index))
    cdef Run run = Run(index_within(index, length, edge), 0, 1)
    most = min(most, -index) if index < 0 else most
    if most > 1:
        run.step = index_within(index + 1, length, edge) - run.first
    while run.count < most and index_within(index + run.count, length, edge) == run.first + run.count * run.step:
        run.count += 1
    return run


cdef void stage_rows(
    Matrix target, Matrix source, Py_ssize_t first, Py_ssize_t rows, Py_ssize_t length, Py_ssize_t cols, Edge edge,
    char* fill,
) noexcept nogil:
    """Rows `first` on, of a source that has `length` of them and is extended."""
    cdef Py_ssize_t done = 0
    cdef Matrix part
    cdef Run run
    while done < rows:
        run = run_from(first + done, rows - done, length, edge)
        part = matrix_at(fill, 0, 0, target.kind)
        if run.first >= 0:
            part = corner(source, run.first, 0)
            part.row_stride *= run.step
        copy_matrix(corner(target, done, 0), part, run.count, cols)
        done += run.count


cdef int finish(op, Status status, const char* kernel, const char* reason, ndarray source, double started) except -1:
    cdef Call call = new_call(AUTO)
    chose(&call, NATIVE, kernel, reason)
    return conclude(status, &call, op, source.descr, started)


def vector_bytes():
    return exact().vector_bytes


def converts(cnp.dtype source not None, cnp.dtype target not None):
    return can_convert(kind_of_number(source.type_num), kind_of_number(target.type_num))


include "stencils.pxi"
include "masking.pxi"
include "recurrences.pxi"
include "resampling.pxi"
include "warps.pxi"
