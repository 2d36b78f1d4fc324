// Blocks of random bits from PCG64 and MT19937. A word has 64 bits, and a half has 32.
//
// Matches numpy/random/src/pcg64/pcg64.h:pcg64_next32
// Matches numpy/random/src/mt19937/mt19937.c:mt19937_gen
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

using uint128 = unsigned __int128;

// The most words, halves or doubles that are asked for at once.
constexpr int BLOCK = 512;

// ---- PCG64: state = state a + increment, and a word is its halves' xor, turned by its top 6 bits.

constexpr uint128 PCG_MULTIPLIER = uint128(0x2360ed051fc65da4) << 64 | 0x4385df649fccf645;

// Some steps of the generator, which together are again a multiply and an add.
struct Leap {
    uint128 multiplier, increment;

    uint128 operator()(uint128 state) const { return state * multiplier + increment; }

    Leap doubled() const { return {multiplier * multiplier, (*this)(increment)}; }
};

INLINE uint64_t word_of(uint128 state)
{
    const uint64_t folded = uint64_t(state >> 64) ^ uint64_t(state);
    const unsigned turn = state >> 122;
    return folded >> turn | folded << (-turn & 63);
}

#ifdef NATIVE_WIDTH

using Longs = Vector<uint64_t>;

// The whole product of the lower halves of a and b, in each lane.
INLINE Longs times(Longs a, Longs b)
{
#ifdef __AVX512F__
    return (Longs)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#else
    return (Longs)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#endif
}

// A number of 128 bits in each lane. Its first two digits of 32 bits are each in a lower half.
struct Digits {
    Longs first, second, upper;

    template <class Number> static INLINED Digits of(Number number)
    {
        return {vector_of<Longs>([&](int lane) { return uint64_t(uint32_t(number(lane))); }),
                vector_of<Longs>([&](int lane) { return uint64_t(number(lane)) >> 32; }),
                vector_of<Longs>([&](int lane) { return uint64_t(number(lane) >> 64); })};
    }

    INLINED Longs lower() const { return second << 32 | (first & UINT32_MAX); }

    INLINED Longs words() const
    {
        const Longs folded = upper ^ lower();
        const Longs turn = upper >> 58;
        return folded >> turn | folded << (-turn & 63);
    }

    // This number times m, plus c, by long multiplication.
    INLINED Digits leap(const Digits &m, const Digits &c) const
    {
        const Longs lowest = times(first, m.first) + c.first;
        const Longs partial = times(second, m.first) + c.second + (lowest >> 32);
        const Longs middle = times(first, m.second) + (partial & UINT32_MAX);
        const Longs third = times(second, m.second) + times(first, m.upper) + times(upper, m.first);
        const Longs fourth = times(first, m.upper >> 32) + times(second, m.upper) +
                             times(upper, m.second) + times(upper >> 32, m.first);
        const Longs carries = (partial >> 32) + (middle >> 32);
        return {lowest, middle, third + c.upper + (fourth << 32) + carries};
    }
};

// Makes the whole vectors among n words, with a state in each lane. Returns how many words that is.
NOINLINE ptrdiff_t pcg_vectors(char *words, ptrdiff_t n, Stream &stream)
{
    constexpr int WIDTH = LANES<uint64_t>;
    Leap leap = {PCG_MULTIPLIER, stream.increment};
    uint128 starts[WIDTH];
    for (uint128 &start : starts) {
        start = stream.state = leap(stream.state);
    }
    for (int steps = 1; steps < WIDTH; steps *= 2) {
        leap = leap.doubled();
    }
    const Digits multiplier = Digits::of([&](int) { return leap.multiplier; });
    const Digits increment = Digits::of([&](int) { return leap.increment; });
    Digits states = Digits::of([&](int lane) { return starts[lane]; });
    store(words, states.words());
    for (ptrdiff_t vector = 1; vector < n / WIDTH; vector++) {
        states = states.leap(multiplier, increment);
        store(words + vector * VECTOR_BYTES, states.words());
    }
    stream.state = uint128(states.upper[WIDTH - 1]) << 64 | states.lower()[WIDTH - 1];
    return n - n % WIDTH;
}

#endif

NOINLINE void pcg_words(void *target, ptrdiff_t n, Stream &stream)
{
    char *words = static_cast<char *>(target);
#ifdef NATIVE_WIDTH
    if (n >= 32) {
        const ptrdiff_t made = pcg_vectors(words, n, stream);
        words += 8 * made;
        n -= made;
    }
#endif
    // Two chains of states, so that one's multiplies run while the other's wait.
    const Leap one = {PCG_MULTIPLIER, stream.increment};
    const Leap two = one.doubled();
    uint128 odd = one(stream.state);
    uint128 even = stream.state;
    for (; n >= 2; n -= 2, words += 16) {
        store(words, word_of(odd));
        odd = two(odd);
        even = two(even);
        store(words + 8, word_of(even));
    }
    if (n) {
        store(words, word_of(odd));
    }
    stream.state = n ? odd : even;
}

// The lower half of a word goes first.
NOINLINE void pcg_halves(uint32_t *halves, ptrdiff_t n, Stream &stream)
{
    if (n && stream.is_half_waiting) {
        stream.is_half_waiting = false;
        *halves++ = stream.half;
        n--;
    }
    pcg_words(halves, n / 2, stream);
    if (n % 2) {
        uint32_t last[2];
        pcg_words(last, 1, stream);
        halves[n - 1] = last[0];
        stream.half = last[1];
        stream.is_half_waiting = true;
    } else if (n) {
        stream.half = halves[n - 1];
    }
}

NOINLINE void skip_words(Stream &stream, uint64_t n)
{
    for (Leap leap = {PCG_MULTIPLIER, stream.increment}; n; n /= 2, leap = leap.doubled()) {
        if (n % 2) {
            stream.state = leap(stream.state);
        }
    }
}

NOINLINE void skip_halves(Stream &stream, uint64_t n)
{
    // The last few are really made, since they set the waiting half.
    uint32_t last[4];
    const uint64_t words = n > 2 ? (n - 2) / 2 : 0;
    skip_words(stream, words);
    pcg_halves(last, n - 2 * words, stream);
}

// ---- MT19937: x[i + 624] = x[i + 397] ^ twist(the top bit of x[i], and the rest of x[i + 1]).

INLINE uint32_t twisted(uint32_t own, uint32_t next, uint32_t far)
{
    const uint32_t joined = (own & 0x80000000) | (next & 0x7fffffff);
    return far ^ joined >> 1 ^ (-(next & 1) & 0x9908b0df);
}

INLINE uint32_t tempered(uint32_t x)
{
    x ^= x >> 11;
    x ^= x << 7 & 0x9d2c5680;
    x ^= x << 15 & 0xefc60000;
    return x ^ x >> 18;
}

NOINLINE void renew(Twister &twister)
{
    constexpr int FAR = 397;
    constexpr int LAST = TWISTER_WORDS - 1;
    uint32_t *key = twister.key;
    for (int i = 0; i < TWISTER_WORDS - FAR; i++) {
        key[i] = twisted(key[i], key[i + 1], key[i + FAR]);
    }
    for (int i = TWISTER_WORDS - FAR; i < LAST; i++) {
        key[i] = twisted(key[i], key[i + 1], key[i + FAR - TWISTER_WORDS]);
    }
    key[LAST] = twisted(key[LAST], key[0], key[FAR - 1]);
    twister.position = 0;
}

NOINLINE void twister_halves(uint32_t *__restrict halves, ptrdiff_t n, Twister &twister)
{
    while (n) {
        if (twister.position == TWISTER_WORDS) {
            renew(twister);
        }
        const ptrdiff_t count = least(n, TWISTER_WORDS - twister.position);
        const uint32_t *key = twister.key + twister.position;
        for (ptrdiff_t i = 0; i < count; i++) {
            halves[i] = tempered(key[i]);
        }
        twister.position += count;
        halves += count;
        n -= count;
    }
}

// ---- Either

INLINE void take_bits(uint32_t *halves, ptrdiff_t n, Stream &stream)
{
    if (stream.twister) {
        twister_halves(halves, n, *stream.twister);
    } else {
        pcg_halves(halves, n, stream);
    }
}

NOINLINE void take_bits(uint64_t *words, ptrdiff_t n, Stream &stream)
{
    if (!stream.twister) {
        return pcg_words(words, n, stream);
    }
    uint32_t halves[2 * BLOCK];
    twister_halves(halves, 2 * n, *stream.twister);
    for (ptrdiff_t i = 0; i < n; i++) {
        words[i] = uint64_t(halves[2 * i]) << 32 | halves[2 * i + 1];
    }
}

// (high 2^26 + low) / 2^53, for parts of 27 and 26 bits. Each is put in the fraction of a power of
// two, since AVX2 cannot convert an integer of 64 bits.
INLINE double fraction_of(uint64_t high, uint64_t low)
{
    const double coarse = bit_cast<double>(high | bit_cast<uint64_t>(0x1p25)) - (0x1p25 + 0.5);
    return coarse + bit_cast<double>(low | bit_cast<uint64_t>(0.5));
}

// Doubles from 0 to below 1: the top 53 bits of a word, or the top 27 and 26 of two halves.
NOINLINE void take_fractions(double *fractions, ptrdiff_t n, Stream &stream)
{
    uint32_t halves[2 * BLOCK];
    if (stream.twister) {
        twister_halves(halves, 2 * n, *stream.twister);
        for (ptrdiff_t i = 0; i < n; i++) {
            const uint64_t pair = load<uint64_t>(halves + 2 * i);
            fractions[i] = fraction_of(pair << 32 >> 37, pair >> 38);
        }
        return;
    }
    uint64_t words[BLOCK];
    pcg_words(words, n, stream);
    for (ptrdiff_t i = 0; i < n; i++) {
        fractions[i] = fraction_of(words[i] >> 37, words[i] << 27 >> 38);
    }
}

} // namespace LEVEL
