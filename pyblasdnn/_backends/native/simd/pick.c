/* Kernels that pick items and compute none: maxima, minima and `where`. */
#include "vectors.h"

enum { SHORT_BYTES = 64, LONG_BYTES = 4 * VECTOR_BYTES, GROUP = 4 };

/* A NaN wins, as in NumPy. The others are written so that compilers use one instruction. */
#define LARGER(x, y) OR_NAN(x, (x) > (y) ? (x) : (y))
#define SMALLER(x, y) OR_NAN(x, (x) < (y) ? (x) : (y))
#define OR_NAN(x, other) ({ const __auto_type picked = (other); (x) != (x) ? (x) : picked; })

/* Whether picking among items such as x may give other bits than NumPy's pick. */
#define NEVER(x) 0
#define DEFINE_DOUBTS(type, bits_type)                                                                  \
    INLINE bits_type bits_of_##type(type x) { return (union { type value; bits_type bits; }){x}.bits; } \
    INLINE bits_type is_unusual_##type(type x)                                                          \
    {                                                                                                   \
        const bits_type bits = bits_of_##type(x);                                                       \
        return -(bits_type)(((x != x) & (bits != bits_of_##type(__builtin_nan("")))) |                  \
                            (bits == bits_of_##type(-0.0)));                                            \
    }

DEFINE_DOUBTS(float, uint32_t)
DEFINE_DOUBTS(double, uint64_t)

#define DEFINE_PICK(name, PICK, type, bits_type, DOUBT)                                                           \
    INLINE bits_type name##_group(const int rows, const int has_values, type *restrict to, const char *from,      \
                                  ptrdiff_t step, ptrdiff_t n)                                                    \
    {                                                                                                             \
        bits_type doubt = 0;                                                                                      \
        for (ptrdiff_t j = 0; j < n; j++) {                                                                       \
            type best = has_values ? to[j] : ((const type *)from)[j];                                             \
            UNROLL for (int r = 0; r < rows; r++) {                                                               \
                const type x = ((const type *)(from + r * step))[j];                                              \
                doubt |= DOUBT(x);                                                                                \
                best = PICK(x, best);                                                                             \
            }                                                                                                     \
            to[j] = best;                                                                                         \
        }                                                                                                         \
        return doubt;                                                                                             \
    }                                                                                                             \
    static int name##_columns(char *to, ptrdiff_t to_step, int has_values, const Matrix *source, ptrdiff_t count, \
                              ptrdiff_t rows, ptrdiff_t cols)                                                     \
    {                                                                                                             \
        const ptrdiff_t step = source->row_stride;                                                                \
        bits_type doubt = 0;                                                                                      \
        for (ptrdiff_t i = 0; i < count; i++, to += to_step) {                                                    \
            const char *from = item_at(*source, i, 0, 0);                                                         \
            ptrdiff_t top = 0;                                                                                    \
            if (!has_values && rows % GROUP >= 2) {                                                               \
                doubt |= name##_group(2, 0, (type *)to, from, step, cols);                                        \
                top = 2;                                                                                          \
            } else if (!has_values) {                                                                             \
                memcpy(to, from, cols * sizeof(type));                                                            \
            }                                                                                                     \
            for (; top + GROUP <= rows; top += GROUP)                                                             \
                doubt |= name##_group(GROUP, 1, (type *)to, from + top * step, step, cols);                       \
            for (; top < rows; top++) doubt |= name##_group(1, 1, (type *)to, from + top * step, 0, cols);        \
        }                                                                                                         \
        return doubt != 0;                                                                                        \
    }                                                                                                             \
    /* Of a row of at least `width` items, of which that many are held side by side. */                           \
    INLINE type name##_along(const int width, const type *x, ptrdiff_t cols, bits_type *restrict doubt)           \
    {                                                                                                             \
        type held[LONG_BYTES / sizeof(type)];                                                                     \
        memcpy(held, x, width * sizeof(type));                                                                    \
        /* The last step moves back, since to meet an item twice changes nothing. */                              \
        for (ptrdiff_t j = 0; j < cols; j += width) {                                                             \
            const type *next = x + least(j, cols - width);                                                        \
            _Pragma("omp simd") for (int v = 0; v < width; v++) {                                                 \
                doubt[v] |= DOUBT(next[v]);                                                                       \
                held[v] = PICK(next[v], held[v]);                                                                 \
            }                                                                                                     \
        }                                                                                                         \
        UNROLL for (int shift = 1; width >> shift; shift++)                                                       \
            _Pragma("omp simd") for (int v = 0; v < width >> shift; v++)                                          \
                held[v] = PICK(held[v + (width >> shift)], held[v]);                                              \
        return held[0];                                                                                           \
    }                                                                                                             \
    static int name##_rows(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step,        \
                           ptrdiff_t rows, ptrdiff_t cols)                                                        \
    {                                                                                                             \
        enum { SHORT = SHORT_BYTES / sizeof(type), LONG = LONG_BYTES / sizeof(type) };                            \
        bits_type doubt[LONG] = {0}, any_doubt = 0;                                                               \
        for (; rows; rows--, target += target_step, source += source_step) {                                      \
            const type *x = (const type *)source;                                                                 \
            type best = x[0];                                                                                     \
            if (cols < SHORT || (type)0.5 == 0) { /* compilers vectorise this for integers */                     \
                for (ptrdiff_t j = 0; j < cols; j++) any_doubt |= DOUBT(x[j]), best = PICK(x[j], best);           \
            } else if (cols < 4 * LONG) {                                                                         \
                best = name##_along(SHORT, x, cols, doubt);                                                       \
            } else {                                                                                              \
                best = name##_along(LONG, x, cols, doubt); /* several vectors hide a pick's latency */            \
            }                                                                                                     \
            *(type *)target = best;                                                                               \
        }                                                                                                         \
        for (int v = 0; v < LONG; v++) any_doubt |= doubt[v];                                                     \
        return any_doubt != 0;                                                                                    \
    }

#define EXTREMES(X, kind, ...) X(MINIMUM, kind, SMALLER, __VA_ARGS__) X(MAXIMUM, kind, LARGER, __VA_ARGS__)
#define INTEGERS(X, bits)                                      \
    EXTREMES(X, I##bits, int##bits##_t, uint##bits##_t, NEVER) \
    EXTREMES(X, U##bits, uint##bits##_t, uint##bits##_t, NEVER)
#define REALS(X, kind, type, bits_type) EXTREMES(X, kind, type, bits_type, is_unusual_##type)
#define PICKS(X)                                                   \
    INTEGERS(X, 8) INTEGERS(X, 16) INTEGERS(X, 32) INTEGERS(X, 64) \
    REALS(X, F32, float, uint32_t) REALS(X, F64, double, uint64_t)
#define DEFINE(reducer, kind, ...) DEFINE_PICK(reducer##_##kind, __VA_ARGS__)
#define ENTER(reducer, kind, ...) \
    table->reduce[reducer][KIND_##kind] = (ReduceKernels){reducer##_##kind##_rows, reducer##_##kind##_columns};

PICKS(DEFINE)

#define DEFINE_SELECT(bits)                                                                                           \
    INLINE void select_##bits##_by(char *const *data, ptrdiff_t n, const ptrdiff_t target, const ptrdiff_t condition, \
                                   const ptrdiff_t yes, const ptrdiff_t no)                                           \
    {                                                                                                                 \
        char *restrict to = data[0];                                                                                  \
        const char *chooser = data[1], *first = data[2], *second = data[3];                                           \
        for (ptrdiff_t i = 0; i < n; i++) {                                                                           \
            const uint##bits##_t x = *(const uint##bits##_t *)(first + i * yes);                                      \
            const uint##bits##_t y = *(const uint##bits##_t *)(second + i * no);                                      \
            *(uint##bits##_t *)(to + i * target) = y ^ ((x ^ y) & -(uint##bits##_t)(chooser[i * condition] != 0));    \
        }                                                                                                             \
    }                                                                                                                 \
    static void select_##bits(char *const *data, ptrdiff_t n, const ptrdiff_t *strides)                               \
    {                                                                                                                 \
        enum { SIZE = bits / 8 };                                                                                     \
        if (strides[0] == SIZE && strides[1] == 1) {                                                                  \
            if (strides[2] == SIZE && strides[3] == SIZE) return select_##bits##_by(data, n, SIZE, 1, SIZE, SIZE);    \
            if (strides[2] == SIZE && strides[3] == 0) return select_##bits##_by(data, n, SIZE, 1, SIZE, 0);          \
            if (strides[2] == 0 && strides[3] == SIZE) return select_##bits##_by(data, n, SIZE, 1, 0, SIZE);          \
            if (strides[2] == 0 && strides[3] == 0) return select_##bits##_by(data, n, SIZE, 1, 0, 0);                \
        }                                                                                                             \
        select_##bits##_by(data, n, strides[0], strides[1], strides[2], strides[3]);                                  \
    }

DEFINE_SELECT(8)
DEFINE_SELECT(16)
DEFINE_SELECT(32)
DEFINE_SELECT(64)

INSTALL(pick)
{
    PICKS(ENTER)
    table->select[1] = select_8, table->select[2] = select_16;
    table->select[4] = select_32, table->select[8] = select_64;
}
