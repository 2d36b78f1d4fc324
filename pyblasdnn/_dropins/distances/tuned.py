"""Tuned numbers for distances. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_distance_work = Tuned(100_000, "pairs times features, with 4 more for each pair")

# Staging a point costs as much as its distances to a few others.
min_dropin_distance_points = Tuned(8, "points on each side")
min_dropin_distance_useful_percent = Tuned(25)

# The points in columns stay in L2, while those in rows pass.
distance_columns_bytes = Tuned(128 << 10)
distance_task_rows = Tuned(256)
