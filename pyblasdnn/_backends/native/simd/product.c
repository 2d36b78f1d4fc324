/* Matrix products in registers. Compiled with REAL as float and as double, and for PAIRS. */
#include "product_items.h"

#if VECTOR_BYTES / REAL_BYTES == 16
#define LANES 16
#elif VECTOR_BYTES / REAL_BYTES == 8
#define LANES 8
#elif VECTOR_BYTES / REAL_BYTES == 4
#define LANES 4
#else
#define LANES 2
#endif
#define ITEM ((ptrdiff_t)sizeof(REAL))
/* Six rows of this many vectors fill the register file. */
#define PANEL_VECTORS (REGISTERS / 8)
#define ITEMS_1(x, i) x(i)
#define ITEMS_2(x, i) ITEMS_1(x, i), ITEMS_1(x, i + 1)
#define ITEMS_4(x, i) ITEMS_2(x, i), ITEMS_2(x, i + 2)
#define ITEMS_8(x, i) ITEMS_4(x, i), ITEMS_4(x, i + 4)
#define ITEMS_16(x, i) ITEMS_8(x, i), ITEMS_8(x, i + 8)

enum {
    DEEP = 48, /* from this depth, a tile lasts long enough to prefetch its result */
    PANEL = PANEL_VECTORS * LANES,
    PANEL_BYTES = PANEL_VECTORS * VECTOR_BYTES,
    ROW_VECTORS = 8, /* enough sums to hide the FMA's latency */
    STEPS_TO_PREFETCH = 2,
};

/* With AVX-512, one masked vector is twice as fast as two narrower ones that overlap. */
#if VECTOR_BYTES == 64 && !defined PAIRS
#define HAS_MASKS 1
#else
#define HAS_MASKS 0
#endif

/* What a register tile may assume. From IN_PLACE on, it has whole vectors, and contiguous rows of a. */
typedef enum {
    RAGGED,
    MASKED, /* part of one vector */
    IN_PLACE,
    LEADING, /* it prefetches, and either packs its panel or finds it packed */
} Form;

#define AS_IT_IS KIND_OTHER /* the kind that a tile packs, if it packs nothing */

typedef struct {
    REAL alpha, beta;
    int plain, reads_c;
} Scaling;

/* All rows of a times one panel of b. */
typedef struct {
    const char *a, *b;
    char *c, *copy;
    ptrdiff_t rows, cols, depth, a_row, a_col, b_row, c_row;
    uintptr_t ahead; /* the next address to prefetch */
    ptrdiff_t ahead_step;
    const Scaling *scaling;
} Strip;

INLINE void prefetch_panel_row(uintptr_t *at, ptrdiff_t step)
{
    UNROLL for (int line = 0; line < PANEL_BYTES; line += CACHE_LINE) __builtin_prefetch((const char *)*at + line);
    *at += step;
}

INLINE void move_down(Strip *s, ptrdiff_t rows)
{
    s->rows -= rows;
    s->a += rows * s->a_row;
    s->c += rows * s->c_row;
}

INLINE Scaling scaling_of(const Block *block)
{
    const double alpha = block->alpha.real, beta = block->beta.real;
    return (Scaling){alpha, beta, alpha == 1 && beta == 0, beta != 0};
}

__attribute__((unused)) INLINE int is_dense_square(const Block *block, ptrdiff_t rows)
{
    return rows == block->k && block->a.col_stride == ITEM && block->a.row_stride == rows * ITEM
        && scaling_of(block).plain;
}

/* Idle lanes hold a quiet NaN, which raises no flag whatever it meets. */
INLINE reals load_masked(const char *from, ptrdiff_t bytes) { return (reals)load_part(from, bytes, ~(words){0}); }

#define WIDTH 1
#include "product_width.h"
#define WIDTH 2
#if defined __clang__ && defined __x86_64__ && REAL_BYTES == 4
/* Clang would do two floats in a register of four, whose idle lanes raise flags. */
#pragma float_control(precise, on, push)
#pragma float_control(except, on)
#include "product_width.h"
#pragma float_control(pop)
#else
#include "product_width.h"
#endif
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

#include "product_strips.h"

#ifdef PAIRS
INSTALL(product_pairs)
{
    table->product_pairs = (ProductKernels){.lanes = LANES, .panel = PANEL, .packs_in_tile = 1, .strips = strips};
}
#else
#include "product_shallow.h"

static void tiny(const Block *block)
{
    if (block->n > 2 * LANES) return shallow(block);
    static void (*const by_width[])(const Block *) = BY_WIDTH(tiny);
    /* Two vectors of two take twice the multiplies, which outweighs filling one of four if the rows are many. */
    if (LANES >= 4 && block->n == 3 && block->m >= 8 && scaling_of(block).plain)
        return by_width[width_index(4)](block);
    void (*const kernel)(const Block *) = by_width[width_index(block->n)];
    const ptrdiff_t k = block->k;
    if (block->m < 32 || block->count > 1 || block->b.col_stride != ITEM || !is_dense_square(block, k))
        return kernel(block);
    /* A tall dense matrix is a stack of squares, and a few rows more. */
    Block squares = *block, rest = *block;
    squares.m = k;
    squares.count = block->m / k;
    squares.a.stack_stride = k * block->a.row_stride;
    squares.b.stack_stride = 0;
    squares.c.stack_stride = k * block->c.row_stride;
    kernel(&squares);
    rest.m = block->m % k;
    rest.a.data += squares.count * squares.a.stack_stride;
    rest.c.data += squares.count * squares.c.stack_stride;
    kernel(&rest);
}

static void one_row(const Block *block, int may_chain)
{
    static void (*const by_width[])(const Block *, int) = BY_WIDTH(one_row);
    by_width[width_index(block->n)](block, may_chain);
}

#include "product_dots.h"
#include "product_sweep.h"
#if HAS_MASKS
#include "product_small.h"
#endif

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
    return chains[0][0] * (double)(LANES * rounds); /* every lane settles at 1 */
}

INSTALL(PASTE(product, REAL))
{
    ProductKernels *kernels = &table->product[REAL_BYTES == 4 ? KIND_F32 : KIND_F64];
    kernels->lanes = LANES, kernels->panel = PANEL, kernels->packs_in_tile = 1;
    kernels->tiny = tiny, kernels->strips = strips, kernels->dots = dots, kernels->sweep = sweep, kernels->peak = peak;
    kernels->one_row = one_row;
#if HAS_MASKS
    kernels->small = small;
#endif
}
#endif
