/* What a product multiplies: REAL numbers or, with PAIRS, two int16 in the bits of each float.
 * Pairs do twice the work of a float in two instructions, exactly, on CPUs that lack VNNI. */
#include "halves.h"

typedef REAL reals VECTOR(VECTOR_BYTES);

/* In place, whereas GCC renames the sums at each step of an unrolled loop, and spills them. */
#if defined PAIRS
#define MULTIPLY_ADD(sum, x, y) \
    __asm__ volatile("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+v"(sum), "=v"((reals){0}) : "v"(x), "v"(y))
#elif REAL_BYTES == 4
#define MULTIPLY_ADD(sum, x, y) __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y))
#else
#define MULTIPLY_ADD(sum, x, y) __asm__ volatile("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y))
#endif

/* Keeps a product from being fused into a later sum, which GCC would do in some tiles and not in others. */
#if defined PAIRS || (defined __x86_64__ && !defined __FMA__)
#define KEEP_ROUNDED(x) /* never scaled, or never fused */
#elif defined NATIVE_WIDTH && !defined __clang__ /* which has no register for a vector of 8 bytes */
#define KEEP_ROUNDED(x) __asm__("" : "+v"(x))
#else
#define KEEP_ROUNDED(x) ({ __typeof__(x) kept = (x); __asm__("" : "+m"(kept)); (x) = kept; })
#endif

#ifdef PAIRS
typedef int32_t pair __attribute__((may_alias));
#define BROADCAST(from) (reals)(*(const pair *)(from) - (ints){0})
#else
#define BROADCAST(from) (*(const REAL *)(from) - (reals){0})
#endif

/* The kinds of b that a tile can widen as it packs. */
#if defined PAIRS
#define PACKED_KINDS(CASE) CASE(KIND_I16)
#elif REAL_BYTES == 4
#define PACKED_KINDS(CASE) CASE(KIND_F32) CASE(KIND_BF16) CASE(KIND_F16)
#else
#define PACKED_KINDS(CASE) CASE(KIND_F64)
#endif

/* KIND_I16 stands for a pair of int8. */
INLINE void widen_item(const Kind kind, char *to, const char *from)
{
    if (kind == KIND_I16) memcpy(to, (int16_t[]){(int8_t)from[0], (int8_t)from[1]}, 4);
    else if (kind == KIND_BF16) *(float *)to = widen_bf16(*(const uint16_t *)from);
    else if (kind == KIND_F16) *(float *)to = widen_f16(*(const uint16_t *)from);
    else memcpy(to, from, REAL_BYTES);
}

INLINE reals widen_vector(const Kind kind, const char *from)
{
    typedef int8_t bytes VECTOR(VECTOR_BYTES / 2);
    if (kind == KIND_BF16) return (reals)load_bf16((const uint16_t *)from);
    if (kind == KIND_F16) return (reals)load_f16((const uint16_t *)from);
    if (kind != KIND_I16) return *(const reals *)from;
#if defined __AVX512F__
    return (reals)_mm512_cvtepi8_epi16((__m256i)*(const bytes *)from);
#elif defined NATIVE_WIDTH
    return (reals)_mm256_cvtepi8_epi16((__m128i)*(const bytes *)from);
#else
    typedef int16_t shorts VECTOR(VECTOR_BYTES);
    return (reals)__builtin_convertvector(*(const bytes *)from, shorts);
#endif
}
