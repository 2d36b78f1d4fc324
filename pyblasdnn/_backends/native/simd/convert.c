/* Conversions of contiguous runs. They give the bits that NumPy does, or raise a floating-point flag. */
#include "halves.h"

#define AS_IS(x) (x)
#define TRUTH(x) ((x) != 0)
#define BYTE_TRUTH(x) (uint8_t)((x) > 1 ? 1 : (x)) /* a minimum, which widens faster than a mask */

#if defined __AVX2__ && !defined __AVX512DQ__
/* AVX2 converts only 32-bit integers. Both halves are exact, so their sum rounds once. */
INLINE double from_halves(int64_t x) { return (int32_t)(x >> 32) * 0x1p32 + (uint32_t)x; }
#define AS_DOUBLE(x) _Generic((x), int64_t: from_halves(x), default: (x))
#else
#define AS_DOUBLE AS_IS
#endif

#define DEFINE(from, from_type, READ, to, to_type)                                                       \
    static void from##_to_##to(void *restrict target, const void *restrict source, ptrdiff_t n)          \
    {                                                                                                    \
        for (ptrdiff_t i = 0; i < n; i++) ((to_type *)target)[i] = READ(((const from_type *)source)[i]); \
    }
#define ENTER(from, from_type, READ, to, to_type) table->convert[KIND_##from][KIND_##to] = from##_to_##to;

#define DEFINE_COMPLEX(from, from_type, READ, to, to_type)                                                           \
    static void from##_to_##to(void *restrict target, const void *restrict source, ptrdiff_t n)                      \
    {                                                                                                                \
        to_type *parts = target;                                                                                     \
        for (ptrdiff_t i = 0; i < n; i++) parts[2 * i] = READ(((const from_type *)source)[i]), parts[2 * i + 1] = 0; \
    }

#define FROM_INTEGERS(X, READ, ...)                                        \
    X(BOOL, uint8_t, BYTE_TRUTH, __VA_ARGS__)                              \
    X(I8, int8_t, READ, __VA_ARGS__) X(U8, uint8_t, READ, __VA_ARGS__)     \
    X(I16, int16_t, READ, __VA_ARGS__) X(U16, uint16_t, READ, __VA_ARGS__) \
    X(I32, int32_t, READ, __VA_ARGS__) X(U32, uint32_t, READ, __VA_ARGS__) \
    X(I64, int64_t, READ, __VA_ARGS__) X(U64, uint64_t, READ, __VA_ARGS__)
#define FROM_REALS(X, READ, ...) X(F32, float, READ, __VA_ARGS__) X(F64, double, READ, __VA_ARGS__)
#define FROM_BOTH(X, ...) FROM_INTEGERS(X, __VA_ARGS__) FROM_REALS(X, __VA_ARGS__)

#define CONVERSIONS(X)                                                                   \
    FROM_BOTH(X, TRUTH, BOOL, uint8_t) FROM_BOTH(X, AS_IS, F32, float)                   \
    FROM_BOTH(X, AS_DOUBLE, F64, double)                                                 \
    FROM_INTEGERS(X, AS_IS, I8, uint8_t) FROM_INTEGERS(X, AS_IS, I16, uint16_t)          \
    FROM_INTEGERS(X, AS_IS, I32, uint32_t) FROM_INTEGERS(X, AS_IS, I64, uint64_t)        \
    FROM_REALS(X, (int32_t), I8, uint8_t) FROM_REALS(X, (int32_t), I16, uint16_t)        \
    FROM_REALS(X, AS_IS, I32, int32_t) FROM_REALS(X, AS_IS, I64, int64_t)                \
    X(BF16, uint16_t, widen_bf16, F32, float) X(BF16, uint16_t, widen_bf16, F64, double) \
    X(F16, uint16_t, widen_f16, F64, double) X(F32, float, narrow_bf16, BF16, uint16_t)
#define COMPLEX_CONVERSIONS(X) FROM_REALS(X, AS_IS, C64, float) FROM_REALS(X, AS_IS, C128, double)

COMPLEX_CONVERSIONS(DEFINE_COMPLEX)
CONVERSIONS(DEFINE)

static void C64_to_C128(void *target, const void *source, ptrdiff_t n) { F32_to_F64(target, source, 2 * n); }
static void C128_to_C64(void *target, const void *source, ptrdiff_t n) { F64_to_F32(target, source, 2 * n); }

static void f16_to_f32(void *target, const void *source, ptrdiff_t n)
{
    const uint16_t *from = source;
    float *to = target;
    ptrdiff_t i = 0;
    for (; i + FLOAT_LANES <= n; i += FLOAT_LANES) *(floats *)(to + i) = load_f16(from + i);
    for (; i < n; i++) to[i] = widen_f16(from[i]);
}

static void f32_to_f16(void *target, const void *source, ptrdiff_t n)
{
    const float *from = source;
    uint16_t *to = target;
    ptrdiff_t i = 0;
    for (; i + FLOAT_LANES <= n; i += FLOAT_LANES) store_f16(to + i, *(const floats *)(from + i));
    for (; i < n; i++) to[i] = narrow_f16(from[i]);
}

static void round_to_bfloat16(void *restrict target, const void *restrict source, ptrdiff_t n)
{
    for (ptrdiff_t i = 0; i < n; i++) ((float *)target)[i] = widen_bf16(narrow_bf16(((const float *)source)[i]));
}

INSTALL(convert)
{
    CONVERSIONS(ENTER)
    COMPLEX_CONVERSIONS(ENTER)
    /* An unsigned target takes the same bits, but for floats beyond the signed range. */
    for (Kind from = KIND_BOOL; from <= KIND_F64; from++)
        for (Kind to = KIND_I8; to <= (from <= KIND_U64 ? KIND_I64 : KIND_I16); to += 2)
            table->convert[from][to + 1] = table->convert[from][to];
    table->convert[KIND_C64][KIND_C128] = C64_to_C128;
    table->convert[KIND_C128][KIND_C64] = C128_to_C64;
    table->convert[KIND_F16][KIND_F32] = f16_to_f32;
    table->convert[KIND_F32][KIND_F16] = f32_to_f16;
    table->round_to_bfloat16 = round_to_bfloat16;
}
