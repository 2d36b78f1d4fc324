"""Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    min_linalg_count=4,
    min_linalg_nanoseconds=50_000,
    own_factoring_side=32,
    # LAPACK starts threads of its own on larger matrices.
    threaded_factoring_side=63,
    # MKL 2026 starts threads from a side of 18, and its eigenvectors then differ from a side of 27.
    serial_eigh_side=16,
)
