/* Vector types from the compiler's extensions. Meson sets VECTOR_BYTES, REGISTERS and LEVEL. */
#ifndef PYBLASDNN_VECTORS_H
#define PYBLASDNN_VECTORS_H

#include "kernels.h"
#include "pch/system_headers.h"

#ifdef __SANITIZE_ADDRESS__
/* Instrumenting every unrolled copy of a tile takes hours. One general copy touches the same addresses. */
#define INLINE static __attribute__((noinline, unused))
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#endif
#define NOINLINE __attribute__((noinline))
#define PASTE_(a, b) a##_##b
#define PASTE(a, b) PASTE_(a, b)
/* For switches that turn a run-time number into a constant. */
#define ONE_TO_FOUR(CASE) CASE(1) CASE(2) CASE(3) CASE(4)
#define ONE_TO_SIX(CASE) ONE_TO_FOUR(CASE) CASE(5) CASE(6)
#define ONE_TO_EIGHT(CASE) ONE_TO_SIX(CASE) CASE(7) CASE(8)
#define INSTALL(file) void PASTE(PASTE(install, file), LEVEL)(Kernels * table)

/* Unaligned and free to alias, so a load or a store is a plain dereference. */
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))

/* A vector is one x86 register, so inline assembly can name it. */
#if defined __AVX512F__ || (defined __AVX2__ && VECTOR_BYTES == 32)
#define NATIVE_WIDTH
#endif

typedef float floats VECTOR(VECTOR_BYTES);
typedef int32_t ints VECTOR(VECTOR_BYTES);
typedef uint32_t words VECTOR(VECTOR_BYTES);
enum { FLOAT_LANES = VECTOR_BYTES / 4, CACHE_LINE = 64 };

INLINE ptrdiff_t least(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }
INLINE ptrdiff_t greatest(ptrdiff_t a, ptrdiff_t b) { return a > b ? a : b; }
INLINE ptrdiff_t ceil_div(ptrdiff_t a, ptrdiff_t b) { return (a + b - 1) / b; }

INLINE void *item_at(Matrix x, ptrdiff_t index, ptrdiff_t i, ptrdiff_t j)
{
    return x.data + index * x.stack_stride + i * x.row_stride + j * x.col_stride;
}

/* The first `bytes` of a vector, a multiple of 4 unless the kind is narrower. The other lanes come from `padding`. */
INLINE words load_part(const void *from, ptrdiff_t bytes, words padding)
{
#if defined __SANITIZE_ADDRESS__ /* which does not see masked accesses */
    memcpy(&padding, from, bytes);
    return padding;
#elif defined __AVX512F__
    return (words)_mm512_mask_loadu_epi8((__m512i)padding, ~UINT64_C(0) >> (64 - bytes), from);
#else
#ifdef NATIVE_WIDTH
    const ints wanted = (ints){0, 4, 8, 12, 16, 20, 24, 28} < (int32_t)bytes;
    if (bytes % 4 == 0) return (words)_mm256_maskload_epi32(from, (__m256i)wanted) | (padding & ~(words)wanted);
#endif
    memcpy(&padding, from, bytes);
    return padding;
#endif
}

INLINE void store_part(void *to, ptrdiff_t bytes, words value)
{
#if defined __AVX512F__ && !defined __SANITIZE_ADDRESS__
    _mm512_mask_storeu_epi8(to, ~UINT64_C(0) >> (64 - bytes), (__m512i)value);
#else
    /* In pieces, since a masked store is slow on Zen. */
    const char *from = (const char *)&value;
    UNROLL for (int piece = VECTOR_BYTES; piece; piece /= 2)
        if (bytes & piece) memcpy(to, from, piece), to = (char *)to + piece, from += piece;
#endif
}

INLINE int any_lane(words x)
{
#if defined __AVX512F__
    return _mm512_test_epi32_mask((__m512i)x, (__m512i)x) != 0;
#elif defined NATIVE_WIDTH
    return !_mm256_testz_si256((__m256i)x, (__m256i)x);
#else
    uint32_t any = 0;
    UNROLL for (int i = 0; i < FLOAT_LANES; i++) any |= x[i];
    return any != 0;
#endif
}

/* Runs the statements for `lanes` items at `at`: whole vectors, then what is left. */
#define FOR_VECTORS(width, n, ...)                                                       \
    {                                                                                    \
        ptrdiff_t at = 0;                                                                \
        for (const int lanes = (width); at + lanes <= (n); at += lanes) { __VA_ARGS__; } \
        const int lanes = (n) - at;                                                      \
        if (lanes) { __VA_ARGS__; }                                                      \
    }

/* Where the second half of a long run starts, or 0 for a short one. Working through both halves at once
 * keeps more lines in flight from memory than one stream does. They lie half a page out of step, since a load waits
 * for a store at the same place in another page. */
INLINE ptrdiff_t second_stream(ptrdiff_t bytes) { return bytes < 32768 ? 0 : (bytes / 2 - 2048) / 4096 * 4096 + 2048; }

/* Defines `type name(vector)`, the sum of a vector's lanes, by halving. */
#define DEFINE_LANE_SUM(name, type, vector)                                      \
    INLINE type name(vector whole)                                               \
    {                                                                            \
        typedef type quarter VECTOR(16);                                         \
        union { vector whole; quarter part[VECTOR_BYTES / 16]; } v = {whole};    \
        UNROLL for (int half = VECTOR_BYTES / 32; half; half /= 2)               \
            UNROLL for (int i = 0; i < half; i++) v.part[i] += v.part[i + half]; \
        const quarter q = v.part[0];                                             \
        enum { N = 16 / sizeof(type) };                                          \
        return N == 2 ? q[0] + q[1] : (q[0] + q[N - 2]) + (q[1] + q[N - 1]);     \
    }

#endif
