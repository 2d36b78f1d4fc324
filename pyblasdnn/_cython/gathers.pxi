# sum, concat and split, as cython_api and cython_onednn both have them. Each of those sets BACKEND.

cimport cython

from pyblasdnn._cython cimport tensors as engine
from pyblasdnn._cython.kinds cimport kind_of


cdef inline Operand operand(
    const item* data, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    cdef Operand x
    cdef int axis
    x.shape[1] = x.strides[1] = 0
    x.data = <char*>data
    x.ndim = ndim
    x.item_type = kind_of(data)
    x.writeable = False
    for axis in range(ndim):
        x.shape[axis] = shape[axis]
        x.strides[axis] = strides[axis]
    return x


@cython.boundscheck(False)
cdef Status sum(
    const Operand* arrays, Py_ssize_t count, const double* scales, item[:] out
) noexcept nogil:
    cdef Operand whole = operand(&out[0], 1, out.shape, out.strides)
    return engine.on_operands(BACKEND, engine.SUM, whole, arrays, count, 0, scales)


cdef Status concat(
    const Operand* arrays, Py_ssize_t count, int axis, item[:, :] out
) noexcept nogil:
    return engine.on_operands(BACKEND, engine.CONCAT, target(out), arrays, count, axis, NULL)


cdef Status split(
    const item[:, :] x, int axis, const Operand* parts, Py_ssize_t count
) noexcept nogil:
    return engine.on_operands(BACKEND, engine.SPLIT, matrix(x), parts, count, axis, NULL)


cdef Status tensor_sum(
    const Tensor* tensors, Py_ssize_t count, const double* scales, Tensor out
) noexcept nogil:
    return engine.on_tensors(BACKEND, engine.SUM, out, tensors, count, 0, scales)


cdef Status tensor_concat(
    const Tensor* tensors, Py_ssize_t count, int axis, Tensor out
) noexcept nogil:
    return engine.on_tensors(BACKEND, engine.CONCAT, out, tensors, count, axis, NULL)


cdef Status tensor_split(Tensor x, int axis, const Tensor* parts, Py_ssize_t count) noexcept nogil:
    return engine.on_tensors(BACKEND, engine.SPLIT, x, parts, count, axis, NULL)
