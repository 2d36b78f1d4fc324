from pyblasdnn._runtime.operands cimport Status, View

cdef Status sum_in_groups(
    const View* target, const View* sources, const double* scales, Py_ssize_t count, int threads
) noexcept nogil
