"""Scaled sums of arrays."""

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._engine import tuned as engine_tuned
from pyblasdnn._engine.add import tuned

cdef Tuned add_items = tuned.add_items
cdef Tuned min_parallel_axpy_bytes = tuned.min_parallel_axpy_bytes
cdef Tuned piece_bytes = engine_tuned.piece_bytes
cdef Tuned short_add_row = engine_tuned.short_add_row
cdef Tuned staged_add_items = tuned.staged_add_items
cdef Tuned transposed_add_cols = engine_tuned.transposed_add_cols

include "weighted.pxi"
include "axpy.pxi"
