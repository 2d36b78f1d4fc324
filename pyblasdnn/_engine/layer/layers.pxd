from pyblasdnn._backends.native.kernels cimport Layer
from pyblasdnn._runtime.operands cimport Call, Epilogue, Kind, Matrix, Status, View


# `layer` has its function and parameters. The axis is -1 for a function of each item.
cdef Status apply_function(Layer layer, const View* target, View source, int axis, Call* call) noexcept nogil


# A k x n matrix, packed in our panels, or as slabs of columns that each have oneDNN's layout.
cdef struct Weights:
    char* data
    Kind kind
    Py_ssize_t k, n
    const void* layout
    Py_ssize_t slab_cols, slab_bytes


cdef size_t plan_weights(Weights* weights) noexcept nogil
cdef Status repack(const Weights* weights, Matrix plain, bint to_plain) noexcept nogil
cdef Status apply(
    const Weights* weights, Matrix x, Matrix y, Py_ssize_t rows, Epilogue epilogue, Call* call
) noexcept nogil
