"""NumPy's own inner loops, as attempts call them."""

cimport cython

ctypedef int (*StridedLoop)(
    void* context, char** data, const Py_ssize_t* count, const Py_ssize_t* strides, void* auxiliary
) noexcept nogil

cdef enum:
    BUFFER_ITEMS = 8192  # NumPy's default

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
cdef bint runs_as_usual(ufunc) except -1
cdef bint has_usual_buffer() except -1
