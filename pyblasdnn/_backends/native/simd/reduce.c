/* Sums and products along an axis, in NumPy's order of operations. */
#include "vectors.h"

enum { STRIP = 4, GROUP = 8, RUNNING = 8, LEAF = 128 };

#define STRIP_CASE(vectors) \
    case vectors: doubt |= strip(vectors, 1, to + at, has_some, from + at, step, height, last); break;

/* Up to STRIP vectors of columns stay in registers. Wider rows go GROUP at a time, so that they are read as streams. */
#define DEFINE_COLUMNS(name, type, OP, identity)                                                                 \
    INLINE int name##_strip(const int vectors, const int is_cut, char *to, int has_values, const char *from,     \
                            ptrdiff_t step, ptrdiff_t rows, ptrdiff_t last)                                      \
    {                                                                                                            \
        typedef type vec VECTOR(VECTOR_BYTES);                                                                   \
        const vec padding = (vec){0} + identity;                                                                 \
        vec held[STRIP];                                                                                         \
        UNROLL for (int v = 0; v < vectors; v++) held[v] = has_values ? READ(to, v) : padding;                   \
        for (; rows; rows--, from += step)                                                                       \
            UNROLL for (int v = 0; v < vectors; v++) held[v] OP READ(from, v);                                   \
        words doubt = {0};                                                                                       \
        UNROLL for (int v = 0; v < vectors; v++) {                                                               \
            doubt |= (words)(held[v] != held[v]);                                                                \
            if (is_cut && v == vectors - 1) store_part((vec *)to + v, last, (words)held[v]);                     \
            else ((vec *)to)[v] = held[v];                                                                       \
        }                                                                                                        \
        return any_lane(doubt);                                                                                  \
    }                                                                                                            \
    static int name(char *to, ptrdiff_t to_step, int has_values, const Matrix *source, ptrdiff_t count,          \
                    ptrdiff_t rows, ptrdiff_t cols)                                                              \
    {                                                                                                            \
        int (*const strip)(int, int, char *, int, const char *, ptrdiff_t, ptrdiff_t, ptrdiff_t) = name##_strip; \
        const size_t bytes = cols * sizeof(type), span = STRIP * VECTOR_BYTES, at = (bytes - 1) / span * span;   \
        const ptrdiff_t step = source->row_stride, last = (bytes - 1) % VECTOR_BYTES + 1;                        \
        int doubt = 0;                                                                                           \
        for (ptrdiff_t i = 0; i < count; i++, to += to_step)                                                     \
            for (ptrdiff_t top = 0, height; top < rows; top += height) {                                         \
                const char *from = item_at(*source, i, top, 0);                                                  \
                const int has_some = has_values || top;                                                          \
                height = at ? least(GROUP, rows - top) : rows;                                                   \
                for (size_t j = 0; j < at; j += span)                                                            \
                    doubt |= strip(STRIP, 0, to + j, has_some, from + j, step, height, 0);                       \
                switch ((bytes - 1) % span / VECTOR_BYTES + 1) { ONE_TO_FOUR(STRIP_CASE) }                       \
            }                                                                                                    \
        return doubt;                                                                                            \
    }
#define READ(row, v)                                                                           \
    (is_cut && v == vectors - 1 ? (vec)load_part((const vec *)(row) + v, last, (words)padding) \
                                : ((const vec *)(row))[v])

DEFINE_COLUMNS(sum_columns_f32, float, +=, 0)
DEFINE_COLUMNS(sum_columns_f64, double, +=, 0)
DEFINE_COLUMNS(sum_columns_64, uint64_t, +=, 0)
DEFINE_COLUMNS(multiply_columns_f32, float, *=, 1)
DEFINE_COLUMNS(multiply_columns_f64, double, *=, 1)
DEFINE_COLUMNS(multiply_columns_64, uint64_t, *=, 1)

#define DEFINE_COMPLEX_COLUMNS(name, real_name)                                                         \
    static int name(char *to, ptrdiff_t to_step, int has_values, const Matrix *source, ptrdiff_t count, \
                    ptrdiff_t rows, ptrdiff_t cols)                                                     \
    {                                                                                                   \
        return real_name(to, to_step, has_values, source, count, rows, 2 * cols);                       \
    }

DEFINE_COMPLEX_COLUMNS(sum_columns_c64, sum_columns_f32)
DEFINE_COMPLEX_COLUMNS(sum_columns_c128, sum_columns_f64)

#define NARROW_CASE(n) case n: return narrow(n, (void *)target, (const void *)source, rows);

/* Up to LEAF reals go to RUNNING sums, which are joined as a tree, and then the rest follow in order. More are halved.
 * A number has 1 or 2 `parts`. Two rows that lie `apart` are summed at once, for a second chain and a second stream. */
#define DEFINE_ROWS(name, type, parts)                                                                                 \
    typedef struct { type row[2][parts]; } name##_sums;                                                                \
    INLINE type name##_tree(const type *r)                                                                             \
    {                                                                                                                  \
        return parts == 2 ? (r[0] + r[2]) + (r[4] + r[6])                                                              \
                          : ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]));                         \
    }                                                                                                                  \
    INLINE name##_sums name##_leaf(const int rows, const type *x, ptrdiff_t apart, ptrdiff_t n)                        \
    {                                                                                                                  \
        enum { BYTES = RUNNING * sizeof(type), WIDTH = BYTES < VECTOR_BYTES ? BYTES : VECTOR_BYTES };                  \
        typedef type vec VECTOR(WIDTH);                                                                                \
        vec running[2][BYTES / WIDTH] = {0};                                                                           \
        name##_sums sums = {0};                                                                                        \
        const ptrdiff_t whole = n & -RUNNING;                                                                          \
        for (ptrdiff_t i = 0; i < whole; i += RUNNING)                                                                 \
            UNROLL for (int r = 0; r < rows; r++)                                                                      \
                UNROLL for (int v = 0; v < BYTES / WIDTH; v++) running[r][v] += ((const vec *)(x + r * apart + i))[v]; \
        UNROLL for (int r = 0; r < rows; r++) {                                                                        \
            type lanes[RUNNING];                                                                                       \
            UNROLL for (int i = 0; i < RUNNING; i++)                                                                   \
                lanes[i] = running[r][i / (WIDTH / sizeof(type))][i % (WIDTH / sizeof(type))];                         \
            UNROLL for (int p = 0; p < parts; p++) sums.row[r][p] = name##_tree(lanes + p);                            \
        }                                                                                                              \
        _Pragma("GCC unroll 1") for (ptrdiff_t i = 0; i < (n & (RUNNING - 1)); i += parts)                             \
            UNROLL for (int r = 0; r < rows; r++)                                                                      \
                UNROLL for (int p = 0; p < parts; p++) sums.row[r][p] += x[r * apart + whole + i + p];                 \
        return sums;                                                                                                   \
    }                                                                                                                  \
    INLINE name##_sums name##_join(name##_sums left, name##_sums right)                                                \
    {                                                                                                                  \
        UNROLL for (int r = 0; r < 2; r++)                                                                             \
            UNROLL for (int p = 0; p < parts; p++) left.row[r][p] += right.row[r][p];                                  \
        return left;                                                                                                   \
    }                                                                                                                  \
    static name##_sums name##_halves(const type *x, ptrdiff_t apart, ptrdiff_t n)                                      \
    {                                                                                                                  \
        const ptrdiff_t half = first_half(n);                                                                          \
        if (n <= LEAF) return name##_leaf(2, x, apart, n);                                                             \
        if (n - half <= LEAF)                                                                                          \
            return name##_join(name##_leaf(2, x, apart, half), name##_leaf(2, x + half, apart, n - half));             \
        return name##_join(name##_halves(x, apart, half), name##_halves(x + half, apart, n - half));                   \
    }                                                                                                                  \
    static name##_sums name##_alone(const type *x, ptrdiff_t n)                                                        \
    {                                                                                                                  \
        const ptrdiff_t half = first_half(n);                                                                          \
        if (n <= LEAF) return name##_leaf(1, x, 0, n);                                                                 \
        if (n > 2 * half) return name##_join(name##_alone(x, half), name##_alone(x + half, n - half));                 \
        const name##_sums both = name##_halves(x, half, half);                                                         \
        name##_sums sums = {0};                                                                                        \
        UNROLL for (int p = 0; p < parts; p++) sums.row[0][p] = both.row[0][p] + both.row[1][p];                       \
        return sums;                                                                                                   \
    }                                                                                                                  \
    INLINE int name##_store(char *to, const type *sum)                                                                 \
    {                                                                                                                  \
        int doubt = 0;                                                                                                 \
        UNROLL for (int p = 0; p < parts; p++) ((type *)to)[p] = sum[p], doubt |= sum[p] != sum[p];                    \
        return doubt;                                                                                                  \
    }                                                                                                                  \
    INLINE int name##_narrow(const int n, type *restrict to, const type *restrict x, ptrdiff_t rows)                   \
    {                                                                                                                  \
        int doubt = 0;                                                                                                 \
        for (ptrdiff_t i = 0; i < rows; i++, x += n) {                                                                 \
            type sum = n == RUNNING ? name##_tree(x) : x[0];                                                           \
            UNROLL for (int j = 1; j < n % RUNNING; j++) sum += x[j];                                                  \
            to[i] = sum + 0, doubt |= sum != sum; /* a sum of -0.0 is 0.0 */                                           \
        }                                                                                                              \
        return doubt;                                                                                                  \
    }                                                                                                                  \
    static int name(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step, ptrdiff_t rows,    \
                    ptrdiff_t cols)                                                                                    \
    {                                                                                                                  \
        const ptrdiff_t n = cols * parts, size = sizeof(type), half = source_step % size ? 0 : rows / 2;               \
        const ptrdiff_t apart = half * source_step / size;                                                             \
        int (*const narrow)(int, type *, const type *, ptrdiff_t) = name##_narrow; int doubt = 0;                      \
        if (parts == 1 && target_step == size && source_step == n * size) switch (n) { ONE_TO_EIGHT(NARROW_CASE) }     \
        for (ptrdiff_t i = 0; i < half; i++) {                                                                         \
            const type *x = (const type *)(source + i * source_step);                                                  \
            const name##_sums sums = n <= LEAF ? name##_leaf(2, x, apart, n) : name##_halves(x, apart, n);             \
            UNROLL for (int r = 0; r < 2; r++)                                                                         \
                doubt |= name##_store(target + (i + r * half) * target_step, sums.row[r]);                             \
        }                                                                                                              \
        for (ptrdiff_t i = 2 * half; i < rows; i++)                                                                    \
            doubt |= name##_store(target + i * target_step,                                                            \
                                  name##_alone((const type *)(source + i * source_step), n).row[0]);                   \
        return doubt;                                                                                                  \
    }

DEFINE_ROWS(sum_rows_f32, float, 1)
DEFINE_ROWS(sum_rows_f64, double, 1)
DEFINE_ROWS(sum_rows_64, uint64_t, 1)
DEFINE_ROWS(sum_rows_c64, float, 2)
DEFINE_ROWS(sum_rows_c128, double, 2)

INSTALL(reduce)
{
    ReduceKernels *total = table->reduce[TOTAL], *product = table->reduce[PRODUCT];
    total[KIND_F32] = (ReduceKernels){sum_rows_f32, sum_columns_f32};
    total[KIND_F64] = (ReduceKernels){sum_rows_f64, sum_columns_f64};
    total[KIND_C64] = (ReduceKernels){sum_rows_c64, sum_columns_c64};
    total[KIND_C128] = (ReduceKernels){sum_rows_c128, sum_columns_c128};
    total[KIND_I64] = total[KIND_U64] = (ReduceKernels){sum_rows_64, sum_columns_64};
    /* NumPy multiplies in order even along a row, so rows are turned into columns. */
    product[KIND_F32].columns = multiply_columns_f32;
    product[KIND_F64].columns = multiply_columns_f64;
    product[KIND_I64].columns = product[KIND_U64].columns = multiply_columns_64;
}
