"""Requests to oneDNN, which `library.pyx` runs, or `absent.pyx` refuses."""

from libc.stdint cimport int64_t
from libc.string cimport memset

from pyblasdnn._runtime.operands cimport Block, Kind, Status


cdef enum:
    MAX_RANK = 12  # oneDNN's own limit
    MAX_SCALES = 16  # the most that its fast sum takes

cdef enum Operation:
    REORDER, CONCAT, SUM, MATMUL, CONVOLUTION, MAX_POOLING, MEAN_POOLING


# Strides are in items. Unused entries are zero, since plans are compared as bytes.
cdef struct Tensor:
    int ndim
    Kind kind
    int64_t shape[MAX_RANK]
    int64_t strides[MAX_RANK]
    const void* packed_layout  # if set, it stands in for the strides


# How a convolution or a pooling slides along each axis of space.
cdef struct Sliding:
    int64_t size[3]
    int64_t stride[3]
    int64_t gap[3]  # the dilation less 1
    int64_t before[3]
    int64_t after[3]


# With its tensors, of which the target comes first, this is the key of a plan.
cdef struct Request:
    Operation operation
    int tensor_count
    bint accepts_reference
    bint needs_integer_sums
    float scales[MAX_SCALES]
    Sliding sliding


cdef bint is_present

cdef bint has_instructions_for(Kind kind) noexcept nogil
cdef Status execute(const Request* request, const Tensor* tensors, char** data) noexcept nogil
cdef Status sgemm(
    const Block* item, char trans_a, int64_t lda, char trans_b, int64_t ldb, int64_t ldc
) noexcept nogil
cdef const void* preferred_layout(
    const Request* request, const Tensor* tensors, size_t* size
) noexcept nogil


cdef inline Request new_request(Operation operation, int tensor_count) noexcept nogil:
    cdef Request request
    memset(&request, 0, sizeof(Request))
    request.operation = operation
    request.tensor_count = tensor_count
    return request


cdef inline Tensor vector_tensor(Kind kind, int64_t length) noexcept nogil:
    cdef Tensor tensor
    memset(&tensor, 0, sizeof(Tensor))
    tensor.ndim = 1
    tensor.kind = kind
    tensor.shape[0] = length
    tensor.strides[0] = 1
    return tensor


cdef inline Tensor row_tensor(Kind kind, int64_t rows, int64_t cols, int64_t pitch) noexcept nogil:
    """A matrix with contiguous rows. oneDNN is misled by an odd stride on a lone row."""
    cdef Tensor tensor = vector_tensor(kind, rows)
    tensor.ndim = 2
    tensor.shape[1] = cols
    tensor.strides[1] = 1
    tensor.strides[0] = cols if rows == 1 else pitch
    return tensor
