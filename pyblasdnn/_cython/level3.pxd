"""BLAS's routines on matrices."""

from pyblasdnn._cython.arrays cimport Array
from pyblasdnn._cython.flags cimport Symmetry
from pyblasdnn._runtime.operands cimport Scalar
from pyblasdnn.cython_api cimport Diag, Side, Status, Transpose, Uplo


cdef Status symm(
    Symmetry symmetry,
    Side side,
    Uplo uplo,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
) noexcept nogil
cdef Status syrk(
    Symmetry symmetry,
    Uplo uplo,
    Transpose trans,
    Scalar alpha,
    const Array* a,
    Scalar beta,
    const Array* c,
) noexcept nogil
cdef Status syr2k(
    Symmetry symmetry,
    Uplo uplo,
    Transpose trans,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
) noexcept nogil
cdef Status trmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, Scalar alpha, const Array* a, const Array* b
) noexcept nogil
cdef Status trsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, Scalar alpha, const Array* a, const Array* b
) noexcept nogil
