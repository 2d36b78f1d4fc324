"""Tuned numbers for distances. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_distance_work = Tuned(100_000, "pairs times features, with 4 more for each pair")

# Staging a point costs as much as its distances to a few others.
min_dropin_distance_points = Tuned(8, "points on each side")
min_dropin_distance_useful_percent = Tuned(25)

# The points in columns stay in L2, while those in rows pass.
distance_columns_bytes = Tuned(128 << 10)
distance_task_rows = Tuned(256)

min_dropin_density_pairs = Tuned(50_000, "pairs of a point and a place")
min_dropin_density_places = Tuned(16, "places")

min_dropin_queries = Tuned(2048, "coordinates of queries")

# In the tree, and among the queries. A smaller tree stays in cache in any order of search.
min_dropin_ordered_tree_points = Tuned(16_000)
