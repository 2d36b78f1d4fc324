"""Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    # Planning a call takes about 70 microseconds.
    min_dropin_line_correlation_items=80_000,
    min_dropin_line_filter_items=32_000,
    min_dropin_filter_items=24_000,
    min_dropin_rank_items=6000,
    min_dropin_warp_items=10_000,
    # NumPy's `correlate` has a quick loop for up to 11 taps.
    min_dropin_correlate_items=16_000,
    min_dropin_short_correlate_items=500_000,
    # With fewer lines than this, too many lanes of a recurrence are idle.
    min_dropin_filter_lines=4,
    # A tile and its halo stay in L2 with the result.
    stencil_tile_bytes=192 << 10,
    # Cutting a tile's rows shorter costs as much as a halo of this many bytes.
    stencil_row_cost_bytes=384,
    # A network of exchanges grows faster than selection does.
    most_ranked_taps=1000,
    # The cycles for a tap in SciPy's selection, if the image is smooth or flat, and if it is noisy.
    smooth_selection_cycles=6,
    noisy_selection_cycles=30,
    # Ours for an exchange of two vectors.
    exchange_cycles=3,
    # With a mask, SciPy does no work for most items. We then gain only up to this many taps.
    most_masked_taps=128,
    longest_work_with_gil=200_000_000,
    # Lines that lie side by side are taken several vectors at a time, while they fit this.
    recurrence_group_bytes=512 << 10,
    recurrence_chunk_bytes=16 << 10,
)
