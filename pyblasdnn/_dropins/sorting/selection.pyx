"""Finds a few ranks in long lines without NaN or -0.0, for medians and quantiles.

A sorted sample of a line gives two values that almost surely enclose a rank. One pass counts the
items on either side of each, and collects the few between them, which are then sorted. Unlike a
partition around a pivot, this takes no longer when many items are equal.
"""

cimport numpy as cnp
from libc.math cimport cbrt, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy
from numpy cimport ndarray

from pyblasdnn._backends.native.indexing cimport PACKING, Masked
from pyblasdnn._backends.native.kernels cimport copy_matrix, ordering, simd
from pyblasdnn._backends.native.order cimport FALLS, RISES, Tally, ordered_as
from pyblasdnn._dropins.sorting.numpy_sort cimport Sort, sorter_of
from pyblasdnn._engine.geometry cimport threads_for, threads_within_memory
from pyblasdnn._engine.lines cimport Group, Lines, for_each_group, lines_along
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport dtype_of, view_of
from pyblasdnn._runtime.operands cimport (
    AUTO, NO_MEMORY, OK, Call, Kind, Matrix, Status, View, byte_count, ceil_div, corner,
    dense_matrix, matrix_at, new_call, size_of,
)
from pyblasdnn._runtime.scratch cimport release, temporary

from pyblasdnn._dropins.sorting import tuned

cnp.import_array()

cdef Tuned longest_ranked_by_sort = tuned.longest_ranked_by_sort
cdef Tuned min_dropin_selected_items_a_team = tuned.min_dropin_selected_items_a_team
cdef Tuned sorted_group_bytes = tuned.sorted_group_bytes


cdef enum:
    BLOCK = 2048  # items that stay in L1 between their marking and their collection
    MOST_PASSES = 8  # with more ranks than this, a whole sort is quicker
    SPARE_BYTES = 256  # the packing kernel may write a little beyond its items

cdef struct Job:
    View source
    Kind kind  # that the items are compared as
    Sort sort
    Py_ssize_t length, step
    bint is_staged  # whether a line must be copied to lie densely in that kind
    const Py_ssize_t* ranks  # ascending
    Py_ssize_t rank_count
    Py_ssize_t sample_length  # 0 if lines are sorted whole
    Py_ssize_t band_room

# The memory in which one thread works on a line.
cdef struct Workspace:
    char* line
    char* found  # an item for each rank
    char* sample
    char* band


cdef inline void copy_item(
    const Job* job, char* target, Py_ssize_t to, char* source, Py_ssize_t at
) noexcept nogil:
    cdef Py_ssize_t size = size_of(job.kind)
    memcpy(target + to * size, source + at * size, size)


cdef void take_sample(const Job* job, const Workspace* space) noexcept nogil:
    """Sort one item from each stretch of the line.

    Their places are irregular, since data may have a period.
    """
    cdef Py_ssize_t stretch = job.length // job.sample_length
    cdef Py_ssize_t left_over = job.length % job.sample_length
    cdef Py_ssize_t i
    cdef Py_ssize_t start = 0
    cdef Py_ssize_t carried = 0
    cdef uint64_t state = 1
    for i in range(job.sample_length):
        state = state * 6364136223846793005ULL + 1
        copy_item(
            job, space.sample, i, space.line, start + <Py_ssize_t>((state >> 32) * stretch >> 32)
        )
        start += stretch
        carried += left_over
        if carried >= job.sample_length:
            carried -= job.sample_length
            start += 1
    job.sort(space.sample, job.sample_length, NULL)


cdef Py_ssize_t place_in_sample(const Job* job, Py_ssize_t rank, int side) noexcept nogil:
    """Where a rank falls in the sample, moved to one side by over three standard deviations."""
    cdef double share = (rank + 0.5) / job.length
    cdef double deviation = sqrt(job.sample_length * share * (1 - share))
    return <Py_ssize_t>(share * job.sample_length + side * (3 * deviation + 3))


cdef Py_ssize_t collect_band(
    const Job* job, const Workspace* space, Tally* tally, const char* low, const char* high
) noexcept nogil:
    """Copy the items strictly between two values to the band.

    Returns how many, or -1 if they do not fit.
    """
    cdef char marks[BLOCK]
    cdef Py_ssize_t size = size_of(job.kind)
    cdef Py_ssize_t start = 0
    cdef Py_ssize_t collected = 0
    cdef Py_ssize_t count, added
    cdef Masked packing = Masked(PACKING, size, NULL, size, 0, NULL, size, 0)
    tally[0] = Tally(0, 0, 0, 0)
    while start < job.length:
        count = min(job.length - start, <Py_ssize_t>BLOCK)
        packing.spread = space.line + start * size
        packing.packed = space.band + collected * size
        packing.room = job.band_room - collected
        ordering(job.kind).mark_between(marks, tally, packing.spread, count, low, high)
        added = simd.indexing.follow_mask(&packing, marks, count)
        if added < 0:
            return -1
        collected += added
        start += count
    return collected


cdef bint select_neighbours(
    const Job* job, const Workspace* space, Py_ssize_t first, Py_ssize_t stop, char* extremes
) noexcept nogil:
    """Find ranks[first:stop], which lie close together, in one pass.

    Returns False if the sample misled us.
    """
    cdef Py_ssize_t size = size_of(job.kind)
    cdef Py_ssize_t index, rank
    cdef Py_ssize_t low_place = place_in_sample(job, job.ranks[first], -1)
    cdef Py_ssize_t high_place = place_in_sample(job, job.ranks[stop - 1], 1)
    cdef char* low = space.sample + low_place * size if low_place >= 0 else extremes
    cdef char* high = (
        space.sample + high_place * size if high_place < job.sample_length else extremes + size
    )
    cdef Tally tally
    cdef Py_ssize_t collected = collect_band(job, space, &tally, low, high)
    if (
        collected < 0
        or job.ranks[first] < tally.below_low
        or job.ranks[stop - 1] >= tally.up_to_high
    ):
        return False
    job.sort(space.band, collected, NULL)
    for index in range(first, stop):
        rank = job.ranks[index]
        if rank < tally.up_to_low:
            copy_item(job, space.found, index, low, 0)
        elif rank < tally.below_high:
            copy_item(job, space.found, index, space.band, rank - tally.up_to_low)
        else:
            copy_item(job, space.found, index, high, 0)
    return True


cdef bint select_by_sample(const Job* job, const Workspace* space) noexcept nogil:
    """Find every rank.

    Returns False if the sample misled us, as it does on about one line in a thousand.
    """
    cdef double extremes[2]
    cdef Py_ssize_t first = 0
    cdef Py_ssize_t last = job.length - 1
    cdef Py_ssize_t stop
    ordering(job.kind).extremes(extremes, space.line, job.length)
    take_sample(job, space)
    while first < job.rank_count:
        stop = first + 1
        if job.ranks[first] == 0 or job.ranks[first] == last:
            copy_item(job, space.found, first, <char*>extremes, job.ranks[first] == last)
        else:
            while stop < job.rank_count and job.ranks[stop] == job.ranks[stop - 1] + 1:
                stop += 1
            if not select_neighbours(job, space, first, stop, <char*>extremes):
                return False
        first = stop
    return True


cdef void select_in_line(const Job* job, const Workspace* space) noexcept nogil:
    """Write the item of each rank to `found`. It may sort the line."""
    cdef int trend = ordering(job.kind).trend(space.line, job.length)
    cdef Py_ssize_t index, place
    if trend == RISES | FALLS:
        if job.sample_length and select_by_sample(job, space):
            return
        job.sort(space.line, job.length, NULL)
    for index in range(job.rank_count):
        if trend == FALLS:
            place = job.length - 1 - job.ranks[index]
        else:
            place = job.ranks[index]
        copy_item(job, space.found, index, space.line, place)


cdef Status select_in_group(void* shared, const Group* group) noexcept nogil:
    """Put the ranks in place in each of a group of lines."""
    cdef const Job* job = <Job*>shared
    cdef Call call = new_call(AUTO)
    cdef Py_ssize_t size = size_of(job.kind)
    cdef Py_ssize_t i, index
    cdef Py_ssize_t staged_items = group.count * job.length if job.is_staged else 0
    cdef Matrix lines = matrix_at(
        job.source.data + group.first.source, group.step.source, job.step, job.source.kind
    )
    cdef Matrix dense = lines
    cdef Workspace space
    space.found = temporary(
        &call,
        (job.rank_count + job.sample_length + job.band_room + staged_items) * size + SPARE_BYTES,
    )
    if space.found == NULL:
        return NO_MEMORY
    space.sample = space.found + job.rank_count * size
    space.band = space.sample + job.sample_length * size
    if job.is_staged:
        dense = dense_matrix(space.band + job.band_room * size + SPARE_BYTES, job.length, job.kind)
        copy_matrix(dense, lines, group.count, job.length)
    for i in range(group.count):
        space.line = corner(dense, i, 0).data
        select_in_line(job, &space)
        for index in range(job.rank_count):
            # On a little-endian CPU, a widened integer starts with its own bytes.
            memcpy(
                corner(lines, i, job.ranks[index]).data,
                space.found + index * size,
                job.source.itemsize,
            )
    return release(&call, OK)


def put_ranks(ndarray a not None, int axis, tuple ranks not None):
    """Write each line's item of each rank at that index, over whatever was there.

    The ranks ascend. The rest of a line is left in no order, and may have lost items.
    """
    cdef ndarray listed = cnp.PyArray_FROM_OTF(ranks, cnp.NPY_INTP, cnp.NPY_ARRAY_C_CONTIGUOUS)
    cdef Job job
    cdef Lines lines
    cdef Status status
    job.source = view_of(a)
    job.kind = ordered_as(job.source.kind)
    job.sort = sorter_of(dtype_of(job.kind))
    job.length = a.shape[axis]
    job.step = a.strides[axis]
    job.is_staged = job.kind != job.source.kind or job.step != job.source.itemsize
    job.ranks = <Py_ssize_t*>listed.data
    job.rank_count = len(ranks)
    job.sample_length = 0
    if job.length > longest_ranked_by_sort.value and job.rank_count <= 2 * MOST_PASSES:
        job.sample_length = <Py_ssize_t>(cbrt(job.length) ** 2)
    # Six standard deviations of the sample stand for about three times as many items as it has.
    job.band_room = 6 * job.sample_length
    lines_along(&lines, &job.source, &job.source, axis)

    cdef Py_ssize_t line_bytes = job.length * size_of(job.kind)
    cdef int threads = threads_for(job.length * lines.count, min_dropin_selected_items_a_team.value)
    if job.is_staged:
        threads = threads_within_memory(threads, line_bytes, byte_count(&job.source))
    cdef Py_ssize_t group_lines = min(
        ceil_div(sorted_group_bytes.value // 2, line_bytes), ceil_div(lines.count, threads)
    )
    with nogil:
        status = for_each_group(&lines, group_lines, select_in_group, &job, threads)
    if status != OK:
        raise MemoryError
