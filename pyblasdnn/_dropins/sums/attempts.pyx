"""Attempts at reductions and scans along axes. All give NumPy's bits."""

cimport numpy as cnp

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.sums import tuned
from pyblasdnn._engine import tuned as engine_tuned

cnp.import_array()

cdef Tuned longest_integer_scan_row = tuned.longest_integer_scan_row
cdef Tuned longest_picked_down = tuned.longest_picked_down
cdef Tuned longest_picked_row = tuned.longest_picked_row
cdef Tuned longest_placed_across = tuned.longest_placed_across
cdef Tuned longest_truth_row = tuned.longest_truth_row
cdef Tuned min_dropin_any_sum_items = tuned.min_dropin_any_sum_items
cdef Tuned min_dropin_converted_sum_bytes = tuned.min_dropin_converted_sum_bytes
cdef Tuned min_dropin_extreme_items = tuned.min_dropin_extreme_items
cdef Tuned min_dropin_integer_scan_bytes = tuned.min_dropin_integer_scan_bytes
cdef Tuned min_dropin_placed_items = tuned.min_dropin_placed_items
cdef Tuned min_dropin_placed_part_bytes = tuned.min_dropin_placed_part_bytes
cdef Tuned min_dropin_row_place_bytes = tuned.min_dropin_row_place_bytes
cdef Tuned min_dropin_scanned_items = tuned.min_dropin_scanned_items
cdef Tuned min_dropin_strided_sum_bytes = tuned.min_dropin_strided_sum_bytes
cdef Tuned min_dropin_sum_items = tuned.min_dropin_sum_items
cdef Tuned min_dropin_truth_bytes = tuned.min_dropin_truth_bytes
cdef Tuned min_dropin_truth_items = tuned.min_dropin_truth_items
cdef Tuned min_dropin_whole_extreme_bytes = tuned.min_dropin_whole_extreme_bytes
cdef Tuned min_dropin_whole_place_bytes = tuned.min_dropin_whole_place_bytes
cdef Tuned piece_bytes = engine_tuned.piece_bytes
cdef Tuned scanned_width = tuned.scanned_width

include "reductions.pxi"
include "statistics.pxi"
include "truths.pxi"
include "scans.pxi"
include "places.pxi"
include "sizes.pxi"
