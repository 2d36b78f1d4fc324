"""NumPy's own sort of a dense run, which needs no GIL."""

cimport numpy as cnp

ctypedef int (*Sort)(void* items, Py_ssize_t n, void* array) noexcept nogil


cdef extern from "numpy/arrayobject.h":
    """
    #define sorter_of(descr) ((void *)PyDataType_GetArrFuncs(descr)->sort[NPY_QUICKSORT])
    """
    Sort sorter_of(cnp.dtype)
