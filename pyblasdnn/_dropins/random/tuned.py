"""Tuned numbers for random draws. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_draws = Tuned(2048, "draws")
min_dropin_shuffled_items = Tuned(512, "items")

# The draws of a task, and the fewest that repay a second thread.
random_task_draws = Tuned(16_384)
min_parallel_draws = Tuned(32_768)
