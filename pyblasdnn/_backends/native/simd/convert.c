/* Conversions of contiguous runs, to the types that arithmetic is done in and back. */
#include "halves.h"

#define AS_IS(x) (x)
#define TRUTH(x) ((x) != 0)

#define DEFINE(from, from_type, READ, to, to_type)                                                       \
    static void from##_to_##to(void *restrict target, const void *restrict source, ptrdiff_t n)          \
    {                                                                                                    \
        for (ptrdiff_t i = 0; i < n; i++) ((to_type *)target)[i] = READ(((const from_type *)source)[i]); \
    }
#define ENTER(from, from_type, READ, to, to_type) table->convert[KIND_##from][KIND_##to] = from##_to_##to;

#define FROM_INTEGERS(X, ...)                                                \
    X(BOOL, uint8_t, TRUTH, __VA_ARGS__)                                     \
    X(I8, int8_t, AS_IS, __VA_ARGS__) X(U8, uint8_t, AS_IS, __VA_ARGS__)     \
    X(I16, int16_t, AS_IS, __VA_ARGS__) X(U16, uint16_t, AS_IS, __VA_ARGS__) \
    X(I32, int32_t, AS_IS, __VA_ARGS__) X(U32, uint32_t, AS_IS, __VA_ARGS__) \
    X(I64, int64_t, AS_IS, __VA_ARGS__) X(U64, uint64_t, AS_IS, __VA_ARGS__)

#define CONVERSIONS(X)                                                                         \
    FROM_INTEGERS(X, F32, float) FROM_INTEGERS(X, F64, double) FROM_INTEGERS(X, I64, uint64_t) \
    X(BF16, uint16_t, widen_bf16, F32, float) X(BF16, uint16_t, widen_bf16, F64, double)       \
    X(F16, uint16_t, widen_f16, F64, double) X(F32, float, narrow_bf16, BF16, uint16_t)        \
    X(F32, float, AS_IS, F64, double) X(F64, double, AS_IS, F32, float)                        \
    X(F32, float, AS_IS, I32, int32_t)                                                         \
    X(I32, int32_t, AS_IS, I8, uint8_t) X(I32, int32_t, AS_IS, U8, uint8_t)

CONVERSIONS(DEFINE)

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
#ifdef __F16C__
    for (; i + 8 <= n; i += 8)
        *(__m128i_u *)(to + i) = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
#endif
    for (; i < n; i++) to[i] = narrow_f16(from[i]);
}

static void round_to_bfloat16(void *restrict target, const void *restrict source, ptrdiff_t n)
{
    for (ptrdiff_t i = 0; i < n; i++) ((float *)target)[i] = widen_bf16(narrow_bf16(((const float *)source)[i]));
}

INSTALL(convert)
{
    CONVERSIONS(ENTER)
    table->convert[KIND_F16][KIND_F32] = f16_to_f32;
    table->convert[KIND_F32][KIND_F16] = f32_to_f16;
    table->round_to_bfloat16 = round_to_bfloat16;
}
