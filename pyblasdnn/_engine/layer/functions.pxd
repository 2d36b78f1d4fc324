from pyblasdnn._backends.onednn.library cimport Operation
from pyblasdnn._runtime.operands cimport Call, Status


# A function of each row of a dense float32 matrix. The target is the source, or apart from it.
cdef struct RowFunction:
    Operation operation
    float* target
    const float* source
    Py_ssize_t rows, cols
    const float* weight  # this and the next two are for LAYER_NORM
    const float* bias
    float eps


cdef Status apply_to_rows(const RowFunction* function, Call* call) noexcept nogil
