"""Attempts at joins, copies and casts."""

cimport numpy as cnp
from cpython.object cimport PyObject
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._dropins.common cimport (
    array_over, as_scalar, can_move, give_errors, is_plain_target, new_array, new_array_like, unfit_operand,
)
from pyblasdnn._dropins.interceptor cimport (
    SizeTest, Sizing, ascii_text, bytes_in, entries_of, is_c_contiguous, is_declined, is_f_contiguous, is_list_or_tuple,
    length_along, length_of, rank_of, size_test, stride_along,
)
from pyblasdnn._engine.geometry cimport Axes, append_merged, overlaps
from pyblasdnn._ops.arrays cimport PyArray_CheckExact, allocate, kind_of, kind_of_number, view_of
from pyblasdnn._ops.concat_split cimport joined_shape, run_join
from pyblasdnn._ops.options cimport conclude
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, KIND_I8, KIND_U16, MAX_DIMS, OK, Call, Kind, Status, View, byte_count, is_floating, magnitude,
    new_call, part_kind, view_at,
)
from pyblasdnn._runtime.posix cimport FE_INVALID, take_flags
from pyblasdnn._runtime.team cimport team_size
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined

cnp.import_array()

include "_dropins.moves.tuned.pxi"
include "joins.pxi"
include "copies.pxi"
include "sizes.pxi"
