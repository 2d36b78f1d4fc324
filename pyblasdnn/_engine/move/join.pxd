from pyblasdnn._runtime.operands cimport Call, Status, View


# These may repoint the views in `parts`. The parts tile the whole along the axis.
cdef Status concat(const View* whole, View* parts, Py_ssize_t count, int axis, Call* call) noexcept nogil
cdef Status split(const View* whole, View* parts, Py_ssize_t count, int axis, Call* call) noexcept nogil
