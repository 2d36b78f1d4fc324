"""Tuned numbers for reductions."""

from pyblasdnn._engine.tuning import Tuned

# Sums along an axis. The partial sums stay in L1; narrow rows are laid end to end up to a width.
sum_task_items = Tuned(1 << 15)
column_width = Tuned(2048)
folded_width = Tuned(512)
