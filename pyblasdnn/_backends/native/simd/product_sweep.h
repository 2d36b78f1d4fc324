/* A few rows times wide weights that are read once, in order, as they lie.
 *
 * A few rows of b pass through the registers from left to right, and the sums wait in cache. Reading b
 * down its columns instead would fall into one cache set whenever its width is a multiple of 4 KB.
 * The CPU follows these streams by itself: prefetching made most shapes slower. */

enum { SWEEP_DEPTH = 6 };

/* `sums` holds m rows for each panel. The last panel moves back to overlap its neighbour. */
INLINE void sweep_rows(const int depth, reals *sums, REAL a[][SWEEP_DEPTH], const char *b, ptrdiff_t b_row,
                       ptrdiff_t m, ptrdiff_t n)
{
    for (ptrdiff_t j = 0; j < n; j += PANEL) {
        const char *from = b + least(j, n - PANEL) * ITEM;
        reals held[SWEEP_DEPTH][PANEL_VECTORS];
        UNROLL for (int p = 0; p < depth; p++, from += b_row)
            UNROLL for (int v = 0; v < PANEL_VECTORS; v++) held[p][v] = ((const reals *)from)[v];
        for (ptrdiff_t i = 0; i < m; i++, sums += PANEL_VECTORS) {
            reals part[PANEL_VECTORS];
            UNROLL for (int v = 0; v < PANEL_VECTORS; v++) part[v] = a[i][0] * held[0][v];
            UNROLL for (int p = 1; p < depth; p++)
                UNROLL for (int v = 0; v < PANEL_VECTORS; v++) part[v] += a[i][p] * held[p][v];
            UNROLL for (int v = 0; v < PANEL_VECTORS; v++) sums[v] += part[v];
        }
    }
}

/* One row of a, and a b of one vector at most. Its sums fit in registers, and take turns to hide the FMA's latency. */
static void narrow_sweep(const Block *block)
{
    enum { CHAINS = 8 };
    const ptrdiff_t bytes = block->n * ITEM, a_col = block->a.col_stride, b_row = block->b.row_stride;
    const char *a = block->a.data, *b = block->b.data;
    reals sums[CHAINS] = {0};
    ptrdiff_t left = block->k;
    for (; left >= CHAINS; left -= CHAINS)
        UNROLL for (int u = 0; u < CHAINS; u++, a += a_col, b += b_row) sums[u] += BROADCAST(a) * load_masked(b, bytes);
    for (; left; left--, a += a_col, b += b_row) sums[0] += BROADCAST(a) * load_masked(b, bytes);
    UNROLL for (int half = CHAINS / 2; half; half /= 2)
        UNROLL for (int u = 0; u < half; u++) sums[u] += sums[u + half];
    for (ptrdiff_t j = 0; j < block->n; j++)
        store_row_1(1, (REAL[]){sums[0][j]}, block->c.data + j * block->c.col_stride, 0, scaling_of(block));
}

static void sweep(const Block *block, char *buffer)
{
    if (block->m == 1 && block->n <= LANES) return narrow_sweep(block);
    const ptrdiff_t m = block->m, n = block->n, c_col = block->c.col_stride;
    reals *sums = memset(buffer, 0, m * ceil_div(n, PANEL) * PANEL_BYTES);
    for (ptrdiff_t p = 0; p < block->k; p += SWEEP_DEPTH) {
        const ptrdiff_t depth = least(SWEEP_DEPTH, block->k - p);
        REAL a[SWEEP_ROWS][SWEEP_DEPTH];
        for (ptrdiff_t i = 0; i < m; i++)
            for (ptrdiff_t q = 0; q < depth; q++)
                a[i][q] = *(const REAL *)(block->a.data + i * block->a.row_stride + (p + q) * block->a.col_stride);
#define DEPTH_CASE(depth) \
    case depth: sweep_rows(depth, sums, a, block->b.data + p * block->b.row_stride, block->b.row_stride, m, n); break;
        switch (depth) { ONE_TO_SIX(DEPTH_CASE) }
#undef DEPTH_CASE
    }
    const Scaling by = scaling_of(block);
    for (ptrdiff_t i = 0; i < m; i++) {
        char *c = block->c.data + i * block->c.row_stride;
        ptrdiff_t j = 0;
        for (; j + PANEL <= n && c_col == ITEM; j += PANEL)
            PASTE(store_row, LANES)(PANEL_VECTORS, sums + (j / PANEL * m + i) * PANEL_VECTORS, c + j * ITEM,
                                    PANEL_BYTES - VECTOR_BYTES, by);
        for (; j < n; j++) {
            const ptrdiff_t panel = j / PANEL, start = least(panel * PANEL, n - PANEL);
            store_row_1(1, (REAL *)(sums + (panel * m + i) * PANEL_VECTORS) + j - start, c + j * c_col, 0, by);
        }
    }
}
