"""Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    # Times a vector, only threads gain.
    min_dropin_sparse_vector_items=60_000,
    min_dropin_sparse_matrix_items=16_000,
    # By columns, every thread reads all the indices, which a row of the dense matrix must repay.
    min_dropin_by_columns_bytes=256,
)
