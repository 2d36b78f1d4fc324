"""Searches arrays for NaNs, -0.0 and large magnitudes.

Which of two NaNs an instruction passes on is up to the original's compiler, and so is which of 0.0
and -0.0 a comparison picks. An attempt that could meet them looks first.
"""

cimport numpy as cnp
from libc.stdint cimport UINT64_MAX, uint64_t
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport copy_matrix, ordering
from pyblasdnn._backends.native.order cimport SpecialValues
from pyblasdnn._engine.geometry cimport (
    Grid, Tile, choose_plane, cut_tiles, for_each_tile, merge_axes, threads_for_bytes, tile_of,
)
from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._ops.options cimport release_gil_for_search, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, NO_MEMORY, OK, Call, Kind, Matrix, Status, View, byte_count, dense_matrix,
    is_complex, is_float_or_double, item_count, new_call, part_kind, size_of,
)
from pyblasdnn._runtime.scratch cimport release, temporary, thread_scratch
from pyblasdnn._runtime.team cimport team_member

cnp.import_array()


cdef enum:
    TILE_ITEMS = 1 << 14

cdef double bytes_searched = 0

cdef struct Search:
    Grid grid
    const View* view
    SpecialValues* found  # one for each member of the team


cdef inline bint holds_floats(Kind kind) noexcept nogil:
    """Whether it is float32 or float64, real or complex."""
    return is_float_or_double(part_kind(kind))


cdef Status search_tile(void* shared, const Tile* tile) noexcept nogil:
    """Add one tile to what this thread has found."""
    cdef const Search* job = <Search*>shared
    cdef Matrix x = tile_of(job.view, &job.grid, tile)
    cdef Matrix dense
    cdef Py_ssize_t size = size_of(x.kind)
    if x.col_stride != size or (tile.rows > 1 and x.row_stride != tile.cols * size):
        dense = dense_matrix(thread_scratch(), tile.cols, x.kind)
        if dense.data == NULL:
            return NO_MEMORY
        copy_matrix(dense, x, tile.rows, tile.cols)
        x = dense
    cdef Py_ssize_t reals = tile.rows * tile.cols * (1 + is_complex(x.kind))
    ordering(part_kind(x.kind)).find_special_values(job.found + team_member(), x.data, reals)
    return OK


cdef Status search(SpecialValues* whole, const View* view) noexcept nogil:
    """Search an array of floats on the team."""
    global bytes_searched
    bytes_searched += byte_count(view)
    cdef Search job
    cdef Call call = new_call(AUTO)
    cdef int threads = threads_for_bytes(byte_count(view))
    cdef int members = max(threads, team_member() + 1)
    cdef int i
    whole[0] = SpecialValues(0, 0, UINT64_MAX, False)
    job.view = view
    job.found = <SpecialValues*>temporary(&call, members * sizeof(SpecialValues))
    if job.found == NULL:
        return NO_MEMORY
    for i in range(members):
        job.found[i] = whole[0]

    merge_axes(&job.grid.axes, view, NULL, 0)
    choose_plane(&job.grid, view, 1)
    cut_tiles(&job.grid, TILE_ITEMS, 64)
    cdef Status status = for_each_tile(&job.grid, search_tile, &job, threads)

    for i in range(members):
        whole.largest = max(whole.largest, job.found[i].largest)
        whole.nans_or |= job.found[i].nans_or
        whole.nans_and &= job.found[i].nans_and
        whole.has_negative_zero |= job.found[i].has_negative_zero
    return release(&call, status)


cdef Status search_holding_gil(SpecialValues* found, const View* view) noexcept:
    """As `search`, for a caller with the GIL, which only a very large array makes it give up."""
    state = release_gil_for_search(byte_count(view))
    cdef Status status = search(found, view)
    retake_gil(state)
    return status


cdef bint may_hold_nan(ndarray x) noexcept:
    """Whether an array of float32 or float64, real or complex, may hold a NaN."""
    cdef SpecialValues found
    cdef View view = view_of(x)
    return search_holding_gil(&found, &view) != OK or found.nans_or != 0


cdef bint may_hold_unlike_nans(const View* view) noexcept nogil:
    """Whether two NaNs among these floats may differ in their bits."""
    cdef SpecialValues found
    if not holds_floats(view.kind) or search(&found, view) != OK:
        return True
    return found.nans_or != 0 and found.nans_or != found.nans_and


cdef str kind_of_nans(const SpecialValues* found, Kind kind):
    """Return "+" or "-" if all the NaNs are the usual one with that sign, and else "?"."""
    cdef uint64_t positive = <uint64_t>0x7FF8 << 48
    cdef uint64_t sign = <uint64_t>1 << 63
    if part_kind(kind) == KIND_F32:
        positive = 0x7FC00000
        sign = UINT64_MAX << 31  # the search has extended it
    if found.nans_or != found.nans_and:
        return "?"
    if found.nans_or == positive:
        return "+"
    return "-" if found.nans_or == positive | sign else "?"


def floats_in(*arrays):
    """Return the arrays' largest magnitude, their kinds of NaN, and whether they hold -0.0.

    The kinds are a set of "+", "-" and "?", as in `kind_of_nans`. The magnitude leaves NaNs out.
    Arrays of integers are passed over.
    """
    cdef SpecialValues found
    cdef View view
    cdef double largest = 0
    cdef bint has_negative_zero = False
    nans = set()
    for x in arrays:
        view = view_of(<ndarray?>x)
        if not holds_floats(view.kind) or item_count(&view) == 0:
            continue
        if search_holding_gil(&found, &view) != OK:
            raise MemoryError
        largest = max(largest, found.largest)
        has_negative_zero |= found.has_negative_zero
        if found.nans_or:
            nans.add(kind_of_nans(&found, view.kind))
    return largest, nans, has_negative_zero


def searched_bytes():
    """Return how much of operands has been searched so far, for tests."""
    return bytes_searched
