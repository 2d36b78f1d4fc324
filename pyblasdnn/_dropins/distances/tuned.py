"""Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    # Pairs times features, with a few more for each pair.
    min_dropin_distance_work=100_000,
    # Staging a point costs as much as its distances to a few others.
    min_dropin_distance_points=8,
    min_dropin_distance_useful_percent=25,
    # The points in columns stay in L2, while those in rows pass.
    distance_columns_bytes=128 << 10,
    distance_task_rows=256,
)
