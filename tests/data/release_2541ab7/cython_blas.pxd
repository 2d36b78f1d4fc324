# The products and axpy of cython_api, always on SciPy's BLAS. The types and constants are cython_api's own.
from pyblasdnn.cython_api cimport (  # no-cython-lint
    BAD_ARGUMENT, COL_MAJOR, CONJ_TRANS, LIBRARY_FAILED, NO_MEMORY, NO_TRANS, OK, ROW_MAJOR, TRANS, UNSUPPORTED, Order,
    Status, Transpose, number,
)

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
