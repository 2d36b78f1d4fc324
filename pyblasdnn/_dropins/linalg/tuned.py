"""Tuned numbers for stacks of matrices. Found on Intel Skylake-SP, and checked on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_linalg_count = Tuned(4, "matrices")
min_linalg_nanoseconds = Tuned(50_000)

# Our kernel factors real matrices up to this side.
own_factoring_side = Tuned(32)

# LAPACK starts threads of its own on larger matrices.
threaded_factoring_side = Tuned(63)

# MKL 2026 starts threads from a side of 18, and its eigenvectors then differ from a side of 27.
serial_eigh_side = Tuned(16)
