"""Runs upfirdn. A line is cut into blocks after which its phases repeat, and each lane takes one.

Output r is the sum, in order, of phase (r * down) % up of the weights, times the inputs that end at
(r * down) // up.

Matches scipy/signal/_upfirdn_apply.pyx:_apply_impl
"""

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._backends.native.filters cimport CONSTANT, WEIGHED, FilterKernels, Taps
from pyblasdnn._backends.native.kernels cimport STRIP_BYTES, copy_matrix, simd
from pyblasdnn._cython.frames cimport ITEM_WORK
from pyblasdnn._dropins.filters.staging cimport stage_rows
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.lines cimport Cursor, Lines, Place, lines_along, seek
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY, OK, Kind, Matrix, Status, View, ceil_div, corner, dense_matrix, item_count,
    matrix_at, size_of,
)
from pyblasdnn._runtime.scratch cimport thread_scratch
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._engine import tuned

cnp.import_array()

cdef Tuned min_parallel_work = tuned.min_parallel_work


cdef struct Resampling:
    View source, target
    Lines lines
    Place along
    Py_ssize_t inputs, outputs  # in a line
    Py_ssize_t up, down
    Py_ssize_t advance, period  # a block moves on by `advance` inputs, and has `period` outputs
    Py_ssize_t lanes  # blocks in a chunk
    Py_ssize_t chunks  # in a line
    Taps taps


cdef void stage_blocks(
    const Resampling* job, Matrix staged, char* spare, char* line, Py_ssize_t chunk
) noexcept nogil:
    """Copy the inputs of a chunk's blocks into the columns of `staged`."""
    cdef Kind kind = job.source.kind
    cdef Py_ssize_t history = job.taps.count - 1
    cdef Py_ssize_t first = chunk * job.lanes * job.advance - history
    cdef Py_ssize_t span = job.lanes * job.advance + history
    cdef Py_ssize_t step = job.along.source
    cdef double zero = 0
    if first < 0 or first + span > job.inputs:
        # The chunk reaches beyond the line, so a copy of it is padded with zeros.
        stage_rows(
            dense_matrix(spare, 1, kind),
            matrix_at(line, step, size_of(kind), kind),
            first,
            span,
            job.inputs,
            1,
            CONSTANT,
            <char*>&zero,
        )
        line = spare
        step = size_of(kind)
        first = 0
    cdef Matrix blocks = matrix_at(line + first * step, step, job.advance * step, kind)
    copy_matrix(staged, blocks, job.advance + history, job.lanes)


cdef void store_blocks(
    const Resampling* job, Matrix results, char* line, Py_ssize_t chunk
) noexcept nogil:
    """Copy a chunk's results into a line of the target, as far as that reaches."""
    cdef Py_ssize_t step = job.along.target
    cdef Py_ssize_t first = chunk * job.lanes * job.period
    cdef Py_ssize_t whole = min(job.lanes, (job.outputs - first) // job.period)
    cdef Py_ssize_t rest = (job.outputs - first) % job.period
    cdef Matrix target = matrix_at(line + first * step, step, job.period * step, results.kind)
    if whole:
        copy_matrix(target, results, job.period, whole)
    if whole < job.lanes and rest:
        copy_matrix(corner(target, 0, whole), corner(results, 0, whole), rest, 1)


cdef Status resample_chunk(void* shared, Py_ssize_t index) noexcept nogil:
    """Compute one chunk of one line."""
    cdef const Resampling* job = <Resampling*>shared
    cdef Matrix staged = dense_matrix(thread_scratch(), job.lanes, job.source.kind)
    if staged.data == NULL:
        return NO_MEMORY
    cdef Matrix results = corner(staged, job.advance + job.taps.count - 1, 0)
    cdef char* spare = corner(results, job.period, 0).data
    cdef Py_ssize_t chunk = index % job.chunks
    cdef Cursor cursor
    seek(&cursor, &job.lines, index // job.chunks)
    stage_blocks(job, staged, spare, job.source.data + cursor.place.source, chunk)

    cdef const FilterKernels* kernels = &simd.filters[<int>job.source.kind]
    cdef Taps taps = job.taps
    cdef char* inputs
    cdef Py_ssize_t r
    for r in range(job.period):
        taps.weights = job.taps.weights + r * job.down % job.up * taps.count
        inputs = corner(staged, r * job.down // job.up, 0).data
        kernels.combine(corner(results, r, 0).data, inputs, STRIP_BYTES, &taps, NULL)
    store_blocks(job, results, job.target.data + cursor.place.target, chunk)
    return OK


def resample(
    ndarray source not None,
    ndarray target not None,
    int axis,
    ndarray weights not None,
    Py_ssize_t up,
    Py_ssize_t down,
    Py_ssize_t advance,
    ndarray offsets not None,
):
    """Resample each line along an axis.

    The weights are float64, phase after phase. The offsets are a strip apart, one for each weight
    of a phase.
    """
    cdef Resampling job
    job.source = view_of(source)
    job.target = view_of(target)
    job.along = Place(job.source.strides[axis], job.target.strides[axis])
    job.inputs = job.source.shape[axis]
    job.outputs = job.target.shape[axis]
    job.up = up
    job.down = down
    job.advance = advance
    job.period = advance * up // down
    job.lanes = STRIP_BYTES // job.source.itemsize
    job.chunks = ceil_div(job.outputs, job.lanes * job.period)
    job.taps = Taps(
        WEIGHED,
        offsets.shape[0],
        0,
        <Py_ssize_t*>offsets.data,
        <double*>weights.data,
        0,
        NULL,
        0,
        0,
    )
    lines_along(&job.lines, &job.source, &job.target, axis)

    cdef double work = (ITEM_WORK + 2.0 * job.taps.count) * item_count(&job.target)
    cdef int threads = threads_for(work, min_parallel_work.value)
    cdef Status status
    with nogil:
        status = run_tasks(resample_chunk, &job, job.lines.count * job.chunks, threads)
    if status != OK:
        raise MemoryError
