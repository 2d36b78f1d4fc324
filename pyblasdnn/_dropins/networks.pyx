"""Sorting networks: lists of exchanges that sort whatever their wires hold."""

cimport numpy as cnp
from libc.stdint cimport int32_t
from numpy cimport ndarray

from functools import lru_cache

from pyblasdnn._dropins.bound_numpy import np

cnp.import_array()


cdef int merge_sort_network(int32_t* pairs, int count) noexcept:
    """Write the exchanges of Batcher's odd-even merge sort. Returns how many there are."""
    cdef int made = 0
    cdef int run = 1  # the length of the sorted runs that are being merged
    cdef int gap, first, low
    cdef bint is_lower_half, is_in_one_merge
    while run < count:
        gap = run
        while gap:
            first = gap % run
            for low in range(first, count - gap):
                is_lower_half = (low - first) // gap % 2 == 0
                is_in_one_merge = low // (2 * run) == (low + gap) // (2 * run)
                if is_lower_half and is_in_one_merge:
                    pairs[2 * made] = low
                    pairs[2 * made + 1] = low + gap
                    made += 1
            gap //= 2
        run *= 2
    return made


@lru_cache(32)
def selection_network(int count, tuple ranks):
    """Return the exchanges that put these ranks in place among `count` wires, as pairs of int32."""
    cdef int depth = (<object>count).bit_length()
    cdef ndarray exchanges = np.empty((count * depth * depth // 2 + 1, 2), np.int32)
    cdef int32_t* pairs = <int32_t*>exchanges.data
    cdef int made = merge_sort_network(pairs, count)

    # Going backwards, keep each exchange that touches a wire on which a wanted rank depends.
    cdef ndarray matters = np.zeros(count, bool)
    cdef int first_kept = made
    cdef int index, low, high
    matters.put(ranks, True)
    for index in range(made - 1, -1, -1):
        low = pairs[2 * index]
        high = pairs[2 * index + 1]
        if matters.data[low] or matters.data[high]:
            matters.data[low] = True
            matters.data[high] = True
            first_kept -= 1
            pairs[2 * first_kept] = low
            pairs[2 * first_kept + 1] = high
    return exchanges[first_kept:made].copy()
