# Reads and writes the state behind a Generator or a RandomState.
#
# NumPy's own `state` property takes longer than thousands of draws, and its lock cannot be held
# around it in every version. So we go to the structs, after checking that they are as we think.
#
# Part of attempts.pyx.

cimport cython
from cpython.object cimport Py_TYPE, PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint32_t, uint64_t

import sys

from pyblasdnn._backends.native.random cimport TWISTER_WORDS, Stream, Twister, uint128


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void* state

# Matches numpy/random/src/pcg64/pcg64.h:pcg64_next32
cdef struct Pcg64:
    uint64_t* words  # two of the state, and two of the increment
    int is_half_waiting
    uint32_t half

# What a RandomState adds to its bit generator: the second value of a pair of normal draws.
cdef struct Spare:
    bitgen_t* bits
    int is_waiting
    double value

# How a RandomState starts.
cdef struct LegacyObject:
    PyObject header
    void* methods
    PyObject* bit_generator
    bitgen_t bits
    Spare spare

cdef dict modules = sys.modules
# Which of a number's two words is the upper, or -1 until we have looked.
cdef int upper_word = -1


cdef int find_upper_word(pcg64_class) except -1:
    """Look at a new PCG64. A compiler without 128-bit integers, as MSVC, puts the upper first."""
    sample = pcg64_class(0)
    cdef Pcg64* fields = <Pcg64*>bits_of(sample).state
    return fields.words[0] != sample.state["state"]["state"] >> 64


cdef inline uint128 read_number(const uint64_t* words) noexcept:
    return <uint128>words[upper_word] << 64 | words[1 - upper_word]


cdef inline void write_number(uint64_t* words, uint128 number) noexcept:
    words[upper_word] = <uint64_t>(number >> 64)
    words[1 - upper_word] = <uint64_t>number


cdef bitgen_t* bits_of(bit_generator) except NULL:
    return <bitgen_t*>PyCapsule_GetPointer(bit_generator.capsule, "BitGenerator")


@cython.final
@cython.internal
cdef class Source:
    """A PCG64 or an MT19937. `read` and `write` need its lock."""

    cdef object bit_generator, lock
    cdef Pcg64* pcg64  # one of these two is NULL
    cdef Twister* twister
    cdef Spare* spare  # of a RandomState

    cdef bint read(self, Stream* stream) noexcept:
        """Start a stream at its state. False if a program has set one that is out of range."""
        stream.twister = self.twister
        if self.twister:
            return 0 <= self.twister.position <= TWISTER_WORDS
        stream.state = read_number(self.pcg64.words)
        stream.increment = read_number(self.pcg64.words + 2)
        stream.is_half_waiting = self.pcg64.is_half_waiting
        stream.half = self.pcg64.half
        return True

    cdef void write(self, const Stream* stream) noexcept:
        """Move it to where the stream has got."""
        if self.pcg64:
            write_number(self.pcg64.words, stream.state)
            self.pcg64.is_half_waiting = stream.is_half_waiting
            self.pcg64.half = stream.half


cdef object class_named(module, name):
    """One of numpy.random's classes. We never import it."""
    return getattr(modules.get(module), name, None)


cdef Source source_of(owner, bint is_legacy):
    """The source of a Generator, or of a RandomState. None for one that we do not know."""
    global upper_word
    if is_legacy:
        owner_class = class_named("numpy.random.mtrand", "RandomState")
    else:
        owner_class = class_named("numpy.random._generator", "Generator")
    if owner_class not in type(owner).__mro__:
        return None
    cdef Source source = Source.__new__(Source)
    source.bit_generator = owner_class._bit_generator.__get__(owner)
    cdef bint is_pcg64 = type(source.bit_generator) is class_named("numpy.random._pcg64", "PCG64")
    if not is_pcg64:
        if type(source.bit_generator) is not class_named("numpy.random._mt19937", "MT19937"):
            return None
    source.lock = source.bit_generator.lock
    cdef bitgen_t* bits = bits_of(source.bit_generator)
    if is_pcg64:
        if upper_word < 0:
            upper_word = find_upper_word(type(source.bit_generator))
        source.pcg64 = <Pcg64*>bits.state
    else:
        source.twister = <Twister*>bits.state
    if is_legacy:
        source.spare = spare_of(owner, bits)
        if source.spare == NULL:
            return None
    return source


cdef Spare* spare_of(random_state, const bitgen_t* bits) noexcept:
    """Where a RandomState keeps its spare value, or NULL if it is laid out in another way."""
    cdef LegacyObject* fields = <LegacyObject*><PyObject*>random_state
    if Py_TYPE(random_state).tp_basicsize < <Py_ssize_t>sizeof(LegacyObject):
        return NULL
    if fields.bits.state != bits.state or fields.spare.bits != &fields.bits:
        return NULL
    return &fields.spare
