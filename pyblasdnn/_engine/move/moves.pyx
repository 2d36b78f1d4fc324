"""Copies, transposes, joins and splits."""

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._engine.move import tuned

cdef Tuned fill_tile_bytes = tuned.fill_tile_bytes
cdef Tuned join_rows = tuned.join_rows
cdef Tuned longest_item = tuned.longest_item
cdef Tuned min_streamed_bytes = tuned.min_streamed_bytes
cdef Tuned move_tile_bytes = tuned.move_tile_bytes
cdef Tuned streamed_run_bytes = tuned.streamed_run_bytes
cdef Tuned transpose_run_bytes = tuned.transpose_run_bytes
cdef Tuned transpose_tile_bytes = tuned.transpose_tile_bytes

include "copy.pxi"
include "join.pxi"
