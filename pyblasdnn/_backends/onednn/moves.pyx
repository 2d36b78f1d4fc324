"""Concat and reorder on oneDNN.

Everything moves as bytes. Its typed moves change -0.0, denormals and signalling NaNs, and
crash on unaligned data.
"""

from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport MAX_RANK, Request, Tensor, new_request, row_tensor, vector_tensor
from pyblasdnn._runtime.operands cimport KIND_U8, MAX_DIMS, NO_MEMORY, OK, Call, Status
from pyblasdnn._runtime.scratch cimport temporary


cdef enum:
    MOST_CONCAT_INPUTS = 512  # above this, a concat is created but fails to execute
    LONGEST_SPAN = 1 << 30  # its kernels hold offsets in 32 bits


cdef Status reorder(
    char* target, const Py_ssize_t* target_strides, char* source, const Py_ssize_t* source_strides,
    const Py_ssize_t* shape, int ndim, int threads,
) noexcept nogil:
    """Copy bytes between positive strides, in halves until oneDNN can take them."""
    cdef Request request = new_request(library.REORDER, 2, threads)
    cdef Tensor tensors[2]
    cdef Py_ssize_t half[MAX_DIMS]
    cdef Py_ssize_t span, longest = 0, first
    cdef int axis, rank = 0, widest = 0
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
    cdef Status status = reorder(target, target_strides, source, source_strides, half, ndim, threads)
    half[widest] = shape[widest] - first
    return status or reorder(
        target + first * target_strides[widest], target_strides,
        source + first * source_strides[widest], source_strides, half, ndim, threads,
    )


cdef Status reorder_bands(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, bint to_parts, int threads
) noexcept nogil:
    """One reorder for each part, to or from its sub-memory of the whole."""
    cdef Status status = OK
    cdef Band target, source
    cdef Py_ssize_t i
    for i in range(count):
        target = whole
        source = parts[i]
        target.data += source.offset
        if to_parts:
            target, source = source, target
        status = status or reorder(
            target.data, [target.pitch, 1], source.data, [source.pitch, 1], [rows, parts[i].width],
            2, threads,
        )
    return status


cdef Status concat(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, int threads, Call* call
) noexcept nogil:
    """The whole and its parts are dense."""
    cdef Py_ssize_t i
    if count > MOST_CONCAT_INPUTS or rows * whole.width > LONGEST_SPAN:
        return reorder_bands(whole, parts, count, rows, False, threads)
    cdef Request request = new_request(library.CONCAT, count + 1, threads)
    cdef Tensor* tensors = <Tensor*>temporary(call, (count + 1) * (sizeof(Tensor) + sizeof(char*)))
    if tensors == NULL:
        return NO_MEMORY
    cdef char** data = <char**>(tensors + count + 1)
    tensors[0] = row_tensor(KIND_U8, rows, whole.width, whole.width)
    data[0] = whole.data
    for i in range(count):
        tensors[i + 1] = row_tensor(KIND_U8, rows, parts[i].width, parts[i].width)
        data[i + 1] = parts[i].data
    request.accepts_reference = True
    return library.execute(&request, tensors, data)
