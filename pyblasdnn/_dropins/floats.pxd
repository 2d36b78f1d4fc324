"""Searches of arrays for NaNs, for compiled attempts."""

from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport View

cdef bint may_hold_nan(ndarray x) noexcept
cdef bint may_hold_unlike_nans(const View* view) noexcept nogil
