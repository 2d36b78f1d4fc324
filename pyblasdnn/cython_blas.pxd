# Dense BLAS on memoryviews, where a matrix means what it does in NumPy. It runs SciPy's library.
#
#     from pyblasdnn cimport cython_blas as blas
#     blas.dsyrk(blas.LOWER, blas.TRANS, 1, x, 0, gram)    # x and gram are double[:, ::1]
#
# Each routine has three forms:
#
#     fused     gemm[double](...)    on memoryviews, for code that is itself fused
#     typed     dgemm(...)           on memoryviews, under BLAS's own name
#     CBLAS     cblas_gemm(...)      on pointers, in CBLAS's order; strides count items
#
# All are nogil, and safe inside a prange. Any strides work, and a result may overlap the inputs.
# A routine returns a Status, and writes nothing on BAD_ARGUMENT. One that returns a value gives
# NaN instead, or iamax -1. docs/cython.md is the guide.

from pyblasdnn.cython_api cimport (  # no-cython-lint
    BAD_ARGUMENT, COL_MAJOR, CONJ_TRANS, LEFT, LIBRARY_FAILED, LOWER, NO_MEMORY, NO_TRANS, NON_UNIT,
    OK, RIGHT, ROW_MAJOR, TRANS, UNIT, UNSUPPORTED, UPPER, Diag, Order, Side, Status, Transpose,
    Uplo, number,
)

# tools/generate_bindings.py writes the rest of this file, from tools/bindings_table.py.

# c = alpha * op(a) @ op(b) + beta * c
cdef Status gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :] a, const number[:, :] b,
    number beta, number[:, :] c,
) noexcept nogil
cdef Status sgemm(
    Transpose trans_a, Transpose trans_b, float alpha, const float[:, :] a, const float[:, :] b,
    float beta, float[:, :] c,
) noexcept nogil
cdef Status dgemm(
    Transpose trans_a, Transpose trans_b, double alpha, const double[:, :] a, const double[:, :] b,
    double beta, double[:, :] c,
) noexcept nogil
cdef Status cgemm(
    Transpose trans_a, Transpose trans_b, float complex alpha, const float complex[:, :] a,
    const float complex[:, :] b, float complex beta, float complex[:, :] c,
) noexcept nogil
cdef Status zgemm(
    Transpose trans_a, Transpose trans_b, double complex alpha, const double complex[:, :] a,
    const double complex[:, :] b, double complex beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, const number* b, Py_ssize_t ldb, number beta,
    number* c, Py_ssize_t ldc,
) noexcept nogil

# c[i] = alpha * op(a[i]) @ op(b[i]) + beta * c[i]
# A stack of one matrix is shared.
cdef Status batched_gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :, :] a,
    const number[:, :, :] b, number beta, number[:, :, :] c,
) noexcept nogil
cdef Status sgemm_batch(
    Transpose trans_a, Transpose trans_b, float alpha, const float[:, :, :] a,
    const float[:, :, :] b, float beta, float[:, :, :] c,
) noexcept nogil
cdef Status dgemm_batch(
    Transpose trans_a, Transpose trans_b, double alpha, const double[:, :, :] a,
    const double[:, :, :] b, double beta, double[:, :, :] c,
) noexcept nogil
cdef Status cgemm_batch(
    Transpose trans_a, Transpose trans_b, float complex alpha, const float complex[:, :, :] a,
    const float complex[:, :, :] b, float complex beta, float complex[:, :, :] c,
) noexcept nogil
cdef Status zgemm_batch(
    Transpose trans_a, Transpose trans_b, double complex alpha, const double complex[:, :, :] a,
    const double complex[:, :, :] b, double complex beta, double complex[:, :, :] c,
) noexcept nogil
cdef Status cblas_batched_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, Py_ssize_t stride_a, const number* b,
    Py_ssize_t ldb, Py_ssize_t stride_b, number beta, number* c, Py_ssize_t ldc,
    Py_ssize_t stride_c, Py_ssize_t count,
) noexcept nogil

# y = alpha * op(a) @ x + beta * y
cdef Status gemv(
    Transpose trans, number alpha, const number[:, :] a, const number[:] x, number beta,
    number[:] y,
) noexcept nogil
cdef Status sgemv(
    Transpose trans, float alpha, const float[:, :] a, const float[:] x, float beta, float[:] y,
) noexcept nogil
cdef Status dgemv(
    Transpose trans, double alpha, const double[:, :] a, const double[:] x, double beta,
    double[:] y,
) noexcept nogil
cdef Status cgemv(
    Transpose trans, float complex alpha, const float complex[:, :] a, const float complex[:] x,
    float complex beta, float complex[:] y,
) noexcept nogil
cdef Status zgemv(
    Transpose trans, double complex alpha, const double complex[:, :] a, const double complex[:] x,
    double complex beta, double complex[:] y,
) noexcept nogil
cdef Status cblas_gemv(
    Order order, Transpose trans, Py_ssize_t m, Py_ssize_t n, number alpha, const number* a,
    Py_ssize_t lda, const number* x, Py_ssize_t incx, number beta, number* y, Py_ssize_t incy,
) noexcept nogil

# y += alpha * x
cdef Status axpy(number alpha, const number[:] x, number[:] y) noexcept nogil
cdef Status saxpy(float alpha, const float[:] x, float[:] y) noexcept nogil
cdef Status daxpy(double alpha, const double[:] x, double[:] y) noexcept nogil
cdef Status caxpy(float complex alpha, const float complex[:] x, float complex[:] y) noexcept nogil
cdef Status zaxpy(
    double complex alpha, const double complex[:] x, double complex[:] y,
) noexcept nogil
cdef Status cblas_axpy(
    Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx, number* y, Py_ssize_t incy,
) noexcept nogil

# sum(x * y)
cdef number dot(const number[:] x, const number[:] y) noexcept nogil
cdef float sdot(const float[:] x, const float[:] y) noexcept nogil
cdef double ddot(const double[:] x, const double[:] y) noexcept nogil
cdef float complex cdotu(const float complex[:] x, const float complex[:] y) noexcept nogil
cdef double complex zdotu(const double complex[:] x, const double complex[:] y) noexcept nogil
cdef number cblas_dot(
    Py_ssize_t n, const number* x, Py_ssize_t incx, const number* y, Py_ssize_t incy,
) noexcept nogil

# sum(conj(x) * y)
cdef number dotc(const number[:] x, const number[:] y) noexcept nogil
cdef float complex cdotc(const float complex[:] x, const float complex[:] y) noexcept nogil
cdef double complex zdotc(const double complex[:] x, const double complex[:] y) noexcept nogil
cdef number cblas_dotc(
    Py_ssize_t n, const number* x, Py_ssize_t incx, const number* y, Py_ssize_t incy,
) noexcept nogil

# sqrt(sum(abs(x) ** 2))
cdef double nrm2(const number[:] x) noexcept nogil
cdef float snrm2(const float[:] x) noexcept nogil
cdef double dnrm2(const double[:] x) noexcept nogil
cdef float scnrm2(const float complex[:] x) noexcept nogil
cdef double dznrm2(const double complex[:] x) noexcept nogil
cdef double cblas_nrm2(Py_ssize_t n, const number* x, Py_ssize_t incx) noexcept nogil

# sum(abs(x.real) + abs(x.imag))
cdef double asum(const number[:] x) noexcept nogil
cdef float sasum(const float[:] x) noexcept nogil
cdef double dasum(const double[:] x) noexcept nogil
cdef float scasum(const float complex[:] x) noexcept nogil
cdef double dzasum(const double complex[:] x) noexcept nogil
cdef double cblas_asum(Py_ssize_t n, const number* x, Py_ssize_t incx) noexcept nogil

# argmax(abs(x.real) + abs(x.imag))
# It counts from 0, and is -1 if there are no items.
cdef Py_ssize_t iamax(const number[:] x) noexcept nogil
cdef Py_ssize_t isamax(const float[:] x) noexcept nogil
cdef Py_ssize_t idamax(const double[:] x) noexcept nogil
cdef Py_ssize_t icamax(const float complex[:] x) noexcept nogil
cdef Py_ssize_t izamax(const double complex[:] x) noexcept nogil
cdef Py_ssize_t cblas_iamax(Py_ssize_t n, const number* x, Py_ssize_t incx) noexcept nogil

# x *= alpha
cdef Status scal(number alpha, number[:] x) noexcept nogil
cdef Status sscal(float alpha, float[:] x) noexcept nogil
cdef Status dscal(double alpha, double[:] x) noexcept nogil
cdef Status cscal(float complex alpha, float complex[:] x) noexcept nogil
cdef Status zscal(double complex alpha, double complex[:] x) noexcept nogil
cdef Status cblas_scal(Py_ssize_t n, number alpha, number* x, Py_ssize_t incx) noexcept nogil

# x *= alpha, for a real alpha
cdef Status csscal(float alpha, float complex[:] x) noexcept nogil
cdef Status zdscal(double alpha, double complex[:] x) noexcept nogil

# y[:] = x
cdef Status copy(const number[:] x, number[:] y) noexcept nogil
cdef Status scopy(const float[:] x, float[:] y) noexcept nogil
cdef Status dcopy(const double[:] x, double[:] y) noexcept nogil
cdef Status ccopy(const float complex[:] x, float complex[:] y) noexcept nogil
cdef Status zcopy(const double complex[:] x, double complex[:] y) noexcept nogil
cdef Status cblas_copy(
    Py_ssize_t n, const number* x, Py_ssize_t incx, number* y, Py_ssize_t incy,
) noexcept nogil

# x, y = y, x, item by item
cdef Status swap(number[:] x, number[:] y) noexcept nogil
cdef Status sswap(float[:] x, float[:] y) noexcept nogil
cdef Status dswap(double[:] x, double[:] y) noexcept nogil
cdef Status cswap(float complex[:] x, float complex[:] y) noexcept nogil
cdef Status zswap(double complex[:] x, double complex[:] y) noexcept nogil
cdef Status cblas_swap(
    Py_ssize_t n, number* x, Py_ssize_t incx, number* y, Py_ssize_t incy,
) noexcept nogil

# x, y = c * x + s * y, c * y - conj(s) * x
cdef Status rot(number[:] x, number[:] y, double c, number s) noexcept nogil
cdef Status srot(float[:] x, float[:] y, float c, float s) noexcept nogil
cdef Status drot(double[:] x, double[:] y, double c, double s) noexcept nogil
cdef Status crot(float complex[:] x, float complex[:] y, float c, float complex s) noexcept nogil
cdef Status zrot(
    double complex[:] x, double complex[:] y, double c, double complex s,
) noexcept nogil
cdef Status cblas_rot(
    Py_ssize_t n, number* x, Py_ssize_t incx, number* y, Py_ssize_t incy, double c, number s,
) noexcept nogil

# x, y = c * x + s * y, c * y - s * x, for a real s
cdef Status csrot(float complex[:] x, float complex[:] y, float c, float s) noexcept nogil
cdef Status zdrot(double complex[:] x, double complex[:] y, double c, double s) noexcept nogil

# c * a + s * b = r, and c * b - conj(s) * a = 0
# Writes the c and s of that rotation, and r over a.
# It may also write over b. c is real in every form.
cdef Status rotg(number* a, number* b, number* c, number* s) noexcept nogil
cdef Status srotg(float* a, float* b, float* c, float* s) noexcept nogil
cdef Status drotg(double* a, double* b, double* c, double* s) noexcept nogil
cdef Status crotg(float complex* a, float complex* b, float* c, float complex* s) noexcept nogil
cdef Status zrotg(double complex* a, double complex* b, double* c, double complex* s) noexcept nogil
cdef Status cblas_rotg(number* a, number* b, number* c, number* s) noexcept nogil

# a += alpha * outer(x, y)
cdef Status ger(number alpha, const number[:] x, const number[:] y, number[:, :] a) noexcept nogil
cdef Status sger(float alpha, const float[:] x, const float[:] y, float[:, :] a) noexcept nogil
cdef Status dger(double alpha, const double[:] x, const double[:] y, double[:, :] a) noexcept nogil
cdef Status cgeru(
    float complex alpha, const float complex[:] x, const float complex[:] y, float complex[:, :] a,
) noexcept nogil
cdef Status zgeru(
    double complex alpha, const double complex[:] x, const double complex[:] y,
    double complex[:, :] a,
) noexcept nogil
cdef Status cblas_ger(
    Order order, Py_ssize_t m, Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx,
    const number* y, Py_ssize_t incy, number* a, Py_ssize_t lda,
) noexcept nogil

# a += alpha * outer(x, conj(y))
cdef Status gerc(number alpha, const number[:] x, const number[:] y, number[:, :] a) noexcept nogil
cdef Status cgerc(
    float complex alpha, const float complex[:] x, const float complex[:] y, float complex[:, :] a,
) noexcept nogil
cdef Status zgerc(
    double complex alpha, const double complex[:] x, const double complex[:] y,
    double complex[:, :] a,
) noexcept nogil
cdef Status cblas_gerc(
    Order order, Py_ssize_t m, Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx,
    const number* y, Py_ssize_t incy, number* a, Py_ssize_t lda,
) noexcept nogil

# a += alpha * outer(x, x), in one triangle
cdef Status syr(Uplo uplo, number alpha, const number[:] x, number[:, :] a) noexcept nogil
cdef Status ssyr(Uplo uplo, float alpha, const float[:] x, float[:, :] a) noexcept nogil
cdef Status dsyr(Uplo uplo, double alpha, const double[:] x, double[:, :] a) noexcept nogil
cdef Status csyr(
    Uplo uplo, float complex alpha, const float complex[:] x, float complex[:, :] a,
) noexcept nogil
cdef Status zsyr(
    Uplo uplo, double complex alpha, const double complex[:] x, double complex[:, :] a,
) noexcept nogil
cdef Status cblas_syr(
    Order order, Uplo uplo, Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx, number* a,
    Py_ssize_t lda,
) noexcept nogil

# a += alpha * outer(x, conj(x)), in one triangle
cdef Status her(Uplo uplo, double alpha, const number[:] x, number[:, :] a) noexcept nogil
cdef Status cher(
    Uplo uplo, float alpha, const float complex[:] x, float complex[:, :] a,
) noexcept nogil
cdef Status zher(
    Uplo uplo, double alpha, const double complex[:] x, double complex[:, :] a,
) noexcept nogil
cdef Status cblas_her(
    Order order, Uplo uplo, Py_ssize_t n, double alpha, const number* x, Py_ssize_t incx, number* a,
    Py_ssize_t lda,
) noexcept nogil

# a += alpha * outer(x, y) + alpha * outer(y, x), in one triangle
cdef Status syr2(
    Uplo uplo, number alpha, const number[:] x, const number[:] y, number[:, :] a,
) noexcept nogil
cdef Status ssyr2(
    Uplo uplo, float alpha, const float[:] x, const float[:] y, float[:, :] a,
) noexcept nogil
cdef Status dsyr2(
    Uplo uplo, double alpha, const double[:] x, const double[:] y, double[:, :] a,
) noexcept nogil
cdef Status csyr2(
    Uplo uplo, float complex alpha, const float complex[:] x, const float complex[:] y,
    float complex[:, :] a,
) noexcept nogil
cdef Status zsyr2(
    Uplo uplo, double complex alpha, const double complex[:] x, const double complex[:] y,
    double complex[:, :] a,
) noexcept nogil
cdef Status cblas_syr2(
    Order order, Uplo uplo, Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx,
    const number* y, Py_ssize_t incy, number* a, Py_ssize_t lda,
) noexcept nogil

# a += alpha * outer(x, conj(y)) + conj(alpha) * outer(y, conj(x)), in one triangle
cdef Status her2(
    Uplo uplo, number alpha, const number[:] x, const number[:] y, number[:, :] a,
) noexcept nogil
cdef Status cher2(
    Uplo uplo, float complex alpha, const float complex[:] x, const float complex[:] y,
    float complex[:, :] a,
) noexcept nogil
cdef Status zher2(
    Uplo uplo, double complex alpha, const double complex[:] x, const double complex[:] y,
    double complex[:, :] a,
) noexcept nogil
cdef Status cblas_her2(
    Order order, Uplo uplo, Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx,
    const number* y, Py_ssize_t incy, number* a, Py_ssize_t lda,
) noexcept nogil

# y = alpha * a @ x + beta * y, where one triangle gives a symmetric a
cdef Status symv(
    Uplo uplo, number alpha, const number[:, :] a, const number[:] x, number beta, number[:] y,
) noexcept nogil
cdef Status ssymv(
    Uplo uplo, float alpha, const float[:, :] a, const float[:] x, float beta, float[:] y,
) noexcept nogil
cdef Status dsymv(
    Uplo uplo, double alpha, const double[:, :] a, const double[:] x, double beta, double[:] y,
) noexcept nogil
cdef Status csymv(
    Uplo uplo, float complex alpha, const float complex[:, :] a, const float complex[:] x,
    float complex beta, float complex[:] y,
) noexcept nogil
cdef Status zsymv(
    Uplo uplo, double complex alpha, const double complex[:, :] a, const double complex[:] x,
    double complex beta, double complex[:] y,
) noexcept nogil
cdef Status cblas_symv(
    Order order, Uplo uplo, Py_ssize_t n, number alpha, const number* a, Py_ssize_t lda,
    const number* x, Py_ssize_t incx, number beta, number* y, Py_ssize_t incy,
) noexcept nogil

# y = alpha * a @ x + beta * y, where one triangle gives a Hermitian a
cdef Status hemv(
    Uplo uplo, number alpha, const number[:, :] a, const number[:] x, number beta, number[:] y,
) noexcept nogil
cdef Status chemv(
    Uplo uplo, float complex alpha, const float complex[:, :] a, const float complex[:] x,
    float complex beta, float complex[:] y,
) noexcept nogil
cdef Status zhemv(
    Uplo uplo, double complex alpha, const double complex[:, :] a, const double complex[:] x,
    double complex beta, double complex[:] y,
) noexcept nogil
cdef Status cblas_hemv(
    Order order, Uplo uplo, Py_ssize_t n, number alpha, const number* a, Py_ssize_t lda,
    const number* x, Py_ssize_t incx, number beta, number* y, Py_ssize_t incy,
) noexcept nogil

# x = op(a) @ x, where a is triangular
cdef Status trmv(
    Uplo uplo, Transpose trans, Diag diag, const number[:, :] a, number[:] x,
) noexcept nogil
cdef Status strmv(
    Uplo uplo, Transpose trans, Diag diag, const float[:, :] a, float[:] x,
) noexcept nogil
cdef Status dtrmv(
    Uplo uplo, Transpose trans, Diag diag, const double[:, :] a, double[:] x,
) noexcept nogil
cdef Status ctrmv(
    Uplo uplo, Transpose trans, Diag diag, const float complex[:, :] a, float complex[:] x,
) noexcept nogil
cdef Status ztrmv(
    Uplo uplo, Transpose trans, Diag diag, const double complex[:, :] a, double complex[:] x,
) noexcept nogil
cdef Status cblas_trmv(
    Order order, Uplo uplo, Transpose trans, Diag diag, Py_ssize_t n, const number* a,
    Py_ssize_t lda, number* x, Py_ssize_t incx,
) noexcept nogil

# x = solve(op(a), x), where a is triangular
cdef Status trsv(
    Uplo uplo, Transpose trans, Diag diag, const number[:, :] a, number[:] x,
) noexcept nogil
cdef Status strsv(
    Uplo uplo, Transpose trans, Diag diag, const float[:, :] a, float[:] x,
) noexcept nogil
cdef Status dtrsv(
    Uplo uplo, Transpose trans, Diag diag, const double[:, :] a, double[:] x,
) noexcept nogil
cdef Status ctrsv(
    Uplo uplo, Transpose trans, Diag diag, const float complex[:, :] a, float complex[:] x,
) noexcept nogil
cdef Status ztrsv(
    Uplo uplo, Transpose trans, Diag diag, const double complex[:, :] a, double complex[:] x,
) noexcept nogil
cdef Status cblas_trsv(
    Order order, Uplo uplo, Transpose trans, Diag diag, Py_ssize_t n, const number* a,
    Py_ssize_t lda, number* x, Py_ssize_t incx,
) noexcept nogil

# c = alpha * a @ b + beta * c, or on the RIGHT c = alpha * b @ a + beta * c
# One triangle gives a symmetric a.
cdef Status symm(
    Side side, Uplo uplo, number alpha, const number[:, :] a, const number[:, :] b, number beta,
    number[:, :] c,
) noexcept nogil
cdef Status ssymm(
    Side side, Uplo uplo, float alpha, const float[:, :] a, const float[:, :] b, float beta,
    float[:, :] c,
) noexcept nogil
cdef Status dsymm(
    Side side, Uplo uplo, double alpha, const double[:, :] a, const double[:, :] b, double beta,
    double[:, :] c,
) noexcept nogil
cdef Status csymm(
    Side side, Uplo uplo, float complex alpha, const float complex[:, :] a,
    const float complex[:, :] b, float complex beta, float complex[:, :] c,
) noexcept nogil
cdef Status zsymm(
    Side side, Uplo uplo, double complex alpha, const double complex[:, :] a,
    const double complex[:, :] b, double complex beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_symm(
    Order order, Side side, Uplo uplo, Py_ssize_t m, Py_ssize_t n, number alpha, const number* a,
    Py_ssize_t lda, const number* b, Py_ssize_t ldb, number beta, number* c, Py_ssize_t ldc,
) noexcept nogil

# c = alpha * a @ b + beta * c, or on the RIGHT c = alpha * b @ a + beta * c
# One triangle gives a Hermitian a.
cdef Status hemm(
    Side side, Uplo uplo, number alpha, const number[:, :] a, const number[:, :] b, number beta,
    number[:, :] c,
) noexcept nogil
cdef Status chemm(
    Side side, Uplo uplo, float complex alpha, const float complex[:, :] a,
    const float complex[:, :] b, float complex beta, float complex[:, :] c,
) noexcept nogil
cdef Status zhemm(
    Side side, Uplo uplo, double complex alpha, const double complex[:, :] a,
    const double complex[:, :] b, double complex beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_hemm(
    Order order, Side side, Uplo uplo, Py_ssize_t m, Py_ssize_t n, number alpha, const number* a,
    Py_ssize_t lda, const number* b, Py_ssize_t ldb, number beta, number* c, Py_ssize_t ldc,
) noexcept nogil

# c = alpha * op(a) @ op(a).T + beta * c, in one triangle
# For complex numbers, op is not CONJ_TRANS.
cdef Status syrk(
    Uplo uplo, Transpose trans, number alpha, const number[:, :] a, number beta, number[:, :] c,
) noexcept nogil
cdef Status ssyrk(
    Uplo uplo, Transpose trans, float alpha, const float[:, :] a, float beta, float[:, :] c,
) noexcept nogil
cdef Status dsyrk(
    Uplo uplo, Transpose trans, double alpha, const double[:, :] a, double beta, double[:, :] c,
) noexcept nogil
cdef Status csyrk(
    Uplo uplo, Transpose trans, float complex alpha, const float complex[:, :] a,
    float complex beta, float complex[:, :] c,
) noexcept nogil
cdef Status zsyrk(
    Uplo uplo, Transpose trans, double complex alpha, const double complex[:, :] a,
    double complex beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_syrk(
    Order order, Uplo uplo, Transpose trans, Py_ssize_t n, Py_ssize_t k, number alpha,
    const number* a, Py_ssize_t lda, number beta, number* c, Py_ssize_t ldc,
) noexcept nogil

# c = alpha * op(a) @ op(a).H + beta * c, in one triangle
# For complex numbers, op is not TRANS.
cdef Status herk(
    Uplo uplo, Transpose trans, double alpha, const number[:, :] a, double beta, number[:, :] c,
) noexcept nogil
cdef Status cherk(
    Uplo uplo, Transpose trans, float alpha, const float complex[:, :] a, float beta,
    float complex[:, :] c,
) noexcept nogil
cdef Status zherk(
    Uplo uplo, Transpose trans, double alpha, const double complex[:, :] a, double beta,
    double complex[:, :] c,
) noexcept nogil
cdef Status cblas_herk(
    Order order, Uplo uplo, Transpose trans, Py_ssize_t n, Py_ssize_t k, double alpha,
    const number* a, Py_ssize_t lda, double beta, number* c, Py_ssize_t ldc,
) noexcept nogil

# c = alpha * op(a) @ op(b).T + alpha * op(b) @ op(a).T + beta * c, in one triangle
# For complex numbers, op is not CONJ_TRANS.
cdef Status syr2k(
    Uplo uplo, Transpose trans, number alpha, const number[:, :] a, const number[:, :] b,
    number beta, number[:, :] c,
) noexcept nogil
cdef Status ssyr2k(
    Uplo uplo, Transpose trans, float alpha, const float[:, :] a, const float[:, :] b, float beta,
    float[:, :] c,
) noexcept nogil
cdef Status dsyr2k(
    Uplo uplo, Transpose trans, double alpha, const double[:, :] a, const double[:, :] b,
    double beta, double[:, :] c,
) noexcept nogil
cdef Status csyr2k(
    Uplo uplo, Transpose trans, float complex alpha, const float complex[:, :] a,
    const float complex[:, :] b, float complex beta, float complex[:, :] c,
) noexcept nogil
cdef Status zsyr2k(
    Uplo uplo, Transpose trans, double complex alpha, const double complex[:, :] a,
    const double complex[:, :] b, double complex beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_syr2k(
    Order order, Uplo uplo, Transpose trans, Py_ssize_t n, Py_ssize_t k, number alpha,
    const number* a, Py_ssize_t lda, const number* b, Py_ssize_t ldb, number beta, number* c,
    Py_ssize_t ldc,
) noexcept nogil

# c = alpha * op(a) @ op(b).H + conj(alpha) * op(b) @ op(a).H + beta * c, in one triangle
# For complex numbers, op is not TRANS.
cdef Status her2k(
    Uplo uplo, Transpose trans, number alpha, const number[:, :] a, const number[:, :] b,
    double beta, number[:, :] c,
) noexcept nogil
cdef Status cher2k(
    Uplo uplo, Transpose trans, float complex alpha, const float complex[:, :] a,
    const float complex[:, :] b, float beta, float complex[:, :] c,
) noexcept nogil
cdef Status zher2k(
    Uplo uplo, Transpose trans, double complex alpha, const double complex[:, :] a,
    const double complex[:, :] b, double beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_her2k(
    Order order, Uplo uplo, Transpose trans, Py_ssize_t n, Py_ssize_t k, number alpha,
    const number* a, Py_ssize_t lda, const number* b, Py_ssize_t ldb, double beta, number* c,
    Py_ssize_t ldc,
) noexcept nogil

# b = alpha * op(a) @ b, or on the RIGHT b = alpha * b @ op(a), where a is triangular
cdef Status trmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, number alpha, const number[:, :] a,
    number[:, :] b,
) noexcept nogil
cdef Status strmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, float alpha, const float[:, :] a,
    float[:, :] b,
) noexcept nogil
cdef Status dtrmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, double alpha, const double[:, :] a,
    double[:, :] b,
) noexcept nogil
cdef Status ctrmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, float complex alpha,
    const float complex[:, :] a, float complex[:, :] b,
) noexcept nogil
cdef Status ztrmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, double complex alpha,
    const double complex[:, :] a, double complex[:, :] b,
) noexcept nogil
cdef Status cblas_trmm(
    Order order, Side side, Uplo uplo, Transpose trans, Diag diag, Py_ssize_t m, Py_ssize_t n,
    number alpha, const number* a, Py_ssize_t lda, number* b, Py_ssize_t ldb,
) noexcept nogil

# b = alpha * inv(op(a)) @ b, or on the RIGHT b = alpha * b @ inv(op(a)), where a is triangular
cdef Status trsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, number alpha, const number[:, :] a,
    number[:, :] b,
) noexcept nogil
cdef Status strsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, float alpha, const float[:, :] a,
    float[:, :] b,
) noexcept nogil
cdef Status dtrsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, double alpha, const double[:, :] a,
    double[:, :] b,
) noexcept nogil
cdef Status ctrsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, float complex alpha,
    const float complex[:, :] a, float complex[:, :] b,
) noexcept nogil
cdef Status ztrsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, double complex alpha,
    const double complex[:, :] a, double complex[:, :] b,
) noexcept nogil
cdef Status cblas_trsm(
    Order order, Side side, Uplo uplo, Transpose trans, Diag diag, Py_ssize_t m, Py_ssize_t n,
    number alpha, const number* a, Py_ssize_t lda, number* b, Py_ssize_t ldb,
) noexcept nogil
