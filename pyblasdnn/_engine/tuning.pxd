# tuning_tables.py explains each.
cdef struct Tuning:
    Py_ssize_t min_dropin_work, min_dropin_narrow_work, min_dropin_einsum_items, min_dropin_sum_items
    Py_ssize_t min_dropin_any_sum_items, min_dropin_pick_items, min_dropin_bytes, min_dropin_contiguous_bytes
    Py_ssize_t min_elementwise_items, min_elementwise_nanoseconds, elementwise_task_nanoseconds, min_linalg_count
    Py_ssize_t cache_bytes_per_nanosecond, staged_stack_bytes, min_symmetric_depth
    Py_ssize_t min_linalg_nanoseconds, own_factoring_side, threaded_factoring_side, min_checked_integer_side
    Py_ssize_t masked_depth, masked_dots_rows, masked_swept_depth, symmetric_band_rows, min_symmetric_side
    Py_ssize_t min_split_complex_depth, min_parallel_work, min_parallel_bytes, min_nogil_work, min_nogil_bytes
    Py_ssize_t min_sgemm_work, min_blas_side, min_blas_work, min_blas_gemv_items, min_primitive_work
    Py_ssize_t min_primitive_item_work, min_primitive_weights, small_least_side, small_side, many_points, swept_rows
    Py_ssize_t swept_bytes_per_row, swept_result_bytes, long_run_bytes, few_rows, few_rows_depth, few_rows_run_bytes
    Py_ssize_t few_rows_result_bytes, unpacked_bytes, unpacked_row_bytes, dots_rows, narrow_cols, skinny_ratio
    Py_ssize_t swapped_depth_per_row, min_aligned_dots_cols, band_bytes, panel_depth, panel_rows, slab_bytes
    Py_ssize_t min_packed_a_cols, shallow_depth, staged_few_rows, staged_once_items, staged_depth, tiles_per_thread
    Py_ssize_t tile_work, unpacked_tile_work, tile_row_cost, tile_col_cost, tile_transposing_cost, small_result
    Py_ssize_t depth_to_side, linear_tile_rows, linear_tile_cols, linear_depth, linear_rows_per_thread
    Py_ssize_t linear_task_rows, linear_band_rows, linear_band_bytes, layer_block_items, small_plane, tasks_per_thread
    Py_ssize_t move_tile_bytes, transpose_tile_bytes, transpose_run_bytes, fill_tile_bytes, longest_item, join_rows
    Py_ssize_t min_streamed_bytes, streamed_run_bytes, add_items, staged_add_items, transposed_add_cols, short_add_row
    Py_ssize_t thin_vectors, unswept_depth, unswept_bytes, masked_swept_rows, masked_dots_depth, complex_dots_bytes
    Py_ssize_t syrk_side, complex_syrk_side, syrk_work, row_cut_depth, narrow_row_depth, short_dots_rows
    Py_ssize_t blas_dot_items, blas_dot_bytes, one_row_bytes, masked_unswept_bytes, masked_cached_swept_rows
    Py_ssize_t sum_task_items, column_width, folded_width, piece_bytes


cdef Tuning tuned
