/* A product so shallow that it mostly stores. Each row of c is written from left to right in whole cache lines,
 * which the tiles, whose rows all start in one column, cannot do. */

enum { SHALLOW_B_BYTES = 16384 }; /* this much of b stays in L1 while the rows of a pass over it */

INLINE void shallow_rows(const int depth, const Block *block, const char *a, const char *b, char *c, ptrdiff_t width)
{
    const ptrdiff_t b_row = block->b.row_stride, last = width - VECTOR_BYTES;
    for (ptrdiff_t left = block->m; left; left--, a += block->a.row_stride, c += block->c.row_stride) {
        reals from_a[TINY_DEPTH];
        UNROLL for (int p = 0; p < depth; p++) from_a[p] = BROADCAST(a + p * block->a.col_stride);
#define STORE_AT(at)                                                                                      \
    {                                                                                                     \
        reals sum = {0};                                                                                  \
        UNROLL for (int p = 0; p < depth; p++) sum += from_a[p] * *(const reals *)(b + p * b_row + (at)); \
        *(reals *)(c + (at)) = sum;                                                                       \
    }
        STORE_AT(0)
        _Pragma("GCC unroll 1")
        for (ptrdiff_t at = VECTOR_BYTES - (uintptr_t)c % VECTOR_BYTES; at < last; at += VECTOR_BYTES) STORE_AT(at)
        STORE_AT(last)
#undef STORE_AT
    }
}

static void shallow(const Block *given)
{
    const Block copy = *given, *block = &copy; /* which no store can change */
    const ptrdiff_t most = SHALLOW_B_BYTES / (int)block->k / VECTOR_BYTES * VECTOR_BYTES, whole = block->n * ITEM;
    for (ptrdiff_t item = 0; item < block->count; item++)
        for (ptrdiff_t at = 0, width; at < whole; at += width) {
            width = whole - at < most + most / 2 ? whole - at : most;
            const char *a = item_at(block->a, item, 0, 0), *b = (char *)item_at(block->b, item, 0, 0) + at;
            char *c = (char *)item_at(block->c, item, 0, 0) + at;
#define DEPTH_CASE(depth) case depth: shallow_rows(depth, block, a, b, c, width); break;
            switch (block->k) { ONE_TO_EIGHT(DEPTH_CASE) }
#undef DEPTH_CASE
        }
}
