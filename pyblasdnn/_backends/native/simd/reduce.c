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

#define DEFINE_HALVES(name, type, suffix, rows)                                                                        \
    static name##_sums name##suffix(const type *x, ptrdiff_t apart, ptrdiff_t n)                                       \
    {                                                                                                                  \
        const ptrdiff_t half = first_half(n), rest = n - half;                                                         \
        if (n <= LEAF) return name##_leaf(rows, x, apart, n);                                                          \
        if (rest <= LEAF)                                                                                              \
            return JOINED(name, name##_leaf(rows, x, apart, half), name##_leaf(rows, x + half, apart, rest));          \
        return JOINED(name, name##suffix(x, apart, half), name##suffix(x + half, apart, rest));                        \
    }

#define JOINED(name, left, right) (name##_sums){left.lanes + right.lanes}
#define PICK(a, b, ...) __builtin_shufflevector(a.lanes, b.lanes, __VA_ARGS__)

/* Up to LEAF reals go to RUNNING sums, which are joined as a tree, and then the rest follow in order. More are halved.
 * A number has 1 or 2 `parts`. Rows that lie `apart` are summed at once, in four lanes; fewer rows repeat in them. */
#define DEFINE_ROWS(name, type, parts)                                                                                 \
    typedef type name##_lanes VECTOR(4 * sizeof(type));                                                                \
    typedef struct { name##_lanes lanes; } name##_sums;                                                                \
    INLINE name##_sums name##_pairs(name##_sums a, name##_sums b)                                                      \
    {                                                                                                                  \
        if (parts == 2) return (name##_sums){PICK(a, b, 0, 1, 4, 5) + PICK(a, b, 2, 3, 6, 7)};                         \
        return (name##_sums){PICK(a, b, 0, 2, 4, 6) + PICK(a, b, 1, 3, 5, 7)};                                         \
    }                                                                                                                  \
    INLINE name##_sums name##_leaf(const int rows, const type *x, ptrdiff_t apart, ptrdiff_t n)                        \
    {                                                                                                                  \
        enum { BYTES = RUNNING * sizeof(type), WIDTH = BYTES < VECTOR_BYTES ? BYTES : VECTOR_BYTES };                  \
        typedef type vec VECTOR(WIDTH);                                                                                \
        vec running[4][BYTES / WIDTH] = {0};                                                                           \
        name##_sums trees[4];                                                                                          \
        const ptrdiff_t whole = n & -RUNNING;                                                                          \
        for (ptrdiff_t i = 0; i < whole; i += RUNNING)                                                                 \
            UNROLL for (int r = 0; r < rows; r++)                                                                      \
                UNROLL for (int v = 0; v < BYTES / WIDTH; v++) running[r][v] += ((const vec *)(x + r * apart + i))[v]; \
        UNROLL for (int r = 0; r < 4; r++)                                                                             \
            trees[r] = name##_pairs((name##_sums){FOUR(RUNNING_SUM, 0)}, (name##_sums){FOUR(RUNNING_SUM, 4)});         \
        name##_sums sums = name##_pairs(trees[0], trees[1]);                                                           \
        if (parts == 1) sums = name##_pairs(sums, name##_pairs(trees[2], trees[3]));                                   \
        _Pragma("GCC unroll 1") for (ptrdiff_t i = 0; i < (n & (RUNNING - 1)); i += parts)                             \
            sums.lanes += (name##_lanes)FOUR(LAST_ITEM_##parts, 0);                                                    \
        return sums;                                                                                                   \
    }                                                                                                                  \
    DEFINE_HALVES(name, type, _two, 2)                                                                                 \
    DEFINE_HALVES(name, type, _abreast, 4 / parts)                                                                     \
    static name##_sums name##_alone(const type *x, ptrdiff_t n)                                                        \
    {                                                                                                                  \
        const ptrdiff_t half = first_half(n);                                                                          \
        if (n <= LEAF) return name##_leaf(1, x, 0, n);                                                                 \
        if (n > 2 * half) return JOINED(name, name##_alone(x, half), name##_alone(x + half, n - half));                \
        const name##_sums both = name##_two(x, half, half);                                                            \
        return name##_pairs(both, both);                                                                               \
    }                                                                                                                  \
    INLINE int name##_store(char *to, name##_sums sums, const int row)                                                 \
    {                                                                                                                  \
        int doubt = 0;                                                                                                 \
        UNROLL for (int p = 0; p < parts; p++) {                                                                       \
            const type sum = sums.lanes[row * parts + p];                                                              \
            ((type *)to)[p] = sum, doubt |= sum != sum;                                                                \
        }                                                                                                              \
        return doubt;                                                                                                  \
    }                                                                                                                  \
    INLINE int name##_narrow(const int n, type *restrict to, const type *restrict x, ptrdiff_t rows)                   \
    {                                                                                                                  \
        int doubt = 0;                                                                                                 \
        for (ptrdiff_t i = 0; i < rows; i++, x += n) {                                                                 \
            type sum = n == RUNNING ? ((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7])) : x[0];        \
            UNROLL for (int j = 1; j < n % RUNNING; j++) sum += x[j];                                                  \
            to[i] = sum + 0, doubt |= sum != sum; /* a sum of -0.0 is 0.0 */                                           \
        }                                                                                                              \
        return doubt;                                                                                                  \
    }                                                                                                                  \
    static int name(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step, ptrdiff_t rows,    \
                    ptrdiff_t cols)                                                                                    \
    {                                                                                                                  \
        enum { ABREAST = 4 / parts };                                                                                  \
        const ptrdiff_t n = cols * parts, size = sizeof(type), gap = source_step % size ? 0 : rows / ABREAST;          \
        const ptrdiff_t apart = gap * source_step / size;                                                              \
        int (*const narrow)(int, type *, const type *, ptrdiff_t) = name##_narrow; int doubt = 0;                      \
        if (parts == 1 && target_step == size && source_step == n * size) switch (n) { ONE_TO_EIGHT(NARROW_CASE) }     \
        for (ptrdiff_t i = 0; i < gap; i++) {                                                                          \
            const type *x = (const type *)(source + i * source_step);                                                  \
            const name##_sums sums = n <= LEAF ? name##_leaf(ABREAST, x, apart, n) : name##_abreast(x, apart, n);      \
            UNROLL for (int r = 0; r < ABREAST; r++)                                                                   \
                doubt |= name##_store(target + (i + r * gap) * target_step, sums, r);                                  \
        }                                                                                                              \
        for (ptrdiff_t i = ABREAST * gap; i < rows; i++)                                                               \
            doubt |= name##_store(target + i * target_step,                                                            \
                                  name##_alone((const type *)(source + i * source_step), n), 0);                       \
        return doubt;                                                                                                  \
    }

#define FOUR(LANE, first) {LANE(first), LANE((first + 1)), LANE((first + 2)), LANE((first + 3))}
#define RUNNING_SUM(lane) running[r % rows][lane / (WIDTH / sizeof *x)][lane % (WIDTH / sizeof *x)]
#define LAST_ITEM_1(lane) x[lane % rows * apart + whole + i]
#define LAST_ITEM_2(lane) x[lane / 2 % rows * apart + whole + i + lane % 2]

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
