from pyblasdnn._runtime.operands cimport Backend, Kind, Scalar, Status, View


cdef enum Gathering:
    SUM, CONCAT, SPLIT


# An operand as (count, rows, cols), before any transposition. It holds its own shape and strides.
cdef struct Stack:
    char* data
    Kind kind
    Py_ssize_t shape[3]
    Py_ssize_t strides[3]
    int transposition
    bint valid


cdef Stack stack_of(const View* view, int transposition) noexcept nogil
cdef Status multiply(Backend backend, Scalar alpha, Stack a, Stack b, Scalar beta, Stack c) noexcept nogil
cdef Status axpy(Backend backend, Scalar alpha, Stack x, Stack y) noexcept nogil
cdef Status gather(
    Backend backend, Gathering gathering, const View* whole, View* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil
