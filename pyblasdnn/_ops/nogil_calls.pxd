from pyblasdnn._runtime.operands cimport Matrix, Scalar, Status, View


cdef enum Gathering:
    SUM, CONCAT, SPLIT


# `count` matrices of rows x cols, after any transposition.
cdef struct Stack:
    Matrix matrix
    Py_ssize_t count, rows, cols
    bint valid


cdef Stack stack_of(const View* view, int transposition) noexcept nogil
cdef Status multiply(Scalar alpha, Stack a, Stack b, Scalar beta, Stack c) noexcept nogil
cdef Status axpy(Scalar alpha, Stack x, Stack y) noexcept nogil
cdef Status gather(
    Gathering gathering, const View* whole, View* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil
