# A vector or a matrix as the caller holds it. Each public form of a routine turns its arguments
# into these.
#
# The makers here also find out whether BLAS can take the array as it lies. They are inlined into
# the public forms, where the dtype and often the layout are constants, so most of that work is done
# by the compiler.

from pyblasdnn._runtime.operands cimport KIND_C64, KIND_F32, Kind, Matrix, matrix_at, size_of
from pyblasdnn.cython_api cimport COL_MAJOR, ROW_MAJOR, Order


# A vector has one column. Strides are in bytes. A negative size marks a bad argument.
cdef struct Array:
    char* data
    Py_ssize_t rows, cols
    Py_ssize_t row_stride, col_stride
    # An *ordinary* array is one that BLAS can take as it lies. For any other, `end` is NULL.
    char* end  # of the last item
    # The items from row to row if it lies by rows, and else from column to column.
    Py_ssize_t leading
    bint by_rows
    Kind kind

# The rows that LU exchanged, counted from 1.
cdef struct Pivots:
    int* rows
    Py_ssize_t length

# Matrices that lie `stride` bytes apart.
cdef struct Stack:
    Array first
    Py_ssize_t count, stride


cdef inline bint is_ordinary(const Array* x) noexcept nogil:
    return x.end != NULL


cdef inline Array unexamined(
    Kind kind,
    const void* data,
    Py_ssize_t rows,
    Py_ssize_t cols,
    Py_ssize_t row_stride,
    Py_ssize_t col_stride,
) noexcept nogil:
    """An array that does not count as ordinary."""
    return Array(<char*>data, rows, cols, row_stride, col_stride, NULL, 0, False, kind)


cdef inline void examine(
    Array* x, bint by_rows, size_t lines, size_t stride, size_t length
) noexcept nogil:
    """Mark an array of contiguous lines as ordinary, if it is aligned, forwards and small."""
    cdef size_t size = size_of(x.kind)
    cdef size_t alignment = 4 if x.kind == KIND_F32 or x.kind == KIND_C64 else 8
    cdef size_t span = (lines - 1) * stride + length * size
    cdef size_t excess = ((lines - 1) | (length - 1) | stride | span) >> 31
    cdef size_t remainders = stride % size | <size_t>x.data % alignment
    if excess | remainders == 0 and stride >= length * size and x.data != NULL:
        x.end = x.data + span
        x.leading = stride // size
        x.by_rows = by_rows


cdef inline Array vector_at(
    Kind kind, const void* data, Py_ssize_t n, Py_ssize_t stride
) noexcept nogil:
    cdef Array x = unexamined(kind, data, n, 1, stride, size_of(kind))
    examine(&x, True, n, stride, 1)
    return x


cdef inline Array strided_vector(
    Kind kind, const void* data, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    """The items of a memoryview of one axis."""
    return vector_at(kind, data, shape[0], strides[0])


cdef inline Array strided_matrix(
    Kind kind, const void* data, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    """The items of a memoryview of two axes."""
    cdef Py_ssize_t size = size_of(kind)
    cdef Array x = unexamined(kind, data, shape[0], shape[1], strides[0], strides[1])
    if x.cols == 1 and x.row_stride == size:  # as LAPACK wants its right-hand side
        examine(&x, False, 1, <size_t>x.rows * size, x.rows)
    elif x.col_stride == size:
        examine(&x, True, x.rows, x.row_stride, x.cols)
    elif x.row_stride == size:
        examine(&x, False, x.cols, x.col_stride, x.rows)
    return x


cdef inline Stack strided_stack(
    Kind kind, const void* data, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    """The items of a memoryview of three axes."""
    return Stack(strided_matrix(kind, data, shape + 1, strides + 1), shape[0], strides[0])


cdef inline bint spans_too_much(Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    """Whether so many steps, in items, lie beyond any address space. Their bytes might overflow."""
    if (<size_t>count | <size_t>step) >> 27 == 0:
        return False
    return max(<double>count, 1) * max(<double>step, -<double>step) > 2.0 ** 55


cdef inline Array cblas_vector(
    Kind kind, const void* data, Py_ssize_t n, Py_ssize_t increment
) noexcept nogil:
    """A vector as CBLAS passes it.

    With a negative increment, `data` is its lowest address, and so its last item.
    """
    cdef const char* first = <const char*>data
    if n < 0 or spans_too_much(n, increment):
        return unexamined(kind, data, -1, 1, 0, 0)
    if increment < 0 and n > 0 and data != NULL:
        first -= (n - 1) * increment * size_of(kind)
    return vector_at(kind, first, n, increment * size_of(kind))


cdef inline Array cblas_matrix(
    Kind kind, const void* data, Order order, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t leading
) noexcept nogil:
    """A matrix as CBLAS passes it.

    The leading dimension counts the items from row to row, or column to column.
    """
    cdef Py_ssize_t size = size_of(kind)
    cdef Array x = unexamined(kind, NULL, -1, -1, 0, 0)
    if order == ROW_MAJOR and leading >= max(1, cols) and not spans_too_much(rows, leading):
        x = unexamined(kind, data, rows, cols, leading * size, size)
        examine(&x, True, rows, leading * size, cols)
    elif order == COL_MAJOR and leading >= max(1, rows) and not spans_too_much(cols, leading):
        x = unexamined(kind, data, rows, cols, size, leading * size)
        examine(&x, False, cols, leading * size, rows)
    return x


cdef inline Stack cblas_stack(Array first, Py_ssize_t count, Py_ssize_t stride) noexcept nogil:
    """Matrices that lie `stride` items apart."""
    if spans_too_much(count, stride):
        return Stack(first, -1, 0)
    return Stack(first, count, stride * size_of(first.kind))


cdef inline Stack stack_of(const Array* matrix) noexcept nogil:
    """A stack of just this matrix."""
    return Stack(matrix[0], 1, 0)


cdef inline Array transpose_of(const Array* x) noexcept nogil:
    return Array(
        x.data, x.cols, x.rows, x.col_stride, x.row_stride, x.end, x.leading, not x.by_rows, x.kind
    )


cdef inline bint lie_apart(const Array* x, const Array* y) noexcept nogil:
    """Whether one ordinary array ends before the other starts."""
    return x.end <= y.data or y.end <= x.data


cdef inline Matrix matrix_of(const Array* x) noexcept nogil:
    """As our kernels take it."""
    return matrix_at(x.data, x.row_stride, x.col_stride, x.kind)
