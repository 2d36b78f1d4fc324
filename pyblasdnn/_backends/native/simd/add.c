/* Sums of several runs in one pass, and sums along a run. */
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

enum { RUN_VECTORS = 32 };

#define NARROW_CASE(cols) case cols: return narrow(cols, (void *)target, (const void *)source, rows);

/* Long rows are summed pairwise, so error grows with the logarithm of their length. Two rows that lie
 * `apart` are summed at once, for the sake of a second stream. */
#define DEFINE_SUM_ROWS(name, type)                                                                                   \
    typedef type name##_vec VECTOR(VECTOR_BYTES);                                                                     \
    typedef struct { name##_vec row[2]; } name##_sums;                                                                \
    DEFINE_LANE_SUM(name##_lanes, type, name##_vec)                                                                   \
    INLINE name##_sums name##_run(const int rows, const char *from, ptrdiff_t apart, ptrdiff_t n)                     \
    {                                                                                                                 \
        name##_sums sums = {0};                                                                                       \
        for (; n >= 4; n -= 4, from += 4 * VECTOR_BYTES)                                                              \
            UNROLL for (int r = 0; r < rows; r++) {                                                                   \
                const name##_vec *v = (const name##_vec *)(from + r * apart);                                         \
                sums.row[r] += (v[0] + v[1]) + (v[2] + v[3]);                                                         \
            }                                                                                                         \
        for (; n; n--, from += VECTOR_BYTES)                                                                          \
            UNROLL for (int r = 0; r < rows; r++) sums.row[r] += *(const name##_vec *)(from + r * apart);             \
        return sums;                                                                                                  \
    }                                                                                                                 \
    static name##_sums name##_halves(const char *from, ptrdiff_t apart, ptrdiff_t n)                                  \
    {                                                                                                                 \
        if (n <= RUN_VECTORS) return apart ? name##_run(2, from, apart, n) : name##_run(1, from, 0, n);               \
        const ptrdiff_t half = n / 8 * 4;                                                                             \
        const name##_sums left = name##_halves(from, apart, half);                                                    \
        const name##_sums right = name##_halves(from + half * VECTOR_BYTES, apart, n - half);                         \
        return (name##_sums){{left.row[0] + right.row[0], left.row[1] + right.row[1]}};                               \
    }                                                                                                                 \
    INLINE void name##_wide(const int rows, char *to, ptrdiff_t to_apart, const char *from, ptrdiff_t apart,          \
                            ptrdiff_t cols)                                                                           \
    {                                                                                                                 \
        enum { LANES = VECTOR_BYTES / sizeof(type) };                                                                 \
        const ptrdiff_t n = cols / LANES;                                                                             \
        const name##_sums sums = n <= RUN_VECTORS ? name##_run(rows, from, apart, n) : name##_halves(from, apart, n); \
        type rest[2] = {0};                                                                                           \
        _Pragma("GCC unroll 1") for (ptrdiff_t j = n * LANES; j < cols; j++)                                          \
            UNROLL for (int r = 0; r < rows; r++) rest[r] += ((const type *)(from + r * apart))[j];                   \
        UNROLL for (int r = 0; r < rows; r++)                                                                         \
            *(type *)(to + r * to_apart) = rest[r] + name##_lanes(sums.row[r]);                                       \
    }                                                                                                                 \
    INLINE void name##_narrow(const int cols, type *restrict to, const type *restrict from, ptrdiff_t rows)           \
    {                                                                                                                 \
        for (ptrdiff_t i = 0; i < rows; i++) {                                                                        \
            type sum = from[i * cols] + 0; /* a sum of -0.0 is 0.0, as in NumPy */                                    \
            UNROLL for (int j = 1; j < cols; j++) sum += from[i * cols + j];                                          \
            to[i] = sum;                                                                                              \
        }                                                                                                             \
    }                                                                                                                 \
    static void name(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step,                  \
                     ptrdiff_t rows, ptrdiff_t cols)                                                                  \
    {                                                                                                                 \
        if (target_step == sizeof(type) && source_step == cols * (ptrdiff_t)sizeof(type)) {                           \
            void (*const narrow)(int, type *, const type *, ptrdiff_t) = name##_narrow;                               \
            switch (cols) { ONE_TO_EIGHT(NARROW_CASE) }                                                               \
        }                                                                                                             \
        const ptrdiff_t half = source_step ? rows / 2 : 0;                                                            \
        for (ptrdiff_t i = 0; i < half; i++)                                                                          \
            name##_wide(2, target + i * target_step, half * target_step, source + i * source_step,                    \
                        half * source_step, cols);                                                                    \
        for (ptrdiff_t i = 2 * half; i < rows; i++)                                                                   \
            name##_wide(1, target + i * target_step, 0, source + i * source_step, 0, cols);                           \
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
    table->add_to_rows[KIND_F32] = add_to_rows_f32;
    table->add_to_rows[KIND_F64] = add_to_rows_f64;
    table->sum_rows[KIND_F32] = sum_rows_f32;
    table->sum_rows[KIND_F64] = sum_rows_f64;
    table->sum_rows[KIND_I64] = sum_rows_64;
}
