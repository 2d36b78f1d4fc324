# cython: boundscheck=False, wraparound=False, cdivision=True
"""The lasso, by coordinate descent."""

from libc.math cimport copysign, fabs

import numpy as np

from pyblasdnn cimport cython_blas as blas


def fit(const double[::1, :] x, const double[::1] y, double penalty, int rounds=100):
    """Return the w that minimises sum((y - x @ w) ** 2) / 2 + penalty * sum(abs(w)). x is in
    Fortran order.
    """
    cdef Py_ssize_t samples = x.shape[0]
    cdef Py_ssize_t count = x.shape[1]
    cdef Py_ssize_t feature
    if y.shape[0] != samples:
        raise ValueError("x and y must have as many rows")
    result = np.zeros(count)
    cdef double[::1] weights = result
    cdef double[::1] residual = np.array(y)
    cdef double[::1] squared_norms = np.empty(count)
    cdef const double* column
    cdef double slope, weight

    with nogil:
        for feature in range(count):
            squared_norms[feature] = blas.ddot(x[:, feature], x[:, feature])
        for _ in range(rounds):
            for feature in range(count):
                # In the innermost loop, a pointer saves the time that Cython takes to slice a
                # memoryview.
                column = &x[0, feature]
                slope = blas.cblas_dot(samples, column, 1, &residual[0], 1)
                slope += weights[feature] * squared_norms[feature]
                weight = 0
                if fabs(slope) > penalty:
                    weight = copysign(fabs(slope) - penalty, slope) / squared_norms[feature]
                if weight != weights[feature]:
                    blas.cblas_axpy(samples, weights[feature] - weight, column, 1, &residual[0], 1)
                    weights[feature] = weight
    return result
