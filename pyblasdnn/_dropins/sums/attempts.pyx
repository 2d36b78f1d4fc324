"""Attempts at reductions and scans along axes. All give NumPy's bits."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport memcpy
from numpy cimport ndarray

from pyblasdnn._backends.native.items cimport Running, ordered_as, ordering
from pyblasdnn._backends.native.kernels cimport (
    MAXIMUM, MINIMUM, PRODUCT, TOTAL, Reducer, can_convert, copy_matrix, picks, reducing,
)
from pyblasdnn._dropins.common cimport (
    allocate_as_iterator, give_errors, is_plain_target, may_hold_nan, may_hold_unlike_nans, unfit_operand,
)
from pyblasdnn._dropins.hooks.strided_loops cimport runs_as_usual
from pyblasdnn._dropins.interceptor cimport (
    Sizing, axis_among, bytes_in, is_contiguous, is_declined, is_f_contiguous, is_list_or_tuple, item_bytes, items_in,
    length_along, length_of, rank_of, size_test, stride_along, type_number,
)
from pyblasdnn._engine.geometry cimport overlaps, same_place, threads_for_bytes
from pyblasdnn._engine.lines cimport Group, Lines, Place, end_with_a_long_axis, for_each_group, lines_along
from pyblasdnn._engine.reduce.reductions cimport Ordered, iterator_order, reduce_axes, reduce_in_order
from pyblasdnn._ops.arrays cimport (
    PyArray_CheckExact, allocate, dtype_of, has_shape, kind_of, kind_of_number, scalar_of, view_of,
)
from pyblasdnn._ops.options cimport conclude, release_gil_for_bytes, release_gil_for_search, retake_gil
from pyblasdnn._ops.reductions cimport can_receive, natural_total
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_F16, KIND_F64, KIND_I32, KIND_I64, KIND_OTHER, KIND_U8, KIND_U64, MAX_DIMS, NO_MEMORY, OK,
    UNSUPPORTED, Call, Kind, Matrix, Status, View, byte_count, ceil_div, corner, dense_matrix, even_part, is_complex,
    is_float_or_double, is_integral, item_count, magnitude, matrix_at, new_call, part_kind, round_up, size_of, view_at,
)
from pyblasdnn._runtime.posix cimport FE_INVALID, take_flags
from pyblasdnn._runtime.scratch cimport thread_scratch
from pyblasdnn._runtime.team cimport run_tasks, team_size
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.common import floats_in
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import CUTS_RUNS_BY_ROWS, NO_VALUE
from pyblasdnn._ops.float_errors import with_float_errors

cnp.import_array()

include "_dropins.sums.tuned.pxi"
include "reductions.pxi"
include "statistics.pxi"
include "truths.pxi"
include "scans.pxi"
include "places.pxi"
include "sizes.pxi"
