"""Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    min_dropin_bytes=64 << 10,
    min_dropin_contiguous_bytes=512 << 10,
    min_dropin_join_bytes=4096,
)
