from pyblasdnn._runtime.operands cimport Call, Kind, Status


# Sums over the middle axis of (outer, length, inner), into a dense (outer, inner).
cdef struct Reduction:
    char* source
    Kind kind
    Py_ssize_t outer, length, inner
    Py_ssize_t outer_stride, length_stride, inner_stride
    char* target
    Kind total  # float32, float64 or int64
    double divisor


cdef Status reduce(Reduction job, Call* call) noexcept nogil
