"""Tuned numbers for joins and copies. Found on Intel Skylake-SP, and checked on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_bytes = Tuned(64 << 10, "bytes, to transpose or to gather short runs")
min_dropin_contiguous_bytes = Tuned(512 << 10, "bytes, for any other copy")
min_dropin_join_bytes = Tuned(4096, "bytes")
