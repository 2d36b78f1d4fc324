"""What a family needs in order to serve the inner loop of a generalised ufunc."""

cimport cython

from pyblasdnn._runtime.operands cimport Call, Kind

ctypedef void (*InnerLoop)(char**, const Py_ssize_t*, const Py_ssize_t*, void*) noexcept nogil

# `sizes` is the count of the batch, then each core dimension. `steps` has every operand's batch
# stride, then the core strides of each.
cdef struct LoopCall:
    char** data
    const Py_ssize_t* sizes
    const Py_ssize_t* steps
    void* extra
    InnerLoop original
    Kind kind
    int variant

# NumPy may call it without the GIL.
ctypedef void (*ServeLoop)(const LoopCall*) noexcept nogil


@cython.final
cdef class LoopServer:
    cdef ServeLoop serve
    cdef int variant


cdef LoopServer loop_server(ServeLoop serve, int variant)
cdef void record_from_loop(
    const char* op, Kind kind, const Call* call, const char* declined, double started
) noexcept nogil
