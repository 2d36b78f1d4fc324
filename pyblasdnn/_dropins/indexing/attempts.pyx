"""Attempts at indexing and searching. A bad index is declined before the program's arrays are written."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.math cimport INFINITY, fabs, log2
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset
from numpy cimport ndarray

from pyblasdnn._backends.native.items cimport (
    LISTING, PACKING, SPREADING, Masked, Pieces, Polyline, items, ordered_as, ordering,
)
from pyblasdnn._backends.native.kernels cimport MAXIMUM, can_convert, copy_matrix
from pyblasdnn._dropins.common cimport as_scalar, can_move, is_plain_target, may_hold_nan, unfit_operand
from pyblasdnn._dropins.interceptor cimport (
    Sizing, bytes_in, entries_of, is_declined, item_bytes, items_in, length_along, length_of, rank_of, size_test,
    stride_along, type_number,
)
from pyblasdnn._engine.geometry cimport (
    Axes, append_merged, overlaps, pad_axes, stride_of, threads_for, threads_for_bytes,
)
from pyblasdnn._engine.reduce.reductions cimport ALL_AXES, reduce_axes
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, allocate, dtype_of, has_shape, kind_of, kind_of_number, view_of
from pyblasdnn._ops.options cimport release_gil_for_bytes, release_gil_for_search, release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, BAD_ARGUMENT, KIND_BOOL, KIND_F32, KIND_F64, KIND_I8, KIND_I64, KIND_OTHER, KIND_U64, MAX_DIMS, OK,
    UNSUPPORTED, Call, Kind, Matrix, Status, View, ceil_div, corner, dense_matrix, even_part, item_count, magnitude,
    matrix_at, new_call, round_up, size_of, view_at,
)
from pyblasdnn._runtime.posix cimport take_flags
from pyblasdnn._runtime.team cimport run_tasks, team_member, team_size
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import are_nans_alike
from pyblasdnn._dropins.common import floats_in
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.moves.attempts import assign

cnp.import_array()

include "_dropins.indexing.tuned.pxi"


cdef enum:
    BLOCK = 1024  # items that are staged at once, on the stack


cdef object taken(result, op, kernel, reason, ndarray source, double started):
    if open_traces and not is_declined(result):
        record(op, "native", kernel, 0, reason, source.descr, started)
    return result


cdef object unfit_source(a):
    if not PyArray_CheckExact(a):
        return Declined.NOT_NDARRAY
    if not can_move(a):
        return Declined.DTYPE
    return None if cnp.PyArray_SIZE(a) and cnp.PyArray_NDIM(a) else Declined.EMPTY


cdef bint merge_in_two(Axes* axes, const View* first, const View* others, int count) noexcept:
    """In C order. False if more than two axes are left."""
    cdef int order[MAX_DIMS]
    cdef int axis
    for axis in range(first.ndim):
        order[axis] = axis
    axes.ndim = 0
    append_merged(axes, order, first.ndim, first, others, count)
    pad_axes(axes)
    return axes.ndim == 2


cdef inline Matrix matrix_of(const View* view, const Axes* axes) noexcept:
    return matrix_at(view.data, stride_of(view, axes, 0), stride_of(view, axes, 1), view.kind)


cdef Matrix run_of(ndarray x) noexcept:
    """Its items in C order as one row, or with no data if they are not evenly spaced."""
    cdef View view = view_of(x)
    cdef Axes axes
    if merge_in_two(&axes, &view, NULL, 0) and axes.shape[0] == 1:
        return matrix_of(&view, &axes)
    return matrix_at(NULL, 0, 0, view.kind)


cdef inline char* as_dense(void* buffer, Kind kind, Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Where its items lie side by side in that kind: as they are, or else in the buffer."""
    if x.kind == kind and x.col_stride == size_of(kind) and (rows == 1 or x.row_stride == cols * size_of(kind)):
        return x.data
    copy_matrix(dense_matrix(<char*>buffer, cols, kind), x, rows, cols)
    return <char*>buffer


include "masks.pxi"
include "gathers.pxi"
include "subscripts.pxi"
include "counts.pxi"
include "searches.pxi"
include "sizes.pxi"
