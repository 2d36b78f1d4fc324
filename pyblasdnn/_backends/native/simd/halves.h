/* float16 and bfloat16, to and from float32. Narrowing rounds to nearest, ties to even. */
#ifndef PYBLASDNN_HALVES_H
#define PYBLASDNN_HALVES_H

#include <fenv.h>

#include "vectors.h"

typedef union { float value; uint32_t bits; } Float;

INLINE float widen_bf16(uint16_t half) { return (Float){.bits = (uint32_t)half << 16}.value; }

INLINE uint16_t narrow_bf16(float value)
{
    const uint32_t bits = (Float){value}.bits;
    const int is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE float widen_f16(uint16_t half)
{
#ifdef __F16C__
    return _cvtsh_ss(half);
#else
    const uint32_t size = half & 0x7fff, rebias = size >= 0x7c00 ? 0x70000000 : 0x38000000;
    Float wide = size < 0x400 ? (Float){size * 0x1p-24f} : (Float){.bits = (size << 13) + rebias};
    wide.bits |= (uint32_t)(half & 0x8000) << 16;
    return wide.value;
#endif
}

INLINE uint16_t narrow_f16(float value)
{
#ifdef __F16C__
    return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT);
#else
    const uint32_t bits = (Float){value}.bits, size = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
    if (size > 0x7f800000) return sign | 0x7e00 | (size >> 13 & 0x3ff);
    if (size >= 0x477ff000) {
        if (size != 0x7f800000) feraiseexcept(FE_OVERFLOW);
        return sign | 0x7c00;
    }
    /* Adding 0.5 leaves exactly a subnormal's precision. */
    if (size < 0x38800000) return sign | ((Float){__builtin_fabsf(value) + 0.5f}.bits - 0x3f000000);
    return sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
#endif
}

INLINE floats load_bf16(const uint16_t *from)
{
#if defined __AVX512F__
    return (floats)((words)_mm512_cvtepu16_epi32(*(const __m256i_u *)from) << 16);
#elif defined __AVX2__ && VECTOR_BYTES == 32
    return (floats)((words)_mm256_cvtepu16_epi32(*(const __m128i_u *)from) << 16);
#else
    typedef uint16_t halves VECTOR(VECTOR_BYTES / 2);
    return (floats)(__builtin_convertvector(*(const halves *)from, words) << 16);
#endif
}

INLINE floats load_f16(const uint16_t *from)
{
#if defined __AVX512F__
    return (floats)_mm512_cvtph_ps(*(const __m256i_u *)from);
#elif defined __F16C__ && VECTOR_BYTES == 32
    return (floats)_mm256_cvtph_ps(*(const __m128i_u *)from);
#else
    floats wide = {0};
    for (int i = 0; i < FLOAT_LANES; i++) wide[i] = widen_f16(from[i]);
    return wide;
#endif
}

INLINE void store_bf16(uint16_t *to, floats x)
{
    typedef uint16_t halves VECTOR(VECTOR_BYTES / 2);
    const words bits = (words)x, is_nan = (words)(x != x);
    const words rounded = (is_nan & (bits | 0x400000)) | (~is_nan & (bits + 0x7fff + (bits >> 16 & 1)));
    *(halves *)to = __builtin_convertvector(rounded >> 16, halves);
}

INLINE void store_f16(uint16_t *to, floats x)
{
#if defined __AVX512F__
    *(__m256i_u *)to = _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
#elif defined __F16C__ && VECTOR_BYTES == 32
    *(__m128i_u *)to = _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
#else
    for (int i = 0; i < FLOAT_LANES; i++) to[i] = narrow_f16(x[i]);
#endif
}

#endif
