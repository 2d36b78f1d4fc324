from libc.stdint cimport uint64_t
from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Call, Kind

cdef Kind natural_total(Kind kind, bint mean) noexcept
cdef ndarray reduce_axes(ndarray x, uint64_t axes, Kind total, bint mean, ndarray hint, Call* call)
