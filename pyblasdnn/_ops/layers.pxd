from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Call

cdef ndarray real_input(value, name)
cdef bint is_dense_float32(ndarray x) noexcept
cdef ndarray as_dense_float32(ndarray x, Call* call)
cdef int transfer(ndarray target, ndarray source, Call* call) except -1
