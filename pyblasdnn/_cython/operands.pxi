# The functions of cython_api that make a Tensor or an Operand.

cimport cython

from pyblasdnn._cython.kinds cimport kind_of
from pyblasdnn._cython.tensors cimport describe


cdef Tensor tensor(
    const item* data, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    return describe(data, kind_of(data), ndim, shape, strides)


@cython.boundscheck(False)
cdef Operand vector(const item[:] x) noexcept nogil:
    return operand(&x[0], 1, x.shape, x.strides)


@cython.boundscheck(False)
cdef Operand matrix(const item[:, :] x) noexcept nogil:
    return operand(&x[0, 0], 2, x.shape, x.strides)


@cython.boundscheck(False)
cdef Operand target(item[:, :] x) noexcept nogil:
    cdef Operand result = operand(&x[0, 0], 2, x.shape, x.strides)
    result.writeable = True
    return result
