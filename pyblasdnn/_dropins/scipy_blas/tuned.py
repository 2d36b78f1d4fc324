"""The sizes up to which SciPy's own routine is as fast as ours. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

# With AVX-512, OpenBLAS has special kernels up to a million multiply-adds.
scipy_gemm_work = Tuned(1024, avx512=1_000_000)
scipy_gemv_bytes = Tuned(768 << 10)
scipy_copied_items = Tuned(600, avx512=4096)  # where SciPy must first copy an operand
