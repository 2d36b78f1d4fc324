"""Puts short lines through a network of exchanges, one in each lane. They hold no NaN and no -0.0."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.exact cimport STRIP_BYTES
from pyblasdnn._backends.native.items cimport ordered_as, ordering
from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._dropins.interceptor cimport (
    SizeTest, Sizing, axis_among, item_bytes, items_in, length_along, rank_of, size_test, stride_along,
)
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.lines cimport Group, Lines, end_with_a_long_axis, for_each_group, lines_along
from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._runtime.operands cimport NO_MEMORY, OK, Kind, Matrix, Status, View, dense_matrix, matrix_at, size_of
from pyblasdnn._runtime.scratch cimport thread_scratch

cnp.import_array()

include "_dropins.sorting.tuned.pxi"


cdef struct Job:
    View lines
    Kind compute
    Py_ssize_t length, step, exchanges
    const int32_t* pairs


cdef Status exchange_group(void* shared, const Group* group) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t lanes = STRIP_BYTES // size_of(job.compute)
    cdef Matrix wires = dense_matrix(thread_scratch(), lanes, job.compute)
    cdef Matrix lines = matrix_at(job.lines.data + group.first.source, job.step, group.step.source, job.lines.kind)
    if wires.data == NULL:
        return NO_MEMORY
    if group.count < lanes:
        memset(wires.data, 0, job.length * STRIP_BYTES)
    copy_matrix(wires, lines, job.length, group.count)
    ordering(job.compute).exchange(wires.data, job.pairs, job.exchanges)
    copy_matrix(lines, wires, job.length, group.count)
    return OK


def exchange(ndarray a not None, int axis, ndarray pairs not None):
    cdef View view = view_of(a)
    cdef Job job = Job(
        view, ordered_as(view.kind), a.shape[axis], a.strides[axis], pairs.shape[0], <int32_t*>pairs.data
    )
    cdef Lines lines
    cdef Status status
    lines_along(&lines, &view, &view, axis)
    end_with_a_long_axis(&lines, STRIP_BYTES // size_of(job.compute))
    # A third of the true work: the lines are sorted in place, and so must first move to the other cores.
    cdef int threads = threads_for(lines.count * (16.0 * job.length + 3 * job.exchanges), tuned.min_parallel_work)
    with nogil:
        status = for_each_group(&lines, STRIP_BYTES // size_of(job.compute), exchange_group, &job, threads)
    if status != OK:
        raise MemoryError


include "sizes.pxi"
