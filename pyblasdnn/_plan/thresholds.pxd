# thresholds.pyx explains each.
cdef struct Thresholds:
    Py_ssize_t min_parallel_work, min_parallel_bytes, min_nogil_work, min_nogil_bytes
    Py_ssize_t min_dropin_bytes, min_dropin_sum_items, min_dropin_complex_work
    Py_ssize_t min_dropin_narrow_work
    Py_ssize_t min_blas_side, min_sgemm_side, min_syrk_side, min_blas_complex_work
    Py_ssize_t min_blas_axpy_bytes, min_blas_gemv_side, min_blas_gemv_items, min_sgemm_work
    Py_ssize_t min_primitive_work, min_primitive_item_work, min_onednn_layer_items
    Py_ssize_t min_streamed_bytes
    Py_ssize_t dots_rows, swapped_rows, streamed_rows, streamed_depth, streamed_ahead
    Py_ssize_t unpacked_bytes, panel_depth_bytes, panel_rows, slab_bytes, min_packed_a_cols
    Py_ssize_t min_packed_a_bytes, min_blas_side_bytes, sgemm_rows_avx2, small_side
    Py_ssize_t min_blas_dots_side, min_blas_dots_items
    Py_ssize_t unpacked_rows, few_rows_run_bytes, few_rows_depth
    Py_ssize_t tiles_per_thread, tile_work
    Py_ssize_t move_tile_bytes, transpose_run_bytes, transpose_tile_bytes
    Py_ssize_t linear_tile_rows, linear_tile_cols, linear_depth, linear_ahead


cdef Thresholds limits
