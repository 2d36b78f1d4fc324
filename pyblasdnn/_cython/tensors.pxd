"""Sums, joins and splits of tensors of any rank."""

from pyblasdnn._runtime.operands cimport Backend, Kind
from pyblasdnn.cython_api cimport Operand, Status, Tensor


cdef enum Action:
    SUM, CONCAT, SPLIT

cdef enum:
    MOST_PARTS = 1 << 30

cdef Tensor describe(
    const void* data, Kind kind, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil
cdef Status on_tensors(
    Backend backend,
    Action action,
    Tensor whole,
    const Tensor* parts,
    Py_ssize_t count,
    int axis,
    const double* scales,
) noexcept nogil
cdef Status on_operands(
    Backend backend, Action action, Operand whole, const Operand* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil
