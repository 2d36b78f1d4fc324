"""The last step of a binary erosion: items outside the mask keep their old values."""

cimport numpy as cnp
from libc.string cimport memcmp
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, threads_for_bytes, tile_of,
)
from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._ops.options cimport release_gil_for_search, retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, NO_MEMORY, OK, UNSUPPORTED, Matrix, Status, View, dense_matrix, item_count,
)
from pyblasdnn._runtime.scratch cimport thread_scratch

cnp.import_array()


cdef enum:
    MASKED_ITEMS = 4096

cdef struct Masking:
    Grid grid
    View new, old, mask
    bint has_mask, has_changed


cdef Status keep_unmasked_in_tile(void* shared, const Tile* tile) noexcept nogil:
    """Do one tile. Returns UNSUPPORTED to end the job early."""
    cdef Masking* job = <Masking*>shared
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef Py_ssize_t count = tile.rows * tile.cols
    cdef Matrix new = dense_matrix(scratch, tile.cols, KIND_BOOL)
    cdef Matrix old = dense_matrix(scratch + count, tile.cols, KIND_BOOL)
    cdef Matrix mask = dense_matrix(scratch + 2 * count, tile.cols, KIND_BOOL)
    copy_matrix(new, tile_of(&job.new, &job.grid, tile), tile.rows, tile.cols)
    copy_matrix(old, tile_of(&job.old, &job.grid, tile), tile.rows, tile.cols)
    if job.has_mask:
        copy_matrix(mask, tile_of(&job.mask, &job.grid, tile), tile.rows, tile.cols)
        simd.move.select[1]([new.data, mask.data, new.data, old.data], count, [1, 1, 1, 1])
        copy_matrix(tile_of(&job.new, &job.grid, tile), new, tile.rows, tile.cols)
    if memcmp(new.data, old.data, count):
        job.has_changed = True
    # Without a mask, there is nothing left to learn.
    if job.has_changed and not job.has_mask:
        return UNSUPPORTED
    return OK


def keep_unmasked(ndarray new not None, ndarray old not None, ndarray mask):
    """Put the truth of `old` into the bools of `new` where a mask is false.

    Returns whether the two then differ.
    """
    cdef Masking job
    job.new = view_of(new)
    job.old = view_of(old)
    job.mask = view_of(old if mask is None else mask)
    job.has_mask = mask is not None
    job.has_changed = False
    cdef View[2] sources = [job.old, job.mask]
    merge_axes(&job.grid.axes, &job.new, sources, 2)
    choose_plane(&job.grid, sources, 2)
    cut_tiles(&job.grid, MASKED_ITEMS, 64)
    cdef int threads = threads_for_bytes(item_count(&job.new)) if job.has_mask else 1
    state = release_gil_for_search(item_count(&job.new))
    cdef Status status = for_each_tile(&job.grid, keep_unmasked_in_tile, &job, threads)
    retake_gil(state)
    if status == NO_MEMORY:
        raise MemoryError
    return job.has_changed
