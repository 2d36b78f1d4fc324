/* Sums of several runs in one pass. */
#include "halves.h"
#include "stores.h"

#define AS_IS(x) (x)
#define LOAD(from) (*(const vec *)(from))

/* Each item of the target is written after all its addends are read, so it may be one of them. */
#define ADD_GROUP(group, span_type, AT, READ, PLUS)                                                           \
    {                                                                                                         \
        span_type sums[group];                                                                                \
        UNROLL for (int g = 0; g < group; g++) sums[g] = by[0] * READ((const source *)from[0] + (AT));        \
        for (int s = 1; s < count; s++)                                                                       \
            UNROLL for (int g = 0; g < group; g++) sums[g] PLUS by[s] * READ((const source *)from[s] + (AT)); \
        if (carried) {                                                                                        \
            UNROLL for (int g = 0; g < group; g++) sums[g] PLUS *(const span_type *)(carried + (AT));         \
        }                                                                                                     \
        UNROLL for (int g = 0; g < group; g++) *(span_type *)(to + (AT)) = sums[g];                           \
    }

#define DEFINE_ADD(name, source_type, type, READ_VECTOR, WIDEN, PLUS, scale_type)                                    \
    INLINE type name##_read(const source_type *from) { return WIDEN(*from); }                                        \
    INLINE void name##_runs(const int count, type *to, const type *carried, const char *const *from, const type *by, \
                            ptrdiff_t n)                                                                             \
    {                                                                                                                \
        typedef type vec VECTOR(VECTOR_BYTES);                                                                       \
        typedef source_type source;                                                                                  \
        enum { LANES = VECTOR_BYTES / sizeof(type) };                                                                \
        /* A store that straddles two cache lines costs double. */                                                   \
        const ptrdiff_t head = n < 16 * LANES ? 0 : -(uintptr_t)to % VECTOR_BYTES / sizeof(type);                    \
        const ptrdiff_t half = count > 2 ? 0 : second_stream((n - head) * sizeof(type)) / sizeof(type);              \
        ptrdiff_t i = 0;                                                                                             \
        for (; i < head; i++) ADD_GROUP(1, type, i, name##_read, PLUS)                                               \
        for (; i < head + half; i += 2 * LANES)                                                                      \
            ADD_GROUP(4, vec, i + g % 2 * LANES + g / 2 * half, READ_VECTOR, PLUS)                                   \
        for (i += half; i + 4 * LANES <= n; i += 4 * LANES) ADD_GROUP(4, vec, i + g * LANES, READ_VECTOR, PLUS)      \
        for (; i + LANES <= n; i += LANES) ADD_GROUP(1, vec, i, READ_VECTOR, PLUS)                                   \
        for (; i < n; i++) ADD_GROUP(1, type, i, name##_read, PLUS)                                                  \
    }                                                                                                                \
    static void name(void *target, const void *carry, const char *const *sources, const double *scales, int count,   \
                     ptrdiff_t n)                                                                                    \
    {                                                                                                                \
        static const type ones[MAX_ADDENDS] = {[0 ... MAX_ADDENDS - 1] = 1};                                         \
        type given[MAX_ADDENDS];                                                                                     \
        for (int s = 0; scales && s < count; s++) given[s] = (scale_type)scales[s];                                  \
        const type *by = scales ? given : ones;                                                                      \
        /* Copies, which no store can change, stay in registers. */                                                  \
        if (count == 2 && !carry)                                                                                    \
            name##_runs(2, target, NULL, (const char *[]){sources[0], sources[1]}, (type[]){by[0], by[1]}, n);       \
        else name##_runs(count, target, carry, sources, by, n);                                                      \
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

/* Two rows that lie far apart at once, for the sake of a second stream. An odd row is its own partner. */
#define DEFINE_ADD_TO_ROWS(name, type)                                                                          \
    static void name(Matrix target, Matrix source, const void *vector, ptrdiff_t rows, ptrdiff_t cols)          \
    {                                                                                                           \
        const ptrdiff_t half = (rows + 1) / 2;                                                                  \
        for (ptrdiff_t i = 0; i < half; i++) {                                                                  \
            const ptrdiff_t other = i + half < rows ? i + half : i;                                             \
            const type *x = (type *)(source.data + i * source.row_stride);                                      \
            const type *y = (type *)(source.data + other * source.row_stride);                                  \
            type *to_x = (type *)(target.data + i * target.row_stride);                                         \
            type *to_y = (type *)(target.data + other * target.row_stride);                                     \
            typedef type vec VECTOR(VECTOR_BYTES);                                                              \
            enum { LANES = VECTOR_BYTES / sizeof(type) };                                                       \
            ptrdiff_t done = 0;                                                                                 \
            for (; done + LANES <= cols; done += LANES) {                                                       \
                const vec added = LOAD((const type *)vector + done);                                            \
                const vec first = LOAD(x + done) + added, second = LOAD(y + done) + added;                      \
                prefetch_for_store(to_x + done), prefetch_for_store(to_y + done);                               \
                *(vec *)(to_x + done) = first, *(vec *)(to_y + done) = second;                                  \
            }                                                                                                   \
            _Pragma("omp simd") for (ptrdiff_t j = done; j < cols; j++) {                                       \
                const type first = x[j] + ((const type *)vector)[j], second = y[j] + ((const type *)vector)[j]; \
                to_x[j] = first, to_y[j] = second;                                                              \
            }                                                                                                   \
        }                                                                                                       \
    }

DEFINE_ADD_TO_ROWS(add_to_rows_f32, float)
DEFINE_ADD_TO_ROWS(add_to_rows_f64, double)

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
    table->add_to_rows[KIND_F32] = add_to_rows_f32;
    table->add_to_rows[KIND_F64] = add_to_rows_f64;
}
