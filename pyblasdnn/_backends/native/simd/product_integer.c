/* Integer products that wrap, compiled for each BITS. Unsigned arithmetic gives signed integers the same bits.
 * alpha is 1, and beta 0 or 1. */
#include "vectors.h"

#define ITEM_TYPE_(bits) uint##bits##_t
#define ITEM_TYPE(bits) ITEM_TYPE_(bits)
typedef ITEM_TYPE(BITS) item;
typedef item items VECTOR(VECTOR_BYTES);
enum { ITEM = sizeof(item), SIGNED_KIND = BITS == 16 ? KIND_I16 : BITS == 32 ? KIND_I32 : KIND_I64 };

#if BITS == 64 && defined NATIVE_WIDTH && VECTOR_BYTES == 32
/* AVX2 multiplies halves. Those of a low and a high half count only modulo 2^32, so they wait in narrow lanes. */
enum { TILE_HEIGHT = 2 };
typedef struct { items low; words crossed; } Sum;

INLINE void add_product(Sum *sum, item a, items b)
{
    const __m256i each = _mm256_set1_epi64x(a);
    sum->low += (items)_mm256_mul_epu32(each, (__m256i)b);
    sum->crossed += (words)_mm256_shuffle_epi32(each, _MM_SHUFFLE(2, 3, 0, 1)) * (words)b;
}

INLINE items total(Sum sum) { return sum.low + (((items)sum.crossed + ((items)sum.crossed >> 32)) << 32); }
#else
enum { TILE_HEIGHT = 4 };
typedef struct { items low; } Sum;

INLINE void add_product(Sum *sum, item a, items b) { sum->low += a * b; }
INLINE items total(Sum sum) { return sum.low; }
#endif

INLINE void tile(const int rows, const int vectors, const ptrdiff_t last_bytes, const Block *block, const char *a,
                 const char *b, char *c)
{
    const int is_whole = __builtin_constant_p(last_bytes) && last_bytes == VECTOR_BYTES;
#define READ(from)                                                                                      \
    (is_whole || v < vectors - 1 ? ((const items *)(from))[v]                                           \
                                 : (items)load_part((from) + v * VECTOR_BYTES, last_bytes, (words){0}))
    Sum sums[6][2];
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++)
            sums[r][v] = (Sum){.low = block->beta.real ? READ(c + r * block->c.row_stride) : (items){0}};
    for (ptrdiff_t left = block->k; left; left--, a += block->a.col_stride, b += block->b.row_stride) {
        items from_b[2];
        UNROLL for (int v = 0; v < vectors; v++) from_b[v] = READ(b);
        UNROLL for (int r = 0; r < rows; r++)
            UNROLL for (int v = 0; v < vectors; v++)
                add_product(&sums[r][v], *(const item *)(a + r * block->a.row_stride), from_b[v]);
    }
    UNROLL for (int r = 0; r < rows; r++, c += block->c.row_stride)
        UNROLL for (int v = 0; v < vectors; v++) {
            if (is_whole || v < vectors - 1) ((items *)c)[v] = total(sums[r][v]);
            else store_part(c + v * VECTOR_BYTES, last_bytes, (words)total(sums[r][v]));
        }
}

#include "product_masked.h"

static void dots(const Block *block, int may_chain, int restarts_sums)
{
    for (ptrdiff_t index = 0; index < block->count; index++)
        for (ptrdiff_t j = 0; j < block->n; j++)
            for (ptrdiff_t i = 0; i < block->m; i++) {
                const item *a = item_at(block->a, index, i, 0), *b = item_at(block->b, index, 0, j);
                item *c = item_at(block->c, index, i, j), sum = block->beta.real ? *c : 0;
                for (ptrdiff_t p = 0, k = block->k; p < k; p++) sum += 1u * a[p] * b[p];
                *c = sum;
            }
}

INSTALL(PASTE(product_integer, BITS))
{
    for (ProductKernels *kernels = &table->product[SIGNED_KIND]; kernels <= &table->product[SIGNED_KIND + 1]; kernels++)
        kernels->lanes = VECTOR_BYTES / ITEM, kernels->panel = PANEL, kernels->strips = strips, kernels->dots = dots;
}
