"""A module such as a user would write, for test_outside_modules.py."""

from cython.parallel cimport prange

from pyblasdnn cimport cython_api as pb

ctypedef fused number:
    float
    double
    float complex
    double complex


def gemm_each(const double[:, :, :] a, const double[:, :, :] b, double[:, :, :] c):
    cdef Py_ssize_t i
    cdef int failures = 0
    for i in prange(a.shape[0], nogil=True, num_threads=4):
        failures += pb.gemm[double](pb.NO_TRANS, pb.TRANS, 2, a[i], b[i], 0, c[i]) != pb.OK
    return failures


def batched_gemm(const float[:, :, :] a, const float[:, :, :] b, float[:, :, :] c):
    return pb.batched_gemm[float](pb.NO_TRANS, pb.NO_TRANS, 1, a, b, 1, c)


def adjoint_gemv(const double complex[:, :] a, const double complex[:] x, double complex[:] y):
    cdef double complex alpha = 1j, beta = 0
    return pb.gemv(pb.CONJ_TRANS, alpha, a, x, beta, y)


def axpy(float alpha, const float[:] x, float[:] y):
    return pb.axpy(alpha, x, y)


def weighted_sum(const float[:] x, const float[:] y, const float[:] z, float[:] out):
    cdef pb.Operand[3] arrays = [pb.vector(x), pb.vector(y), pb.vector(z)]
    cdef double[3] scales = [1, 10, 100]
    return pb.sum(arrays, 3, scales, out)


def concat(const int[:, :] x, const int[:, :] y, int axis, int[:, :] out):
    cdef pb.Operand[2] arrays = [pb.matrix(x), pb.matrix(y)]
    return pb.concat(arrays, 2, axis, out)


def split(const int[:, :] whole, int axis, int[:, :] x, int[:, :] y):
    cdef pb.Operand[2] parts = [pb.target(x), pb.target(y)]
    return pb.split(whole, axis, parts, 2)


def cblas_gemm(
    int order, int trans_a, int trans_b, sides, number[::1] a, lda, number[::1] b, ldb,
    number[::1] c, ldc,
):
    cdef number one = 1
    cdef number zero = 0
    m, n, k = sides
    return pb.cblas_gemm[number](
        <pb.Order>order, <pb.Transpose>trans_a, <pb.Transpose>trans_b, m, n, k, one, &a[0], lda,
        &b[0], ldb, zero, &c[0], ldc,
    )


def cblas_squares(Py_ssize_t n, double[::1] a, double[::1] b, double[::1] c, stride_c, count):
    return pb.cblas_batched_gemm[double](
        pb.ROW_MAJOR, pb.NO_TRANS, pb.NO_TRANS, n, n, n, 1, &a[0], n, n * n, &b[0], n, 0, 0, &c[0],
        n, stride_c, count,
    )


def cblas_gemv(int trans, double[::1, :] a, double[::1] x, incx, double[::1] y, incy):
    return pb.cblas_gemv[double](
        pb.COL_MAJOR, <pb.Transpose>trans, a.shape[0], a.shape[1], 1, &a[0, 0], a.shape[0], &x[0],
        incx, 0, &y[0], incy,
    )


def cblas_axpy(n, double[::1] x, incx, double[::1] y, incy):
    return pb.cblas_axpy[double](n, 2, &x[0], incx, &y[0], incy)
