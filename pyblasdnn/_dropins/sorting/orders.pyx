"""The stable order of rows, by NumPy's vector sort of words.

A word holds a prefix of a row's string of bits, above the row's index. Sorting the words sorts by
that prefix, and keeps ties in order. Each run of equal prefixes is then sorted by its next bits.
The words lie in the result, so no other memory is needed.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from numpy cimport ndarray

from pyblasdnn._dropins.common cimport new_array
from pyblasdnn._dropins.sorting.keys cimport BLOCK, Keys, bit_length
from pyblasdnn._dropins.sorting.numpy_sort cimport Sort, sorter_of
from pyblasdnn._runtime.operands cimport OK, Status
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._dropins.bound_numpy import np

cnp.import_array()


cdef enum:
    MOST_PARTS = 16
    SAMPLED_WORDS = 256
    LONGEST_INSERTION = 8

cdef uint64_t STARTS_GROUP = 1ULL << 63

cdef struct Job:
    PyObject* keys
    Sort sort
    uint64_t* words
    int index_bits
    bint marks_groups  # with STARTS_GROUP, on the first index of each run of equal rows
    int parts
    Py_ssize_t ends[MOST_PARTS + 1]


cdef inline int prefix_width(const Job* job, Py_ssize_t start) noexcept nogil:
    """The bits that a word holds of a string from `start` on."""
    return min(64 - job.index_bits, (<Keys>job.keys).width - start)


cdef Status pack_part(void* shared, Py_ssize_t part) noexcept nogil:
    """Make the first words of some rows."""
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = job.ends[part]
    cdef uint64_t* words
    cdef int i, n
    while first < job.ends[part + 1]:
        n = min(job.ends[part + 1] - first, BLOCK)
        words = job.words + first
        (<Keys>job.keys).read_bits(words, 0, prefix_width(job, 0), first, NULL, n)
        for i in range(n):
            words[i] = words[i] << job.index_bits | <uint64_t>(first + i)
        first += n
    return OK


cdef void pack_again(
    const Job* job, uint64_t* words, Py_ssize_t n, Py_ssize_t start
) noexcept nogil:
    """Give words the bits from `start` on, in place of their prefixes."""
    cdef uint64_t bits[BLOCK]
    cdef uint64_t index_mask = (1ULL << job.index_bits) - 1
    cdef int i, count
    while n:
        count = min(n, BLOCK)
        for i in range(count):
            words[i] &= index_mask
        (<Keys>job.keys).read_bits(bits, start, prefix_width(job, start), 0, words, count)
        for i in range(count):
            words[i] |= bits[i] << job.index_bits
        words += count
        n -= count


# Through a pointer, so that its block is not on the stack once for each level of `finish`.
cdef void (*repack)(const Job*, uint64_t*, Py_ssize_t, Py_ssize_t) noexcept nogil
repack = pack_again


cdef inline void sort_words(const Job* job, uint64_t* words, Py_ssize_t n) noexcept nogil:
    """Sort distinct words. They are often few, or in order because their rows are equal."""
    cdef Py_ssize_t i = 1
    cdef Py_ssize_t place
    while i < n and words[i - 1] < words[i]:
        i += 1
    if i < n and n > LONGEST_INSERTION:
        job.sort(words, n, NULL)
        return
    for i in range(i, n):
        place = i
        while place and words[place - 1] > words[place]:
            words[place - 1], words[place] = words[place], words[place - 1]
            place -= 1


cdef void finish(const Job* job, uint64_t* words, Py_ssize_t n, Py_ssize_t start) noexcept nogil:
    """Turn words, which hold their strings' bits from `start` on, into indices in order."""
    sort_words(job, words, n)
    cdef Py_ssize_t next_start = start + prefix_width(job, start)
    cdef uint64_t index_mask = (1ULL << job.index_bits) - 1
    cdef uint64_t mark = STARTS_GROUP if job.marks_groups else 0
    cdef uint64_t previous = ~words[0]
    cdef Py_ssize_t first = 0
    cdef Py_ssize_t end, i
    cdef bint is_new
    if next_start == (<Keys>job.keys).width:
        for i in range(n):
            is_new = words[i] ^ previous > index_mask
            previous = words[i]
            words[i] = (previous & index_mask) | mark * is_new
        return
    while first < n:
        end = first + 1
        while end < n and words[end] ^ words[first] <= index_mask:
            end += 1
        if end - first == 1:
            words[first] = (words[first] & index_mask) | mark
        else:
            repack(job, words + first, end - first, next_start)
            finish(job, words + first, end - first, next_start)
        first = end


cdef Status finish_part(void* shared, Py_ssize_t part) noexcept nogil:
    cdef const Job* job = <Job*>shared
    if job.ends[part] < job.ends[part + 1]:
        finish(job, job.words + job.ends[part], job.ends[part + 1] - job.ends[part], 0)
    return OK


cdef Py_ssize_t partition(const Job* job, uint64_t* words, Py_ssize_t n) noexcept nogil:
    """Move about half of the words, with the lower prefixes, to the front. Returns how many."""
    cdef uint64_t sample[SAMPLED_WORDS]
    cdef Py_ssize_t i
    if n == 0:
        return 0
    for i in range(SAMPLED_WORDS):
        sample[i] = words[i * n // SAMPLED_WORDS]
    job.sort(sample, SAMPLED_WORDS, NULL)
    cdef uint64_t pivot = sample[SAMPLED_WORDS // 2] >> job.index_bits << job.index_bits
    cdef Py_ssize_t below = 0
    cdef uint64_t word
    for i in range(n):
        word = words[i]
        words[i] = words[below]
        words[below] = word
        below += word < pivot
    return below


cdef void cut_in_parts(Job* job, int first, int last) noexcept nogil:
    """Partition the words of some parts, so that each part can be finished by itself."""
    if last - first < 2:
        return
    cdef int middle = (first + last) // 2
    cdef Py_ssize_t start = job.ends[first]
    job.ends[middle] = start + partition(job, job.words + start, job.ends[last] - start)
    cut_in_parts(job, first, middle)
    cut_in_parts(job, middle, last)


cdef ndarray order_of(Keys keys, bint marks_groups):
    """Return the rows' indices in order."""
    cdef ndarray order = new_array(keys.length, np.dtype(np.intp))
    cdef Job job
    job.keys = <PyObject*>keys
    job.sort = sorter_of(np.dtype(np.uint64))
    job.words = <uint64_t*>order.data
    job.index_bits = bit_length(keys.length)
    job.marks_groups = marks_groups
    job.parts = 1 << (bit_length(min(keys.threads, MOST_PARTS)) - 1)
    cdef int part
    for part in range(job.parts + 1):
        job.ends[part] = keys.length * part // job.parts
    with nogil:
        run_tasks(pack_part, &job, job.parts, job.parts)
        cut_in_parts(&job, 0, job.parts)
        run_tasks(finish_part, &job, job.parts, job.parts)
    return order


def stable_order(Keys keys not None):
    """Return the indices that sort the rows, with equal ones in their own order."""
    return order_of(keys, False)


def groups_by_order(Keys keys not None, bint wants_inverse):
    """Group equal rows, in rising order.

    Returns the first row of each group, the group of each row or None, and the groups' sizes.
    """
    cdef ndarray order = order_of(keys, True)
    cdef const uint64_t* words = <uint64_t*>order.data
    cdef Py_ssize_t groups = 0
    cdef Py_ssize_t i
    for i in range(keys.length):
        groups += words[i] >> 63
    cdef ndarray firsts = new_array(groups, order.dtype)
    cdef ndarray counts = new_array(groups, order.dtype)
    cdef ndarray inverse = new_array(keys.length if wants_inverse else 0, order.dtype)

    # Backwards, so that a group's first row is written last, and no branch depends on the rows.
    cdef Py_ssize_t group = groups - 1
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t row, is_first
    with nogil:
        for i in reversed(range(keys.length)):
            row = words[i] & ~STARTS_GROUP
            is_first = words[i] >> 63
            count += 1
            (<Py_ssize_t*>firsts.data)[group] = row
            (<Py_ssize_t*>counts.data)[group] = count
            if wants_inverse:
                (<Py_ssize_t*>inverse.data)[row] = group
            group -= is_first
            count &= is_first - 1
    return firsts, inverse if wants_inverse else None, counts
