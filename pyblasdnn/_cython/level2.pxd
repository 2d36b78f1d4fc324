"""BLAS's routines on a matrix and vectors."""

from pyblasdnn._cython.arrays cimport Array
from pyblasdnn._cython.flags cimport Symmetry
from pyblasdnn._runtime.operands cimport Scalar
from pyblasdnn.cython_api cimport Diag, Status, Transpose, Uplo


cdef Status ger(
    Symmetry symmetry, Scalar alpha, const Array* x, const Array* y, const Array* a
) noexcept nogil
cdef Status syr(
    Symmetry symmetry, Uplo uplo, Scalar alpha, const Array* x, const Array* a
) noexcept nogil
cdef Status syr2(
    Symmetry symmetry, Uplo uplo, Scalar alpha, const Array* x, const Array* y, const Array* a
) noexcept nogil
cdef Status symv(
    Symmetry symmetry,
    Uplo uplo,
    Scalar alpha,
    const Array* a,
    const Array* x,
    Scalar beta,
    const Array* y,
) noexcept nogil
cdef Status trmv(
    Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* x
) noexcept nogil
cdef Status trsv(
    Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* x
) noexcept nogil
