cimport cython

ctypedef int (*StridedLoop)(
    void* context, char** data, const Py_ssize_t* count, const Py_ssize_t* strides, void* auxiliary
) noexcept nogil

cdef struct BoundLoop:
    StridedLoop function
    void* context
    void* auxiliary


@cython.final
cdef class NumpyLoop:
    cdef BoundLoop bound
    cdef tuple dtypes
    cdef bint reports_flags
    cdef object capsule


cdef NumpyLoop numpy_loop(ufunc, tuple types)
