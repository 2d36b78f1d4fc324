"""What `library` is in a build without oneDNN: it refuses everything."""

from libc.stdint cimport int64_t

from pyblasdnn._backends.onednn.library cimport Request, Tensor
from pyblasdnn._runtime.operands cimport UNSUPPORTED, Block, Kind, Status

VERSION = None

cdef bint is_present = False


cdef bint has_instructions_for(Kind _kind) noexcept nogil:
    return False


cdef Status execute(const Request* _request, const Tensor* _tensors, char** _data) noexcept nogil:
    return UNSUPPORTED


cdef Status sgemm(
    const Block* _item, char _trans_a, int64_t _lda, char _trans_b, int64_t _ldb, int64_t _ldc,
) noexcept nogil:
    return UNSUPPORTED


cdef const void* preferred_layout(
    const Request* _request, const Tensor* _tensors, size_t* _size
) noexcept nogil:
    return NULL


def plan_counts():
    return 0, 0
