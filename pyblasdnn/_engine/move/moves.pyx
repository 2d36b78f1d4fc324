"""Copies, transposes, joins and splits."""

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.onednn cimport library, routines as onednn
from pyblasdnn._backends.onednn.routines cimport Band, reorder
from pyblasdnn._engine.geometry cimport (
    Axes, Grid, Tile, append_merged, choose_plane, cut_tiles, dense_strides, for_each_tile, is_dense_like, memory_order,
    merge_axes, overlaps, stride_of, threads_for_bytes, tile_of,
)
from pyblasdnn._runtime.operands cimport (
    BLAS, MAX_DIMS, NATIVE, NO_MEMORY, OK, ONEDNN, Call, Kind, Matrix, Status, View, ceil_div, chose, item_count,
    refuse, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._runtime.team cimport run_tasks

include "_engine.move.tuned.pxi"
include "copy.pxi"
include "join.pxi"
