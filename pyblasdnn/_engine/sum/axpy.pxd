from pyblasdnn._runtime.operands cimport Call, Kind, Scalar, Status, View

cdef Status axpy(Scalar alpha, const View* x, const View* y, Call* call) noexcept nogil
cdef void axpy_run(Kind kind, Py_ssize_t n, Scalar alpha, char* x, char* y) noexcept nogil
