"""What the patch's reductions share with the direct API's."""

from libc.stdint cimport uint64_t
from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Kind

cdef Kind natural_total(Kind kind, bint mean) noexcept
cdef bint can_receive(ndarray target, ndarray x, uint64_t axes) noexcept
