"""Tuned numbers for sparse products. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

# Times a vector, only threads gain.
min_dropin_sparse_vector_items = Tuned(60_000, "stored terms")
min_dropin_sparse_matrix_items = Tuned(16_000, "stored terms")

# By columns, every thread reads all the indices, which a row of the dense matrix must repay.
min_dropin_by_columns_bytes = Tuned(256, "bytes in a row of the dense matrix")

min_dropin_converted_terms = Tuned(200_000, "stored terms")
