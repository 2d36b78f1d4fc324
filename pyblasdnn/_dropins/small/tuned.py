"""Tuned numbers for small calls. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

# Beyond this, what a shortcut saves is lost in the call's own work.
most_small_items = Tuned(1 << 17)
most_small_side = Tuned(32)

# Starting NumPy's loop on a run takes as long as its work on this many strided items.
items_a_run = Tuned(24)

# With more runs than this, NumPy's buffers are quicker for runs of fewer bytes.
few_runs = Tuned(64)
short_run_bytes = Tuned(192)

# With more items than this, they are quicker for several runs that have gaps, too.
most_strided_items = Tuned(512)

# In bytes. NumPy's `roll` runs Python for as long as it takes to copy these.
most_rolled_with_gil = Tuned(256 * 1024)
