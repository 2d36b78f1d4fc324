/* Vector types from the compiler's extensions. Meson sets VECTOR_BYTES and LEVEL. */
#ifndef PYBLASDNN_VECTORS_H
#define PYBLASDNN_VECTORS_H

#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define UNROLL _Pragma("GCC unroll 16")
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

/* Where the second half of a long run starts, or 0 for a short one. Working through both halves at once
 * keeps more lines in flight from memory than one stream does. */
INLINE ptrdiff_t second_stream(ptrdiff_t bytes) { return bytes < 32768 ? 0 : bytes / 256 * 128; }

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
