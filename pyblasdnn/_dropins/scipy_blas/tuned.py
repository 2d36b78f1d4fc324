"""Up to these sizes, SciPy's own routine is as fast as ours or faster. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table, by_level

tuned = Table(
    # With AVX-512, OpenBLAS has special kernels up to a million multiply-adds.
    scipy_gemm_work=by_level(1024, avx512=1_000_000),
    scipy_gemv_bytes=768 << 10,
    scipy_copied_items=by_level(600, avx512=4096),  # where SciPy must first copy an operand
)
