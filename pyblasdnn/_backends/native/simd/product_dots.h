/* Products as dot products along k: a few rows times transposed weights, read once as they lie. */

typedef REAL reals VECTOR(VECTOR_BYTES);
typedef int8_t mask VECTOR(VECTOR_BYTES);
DEFINE_LANE_SUM(lane_sum, REAL, reals)

enum { DOT_ROWS = 4, DOT_COLS = VECTOR_BYTES == 64 ? 4 : 3, DOT_CHAINS = 4 };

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

/* A lone dot product runs `chains` sums at once, to hide the FMA's latency. */
INLINE void dot_tile(const int rows, const int cols, const int chains, const Block *block,
                     const char *a, const char *b, char *c, const mask *tail, Scaling by)
{
    const ptrdiff_t a_row = block->a.row, b_col = block->b.col, bytes = block->k * ITEM;
    reals sums[DOT_ROWS][4];
    UNROLL for (int i = 0; i < rows * chains; i++)
        UNROLL for (int j = 0; j < cols; j++) sums[i][j] = (reals){0};
    ptrdiff_t at = 0;
    for (; chains > 1 && at + chains * VECTOR_BYTES <= bytes; at += chains * VECTOR_BYTES)
        UNROLL for (int u = 0; u < chains; u++)
            dot_step(1, 1, sums + u, a + at + u * VECTOR_BYTES, 0, b + at + u * VECTOR_BYTES, 0, NULL);
    for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES) {
        if (rows > 1) {
            UNROLL for (int j = 0; j < cols; j++) __builtin_prefetch(b + (j + cols) * b_col + at, 0, 2);
        }
        dot_step(rows, cols, sums, a + at, a_row, b + at, b_col, NULL);
    }
    if (at < bytes)
        dot_step(rows, cols, sums, a + bytes - VECTOR_BYTES, a_row, b + bytes - VECTOR_BYTES, b_col, tail);
    UNROLL for (int u = 1; u < chains; u++) sums[0][0] += sums[u][0];
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < cols; j++) {
            REAL sum = lane_sum(sums[i][j]);
            store_row_1(1, &sum, c + i * block->c.row + j * block->c.col, 0, by);
        }
}

INLINE void dots_down(const int cols, const Block *block, const char *a, const char *b, char *c,
                      const mask *tail, Scaling by)
{
    for (ptrdiff_t i = 0; i < block->m; i += DOT_ROWS) {
        const char *from = a + i * block->a.row;
        char *to = c + i * block->c.row;
#define ROWS_CASE(rows) case rows: dot_tile(rows, cols, 1, block, from, b, to, tail, by); break;
        switch (least(DOT_ROWS, block->m - i)) { ONE_TO_FOUR(ROWS_CASE) }
    }
}

static void dots(const Block *block)
{
    /* The last vector overlaps the one before; this zeroes the lanes already counted. */
    static const int8_t ramp[2 * VECTOR_BYTES] = {[VECTOR_BYTES ... 2 * VECTOR_BYTES - 1] = -1};
    const mask tail = *(const mask *)(ramp + block->k % LANES * ITEM);
    const Scaling by = scaling_of(block);
    const ptrdiff_t m = block->m, n = block->n, b_col = block->b.col, c_col = block->c.col;
    for (ptrdiff_t item = 0; item < block->count; item++) {
        const char *a = block->a.data + item * block->a.step, *b = block->b.data + item * block->b.step;
        char *c = block->c.data + item * block->c.step;
        ptrdiff_t j = 0;
        if (m == 1) {
            for (; j + 4 <= n; j += 4) dot_tile(1, 4, 1, block, a, b + j * b_col, c + j * c_col, &tail, by);
            for (; j < n; j++) dot_tile(1, 1, DOT_CHAINS, block, a, b + j * b_col, c + j * c_col, &tail, by);
        }
        for (; j + DOT_COLS <= n; j += DOT_COLS)
            dots_down(DOT_COLS, block, a, b + j * b_col, c + j * c_col, &tail, by);
        for (; j < n; j++) dots_down(1, block, a, b + j * b_col, c + j * c_col, &tail, by);
    }
}
