# The sum, concat and split of cython_api, always on oneDNN. The types, constants and helpers are cython_api's own.
# A sum of anything but float is UNSUPPORTED, and so is every call in a build without oneDNN.
from pyblasdnn.cython_api cimport (  # no-cython-lint
    BAD_ARGUMENT, LIBRARY_FAILED, NO_MEMORY, OK, UNSUPPORTED, Operand, Status, item, matrix, target, vector,
)

# out = scales[0] * arrays[0] + ...; empty arrays are skipped; scales is NULL for integers
cdef Status sum(
    const Operand* arrays, Py_ssize_t count, const double* scales, item[:] out
) noexcept nogil
cdef Status concat(const Operand* arrays, Py_ssize_t count, int axis, item[:, :] out) noexcept nogil
# The parts come from `target`, and do not overlap each other.
cdef Status split(const item[:, :] x, int axis, const Operand* parts, Py_ssize_t count) noexcept nogil
