"""A module that asks for each library by name."""

from pyblasdnn cimport cython_blas as blas
from pyblasdnn cimport cython_onednn as onednn


def gemm(const double[:, :] a, const double[:, :] b, double[:, :] c):
    return blas.gemm[double](blas.NO_TRANS, blas.NO_TRANS, 1, a, b, 0, c)


def cblas_gemm(const double[:, ::1] a, const double[:, ::1] b, double[:, ::1] c):
    cdef Py_ssize_t m = a.shape[0]
    cdef Py_ssize_t k = a.shape[1]
    cdef Py_ssize_t n = b.shape[1]
    cdef blas.Status status
    with nogil:
        status = blas.cblas_gemm(
            blas.ROW_MAJOR,
            blas.NO_TRANS,
            blas.NO_TRANS,
            m,
            n,
            k,
            1.0,
            &a[0, 0],
            k,
            &b[0, 0],
            n,
            0.0,
            &c[0, 0],
            n,
        )
    return status


def gemv(const double[:, :] a, const double[:] x, double[:] y):
    return blas.gemv[double](blas.NO_TRANS, 1, a, x, 0, y)


def axpy(double alpha, const double[:] x, double[:] y):
    return blas.axpy[double](alpha, x, y)


def add(const float[:] x, const float[:] y, float[:] out):
    cdef onednn.Operand[2] parts = [onednn.vector(x), onednn.vector(y)]
    return onednn.sum(parts, 2, NULL, out)


def add_doubles(const double[:] x, double[:] out):
    cdef onednn.Operand part = onednn.vector(x)
    return onednn.sum(&part, 1, NULL, out) == onednn.UNSUPPORTED


def concat(const float[:, :] left, const float[:, :] right, float[:, :] out):
    cdef onednn.Operand[2] parts = [onednn.matrix(left), onednn.matrix(right)]
    return onednn.concat(parts, 2, 1, out)


def split(const float[:, :] x, float[:, :] left, float[:, :] right):
    cdef onednn.Operand[2] parts = [onednn.target(left), onednn.target(right)]
    return onednn.split(x, 1, parts, 2)
