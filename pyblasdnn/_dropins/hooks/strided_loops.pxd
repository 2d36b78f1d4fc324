"""NumPy's own inner loops, as attempts call them."""

cimport cython


cdef extern from "numpy/arrayobject.h":
    pass

cdef extern from "numpy/ufuncobject.h":
    """
    #define loops_of(ufunc) ((void **)((PyUFuncObject *)(ufunc))->functions)
    #define loop_count(ufunc) (loops_of(ufunc) ? ((PyUFuncObject *)(ufunc))->ntypes : 0)
    #define loop_types(ufunc) (((PyUFuncObject *)(ufunc))->types)
    #define loop_data(ufunc) ((void **)((PyUFuncObject *)(ufunc))->data)
    """
    void** loops_of(object)
    int loop_count(object)
    const char* loop_types(object)  # the type numbers of each loop's operands, in turn
    void** loop_data(object)  # what each loop is given last, or NULL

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
