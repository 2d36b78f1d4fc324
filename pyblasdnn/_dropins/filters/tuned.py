"""Tuned numbers for filters and warps. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

# Planning a call takes about 70 microseconds.
min_dropin_line_correlation_items = Tuned(80_000, "items")
min_dropin_line_filter_items = Tuned(32_000, "items")
min_dropin_erosion_items = Tuned(32_000, "items")
min_dropin_recursive_filter_items = Tuned(32_000, "items")
min_dropin_window_items = Tuned(24_000, "items")
min_dropin_resampled_items = Tuned(24_000, "items")
min_dropin_rank_items = Tuned(6000, "items")
min_dropin_convolve2d_items = Tuned(6000, "items")
min_dropin_warp_items = Tuned(10_000, "items of the result")


# With fewer lines than this, too many lanes of a recurrence are idle.
min_dropin_filter_lines = Tuned(4, "lines")

# A tile and its halo stay in L2 with the result.
stencil_tile_bytes = Tuned(192 << 10)

# Cutting a tile's rows shorter costs as much as a halo of this many bytes.
stencil_row_cost_bytes = Tuned(384)

# A network of exchanges grows faster than selection does.
most_ranked_taps = Tuned(1000)

# The cycles for a tap in SciPy's selection, if the image is smooth or flat, and if it is noisy.
smooth_selection_cycles = Tuned(6)
noisy_selection_cycles = Tuned(30)

# Ours for an exchange of two vectors.
exchange_cycles = Tuned(3)

# With a mask, SciPy does no work for most items. We then gain only up to this many taps.
most_masked_taps = Tuned(128)
longest_work_with_gil = Tuned(200_000_000)

# Lines that lie side by side are taken several vectors at a time, while they fit this.
recurrence_group_bytes = Tuned(512 << 10)
recurrence_chunk_bytes = Tuned(16 << 10)
