# The helpers that make an Operand.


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
