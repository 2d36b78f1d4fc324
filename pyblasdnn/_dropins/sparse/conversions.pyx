"""Turns coordinates into compressed rows on the team. The attempt has checked every argument.

Each task counts the terms of each row in its own stretch of them. That gives it a place in every
row, so the terms of a row keep their order.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy
from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport BAD_ARGUMENT, OK, Status
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.bound_numpy import np

cnp.import_array()


cdef extern from * nogil:
    void __builtin_prefetch(const void*)

cdef enum:
    TERMS_AHEAD = 16

ctypedef fused Index:
    int32_t
    int64_t

cdef struct Job:
    const void* rows
    const void* columns
    const char* values
    void* starts
    void* new_columns
    char* new_values
    void* places  # for each task and row: first its count, and then where its next term goes
    Py_ssize_t row_count, terms, value_bytes, tasks
    bint has_long_indices


cdef inline Status count_rows(const Job* job, Py_ssize_t task, Index* all_places) noexcept nogil:
    cdef Index* counts = all_places + task * job.row_count
    cdef const Index* rows = <Index*>job.rows
    cdef Py_ssize_t term
    for term in range(job.terms * task // job.tasks, job.terms * (task + 1) // job.tasks):
        if <size_t>rows[term] >= <size_t>job.row_count:
            return BAD_ARGUMENT
        counts[rows[term]] += 1
    return OK


cdef inline void place_rows(const Job* job, Index* places) noexcept nogil:
    """Turn the counts into places, and write where each row starts."""
    cdef Index* starts = <Index*>job.starts
    cdef Index total = 0
    cdef Index count
    cdef Py_ssize_t row, task
    for row in range(job.row_count):
        starts[row] = total
        for task in range(job.tasks):
            count = places[task * job.row_count + row]
            places[task * job.row_count + row] = total
            total += count
    starts[job.row_count] = total


cdef inline void move_terms(
    const Job* shared, Py_ssize_t task, Index* all_places, Py_ssize_t value_bytes
) noexcept nogil:
    cdef Job job = shared[0]
    cdef Index* places = all_places + task * job.row_count
    cdef const Index* rows = <Index*>job.rows
    cdef Index* new_columns = <Index*>job.new_columns
    cdef Py_ssize_t stop = job.terms * (task + 1) // job.tasks
    cdef Py_ssize_t term, place
    for term in range(job.terms * task // job.tasks, stop):
        place = places[rows[min(term + TERMS_AHEAD, stop - 1)]]
        __builtin_prefetch(new_columns + place)
        __builtin_prefetch(job.new_values + place * value_bytes)
        place = places[rows[term]]
        places[rows[term]] = place + 1
        new_columns[place] = (<Index*>job.columns)[term]
        memcpy(job.new_values + place * value_bytes, job.values + term * value_bytes, value_bytes)


cdef inline void move_any_terms(const Job* job, Py_ssize_t task, Index* places) noexcept nogil:
    """Move a task's terms, by code in which the usual sizes of a value are constants."""
    if job.value_bytes == 8:
        move_terms(job, task, places, 8)
    elif job.value_bytes == 4:
        move_terms(job, task, places, 4)
    else:
        move_terms(job, task, places, 16)


cdef Status count_some(void* shared, Py_ssize_t task) noexcept nogil:
    cdef const Job* job = <Job*>shared
    if job.has_long_indices:
        return count_rows(job, task, <int64_t*>job.places)
    return count_rows(job, task, <int32_t*>job.places)


cdef Status move_some(void* shared, Py_ssize_t task) noexcept nogil:
    cdef const Job* job = <Job*>shared
    if job.has_long_indices:
        move_any_terms(job, task, <int64_t*>job.places)
    else:
        move_any_terms(job, task, <int32_t*>job.places)
    return OK


def compress(
    ndarray rows not None,
    ndarray columns not None,
    ndarray values not None,
    ndarray starts not None,
    ndarray new_columns not None,
    ndarray new_values not None,
    int threads,
):
    """Write the last three arrays from the first three. Values have 4, 8 or 16 bytes.

    Returns False, with nothing written, if a row is out of range.
    """
    cdef ndarray places = np.zeros((threads, len(starts) - 1), starts.dtype)
    cdef Job job = Job(
        rows=rows.data,
        columns=columns.data,
        values=values.data,
        starts=starts.data,
        new_columns=new_columns.data,
        new_values=new_values.data,
        places=places.data,
        row_count=len(starts) - 1,
        terms=len(rows),
        value_bytes=values.descr.itemsize,
        tasks=threads,
        has_long_indices=starts.descr.itemsize == 8,
    )
    cdef bint is_valid
    with nogil:
        is_valid = run_tasks(count_some, &job, threads, threads) == OK
        if is_valid:
            if job.has_long_indices:
                place_rows(&job, <int64_t*>job.places)
            else:
                place_rows(&job, <int32_t*>job.places)
            run_tasks(move_some, &job, threads, threads)
    return is_valid
