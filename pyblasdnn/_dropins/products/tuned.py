"""Tuned numbers for products. Found on Intel Skylake-SP, and checked on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_work = Tuned(4096, "multiply-adds")

# A stack of so many matrices gains however small they are.
min_dropin_matrices = Tuned(128)

# NumPy has no BLAS for integers, bools and float16, so fewer multiply-adds repay a call.
min_dropin_narrow_work = Tuned(2048)
# Widening the bytes of two rows and so few columns takes as long as NumPy's loop.
thin_byte_side = Tuned(8)
min_dropin_einsum_items = Tuned(24576, "terms")

# From these sides, a large and deep a.T @ a is level with BLAS's syrk at best, so the patch leaves
# it.
syrk_side = Tuned(128)
complex_syrk_side = Tuned(32)

# Its least depth, in percent of the side. A shallower one is mostly NumPy's slow mirroring of the
# triangle.
syrk_depth_percent = Tuned(200, avx2=30)
syrk_work = Tuned(1 << 21)

# From this many items up to this many bytes, BLAS's dot is as fast as ours: on doubles, at any
# stride.
blas_dot_items = Tuned(4096)
blas_dot_bytes = Tuned(1 << 20)

# With AVX2, BLAS is as fast on one complex product that has no short side and is too small for
# threads.
blas_complex_work = Tuned(0, avx2=1 << 18)
blas_complex_side = Tuned(14)

min_dropin_tensordot_bytes = Tuned(64 << 10)


# Found on AMD Zen 3.
min_dropin_correlate_items = Tuned(16_000, "real items, with 12 to 2,048 taps")
min_dropin_short_correlate_items = Tuned(500_000, "real items, with fewer taps")
