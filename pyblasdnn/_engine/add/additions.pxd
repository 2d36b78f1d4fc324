"""Scaled sums of arrays."""

from pyblasdnn._runtime.operands cimport Call, Kind, Scalar, Status, View


# Arrays of the target's shape, whose kinds convert to `accumulator(target.kind)`.
cdef struct Addends:
    View* views  # may be repointed
    Py_ssize_t count
    const double* scales  # or NULL
    const double* imaginary_scales  # or NULL


cdef Status add_arrays(const View* target, Addends addends, Call* call) noexcept nogil
cdef int threads_to_add(const View* target, Py_ssize_t count) noexcept nogil


cdef Status axpy(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil
cdef void axpy_run(Kind kind, Py_ssize_t n, Scalar alpha, char* x, char* y) noexcept nogil
