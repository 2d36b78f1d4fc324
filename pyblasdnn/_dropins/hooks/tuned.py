"""Tuned numbers that hold for several families."""

from pyblasdnn._engine.tuning import Tuned

# If the items of a call's arrays multiply to less, no size test would pass, and so none is asked.
min_dropin_any_items = Tuned(2048)

# Where SciPy's own code is shared out, each piece takes the GIL, which needs tens of microseconds.
min_dropin_shared_work = Tuned(1_000_000, "multiply-adds")
