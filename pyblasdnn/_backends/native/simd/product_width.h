/* The register tiles of a product, for vectors of WIDTH items. Included once for each width.
 *
 * A ragged edge moves the last vector back until it overlaps its neighbour. So there are no
 * masks, no reads past an operand, and no idle lanes to raise floating-point flags. */

#define SIZED(name) PASTE(name, WIDTH)
#define vec SIZED(vec)
#if WIDTH == 1
typedef REAL vec;
#else
typedef REAL vec VECTOR(WIDTH * sizeof(REAL));
#endif
/* Where vector `v` of a row starts, if the last of `vectors` starts at `last`. */
#define OFFSET(v) ((v) == vectors - 1 && (v) ? last : (v) * (ptrdiff_t)sizeof(vec))

INLINE void SIZED(store_row)(const int vectors, vec *sums, char *c, ptrdiff_t last, Scaling by)
{
    if (!by.plain) {
        UNROLL for (int v = 0; v < vectors; v++) sums[v] *= by.alpha;
        if (by.reads_c) {
            UNROLL for (int v = 0; v < vectors; v++) sums[v] += by.beta * *(vec *)(c + OFFSET(v));
        }
    }
    UNROLL for (int v = 0; v < vectors; v++) *(vec *)(c + OFFSET(v)) = sums[v];
}

/* All of b stays in registers while the rows of a pass by. */
INLINE void SIZED(tiny_stack)(const int depth, const int vectors, const Block *block)
{
    const Matrix a = block->a, b = block->b, c = block->c;
    const ptrdiff_t m = block->m, count = block->count, shift = block->n - WIDTH;
    const Scaling by = scaling_of(block);
    for (ptrdiff_t item = 0; item < count; item++) {
        vec held[TINY_DEPTH][2];
        const char *from = b.data + item * b.step;
        if (WIDTH == 1 || b.col == sizeof(REAL)) {
            UNROLL for (int p = 0; p < depth; p++)
                UNROLL for (int v = 0; v < vectors; v++)
                    held[p][v] = *(const vec *)(from + p * b.row + v * shift * ITEM);
        } else {
            REAL gathered[TINY_DEPTH][2][WIDTH];
            UNROLL for (int v = 0; v < vectors; v++)
                UNROLL for (int p = 0; p < depth; p++) {
                    const char *first = from + p * b.row + v * shift * b.col;
                    UNROLL for (int j = 0; j < WIDTH; j++)
                        gathered[p][v][j] = *(const REAL *)(first + j * b.col);
                    held[p][v] = (vec){PASTE(ITEMS, WIDTH)(gathered[p][v], 0)};
                }
        }
        const char *row = a.data + item * a.step;
        char *to = c.data + item * c.step;
        for (ptrdiff_t i = 0; i < m; i++, row += a.row, to += c.row) {
            vec sums[2] = {0};
            UNROLL for (int p = 0; p < depth; p++)
                UNROLL for (int v = 0; v < vectors; v++)
                    sums[v] += *(const REAL *)(row + p * a.col) * held[p][v];
            SIZED(store_row)(vectors, sums, to, shift * ITEM, by);
        }
    }
}

static void SIZED(tiny)(const Block *block)
{
#define DEPTH_CASE(depth)                                                  \
    case depth:                                                            \
        if (WIDTH == 1 || block->n == WIDTH) SIZED(tiny_stack)(depth, 1, block); \
        else SIZED(tiny_stack)(depth, 2, block);                           \
        break;
    switch (block->k) { ONE_TO_EIGHT(DEPTH_CASE) }
#undef DEPTH_CASE
}

INLINE void SIZED(tile)(const int rows, const int vectors, const Strip *strip, const char *a, char *c)
{
    const Block *block = strip->block;
    const ptrdiff_t a_row = block->a.row, a_col = block->a.col, b_row = block->b.row;
    const ptrdiff_t c_row = block->c.row, ahead = strip->ahead, last = (strip->cols - WIDTH) * ITEM;
    const char *b = strip->b;
    vec sums[8][PANEL_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = (vec){0};
        UNROLL for (int v = 0; v < vectors; v++) __builtin_prefetch(c + r * c_row + OFFSET(v), 1);
    }
    ptrdiff_t left = block->k;
    do {
        vec from_b[PANEL_VECTORS];
        UNROLL for (int v = 0; v < vectors; v++) from_b[v] = *(const vec *)(b + OFFSET(v));
        UNROLL for (size_t line = 0; line < vectors * sizeof(vec); line += CACHE_LINE)
            __builtin_prefetch(b + ahead + line);
        UNROLL for (int r = 0; r < rows; r++) {
            const REAL from_a = *(const REAL *)(a + r * a_row);
            UNROLL for (int v = 0; v < vectors; v++) sums[r][v] += from_a * from_b[v];
        }
        a += a_col;
        b += b_row;
    } while (--left);
    const Scaling by = strip->scaling;
    UNROLL for (int r = 0; r < rows; r++) SIZED(store_row)(vectors, sums[r], c + r * c_row, last, by);
}

INLINE void SIZED(tiles_down)(const int vectors, const Strip *strip)
{
    const int tallest = vectors == 1 ? 8 : 6;
    const char *a = strip->a;
    char *c = strip->c;
    for (ptrdiff_t left = strip->block->m, rows; left; left -= rows) {
        /* Two middling tiles hide the FMA's latency; a full one and a sliver do not. */
        rows = left <= tallest ? left : left < tallest + 4 ? (left + 1) / 2 : tallest;
#define ROWS_CASE(n) case n: if (n <= tallest) SIZED(tile)(n, vectors, strip, a, c); break;
        switch (rows) { ONE_TO_EIGHT(ROWS_CASE) }
#undef ROWS_CASE
        a += rows * strip->block->a.row;
        c += rows * strip->block->c.row;
    }
}

static __attribute__((noinline)) void SIZED(strip)(const Strip *strip)
{
    const int widest = WIDTH == LANES ? PANEL_VECTORS : WIDTH == 1 ? 1 : 2;
#define VECTORS_CASE(n) case n: if (n <= widest) SIZED(tiles_down)(n, strip); break;
    switch ((strip->cols + WIDTH - 1) / WIDTH) { ONE_TO_FOUR(VECTORS_CASE) }
#undef VECTORS_CASE
}

#undef OFFSET
#undef vec
#undef SIZED
#undef WIDTH
