from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Call

cdef int run_join(op, ndarray whole, list parts, int axis, bint to_parts, Call* call, double started) except -1
cdef Py_ssize_t joined_shape(Py_ssize_t* shape, list arrays, int axis) noexcept
