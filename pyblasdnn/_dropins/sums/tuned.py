"""Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    min_dropin_sum_items=2048,
    # Below this, only a contiguous array of several axes gains.
    min_dropin_any_sum_items=6144,
    min_dropin_extreme_items=16384,
    # NumPy has vector loops for a whole contiguous array, where only threads gain.
    min_dropin_whole_extreme_bytes=512 << 10,
    # From here on, found on AMD Zen 3.
    min_dropin_scanned_items=2048,
    min_dropin_placed_items=16384,
    # Of the lines that lie side by side, a group's last row stays in L1.
    scanned_width=2048,
    # Up to here, NumPy's time goes into starting on each row.
    longest_placed_across=20,
    longest_truth_row=128,
    longest_picked_row=600,
)
