"""Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table, by_level

tuned = Table(
    min_dropin_work=4096,
    min_dropin_matrices=128,
    min_dropin_narrow_work=2048,
    thin_byte_side=8,  # widening the bytes of two rows and so few columns takes as long as NumPy's loop
    min_dropin_einsum_items=24576,
    # From these sides, a large and deep a.T @ a is level with BLAS's syrk at best, so the patch leaves it.
    syrk_side=128,
    complex_syrk_side=32,
    # Its least depth, in percent of the side. A shallower one is mostly NumPy's slow mirroring of the triangle.
    syrk_depth_percent=by_level(200, avx2=30),
    syrk_work=1 << 21,
    # From this many items up to this many bytes, BLAS's dot is as fast as ours: on doubles, at any stride.
    blas_dot_items=4096,
    blas_dot_bytes=1 << 20,
    # With AVX2, BLAS is as fast on one complex product that has no short side and is too small for threads.
    blas_complex_work=by_level(0, avx2=1 << 18),
    blas_complex_side=14,
    min_dropin_tensordot_bytes=64 << 10,
)
