/* The register tiles of a product, for vectors of WIDTH items. Included once for each width.
 *
 * A ragged edge moves the last vector back until it overlaps its neighbour. So there are
 * no reads past an operand, and no idle lanes to raise floating-point flags. */

#define SIZED(name) PASTE(name, WIDTH)
#define vec SIZED(vec)
#if WIDTH == 1 && !defined PAIRS
typedef REAL vec;
#else
typedef REAL vec VECTOR(WIDTH * sizeof(REAL));
#endif
/* Where vector `v` of a row starts, if the last of `vectors` starts at `last`. */
#define OFFSET(v) ((v) == vectors - 1 && (v) ? last : (v) * (ptrdiff_t)sizeof(vec))

INLINE void SIZED(store_row)(const int vectors, vec *sums, char *c, ptrdiff_t last, Scaling by)
{
    if (!by.plain) {
        UNROLL for (int v = 0; v < vectors; v++) {
            sums[v] *= by.alpha;
            KEEP_ROUNDED(sums[v]);
        }
        if (by.reads_c) {
            UNROLL for (int v = 0; v < vectors; v++) sums[v] += by.beta * *(vec *)(c + OFFSET(v));
        }
    }
    UNROLL for (int v = 0; v < vectors; v++) *(vec *)(c + OFFSET(v)) = sums[v];
}

#ifdef PAIRS
typedef int32_t SIZED(ints) VECTOR(WIDTH * 4);
typedef uint32_t SIZED(words) VECTOR(WIDTH * 4);

INLINE vec SIZED(add_product)(vec sum, const char *a, vec b)
{
    int16_t pair[2];
    memcpy(pair, a, sizeof pair);
    const SIZED(ints) first = (SIZED(ints))((SIZED(words))b << 16) >> 16, second = (SIZED(ints))b >> 16;
    return (vec)((SIZED(ints))sum + (int32_t)pair[0] * first + (int32_t)pair[1] * second);
}

INLINE vec SIZED(total)(vec sum) { return __builtin_convertvector((SIZED(ints))sum, vec); }
#else
INLINE vec SIZED(add_product)(vec sum, const char *a, vec b) { return sum + *(const REAL *)a * b; }
INLINE vec SIZED(total)(vec sum) { return sum; }

INLINE void SIZED(store_three)(vec sums, char *c)
{
#if WIDTH == 4
#ifdef __clang__ /* which would leave the unused lane to hold anything, and so to raise flags */
    __asm__("" : : "m"(sums));
#endif
    typedef REAL two VECTOR(2 * ITEM);
    *(two *)c = (two){sums[0], sums[1]};
    ((REAL *)c)[2] = sums[2];
#endif
}

/* All of b stays in registers while the rows of a pass by. If `square`, a is dense with m = k,
 * and the result is not scaled: every loop then unrolls. If `three`, b has three columns, of which a vector of four
 * holds the last twice, and the result is not scaled. */
INLINE void SIZED(tiny_stack)(const int depth, const int vectors, const int square, const int three,
                              const Block *block)
{
    const Matrix a = block->a, b = block->b, c = block->c;
    const ptrdiff_t m = block->m, shift = block->n - WIDTH;
    const Scaling by = square ? (Scaling){.plain = 1} : scaling_of(block);
    const char *next_a = a.data, *next_b = b.data;
    char *next_c = c.data;
    for (ptrdiff_t left = block->count; left;
         left--, next_a += a.stack_stride, next_b += b.stack_stride, next_c += c.stack_stride) {
        vec held[TINY_DEPTH][2];
        if (WIDTH == 1 || (b.col_stride == ITEM && !three)) {
            UNROLL for (int p = 0; p < depth; p++)
                UNROLL for (int v = 0; v < vectors; v++)
                    held[p][v] = *(const vec *)(next_b + p * b.row_stride + v * shift * ITEM);
        } else {
#define GATHERED(j) *(const REAL *)(next_b + p * b.row_stride + (three && (j) > 2 ? 2 : v * shift + (j)) * b.col_stride)
            UNROLL for (int v = 0; v < vectors; v++)
                UNROLL for (int p = 0; p < depth; p++) held[p][v] = (vec){PASTE(ITEMS, WIDTH)(GATHERED, 0)};
#undef GATHERED
        }
#define ROW(from, step, to)                                                                                    \
    {                                                                                                          \
        vec sums[2] = {0};                                                                                     \
        UNROLL for (int p = 0; p < depth; p++)                                                                 \
            UNROLL for (int v = 0; v < vectors; v++) sums[v] += *(const REAL *)(from + p * step) * held[p][v]; \
        if (three) SIZED(store_three)(sums[0], to);                                                            \
        else SIZED(store_row)(vectors, sums, to, shift * ITEM, by);                                            \
    }
        if (square) {
            UNROLL for (int i = 0; i < depth; i++) ROW(next_a + i * depth * ITEM, ITEM, next_c + i * c.row_stride)
        } else {
            for (ptrdiff_t i = 0; i < m; i++) ROW(next_a + i * a.row_stride, a.col_stride, next_c + i * c.row_stride)
        }
#undef ROW
    }
}

static void SIZED(tiny)(const Block *block)
{
    const int vectors = WIDTH == 1 || block->n == WIDTH ? 1 : 2, square = is_dense_square(block, block->m);
#define DEPTH_CASE(depth)                                                        \
    case depth:                                                                  \
        if (WIDTH == 4 && block->n == 3) SIZED(tiny_stack)(depth, 1, 0, 1, block); \
        else if (vectors == 1 && square) SIZED(tiny_stack)(depth, 1, 1, 0, block); \
        else if (vectors == 1) SIZED(tiny_stack)(depth, 1, 0, 0, block);         \
        else if (square && WIDTH <= 4) SIZED(tiny_stack)(depth, 2, 1, 0, block); \
        else SIZED(tiny_stack)(depth, 2, 0, 0, block);                           \
        break;
    switch (block->k) { ONE_TO_EIGHT(DEPTH_CASE) }
#undef DEPTH_CASE
}

/* One row of a times `cols` of b, whose sums stay in registers. Narrow ones take turns, to hide the FMA's latency. */
INLINE void SIZED(row_tile)(const int vectors, const Block *block, const char *a, const char *b, char *c,
                            ptrdiff_t cols, int may_chain)
{
    const int chains = ROW_VECTORS / vectors;
    const ptrdiff_t last = (cols - WIDTH) * ITEM, a_col = block->a.col_stride, b_row = block->b.row_stride;
    vec sums[ROW_VECTORS];
    UNROLL for (int v = 0; v < chains * vectors; v++) sums[v] = (vec){0};
#define STEP(chain)                          \
    UNROLL for (int v = 0; v < vectors; v++) \
        sums[chain * vectors + v] += *(const REAL *)a * *(const vec *)(b + OFFSET(v));
    ptrdiff_t left = block->k;
    for (; may_chain && left >= chains; left -= chains)
        UNROLL for (int u = 0; u < chains; u++, a += a_col, b += b_row) STEP(u)
    _Pragma("GCC unroll 1") for (; left; left--, a += a_col, b += b_row) STEP(0)
#undef STEP
    UNROLL for (int v = vectors; v < chains * vectors; v++) sums[v % vectors] += sums[v];
    if (block->c.col_stride == ITEM) return SIZED(store_row)(vectors, sums, c, last, scaling_of(block));
    REAL totals[ROW_VECTORS * WIDTH];
    SIZED(store_row)(vectors, sums, (char *)totals, last, (Scaling){.plain = 1});
    _Pragma("GCC unroll 1")
    for (ptrdiff_t j = 0; j < cols; j++) store_row_1(1, totals + j, c + j * block->c.col_stride, 0, scaling_of(block));
}

static void SIZED(one_row)(const Block *block, int may_chain)
{
    enum { WIDEST = WIDTH == LANES ? ROW_VECTORS : WIDTH == 1 ? 1 : 2, MOST_COLS = WIDEST * WIDTH };
    for (ptrdiff_t item = 0; item < block->count; item++)
        for (ptrdiff_t j = 0, cols; j < block->n; j += cols) {
            const ptrdiff_t left = block->n - j;
            cols = left <= MOST_COLS ? left : left < MOST_COLS + WIDTH ? MOST_COLS - WIDTH : MOST_COLS;
            const char *a = item_at(block->a, item, 0, 0), *b = item_at(block->b, item, 0, j);
            char *c = item_at(block->c, item, 0, j);
#define VECTORS_CASE(n) case n: if (n <= WIDEST) SIZED(row_tile)(n, block, a, b, c, cols, may_chain); break;
            switch (ceil_div(cols, WIDTH)) { ONE_TO_EIGHT(VECTORS_CASE) }
#undef VECTORS_CASE
        }
}
#endif

/* In a MASKED tile, `last` is where the row ends. */
INLINE void SIZED(step)(const int rows, const int vectors, const Form form, const Kind packs, vec sums[][PANEL_VECTORS],
                        const char *a, ptrdiff_t a_row, const char *b, ptrdiff_t last, char *copy)
{
    vec from_b[PANEL_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) {
#if WIDTH == LANES
        if (packs) ((vec *)copy)[v] = from_b[v] = widen_vector(packs, b + v * LANES * size_of(packs));
        if (form == MASKED) from_b[v] = load_masked(b, last);
#endif
        if (!packs && form != MASKED) from_b[v] = *(const vec *)(b + OFFSET(v));
    }
    UNROLL for (int r = 0; r < rows; r++) {
#if WIDTH == LANES && defined NATIVE_WIDTH
        const vec from_a = BROADCAST(a + r * a_row);
        UNROLL for (int v = 0; v < vectors; v++) MULTIPLY_ADD(sums[r][v], from_a, from_b[v]);
#else
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = SIZED(add_product)(sums[r][v], a + r * a_row, from_b[v]);
#endif
    }
}

/* Every instruction in the loop counts: when two threads share a core, its decoder is the limit.
 * If it `packs` a kind, the tile leaves a dense, widened copy of its panel behind, which costs it only stores. */
INLINE void SIZED(tile)(const int rows, const int vectors, const Form form, const Kind packs, const Strip *s)
{
    enum { UNROLLED = 4 };
    const ptrdiff_t last = ITEM * (form == MASKED ? s->cols : form == RAGGED ? s->cols - WIDTH : (vectors - 1) * WIDTH);
    const ptrdiff_t a_row = s->a_row, ahead_step = s->ahead_step;
    const ptrdiff_t b_row = form == LEADING && !packs ? PANEL_BYTES : s->b_row;
    const char *a = s->a, *b = s->b;
    uintptr_t ahead = s->ahead;
    char *copy = s->copy;
    ptrdiff_t left = s->depth;
    vec sums[8][PANEL_VECTORS];
    if (left < 1) __builtin_unreachable();
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = (vec){0};
    if (left >= DEEP) {
        const char *c = s->c;
        UNROLL for (int r = 0; r < rows; r++, c += s->c_row)
            UNROLL for (int v = 0; v < vectors; v++) __builtin_prefetch(c + OFFSET(v) + (v ? sizeof(vec) - 1 : 0), 1);
    } else if (sizeof(vec) == CACHE_LINE && vectors == PANEL_VECTORS) {
        /* A shallow tile mostly stores, so it fetches the next panel's part of the result: see stores.h. */
        uintptr_t next = (uintptr_t)s->c + PANEL_BYTES;
        UNROLL for (int r = 0; r < rows; r++, next += s->c_row)
            UNROLL for (int v = 0; v < vectors; v++) __builtin_prefetch((const char *)next + v * sizeof(vec), 1);
    }
    if (form >= IN_PLACE) {
        for (const char *end = a + (left & -UNROLLED) * ITEM; a != end; a += UNROLLED * ITEM)
            UNROLL for (int u = 0; u < UNROLLED; u++, b += b_row, copy += packs ? PANEL_BYTES : 0) {
                if (form == LEADING && u % STEPS_TO_PREFETCH == 0) prefetch_panel_row(&ahead, ahead_step);
                SIZED(step)(rows, vectors, form, packs, sums, a + u * ITEM, a_row, b, last, copy);
            }
        left &= UNROLLED - 1;
    }
    const ptrdiff_t a_col = form >= IN_PLACE ? ITEM : s->a_col;
    _Pragma("GCC unroll 1")
    for (; left; left--, a += a_col, b += b_row, copy += packs ? PANEL_BYTES : 0)
        SIZED(step)(rows, vectors, form, packs, sums, a, a_row, b, last, copy);
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = SIZED(total)(sums[r][v]);
    char *c = s->c;
    const ptrdiff_t c_row = s->c_row;
    const Scaling by = *s->scaling; /* read only now, so that it takes no registers from the sums */
#if WIDTH == LANES
    if (form == MASKED) {
        UNROLL for (int r = 0; r < rows; r++, c += c_row) {
            vec row = {0};
            if (by.reads_c) row = load_masked(c, last);
            SIZED(store_row)(1, sums[r], (char *)&row, 0, by);
            store_part(c, last, (words)row);
        }
        return;
    }
#endif
    if (by.plain) {
        UNROLL for (int r = 0; r < rows; r++, c += c_row)
            SIZED(store_row)(vectors, sums[r], c, last, (Scaling){.plain = 1});
    } else {
        UNROLL for (int r = 0; r < rows; r++, c += c_row) SIZED(store_row)(vectors, sums[r], c, last, by);
    }
}

INLINE void SIZED(tiles_down)(const int vectors, const Form form, Strip *s)
{
    const int tallest = vectors == 1 ? 8 : TILE_ROWS;
    for (; s->rows >= tallest + 4 || s->rows == tallest; move_down(s, tallest))
        SIZED(tile)(tallest, vectors, form, AS_IT_IS, s);
    for (ptrdiff_t rows; s->rows; move_down(s, rows)) {
        /* Two middling tiles hide the FMA's latency; a full one and a sliver do not. */
        rows = s->rows < tallest ? s->rows : (s->rows + 1) / 2;
#define ROWS_CASE(n) case n: if (n < tallest) SIZED(tile)(n, vectors, form, AS_IT_IS, s); break;
        switch (rows) { ONE_TO_EIGHT(ROWS_CASE) }
#undef ROWS_CASE
    }
}

static NOINLINE void SIZED(strip)(Strip *strip)
{
    const int widest = WIDTH == LANES ? PANEL_VECTORS : WIDTH == 1 || HAS_MASKS ? 1 : 2;
    if (WIDTH == LANES && HAS_MASKS && strip->cols < WIDTH) return SIZED(tiles_down)(1, MASKED, strip);
    if (WIDTH == LANES && strip->a_col == ITEM && strip->cols == WIDTH) return SIZED(tiles_down)(1, IN_PLACE, strip);
#define VECTORS_CASE(n) case n: if (n <= widest) SIZED(tiles_down)(n, RAGGED, strip); break;
    switch ((strip->cols + WIDTH - 1) / WIDTH) { ONE_TO_FOUR(VECTORS_CASE) }
#undef VECTORS_CASE
}

#undef OFFSET
#undef vec
#undef SIZED
#undef WIDTH
