# oneDNN's sum, concat and split, on tensors of any rank.
#
#     from pyblasdnn cimport cython_onednn as dnn
#     parts[0] = dnn.tensor(&x[0, 0, 0, 0], 4, x.shape, x.strides)    # likewise parts[1] and out
#     dnn.tensor_concat(parts, 2, 1, out)                             # along the channels of NCHW
#
# All are nogil, and return a Status. A sum of anything but float is UNSUPPORTED, and so is every
# call in a build without oneDNN. The types and their makers are cython_api's own.

from pyblasdnn.cython_api cimport (  # no-cython-lint
    BAD_ARGUMENT, LIBRARY_FAILED, MAX_TENSOR_AXES, NO_MEMORY, OK, UNSUPPORTED, Operand, Status,
    Tensor, item, matrix, target, tensor, vector,
)

# out = scales[0] * tensors[0] + scales[1] * tensors[1] + ...
# Empty tensors are skipped. scales may be NULL.
cdef Status tensor_sum(
    const Tensor* tensors, Py_ssize_t count, const double* scales, Tensor out
) noexcept nogil

# out = concatenate(tensors, axis)
cdef Status tensor_concat(
    const Tensor* tensors, Py_ssize_t count, int axis, Tensor out
) noexcept nogil

# concatenate(parts, axis) = x
# It writes the parts, which must not overlap each other.
cdef Status tensor_split(Tensor x, int axis, const Tensor* parts, Py_ssize_t count) noexcept nogil

# The same three on memoryviews. The parts of a split come from `target`.
cdef Status sum(
    const Operand* arrays, Py_ssize_t count, const double* scales, item[:] out
) noexcept nogil
cdef Status concat(const Operand* arrays, Py_ssize_t count, int axis, item[:, :] out) noexcept nogil
cdef Status split(
    const item[:, :] x, int axis, const Operand* parts, Py_ssize_t count
) noexcept nogil
