"""gemm, gemv and axpy, on BLAS or on our kernels."""

from pyblasdnn._cython.arrays cimport Array, Stack
from pyblasdnn._runtime.operands cimport Backend, Scalar
from pyblasdnn.cython_api cimport Status, Transpose


cdef Status gemm(
    Backend backend,
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
) noexcept nogil
cdef Status batched_gemm(
    Backend backend,
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    const Stack* a,
    const Stack* b,
    Scalar beta,
    const Stack* c,
) noexcept nogil
cdef Status gemv(
    Backend backend,
    Transpose trans,
    Scalar alpha,
    const Array* a,
    const Array* x,
    Scalar beta,
    const Array* y,
) noexcept nogil
cdef Status axpy(Backend backend, Scalar alpha, const Array* x, const Array* y) noexcept nogil
