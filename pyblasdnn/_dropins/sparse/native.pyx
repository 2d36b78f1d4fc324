"""Runs a sparse product on the team. The attempts have checked every argument."""

cimport numpy as cnp
from libc.stdint cimport UINT64_MAX, int32_t, int64_t
from numpy cimport ndarray

from pyblasdnn._backends.native.exact cimport Sparse, Survey, exact
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._ops.arrays cimport kind_of
from pyblasdnn._runtime.operands cimport OK, Kind, Status, ceil_div, is_complex, part_kind, size_of
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

cnp.import_array()

include "_dropins.sparse.tuned.pxi"


cdef extern from "pyblasdnn/_runtime/pages.h" nogil:
    void touch_pages(char* start, size_t size)

cdef enum:
    TERM_WORK = 32  # reaching a term takes as long as this many multiply-adds
    PAGE_BYTES = 4096
    SAMPLES_PER_PAGE = 8
    MOST_SAMPLED_PAGES = 509  # a prime, so as not to fall in step with a period of the matrix
    TASK_BYTES = 256 << 10  # of the result, which stays in cache between our looks at it

cdef struct Job:
    Sparse product
    Kind kind
    Py_ssize_t rows, tasks
    bint had_values, has_nan


cdef inline Py_ssize_t effort_before(const Job* job, Py_ssize_t row) noexcept nogil:
    cdef const void* starts = job.product.starts
    if job.product.is_by_columns:
        return row
    return 2 * row + ((<int64_t*>starts)[row] if job.product.has_long_indices else (<int32_t*>starts)[row])


cdef Py_ssize_t first_row(const Job* job, Py_ssize_t task) noexcept nogil:
    """Tasks have about as many terms each."""
    cdef Py_ssize_t low = 0, high = job.rows, middle
    cdef double wanted = <double>effort_before(job, job.rows) * task / job.tasks
    while low < high and task < job.tasks:
        middle = (low + high) // 2
        if effort_before(job, middle) < wanted:
            low = middle + 1
        else:
            high = middle
    return high


cdef Survey look_at(const Job* job, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef Survey found = Survey(0, 0, UINT64_MAX, False)
    exact().survey[<int>part_kind(job.kind)](
        &found, <char*>job.product.target + first * job.product.cols * size_of(job.kind),
        (stop - first) * job.product.cols * (1 + is_complex(job.kind)),
    )
    return found


cdef Status multiply_rows(void* shared, Py_ssize_t index) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = first_row(job, index), stop = first_row(job, index + 1)
    cdef Py_ssize_t row_bytes = job.product.cols * size_of(job.kind)
    touch_pages(<char*>job.product.target + first * row_bytes, (stop - first) * row_bytes)
    cdef Survey found = look_at(job, first, stop)
    if found.largest or found.nans_or or found.has_negative_zero:
        job.had_values = True
    exact().multiply_sparse[<int>job.kind](&job.product, first, stop)
    if look_at(job, first, stop).nans_or:
        job.has_nan = True
    return OK


cdef inline Py_ssize_t index_at(ndarray indices, Py_ssize_t place) noexcept:
    if cnp.PyArray_ITEMSIZE(indices) == 8:
        return (<int64_t*>indices.data)[place]
    return (<int32_t*>indices.data)[place]


def share_of_pages_written(
    bint is_by_columns, Py_ssize_t rows, Py_ssize_t row_bytes, ndarray starts not None, ndarray indices not None
):
    """About how many of the result's pages have a row with any terms. Zeros that nobody touches take no memory."""
    cdef Py_ssize_t page_rows = max(1, PAGE_BYTES // row_bytes), pages = ceil_div(rows, page_rows), written = 0
    cdef Py_ssize_t page, sample, samples, term = 0, terms = index_at(starts, starts.shape[0] - 1)
    if not is_by_columns:
        samples = min(pages, <Py_ssize_t>MOST_SAMPLED_PAGES)
        for sample in range(samples):
            page = sample * pages // samples
            written += index_at(starts, min((page + 1) * page_rows, rows)) > index_at(starts, page * page_rows)
        return <double>written / samples
    cdef bytearray is_written = bytearray(pages)
    cdef Py_ssize_t step = terms // (SAMPLES_PER_PAGE * pages) | 1
    while term < terms and written < pages:
        page = index_at(indices, term) // page_rows
        if 0 <= page < pages and not is_written[page]:
            is_written[page] = 1
            written += 1
        term += step
    return <double>written / pages


def multiply(
    op, bint is_by_columns, Py_ssize_t cols, ndarray starts not None, ndarray indices not None, ndarray values not None,
    ndarray source not None, ndarray target not None, are_nans_right,
):
    """Adds to the target. If that held zeros and now has NaNs that `are_nans_right` doubts, it returns False."""
    cdef double started = start_time()
    cdef Job job
    job.kind, job.rows, job.had_values, job.has_nan = kind_of(values), target.shape[0] // cols, False, False
    job.product = Sparse(
        starts.data, indices.data, values.data, source.data, target.data, cols, starts.shape[0] - 1,
        cnp.PyArray_ITEMSIZE(starts) == 8, is_by_columns,
    )
    cdef Py_ssize_t row_bytes = cols * size_of(job.kind)
    cdef int threads = threads_for(
        <double>(values.shape[0] + job.rows) * (TERM_WORK + row_bytes), tuned.min_parallel_work
    )
    job.tasks = (
        min(threads, row_bytes // 16 + 1) if is_by_columns else max(4 * threads, job.rows * row_bytes // TASK_BYTES)
    )
    with nogil:
        run_tasks(multiply_rows, &job, job.tasks, threads)
    if job.has_nan and not job.had_values and not are_nans_right():
        return False
    if open_traces:
        record(op, "native", "sparse_rows", 0, "each row's terms in order, in vectors", values.descr, started)
    return True
