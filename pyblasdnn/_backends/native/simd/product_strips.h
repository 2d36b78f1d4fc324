/* The general product: each panel of b in turn, times all the rows of a. */

enum {
    SHORT_TILE_ROWS = 4, /* the fewest that hide the FMA's latency */
    COLUMN_BYTES_AHEAD = 256,
    /* From this width, panels that start on a cache line repay the narrow one before them. */
    ALIGNED_COLS = 16 * PANEL,
};

INLINE int is_regular(const Strip *s) { return s->cols == PANEL && s->a_col == ITEM; }

/* A function of its own, so that its loops have the registers to themselves. */
static NOINLINE void regular_strip(Strip *s) { PASTE(tiles_down, LANES)(PANEL_VECTORS, IN_PLACE, s); }

/* One of the first tiles of a regular strip, which fetch what the next strip will need. */
INLINE void leading_tile(const Kind packs, Strip *s)
{
    const ptrdiff_t rows = s->rows >= TILE_ROWS + SHORT_TILE_ROWS ? TILE_ROWS
                           : s->rows > TILE_ROWS                  ? SHORT_TILE_ROWS
                                                                  : s->rows;
#define ROWS_CASE(n) case n: PASTE(tile, LANES)(n, PANEL_VECTORS, LEADING, packs, s); break;
    switch (rows) { ONE_TO_SIX(ROWS_CASE) }
#undef ROWS_CASE
    move_down(s, rows);
    s->ahead += s->depth / STEPS_TO_PREFETCH * s->ahead_step;
}

static NOINLINE void prefetching_tiles(Strip *s, ptrdiff_t tiles)
{
    for (; tiles > 0 && s->rows; tiles--) leading_tile(AS_IT_IS, s);
}

/* The last vector moves back to overlap its neighbour. */
INLINE void pack_irregular(const Kind kind, const Strip *s)
{
    const ptrdiff_t piece = s->cols >= LANES ? LANES : 1, b_row = s->b_row;
    if (HAS_MASKS && size_of(kind) == ITEM && s->cols < LANES) {
        for (ptrdiff_t p = 0; p < s->depth; p++)
            *(reals *)(s->copy + p * PANEL_BYTES) = load_masked(s->b + p * b_row, s->cols * ITEM);
        return;
    }
    for (ptrdiff_t j = 0; j < s->cols; j += piece) {
        const char *from = s->b + least(j, s->cols - piece) * size_of(kind);
        char *to = s->copy + least(j, s->cols - piece) * ITEM;
        for (ptrdiff_t left = s->depth; left; left--, from += b_row, to += PANEL_BYTES) {
            if (piece == 1) widen_item(kind, to, from);
            else *(reals *)to = widen_vector(kind, from);
        }
    }
}

/* Leaves the strip on the copy of its panel. The first rows make that as they go, if they can. */
static NOINLINE void pack_panel(Strip *s, Kind kind)
{
#define KIND_CASE(each) if (kind == each) is_regular(s) ? leading_tile(each, s) : pack_irregular(each, s);
    PACKED_KINDS(KIND_CASE)
#undef KIND_CASE
    s->b = s->copy;
    s->b_row = PANEL_BYTES;
}

/* Sets what the strip prefetches, and returns how many tiles that takes. Of b's `width` in bytes, some are `done`. */
INLINE ptrdiff_t look_ahead(Strip *s, const Feed *feed, ptrdiff_t done, ptrdiff_t width)
{
    switch (feed->lookahead) {
    case COLUMNS_AHEAD:
        s->ahead = (uintptr_t)s->b + COLUMN_BYTES_AHEAD, s->ahead_step = s->b_row;
        /* Past the last column come the first ones of the rows below. */
        if (width - done <= COLUMN_BYTES_AHEAD)
            s->ahead += s->depth * s->b_row - greatest(width, COLUMN_BYTES_AHEAD);
        return STEPS_TO_PREFETCH;
    case PANEL_AHEAD:
        s->ahead = (uintptr_t)s->b + feed->panel_step, s->ahead_step = PANEL_BYTES;
        return STEPS_TO_PREFETCH * s->b_row / PANEL_BYTES;
    case BAND_AHEAD:
        s->ahead = (uintptr_t)s->a + s->rows * s->a_row, s->ahead_step = STEPS_TO_PREFETCH * TILE_ROWS * ITEM;
        return done == 0 ? s->rows : 0;
    default: return 0;
    }
}

static void strips(const Block *block, const Feed *feed)
{
    static void (*const by_width[])(Strip *) = BY_WIDTH(strip);
    const Scaling scaling = scaling_of(block);
    const ptrdiff_t b_item = size_of(block->b.kind);
    const int aligns = feed->lookahead == COLUMNS_AHEAD && !feed->copy_step && block->n >= ALIGNED_COLS
        && block->b.row_stride % CACHE_LINE == 0;
    Strip s;
    s.depth = block->k, s.a_row = block->a.row_stride, s.a_col = block->a.col_stride;
    s.c_row = block->c.row_stride, s.scaling = &scaling;
    for (ptrdiff_t item = 0; item < block->count; item++) {
        const char *b = block->b.data + item * block->b.stack_stride;
        ptrdiff_t skipped = aligns ? (uintptr_t)b % least(CACHE_LINE, PANEL * b_item) / b_item : 0;
        s.copy = feed->copy;
        for (ptrdiff_t j = 0; j < block->n; j += s.cols, b += feed->panel_step - skipped * b_item, skipped = 0) {
            s.a = block->a.data + item * block->a.stack_stride, s.b = b;
            s.c = block->c.data + item * block->c.stack_stride + j * ITEM;
            s.rows = block->m, s.cols = least(PANEL - skipped, block->n - j), s.b_row = block->b.row_stride;
            ptrdiff_t tiles = look_ahead(&s, feed, j * b_item, block->n * b_item);
            if (feed->copy) {
                pack_panel(&s, block->b.kind);
                s.copy += feed->copy_step, tiles--;
            }
            if (!is_regular(&s)) {
                by_width[width_index(HAS_MASKS && s.cols & (s.cols - 1) ? LANES : s.cols)](&s);
                continue;
            }
            if (tiles > 0 && s.b_row == PANEL_BYTES) prefetching_tiles(&s, tiles);
            regular_strip(&s);
        }
    }
}
