"""The layers of neural networks: functions of rows, dense layers, convolution and pooling."""

from pyblasdnn._backends.native.layer cimport Layer
from pyblasdnn._backends.onednn.library cimport Operation
from pyblasdnn._runtime.operands cimport Call, Epilogue, Kind, Matrix, Status, View

# `layer` has its function and parameters. The axis is -1 for a function of each item.
cdef Status apply_function(
    Layer layer, const View* target, View source, int axis, Call* call
) noexcept nogil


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


# Arrays of a convolution or a pooling have the axes batch, depth, height, width and channels.
cdef struct Window:
    Py_ssize_t size, stride, dilation, before

# A box of the result, which one task computes.
cdef struct Piece:
    Py_ssize_t first[5]
    Py_ssize_t shape[5]
    char* filters
    const void* layout

cdef struct Slide:
    Operation operation
    int rank
    Py_ssize_t groups
    Window windows[3]  # the first 3 - rank span one item
    Kind kind  # that oneDNN reads
    bint rounds_to_bfloat16, pads_by_copying
    View source, target, shortcut, residual  # the last two may have no data
    Epilogue epilogue
    const Piece* pieces


cdef const void* layout_for(const Slide* job, const Piece* piece, size_t* size) noexcept nogil
cdef Status repack_filters(
    const Slide* job, const Piece* piece, char* source, const void* layout
) noexcept nogil
cdef Status slide_windows(const Slide* job, Py_ssize_t pieces, int threads) noexcept nogil
