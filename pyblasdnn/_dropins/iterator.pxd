"""The part of NumPy's public iterator API that we use."""

from cpython.object cimport PyObject
from numpy cimport npy_uint32


cdef extern from "numpy/arrayobject.h":
    """
    #define new_iterator(count, arrays, flags, array_flags, dtypes, ndim, axes) \\
        NpyIter_AdvancedNew(count, (PyArrayObject **)(arrays), flags, NPY_KEEPORDER, \\
                            NPY_UNSAFE_CASTING, array_flags, (PyArray_Descr **)(dtypes), ndim, \\
                            axes, NULL, 0)
    #define operands_of(iterator) ((PyObject **)NpyIter_GetOperandArray(iterator))
    #define advance(iterator, next) ((NpyIter_IterNextFunc *)(next))(iterator)
    """
    ctypedef struct NpyIter:
        pass
    enum:
        NPY_ITER_READONLY, NPY_ITER_WRITEONLY, NPY_ITER_READWRITE, NPY_ITER_ALLOCATE
        NPY_ITER_NO_BROADCAST, NPY_ITER_ALIGNED, NPY_ITER_REDUCE_OK, NPY_ITER_ZEROSIZE_OK
        NPY_ITER_EXTERNAL_LOOP, NPY_ITER_BUFFERED, NPY_ITER_GROWINNER, NPY_ITER_DELAY_BUFALLOC
        NPY_ITER_RANGED, NPY_BUFSIZE

    NpyIter* new_iterator(
        int count,
        PyObject** arrays,
        npy_uint32 flags,
        npy_uint32* array_flags,
        PyObject** dtypes,
        int ndim,
        int** axes,
    ) except NULL
    PyObject** operands_of(NpyIter*)
    NpyIter* NpyIter_Copy(NpyIter*) except NULL
    int NpyIter_Deallocate(NpyIter*)
    Py_ssize_t NpyIter_GetIterSize(NpyIter*)
    # Given somewhere to put a message, these need no GIL.
    bint NpyIter_ResetToIterIndexRange(
        NpyIter*, Py_ssize_t start, Py_ssize_t stop, char** error
    ) nogil
    void* NpyIter_GetIterNext(NpyIter*, char** error) nogil
    bint advance(NpyIter*, void* next) nogil
    char** NpyIter_GetDataPtrArray(NpyIter*) nogil
    Py_ssize_t* NpyIter_GetInnerStrideArray(NpyIter*) nogil
    Py_ssize_t* NpyIter_GetInnerLoopSizePtr(NpyIter*) nogil
