"""LAPACK's factorings and solves."""

from pyblasdnn._cython.arrays cimport Array, Pivots
from pyblasdnn.cython_api cimport Diag, Transpose, Uplo


cdef int potrf(Uplo uplo, const Array* a) noexcept nogil
cdef int potrs(Uplo uplo, const Array* a, const Array* b) noexcept nogil
cdef int posv(Uplo uplo, const Array* a, const Array* b) noexcept nogil
cdef int potri(Uplo uplo, const Array* a) noexcept nogil
cdef int getrf(const Array* a, Pivots pivots) noexcept nogil
cdef int getrs(Transpose trans, const Array* a, Pivots pivots, const Array* b) noexcept nogil
cdef int gesv(const Array* a, Pivots pivots, const Array* b) noexcept nogil
cdef int getri(const Array* a, Pivots pivots) noexcept nogil
cdef int trtrs(Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* b) noexcept nogil
