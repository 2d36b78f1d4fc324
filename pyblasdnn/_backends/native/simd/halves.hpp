// float16 and bfloat16, to and from float32. Narrowing rounds to nearest, with ties to even.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

enum class Float16 : uint16_t {};
enum class BFloat16 : uint16_t {};

template <class T>
constexpr bool IS_HALF = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

// The type in which items of type T are computed.
template <class T> using Widened = std::conditional_t<IS_HALF<T>, float, T>;

// As many halves as a vector has floats.
using Halves = Vector<uint16_t, VECTOR_BYTES / 2>;

// Bits of a float32.
constexpr uint32_t ALL_BUT_SIGN = 0x7fffffff;
constexpr uint32_t FLOAT_INFINITY = 0x7f800000;
constexpr uint32_t QUIET_BIT = 0x400000;

// ---- One item

// Any type but a half is its own wide form.
template <class T> INLINE T widen(T x)
{
    return x;
}

INLINE float widen(BFloat16 x)
{
    return bit_cast<float>(uint32_t(x) << 16);
}

INLINE float widen(Float16 x)
{
    const uint32_t half = uint32_t(x);
#ifdef __F16C__
    return _cvtsh_ss(half);
#else
    const uint32_t sign = (half & 0x8000) << 16;
    const uint32_t size = half & 0x7fff;
    if (size < 0x400) { // subnormal
        return bit_cast<float>(sign | bit_cast<uint32_t>(size * 0x1p-24f));
    }
    const bool is_finite = size < 0x7c00;
    const uint32_t rebias = is_finite ? 0x38000000 : 0x70000000;
    return bit_cast<float>(sign | ((size << 13) + rebias));
#endif
}

// A float32's bits, with the upper 16 rounded. It takes one word or a vector of them.
template <class Bits> INLINE Bits round_upper_half(Bits bits)
{
    return bits + 0x7fff + (bits >> 16 & 1);
}

INLINE BFloat16 to_bfloat16(float x)
{
    const uint32_t bits = bit_cast<uint32_t>(x);
    const bool is_nan = (bits & ALL_BUT_SIGN) > FLOAT_INFINITY;
    return BFloat16((is_nan ? bits | QUIET_BIT : round_upper_half(bits)) >> 16);
}

INLINE Float16 to_float16(float x)
{
#ifdef __F16C__
    return Float16(_cvtss_sh(x, _MM_FROUND_TO_NEAREST_INT));
#else
    constexpr uint32_t OVERFLOWS = 0x477ff000;       // 65520
    constexpr uint32_t SMALLEST_NORMAL = 0x38800000; // 2^-14
    const uint32_t bits = bit_cast<uint32_t>(x);
    const uint32_t size = bits & ALL_BUT_SIGN;
    const uint32_t sign = bits >> 16 & 0x8000;
    if (size > FLOAT_INFINITY) {
        return Float16(sign | 0x7e00 | (size >> 13 & 0x3ff));
    }
    if (size >= OVERFLOWS) {
        if (size != FLOAT_INFINITY) {
            raise_flags(FLAG_OVERFLOW);
        }
        return Float16(sign | 0x7c00);
    }
    if (size < SMALLEST_NORMAL) {
        // Adding 0.5 leaves exactly a subnormal's precision.
        const uint32_t shifted = bit_cast<uint32_t>(__builtin_fabsf(x) + 0.5f);
        return Float16(sign | (shifted - bit_cast<uint32_t>(0.5f)));
    }
    const uint32_t rebiased = size - 0x38000000;
    return Float16(sign | (rebiased + 0xfff + (size >> 13 & 1)) >> 13);
#endif
}

// ---- A vector

template <class T> INLINE Vector<T> load_widened(const T *from)
{
    return load<Vector<T>>(from);
}

INLINE Floats load_widened(const BFloat16 *from)
{
#if defined __AVX512F__
    const Words wide = (Words)_mm512_cvtepu16_epi32(load<__m256i>(from));
#elif defined NATIVE_WIDTH
    const Words wide = (Words)_mm256_cvtepu16_epi32(load<__m128i>(from));
#else
    const Words wide = __builtin_convertvector(load<Halves>(from), Words);
#endif
    return (Floats)(wide << 16);
}

INLINE Floats load_widened(const Float16 *from)
{
#if defined __AVX512F__
    return _mm512_cvtph_ps(load<__m256i>(from));
#elif defined NATIVE_WIDTH
    return _mm256_cvtph_ps(load<__m128i>(from));
#else
    Floats wide = {};
    for (int lane = 0; lane < LANES<float>; lane++) {
        wide[lane] = widen(load<Float16>(from + lane));
    }
    return wide;
#endif
}

INLINE void store_narrowed(BFloat16 *to, Floats x)
{
    const Words bits = (Words)x;
    const Words rounded = choose(x != x, bits | QUIET_BIT, round_upper_half(bits));
    store(to, __builtin_convertvector(rounded >> 16, Halves));
}

INLINE void store_narrowed(Float16 *to, Floats x)
{
#if defined __AVX512F__
    store(to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
#elif defined NATIVE_WIDTH
    store(to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
#else
    for (int lane = 0; lane < LANES<float>; lane++) {
        store(to + lane, to_float16(x[lane]));
    }
#endif
}

} // namespace LEVEL
