"""What `pyblasdnn.blas` shares with the direct API's axpy."""

from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Call, Scalar, Status

cdef Status run_axpy(Scalar alpha, ndarray x, ndarray y, Call* call) noexcept
