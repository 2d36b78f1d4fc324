from pyblasdnn._runtime.operands cimport KIND_F32, Call, Kind, Scalar, Status, View, is_half


# Arrays of the target's shape, whose kinds convert to `accumulator(target.kind)`.
cdef struct Addends:
    View* views  # may be repointed
    Py_ssize_t count
    const double* scales  # or NULL
    const double* imaginary_scales  # or NULL


cdef Status add_arrays(const View* target, Addends addends, Call* call) noexcept nogil
cdef Status axpy(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil
cdef void axpy_run(Kind kind, Py_ssize_t n, double alpha, char* x, char* y) noexcept nogil


cdef inline Kind accumulator(Kind kind) noexcept nogil:
    return KIND_F32 if is_half(kind) else kind
