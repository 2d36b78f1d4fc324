"""Which stable sorts and sets are worth an attempt.

NumPy's time for these varies a hundredfold with the data, so each test looks at a few items.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport UINT64_MAX, uint64_t
from numpy cimport ndarray

from pyblasdnn._dropins.interceptor cimport SizeTest, Sizing, keyword_count, size_test
from pyblasdnn._dropins.quick_looks cimport (
    ascii_text, entries_of, is_c_contiguous, is_list_or_tuple, item_bytes, items_in, length_along,
    length_of, rank_of, stride_along, type_number,
)
from pyblasdnn._dropins.sorting.keys cimport Key, read_codes
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport is_aligned_native, kind_of

from pyblasdnn._backends.native.kernels import LEVELS
from pyblasdnn._dropins.hooks.versions import UNIQUE_HASHES
from pyblasdnn._dropins.sorting import tuned

cnp.import_array()

cdef Tuned min_dropin_argsort_items = tuned.min_dropin_argsort_items
cdef Tuned min_dropin_members = tuned.min_dropin_members
cdef Tuned min_dropin_ordered_items = tuned.min_dropin_ordered_items
cdef Tuned min_dropin_sampled_signs = tuned.min_dropin_sampled_signs
cdef Tuned min_dropin_set_items = tuned.min_dropin_set_items

cdef bint sorts_in_vectors = "avx2" in LEVELS
cdef bint unique_hashes = UNIQUE_HASHES
cdef tuple unique_parameters = ("ar", "return_index", "return_inverse", "return_counts", "axis")


cdef enum:
    PAIRS = 32
    NUMPYS_TABLE_FACTOR = 6  # `isin` has a table if the range is below so many times the items

cdef enum UniqueParameter:
    ARRAY, INDEX, INVERSE, COUNTS, AXIS

# The codes of pairs of items that lie a few dozen apart.
cdef struct Sample:
    uint64_t codes[2 * PAIRS]
    uint64_t lowest, highest
    int falls, rises, ties  # among the pairs


cdef inline bint holds_integers(PyObject* x) noexcept:
    return items_in(x) and cnp.PyTypeNum_ISINTEGER(type_number(x)) and rank_of(x)


cdef bint take_sample(Sample* sample, PyObject* x) noexcept:
    """Sample an array of real numbers, along its last axis unless it is in C order."""
    if items_in(x) == 0 or rank_of(x) == 0 or not is_aligned_native(<ndarray>x):
        return False
    if not holds_integers(x) and type_number(x) not in (cnp.NPY_FLOAT, cnp.NPY_DOUBLE):
        return False
    cdef int axis = rank_of(x) - 1
    cdef uint64_t length = length_along(x, axis)
    cdef Key key = Key((<ndarray>x).data, stride_along(x, axis), kind_of(<ndarray>x), 0, 0, 0)
    if is_c_contiguous(x):
        length = items_in(x)
        key.stride = item_bytes(x)
    cdef uint64_t rows[2 * PAIRS]
    cdef uint64_t state = 1
    cdef int i
    for i in range(PAIRS):
        state = state * 6364136223846793005ULL + 1
        rows[2 * i] = (state >> 44) * length >> 20
        rows[2 * i + 1] = min(rows[2 * i] + 16 + (state >> 36) % 32, length - 1)
    read_codes(sample.codes, &key, 0, rows, 2 * PAIRS)

    cdef uint64_t first, second
    sample.lowest = UINT64_MAX
    sample.highest = sample.falls = sample.rises = 0
    for i in range(PAIRS):
        first = sample.codes[2 * i]
        second = sample.codes[2 * i + 1]
        sample.falls += first > second
        sample.rises += first < second
        sample.lowest = min(sample.lowest, first)
        sample.highest = max(sample.highest, first)
    sample.ties = PAIRS - sample.falls - sample.rises
    return True


cdef inline bint is_shuffled(const Sample* sample) noexcept:
    """Whether the items often fall and often rise. If not, NumPy's stable sort finds their runs."""
    return sorts_in_vectors and min(sample.falls, sample.rises) >= min_dropin_sampled_signs.value


cdef bint is_slow_to_merge(PyObject* x) noexcept:
    """Whether NumPy's stable sort is slow on a key. It counts items of 16 bits or less."""
    cdef Sample sample
    if min_dropin_sampled_signs.value == 0:
        return True
    return take_sample(&sample, x) and item_bytes(x) > 2 and is_shuffled(&sample)


cdef bint may_ask_for_stability(PyObject** rest, Py_ssize_t count) noexcept:
    """Whether an argument is True, or names a stable kind of sort."""
    cdef const char* kind
    cdef Py_ssize_t i
    for i in range(count):
        kind = ascii_text(rest[i])
        if <object>rest[i] is True or (kind and kind[0] in b"sm"):
            return True
    return False


cdef bint is_large_argsort(
    const Sizing* _sizing, PyObject* a, PyObject** rest, Py_ssize_t count
) noexcept:
    if items_in(a) < 2:
        return False
    if rank_of(a) > 1:
        return items_in(a) >= min_dropin_argsort_items.value
    if items_in(a) < min_dropin_ordered_items.value:
        return False
    return may_ask_for_stability(rest, count) and is_slow_to_merge(a)


cdef bint is_large_lexsort(
    const Sizing* _sizing, PyObject* keys, PyObject** _rest, Py_ssize_t _count
) noexcept:
    """The keys are in a sequence, or are the rows of a matrix."""
    cdef Py_ssize_t least = max(2, min_dropin_ordered_items.value)
    if items_in(keys):
        return rank_of(keys) == 2 and length_along(keys, 1) >= least and is_slow_to_merge(keys)
    cdef Py_ssize_t i
    if is_list_or_tuple(keys):
        for i in range(length_of(keys)):
            if items_in(entries_of(keys)[i]) >= least and is_slow_to_merge(entries_of(keys)[i]):
                return True
    return False


cdef bint is_given(
    UniqueParameter place, PyObject** args, Py_ssize_t count, PyObject* keywords
) noexcept:
    """Whether an argument of `unique` is there, and is neither False nor None."""
    cdef PyObject* value = args[<int>place] if place < count else <PyObject*>None
    cdef Py_ssize_t i
    for i in range(keyword_count(keywords)):
        if entries_of(keywords)[i] == entries_of(<PyObject*>unique_parameters)[<int>place]:
            value = args[count + i]
    return <object>value is not None and <object>value is not False


cdef bint is_large_unique(
    const Sizing* _sizing, PyObject** args, Py_ssize_t count, PyObject* keywords
) noexcept:
    if count == 0 or items_in(args[0]) < max(2, min_dropin_set_items.value):
        return False
    cdef PyObject* x = args[0]
    if rank_of(x) > 1 and is_given(AXIS, args, count, keywords):
        return True  # NumPy compares rows field by field
    cdef Sample sample
    if not holds_integers(x) or not take_sample(&sample, x):
        return False
    if item_bytes(x) <= 2 or min_dropin_sampled_signs.value == 0:
        return True
    # A sample that is all one value does not show the range.
    cdef bint is_narrow = sample.highest - sample.lowest < <uint64_t>items_in(x)
    is_narrow &= sample.lowest < sample.highest
    if is_given(INDEX, args, count, keywords):
        return is_narrow or is_shuffled(&sample)
    if is_given(INVERSE, args, count, keywords):
        return is_narrow or (is_shuffled(&sample) and sample.ties == 0)
    if unique_hashes and not is_given(COUNTS, args, count, keywords):
        return is_narrow or sorts_in_vectors
    return is_narrow and sample.ties <= 1  # NumPy sorts, which is quick on repeated values


cdef bint is_large_isin(
    const Sizing* _sizing, PyObject* items, PyObject** rest, Py_ssize_t count
) noexcept:
    """NumPy compares with each of a few members, and is quick on items outside their range."""
    if count == 0 or items_in(items) < max(2, min_dropin_set_items.value):
        return False
    cdef Sample sample, members
    if not holds_integers(items) or not holds_integers(rest[0]):
        return False
    if min_dropin_sampled_signs.value == 0:
        return True
    if items_in(rest[0]) < min_dropin_members.value or item_bytes(items) <= 2:
        return False
    if not take_sample(&sample, items) or not take_sample(&members, rest[0]):
        return False
    cdef uint64_t span = members.highest - members.lowest
    if span > <uint64_t>(NUMPYS_TABLE_FACTOR * (items_in(items) + items_in(rest[0]))):
        return True
    cdef int in_range = 0
    cdef int i
    for i in range(2 * PAIRS):
        in_range += sample.codes[i] - members.lowest <= span
    return in_range >= PAIRS


cdef SizeTest unique_size = size_test(NULL, [min_dropin_set_items])
unique_size.sizing.is_large_call = is_large_unique

ARGSORT_SIZE = size_test(is_large_argsort, [min_dropin_argsort_items, min_dropin_ordered_items])
LEXSORT_SIZE = size_test(is_large_lexsort, [min_dropin_ordered_items])
UNIQUE_SIZE = unique_size
ISIN_SIZE = size_test(is_large_isin, [min_dropin_set_items, min_dropin_members])
