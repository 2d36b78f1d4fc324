from libc.stdint cimport uint64_t

from pyblasdnn._backends.native.kernels cimport Reducer
from pyblasdnn._runtime.operands cimport Call, Kind, Status, View


cdef extern from "<stdint.h>":
    const uint64_t ALL_AXES "UINT64_MAX"


cdef Status reduce_axes(
    char* target, Kind total, const View* source, uint64_t axes, Reducer reducer, bint is_mean, Call* call
) noexcept nogil
