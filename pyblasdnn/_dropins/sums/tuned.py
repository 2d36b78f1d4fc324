"""Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    min_dropin_sum_items=2048,
    # Below this, only a contiguous array of several axes gains.
    min_dropin_any_sum_items=6144,
    min_dropin_extreme_items=16384,
    # NumPy has vector loops for a whole contiguous array, where only threads gain.
    min_dropin_whole_extreme_bytes=512 << 10,
)
