"""What the patch's joins share with concat."""

from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Call, Status

cdef Status run_join(ndarray whole, list parts, int axis, bint to_parts, Call* call) except *
cdef Py_ssize_t joined_shape(Py_ssize_t* shape, list arrays, int axis) noexcept
