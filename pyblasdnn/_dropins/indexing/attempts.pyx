"""Attempts at indexing and searching.
A bad index is declined before any of the program's arrays is written.
"""

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._dropins.common cimport can_move
from pyblasdnn._engine.geometry cimport Axes, append_merged, pad_axes, stride_of
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, view_of
from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, Kind, Matrix, View, dense_matrix, matrix_at, size_of,
)

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.indexing import tuned
from pyblasdnn._engine import tuned as engine_tuned

cnp.import_array()

cdef Tuned min_dropin_assigned_bytes = tuned.min_dropin_assigned_bytes
cdef Tuned min_dropin_easy_key_threads = tuned.min_dropin_easy_key_threads
cdef Tuned min_dropin_easy_keys = tuned.min_dropin_easy_keys
cdef Tuned min_dropin_gathered_bytes = tuned.min_dropin_gathered_bytes
cdef Tuned min_dropin_gathered_items = tuned.min_dropin_gathered_items
cdef Tuned min_dropin_gathered_rows = tuned.min_dropin_gathered_rows
cdef Tuned min_dropin_mask_items = tuned.min_dropin_mask_items
cdef Tuned min_dropin_scattered_items = tuned.min_dropin_scattered_items
cdef Tuned min_dropin_taken_indices = tuned.min_dropin_taken_indices
cdef Tuned min_parallel_work = engine_tuned.min_parallel_work
cdef Tuned piece_bytes = engine_tuned.piece_bytes
cdef Tuned table_items_a_key = tuned.table_items_a_key
cdef Tuned tasks_per_thread = engine_tuned.tasks_per_thread


cdef enum:
    BLOCK = 1024  # items that are staged at once, on the stack


cdef object unfit_source(a):
    """Return why we cannot move the items of this object, or None."""
    if not PyArray_CheckExact(a):
        return Declined.NOT_NDARRAY
    if not can_move(a):
        return Declined.DTYPE
    if cnp.PyArray_SIZE(a) and cnp.PyArray_NDIM(a):
        return None
    return Declined.EMPTY


cdef bint merge_in_two(Axes* axes, const View* first, const View* others, int count) noexcept:
    """Merge the axes of some views, in C order. False if more than two are left."""
    cdef int order[MAX_DIMS]
    cdef int axis
    for axis in range(first.ndim):
        order[axis] = axis
    axes.ndim = 0
    append_merged(axes, order, first.ndim, first, others, count)
    pad_axes(axes)
    return axes.ndim == 2


cdef inline Matrix matrix_of(const View* view, const Axes* axes) noexcept:
    """A view as a matrix, along the two axes that `merge_in_two` left."""
    return matrix_at(view.data, stride_of(view, axes, 0), stride_of(view, axes, 1), view.kind)


cdef Matrix run_of(ndarray x) noexcept:
    """An array's items in C order as one row. It has no data if they are not evenly spaced."""
    cdef View view = view_of(x)
    cdef Axes axes
    if merge_in_two(&axes, &view, NULL, 0) and axes.shape[0] == 1:
        return matrix_of(&view, &axes)
    return matrix_at(NULL, 0, 0, view.kind)


cdef inline char* as_dense(
    void* buffer, Kind kind, Matrix x, Py_ssize_t rows, Py_ssize_t cols
) noexcept nogil:
    """Return the items side by side in that kind: where they are, or else copied to the buffer."""
    if (
        x.kind == kind
        and x.col_stride == size_of(kind)
        and (rows == 1 or x.row_stride == cols * size_of(kind))
    ):
        return x.data
    copy_matrix(dense_matrix(<char*>buffer, cols, kind), x, rows, cols)
    return <char*>buffer


include "masks.pxi"
include "gathers.pxi"
include "subscripts.pxi"
include "counts.pxi"
include "searches.pxi"
include "sizes.pxi"
