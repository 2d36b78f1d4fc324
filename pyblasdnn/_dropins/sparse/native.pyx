"""Runs a sparse product on the team. The attempts have checked every argument."""

cimport numpy as cnp
from libc.stdint cimport UINT64_MAX, int32_t, int64_t
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport ordering, simd
from pyblasdnn._backends.native.order cimport SpecialValues
from pyblasdnn._backends.native.sparse cimport Sparse
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport kind_of
from pyblasdnn._runtime.operands cimport OK, Kind, Status, ceil_div, is_complex, part_kind, size_of
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._system.memory cimport touch_pages

from pyblasdnn._engine import tuned

cnp.import_array()

cdef Tuned min_parallel_work = tuned.min_parallel_work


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
    """The work of the rows before this one, in terms. A CSC matrix's rows count alike."""
    cdef const void* starts = job.product.starts
    if job.product.is_by_columns:
        return row
    if job.product.has_long_indices:
        return 2 * row + (<int64_t*>starts)[row]
    return 2 * row + (<int32_t*>starts)[row]


cdef Py_ssize_t first_row(const Job* job, Py_ssize_t task) noexcept nogil:
    """The first row of a task, by bisection. Tasks have about as many terms each."""
    cdef Py_ssize_t low = 0
    cdef Py_ssize_t high = job.rows
    cdef Py_ssize_t middle
    cdef double wanted = <double>effort_before(job, job.rows) * task / job.tasks
    while low < high and task < job.tasks:
        middle = (low + high) // 2
        if effort_before(job, middle) < wanted:
            low = middle + 1
        else:
            high = middle
    return high


cdef SpecialValues look_at(const Job* job, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """Search some rows of the target."""
    cdef SpecialValues found = SpecialValues(0, 0, UINT64_MAX, False)
    ordering(part_kind(job.kind)).find_special_values(
        &found, <char*>job.product.target + first * job.product.cols * size_of(job.kind),
        (stop - first) * job.product.cols * (1 + is_complex(job.kind)),
    )
    return found


cdef Status multiply_rows(void* shared, Py_ssize_t index) noexcept nogil:
    """Compute one task's rows, and note what they held before and after."""
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = first_row(job, index)
    cdef Py_ssize_t stop = first_row(job, index + 1)
    cdef Py_ssize_t row_bytes = job.product.cols * size_of(job.kind)
    touch_pages(<char*>job.product.target + first * row_bytes, (stop - first) * row_bytes)
    cdef SpecialValues found = look_at(job, first, stop)
    if found.largest or found.nans_or or found.has_negative_zero:
        job.had_values = True
    simd.sparse[<int>job.kind].multiply(&job.product, first, stop)
    if look_at(job, first, stop).nans_or:
        job.has_nan = True
    return OK


cdef inline Py_ssize_t index_at(ndarray indices, Py_ssize_t place) noexcept:
    if cnp.PyArray_ITEMSIZE(indices) == 8:
        return (<int64_t*>indices.data)[place]
    return (<int32_t*>indices.data)[place]


def share_of_pages_written(
    bint is_by_columns,
    Py_ssize_t rows,
    Py_ssize_t row_bytes,
    ndarray starts not None,
    ndarray indices not None,
):
    """Estimate the share of the result's pages that have a row with any terms.

    Zeros that nobody touches take no memory.
    """
    cdef Py_ssize_t page_rows = max(1, PAGE_BYTES // row_bytes)
    cdef Py_ssize_t pages = ceil_div(rows, page_rows)
    cdef Py_ssize_t written = 0
    cdef Py_ssize_t term = 0
    cdef Py_ssize_t terms = index_at(starts, starts.shape[0] - 1)
    cdef Py_ssize_t page, sample, samples
    if not is_by_columns:
        samples = min(pages, <Py_ssize_t>MOST_SAMPLED_PAGES)
        for sample in range(samples):
            page = sample * pages // samples
            written += (
                index_at(starts, min((page + 1) * page_rows, rows))
                > index_at(starts, page * page_rows)
            )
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
    bint is_by_columns,
    Py_ssize_t cols,
    ndarray starts not None,
    ndarray indices not None,
    ndarray values not None,
    ndarray source not None,
    ndarray target not None,
):
    """Add the product to the target. Returns whether that held only zeros, and now has a NaN."""
    cdef Job job
    cdef bint has_long_indices = cnp.PyArray_ITEMSIZE(starts) == 8
    job.product = Sparse(
        starts.data,
        indices.data,
        values.data,
        source.data,
        target.data,
        cols,
        starts.shape[0] - 1,
        has_long_indices,
        is_by_columns,
    )
    job.kind = kind_of(values)
    job.rows = target.shape[0] // cols
    job.had_values = False
    job.has_nan = False
    cdef Py_ssize_t row_bytes = cols * size_of(job.kind)
    cdef double work = <double>(values.shape[0] + job.rows) * (TERM_WORK + row_bytes)
    cdef int threads = threads_for(work, min_parallel_work.value)
    if is_by_columns:
        job.tasks = min(threads, row_bytes // 16 + 1)  # each reads all the indices
    else:
        job.tasks = max(4 * threads, job.rows * row_bytes // TASK_BYTES)
    with nogil:
        run_tasks(multiply_rows, &job, job.tasks, threads)
    return job.has_nan and not job.had_values
