"""Matrix products and contractions.

`multiply` simplifies, `routes` chooses, and `schedule` shares out.
"""

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._engine import tuned as engine_tuned
from pyblasdnn._engine.product import tuned

cdef Tuned band_bytes = tuned.band_bytes
cdef Tuned blas_double_side = tuned.blas_double_side
cdef Tuned blas_side = tuned.blas_side
cdef Tuned by_rows_double_depth = tuned.by_rows_double_depth
cdef Tuned by_rows_single_depth = tuned.by_rows_single_depth
cdef Tuned complex_cached_swept_rows = tuned.complex_cached_swept_rows
cdef Tuned complex_depth = tuned.complex_depth
cdef Tuned complex_dots_bytes = tuned.complex_dots_bytes
cdef Tuned complex_dots_depth = tuned.complex_dots_depth
cdef Tuned complex_dots_rows = tuned.complex_dots_rows
cdef Tuned complex_swept_depth = tuned.complex_swept_depth
cdef Tuned complex_swept_rows = tuned.complex_swept_rows
cdef Tuned complex_unswept_bytes = tuned.complex_unswept_bytes
cdef Tuned depth_to_side = tuned.depth_to_side
cdef Tuned dots_rows = tuned.dots_rows
cdef Tuned few_rows = tuned.few_rows
cdef Tuned few_rows_depth = tuned.few_rows_depth
cdef Tuned few_rows_result_bytes = tuned.few_rows_result_bytes
cdef Tuned few_rows_run_bytes = tuned.few_rows_run_bytes
cdef Tuned long_run_bytes = tuned.long_run_bytes
cdef Tuned many_points = tuned.many_points
cdef Tuned min_aligned_dots_cols = tuned.min_aligned_dots_cols
cdef Tuned min_blas_gemv_items = tuned.min_blas_gemv_items
cdef Tuned min_blas_side = tuned.min_blas_side
cdef Tuned min_blas_work = tuned.min_blas_work
cdef Tuned min_checked_integer_side = tuned.min_checked_integer_side
cdef Tuned min_packed_a_cols = tuned.min_packed_a_cols
cdef Tuned min_parallel_work = engine_tuned.min_parallel_work
cdef Tuned min_primitive_item_work = tuned.min_primitive_item_work
cdef Tuned min_primitive_work = tuned.min_primitive_work
cdef Tuned min_split_complex_depth = tuned.min_split_complex_depth
cdef Tuned min_symmetric_depth = tuned.min_symmetric_depth
cdef Tuned min_symmetric_side = tuned.min_symmetric_side
cdef Tuned narrow_cols = tuned.narrow_cols
cdef Tuned narrow_row_depth = tuned.narrow_row_depth
cdef Tuned one_row_bytes = tuned.one_row_bytes
cdef Tuned panel_depth = tuned.panel_depth
cdef Tuned panel_rows = tuned.panel_rows
cdef Tuned piece_bytes = engine_tuned.piece_bytes
cdef Tuned row_cut_depth = tuned.row_cut_depth
cdef Tuned shallow_depth = tuned.shallow_depth
cdef Tuned short_dots_rows = tuned.short_dots_rows
cdef Tuned skinny_ratio = tuned.skinny_ratio
cdef Tuned slab_bytes = tuned.slab_bytes
cdef Tuned small_least_side = tuned.small_least_side
cdef Tuned small_result = tuned.small_result
cdef Tuned small_side = tuned.small_side
cdef Tuned staged_depth = tuned.staged_depth
cdef Tuned staged_few_rows = tuned.staged_few_rows
cdef Tuned staged_once_items = tuned.staged_once_items
cdef Tuned staged_stack_bytes = tuned.staged_stack_bytes
cdef Tuned swapped_depth_per_row = tuned.swapped_depth_per_row
cdef Tuned swept_bytes_per_row = tuned.swept_bytes_per_row
cdef Tuned swept_result_bytes = tuned.swept_result_bytes
cdef Tuned swept_rows = tuned.swept_rows
cdef Tuned symmetric_band_rows = tuned.symmetric_band_rows
cdef Tuned thin_vectors = tuned.thin_vectors
cdef Tuned tile_col_cost = tuned.tile_col_cost
cdef Tuned tile_row_cost = tuned.tile_row_cost
cdef Tuned tile_transposing_cost = tuned.tile_transposing_cost
cdef Tuned tile_work = tuned.tile_work
cdef Tuned tiles_per_thread = tuned.tiles_per_thread
cdef Tuned unpacked_bytes = tuned.unpacked_bytes
cdef Tuned unpacked_row_bytes = tuned.unpacked_row_bytes
cdef Tuned unpacked_tile_work = tuned.unpacked_tile_work
cdef Tuned unswept_bytes = tuned.unswept_bytes
cdef Tuned unswept_depth = tuned.unswept_depth

include "routes.pxi"
include "short_routes.pxi"
include "real_routes.pxi"
include "complex_routes.pxi"
include "library_routes.pxi"
include "precision.pxi"
include "multiply.pxi"
include "schedule.pxi"
include "staging.pxi"
include "contraction.pxi"
include "mixed_shapes.pxi"
