from libc.stdint cimport uint64_t
from numpy cimport ndarray

from pyblasdnn._engine.reduce.one_axis cimport Reducer
from pyblasdnn._runtime.operands cimport Call, Kind, Status

cdef Kind natural_total(Kind kind, bint mean) noexcept
cdef bint can_receive(ndarray target, ndarray x, uint64_t axes) noexcept
cdef Status run_reduction(ndarray target, ndarray x, uint64_t axes, Reducer reducer, Call* call) noexcept
