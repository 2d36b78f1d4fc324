/* Sums of several runs in one pass, and sums along a run. */
#include "halves.h"

#define AS_IS(x) (x)
#define LOAD(from) (*(const vec *)(from))

/* Each item of the target is written after all its addends are read, so it may be one of them. */
#define ADD_SPAN(group, span_type, span, READ, PLUS)                                                                  \
    for (; i + group * span <= n; i += group * span) {                                                                \
        span_type sums[group];                                                                                        \
        UNROLL for (int g = 0; g < group; g++) sums[g] = by[0] * READ((const source *)from[0] + i + g * span);        \
        for (int s = 1; s < count; s++)                                                                               \
            UNROLL for (int g = 0; g < group; g++) sums[g] PLUS by[s] * READ((const source *)from[s] + i + g * span); \
        if (carried) {                                                                                                \
            UNROLL for (int g = 0; g < group; g++) sums[g] PLUS *(const span_type *)(carried + i + g * span);         \
        }                                                                                                             \
        UNROLL for (int g = 0; g < group; g++) *(span_type *)(to + i + g * span) = sums[g];                           \
    }

#define DEFINE_ADD(name, source_type, type, READ_VECTOR, WIDEN, PLUS, scale_type) \
    INLINE type name##_read(const source_type *from) { return WIDEN(*from); }     \
    static void name(void *target, const void *carry, const char *const *sources, \
                     const double *scales, int count, ptrdiff_t n)                \
    {                                                                             \
        typedef type vec VECTOR(VECTOR_BYTES);                                    \
        typedef source_type source;                                               \
        enum { LANES = VECTOR_BYTES / sizeof(type) };                             \
        static const type ones[MAX_ADDENDS] = {[0 ... MAX_ADDENDS - 1] = 1};      \
        const char *const *from = sources;                                        \
        const type *carried = carry, *by = ones;                                  \
        type *to = target, given[MAX_ADDENDS];                                    \
        if (scales) {                                                             \
            given[0] = (scale_type)scales[0];                                     \
            for (int s = 1; s < count; s++) given[s] = (scale_type)scales[s];     \
            by = given;                                                           \
        }                                                                         \
        ptrdiff_t i = 0;                                                          \
        ADD_SPAN(4, vec, LANES, READ_VECTOR, PLUS)                                \
        ADD_SPAN(1, vec, LANES, READ_VECTOR, PLUS)                                \
        ADD_SPAN(1, type, 1, name##_read, PLUS)                                   \
    }

DEFINE_ADD(add_f32, float, float, LOAD, AS_IS, +=, double)
DEFINE_ADD(add_f64, double, double, LOAD, AS_IS, +=, double)
DEFINE_ADD(add_f16, uint16_t, float, load_f16, widen_f16, +=, double)
DEFINE_ADD(add_bf16, uint16_t, float, load_bf16, widen_bf16, +=, double)
/* Unsigned arithmetic wraps, and gives signed integers the same bits. */
DEFINE_ADD(add_8, uint8_t, uint8_t, LOAD, AS_IS, +=, int64_t)
DEFINE_ADD(add_16, uint16_t, uint16_t, LOAD, AS_IS, +=, int64_t)
DEFINE_ADD(add_32, uint32_t, uint32_t, LOAD, AS_IS, +=, int64_t)
DEFINE_ADD(add_64, uint64_t, uint64_t, LOAD, AS_IS, +=, int64_t)
DEFINE_ADD(add_bool, uint8_t, uint8_t, LOAD, AS_IS, |=, int64_t)

#define NARROW_CASE(cols) case cols: return narrow(cols, (void *)target, (const void *)source, rows);

/* Long rows are summed pairwise, so error grows with the logarithm of their length. */
#define DEFINE_SUM_ROWS(name, type)                                                                               \
    typedef type name##_vec VECTOR(VECTOR_BYTES);                                                                 \
    DEFINE_LANE_SUM(name##_lanes, type, name##_vec)                                                               \
    INLINE name##_vec name##_run(const name##_vec *v, ptrdiff_t n)                                                \
    {                                                                                                             \
        name##_vec sum = {0};                                                                                     \
        for (; n >= 4; n -= 4, v += 4) {                                                                          \
            UNROLL for (int line = 0; line < 4 * VECTOR_BYTES; line += CACHE_LINE)                                \
                __builtin_prefetch((const char *)v + 6144 + line, 0, 2);                                          \
            sum += (v[0] + v[1]) + (v[2] + v[3]);                                                                 \
        }                                                                                                         \
        for (; n; n--, v++) sum += *v;                                                                            \
        return sum;                                                                                               \
    }                                                                                                             \
    static name##_vec name##_halves(const name##_vec *v, ptrdiff_t n)                                             \
    {                                                                                                             \
        if (n <= 32) return name##_run(v, n);                                                                     \
        const ptrdiff_t half = n / 8 * 4;                                                                         \
        return name##_halves(v, half) + name##_halves(v + half, n - half);                                        \
    }                                                                                                             \
    INLINE void name##_narrow(const int cols, type *restrict to, const type *restrict from, ptrdiff_t rows)       \
    {                                                                                                             \
        for (ptrdiff_t i = 0; i < rows; i++) {                                                                    \
            type sum = from[i * cols];                                                                            \
            UNROLL for (int j = 1; j < cols; j++) sum += from[i * cols + j];                                      \
            to[i] = sum;                                                                                          \
        }                                                                                                         \
    }                                                                                                             \
    static void name(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step,              \
                     ptrdiff_t rows, ptrdiff_t cols)                                                              \
    {                                                                                                             \
        enum { SIZE = sizeof(type), LANES = VECTOR_BYTES / SIZE };                                                \
        if (target_step == SIZE && source_step == cols * SIZE) {                                                  \
            void (*const narrow)(int, type *, const type *, ptrdiff_t) = name##_narrow;                           \
            switch (cols) { ONE_TO_EIGHT(NARROW_CASE) }                                                           \
        }                                                                                                         \
        const ptrdiff_t vectors = cols / LANES;                                                                   \
        for (ptrdiff_t i = 0; i < rows; i++) {                                                                    \
            const type *from = (const type *)(source + i * source_step);                                          \
            const name##_vec *v = (const name##_vec *)from;                                                       \
            type sum = 0;                                                                                         \
            _Pragma("GCC unroll 1") for (ptrdiff_t j = vectors * LANES; j < cols; j++) sum += from[j];            \
            if (vectors) sum += name##_lanes(vectors <= 32 ? name##_run(v, vectors) : name##_halves(v, vectors)); \
            *(type *)(target + i * target_step) = sum;                                                            \
        }                                                                                                         \
    }

DEFINE_SUM_ROWS(sum_rows_f32, float)
DEFINE_SUM_ROWS(sum_rows_f64, double)
DEFINE_SUM_ROWS(sum_rows_64, uint64_t)

INSTALL(add)
{
    Add *add = table->add;
    add[KIND_F16] = add_f16;
    add[KIND_BF16] = add_bf16;
    add[KIND_F32] = add_f32;
    add[KIND_F64] = add_f64;
    add[KIND_BOOL] = add_bool;
    add[KIND_I8] = add[KIND_U8] = add_8;
    add[KIND_I16] = add[KIND_U16] = add_16;
    add[KIND_I32] = add[KIND_U32] = add_32;
    add[KIND_I64] = add[KIND_U64] = add_64;
    table->sum_rows[KIND_F32] = sum_rows_f32;
    table->sum_rows[KIND_F64] = sum_rows_f64;
    table->sum_rows[KIND_I64] = sum_rows_64;
}
