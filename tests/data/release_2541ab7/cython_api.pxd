# pyblasdnn for other Cython code. Everything here is nogil, is safe inside a prange, and
# returns a status. A result may overlap the inputs. Nothing is written on BAD_ARGUMENT.

cdef enum Status:
    OK = 0
    BAD_ARGUMENT = 1
    NO_MEMORY = 2
    UNSUPPORTED = 3
    LIBRARY_FAILED = 4

# The values are CBLAS's.
cdef enum Order:
    ROW_MAJOR = 101
    COL_MAJOR = 102

cdef enum Transpose:
    NO_TRANS = 111
    TRANS = 112
    CONJ_TRANS = 113

# Exports are numbered by type order, so these lists may only be appended to.
ctypedef fused number:
    float
    double
    float complex
    double complex

ctypedef fused item:
    float
    double
    float complex
    double complex
    signed char
    unsigned char
    short
    unsigned short
    int
    unsigned int
    long
    unsigned long
    long long
    unsigned long long


# A borrowed view that can stand in a C array, as a memoryview cannot. Make one with the
# three functions below, and keep the memoryview alive while it is in use.
cdef struct Operand:
    char* data
    Py_ssize_t shape[2]
    Py_ssize_t strides[2]
    int ndim, item_type
    bint writeable


cdef Operand vector(const item[:] x) noexcept nogil
cdef Operand matrix(const item[:, :] x) noexcept nogil
cdef Operand target(item[:, :] x) noexcept nogil

# c = alpha * op(a) @ op(b) + beta * c
cdef Status gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :] a, const number[:, :] b,
    number beta, number[:, :] c,
) noexcept nogil
# c[i] = alpha * op(a[i]) @ op(b[i]) + beta * c[i]; a stack of one matrix is shared
cdef Status batched_gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :, :] a,
    const number[:, :, :] b, number beta, number[:, :, :] c,
) noexcept nogil
# y = alpha * op(a) @ x + beta * y
cdef Status gemv(
    Transpose trans, number alpha, const number[:, :] a, const number[:] x, number beta, number[:] y
) noexcept nogil
# y += alpha * x
cdef Status axpy(number alpha, const number[:] x, number[:] y) noexcept nogil
# out = scales[0] * arrays[0] + ...; empty arrays are skipped; scales is NULL for integers
cdef Status sum(
    const Operand* arrays, Py_ssize_t count, const double* scales, item[:] out
) noexcept nogil
cdef Status concat(const Operand* arrays, Py_ssize_t count, int axis, item[:, :] out) noexcept nogil
# The parts come from `target`, and do not overlap each other.
cdef Status split(const item[:, :] x, int axis, const Operand* parts, Py_ssize_t count) noexcept nogil

# As in CBLAS. Leading dimensions, increments and batch strides count items.
cdef Status cblas_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, const number* b, Py_ssize_t ldb,
    number beta, number* c, Py_ssize_t ldc,
) noexcept nogil
cdef Status cblas_batched_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, Py_ssize_t stride_a,
    const number* b, Py_ssize_t ldb, Py_ssize_t stride_b,
    number beta, number* c, Py_ssize_t ldc, Py_ssize_t stride_c, Py_ssize_t count,
) noexcept nogil
cdef Status cblas_gemv(
    Order order, Transpose trans, Py_ssize_t m, Py_ssize_t n, number alpha, const number* a,
    Py_ssize_t lda, const number* x, Py_ssize_t incx, number beta, number* y, Py_ssize_t incy,
) noexcept nogil
cdef Status cblas_axpy(
    Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx, number* y, Py_ssize_t incy
) noexcept nogil
