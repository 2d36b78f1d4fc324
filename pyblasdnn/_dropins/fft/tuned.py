"""Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    # Each task makes its own plan, and one of SciPy's takes the GIL twice.
    min_dropin_numpy_fft_items=16_000,
    min_dropin_scipy_fft_items=160_000,
    fft_tasks_per_thread=2,
)
