/* The general product: each panel of b in turn, times all the rows of a. */

enum {
    COLUMN_BYTES_AHEAD = 256,
    /* From this width, panels that start on a cache line repay the narrow one before them. */
    ALIGNED_COLS = 16 * PANEL,
};

INLINE int is_regular(const Strip *s) { return s->cols == PANEL && s->a_col == ITEM; }

/* A function of its own, so that its loops have the registers to themselves. */
static NOINLINE void regular_strip(Strip *s) { PASTE(tiles_down, LANES)(PANEL_VECTORS, IN_PLACE, s); }

/* One of the first tiles of a regular strip, which fetch what the next will need. */
INLINE void leading_tile(const Form form, Strip *s)
{
    if (s->rows >= TILE_ROWS + SHORT_TILE_ROWS || s->rows == TILE_ROWS) {
        PASTE(tile, LANES)(TILE_ROWS, PANEL_VECTORS, form, s);
        move_down(s, TILE_ROWS);
    } else {
        PASTE(tile, LANES)(SHORT_TILE_ROWS, PANEL_VECTORS, form, s);
        move_down(s, SHORT_TILE_ROWS);
    }
    s->ahead += s->depth / STEPS_TO_PREFETCH * s->ahead_step;
}

static NOINLINE void prefetching_tiles(Strip *s, ptrdiff_t tiles)
{
    for (; tiles > 0 && s->rows >= SHORT_TILE_ROWS && s->rows != SHORT_TILE_ROWS + 1; tiles--)
        leading_tile(PREFETCHING, s);
}

/* Leaves the strip on the copy of its panel. The first rows make that as they go, if they can. */
static NOINLINE void pack_panel(Strip *s)
{
    if (is_regular(s) && s->rows >= SHORT_TILE_ROWS) {
        leading_tile(PACKING, s);
    } else {
        const ptrdiff_t bytes = s->cols * ITEM, piece = s->cols >= LANES ? VECTOR_BYTES : ITEM;
        for (ptrdiff_t at = 0; at < bytes; at += piece) {
            const char *from = s->b + least(at, bytes - piece);
            char *to = s->copy + least(at, bytes - piece);
            for (ptrdiff_t left = s->depth, b_row = s->b_row; left; left--, from += b_row, to += PANEL_BYTES) {
                if (piece == ITEM) memcpy(to, from, ITEM);
                else memcpy(to, from, VECTOR_BYTES);
            }
        }
    }
    s->b = s->copy;
    s->b_row = PANEL_BYTES;
}

/* Sets what the strip prefetches, and returns how many tiles that takes. */
INLINE ptrdiff_t look_ahead(Strip *s, const Feed *feed, ptrdiff_t j, ptrdiff_t n)
{
    switch (feed->lookahead) {
    case COLUMNS_AHEAD:
        s->ahead = (uintptr_t)s->b + COLUMN_BYTES_AHEAD, s->ahead_step = s->b_row;
        /* Past the last column come the first ones of the rows below. */
        if ((n - j) * ITEM <= COLUMN_BYTES_AHEAD)
            s->ahead += s->depth * s->b_row - greatest(n * ITEM, COLUMN_BYTES_AHEAD);
        return STEPS_TO_PREFETCH;
    case PANEL_AHEAD:
        s->ahead = (uintptr_t)s->b + feed->panel_step, s->ahead_step = PANEL_BYTES;
        return STEPS_TO_PREFETCH;
    case BAND_AHEAD:
        s->ahead = (uintptr_t)s->a + s->rows * s->a_row, s->ahead_step = STEPS_TO_PREFETCH * TILE_ROWS * ITEM;
        return j == 0 ? s->rows : 0;
    default: return 0;
    }
}

static void strips(const Block *block, const Feed *feed)
{
    static void (*const by_width[])(Strip *) = BY_WIDTH(strip);
    const Scaling scaling = scaling_of(block);
    const int aligns = feed->lookahead == COLUMNS_AHEAD && !feed->copy_step && block->n >= ALIGNED_COLS
        && block->b.row % CACHE_LINE == 0;
    Strip s;
    s.depth = block->k, s.a_row = block->a.row, s.a_col = block->a.col, s.c_row = block->c.row, s.scaling = &scaling;
    for (ptrdiff_t item = 0; item < block->count; item++) {
        const char *b = block->b.data + item * block->b.step;
        ptrdiff_t skipped = aligns ? (uintptr_t)b % least(CACHE_LINE, PANEL_BYTES) / ITEM : 0;
        s.copy = feed->copy;
        for (ptrdiff_t j = 0; j < block->n; j += s.cols, b += feed->panel_step - skipped * ITEM, skipped = 0) {
            s.a = block->a.data + item * block->a.step, s.b = b, s.c = block->c.data + item * block->c.step + j * ITEM;
            s.rows = block->m, s.cols = least(PANEL - skipped, block->n - j), s.b_row = block->b.row;
            ptrdiff_t tiles = look_ahead(&s, feed, j, block->n);
            if (feed->copy) {
                pack_panel(&s);
                s.copy += feed->copy_step, tiles--;
            }
            if (!is_regular(&s)) {
                by_width[width_index(s.cols)](&s);
                continue;
            }
            if (tiles > 0 && s.b_row == PANEL_BYTES) prefetching_tiles(&s, tiles);
            regular_strip(&s);
        }
    }
}
