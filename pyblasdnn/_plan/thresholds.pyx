"""Every number that decides between kernels. Placeholder until measured."""

from contextlib import contextmanager

cdef Thresholds limits

limits.min_parallel_work = 1_000_000
limits.min_parallel_bytes = 256 << 10
limits.min_nogil_work = 200_000
limits.min_nogil_bytes = 64 << 10
limits.min_dropin_bytes = 64 << 10
limits.min_dropin_sum_items = 1024
limits.min_dropin_complex_work = 1_000_000
limits.min_dropin_narrow_work = 512
limits.min_blas_side = 1024
limits.min_sgemm_side = 128
limits.min_syrk_side = 96
limits.min_blas_complex_work = 16
limits.min_blas_axpy_bytes = 1 << 20
limits.min_blas_gemv_side = 1 << 40
limits.min_primitive_work = 1 << 22
limits.min_primitive_item_work = 1 << 18
limits.min_onednn_layer_items = 1024
limits.min_onednn_concat_bytes = 1 << 60
limits.min_onednn_concat_width = 1024
limits.min_streamed_bytes = 16 << 20
limits.dots_rows = 12
limits.swapped_rows = 96
limits.streamed_rows = 16
limits.streamed_depth = 16
limits.streamed_ahead = 256
limits.unpacked_bytes = 64 << 10
limits.panel_depth_bytes = 1024
limits.panel_rows = 96
limits.slab_bytes = 1 << 20
limits.min_packed_a_cols = 512
limits.tiles_per_thread = 4
limits.tile_work = 1 << 28
limits.move_tile_bytes = 32 << 10
limits.transpose_run_bytes = 512
limits.transpose_tile_bytes = 16 << 10
limits.linear_tile_rows = 96
limits.linear_tile_cols = 256
limits.linear_depth = 1024
limits.linear_ahead = 2048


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
