"""Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    # No ufunc repays the team on fewer items. From there on, its estimated time decides.
    min_elementwise_items=4096,
    min_elementwise_nanoseconds=30_000,
    elementwise_task_nanoseconds=10_000,
    # What NumPy's cheapest loops move on Zen 3. A slower CPU only starts on the team later than it could.
    cache_bytes_per_nanosecond=56,
)
