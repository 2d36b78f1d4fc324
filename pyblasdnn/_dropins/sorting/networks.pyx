"""Puts short lines through a network of exchanges, one in each lane.

They hold no NaN and no -0.0.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t
from libc.string cimport memset
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport STRIP_BYTES, copy_matrix, ordering
from pyblasdnn._backends.native.order cimport ordered_as
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.lines cimport Group, Lines, end_with_a_long_axis, for_each_group, lines_along
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY, OK, Kind, Matrix, Status, View, dense_matrix, matrix_at, size_of,
)
from pyblasdnn._runtime.scratch cimport thread_scratch

from pyblasdnn._engine import tuned

cnp.import_array()

cdef Tuned min_parallel_work = tuned.min_parallel_work


cdef struct Job:
    View lines
    Kind compute
    Py_ssize_t length, step, exchanges
    const int32_t* pairs


cdef Status exchange_group(void* shared, const Group* group) noexcept nogil:
    """Stage a strip of lines as the network's wires, run it, and copy them back."""
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t lanes = STRIP_BYTES // size_of(job.compute)
    cdef Matrix wires = dense_matrix(thread_scratch(), lanes, job.compute)
    cdef Matrix lines = matrix_at(
        job.lines.data + group.first.source, job.step, group.step.source, job.lines.kind
    )
    if wires.data == NULL:
        return NO_MEMORY
    if group.count < lanes:
        memset(wires.data, 0, job.length * STRIP_BYTES)
    copy_matrix(wires, lines, job.length, group.count)
    ordering(job.compute).exchange(wires.data, job.pairs, job.exchanges)
    copy_matrix(lines, wires, job.length, group.count)
    return OK


def exchange(ndarray a not None, int axis, ndarray pairs not None):
    """Apply the exchanges to each line along an axis, in place."""
    cdef View view = view_of(a)
    cdef Job job = Job(
        view,
        ordered_as(view.kind),
        a.shape[axis],
        a.strides[axis],
        pairs.shape[0],
        <int32_t*>pairs.data,
    )
    cdef Lines lines
    cdef Status status
    lines_along(&lines, &view, &view, axis)
    end_with_a_long_axis(&lines, STRIP_BYTES // size_of(job.compute))
    # A third of the true work: the lines are sorted in place, and so must first move to the other
    # cores.
    cdef int threads = threads_for(
        lines.count * (16.0 * job.length + 3 * job.exchanges), min_parallel_work.value
    )
    with nogil:
        status = for_each_group(
            &lines, STRIP_BYTES // size_of(job.compute), exchange_group, &job, threads
        )
    if status != OK:
        raise MemoryError
