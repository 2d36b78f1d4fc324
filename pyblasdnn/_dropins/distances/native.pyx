"""Runs the distances between two sets of points on the team."""

cimport numpy as cnp
from libc.math cimport sqrt
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.distances cimport COSINE, DISTANCE_ROWS, Metric
from pyblasdnn._backends.native.kernels cimport STRIP_BYTES, copy_matrix, simd
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport kind_of
from pyblasdnn._runtime.operands cimport (
    KIND_F64, NO_MEMORY, OK, Matrix, Status, ceil_div, corner, dense_matrix, even_part, invariant,
    matrix_at, round_up, transposed,
)
from pyblasdnn._runtime.scratch cimport (
    CACHE_LINE, PACKED_A, SLOT_BYTES, STAGED_A, STAGED_C, slot_of, thread_scratch,
)
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.distances import tuned
from pyblasdnn._engine import tuned as engine_tuned

cnp.import_array()

cdef Tuned distance_columns_bytes = tuned.distance_columns_bytes
cdef Tuned distance_task_rows = tuned.distance_task_rows
cdef Tuned min_parallel_work = engine_tuned.min_parallel_work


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
    const double* norms_a  # for COSINE
    const double* norms_b


cdef void stage_columns(
    const Job* job, Matrix columns, Py_ssize_t left, Py_ssize_t cols
) noexcept nogil:
    """Copy `cols` points of b from `left` on, as strips of columns. Idle lanes hold zeros."""
    cdef Py_ssize_t strips = ceil_div(cols, STRIP)
    cdef Py_ssize_t strip, count
    cdef Matrix points
    memset(corner(columns, (strips - 1) * job.depth, 0).data, 0, job.depth * STRIP_BYTES)
    for strip in range(strips):
        points = transposed(corner(job.b, left + strip * STRIP, 0))
        count = min(<Py_ssize_t>STRIP, cols - strip * STRIP)
        copy_matrix(corner(columns, strip * job.depth, 0), points, job.depth, count)


cdef inline void store_row(
    const Job* job, const double* distances, Py_ssize_t i, Py_ssize_t left, Py_ssize_t cols
) noexcept nogil:
    """Write the distances from point i of a, to `cols` points of b from `left` on."""
    cdef Py_ssize_t start = i * job.n + left
    cdef Py_ssize_t skipped = 0
    if job.is_condensed:
        start -= (i + 1) * (i + 2) // 2
        skipped = max(0, i + 1 - left)
    cdef double* target = job.target + start + skipped
    if job.metric == COSINE:
        norms = job.norms_b + left + skipped
        simd.distances.cosines(target, distances + skipped, job.norms_a[i], norms, cols - skipped)
    else:
        memcpy(target, distances + skipped, (cols - skipped) * sizeof(double))


cdef Status measure_tile(void* shared, Py_ssize_t index) noexcept nogil:
    """Compute one tile of pairs. Its points of b are staged once, and those of a pass over them."""
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t across = ceil_div(job.n, job.task_cols)
    cdef Py_ssize_t top = index // across * job.task_rows
    cdef Py_ssize_t left = index % across * job.task_cols
    cdef Py_ssize_t cols = min(job.task_cols, job.n - left)
    cdef Py_ssize_t bottom = min(top + job.task_rows, job.m)
    if job.is_condensed:
        bottom = min(bottom, left + cols - 1)
    if top >= bottom:
        return OK

    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef Matrix points = dense_matrix(slot_of(scratch, STAGED_C), job.depth, KIND_F64)
    cdef Matrix columns = dense_matrix(slot_of(scratch, STAGED_A), STRIP, KIND_F64)
    cdef char* results = slot_of(scratch, PACKED_A)
    memset(points.data, 0, DISTANCE_ROWS * points.row_stride)
    stage_columns(job, columns, left, cols)

    cdef Py_ssize_t strips = ceil_div(cols, STRIP)
    cdef Py_ssize_t pitch = strips * STRIP_BYTES + CACHE_LINE
    cdef Py_ssize_t first_strip = 0
    cdef Py_ssize_t i, strip, rows
    while top < bottom:
        rows = min(<Py_ssize_t>DISTANCE_ROWS, bottom - top)
        copy_matrix(points, corner(job.a, top, 0), rows, job.depth)
        if job.is_condensed:
            first_strip = max(0, top - left) // STRIP
        for strip in range(first_strip, strips):
            simd.distances.tile(
                results + strip * STRIP_BYTES,
                pitch,
                <double*>points.data,
                <double*>corner(columns, strip * job.depth, 0).data,
                job.depth,
                job.metric,
            )
        for i in range(rows):
            store_row(job, <double*>(results + i * pitch), top + i, left, cols)
        top += rows
    return OK


cdef inline Matrix points_in(ndarray x) noexcept:
    return matrix_at(x.data, x.strides[0], x.strides[1], kind_of(x))


cdef ndarray norms_of(ndarray points):
    """The length of each dense row of float64. Its squares are added as metrics.cpp adds products.
    """
    cdef ndarray norms = cnp.PyArray_EMPTY(1, points.shape, cnp.NPY_DOUBLE, False)
    cdef const double* row = <double*>points.data
    cdef Py_ssize_t depth = points.shape[1]
    cdef double even, odd, last
    cdef Py_ssize_t i, j
    for i in range(points.shape[0]):
        even = odd = 0
        for j in range(0, depth - 1, 2):
            even += row[j] * row[j]
            odd += row[j + 1] * row[j + 1]
        last = row[depth - 1] if depth % 2 else 0
        (<double*>norms.data)[i] = sqrt(even + odd + last * last)
        row += depth
    return norms


cdef void choose_tiles(Job* job, int threads) noexcept:
    """Set a task's columns so that they stay in cache, and its rows so that threads have several.
    """
    cdef Py_ssize_t cached_cols = max(1, distance_columns_bytes.value // (8 * job.depth))
    job.task_cols = round_up(even_part(job.n, min(<Py_ssize_t>MOST_COLS, cached_cols)), STRIP)
    invariant(job.task_cols * job.depth * 8 <= SLOT_BYTES)
    cdef Py_ssize_t rows = job.m
    if threads > 1:
        rows = ceil_div(job.m, ceil_div(4 * threads, ceil_div(job.n, job.task_cols)))
    rows = min(max(rows, 32), distance_task_rows.value)
    job.task_rows = round_up(even_part(job.m, rows), DISTANCE_ROWS)


def measure(ndarray a not None, ndarray b not None, ndarray target not None, Metric metric):
    """Write the distances between the rows of a and of b. A target of one axis is condensed."""
    cdef Job job
    job.a = points_in(a)
    job.b = points_in(b)
    job.m = a.shape[0]
    job.n = b.shape[0]
    job.depth = a.shape[1]
    job.metric = metric
    job.is_condensed = target.ndim == 1
    job.target = <double*>target.data
    cdef ndarray norms_a, norms_b
    if metric == COSINE:
        norms_a = norms_of(a)
        norms_b = norms_a if b is a else norms_of(b)
        job.norms_a = <double*>norms_a.data
        job.norms_b = <double*>norms_b.data
    cdef double work = 6.0 * cnp.PyArray_SIZE(target) * (job.depth + 8)
    cdef int threads = threads_for(work, min_parallel_work.value)
    choose_tiles(&job, threads)
    cdef Py_ssize_t tiles = ceil_div(job.m, job.task_rows) * ceil_div(job.n, job.task_cols)
    cdef Status status
    with nogil:
        status = run_tasks(measure_tile, &job, tiles, threads)
    if status != OK:
        raise MemoryError
