# Concat and reorder on oneDNN.
#
# Everything moves as bytes. Its typed moves change -0.0, denormals and signalling NaNs, and
# crash on unaligned data.
#
# Part of routines.pyx. It uses:
# - from routines.pxd: Band

from libc.string cimport memcpy

from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport (
    MAX_RANK, Request, Tensor, new_request, row_tensor, vector_tensor,
)
from pyblasdnn._runtime.operands cimport (
    KIND_U8, MAX_DIMS, NO_MEMORY, OK, ONEDNN, Call, Status, ceil_div, new_call,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    MOST_CONCAT_INPUTS = 512  # above this, a concat is created but fails to execute
    LONGEST_SPAN = 1 << 30  # its kernels hold offsets in 32 bits


cdef struct Reorder:
    char* target
    const Py_ssize_t* target_strides
    char* source
    const Py_ssize_t* source_strides
    const Py_ssize_t* shape
    int ndim, cut_axis, pieces

cdef struct Concat:
    Band whole
    const Band* parts
    Py_ssize_t count, rows, task_rows


cdef Status reorder_alone(
    char* target, const Py_ssize_t* target_strides, char* source, const Py_ssize_t* source_strides,
    const Py_ssize_t* shape, int ndim,
) noexcept nogil:
    """Copy bytes between positive strides, in halves until oneDNN can take them."""
    cdef Request request = new_request(library.REORDER, 2)
    cdef Tensor tensors[2]
    cdef Py_ssize_t half[MAX_DIMS]
    cdef Py_ssize_t longest = 0
    cdef Py_ssize_t span, first
    cdef int rank = 0
    cdef int widest = 0
    cdef int axis
    cdef char** data = [target, source]
    tensors[0] = tensors[1] = vector_tensor(KIND_U8, 1)
    for axis in range(ndim):
        half[axis] = shape[axis]
        if shape[axis] == 1:
            continue
        span = (shape[axis] - 1) * max(target_strides[axis], source_strides[axis])
        if span > longest:
            longest = span
            widest = axis
        if rank < MAX_RANK:
            tensors[0].shape[rank] = tensors[1].shape[rank] = shape[axis]
            tensors[0].strides[rank] = target_strides[axis]
            tensors[1].strides[rank] = source_strides[axis]
        rank += 1
    if rank <= MAX_RANK and longest <= LONGEST_SPAN:
        tensors[0].ndim = tensors[1].ndim = max(rank, 1)
        request.accepts_reference = True
        return library.execute(&request, tensors, data)

    first = half[widest] = shape[widest] // 2
    cdef Status status = reorder_alone(target, target_strides, source, source_strides, half, ndim)
    half[widest] = shape[widest] - first
    if status != OK:
        return status
    return reorder_alone(
        target + first * target_strides[widest], target_strides,
        source + first * source_strides[widest], source_strides, half, ndim,
    )


cdef Status reorder_piece(void* shared, Py_ssize_t index) noexcept nogil:
    """Copy one thread's share of the axis that is cut."""
    cdef const Reorder* job = <Reorder*>shared
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef Py_ssize_t length = job.shape[job.cut_axis]
    cdef Py_ssize_t first = length * index // job.pieces
    memcpy(shape, job.shape, job.ndim * sizeof(Py_ssize_t))
    shape[job.cut_axis] = length * (index + 1) // job.pieces - first
    return reorder_alone(
        job.target + first * job.target_strides[job.cut_axis], job.target_strides,
        job.source + first * job.source_strides[job.cut_axis], job.source_strides, shape, job.ndim,
    )


cdef Status reorder(
    char* target, const Py_ssize_t* target_strides, char* source, const Py_ssize_t* source_strides,
    const Py_ssize_t* shape, int ndim, int threads,
) noexcept nogil:
    """Copy bytes on the team, shared out along the outermost axis that is long enough."""
    cdef int axis = 0
    while axis < ndim - 1 and shape[axis] < threads:
        axis += 1
    cdef Reorder job = Reorder(
        target, target_strides, source, source_strides, shape, ndim, axis, min(threads, shape[axis])
    )
    return run_tasks(reorder_piece, &job, job.pieces, threads)


cdef Status reorder_bands(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, bint to_parts, int threads
) noexcept nogil:
    """Run one reorder for each part, to or from its sub-memory of the whole."""
    cdef Status status = OK
    cdef Band inside, target, source
    cdef Py_ssize_t i
    for i in range(count):
        inside = whole
        inside.data += parts[i].offset
        target = parts[i] if to_parts else inside
        source = inside if to_parts else parts[i]
        status = status or reorder(
            target.data, [target.pitch, 1], source.data, [source.pitch, 1], [rows, parts[i].width],
            2, threads,
        )
    return status


cdef Status concat_rows(void* shared, Py_ssize_t index) noexcept nogil:
    """Run oneDNN's concat on one task's rows."""
    cdef const Concat* job = <Concat*>shared
    cdef Py_ssize_t top = index * job.task_rows
    cdef Py_ssize_t rows = min(job.task_rows, job.rows - top)
    cdef Py_ssize_t i
    cdef Call call = new_call(ONEDNN)
    cdef Request request = new_request(library.CONCAT, job.count + 1)
    cdef Tensor* tensors = <Tensor*>temporary(
        &call, (job.count + 1) * (sizeof(Tensor) + sizeof(char*))
    )
    cdef Band band
    if tensors == NULL:
        return NO_MEMORY
    cdef char** data = <char**>(tensors + job.count + 1)
    for i in range(job.count + 1):
        band = job.parts[i - 1] if i else job.whole
        tensors[i] = row_tensor(KIND_U8, rows, band.width, band.width)
        data[i] = band.data + top * band.width
    request.accepts_reference = True
    return release(&call, library.execute(&request, tensors, data))


cdef bint suits_concat(Band whole, Py_ssize_t count, Py_ssize_t rows, int threads) noexcept nogil:
    """Whether oneDNN's concat can take it. Threads share one by rows, and a reorder in any way."""
    return count <= MOST_CONCAT_INPUTS and rows * whole.width <= LONGEST_SPAN and rows >= threads


cdef Status concat(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, int threads
) noexcept nogil:
    """Join dense parts into a dense whole, on the team."""
    cdef Concat job = Concat(whole, parts, count, rows, ceil_div(rows, threads))
    return run_tasks(concat_rows, &job, ceil_div(rows, job.task_rows), threads)
