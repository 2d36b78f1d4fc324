from libc.stdint cimport uint64_t

from pyblasdnn._runtime.operands cimport Call, Kind, Status, View

cdef Status sum_over_axes(
    char* target, Kind total, const View* source, uint64_t axes, bint mean, Call* call
) noexcept nogil
