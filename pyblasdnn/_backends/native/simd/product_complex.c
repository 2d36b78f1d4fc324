/* Complex products. The real and the imaginary parts of a each get sums of their own, which meet only at the end,
 * so the inner loop is a real product's, and conjugation is a choice of signs. */
#include "complex.h"
#include "lane_totals.h"

enum { TILE_HEIGHT = REGISTERS == 32 ? 6 : 3, DOT_COLS = 4, ROW_VECTORS = 4, SWEEP_DEPTH = REGISTERS / 4 };

INLINE int has_scales(const Block *block)
{
    return block->alpha.real != 1 || block->alpha.imag != 0 || block->beta.real != 0 || block->beta.imag != 0;
}

/* As every slice of k but the first does. */
INLINE int only_adds(const Block *block)
{
    return block->alpha.real == 1 && block->alpha.imag == 0 && block->beta.real == 1 && block->beta.imag == 0;
}

/* From the sums of b times the real and the imaginary parts of a. */
INLINE reals combined(reals by_real, reals by_imag, const Block *block)
{
    const REAL a_sign = block->a.conjugate ? -1 : 1, b_sign = block->b.conjugate ? -1 : 1;
    return by_real * in_every_lane(1, b_sign) + swap_parts(by_imag) * in_every_lane(-a_sign * b_sign, a_sign);
}

INLINE void store_scaled(char *c, const ptrdiff_t bytes, reals product, const Block *block)
{
    const int is_whole = __builtin_constant_p(bytes) && bytes == VECTOR_BYTES;
    if (block->alpha.real != 1 || block->alpha.imag != 0)
        product = scaled(product, block->alpha.real, block->alpha.imag);
    if (block->beta.real != 0 || block->beta.imag != 0)
        product += scaled(is_whole ? *(reals *)c : load_padded(c, bytes), block->beta.real, block->beta.imag);
    if (is_whole) *(reals *)c = product;
    else store_part(c, bytes, (words)product);
}

static NOINLINE void store_scaled_tile(char *c, reals products[][2], int rows, int vectors, ptrdiff_t last_bytes,
                                       const Block *block)
{
    for (int r = 0; r < rows; r++, c += block->c.row_stride) {
        if (vectors == 2) store_scaled(c, VECTOR_BYTES, products[r][0], block);
        store_scaled(c + (vectors - 1) * VECTOR_BYTES, last_bytes, products[r][vectors - 1], block);
    }
}

INLINE void tile(const int rows, const int vectors, const ptrdiff_t last_bytes, const Block *block, const char *a,
                 const char *b, char *c)
{
    const int is_whole = __builtin_constant_p(last_bytes) && last_bytes == VECTOR_BYTES;
    const ptrdiff_t a_row = block->a.row_stride, a_col = block->a.col_stride, b_row = block->b.row_stride;
    reals by_real[6][2], by_imag[6][2];
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++) by_real[r][v] = by_imag[r][v] = (reals){0};
    ptrdiff_t left = block->k;
    _Pragma("GCC unroll 1") do {
        reals from_b[2];
        UNROLL for (int v = 0; v < vectors; v++)
            from_b[v] = is_whole || v < vectors - 1 ? ((const reals *)b)[v]
                                                    : load_padded(b + v * VECTOR_BYTES, last_bytes);
        UNROLL for (int r = 0; r < rows; r++) {
            const REAL *from_a = (const REAL *)(a + r * a_row);
            UNROLL for (int v = 0; v < vectors; v++) by_real[r][v] += from_a[0] * from_b[v];
            UNROLL for (int v = 0; v < vectors; v++) by_imag[r][v] += from_a[1] * from_b[v];
        }
        a += a_col, b += b_row;
    } while (--left);
#define PRODUCT(r, v) combined(by_real[r][v], by_imag[r][v], block)
    if (is_whole && only_adds(block)) {
        UNROLL for (int r = 0; r < rows; r++, c += block->c.row_stride)
            UNROLL for (int v = 0; v < vectors; v++) ((reals *)c)[v] += PRODUCT(r, v);
        return;
    }
    if (has_scales(block)) {
        reals products[6][2];
        UNROLL for (int r = 0; r < rows; r++)
            UNROLL for (int v = 0; v < vectors; v++) products[r][v] = PRODUCT(r, v);
        return store_scaled_tile(c, products, rows, vectors, last_bytes, block);
    }
    UNROLL for (int r = 0; r < rows; r++, c += block->c.row_stride)
        UNROLL for (int v = 0; v < vectors; v++) {
            if (is_whole || v < vectors - 1) ((reals *)c)[v] = PRODUCT(r, v);
            else store_part(c + v * VECTOR_BYTES, last_bytes, (words)PRODUCT(r, v));
        }
}

#include "product_masked.h"

/* The compiler would read a vector again for each use, which doubles the time if it straddles cache lines. */
INLINE reals read_once(reals x)
{
#ifdef NATIVE_WIDTH
    __asm__("" : "+v"(x));
#endif
    return x;
}

/* One row of a times `bytes` of each row of b. Narrow sums take turns, to hide the FMA's latency. */
INLINE void row_tile(const int vectors, const int is_whole, const Block *block, const char *a, const char *b, char *c,
                     ptrdiff_t bytes, int may_chain)
{
    const int chains = ROW_VECTORS / vectors;
    const ptrdiff_t a_col = block->a.col_stride, b_row = block->b.row_stride;
    const ptrdiff_t last_bytes = is_whole ? VECTOR_BYTES : bytes - (vectors - 1) * VECTOR_BYTES;
    reals by_real[ROW_VECTORS], by_imag[ROW_VECTORS];
    UNROLL for (int v = 0; v < chains * vectors; v++) by_real[v] = by_imag[v] = (reals){0};
#define ROW_STEP(chain)                                                                                 \
    UNROLL for (int v = 0; v < vectors; v++) {                                                          \
        const char *from = b + v * VECTOR_BYTES;                                                        \
        const int is_part = !is_whole && v == vectors - 1;                                              \
        const reals from_b = is_part ? load_padded(from, last_bytes) : read_once(*(const reals *)from); \
        by_real[chain * vectors + v] += ((const REAL *)a)[0] * from_b;                                  \
        by_imag[chain * vectors + v] += ((const REAL *)a)[1] * from_b;                                  \
    }
    ptrdiff_t left = block->k;
    for (; may_chain && left >= chains; left -= chains)
        UNROLL for (int u = 0; u < chains; u++, a += a_col, b += b_row) ROW_STEP(u)
    _Pragma("GCC unroll 1") for (; left; left--, a += a_col, b += b_row) ROW_STEP(0)
    UNROLL for (int v = vectors; v < chains * vectors; v++)
        by_real[v % vectors] += by_real[v], by_imag[v % vectors] += by_imag[v];
    UNROLL for (int v = 0; v < vectors; v++, c += VECTOR_BYTES)
        store_scaled(c, v < vectors - 1 ? VECTOR_BYTES : last_bytes, combined(by_real[v], by_imag[v], block), block);
}

static void one_row(const Block *given, int may_chain)
{
    enum { MOST_BYTES = ROW_VECTORS * VECTOR_BYTES };
    const Block copy = *given, *block = &copy;
    for (ptrdiff_t item = 0; item < block->count; item++) {
        const char *a = item_at(block->a, item, 0, 0), *b = item_at(block->b, item, 0, 0);
        char *c = item_at(block->c, item, 0, 0);
        ptrdiff_t left = block->n * ITEM;
        for (; left >= MOST_BYTES; left -= MOST_BYTES, b += MOST_BYTES, c += MOST_BYTES)
            row_tile(ROW_VECTORS, 1, block, a, b, c, MOST_BYTES, 0);
#define VECTORS_CASE(n) case n: row_tile(n, 0, block, a, b, c, left, may_chain); break;
        switch (ceil_div(left, VECTOR_BYTES)) { ONE_TO_FOUR(VECTORS_CASE) }
    }
}

/* A lone dot product runs `chains` sums at once, to hide the FMA's latency. */
INLINE void dot_tile(const int cols, const int chains, int is_plain, const Block *block, const char *a, const char *b,
                     char *c)
{
    const ptrdiff_t bytes = block->k * ITEM, b_col = block->b.col_stride;
    reals straight[DOT_COLS], crossed[DOT_COLS];
    UNROLL for (int j = 0; j < cols * chains; j++) straight[j] = crossed[j] = (reals){0};
#define STEP(first, READ)                                                                   \
    {                                                                                       \
        const reals from_a = read_once(READ(a + at)), swapped = swap_parts(from_a);         \
        UNROLL for (int j = 0; j < cols; j++) {                                             \
            const reals from_b = read_once(READ(b + j * b_col + at));                       \
            straight[first + j] += from_a * from_b, crossed[first + j] += swapped * from_b; \
        }                                                                                   \
    }
#define WHOLE(from) *(const reals *)(from)
#define TAIL(from) (reals)load_part(from, bytes - at, (words){0})
    ptrdiff_t at = 0;
    for (ptrdiff_t rounds = chains > 1 ? bytes / (chains * VECTOR_BYTES) : 0; rounds; rounds--) {
        UNROLL for (int u = 0; u < chains; u++, at += VECTOR_BYTES) STEP(u, WHOLE)
    }
    for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES) STEP(0, WHOLE)
    if (at < bytes) STEP(0, TAIL)
    UNROLL for (int u = 1; u < chains; u++) straight[0] += straight[u], crossed[0] += crossed[u];
    const REAL a_sign = block->a.conjugate ? -1 : 1, b_sign = block->b.conjugate ? -1 : 1;
    union { reals vectors[2 * DOT_COLS]; REAL parts[DOT_COLS][2]; } totals;
    UNROLL for (int j = 0; j < cols; j++) {
        totals.vectors[2 * j] = straight[j] * in_every_lane(1, -a_sign * b_sign);
        totals.vectors[2 * j + 1] = crossed[j] * in_every_lane(a_sign, b_sign);
    }
    add_up_lanes(totals.vectors, 2 * cols);
    UNROLL for (int j = 0; j < cols; j++, c += block->c.col_stride) {
        if (is_plain) memcpy(c, totals.parts[j], ITEM);
        else store_scaled(c, ITEM, in_every_lane(totals.parts[j][0], totals.parts[j][1]), block);
    }
}

static void dots(const Block *given, int may_chain, int restarts_sums)
{
    const Block copy = *given, *block = &copy;
    const int is_plain = !has_scales(block);
    for (ptrdiff_t item = 0; item < block->count; item++)
        for (ptrdiff_t j = 0, cols; j < block->n; j += cols) {
            cols = block->n - j >= DOT_COLS ? DOT_COLS : 1;
            const char *b = block->b.data + item * block->b.stack_stride + j * block->b.col_stride;
            const char *a = block->a.data + item * block->a.stack_stride;
            char *c = block->c.data + item * block->c.stack_stride + j * block->c.col_stride;
            for (ptrdiff_t i = 0; i < block->m; i++, a += block->a.row_stride, c += block->c.row_stride) {
                if (cols == 1 && may_chain) dot_tile(1, DOT_COLS, is_plain, block, a, b, c);
                else if (cols == 1) dot_tile(1, 1, is_plain, block, a, b, c);
                else dot_tile(DOT_COLS, 1, is_plain, block, a, b, c);
            }
        }
}

/* Adds `depth` rows of b, times the items of one row of a, to a row of sums. */
INLINE void sweep_rows(const int depth, reals *sums, const char *a, const char *b, const Block *block)
{
    const ptrdiff_t bytes = block->n * ITEM, b_row = block->b.row_stride;
    REAL from_a[SWEEP_DEPTH][2];
    UNROLL for (int p = 0; p < depth; p++) memcpy(from_a[p], a + p * block->a.col_stride, ITEM);
    FOR_VECTORS(VECTOR_BYTES, bytes,
        reals by_real = {0}, by_imag = {0};
        UNROLL for (int p = 0; p < depth; p++) {
            const char *from = b + p * b_row + at;
            const reals from_b = lanes == VECTOR_BYTES ? read_once(*(const reals *)from) : load_padded(from, lanes);
            by_real += from_a[p][0] * from_b, by_imag += from_a[p][1] * from_b;
        }
        *sums++ += combined(by_real, by_imag, block))
}

static void sweep(const Block *given, char *buffer)
{
    const Block copy = *given, *block = &copy;
    const ptrdiff_t vectors = ceil_div(block->n, LANES);
    reals *sums = memset(buffer, 0, block->m * vectors * VECTOR_BYTES);
    for (ptrdiff_t p = 0, depth; p < block->k; p += depth) {
        depth = block->k - p >= SWEEP_DEPTH ? SWEEP_DEPTH : block->k - p >= 2 ? 2 : 1;
        for (ptrdiff_t i = 0; i < block->m; i++) {
            const char *a = item_at(block->a, 0, i, p), *b = item_at(block->b, 0, p, 0);
            if (depth == SWEEP_DEPTH) sweep_rows(SWEEP_DEPTH, sums + i * vectors, a, b, block);
            else if (depth == 2) sweep_rows(2, sums + i * vectors, a, b, block);
            else sweep_rows(1, sums + i * vectors, a, b, block);
        }
    }
    for (ptrdiff_t i = 0; i < block->m; i++) {
        char *c = item_at(block->c, 0, i, 0);
        FOR_VECTORS(VECTOR_BYTES, block->n * ITEM, store_scaled(c + at, lanes, *sums++, block))
    }
}

INSTALL(PASTE(product_complex, REAL))
{
    ProductKernels *kernels = &table->product[COMPLEX_KIND];
    kernels->lanes = LANES, kernels->panel = PANEL, kernels->strips = strips, kernels->dots = dots;
    kernels->sweep = sweep, kernels->one_row = one_row;
}
