"""The tuned numbers that choose a kernel or size its blocks: a table for each CPU level.

Each was found by timing the alternatives in turn, on the CPU that its table names. Work is in float32
multiply-adds. A name that starts with min_ guards a faster path, and tests set those to 0.
"""

NEVER = 1 << 60

MEASURED_ON = {
    "baseline": "no CPU",
    "avx2": "AMD Zen 3",
    "avx512": "Intel Skylake-SP",
}

# Where a NumPy call is worth taking over, and the kernels for complex numbers and integers.
# Found on Intel Skylake-SP, and checked with the sweep on AMD Zen 3.
ANY_LEVEL = {
    "min_dropin_work": 4096,
    "min_dropin_narrow_work": 2048,
    "min_dropin_einsum_items": 24576,
    "min_dropin_sum_items": 2048,
    # Below this, only a contiguous array of several axes gains.
    "min_dropin_any_sum_items": 6144,
    "min_dropin_pick_items": 16384,
    "min_dropin_bytes": 64 << 10,
    "min_dropin_contiguous_bytes": 512 << 10,
    # No ufunc repays the team on fewer items. From there on, its estimated time decides.
    "min_elementwise_items": 4096,
    "min_elementwise_nanoseconds": 30_000,
    "elementwise_task_nanoseconds": 10_000,
    # What NumPy's cheapest loops move on Zen 3. A slower CPU only starts on the team later than it could.
    "cache_bytes_per_nanosecond": 56,
    "min_linalg_count": 4,
    "min_linalg_nanoseconds": 50_000,
    "own_factoring_side": 32,
    # LAPACK starts threads of its own on larger matrices.
    "threaded_factoring_side": 63,
    # From this side, it pays to see whether 64-bit integers are small enough to multiply as float64.
    "min_checked_integer_side": 48,
    "masked_depth": 256,
    "masked_dots_depth": 512,
    "masked_swept_rows": 8,
    "masked_unswept_bytes": 512 << 10,
    "masked_swept_depth": 16,
    # From these sides, a large and tall a.T @ a is level with BLAS's syrk at best, so the patch leaves it.
    "syrk_side": 128,
    "complex_syrk_side": 32,
    "syrk_work": 1 << 21,
    # From this many items up to this many bytes, BLAS's dot is as fast as ours: on doubles, at any stride.
    "blas_dot_items": 4096,
    "blas_dot_bytes": 1 << 20,
    "symmetric_band_rows": 128,
    "min_symmetric_depth": 32,
    "min_split_complex_depth": 64,
    # A call that would keep more than this between its steps works in pieces.
    "piece_bytes": 4 << 20,
}

AVX2 = ANY_LEVEL | {
    # About 25 us on one core, which is what waking a sleeping worker can cost.
    "min_parallel_work": 1_000_000,
    # Less than this is often in the caller's L2, from which a second core would have to fetch it.
    "min_parallel_bytes": 512 << 10,
    # A few microseconds. Below that, another thread could do little with the GIL.
    "min_nogil_work": 200_000,
    "min_nogil_bytes": 64 << 10,

    # oneDNN's sgemm ranges from 8% ahead of our kernels to 60% behind, with the strides. BLAS is level at best.
    "min_sgemm_work": NEVER,
    "min_blas_side": NEVER,
    "min_blas_work": NEVER,
    "min_blas_gemv_items": NEVER,
    # A oneDNN plan takes 0.15 to 0.65 ms to make, and about a microsecond to start.
    "min_primitive_work": 1 << 22,
    "min_primitive_item_work": 1 << 18,
    # A Linear is called again and again, so any size repays its plans.
    "min_primitive_weights": 1,
    # Between these sides, choosing among the kernels would cost a noticeable part of the product.
    "small_least_side": 8,
    "small_side": 32,
    # From this many points, a small matrix times them is worth restating as its transpose.
    "many_points": 64,

    # With a side of fewer vectors than this, estimated costs choose the kernel, and not the rules below.
    # They gain 3% on random thin products of up to 2 million multiply-adds.
    "thin_vectors": 3,
    # Weights this shallow or small are read in place, not swept.
    "unswept_depth": 0,
    "unswept_bytes": 0,
    # A vector times a few columns of this depth, and this many short rows times a vector, have kernels of their own.
    "narrow_row_depth": 32,
    "short_dots_rows": 64,
    # A vector times weights of up to this size keeps its sums in registers, and reads them down their columns.
    "one_row_bytes": 512 << 10,

    # Computing half of a.T @ a gains 3 to 20% at this side, and 30% at twice that.
    "min_symmetric_side": 48,

    # Complex and integer tiles overtake dot products from here, and a sweep of weights that are in cache.
    "masked_dots_rows": 8,
    "masked_cached_swept_rows": 1,
    # Tiles also take several complex128 rows times as few columns, if the rows together are larger than this.
    "complex_dots_bytes": NEVER,

    # Few rows times plain weights. Sweeping is 50% ahead of packing at 2 x 768 x 3072, 8% ahead
    # at 16 rows, and level at 24. At 16 x 1000 x 200 it is 12% behind.
    "swept_rows": 16,
    "swept_bytes_per_row": 192,
    # Sums that would fit L1 leave the runs of b too short: 16 KB is up to 25% behind.
    "swept_result_bytes": 128 << 10,
    # Runs of 8 KB for each thread are 15% behind whole rows, so k is shared out instead.
    "long_run_bytes": 32 << 10,
    # Up to here there is one band of rows. Depth 256 is 3% ahead of 128, and level with 512.
    "few_rows": 96,
    "few_rows_depth": 256,
    "few_rows_run_bytes": 2048,
    "few_rows_result_bytes": 512 << 10,
    # Packing b is level with reading it in place at side 128. Rows this close share no cache sets.
    "unpacked_bytes": 64 << 10,
    "unpacked_row_bytes": 256,

    # Few rows times transposed 4096 x 1024 weights, in percent of the peak as dot products, as the
    # transposed product, and with packing: 50, 45, 34 at 12 rows, and 60, 58, 54 at 28. The last two
    # are 78 and 60 at 32 rows, and level at 128, or where the depth is only five times the rows.
    "dots_rows": 28,
    "narrow_cols": 128,
    "skinny_ratio": 4,
    "swapped_depth_per_row": 6,
    # Aligning the few rows gains 5 to 9%.
    "min_aligned_dots_cols": 96,
    # Reading a tall a in whole rows, a band ahead, gains 40% from memory. Bands of 8 to 128 KB are alike.
    "band_bytes": 32 << 10,

    # A band of a stays in L2, and a slab of b in L3. Depth 256 with 96 rows is 3% behind, and a
    # quarter of the slab 8%. Packing a contiguous a is 3% behind at side 1024, and level at 2048.
    "panel_depth": 512,
    "panel_rows": 48,
    "slab_bytes": 1 << 20,
    "min_packed_a_cols": 2048,
    # A shallow product mostly writes, which is faster a few rows at a time: two tiles for each of these in its depth.
    "shallow_depth": 8,
    # A block of b that is converted for a few rows should stay in L2.
    "staged_few_rows": 16,
    "staged_once_items": 1 << 15,
    "staged_depth": 2048,
    # Small matrices of a stack are copied in groups that stay in L1.
    "staged_stack_bytes": 16 << 10,

    # Spare tiles let the team make up for a slow thread. One that packs must be worth 20 ms.
    "tiles_per_thread": 4,
    "tile_work": 1 << 30,
    "unpacked_tile_work": 1 << 24,
    # What reading a row of a or a column of b costs a tile, in items of its result. Cutting
    # between columns is the slower for squares, since two threads then share cache lines.
    "tile_row_cost": 16,
    "tile_col_cost": 12,
    "tile_transposing_cost": 16,
    # A product this shallow only writes, so it is written row by row, and threads share no cache lines.
    "row_cut_depth": 8,
    # A result of this many items is too small to cut; with k this many times its side, k is shared out.
    "small_result": 1 << 14,
    "depth_to_side": 16,

    # Linear: depth 1024 is 3% ahead of 512; tiles of 24 to 168 rows and 32 to 768 columns are within 5%.
    "linear_tile_rows": 48,
    "linear_tile_cols": 192,
    "linear_depth": 1024,
    # With this many rows each, threads keep their own from layer to layer, which gains 2%.
    "linear_rows_per_thread": 96,
    "linear_task_rows": 8,
    # This many rows at a time bound both the narrowed input and oneDNN's plans.
    "linear_band_rows": 512,
    "linear_band_bytes": 16 << 20,
    # A block of gelu, softmax or layer_norm stays in L2 between its passes.
    "layer_block_items": 1 << 15,

    # A smaller tile, in items, costs more to reach than to process.
    "small_plane": 64,
    "tasks_per_thread": 8,
    # A tile of a move stays in L1. A transpose writes runs of several cache lines.
    "move_tile_bytes": 32 << 10,
    "transpose_tile_bytes": 16 << 10,
    "transpose_run_bytes": 512,
    # A fill writes two streams, which gain up to 25% if they are long.
    "fill_tile_bytes": 128 << 10,
    # A contiguous run of up to this many bytes moves as one item.
    "longest_item": 256,
    # With fewer rows to a task, reaching each thin part of a join costs more than moving it.
    "join_rows": 32,
    # Stores that bypass the cache lose 12% at 16 MB, and gain 20% at 32 MB. They need whole lines.
    "min_streamed_bytes": 24 << 20,
    "streamed_run_bytes": 512,

    # Sums of arrays. A group of converted or transposed tiles stays in cache; short rows are staged.
    "add_items": 1 << 15,
    "staged_add_items": 2048,
    "transposed_add_cols": 64,
    "short_add_row": 32,
    # Sums along an axis. The partial sums stay in L1; narrow rows are laid end to end up to a width.
    "sum_task_items": 1 << 15,
    "column_width": 2048,
    "folded_width": 512,
}  # fmt: skip

# What is not listed was level with the alternatives, or was not tried.
AVX512 = AVX2 | {
    "min_parallel_bytes": 256 << 10,
    # The estimates lift random thin products of up to 2 million multiply-adds from 1.46 to 1.57 of OpenBLAS.
    "thin_vectors": 2,
    "one_row_bytes": 0,
    "min_symmetric_side": 96,
    "masked_dots_rows": 16,
    "masked_cached_swept_rows": 3,
    # On AMD Zen 4, tiles are level here, and twice as fast at ten times the size.
    "complex_dots_bytes": 2 << 20,
    "unswept_depth": 24,
    "unswept_bytes": 512 << 10,
    # Tall bands need fewer prefetching tiles: 23% at side 128, 12% at 256, and level from 500.
    "panel_depth": 256,
    "panel_rows": 192,
    # L2 is 1 MB. Longer runs gain 3 to 10%.
    "swept_result_bytes": 384 << 10,
}

# Nobody has timed our kernels here, so all but small and thin products go to the platform's BLAS.
BASELINE = AVX2 | {
    "min_blas_side": 8,
    "min_blas_work": 48**3,
    "min_blas_gemv_items": 1 << 16,
}

TABLES = {"baseline": BASELINE, "avx2": AVX2, "avx512": AVX512}
