/* Products of bools: a row of c is the union of the rows of b that a selects. As in NumPy, any byte but 0 is
 * true, and work stops once a result cannot change. beta is 0 or 1. */
#include "vectors.h"

typedef int8_t truths VECTOR(VECTOR_BYTES);
enum { STEPS_BETWEEN_CHECKS = 8, PANEL = 2 * VECTOR_BYTES };

INLINE int is_all_true(truths x)
{
#if defined __AVX512F__
    return _mm512_testn_epi8_mask((__m512i)x, (__m512i)x) == 0;
#else
    const union { truths is_false; uint64_t word[VECTOR_BYTES / 8]; } v = {x == 0};
    uint64_t any = 0;
    UNROLL for (int i = 0; i < VECTOR_BYTES / 8; i++) any |= v.word[i];
    return !any;
#endif
}

/* AVX2 has no byte masks, so half a vector or more is moved as two halves that overlap. */
#if defined NATIVE_WIDTH && VECTOR_BYTES == 32
#define MOVES_HALVES
#endif

/* Idle lanes are true, so that they do not delay the stop. */
INLINE truths load_truths(const char *from, ptrdiff_t bytes)
{
    if (bytes == VECTOR_BYTES) return *(const truths *)from;
#ifdef MOVES_HALVES
    if (bytes >= 16) return (truths)_mm256_loadu2_m128i((const void *)(from + bytes - 16), (const void *)from);
#endif
    return (truths)load_part(from, bytes, ~(words){0});
}

INLINE void store_truths(char *to, ptrdiff_t bytes, truths x)
{
#ifdef MOVES_HALVES
    if (bytes >= 16) return _mm256_storeu2_m128i((void *)(to + bytes - 16), (void *)to, (__m256i)x);
#endif
    store_part(to, bytes, (words)x);
}

INLINE void unite(const int vectors, const ptrdiff_t bytes, const Block *block, const char *a, const char *b, char *c)
{
#define READ(from) load_truths((from) + v * VECTOR_BYTES, bytes)
    const truths idle = load_truths((const char *)&(truths){0}, bytes);
    const ptrdiff_t k = block->k, a_col = block->a.col_stride, b_row = block->b.row_stride;
    truths sums[2] = {idle, idle};
    if (block->beta.real) {
        UNROLL for (int v = 0; v < vectors; v++) sums[v] = READ(c);
    }
    for (ptrdiff_t p = 0; p < k && !(is_all_true(sums[0]) && is_all_true(sums[vectors - 1]));) {
        const ptrdiff_t stop = least(k, p + STEPS_BETWEEN_CHECKS);
        uint64_t selected = 1;
        if (a_col == 1 && stop - p == sizeof selected) memcpy(&selected, a + p, sizeof selected);
        if (!selected) p = stop;
        for (; p < stop; p++)
            UNROLL for (int v = 0; v < vectors; v++) sums[v] |= READ(b + p * b_row) & (int8_t) - (a[p * a_col] != 0);
    }
    UNROLL for (int v = 0; v < vectors; v++) store_truths(c + v * VECTOR_BYTES, bytes, (sums[v] != 0) & 1);
}

static void strips(const Block *block, const Feed *feed)
{
    for (ptrdiff_t index = 0; index < block->count; index++)
        for (ptrdiff_t j = 0; j < block->n; j += PANEL) {
            const char *b = (char *)item_at(block->b, index, 0, 0) + j / PANEL * feed->panel_step;
            const ptrdiff_t width = least(PANEL, block->n - j);
            /* A union may be taken twice, so the last vector reaches back over the columns that lie before it. */
            const ptrdiff_t before = feed->panel_step == PANEL ? j : 0;
            const ptrdiff_t last_start = -least(before, VECTOR_BYTES - width);
            for (ptrdiff_t i = 0; i < block->m; i++) {
                const char *a = item_at(block->a, index, i, 0);
                char *c = item_at(block->c, index, i, j);
                if (width == PANEL) unite(2, VECTOR_BYTES, block, a, b, c);
                for (ptrdiff_t at = 0; at < width && width < PANEL; at += VECTOR_BYTES) {
                    const ptrdiff_t start = least(at, last_start);
                    if (width - start >= VECTOR_BYTES) unite(1, VECTOR_BYTES, block, a, b + start, c + start);
                    else unite(1, width - start, block, a, b + start, c + start);
                }
            }
        }
}

INSTALL(product_bool)
{
    ProductKernels *kernels = &table->product[KIND_BOOL];
    kernels->lanes = VECTOR_BYTES, kernels->panel = PANEL, kernels->strips = strips;
}
