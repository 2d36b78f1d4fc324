"""Attempts at elementwise calls."""

cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from numpy cimport ndarray

import sys

from pyblasdnn._backends.native.items cimport ordering
from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._dropins cimport iterator as it
from pyblasdnn._dropins.common cimport (
    allocate_as_iterator, as_scalar, give_errors, is_plain_target, may_hold_nan, unfit_operand,
)
from pyblasdnn._dropins.hooks.strided_loops cimport BUFFER_ITEMS, BoundLoop, NumpyLoop, numpy_loop, runs_as_usual
from pyblasdnn._dropins.interceptor cimport (
    SizeTest, Sizing, entries_of, is_contiguous, item_bytes, items_in, length_along, rank_of, size_test, stride_along,
    type_number,
)
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, overlaps, same_place, threads_for, tile_of,
)
from pyblasdnn._ops.arrays cimport (
    PyArray_CheckExact, has_shape, kind_of, kind_of_number, scalar_of, view_of, will_overwrite,
)
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_F16, MAX_DIMS, NO_MEMORY, OK, Kind, Matrix, Status, View, ceil_div, corner, dense_matrix, even_part,
    is_complex, is_floating, magnitude, part_kind, round_up, size_of, transposed, view_at,
)
from pyblasdnn._runtime.posix cimport take_flags
from pyblasdnn._runtime.scratch cimport Slot, slot_of, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks, team_member, team_size
from pyblasdnn._runtime.tracing cimport open_traces, record, start_time

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.common import floats_in
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import ACCEPTS_ELLIPSIS, NO_VALUE

cnp.import_array()

include "_dropins.elementwise.tuned.pxi"
include "unbuffered.pxi"
include "on_team.pxi"
include "ufuncs.pxi"
include "sizes.pxi"
