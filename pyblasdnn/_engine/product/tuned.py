"""Tuned numbers for matrix products: which kernel takes a shape, and how it is cut up."""

from pyblasdnn._engine.tuning import NEVER, Tuned

# From this side, it pays to see whether 64-bit integers are small enough to multiply as float64.
min_checked_integer_side = Tuned(48)

# The depths of a block of complex tiles, and of complex dot products.
complex_depth = Tuned(256)
complex_dots_depth = Tuned(512)

# Few complex rows sweep a b of more than these bytes, so many of its rows at a time.
complex_swept_rows = Tuned(8)
complex_unswept_bytes = Tuned(512 << 10)
complex_swept_depth = Tuned(16)

# One triangle of a @ a.T is computed in bands of so many rows, if it is this deep.
symmetric_band_rows = Tuned(128)
min_symmetric_depth = Tuned(32)

# From this depth, a real factor multiplies the parts of a strided complex one apart.
min_split_complex_depth = Tuned(64)

# Nobody has timed our kernels at the baseline level, so all but small and thin products go to BLAS
# there.
min_blas_side = Tuned(NEVER, baseline=8)
min_blas_work = Tuned(NEVER, baseline=48**3)
min_blas_gemv_items = Tuned(NEVER, baseline=1 << 16)

# From these sizes both are near the CPU's or the memory's limit, and "auto" takes BLAS.
# With AVX-512: only the largest products are known to be level, on AMD Zen 5.
blas_side = Tuned(1024, avx512=2048)

# With AVX2, BLAS stays a tenth behind in these.
blas_double_side = Tuned(NEVER, avx512=2048)

# A oneDNN plan takes 0.15 to 0.65 ms to make, and about a microsecond to start.
min_primitive_work = Tuned(1 << 22)
min_primitive_item_work = Tuned(1 << 18)

# Between these sides, choosing among the kernels would cost a noticeable part of the product.
small_least_side = Tuned(8)
small_side = Tuned(32)

# From this many points, a small matrix times them is worth restating as its transpose.
many_points = Tuned(64)

# With a side of fewer vectors than this, estimated costs choose the kernel, and not rules on
# shapes. They gain 3% on random thin products of up to 2 million multiply-adds. With AVX-512: they
# lift those from 1.46 to 1.57 of OpenBLAS.
thin_vectors = Tuned(3, avx512=2)

# Weights this shallow or small are read in place, not swept.
unswept_depth = Tuned(0, avx512=24)
unswept_bytes = Tuned(0, avx512=512 << 10)

# A vector times a few columns of this depth, and this many short rows times a vector, have kernels
# of their own.
narrow_row_depth = Tuned(32)
short_dots_rows = Tuned(64)

# A vector times weights of up to this size keeps its sums in registers, and reads them down their
# columns.
one_row_bytes = Tuned(512 << 10, avx512=0)

# Computing half of a.T @ a gains 3 to 20% at this side, and 30% at twice that.
min_symmetric_side = Tuned(48, avx512=96)

# Complex and integer tiles overtake dot products from here, and a sweep of weights that are in
# cache.
complex_dots_rows = Tuned(8, avx512=16)
complex_cached_swept_rows = Tuned(1, avx512=3)

# Tiles also take several complex128 rows times as few columns, if the rows together are larger than
# this. With AVX-512: on AMD Zen 4, tiles are level here, and twice as fast at ten times the size.
complex_dots_bytes = Tuned(NEVER, avx512=2 << 20)

# Few rows times plain weights. Sweeping is 50% ahead of packing at 2 x 768 x 3072, 8% ahead
# at 16 rows, and level at 24. At 16 x 1000 x 200 it is 12% behind.
swept_rows = Tuned(16)
swept_bytes_per_row = Tuned(192)

# Sums that would fit L1 leave the runs of b too short: 16 KB is up to 25% behind.
# With AVX-512: L2 is 1 MB. Longer runs gain 3 to 10%.
swept_result_bytes = Tuned(128 << 10, avx512=384 << 10)

# Runs of 8 KB for each thread are 15% behind whole rows, so k is shared out instead.
long_run_bytes = Tuned(32 << 10)

# Up to here there is one band of rows. Depth 256 is 3% ahead of 128, and level with 512.
few_rows = Tuned(96)
few_rows_depth = Tuned(256)
few_rows_run_bytes = Tuned(2048)
few_rows_result_bytes = Tuned(512 << 10)

# Packing b is level with reading it in place at side 128. Rows this close share no cache sets.
unpacked_bytes = Tuned(64 << 10)
unpacked_row_bytes = Tuned(256)

# Few rows times transposed 4096 x 1024 weights, in percent of the peak as dot products, as the
# transposed product, and with packing: 50, 45, 34 at 12 rows, and 60, 58, 54 at 28. The last two
# are 78 and 60 at 32 rows, and level at 128, or where the depth is only five times the rows.
dots_rows = Tuned(28)
narrow_cols = Tuned(128)
skinny_ratio = Tuned(4)
swapped_depth_per_row = Tuned(6)

# Aligning the few rows gains 5 to 9%.
min_aligned_dots_cols = Tuned(96)

# Reading a tall a in whole rows, a band ahead, gains 40% from memory. Bands of 8 to 128 KB are
# alike.
band_bytes = Tuned(32 << 10)

# A band of a stays in L2, and a slab of b in L3. Depth 256 with 96 rows is 3% behind, and a
# quarter of the slab 8%. Packing a contiguous a is 3% behind at side 1024, and level at 2048.
# With AVX-512: tall bands need fewer prefetching tiles: 23% at side 128, 12% at 256, and level from
# 500.
panel_depth = Tuned(512, avx512=256)
panel_rows = Tuned(48, avx512=192)
slab_bytes = Tuned(1 << 20)
min_packed_a_cols = Tuned(2048)

# A shallow product mostly writes, which is faster a few rows at a time: two tiles for each of these
# in its depth.
shallow_depth = Tuned(8)

# A block of b that is converted for a few rows should stay in L2.
staged_few_rows = Tuned(16)
staged_once_items = Tuned(1 << 15)
staged_depth = Tuned(2048)

# Small matrices of a stack are copied in groups that stay in L1.
staged_stack_bytes = Tuned(16 << 10)

# Spare tiles let the team make up for a slow thread. One that packs must be worth 20 ms.
tiles_per_thread = Tuned(4)
tile_work = Tuned(1 << 30)
unpacked_tile_work = Tuned(1 << 24)

# What reading a row of a or a column of b costs a tile, in items of its result. Cutting
# between columns is the slower for squares, since two threads then share cache lines.
tile_row_cost = Tuned(16)
tile_col_cost = Tuned(12)
tile_transposing_cost = Tuned(16)

# A product this shallow only writes, so it is cut between rows, and threads share no cache lines.
row_cut_depth = Tuned(8)

# Up to here it is also written row by row. That loads b anew for each row, and with AVX-512 nearly
# every such load spans two cache lines. Those two numbers were found on AMD Zen 5.
by_rows_single_depth = Tuned(8, avx512=2)
by_rows_double_depth = Tuned(8, avx512=4)

# A result of this many items is too small to cut; with k this many times its side, k is shared out.
small_result = Tuned(1 << 14)
depth_to_side = Tuned(16)
