/* Matrix products in registers. Compiled with REAL as float and as double. */
#include "vectors.h"

#define LANES (VECTOR_BYTES / REAL_BYTES)
#define ITEM ((ptrdiff_t)sizeof(REAL))
/* Six rows of this many vectors fill the register file: 32 with AVX-512, else 16. */
#define PANEL_VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define ITEMS_1(x, i) x(i)
#define ITEMS_2(x, i) ITEMS_1(x, i), ITEMS_1(x, i + 1)
#define ITEMS_4(x, i) ITEMS_2(x, i), ITEMS_2(x, i + 2)
#define ITEMS_8(x, i) ITEMS_4(x, i), ITEMS_4(x, i + 4)
#define ITEMS_16(x, i) ITEMS_8(x, i), ITEMS_8(x, i + 8)

/* In place, whereas GCC renames the sums at each step of an unrolled loop, and spills them. */
#if REAL_BYTES == 4
#define FMA_INSTRUCTION "vfmadd231ps"
#else
#define FMA_INSTRUCTION "vfmadd231pd"
#endif
#define MULTIPLY_ADD(sum, x, y) __asm__ volatile(FMA_INSTRUCTION " %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y))

enum { DEEP = 48 }; /* from this depth, a tile lasts long enough to prefetch its result */

typedef struct {
    REAL alpha, beta;
    int plain, reads_c;
} Scaling;

/* All rows of a times one panel of b. */
typedef struct {
    const char *a, *b;
    char *c;
    ptrdiff_t rows, cols, depth, a_row, a_col, b_row, c_row, ahead;
    const Scaling *scaling;
} Strip;

INLINE Scaling scaling_of(const Block *block)
{
    const double alpha = block->alpha.real, beta = block->beta.real;
    return (Scaling){alpha, beta, alpha == 1 && beta == 0, beta != 0};
}

INLINE int is_dense_square(const Block *block, ptrdiff_t rows)
{
    return rows == block->k && block->a.col == ITEM && block->a.row == rows * ITEM && scaling_of(block).plain;
}

#define WIDTH 1
#include "product_width.h"
#define WIDTH 2
#include "product_width.h"
#if LANES >= 4
#define WIDTH 4
#include "product_width.h"
#endif
#if LANES >= 8
#define WIDTH 8
#include "product_width.h"
#endif
#if LANES >= 16
#define WIDTH 16
#include "product_width.h"
#endif

#if LANES == 2
#define BY_WIDTH(name) {name##_1, name##_2}
#elif LANES == 4
#define BY_WIDTH(name) {name##_1, name##_2, name##_4}
#elif LANES == 8
#define BY_WIDTH(name) {name##_1, name##_2, name##_4, name##_8}
#else
#define BY_WIDTH(name) {name##_1, name##_2, name##_4, name##_8, name##_16}
#endif

/* log2 of the widest vector that fits in `cols`. */
INLINE int width_index(ptrdiff_t cols) { return 31 - __builtin_clz(least(cols, LANES)); }

static void tiny(const Block *block)
{
    static void (*const by_width[])(const Block *) = BY_WIDTH(tiny);
    void (*const kernel)(const Block *) = by_width[width_index(block->n)];
    const ptrdiff_t k = block->k;
    if (block->m < 32 || block->count > 1 || block->b.col != ITEM || !is_dense_square(block, k))
        return kernel(block);
    /* A tall dense matrix is a stack of squares, and a few rows more. */
    Block squares = *block, rest = *block;
    squares.m = k;
    squares.count = block->m / k;
    squares.a.step = k * block->a.row;
    squares.b.step = 0;
    squares.c.step = k * block->c.row;
    kernel(&squares);
    rest.m = block->m % k;
    rest.a.data += squares.count * squares.a.step;
    rest.c.data += squares.count * squares.c.step;
    kernel(&rest);
}

static void strips(const Block *block, ptrdiff_t panel_step, ptrdiff_t ahead)
{
    static void (*const by_width[])(const Strip *) = BY_WIDTH(strip);
    const ptrdiff_t panel = PANEL_VECTORS * LANES;
    const Scaling scaling = scaling_of(block);
    Strip strip = {
        .rows = block->m, .depth = block->k, .a_row = block->a.row, .a_col = block->a.col,
        .b_row = block->b.row, .c_row = block->c.row, .ahead = ahead, .scaling = &scaling,
    };
    for (ptrdiff_t item = 0; item < block->count; item++) {
        strip.a = block->a.data + item * block->a.step;
        for (ptrdiff_t j = 0; j < block->n; j += panel) {
            strip.b = block->b.data + item * block->b.step + j / panel * panel_step;
            strip.c = block->c.data + item * block->c.step + j * ITEM;
            strip.cols = least(panel, block->n - j);
            by_width[width_index(strip.cols)](&strip);
        }
    }
}

#include "product_dots.h"

static double peak(ptrdiff_t rounds)
{
    enum { CHAINS = 12 };
    static volatile REAL opaque = 0.5;
    const reals half = (reals){0} + opaque;
    reals chains[CHAINS];
    UNROLL for (int i = 0; i < CHAINS; i++) chains[i] = half + (REAL)i;
    for (ptrdiff_t round = 0; round < rounds; round++)
        UNROLL for (int i = 0; i < CHAINS; i++) chains[i] = chains[i] * half + half;
    UNROLL for (int i = 1; i < CHAINS; i++) chains[0] += chains[i];
    return lane_sum(chains[0]) * (double)rounds; /* every lane settles at 1 */
}

INSTALL(PASTE(product, REAL))
{
    table->PASTE(product, REAL) = (ProductKernels){LANES, PANEL_VECTORS * LANES, tiny, strips, dots, peak};
}
