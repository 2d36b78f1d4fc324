"""Scaled sums of arrays."""

from libc.limits cimport INT_MAX

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native.kernels cimport add_runs, copy_matrix, simd
from pyblasdnn._backends.onednn.routines cimport sum_in_groups
from pyblasdnn._engine.geometry cimport (
    Axes, Grid, Tile, choose_plane, cut_tiles, for_each_tile, is_dense_like, merge_axes, overlaps, same_place,
    stride_of, threads_for, threads_for_bytes, tile_of,
)
from pyblasdnn._engine.move.moves cimport check_onednn, copy_natively, snapshot, stand_in
from pyblasdnn._engine.scales cimport rounded_for
from pyblasdnn._runtime.operands cimport (
    BLAS, KIND_F32, NATIVE, NO_MEMORY, OK, ONEDNN, Call, Kind, Matrix, Scalar, Status, View, accumulator, ceil_div,
    chose, dense_matrix, equals, is_float_or_double, is_half, item_count, refuse, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport STAGED_A, STAGED_C, release, slot_of, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks

include "_engine.add.tuned.pxi"
include "weighted.pxi"
include "axpy.pxi"
