"""Reductions along axes."""

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._engine import tuned as engine_tuned
from pyblasdnn._engine.reduce import tuned

cdef Tuned column_width = tuned.column_width
cdef Tuned folded_width = tuned.folded_width
cdef Tuned piece_bytes = engine_tuned.piece_bytes
cdef Tuned short_add_row = engine_tuned.short_add_row
cdef Tuned sum_task_items = tuned.sum_task_items
cdef Tuned tasks_per_thread = engine_tuned.tasks_per_thread

include "in_order.pxi"
include "one_axis.pxi"
include "any_axes.pxi"
