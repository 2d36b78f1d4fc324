"""Tuned numbers for transforms. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

# Each task makes its own plan, and one of SciPy's takes the GIL twice.
min_dropin_numpy_fft_items = Tuned(16_000, "items, in many lines")
min_dropin_scipy_fft_items = Tuned(160_000, "items, in many lines or several axes")
fft_tasks_per_thread = Tuned(2)
