/* Products that no register tile suits: dot products with any strides, and stacks whose matrices are interleaved. */
#include "vectors.h"

enum { CHAINS = 8, ACROSS_BYTES = 4096, ACROSS_DEPTH = 4, ACROSS_ITEM_BYTES = 16384 };
enum { ACROSS_STEPS = 16 }; /* after which the sums move to totals in double */

#define FOR_EACH_RESULT(block)                              \
    for (ptrdiff_t index = 0; index < block.count; index++) \
        for (ptrdiff_t i = 0; i < block.m; i++)             \
            for (ptrdiff_t j = 0; j < block.n; j++)

/* Floating sums are doubles, as in OpenBLAS's strided dot. */
#define DEFINE_LOOPS(name, type, sum_type)                                                     \
    static void name(const Block *given)                                                       \
    {                                                                                          \
        const Block block = *given;                                                            \
        const ptrdiff_t a_step = block.a.col_stride, b_step = block.b.row_stride;              \
        const sum_type alpha = block.alpha.real, beta = block.beta.real;                       \
        FOR_EACH_RESULT(block) {                                                               \
            const char *a = item_at(block.a, index, i, 0), *b = item_at(block.b, index, 0, j); \
            type *c = item_at(block.c, index, i, j);                                           \
            sum_type sums[CHAINS] = {0};                                                       \
            ptrdiff_t left = block.k;                                                          \
            for (; left >= CHAINS; left -= CHAINS)                                             \
                UNROLL for (int u = 0; u < CHAINS; u++, a += a_step, b += b_step)              \
                    sums[u] += (sum_type) * (const type *)a * *(const type *)b;                \
            for (; left; left--, a += a_step, b += b_step)                                     \
                sums[0] += (sum_type) * (const type *)a * *(const type *)b;                    \
            UNROLL for (int u = 0; u < CHAINS / 2; u++) sums[u] += sums[u + CHAINS / 2];       \
            const sum_type product = alpha * ((sums[0] + sums[1]) + (sums[2] + sums[3]));      \
            *c = beta ? product + beta * *c : product;                                         \
        }                                                                                      \
    }

DEFINE_LOOPS(itemwise_f32, float, double)
DEFINE_LOOPS(itemwise_f64, double, double)
DEFINE_LOOPS(itemwise_16, uint16_t, uint32_t)
DEFINE_LOOPS(itemwise_32, uint32_t, uint32_t)
DEFINE_LOOPS(itemwise_64, uint64_t, uint64_t)

/* A real scale must not mix an infinite part into the other. */
INLINE Scalar scaled(Scalar by, Scalar x)
{
    if (by.imag == 0) return (Scalar){by.real * x.real, by.real * x.imag};
    return (Scalar){by.real * x.real - by.imag * x.imag, by.real * x.imag + by.imag * x.real};
}

#define WIDEN(from) __builtin_convertvector(*(const stored *)(from), pair)
#define DEFINE_COMPLEX_LOOPS(name, type)                                                                           \
    static void name(const Block *given)                                                                           \
    {                                                                                                              \
        typedef type stored VECTOR(2 * sizeof(type));                                                              \
        typedef double pair VECTOR(16);                                                                            \
        const Block block = *given;                                                                                \
        const double a_sign = block.a.conjugate ? -1 : 1, b_sign = block.b.conjugate ? -1 : 1;                     \
        FOR_EACH_RESULT(block) {                                                                                   \
            const char *a = item_at(block.a, index, i, 0), *b = item_at(block.b, index, 0, j);                     \
            type *c = item_at(block.c, index, i, j);                                                               \
            pair straights[2] = {0}, crosses[2] = {0};                                                             \
            for (ptrdiff_t left = block.k; left;)                                                                  \
                UNROLL for (int u = 0; u < 2; u++, left--, a += block.a.col_stride, b += block.b.row_stride) {     \
                    if (!left) break;                                                                              \
                    const pair x = WIDEN(a), y = WIDEN(b);                                                         \
                    straights[u] += x * y, crosses[u] += (pair){x[1], x[0]} * y;                                   \
                }                                                                                                  \
            const pair straight = straights[0] + straights[1], crossed = crosses[0] + crosses[1];                  \
            Scalar sum = {straight[0] - a_sign * b_sign * straight[1], a_sign * crossed[0] + b_sign * crossed[1]}; \
            sum = scaled(block.alpha, sum);                                                                        \
            if (block.beta.real != 0 || block.beta.imag != 0) {                                                    \
                const Scalar before = scaled(block.beta, (Scalar){c[0], c[1]});                                    \
                sum.real += before.real, sum.imag += before.imag;                                                  \
            }                                                                                                      \
            c[0] = sum.real, c[1] = sum.imag;                                                                      \
        }                                                                                                          \
    }

DEFINE_COMPLEX_LOOPS(itemwise_c64, float)
DEFINE_COMPLEX_LOOPS(itemwise_c128, double)

/* Adds `depth` products to n results. With `shares_b`, b is the same for all of them. */
#define DEFINE_ACROSS(name, type, parts)                                                                            \
    INLINE void name##_step(const int depth, const int shares_b, const int starts, type *restrict c, const char *a, \
                            ptrdiff_t a_step, const char *b, ptrdiff_t b_step, ptrdiff_t n)                         \
    {                                                                                                               \
        _Pragma("omp simd") for (ptrdiff_t v = 0; v < n; v++) {                                                     \
            type real = 0, imag = 0, less = 0, more = 0; /* four sums, so that x and y may swap */                  \
            UNROLL for (int p = 0; p < depth; p++) {                                                                \
                const type *x = (const type *)(a + p * a_step) + v * parts;                                         \
                const type *y = (const type *)(b + p * b_step) + (shares_b ? 0 : v * parts);                        \
                real += x[0] * y[0], less += x[parts - 1] * y[parts - 1];                                           \
                imag += x[0] * y[parts - 1], more += x[parts - 1] * y[0];                                           \
            }                                                                                                       \
            if (parts == 2) real -= less, imag += more;                                                             \
            c[v * parts] = starts ? real : c[v * parts] + real;                                                     \
            if (parts == 2) c[v * parts + 1] = starts ? imag : c[v * parts + 1] + imag;                             \
        }                                                                                                           \
    }                                                                                                               \
    INLINE void name##_sum(const int shares_b, type *c, const char *a, ptrdiff_t a_step, const char *b,             \
                           ptrdiff_t b_step, ptrdiff_t k, ptrdiff_t n)                                              \
    {                                                                                                               \
        const ptrdiff_t first = (k - 1) % ACROSS_DEPTH + 1;                                                         \
        if (first == 1) name##_step(1, shares_b, 1, c, a, a_step, b, b_step, n);                                    \
        if (first == 2) name##_step(2, shares_b, 1, c, a, a_step, b, b_step, n);                                    \
        if (first == 3) name##_step(3, shares_b, 1, c, a, a_step, b, b_step, n);                                    \
        if (first == 4) name##_step(4, shares_b, 1, c, a, a_step, b, b_step, n);                                    \
        /* Rows from distant parts of k are streams that the CPU follows, even if they are short. */                \
        const ptrdiff_t apart = (k - first) / ACROSS_DEPTH;                                                         \
        double totals[ACROSS_ITEM_BYTES / sizeof(type)];                                                            \
        if (apart >= ACROSS_STEPS) memset(totals, 0, n * parts * sizeof(double));                                   \
        for (ptrdiff_t p = 0; p < apart; p++) {                                                                     \
            if (p % ACROSS_STEPS == ACROSS_STEPS - 1)                                                               \
                for (ptrdiff_t v = 0; v < n * parts; v++)                                                           \
                    totals[v] += c[v], c[v] = 0;                                                                    \
            name##_step(ACROSS_DEPTH, shares_b, 0, c, a + (first + p) * a_step, apart * a_step,                     \
                        b + (first + p) * b_step, apart * b_step, n);                                               \
        }                                                                                                           \
        for (ptrdiff_t v = 0; v < (apart < ACROSS_STEPS ? 0 : n * parts); v++) c[v] += totals[v];                   \
    }                                                                                                               \
    static void name(const Block *given)                                                                            \
    {                                                                                                               \
        const Block block = *given;                                                                                 \
        const ptrdiff_t a_step = block.a.col_stride, b_step = block.b.row_stride;                                   \
        /* Operands that are read more than once should stay in cache meanwhile. */                                 \
        const ptrdiff_t run = (block.m * block.n == 1 ? ACROSS_ITEM_BYTES : ACROSS_BYTES) / (parts * sizeof(type)); \
        for (ptrdiff_t index = 0; index < block.count; index += run)                                                \
            for (ptrdiff_t i = 0, n = least(run, block.count - index); i < block.m; i++)                            \
                for (ptrdiff_t j = 0; j < block.n; j++) {                                                           \
                    const char *a = item_at(block.a, index, i, 0), *b = item_at(block.b, index, 0, j);              \
                    type *c = item_at(block.c, index, i, j);                                                        \
                    if (block.b.stack_stride == 0) name##_sum(1, c, a, a_step, b, b_step, block.k, n);              \
                    else name##_sum(0, c, a, a_step, b, b_step, block.k, n);                                        \
                }                                                                                                   \
    }

DEFINE_ACROSS(across_f32, float, 1)
DEFINE_ACROSS(across_f64, double, 1)
DEFINE_ACROSS(across_c64, float, 2)
DEFINE_ACROSS(across_c128, double, 2)

INSTALL(product_itemwise)
{
    ProductKernels *product = table->product;
    product[KIND_F32].itemwise = itemwise_f32, product[KIND_F32].across = across_f32;
    product[KIND_F64].itemwise = itemwise_f64, product[KIND_F64].across = across_f64;
    product[KIND_C64].itemwise = itemwise_c64, product[KIND_C64].across = across_c64;
    product[KIND_C128].itemwise = itemwise_c128, product[KIND_C128].across = across_c128;
    product[KIND_I16].itemwise = product[KIND_U16].itemwise = itemwise_16;
    product[KIND_I32].itemwise = product[KIND_U32].itemwise = itemwise_32;
    product[KIND_I64].itemwise = product[KIND_U64].itemwise = itemwise_64;
}
