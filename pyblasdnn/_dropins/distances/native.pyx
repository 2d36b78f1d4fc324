"""Runs the distances between two sets of points on the team. The attempts have checked every argument."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.exact cimport DISTANCE_ROWS, STRIP_BYTES, Metric, exact
from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._dropins.interceptor cimport Sizing, items_in, length_along, rank_of, size_test
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._ops.arrays cimport kind_of
from pyblasdnn._ops.options cimport conclude
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, NATIVE, NO_MEMORY, OK, Call, Matrix, Status, ceil_div, chose, corner, dense_matrix, even_part,
    invariant, matrix_at, new_call, round_up, transposed,
)
from pyblasdnn._runtime.scratch cimport PACKED_A, SLOT_BYTES, STAGED_A, STAGED_C, slot_of, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._runtime.tracing cimport start_time

cnp.import_array()

include "_dropins.distances.tuned.pxi"
include "sizes.pxi"


cdef enum:
    STRIP = STRIP_BYTES // 8
    MOST_COLS = 1024

MOST_FEATURES = SLOT_BYTES // STRIP_BYTES

cdef struct Job:
    Matrix a, b
    Py_ssize_t m, n, depth, task_rows, task_cols
    Metric metric
    bint is_condensed  # only the pairs above the diagonal, row after row
    double* target


cdef Status measure_tile(void* shared, Py_ssize_t index) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t across = ceil_div(job.n, job.task_cols), depth = job.depth, i, strip, rows, skipped, row
    cdef Py_ssize_t top = index // across * job.task_rows, left = index % across * job.task_cols
    cdef Py_ssize_t cols = min(job.task_cols, job.n - left), bottom = min(top + job.task_rows, job.m)
    cdef Py_ssize_t strips = ceil_div(cols, STRIP), pitch = strips * STRIP_BYTES + 64
    if job.is_condensed:
        bottom = min(bottom, left + cols - 1)
    if top >= bottom:
        return OK
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef Matrix points = dense_matrix(slot_of(scratch, STAGED_C), depth, KIND_F64)
    cdef Matrix columns = dense_matrix(slot_of(scratch, STAGED_A), STRIP, KIND_F64)
    cdef char* results = slot_of(scratch, PACKED_A)
    memset(corner(columns, (strips - 1) * depth, 0).data, 0, depth * STRIP_BYTES)
    memset(points.data, 0, DISTANCE_ROWS * points.row_stride)
    for strip in range(strips):
        copy_matrix(
            corner(columns, strip * depth, 0), transposed(corner(job.b, left + strip * STRIP, 0)), depth,
            min(<Py_ssize_t>STRIP, cols - strip * STRIP),
        )
    while top < bottom:
        rows = min(<Py_ssize_t>DISTANCE_ROWS, bottom - top)
        copy_matrix(points, corner(job.a, top, 0), rows, depth)
        for strip in range(max(0, top - left) // STRIP if job.is_condensed else 0, strips):
            exact().distances(
                results + strip * STRIP_BYTES, pitch, <double*>points.data,
                <double*>corner(columns, strip * depth, 0).data, depth, job.metric,
            )
        for i in range(top, top + rows):
            skipped = max(0, i + 1 - left) if job.is_condensed else 0
            row = i * job.n - (i + 1) * (i + 2) // 2 if job.is_condensed else i * job.n
            memcpy(job.target + row + left + skipped, results + (i - top) * pitch + 8 * skipped, 8 * (cols - skipped))
        top += rows
    return OK


cdef inline Matrix points_in(ndarray x) noexcept:
    return matrix_at(x.data, x.strides[0], x.strides[1], kind_of(x))


def measure(op, ndarray a not None, ndarray b not None, ndarray target not None, Metric metric):
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef Status status
    cdef Job job = Job(
        points_in(a), points_in(b), a.shape[0], b.shape[0], a.shape[1], 0, 0, metric, target.ndim == 1,
        <double*>target.data,
    )
    cdef int threads = threads_for(6.0 * cnp.PyArray_SIZE(target) * (job.depth + 8), tuned.min_parallel_work)
    cdef Py_ssize_t most = min(<Py_ssize_t>MOST_COLS, max(1, tuned.distance_columns_bytes // (8 * job.depth)))
    job.task_cols = round_up(even_part(job.n, most), STRIP)
    most = ceil_div(job.m, ceil_div(4 * threads, ceil_div(job.n, job.task_cols))) if threads > 1 else job.m
    job.task_rows = round_up(even_part(job.m, min(max(most, 32), tuned.distance_task_rows)), DISTANCE_ROWS)
    invariant(job.task_cols * job.depth * 8 <= SLOT_BYTES)
    with nogil:
        status = run_tasks(measure_tile, &job, ceil_div(job.m, job.task_rows) * ceil_div(job.n, job.task_cols), threads)
    chose(&call, NATIVE, "distances", "each lane takes a pair of points")
    conclude(status, &call, op, a.descr, started)
