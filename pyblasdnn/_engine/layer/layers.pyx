"""The layers of `nn`."""

from libc.math cimport INFINITY, isfinite
from libc.string cimport memset

from pyblasdnn._backends.native.kernels cimport (
    SOFTMAX, TILE_ROWS, TOTAL, Layer, copy_matrix, kernels_for, reducing, simd,
)
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._backends.onednn.library cimport MAX_POOLING
from pyblasdnn._backends.onednn.routines cimport Windows
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, overlaps, same_place, threads_for,
    threads_for_bytes, tile_of,
)
from pyblasdnn._engine.lines cimport Group, Lines, Place, for_each_group, lines_along
from pyblasdnn._engine.move.moves cimport copy_natively, snapshot
from pyblasdnn._engine.product.products cimport block_for_panels, finish, run_route, start_route
from pyblasdnn._engine.product.route cimport Product, Route, item_work
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_I8, KIND_I16, KIND_I32, KIND_U8, NATIVE, NO_MEMORY, OK, ONEDNN, Block, Call, Epilogue, Kind, Matrix,
    Scalar, Status, View, accumulator, byte_count, ceil_div, chose, corner, dense_matrix, even_part, is_half,
    item_count, matrix_at, new_call, round_up, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport (
    CACHE_LINE, SLOT_BYTES, STAGED_A, STAGED_B, STAGED_C, STAGED_SUMS, Slot, release, slot_of, temporary,
    thread_scratch,
)
from pyblasdnn._runtime.team cimport run_tasks, team_size

include "_engine.layer.tuned.pxi"
include "functions.pxi"
include "linear.pxi"
include "windows.pxi"
