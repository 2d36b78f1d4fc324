"""Columns of numbers, read as one string of bits for each row that sorts as the rows do.

Each column gives only the bits that its range needs. So several narrow ones fit in one word, which
can be sorted in vectors, or index a table.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport (
    UINT64_MAX, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.string cimport memset
from numpy cimport ndarray

from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.arrays cimport kind_of
from pyblasdnn._ops.options cimport release_gil_for_search, retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_F64, KIND_I8, KIND_I16, KIND_I32, KIND_I64, KIND_U16, KIND_U32, KIND_U64,
)

from pyblasdnn._dropins.sorting import tuned

cnp.import_array()

cdef Tuned min_dropin_keys_a_team = tuned.min_dropin_keys_a_team


cdef extern from * nogil:
    int __builtin_clzll(uint64_t)

ctypedef fused Integer:
    int8_t
    uint8_t
    int16_t
    uint16_t
    int32_t
    uint32_t
    int64_t
    uint64_t


cdef int bit_length(uint64_t x) noexcept nogil:
    return 64 - __builtin_clzll(x) if x else 0


cdef inline void read_integers(
    uint64_t* codes, const Integer* data, Py_ssize_t stride, const uint64_t* rows, int n
) noexcept nogil:
    """Read integers, with 2^63 added unless they are uint64."""
    cdef uint64_t bias = 0 if Integer is uint64_t else 1ULL << 63
    cdef int i
    if rows:
        for i in range(n):
            codes[i] = <uint64_t>(<Integer*>(<char*>data + <Py_ssize_t>rows[i] * stride))[0] + bias
    else:
        for i in range(n):
            codes[i] = <uint64_t>(<Integer*>(<char*>data + i * stride))[0] + bias


cdef inline void order_floats(uint64_t* codes, int n, int bits, uint64_t infinity) noexcept nogil:
    """Turn the bits of floats into codes. As in NumPy, -0.0 ties with 0.0, and NaNs come last."""
    cdef uint64_t sign = 1ULL << (bits - 1)
    cdef uint64_t magnitude, negative
    cdef int i
    for i in range(n):
        magnitude = codes[i] & (sign - 1)
        negative = -(codes[i] >> (bits - 1) & 1)
        codes[i] = sign + ((magnitude ^ negative) - negative)
        if magnitude > infinity:
            codes[i] = sign + infinity + 1


cdef void read_codes(
    uint64_t* codes, const Key* key, Py_ssize_t first, const uint64_t* rows, int n
) noexcept nogil:
    """Read the codes of these rows, or if that is NULL of n rows from the first."""
    cdef const char* data = key.data + first * key.stride
    if key.kind == KIND_I64:
        read_integers(codes, <int64_t*>data, key.stride, rows, n)
    elif key.kind == KIND_U64 or key.kind == KIND_F64:
        read_integers(codes, <uint64_t*>data, key.stride, rows, n)
    elif key.kind == KIND_I32:
        read_integers(codes, <int32_t*>data, key.stride, rows, n)
    elif key.kind == KIND_U32 or key.kind == KIND_F32:
        read_integers(codes, <uint32_t*>data, key.stride, rows, n)
    elif key.kind == KIND_I16:
        read_integers(codes, <int16_t*>data, key.stride, rows, n)
    elif key.kind == KIND_U16:
        read_integers(codes, <uint16_t*>data, key.stride, rows, n)
    elif key.kind == KIND_I8:
        read_integers(codes, <int8_t*>data, key.stride, rows, n)
    else:
        read_integers(codes, <uint8_t*>data, key.stride, rows, n)
    if key.kind == KIND_F64:
        order_floats(codes, n, 64, 0x7FF0000000000000ULL)
    elif key.kind == KIND_F32:
        order_floats(codes, n, 32, 0x7F800000ULL)


cdef Key key_of(ndarray column) noexcept:
    """The key of a vector, with a range that is still empty."""
    return Key(column.data, column.strides[0], kind_of(column), UINT64_MAX, 0, 0)


cdef void widen_range(Key* key, Py_ssize_t first, int n) noexcept nogil:
    """Make a key's range cover n more rows."""
    cdef uint64_t codes[BLOCK]
    cdef uint64_t lowest = key.lowest
    cdef uint64_t highest = key.highest
    cdef int i
    read_codes(codes, key, first, NULL, n)
    for i in range(n):
        lowest = min(lowest, codes[i])
        highest = max(highest, codes[i])
    key.lowest = lowest
    key.highest = highest
    key.width = bit_length(highest - lowest)


@cython.final
cdef class Keys:
    """Vectors of one length, the first of which counts most. `width` is the bits of a row's string.

    They hold integers, float32 or float64.
    """

    def __cinit__(self, columns):
        self.columns = list(columns)
        self.count = len(self.columns)
        self.length = len(self.columns[0])
        self.threads = threads_for(self.length, min_dropin_keys_a_team.value)
        self.keys = <Key*>PyMem_Malloc(self.count * sizeof(Key))
        if self.keys == NULL:
            raise MemoryError
        cdef Py_ssize_t k
        for k in range(self.count):
            self.keys[k] = key_of(self.columns[k])

        # Block by block, since the columns may be those of one matrix.
        cdef Py_ssize_t first = 0
        state = release_gil_for_search(8.0 * self.length * self.count)
        while first < self.length:
            for k in range(self.count):
                widen_range(&self.keys[k], first, min(self.length - first, BLOCK))
            first += BLOCK
        retake_gil(state)
        for k in range(self.count):
            self.width += self.keys[k].width

    def __dealloc__(self):
        PyMem_Free(self.keys)

    cdef void read_bits(
        self, uint64_t* bits, Py_ssize_t start, int width, Py_ssize_t first, const uint64_t* rows,
        int n,
    ) noexcept nogil:
        """Read `width` bits from `start` on in the strings of some rows, as for `read_codes`.

        Even if another thread changes a column, they are below 2^width.
        """
        cdef uint64_t codes[BLOCK]
        cdef const Key* key
        cdef Py_ssize_t key_end = 0
        cdef Py_ssize_t k, count
        cdef uint64_t lowest, mask
        cdef int dropped, i
        memset(bits, 0, n * sizeof(uint64_t))
        for k in range(self.count):
            key = &self.keys[k]
            key_end += key.width
            count = min(key_end, start + width) - max(key_end - key.width, start)
            if count <= 0:
                continue
            dropped = max(0, key_end - (start + width))
            lowest = key.lowest
            mask = UINT64_MAX >> (64 - count)
            read_codes(codes, key, first, rows, n)
            for i in range(n):
                bits[i] = bits[i] << count | ((codes[i] - lowest) >> dropped & mask)
            if dropped:
                break
