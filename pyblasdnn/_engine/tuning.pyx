"""The tuned numbers that choose a kernel or size its blocks.

Measured on two cores of AMD Zen 3 (AVX2), by timing the alternatives in turn. Work is in float32
multiply-adds. A name that starts with min_ guards a faster path, and tests set those to 0.
"""

from contextlib import contextmanager

cdef Thresholds tuned

# About 25 us on one core, which is what waking a sleeping worker can cost.
tuned.min_parallel_work = 1_000_000
tuned.min_parallel_bytes = 256 << 10
# A few microseconds. Below that, another thread could do little with the GIL.
tuned.min_nogil_work = 200_000
tuned.min_nogil_bytes = 64 << 10

# Below these, the drop-ins gain nothing. Complex products use the same BLAS as NumPy, so
# they gain only from threads; float16 and int8 must first repay their conversion.
tuned.min_dropin_bytes = 64 << 10
tuned.min_dropin_sum_items = 1024
tuned.min_dropin_complex_work = 1_000_000
tuned.min_dropin_narrow_work = 512

# With AVX2, oneDNN's sgemm ranges from 8% ahead of our kernels to 60% behind, with the strides, and
# BLAS in tiles is level at best. At the other levels ours have not been timed against them,
# so the libraries take the large products.
tuned.min_sgemm_side = 32
tuned.min_blas_side = 256
tuned.min_blas_float32_side = 2000
# sgemm's first call spends 19 ms generating code, which smaller products take too long to repay.
tuned.min_sgemm_work = 1 << 25
# Where the vector scales whole rows, BLAS is 27% behind at 500 x 500, and level from 768 x 3072.
# Where it is dotted with rows, BLAS is 4 to 40% behind at any size.
tuned.min_blas_gemv_side = 64
tuned.min_blas_gemv_items = 1 << 21
# syrk does half the work, but BLAS is 20% behind our kernel at this size.
tuned.min_syrk_side = 96
# Our complex loops are scalar, so they serve only where a call to BLAS costs more.
tuned.min_blas_complex_work = 16
# A oneDNN plan takes 0.15 to 0.65 ms to make, and about a microsecond to start.
tuned.min_primitive_work = 1 << 22
tuned.min_primitive_item_work = 1 << 18
tuned.min_onednn_layer_items = 1024
# A Linear is called again and again, so any size repays its plans.
tuned.min_primitive_weights = 1
# Between these sides, choosing among the kernels would cost a noticeable part of the product.
tuned.small_least_side = 8
tuned.small_side = 32
# From this many points, a small matrix times them is worth restating as its transpose.
tuned.many_points = 64

# Few rows times plain weights. Sweeping is 50% ahead of packing at 2 x 768 x 3072, 8% ahead
# at 16 rows, and level at 24. At 16 x 1000 x 200 it is 12% behind.
tuned.swept_rows = 16
tuned.swept_bytes_per_row = 192
# Sums that would fit L1 leave the runs of b too short: 16 KB is up to 25% behind.
tuned.swept_result_bytes = 128 << 10
# Runs of 8 KB for each thread are 15% behind whole rows, so k is shared out instead.
tuned.long_run_bytes = 32 << 10
# Up to here there is one band of rows. Depth 256 is 3% ahead of 128, and level with 512.
tuned.few_rows = 96
tuned.few_rows_depth = 256
tuned.few_rows_run_bytes = 2048
tuned.few_rows_result_bytes = 512 << 10
# Packing b is level with reading it in place at side 128. Rows this close share no cache sets.
tuned.unpacked_bytes = 64 << 10
tuned.unpacked_row_bytes = 256

# Few rows times transposed 4096 x 1024 weights, in percent of the peak as dot products, as the
# transposed product, and with packing: 50, 45, 34 at 12 rows, and 60, 58, 54 at 28. The last two
# are 78 and 60 at 32 rows, and level at 128, or where the depth is only five times the rows.
tuned.dots_rows = 28
tuned.narrow_cols = 128
tuned.skinny_ratio = 4
tuned.swapped_depth_per_row = 6
# Aligning the few rows gains 5 to 9%.
tuned.min_aligned_dots_cols = 96
# Reading a tall a in whole rows, a band ahead, gains 40% from memory. Bands of 8 to 128 KB are alike.
tuned.band_bytes = 32 << 10

# A band of a stays in L2, and a slab of b in L3. Depth 256 with 96 rows is 3% behind, and a
# quarter of the slab 8%. Packing a contiguous a is 3% behind at side 1024, and level at 2048.
tuned.panel_depth = 512
tuned.panel_rows = 48
tuned.slab_bytes = 1 << 20
tuned.min_packed_a_cols = 2048
# A shallow product mostly writes, and few rows at a time write twice as fast at 4000 x 8 x 4000.
tuned.shallow_depth = 32
# A block of b that is converted for a few rows should stay in L2.
tuned.staged_few_rows = 16
tuned.staged_once_items = 1 << 15
tuned.staged_depth = 2048

# Spare tiles let the team make up for a slow thread. One that packs must be worth 20 ms.
tuned.tiles_per_thread = 4
tuned.tile_work = 1 << 30
tuned.unpacked_tile_work = 1 << 24
# What reading a row of a or a column of b costs a tile, in items of its result. Cutting
# between columns is the slower for squares, since two threads then share cache lines.
tuned.tile_row_cost = 16
tuned.tile_col_cost = 12
tuned.tile_transposing_cost = 16
# A result of this many items is too small to cut; with k this many times its side, k is shared out.
tuned.small_result = 1 << 14
tuned.depth_to_side = 16

# Linear: depth 1024 is 3% ahead of 512; tiles of 24 to 168 rows and 32 to 768 columns are within 5%.
tuned.linear_tile_rows = 48
tuned.linear_tile_cols = 192
tuned.linear_depth = 1024
# With this many rows each, threads keep their own from layer to layer, which gains 2%.
tuned.linear_rows_per_thread = 96
tuned.linear_task_rows = 8
# This many rows at a time bound both the narrowed input and oneDNN's plans.
tuned.linear_band_rows = 512
tuned.linear_band_bytes = 16 << 20
# A block of gelu, softmax or layer_norm stays in L2 between its check and its primitive.
tuned.layer_block_items = 1 << 15

# A smaller tile, in items, costs more to reach than to process.
tuned.small_plane = 64
tuned.tasks_per_thread = 8
# A tile of a move stays in L1. A transpose writes runs of several cache lines.
tuned.move_tile_bytes = 32 << 10
tuned.transpose_tile_bytes = 16 << 10
tuned.transpose_run_bytes = 512
# A fill writes two streams, which gain up to 25% if they are long.
tuned.fill_tile_bytes = 128 << 10
# A contiguous run of up to this many bytes moves as one item.
tuned.longest_item = 256
# With fewer rows to a task, reaching each thin part of a join costs more than moving it.
tuned.join_rows = 32
# Stores that bypass the cache lose 12% at 16 MB, and gain 20% at 32 MB. They need whole lines.
tuned.min_streamed_bytes = 24 << 20
tuned.streamed_run_bytes = 512

# Sums of arrays. A group of converted or transposed tiles stays in cache; short rows are staged.
tuned.add_items = 1 << 15
tuned.staged_add_items = 2048
tuned.transposed_add_cols = 64
tuned.short_add_row = 32
# Sums along an axis. The partial sums stay in L1; narrow rows are laid end to end up to a width.
tuned.sum_task_items = 1 << 15
tuned.column_width = 2048
tuned.folded_width = 512


def current():
    return tuned


@contextmanager
def overridden(**changes):
    """Change thresholds for a while, for tests and tuning. No call may be running."""
    global tuned
    cdef Thresholds found = tuned
    if not changes.keys() <= current().keys():
        raise TypeError(f"unknown thresholds among {sorted(changes)}")
    tuned = current() | changes
    try:
        yield
    finally:
        tuned = found
