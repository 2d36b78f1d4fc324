"""The calls of the bindings that go to the engine."""

from pyblasdnn._cython.arrays cimport Array, Stack
from pyblasdnn._runtime.operands cimport Backend, Scalar
from pyblasdnn.cython_api cimport Status, Transpose


cdef Status multiply(
    Backend backend,
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    Stack a,
    Stack b,
    Scalar beta,
    Stack c,
) noexcept nogil
cdef Status axpy(Backend backend, Scalar alpha, const Array* x, const Array* y) noexcept nogil
