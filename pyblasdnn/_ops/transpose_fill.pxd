"""Copies of whole arrays, which other operations and the patch share."""

from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Call, Status

cdef Status run_copy(ndarray target, ndarray source, Call* call) noexcept
cdef bint left_to_numpy(op, ndarray target, ndarray source, const Call* call) except -1
cdef int note_numpy(op, dtype, double started) except -1
