"""A module that uses each form of the bindings, for test_outside_modules.py."""

from pyblasdnn cimport cython_blas as blas, cython_lapack as lapack, cython_onednn as dnn
from pyblasdnn.cython_api cimport number


def least_squares(
    const number[:, :] x, const number[:, :] y, number[:, :] gram, number[:, :] weights
):
    blas.herk[number](blas.LOWER, blas.CONJ_TRANS, 1, x, 0, gram)
    blas.gemm[number](blas.CONJ_TRANS, blas.NO_TRANS, 1, x, y, 0, weights)
    return lapack.posv[number](lapack.LOWER, gram, weights)


def solve(double[:, ::1] a, double[::1, :] b):
    cdef int[16] pivots
    return lapack.dgesv(a, pivots, b)


def measures(const double complex[::1] x):
    return blas.zdotc(x, x), blas.izamax(x), blas.dznrm2(x)


def concat_channels(const float[:, :, :, :] x, const float[:, :, :, :] y, float[:, :, :, :] out):
    cdef dnn.Tensor[2] parts
    parts[0] = dnn.tensor(&x[0, 0, 0, 0], 4, x.shape, x.strides)
    parts[1] = dnn.tensor(&y[0, 0, 0, 0], 4, y.shape, y.strides)
    return dnn.tensor_concat(parts, 2, 1, dnn.tensor(&out[0, 0, 0, 0], 4, out.shape, out.strides))
