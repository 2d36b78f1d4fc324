"""Copies part of an array that is extended beyond its ends, as every filter first does."""

cimport numpy as cnp

from pyblasdnn._backends.native.filters cimport Edge, index_within
from pyblasdnn._backends.native.kernels cimport STRIP_BYTES, can_convert, copy_matrix, simd
from pyblasdnn._ops.arrays cimport kind_of_number
from pyblasdnn._runtime.operands cimport Matrix, corner, matrix_at

cnp.import_array()

ROOM = ROOM_BYTES
STRIP = STRIP_BYTES


cdef Run run_from(Py_ssize_t index, Py_ssize_t most, Py_ssize_t length, Edge edge) noexcept nogil:
    """The longest run of up to `most` items that starts at an index of the extended line."""
    if 0 <= index < length:
        return Run(index, 1, min(most, length - index))
    cdef Run run = Run(index_within(index, length, edge), 0, 1)
    if index < 0:
        most = min(most, -index)
    if most > 1:
        run.step = index_within(index + 1, length, edge) - run.first
    while run.count < most:
        if index_within(index + run.count, length, edge) != run.first + run.count * run.step:
            break
        run.count += 1
    return run


cdef void stage_rows(
    Matrix target,
    Matrix source,
    Py_ssize_t first,
    Py_ssize_t rows,
    Py_ssize_t length,
    Py_ssize_t cols,
    Edge edge,
    char* fill,
) noexcept nogil:
    """Copy `rows` rows from `first` on, of a source that has `length` of them and is extended."""
    cdef Py_ssize_t done = 0
    cdef Matrix part
    cdef Run run
    while done < rows:
        run = run_from(first + done, rows - done, length, edge)
        if run.first < 0:
            part = matrix_at(fill, 0, 0, target.kind)
        else:
            part = corner(source, run.first, 0)
            part.row_stride *= run.step
        copy_matrix(corner(target, done, 0), part, run.count, cols)
        done += run.count


def vector_bytes():
    """Return the size of a vector at the level in use."""
    return simd.vector_bytes


def converts(cnp.dtype source not None, cnp.dtype target not None):
    """Whether staging can convert one dtype to the other."""
    return can_convert(kind_of_number(source.type_num), kind_of_number(target.type_num))
