"""The layers of `nn`."""

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._engine import tuned as engine_tuned
from pyblasdnn._engine.layer import tuned

cdef Tuned layer_block_items = tuned.layer_block_items
cdef Tuned linear_band_bytes = tuned.linear_band_bytes
cdef Tuned linear_band_rows = tuned.linear_band_rows
cdef Tuned linear_depth = tuned.linear_depth
cdef Tuned linear_rows_per_thread = tuned.linear_rows_per_thread
cdef Tuned linear_task_rows = tuned.linear_task_rows
cdef Tuned linear_tile_cols = tuned.linear_tile_cols
cdef Tuned linear_tile_rows = tuned.linear_tile_rows
cdef Tuned min_parallel_work = engine_tuned.min_parallel_work
cdef Tuned min_primitive_weights = tuned.min_primitive_weights
cdef Tuned transposed_add_cols = engine_tuned.transposed_add_cols

include "functions.pxi"
include "linear.pxi"
include "windows.pxi"
