from pyblasdnn._backends.native.kernels cimport Reducer
from pyblasdnn._runtime.operands cimport Call, Kind, Status


# Reduces the middle axis of (outer, length, inner), into (outer, inner) with contiguous rows.
cdef struct Reduction:
    Reducer reducer
    char* source
    Kind kind
    Py_ssize_t outer, length, inner
    Py_ssize_t outer_stride, length_stride, inner_stride
    char* target
    Py_ssize_t target_stride
    Kind total  # float32, float64 or int64 for a sum, and the source's kind otherwise
    double divisor


cdef Status reduce_one_axis(Reduction job, Call* call) noexcept nogil
