# cython: boundscheck=False, wraparound=False
"""A recommender by alternating least squares, for implicit feedback such as clicks or plays."""

from cython.parallel cimport prange, threadid
from libc.math cimport sqrt

import numpy as np

import pyblasdnn
from pyblasdnn cimport cython_api as pb
from pyblasdnn cimport cython_blas as blas
from pyblasdnn cimport cython_lapack as lapack


cdef int solve_row(
    const double[:, ::1] others,
    const double[:, ::1] gram,
    const int[::1] indices,
    const double[::1] confidences,
    double[:, ::1] weighted,
    double[:, ::1] system,
    double[:, ::1] factors,
) noexcept nogil:
    """Solve (gram + sum(c * outer(y, y))) @ factors = sum((1 + c) * y), over the rows y of `others`
    that were seen.

    `factors` is one column. `weighted` and `system` are room to work in. Returns LAPACK's `info`.
    """
    cdef Py_ssize_t count = indices.shape[0]
    cdef Py_ssize_t entry, i
    cdef double root, y
    system[:, :] = gram
    factors[:, :] = 0
    for entry in range(count):
        root = sqrt(confidences[entry])
        for i in range(others.shape[1]):
            y = others[indices[entry], i]
            weighted[entry, i] = root * y
            factors[i, 0] += (1 + confidences[entry]) * y
    pb.dgemm(pb.TRANS, pb.NO_TRANS, 1, weighted[:count], weighted[:count], 1, system)
    return lapack.dposv(lapack.LOWER, system, factors)


def update(seen, const double[:, ::1] others, double regularization):
    """Find the best factors for each row of the sparse matrix `seen`, given those of its columns.
    """
    cdef const int[::1] starts = seen.indptr
    cdef const int[::1] indices = seen.indices
    cdef const double[::1] confidences = seen.data
    cdef Py_ssize_t rank = others.shape[1]
    cdef Py_ssize_t row
    cdef double[:, ::1] gram = regularization * np.eye(rank)
    cdef int threads = pyblasdnn.get_num_threads()
    cdef double[:, :, ::1] systems = np.empty((threads, rank, rank))
    cdef double[:, :, ::1] weighted = np.empty((threads, np.diff(starts).max(), rank))
    result = np.empty((seen.shape[0], rank))
    cdef double[:, :, ::1] columns = result.reshape(-1, rank, 1)
    cdef int failures = 0

    blas.dsyrk(blas.LOWER, blas.TRANS, 1, others, 1, gram)
    for row in prange(
        columns.shape[0], nogil=True, num_threads=threads, schedule="dynamic", chunksize=16
    ):
        failures += (
            solve_row(
                others,
                gram,
                indices[starts[row]:starts[row + 1]],
                confidences[starts[row]:starts[row + 1]],
                weighted[threadid()],
                systems[threadid()],
                columns[row],
            )
            != 0
        )
    if failures:
        raise np.linalg.LinAlgError("a system is not positive definite")
    return result


def fit(seen, items, double regularization=0.1, int rounds=3):
    """Return the factors of the users and of the items, from a CSR matrix of users by items and a
    first guess.
    """
    by_item = seen.T.tocsr()
    for _ in range(rounds):
        users = update(seen, items, regularization)
        items = update(by_item, users, regularization)
    return users, items
