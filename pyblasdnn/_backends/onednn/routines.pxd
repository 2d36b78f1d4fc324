"""oneDNN's routines, on our own operands."""

from pyblasdnn._backends.onednn.library cimport Operation, Sliding
from pyblasdnn._runtime.operands cimport Block, Blocking, Kind, Matrix, Status, View


cdef enum:
    # `narrow` takes blocks up to these sizes. Each operand fits a scratch slot, with a spare row or
    # column.
    NARROW_SIDE = 576
    NARROW_DEPTH_BYTES = 3584
    # 255 * 128 * this is below 2^24, so even the kernels that round their sums to float32 are
    # exact.
    UNROUNDED_DEPTH = 512

cdef Status sgemm(const Block* block, const Blocking* blocking) noexcept nogil
cdef Status narrow(const Block* block, const Blocking* blocking) noexcept nogil
cdef bint multiplies_exactly(Kind a, Kind b) noexcept nogil
cdef const void* weight_layout(Kind kind, Py_ssize_t k, Py_ssize_t n, size_t* size) noexcept nogil
cdef Status multiply_packed(const Block* block, const void* layout) noexcept nogil
cdef Status reorder_weights(
    char* packed, const void* layout, Matrix plain, Py_ssize_t k, Py_ssize_t n, bint to_plain
) noexcept nogil


# One part of a concat or a split: `width` bytes at `offset` in each row of the whole.
cdef struct Band:
    char* data
    Py_ssize_t pitch, width, offset


cdef Status reorder(
    char* target, const Py_ssize_t* target_strides, char* source, const Py_ssize_t* source_strides,
    const Py_ssize_t* shape, int ndim, int threads,
) noexcept nogil
cdef bint suits_concat(Band whole, Py_ssize_t count, Py_ssize_t rows, int threads) noexcept nogil
cdef Status concat(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, int threads
) noexcept nogil
cdef Status reorder_bands(
    Band whole, const Band* parts, Py_ssize_t count, Py_ssize_t rows, bint to_parts, int threads
) noexcept nogil


cdef Status sum_in_groups(
    const View* target, const View* sources, const double* scales, Py_ssize_t count, int threads
) noexcept nogil


# A convolution or a pooling of one dense piece.
cdef struct Windows:
    Operation operation
    int rank
    Py_ssize_t groups
    Sliding sliding
    View source, target


cdef Status slide(const Windows* windows, char* filters, const void* layout) noexcept nogil
cdef const void* filters_layout(const Windows* windows, size_t* size) noexcept nogil
cdef Status reorder_filters(
    const Windows* windows,
    char* target,
    const void* target_layout,
    char* source,
    const void* source_layout,
) noexcept nogil
