/* One small product, for calls from Cython. It has no panels, prefetches or plans, since starting is most of its time. */

enum { SMALL_TILE_ROWS = 8 };

/* `rows` rows of c, each of `vectors` vectors, of which the last holds `last_bytes`. */
INLINE void small_tile(const int rows, const int vectors, const Block *block, const char *a, const char *b, char *c,
                       ptrdiff_t last_bytes)
{
    const ptrdiff_t a_row = block->a.row_stride, a_col = block->a.col_stride, b_row = block->b.row_stride;
    reals sums[SMALL_TILE_ROWS][2];
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = (reals){0};
    _Pragma("GCC unroll 1")
    for (ptrdiff_t left = block->k; left; left--, a += a_col, b += b_row)
        UNROLL for (int v = 0; v < vectors; v++) {
            const reals from_b = v < vectors - 1 ? *(const reals *)b : load_masked(b + v * VECTOR_BYTES, last_bytes);
            UNROLL for (int r = 0; r < rows; r++) sums[r][v] += *(const REAL *)(a + r * a_row) * from_b;
        }
    const Scaling by = scaling_of(block);
    const ptrdiff_t c_row = block->c.row_stride;
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++) {
            const char *from = c + r * c_row + v * VECTOR_BYTES;
            sums[r][v] *= by.alpha;
            if (by.reads_c) sums[r][v] += by.beta * (v < vectors - 1 ? *(const reals *)from : load_masked(from, last_bytes));
        }
    UNROLL for (int r = 0; r < rows; r++, c += c_row) {
        if (vectors == 2) *(reals *)c = sums[r][0];
        store_part(c + (vectors - 1) * VECTOR_BYTES, last_bytes, (words)sums[r][vectors - 1]);
    }
}

static void small(const Block *block)
{
    const ptrdiff_t width = block->n * ITEM;
    const char *a = block->a.data;
    char *c = block->c.data;
    for (ptrdiff_t left = block->m; left > 0; left -= SMALL_TILE_ROWS) {
#define ROWS_CASE(n)                                                                                \
    case n:                                                                                         \
        if (width <= VECTOR_BYTES) small_tile(n, 1, block, a, block->b.data, c, width);             \
        else small_tile(n, 2, block, a, block->b.data, c, width - VECTOR_BYTES);                    \
        break;
        switch (least(left, SMALL_TILE_ROWS)) { ONE_TO_EIGHT(ROWS_CASE) }
#undef ROWS_CASE
        a += SMALL_TILE_ROWS * block->a.row_stride;
        c += SMALL_TILE_ROWS * block->c.row_stride;
    }
}
