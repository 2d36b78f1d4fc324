"""The tuned numbers that choose a kernel or size its blocks.

Measured on two cores of AMD Zen 3 (AVX2), by timing the alternatives in turn. Work is in float32
multiply-adds. A name that starts with min_ guards a faster path, and tests set those to 0.
"""

from contextlib import contextmanager

cdef Thresholds limits

# About 25 us on one core, which is what waking a sleeping worker can cost.
limits.min_parallel_work = 1_000_000
limits.min_parallel_bytes = 256 << 10
# A few microseconds. Below that, another thread could do little with the GIL.
limits.min_nogil_work = 200_000
limits.min_nogil_bytes = 64 << 10

# Below these, the drop-ins gain nothing. Complex products use the same BLAS as NumPy, so
# they gain only from threads; float16 and int8 must first repay their conversion.
limits.min_dropin_bytes = 64 << 10
limits.min_dropin_sum_items = 1024
limits.min_dropin_complex_work = 1_000_000
limits.min_dropin_narrow_work = 512

# With AVX2, oneDNN's sgemm is 33% ahead of our kernel at 32 x 1000 x 4000, but 1 to 8% behind on
# squares, and more at some power-of-two strides. With AVX-512 it is preferred at any height.
limits.min_sgemm_side = 32
limits.sgemm_rows_avx2 = 96
# Its first call spends 19 ms generating code, which smaller products take too long to repay.
limits.min_sgemm_work = 1 << 25
# With AVX2, BLAS is 11% behind at side 256, and level from 700 in float64 and 2048 in float32.
# On deep, wide float64 products of few rows it is 11 to 20% ahead.
# At the other levels our kernel has not been timed against it, so it takes float64 earlier.
limits.min_blas_side_bytes = 8000
limits.min_blas_side = 256
# Up to here, choosing among the kernels would cost a noticeable part of the product.
limits.small_side = 32
# Where the vector scales whole rows, BLAS is level at 64 x 64, and 1.3 to 1.8 times as fast from
# 512 x 64 on. On rows of 16, we are 1.8 times as fast as it.
limits.min_blas_gemv_side = 64
limits.min_blas_gemv_items = 8192
# Where it is dotted with rows, BLAS is level at 1000 x 1000, and 8% ahead at 2000 x 2000.
limits.min_blas_dots_side = 512
limits.min_blas_dots_items = 1 << 21
# syrk does half the work, but BLAS is 20% behind our kernel at this size.
limits.min_syrk_side = 96
# Our complex loops are scalar, so they serve only where a call to BLAS costs more.
limits.min_blas_complex_work = 16
# BLAS is level at 128 KB, and 9% ahead at 1 MB and 16 MB.
limits.min_blas_axpy_bytes = 1 << 20
# A oneDNN plan takes 0.15 to 0.65 ms to make, and about a microsecond to start.
limits.min_primitive_work = 1 << 22
limits.min_primitive_item_work = 1 << 18
limits.min_onednn_layer_items = 1024
# Stores that bypass the cache lose 12% at 16 MB, and gain 20% at 32 MB.
limits.min_streamed_bytes = 24 << 20

# Few rows times transposed 768 x 3072 weights, in GFLOP/s as dot products, as the transposed
# product, and with packing: 91, 77, 54 at 8 rows; 92, 77, 75 at 21; 90, 115, 84 at 32;
# and 118 against 103 for the last two at 96.
limits.dots_rows = 28
limits.swapped_rows = 96
# Few rows times plain weights: reading them in place beats packing by 57% at 8 x 768 x 50257,
# and by 14% at 16 x 1000 x 3000. Depth 32 is 15% ahead of 16.
limits.streamed_rows = 16
limits.streamed_depth = 32
limits.streamed_ahead = 256
# Packing b is level with reading it in place at side 128, and 3% behind at 96.
limits.unpacked_bytes = 64 << 10
limits.unpacked_rows = 96
# With one band of rows, depth 256 is 25% ahead of 32, and long runs gain 7% from memory.
limits.few_rows_depth = 256
limits.few_rows_run_bytes = 2048

# A panel of b fills half of L1, a band of a a fifth of L2, and a slab of b stays in L3.
# Halving or doubling any of these four moved the time by less than 3%.
limits.panel_depth_bytes = 1024
limits.panel_rows = 96
limits.slab_bytes = 1 << 20
limits.min_packed_a_cols = 512
# Packing a tall a reads it in order, which gains 44% at 50000 x 128 x 32.
limits.min_packed_a_bytes = 16 << 20
# Spare tiles let the team make up for a slow thread. One that packs must be worth 5 ms.
limits.tiles_per_thread = 4
limits.tile_work = 1 << 28

# Linear: depth 1024 is 9% ahead of 256; narrow tiles are 18% ahead at 320 x 384 x 384.
limits.linear_tile_rows = 96
limits.linear_tile_cols = 32
limits.linear_depth = 1024
limits.linear_ahead = 1024

# A tile of a move stays in L1. A transpose writes runs of several cache lines.
limits.move_tile_bytes = 32 << 10
limits.transpose_tile_bytes = 16 << 10
limits.transpose_run_bytes = 512


def current():
    return limits


@contextmanager
def overridden(**changes):
    """Change thresholds for a while, for tests and tuning. No call may be running."""
    global limits
    cdef Thresholds found = limits
    if not changes.keys() <= current().keys():
        raise TypeError(f"unknown thresholds among {sorted(changes)}")
    limits = current() | changes
    try:
        yield
    finally:
        limits = found
