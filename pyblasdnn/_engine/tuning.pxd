# thresholds.pyx explains each.
cdef struct Thresholds:
    Py_ssize_t min_parallel_work, min_parallel_bytes, min_nogil_work, min_nogil_bytes
    Py_ssize_t min_dropin_bytes, min_dropin_sum_items, min_dropin_complex_work, min_dropin_narrow_work
    Py_ssize_t min_sgemm_side, min_blas_side, min_blas_float32_side, min_sgemm_work, min_blas_gemv_side
    Py_ssize_t min_blas_gemv_items, min_syrk_side, min_blas_complex_work, min_primitive_work, min_primitive_item_work
    Py_ssize_t min_onednn_layer_items, min_primitive_weights, small_least_side, small_side, many_points
    Py_ssize_t swept_rows, swept_bytes_per_row, swept_result_bytes, long_run_bytes, few_rows, few_rows_depth
    Py_ssize_t few_rows_run_bytes, few_rows_result_bytes, unpacked_bytes, unpacked_row_bytes
    Py_ssize_t dots_rows, narrow_cols, skinny_ratio, swapped_depth_per_row, min_aligned_dots_cols, band_bytes
    Py_ssize_t panel_depth, panel_rows, slab_bytes, min_packed_a_cols, shallow_depth, staged_few_rows
    Py_ssize_t staged_once_items, staged_depth
    Py_ssize_t tiles_per_thread, tile_work, unpacked_tile_work, tile_row_cost, tile_col_cost, tile_transposing_cost
    Py_ssize_t small_result, depth_to_side
    Py_ssize_t linear_tile_rows, linear_tile_cols, linear_depth, linear_rows_per_thread, linear_task_rows
    Py_ssize_t linear_band_rows, linear_band_bytes, layer_block_items
    Py_ssize_t small_plane, tasks_per_thread, move_tile_bytes, transpose_tile_bytes, transpose_run_bytes
    Py_ssize_t fill_tile_bytes, longest_item, join_rows, min_streamed_bytes, streamed_run_bytes
    Py_ssize_t add_items, staged_add_items, transposed_add_cols, short_add_row, sum_task_items, column_width
    Py_ssize_t folded_width


cdef Thresholds tuned
