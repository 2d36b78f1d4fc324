/* `strips` for the kinds whose tiles mask a ragged edge. The including file defines ITEM, TILE_HEIGHT and
 * `tile(rows, vectors, last_bytes, block, a, b, c)`, where the last vector holds `last_bytes`. */

enum { PANEL_BYTES = 2 * VECTOR_BYTES, PANEL = PANEL_BYTES / ITEM };

/* One panel of every matrix in the stack. */
INLINE void tiles_down(const int vectors, const ptrdiff_t last_bytes, const Block *block, ptrdiff_t count,
                       const char *a, const char *b, char *c)
{
    const int tallest = vectors == 1 ? 6 : TILE_HEIGHT;
    const ptrdiff_t m = block->m, height = m <= tallest ? m : ceil_div(m, ceil_div(m, tallest));
    for (; count; count--, a += block->a.stack_stride, b += block->b.stack_stride, c += block->c.stack_stride)
        for (ptrdiff_t i = 0; i < m; i += height) {
#define ROWS_CASE(n)                                                                                          \
    case n:                                                                                                   \
        if (n <= tallest)                                                                                     \
            tile(n, vectors, last_bytes, block, a + i * block->a.row_stride, b, c + i * block->c.row_stride); \
        break;
            switch (least(height, m - i)) { ONE_TO_SIX(ROWS_CASE) }
#undef ROWS_CASE
        }
}

static void strips(const Block *given, const Feed *feed)
{
    const Block copy = *given, *block = &copy; /* which no store can change */
    const ptrdiff_t width = block->n * ITEM, together = width <= PANEL_BYTES ? block->count : 1;
    for (ptrdiff_t item = 0; item < block->count; item += together) {
        const char *a = block->a.data + item * block->a.stack_stride;
        const char *b = block->b.data + item * block->b.stack_stride;
        char *c = block->c.data + item * block->c.stack_stride;
        for (ptrdiff_t left = width; left > 0; left -= PANEL_BYTES, b += feed->panel_step, c += PANEL_BYTES) {
            if (left >= PANEL_BYTES) tiles_down(2, VECTOR_BYTES, block, together, a, b, c);
            else if (left > VECTOR_BYTES) tiles_down(2, left - VECTOR_BYTES, block, together, a, b, c);
            else tiles_down(1, left, block, together, a, b, c);
        }
    }
}
