"""Columns of numbers, read as one string of bits for each row that sorts as the rows do."""

cimport cython
from libc.stdint cimport uint64_t
from numpy cimport ndarray

from pyblasdnn._runtime.operands cimport Kind


cdef enum:
    BLOCK = 512

# One column. An item's code is an unsigned integer in the same order, and its digits are the code
# less the lowest.
cdef struct Key:
    const char* data
    Py_ssize_t stride
    Kind kind
    uint64_t lowest, highest
    int width  # of the digits, in bits


@cython.final
cdef class Keys:
    cdef list columns
    cdef Key* keys
    cdef Py_ssize_t count
    cdef readonly Py_ssize_t length, width
    cdef int threads

    cdef void read_bits(
        self, uint64_t* bits, Py_ssize_t start, int width, Py_ssize_t first, const uint64_t* rows,
        int n,
    ) noexcept nogil


cdef void read_codes(
    uint64_t* codes, const Key* key, Py_ssize_t first, const uint64_t* rows, int n
) noexcept nogil
cdef int bit_length(uint64_t x) noexcept nogil
cdef Key key_of(ndarray column) noexcept
