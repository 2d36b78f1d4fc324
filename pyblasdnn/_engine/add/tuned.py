"""Tuned numbers for axpy and sums of arrays."""

from pyblasdnn._engine.tuning import Tuned

# A loop of axpy keeps each part in the cache of the core that has it, as OpenBLAS does from 10,000
# items.
min_parallel_axpy_bytes = Tuned(80 << 10)

# Sums of arrays. A group of converted or transposed tiles stays in cache; short rows are staged.
add_items = Tuned(1 << 15)
staged_add_items = Tuned(2048)
