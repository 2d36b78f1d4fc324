"""BLAS's routines on vectors."""

from pyblasdnn._cython.arrays cimport Array
from pyblasdnn._cython.flags cimport Symmetry
from pyblasdnn._runtime.operands cimport Kind, Scalar
from pyblasdnn.cython_api cimport Status


cdef Scalar dot(Symmetry symmetry, const Array* x, const Array* y) noexcept nogil
cdef double nrm2(const Array* x) noexcept nogil
cdef double asum(const Array* x) noexcept nogil
cdef Py_ssize_t iamax(const Array* x) noexcept nogil
cdef Status scal(Scalar alpha, const Array* x) noexcept nogil
cdef Status copy(const Array* x, const Array* y) noexcept nogil
cdef Status swap(const Array* x, const Array* y) noexcept nogil
cdef Status rot(const Array* x, const Array* y, Scalar c, Scalar s) noexcept nogil
cdef Status rotg(Kind kind, void* a, void* b, void* c, Kind c_kind, void* s) noexcept nogil
