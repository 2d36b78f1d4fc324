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

static void sweep(const Block *block, char *buffer)
{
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
