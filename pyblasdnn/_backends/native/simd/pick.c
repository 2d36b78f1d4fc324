/* Kernels that pick items and compute none: maxima, minima and `where`. */
#include "vectors.h"

enum { HELD_BYTES = 64, GROUP = 4 };

#define LARGER(x, y) ((x) > (y) ? (x) : (y))
#define SMALLER(x, y) ((x) < (y) ? (x) : (y))
#define NEVER_ODD(x) 0

INLINE uint32_t is_odd_f32(float x)
{
    const uint32_t bits = (union { float value; uint32_t bits; }){x}.bits;
    return -((x != x) | (bits == UINT32_C(1) << 31));
}

INLINE uint64_t is_odd_f64(double x)
{
    const uint64_t bits = (union { double value; uint64_t bits; }){x}.bits;
    return -(uint64_t)((x != x) | (bits == UINT64_C(1) << 63));
}

#define DEFINE_PICK(name, PICK, type, bits_type, IS_ODD)                                                             \
    INLINE bits_type name##_group(const int rows, type *restrict to, const char *from, ptrdiff_t step, ptrdiff_t n)  \
    {                                                                                                                \
        bits_type odd = 0;                                                                                           \
        for (ptrdiff_t j = 0; j < n; j++) {                                                                          \
            type best = to[j];                                                                                       \
            UNROLL for (int r = 0; r < rows; r++) {                                                                  \
                const type x = ((const type *)(from + r * step))[j];                                                 \
                best = PICK(x, best), odd |= IS_ODD(x);                                                              \
            }                                                                                                        \
            to[j] = best;                                                                                            \
        }                                                                                                            \
        return odd;                                                                                                  \
    }                                                                                                                \
    static int name##_columns(void *target, int has_values, Matrix source, ptrdiff_t rows, ptrdiff_t cols)           \
    {                                                                                                                \
        bits_type odd = 0;                                                                                           \
        if (!has_values) memcpy(target, source.data, cols * sizeof(type));                                           \
        for (; rows >= GROUP; rows -= GROUP, source.data += GROUP * source.row_stride)                               \
            odd |= name##_group(GROUP, target, source.data, source.row_stride, cols);                                \
        for (; rows; rows--, source.data += source.row_stride) odd |= name##_group(1, target, source.data, 0, cols); \
        return odd != 0;                                                                                             \
    }                                                                                                                \
    static int name##_rows(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step,           \
                           ptrdiff_t rows, ptrdiff_t cols)                                                           \
    {                                                                                                                \
        enum { HELD = HELD_BYTES / sizeof(type) };                                                                   \
        bits_type odd[HELD] = {0}, any_odd = 0;                                                                      \
        for (; rows; rows--, target += target_step, source += source_step) {                                         \
            const type *x = (const type *)source;                                                                    \
            type best = x[0], held[HELD];                                                                            \
            if (cols < HELD || (type)0.5 == 0) { /* compilers vectorise this for integers */                         \
                for (ptrdiff_t j = 0; j < cols; j++) best = PICK(x[j], best), any_odd |= IS_ODD(x[j]);               \
            } else {                                                                                                 \
                memcpy(held, x, sizeof held);                                                                        \
                /* The last step moves back, since to meet an item twice changes nothing. */                         \
                for (ptrdiff_t j = 0; j < cols; j += HELD) {                                                         \
                    const type *next = x + least(j, cols - HELD);                                                    \
                    _Pragma("omp simd") for (int v = 0; v < HELD; v++)                                               \
                        held[v] = PICK(next[v], held[v]), odd[v] |= IS_ODD(next[v]);                                 \
                }                                                                                                    \
                UNROLL for (int shift = 1; HELD >> shift; shift++)                                                   \
                    _Pragma("omp simd") for (int v = 0; v < HELD >> shift; v++)                                      \
                        held[v] = PICK(held[v + (HELD >> shift)], held[v]);                                          \
                best = held[0];                                                                                      \
            }                                                                                                        \
            *(type *)target = best;                                                                                  \
        }                                                                                                            \
        for (int v = 0; v < HELD; v++) any_odd |= odd[v];                                                            \
        return any_odd != 0;                                                                                         \
    }

#define KINDS(X)                                                               \
    X(I8, int8_t, uint8_t, NEVER_ODD) X(U8, uint8_t, uint8_t, NEVER_ODD)       \
    X(I16, int16_t, uint16_t, NEVER_ODD) X(U16, uint16_t, uint16_t, NEVER_ODD) \
    X(I32, int32_t, uint32_t, NEVER_ODD) X(U32, uint32_t, uint32_t, NEVER_ODD) \
    X(I64, int64_t, uint64_t, NEVER_ODD) X(U64, uint64_t, uint64_t, NEVER_ODD) \
    X(F32, float, uint32_t, is_odd_f32) X(F64, double, uint64_t, is_odd_f64)
#define DEFINE_BOTH(kind, ...) \
    DEFINE_PICK(min_##kind, SMALLER, __VA_ARGS__) DEFINE_PICK(max_##kind, LARGER, __VA_ARGS__)
#define ENTER(kind, ...)                                                                                              \
    table->pick_columns[0][KIND_##kind] = min_##kind##_columns, table->pick_rows[0][KIND_##kind] = min_##kind##_rows; \
    table->pick_columns[1][KIND_##kind] = max_##kind##_columns, table->pick_rows[1][KIND_##kind] = max_##kind##_rows;

KINDS(DEFINE_BOTH)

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
    KINDS(ENTER)
    table->select[1] = select_8, table->select[2] = select_16;
    table->select[4] = select_32, table->select[8] = select_64;
}
