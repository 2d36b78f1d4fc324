"""The vector kernels of the instruction set in use."""

from pyblasdnn._backends.native.convert cimport Convert
from pyblasdnn._runtime.operands cimport (
    KIND_F32, Kind, Matrix, corner, dense_matrix, size_of, transposed,
)


cdef extern from "pyblasdnn/_backends/native/kernels.h" nogil:
    const bint RUNS_ON_X86
    bint has_level(Level)
    void install_level(Kernels*, Level)


cdef enum:
    RELAY_ITEMS = 1024
    RELAY_SIDE = 32

cdef tuple level_names = ("baseline", "avx2", "avx512")
LEVELS = tuple([name for level, name in enumerate(level_names) if has_level(level)])
IS_X86 = RUNS_ON_X86

cdef Kernels simd


def install_kernels(name):
    """Use the kernels of the level with this name."""
    install_level(&simd, <Level><int>level_names.index(name))


def multiply_add(Py_ssize_t rounds):
    """Keep this thread's float32 units busy, and return the multiply-adds done."""
    with nogil:
        done = simd.product[<int>KIND_F32].peak(rounds)
    return done


install_kernels(LEVELS[-1])


cdef void copy_matrix(
    Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols
) noexcept nogil:
    """Copy a rectangle with any strides, converting if the kinds differ."""
    cdef Py_ssize_t target_size = size_of(target.kind)
    cdef Py_ssize_t source_size = size_of(source.kind)
    cdef Py_ssize_t i
    cdef Convert convert = simd.convert.cast[<int>source.kind][<int>target.kind]
    if target.kind == source.kind:
        simd.move.rectangle(
            target.data,
            target.row_stride,
            target.col_stride,
            source.data,
            source.row_stride,
            source.col_stride,
            rows,
            cols,
            target_size,
        )
    elif convert == NULL:  # as to bfloat16, which only float32 converts to
        relay(target, source, rows, cols, KIND_F32)
    elif (
        rows > 1
        and (cols == 1 or (target.row_stride == target_size and target.col_stride != target_size))
    ):
        copy_matrix(transposed(target), transposed(source), cols, rows)
    elif source.col_stride != source_size:
        relay(target, source, rows, cols, source.kind)
    elif target.col_stride != target_size:
        relay(target, source, rows, cols, target.kind)
    elif target.row_stride == cols * target_size and source.row_stride == cols * source_size:
        convert(target.data, source.data, rows * cols)
    else:
        for i in range(rows):
            convert(target.data + i * target.row_stride, source.data + i * source.row_stride, cols)


cdef void relay(
    Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols, Kind between
) noexcept nogil:
    """Convert through a dense patch of the kind `between`.

    That makes one strided side contiguous at a time.
    """
    cdef double buffer[2 * RELAY_ITEMS]
    cdef Py_ssize_t width = min(cols, RELAY_ITEMS // min(rows, <Py_ssize_t>RELAY_SIDE))
    cdef Py_ssize_t height = RELAY_ITEMS // width
    cdef Py_ssize_t i = 0
    cdef Py_ssize_t j, tall, wide
    cdef Matrix patch
    while i < rows:
        j = 0
        while j < cols:
            tall = min(height, rows - i)
            wide = min(width, cols - j)
            patch = dense_matrix(<char*>buffer, wide, between)
            copy_matrix(patch, corner(source, i, j), tall, wide)
            copy_matrix(corner(target, i, j), patch, tall, wide)
            j += width
        i += height


include "leaves.pxi"
