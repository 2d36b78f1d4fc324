"""Tuned numbers for reductions and scans."""

from pyblasdnn._engine.tuning import Tuned

# ---- Found on Intel Skylake-SP, and checked on AMD Zen 3

min_dropin_sum_items = Tuned(2048, "items, in a contiguous array of several axes")
min_dropin_any_sum_items = Tuned(6144, "items, in any other")
min_dropin_extreme_items = Tuned(16384, "items, along an axis")
min_dropin_truth_items = Tuned(6144, "bools, in rows of up to 128")

# In these cases NumPy is as fast as one thread of ours, so only threads gain.
min_dropin_strided_sum_bytes = Tuned(512 << 10, "bytes, in one strided line of floats")
min_dropin_converted_sum_bytes = Tuned(512 << 10)  # of 64-bit integers, summed whole as floats
min_dropin_whole_extreme_bytes = Tuned(
    512 << 10, "bytes, whole, along rows of over 600 floats, or down rows of over 75"
)
min_dropin_row_place_bytes = Tuned(512 << 10, "bytes, along rows of over 20 items")
min_dropin_whole_place_bytes = Tuned(1 << 20, "bytes, for the whole array")
min_dropin_truth_bytes = Tuned(512 << 10, "bytes, down longer rows")
min_dropin_integer_scan_bytes = Tuned(512 << 10, "bytes, along rows of over 128 int64")

# ---- Found on AMD Zen 3

min_dropin_scanned_items = Tuned(2048, "items")
min_dropin_placed_items = Tuned(16384, "items, along an axis")

# Of the lines that lie side by side, a group's last row stays in L1.
scanned_width = Tuned(2048)

# Up to these lengths, NumPy's time goes into starting on each row.
longest_placed_across = Tuned(20)
longest_truth_row = Tuned(128)
longest_integer_scan_row = Tuned(128)
longest_picked_row = Tuned(600)
longest_picked_down = Tuned(75)  # the same for a row that a maximum goes down

# The parts into which the team cuts one long line, to find the place of its extreme.
min_dropin_placed_part_bytes = Tuned(256 << 10)
