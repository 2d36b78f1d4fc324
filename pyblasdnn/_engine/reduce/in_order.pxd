from libc.stdint cimport uint64_t

from pyblasdnn._backends.native.kernels cimport Reducer
from pyblasdnn._runtime.operands cimport Call, Kind, Status, View


cdef struct Ordered:
    Reducer reducer
    const View* source
    uint64_t axes  # a bit for each that is reduced
    const int* order  # from `iterator_order`
    bint buffers_rows  # whether NumPy's buffers hold whole rows, as they do from 2.3
    char* target
    const Py_ssize_t* target_strides  # for each of the source's axes; dense in that order
    Kind total
    bint has_nan  # set by the call


cdef void iterator_order(const View* view, int* order) noexcept nogil
cdef Status reduce_in_order(Ordered* given, Call* call) noexcept nogil
