"""Tuned numbers for ufuncs. Found on Intel Skylake-SP, and checked on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

# No ufunc repays the team on fewer items. From there on, its estimated time decides.
min_elementwise_items = Tuned(4096, "items")
min_elementwise_nanoseconds = Tuned(30_000, "nanoseconds in NumPy, by our estimate")
elementwise_task_nanoseconds = Tuned(10_000)

# What NumPy's cheapest loops move on Zen 3. A slower CPU only starts on the team later than it
# could.
cache_bytes_per_nanosecond = Tuned(56)

# What NumPy takes for an item of float16, which it converts one by one.
half_item_nanoseconds = Tuned(4)

# NumPy's iterator never shares out its first buffer.
min_elementwise_iterated_items = Tuned(12_288, "items, if an operand is strided or broadcast")

# NumPy's `where` branches on each item, so we gain on one thread too.
min_elementwise_condition_items = Tuned(4096, "items in the condition")

# Our kernels for exp, log, pow, sin and cos in float64, and how many times as fast they are.
min_vector_function_items = Tuned(32)
vector_function_gain = Tuned(2)
