"""Distinct values and membership, by a table in place of a sort."""

cimport numpy as cnp
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from numpy cimport ndarray

from pyblasdnn._dropins.common cimport new_array
from pyblasdnn._dropins.sorting.keys cimport BLOCK, Key, Keys, bit_length, key_of, read_codes
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._runtime.operands cimport OK, Status, ceil_div
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.bound_numpy import np

cnp.import_array()


cdef enum:
    TASK_ITEMS = 32 * BLOCK
    LEAST_FILTER_BITS = 16
    LEAST_DIRECT_BITS = 24  # a filter of 2 MB
    FILTER_BITS_A_SLOT = 3

# The rows that have one string of bits. Once they are counted, `count` becomes their group.
cdef struct Entry:
    uint32_t count, first


cdef void count_rows(Keys keys, Entry* table, Py_ssize_t* strings) noexcept nogil:
    """Enter every row in the table, and keep its string if there is room for those."""
    cdef uint64_t room[BLOCK]
    cdef uint64_t* bits = room
    cdef Py_ssize_t first = keys.length
    cdef int i, n
    # Backwards, so that the first row of each is written last.
    while first:
        n = min(first, BLOCK)
        first -= n
        if strings:
            bits = <uint64_t*>strings + first
        keys.read_bits(bits, 0, keys.width, first, NULL, n)
        for i in reversed(range(n)):
            table[bits[i]].count += 1
            table[bits[i]].first = first + i


def groups_by_table(Keys keys not None, bint wants_inverse):
    """As `orders.groups_by_order`, for under 2^32 rows whose strings are short."""
    cdef Py_ssize_t size = 1LL << keys.width
    cdef ndarray entries = np.zeros(size, np.uint64)
    cdef Entry* table = <Entry*>entries.data
    cdef ndarray inverse = new_array(keys.length if wants_inverse else 0, np.dtype(np.intp))
    cdef Py_ssize_t* group_of = <Py_ssize_t*>inverse.data
    cdef Py_ssize_t groups = 0
    cdef Py_ssize_t i
    with nogil:
        count_rows(keys, table, group_of if wants_inverse else NULL)
        for i in range(size):
            groups += table[i].count != 0

    cdef ndarray firsts = new_array(groups, inverse.dtype)
    cdef ndarray counts = new_array(groups, inverse.dtype)
    cdef Py_ssize_t group = 0
    cdef uint32_t count
    i = 0
    while group < groups:
        count = table[i].count
        (<Py_ssize_t*>firsts.data)[group] = table[i].first
        (<Py_ssize_t*>counts.data)[group] = count
        table[i].count = group
        group += count != 0
        i += 1
    for i in range(inverse.shape[0]):
        group_of[i] = table[group_of[i]].count
    return firsts, inverse if wants_inverse else None, counts


# A set of codes. If its range is small, the filter has a bit for each code in that. Otherwise it
# has one for each hash, and settles most codes that are absent. The others are sought in the slots.
cdef struct Membership:
    Key items
    Py_ssize_t length
    uint8_t* result
    bint invert
    uint64_t lowest, span
    uint8_t* filter
    int filter_bits
    uint64_t* slots  # each holds a code less the lowest, or 0 if it is empty; NULL if direct


cdef inline uint64_t place_of(const Membership* job, uint64_t offset) noexcept nogil:
    """The bit of the filter for a code, less the lowest. Beyond the range, it is one that is 0."""
    if job.slots == NULL:
        return min(offset, job.span + 1)
    return (offset ^ offset >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - job.filter_bits)


cdef inline uint64_t* slot_of(const Membership* job, uint64_t offset) noexcept nogil:
    """The slot that holds a code, less the lowest, or else the empty one where it belongs."""
    cdef uint64_t last = (1ULL << (job.filter_bits - FILTER_BITS_A_SLOT)) - 1
    cdef uint64_t slot = place_of(job, offset) >> FILTER_BITS_A_SLOT
    while job.slots[slot] and job.slots[slot] != offset:
        slot = (slot + 1) & last
    return job.slots + slot


cdef void enter_members(const Membership* job, Keys members) noexcept nogil:
    cdef uint64_t codes[BLOCK]
    cdef uint64_t offset, place
    cdef Py_ssize_t first = 0
    cdef int i, n
    while first < members.length:
        n = min(members.length - first, BLOCK)
        read_codes(codes, members.keys, first, NULL, n)
        for i in range(n):
            offset = codes[i] - job.lowest
            place = place_of(job, offset)
            job.filter[place // 8] |= 1 << place % 8
            if job.slots:
                slot_of(job, offset)[0] = offset
        first += n


cdef Status find_some(void* shared, Py_ssize_t task) noexcept nogil:
    """Look up one task's items."""
    cdef Membership job = (<Membership*>shared)[0]
    cdef uint64_t codes[BLOCK]
    cdef int candidates[BLOCK]
    cdef Py_ssize_t first = task * TASK_ITEMS
    cdef Py_ssize_t stop = min(first + TASK_ITEMS, job.length)
    cdef uint64_t offset, place
    cdef int i, n, count, passes
    while first < stop:
        n = min(stop - first, BLOCK)
        read_codes(codes, &job.items, first, NULL, n)
        count = 0
        for i in range(n):
            place = place_of(&job, codes[i] - job.lowest)
            passes = job.filter[place // 8] >> place % 8 & 1
            job.result[first + i] = passes ^ job.invert
            candidates[count] = i
            count += passes
        if job.slots:
            for i in range(count):
                # The lowest member's offset is 0, which it finds in an empty slot.
                offset = codes[candidates[i]] - job.lowest
                passes = slot_of(&job, offset)[0] == offset
                job.result[first + candidates[i]] = passes ^ job.invert
        first += n
    return OK


def find_members(ndarray items not None, ndarray members not None, ndarray result not None, invert):
    """Write whether each integer of one vector is in another. Both or neither are uint64."""
    cdef Keys keys = Keys([members])
    cdef Membership job
    job.items = key_of(items)
    job.length = len(items)
    job.result = <uint8_t*>result.data
    job.invert = invert
    job.lowest = keys.keys.lowest
    job.span = keys.keys.highest - job.lowest
    job.slots = NULL

    # From 2 to 4 slots for each member. A direct filter is used if it is no larger, or is small.
    job.filter_bits = max(bit_length(keys.length) + 1 + FILTER_BITS_A_SLOT, LEAST_FILTER_BITS)
    cdef int direct_bits = min(bit_length(job.length) + 5, LEAST_DIRECT_BITS)
    cdef ndarray slots, bits
    if keys.width <= max(job.filter_bits + 3, direct_bits):
        bits = np.zeros(job.span // 8 + 2, np.uint8)
    else:
        slots = np.zeros(1LL << (job.filter_bits - FILTER_BITS_A_SLOT), np.uint64)
        bits = np.zeros(1LL << (job.filter_bits - 3), np.uint8)
        job.slots = <uint64_t*>slots.data
    job.filter = <uint8_t*>bits.data
    cdef int threads = threads_for_bytes(16.0 * job.length)
    with nogil:
        enter_members(&job, keys)
        run_tasks(find_some, &job, ceil_div(job.length, TASK_ITEMS), threads)
