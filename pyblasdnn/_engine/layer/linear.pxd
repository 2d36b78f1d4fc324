from pyblasdnn._runtime.operands cimport Call, Epilogue, Kind, Matrix, Status


# A k x n matrix, packed in oneDNN's layout or in our panels.
cdef struct Weights:
    char* data
    Kind kind
    Py_ssize_t k, n
    const void* layout


cdef size_t plan_weights(Weights* weights) noexcept nogil
cdef Status repack(const Weights* weights, Matrix plain, bint to_plain) noexcept nogil
cdef Status apply(
    const Weights* weights, Matrix x, Matrix y, Py_ssize_t rows, Epilogue epilogue, Call* call
) noexcept nogil
