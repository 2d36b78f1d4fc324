"""Attempts at ufuncs and `where`, which run an elementwise loop on the team."""

cimport numpy as cnp

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.elementwise import tuned

cnp.import_array()

cdef Tuned cache_bytes_per_nanosecond = tuned.cache_bytes_per_nanosecond
cdef Tuned elementwise_task_nanoseconds = tuned.elementwise_task_nanoseconds
cdef Tuned half_item_nanoseconds = tuned.half_item_nanoseconds
cdef Tuned min_elementwise_condition_items = tuned.min_elementwise_condition_items
cdef Tuned min_elementwise_items = tuned.min_elementwise_items
cdef Tuned min_elementwise_iterated_items = tuned.min_elementwise_iterated_items
cdef Tuned min_elementwise_nanoseconds = tuned.min_elementwise_nanoseconds
cdef Tuned vector_function_gain = tuned.vector_function_gain

include "unbuffered.pxi"
include "on_team.pxi"
include "ufuncs.pxi"
include "sizes.pxi"
