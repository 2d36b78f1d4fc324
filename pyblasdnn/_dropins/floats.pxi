# What floats an array holds. Which of two NaNs an instruction passes on is up to the original's compiler.


cdef enum:
    SURVEYED_ITEMS = 1 << 14

cdef double surveyed_bytes = 0

cdef struct Surveying:
    Grid grid
    const View* view
    Survey* found  # one for each member of the team


cdef Status survey_tile(void* shared, const Tile* tile) noexcept nogil:
    cdef const Surveying* job = <Surveying*>shared
    cdef Matrix dense, x = tile_of(job.view, &job.grid, tile)
    cdef Py_ssize_t size = size_of(x.kind)
    if x.col_stride != size or (tile.rows > 1 and x.row_stride != tile.cols * size):
        dense = dense_matrix(thread_scratch(), tile.cols, x.kind)
        if dense.data == NULL:
            return NO_MEMORY
        copy_matrix(dense, x, tile.rows, tile.cols)
        x = dense
    exact().survey[<int>part_kind(x.kind)](
        job.found + team_member(), x.data, tile.rows * tile.cols * (1 + is_complex(x.kind))
    )
    return OK


cdef Status survey(Survey* whole, const View* view) noexcept nogil:
    global surveyed_bytes
    surveyed_bytes += byte_count(view)
    cdef Surveying job
    cdef Call call = new_call(AUTO)
    cdef int i, threads = threads_for_bytes(byte_count(view))
    cdef int members = max(threads, team_member() + 1)
    whole[0] = Survey(0, 0, UINT64_MAX, False)
    job.view, job.found = view, <Survey*>temporary(&call, members * sizeof(Survey))
    if job.found == NULL:
        return NO_MEMORY
    for i in range(members):
        job.found[i] = whole[0]
    merge_axes(&job.grid.axes, view, NULL, 0)
    choose_plane(&job.grid, view, 1)
    cut_tiles(&job.grid, SURVEYED_ITEMS, 64)
    cdef Status status = for_each_tile(&job.grid, survey_tile, &job, threads)
    for i in range(members):
        whole.largest = max(whole.largest, job.found[i].largest)
        whole.nans_or |= job.found[i].nans_or
        whole.nans_and &= job.found[i].nans_and
        whole.has_negative_zero |= job.found[i].has_negative_zero
    return release(&call, status)


cdef bint may_hold_nan(ndarray x) noexcept:
    """It is of float32 or float64, real or complex."""
    cdef Survey found
    cdef View view = view_of(x)
    state = release_gil_for_search(byte_count(&view))
    cdef Status status = survey(&found, &view)
    retake_gil(state)
    return status != OK or found.nans_or != 0


cdef bint may_hold_unlike_nans(const View* view) noexcept nogil:
    """Whether two NaNs among these floats may differ in their bits."""
    cdef Survey found
    if exact().survey[<int>part_kind(view.kind)] == NULL or survey(&found, view) != OK:
        return True
    return found.nans_or != 0 and found.nans_or != found.nans_and


def floats_in(*arrays):
    """Their largest magnitude but for NaNs, the set of their kinds of NaN, and whether they hold -0.0.

    A kind is "+" or "-" for the usual NaN with that sign, or else "?". Arrays of integers are passed over.
    """
    cdef Survey found
    cdef View view
    cdef Status status
    cdef uint64_t usual
    cdef double largest = 0
    cdef bint has_negative_zero = False
    nans = set()
    for x in arrays:
        view = view_of(<ndarray?>x)
        if exact().survey[<int>part_kind(view.kind)] == NULL or item_count(&view) == 0:
            continue
        state = release_gil_for_search(byte_count(&view))
        status = survey(&found, &view)
        retake_gil(state)
        if status != OK:
            raise MemoryError
        largest = max(largest, found.largest)
        has_negative_zero |= found.has_negative_zero
        usual = <uint64_t>0x7FC00000 if part_kind(view.kind) == KIND_F32 else <uint64_t>0x7FF8 << 48
        if found.nans_or:
            is_usual = found.nans_or == found.nans_and and found.nans_or in (usual, usual | ~(usual | usual - 1))
            nans.add("?" if not is_usual else "+" if found.nans_or == usual else "-")
    return largest, nans, has_negative_zero


def searched_bytes():
    """How much of operands has been searched so far, for tests."""
    return surveyed_bytes


def why_unfit(x, bint is_written=False):
    """Why this is not a plain array of built-in numbers, or None."""
    return unfit_operand(x) or (Declined.UNWRITABLE if is_written and not is_plain_target(x) else None)


def empty(shape, dtype element):
    return new_array(shape, element)
