/* Products as dot products along k: a few rows times transposed weights, read once as they lie. */

#include "lane_totals.h"

typedef int8_t mask VECTOR(VECTOR_BYTES);

enum { DOT_ROWS = 4, DOT_COLS = REGISTERS == 32 ? 4 : 3, DOT_CHAINS = 4 };
enum { RUN_BYTES = LONGEST_LANE_SUM * VECTOR_BYTES, LONG_STREAM_BYTES = 64 << 10 };
/* With AVX-512, a prefetch for each load halves the speed from L2. */
enum { UNPREFETCHED_BYTES = VECTOR_BYTES == 64 ? 512 << 10 : 0 };

INLINE void dot_step(const int rows, const int cols, reals sums[][4], const char *a, ptrdiff_t a_row,
                     const char *b, ptrdiff_t b_col, const mask *keep)
{
    reals from_b[4];
    UNROLL for (int j = 0; j < cols; j++) {
        from_b[j] = *(const reals *)(b + j * b_col);
        if (keep) from_b[j] = (reals)((mask)from_b[j] & *keep);
    }
    UNROLL for (int i = 0; i < rows; i++) {
        reals from_a = *(const reals *)(a + i * a_row);
        if (keep) from_a = (reals)((mask)from_a & *keep);
#ifdef NATIVE_WIDTH
        UNROLL for (int j = 0; j < cols; j++) MULTIPLY_ADD(sums[i][j], from_a, from_b[j]);
#else
        UNROLL for (int j = 0; j < cols; j++) sums[i][j] += from_a * from_b[j];
#endif
    }
}

/* All rows of a times a few columns of b. */
typedef struct {
    const char *a, *b;
    char *c;
    ptrdiff_t rows, bytes, a_row, b_col, c_row, c_col;
    uintptr_t ahead; /* each tile prefetches its share of the next columns */
    ptrdiff_t ahead_step, ahead_share;
    const mask *tail;
    const Scaling *scaling;
} Dots;

/* A lone dot product runs `chains` sums at once, to hide the FMA's latency. */
INLINE void dot_tile(const int rows, const int cols, const int chains, const int restarts, const Dots d)
{
    enum { LINE_VECTORS = CACHE_LINE / VECTOR_BYTES };
    reals sums[DOT_ROWS][4];
    UNROLL for (int i = 0; i < rows * chains; i++)
        UNROLL for (int j = 0; j < cols; j++) sums[i][j] = (reals){0};
    const char *a = d.a, *b = d.b;
    ptrdiff_t left = d.bytes;
    reals earlier[4] = {0};
    if (restarts) {
        /* Each chain reads a stream of its own. */
        const ptrdiff_t stream = left / (chains * VECTOR_BYTES) * VECTOR_BYTES;
        for (const char *end = a + stream; a < end;) {
            const char *stop = a + least(end - a, RUN_BYTES / chains);
            for (; a < stop; a += VECTOR_BYTES, b += VECTOR_BYTES)
                UNROLL for (int u = 0; u < chains; u++)
                    dot_step(1, cols, sums + u, a + u * stream, 0, b + u * stream, d.b_col, NULL);
            UNROLL for (int u = 0; u < chains; u++)
                UNROLL for (int j = 0; j < cols; j++) earlier[j] += sums[u][j], sums[u][j] = (reals){0};
        }
        a += (chains - 1) * stream, b += (chains - 1) * stream, left -= chains * stream;
    }
    for (; chains > 1 && left >= chains * VECTOR_BYTES; left -= chains * VECTOR_BYTES)
        UNROLL for (int u = 0; u < chains; u++, a += VECTOR_BYTES, b += VECTOR_BYTES)
            dot_step(1, 1, sums + u, a, 0, b, 0, NULL);
    const int prefetches = rows > 1 && d.ahead_step;
    for (uintptr_t ahead = d.ahead; prefetches && left >= CACHE_LINE; left -= CACHE_LINE, ahead += d.ahead_step) {
        UNROLL for (int j = 0; j < cols; j++) __builtin_prefetch((const char *)ahead + j * d.b_col);
        UNROLL for (int u = 0; u < LINE_VECTORS; u++, a += VECTOR_BYTES, b += VECTOR_BYTES)
            dot_step(rows, cols, sums, a, d.a_row, b, d.b_col, NULL);
    }
    for (; left >= VECTOR_BYTES; left -= VECTOR_BYTES, a += VECTOR_BYTES, b += VECTOR_BYTES)
        dot_step(rows, cols, sums, a, d.a_row, b, d.b_col, NULL);
    if (left) dot_step(rows, cols, sums, a + left - VECTOR_BYTES, d.a_row, b + left - VECTOR_BYTES, d.b_col, d.tail);
    UNROLL for (int u = 1; u < chains; u++) sums[0][0] += sums[u][0];
    if (restarts) UNROLL for (int j = 0; j < cols; j++) sums[0][j] += earlier[j];
    union { reals vectors[DOT_ROWS * 4]; REAL items[DOT_ROWS * 4]; } totals;
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < cols; j++) totals.vectors[i * cols + j] = sums[i][j];
    add_up_lanes(totals.vectors, rows * cols);
    const Scaling by = *d.scaling;
#define STORE_TOTALS(by)                          \
    UNROLL for (int i = 0; i < rows; i++)         \
        UNROLL for (int j = 0; j < cols; j++)     \
            store_row_1(1, &totals.items[i * cols + j], d.c + i * d.c_row + j * d.c_col, 0, by);
    if (by.plain) {
        STORE_TOTALS((Scaling){.plain = 1})
    } else {
        STORE_TOTALS(by)
    }
}

INLINE void dots_of_one_row(const int cols, const int chains, int restarts, const Dots d)
{
    if (restarts && d.bytes > RUN_BYTES) dot_tile(1, cols, chains, 1, d);
    else dot_tile(1, cols, chains, 0, d);
}

INLINE void dots_down(const int cols, Dots d)
{
    for (; d.rows > 0; d.rows -= DOT_ROWS) {
#define ROWS_CASE(rows) case rows: dot_tile(rows, cols, 1, 0, d); break;
        switch (least(DOT_ROWS, d.rows)) { ONE_TO_FOUR(ROWS_CASE) }
#undef ROWS_CASE
        d.a += DOT_ROWS * d.a_row;
        d.c += DOT_ROWS * d.c_row;
        d.ahead += d.ahead_share;
    }
}

/* Dense dot products of a constant length, which the compiler turns into shuffles. */
INLINE void dense_dots(const int depth, const REAL *restrict a, const REAL *restrict b, REAL *restrict c, ptrdiff_t n)
{
    for (ptrdiff_t j = 0; j < n; j++) {
        REAL sum = 0;
        UNROLL for (int p = 0; p < depth; p++) sum += a[p] * b[j * depth + p];
        c[j] = sum;
    }
}

/* One row of a that is shorter than a vector, times many columns. */
static void short_dots(const Block *given)
{
    const Block block = *given;
    const ptrdiff_t bytes = block.k * ITEM, n = block.n, b_col = block.b.col_stride;
    for (ptrdiff_t item = 0; item < block.count; item++) {
        const REAL *a = item_at(block.a, item, 0, 0), *b = item_at(block.b, item, 0, 0);
        REAL *c = item_at(block.c, item, 0, 0);
#define DEPTH_CASE(depth) case depth: dense_dots(depth, a, b, c, n); continue;
        if (b_col == bytes) switch (block.k) { ONE_TO_FOUR(DEPTH_CASE) }
#undef DEPTH_CASE
        const reals from_a = (reals)load_part(a, bytes, (words){0});
        const char *column = (const char *)b;
        FOR_VECTORS(LANES, n,
            reals sums[LANES];
            UNROLL for (int v = 0; v < LANES; v++, column += b_col) {
                sums[v] = (reals){0};
                if (v < lanes) sums[v] = from_a * (reals)load_part(column, bytes, (words){0});
            }
            add_up_lanes(sums, LANES);
            store_part(c + at, lanes * ITEM, (words)sums[0]))
    }
}

static void dots(const Block *block, int may_chain, int restarts_sums)
{
    if (block->k < LANES) return short_dots(block);
    /* The last vector overlaps the one before; this zeroes the lanes already counted. */
    static const int8_t ramp[2 * VECTOR_BYTES] = {[VECTOR_BYTES ... 2 * VECTOR_BYTES - 1] = -1};
    const mask tail = *(const mask *)(ramp + block->k % LANES * ITEM);
    const Scaling scaling = scaling_of(block);
    const ptrdiff_t m = block->m, b_col = block->b.col_stride, c_col = block->c.col_stride, bytes = block->k * ITEM;
    /* A tile's columns lie far apart, so that each is part of a long stream. Several streams
     * keep half as much again in flight from memory as one does. */
    const ptrdiff_t apart = m == 1 ? block->n / 4 : block->n / DOT_COLS, grouped = apart * (m == 1 ? 4 : DOT_COLS);
    /* Long columns are streams already, and at large powers of two apart they collide in the caches. */
    const int are_neighbours = m == 1 && bytes >= LONG_STREAM_BYTES;
    const ptrdiff_t within = are_neighbours ? 1 : apart, between = are_neighbours ? 4 : 1;
    Dots d = {
        .rows = m, .bytes = bytes, .a_row = block->a.row_stride, .b_col = within * b_col, .c_row = block->c.row_stride,
        .c_col = within * c_col, .tail = &tail, .scaling = &scaling,
    };
    const ptrdiff_t tiles = ceil_div(m, DOT_ROWS);
    if (m > 1 && block->n * bytes > UNPREFETCHED_BYTES)
        d.ahead_step = ceil_div(CACHE_LINE, tiles), d.ahead_share = bytes / tiles;
    for (ptrdiff_t item = 0; item < block->count; item++) {
        const char *b = block->b.data + item * block->b.stack_stride;
        char *c = block->c.data + item * block->c.stack_stride;
        d.a = block->a.data + item * block->a.stack_stride;
        for (ptrdiff_t j = 0; j < apart; j++) {
            d.b = b + j * between * b_col, d.c = c + j * between * c_col, d.ahead = (uintptr_t)d.b + b_col;
            if (m == 1) dots_of_one_row(4, 1, restarts_sums, d);
            else dots_down(DOT_COLS, d);
        }
        Dots rest = d;
        rest.b_col = b_col, rest.c_col = c_col;
        for (ptrdiff_t j = grouped; j < block->n; j++) {
            rest.b = b + j * b_col, rest.c = c + j * c_col;
            if (m == 1 && may_chain) dots_of_one_row(1, DOT_CHAINS, restarts_sums, rest);
            else if (m == 1 && j + 1 < block->n) dots_of_one_row(2, 1, restarts_sums, rest), j++;
            else if (m == 1) dots_of_one_row(1, 1, restarts_sums, rest);
            else if (j + 1 == block->n) dots_down(1, rest);
            else dots_down(2, rest), j++;
        }
    }
}
