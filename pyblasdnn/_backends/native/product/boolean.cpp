// Products of bools: a row of c is the union of the rows of b that a selects.
//
// As in NumPy, any byte but 0 is true, and work stops once a result cannot change. beta is 0 or 1.
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

// AVX2 has no byte masks, so half a vector or more is moved as two halves that overlap.
#if defined NATIVE_WIDTH && VECTOR_BYTES == 32
#define MOVES_HALVES
#endif

namespace LEVEL {

using Truths = Vector<int8_t>;

constexpr int STEPS_BETWEEN_CHECKS = 8;
constexpr int BOOL_PANEL = 2 * VECTOR_BYTES;

INLINE bool is_all_true(Truths x)
{
#if defined __AVX512F__
    return _mm512_testn_epi8_mask((__m512i)x, (__m512i)x) == 0;
#else
    return !any_lane(x == 0);
#endif
}

// Idle lanes are true, so that they do not delay the stop.
INLINE Truths load_truths(const char *from, ptrdiff_t bytes)
{
    if (bytes == VECTOR_BYTES) {
        return load<Truths>(from);
    }
#ifdef MOVES_HALVES
    if (bytes >= 16) {
        return (Truths)_mm256_set_m128i(load<__m128i>(from + bytes - 16), load<__m128i>(from));
    }
#endif
    return load_part(from, bytes, ~Truths{});
}

INLINE void store_truths(char *to, ptrdiff_t bytes, Truths x)
{
#ifdef MOVES_HALVES
    if (bytes >= 16) {
        store(to, _mm256_castsi256_si128((__m256i)x));
        store(to + bytes - 16, _mm256_extracti128_si256((__m256i)x, 1));
        return;
    }
#endif
    store_part(to, bytes, x);
}

// Computes one or two vectors of a row of c, each of which holds `bytes`.
SPECIALIZED void unite_rows(const int vectors, const ptrdiff_t bytes, const Block &block,
                            const char *a, const char *b, char *c)
{
    const ptrdiff_t k = block.k;
    const ptrdiff_t a_col = block.a.col_stride;
    const ptrdiff_t b_row = block.b.row_stride;
    const Truths nothing = {};
    const Truths start = load_truths(reinterpret_cast<const char *>(&nothing), bytes);
    Truths unions[2] = {start, start};
    if (block.beta.real) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            unions[v] = load_truths(c + v * VECTOR_BYTES, bytes);
        }
    }
    for (ptrdiff_t first = 0; first < k; first += STEPS_BETWEEN_CHECKS) {
        if (is_all_true(unions[0]) && is_all_true(unions[vectors - 1])) {
            break;
        }
        const ptrdiff_t stop = least(k, first + STEPS_BETWEEN_CHECKS);
        const bool is_one_word = a_col == 1 && stop - first == sizeof(uint64_t);
        if (is_one_word && load<uint64_t>(a + first) == 0) {
            continue;
        }
        for (ptrdiff_t p = first; p < stop; p++) {
            const int8_t selects = -(a[p * a_col] != 0);
            UNROLL
            for (int v = 0; v < vectors; v++) {
                unions[v] |= load_truths(b + p * b_row + v * VECTOR_BYTES, bytes) & selects;
            }
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        store_truths(c + v * VECTOR_BYTES, bytes, (Truths)(unions[v] != 0) & 1);
    }
}

// Computes a row of the last panel. A union may be taken twice, so its last vector reaches back
// over some of the columns that lie `before` the panel.
INLINE void unite_narrow_panel(const Block &block, const char *a, const char *b, char *c,
                               ptrdiff_t width, ptrdiff_t before)
{
    const ptrdiff_t last_start = -least(before, VECTOR_BYTES - width);
    for (ptrdiff_t at = 0; at < width; at += VECTOR_BYTES) {
        const ptrdiff_t start = least(at, last_start);
        if (width - start >= VECTOR_BYTES) {
            unite_rows(1, VECTOR_BYTES, block, a, b + start, c + start);
        } else {
            unite_rows(1, width - start, block, a, b + start, c + start);
        }
    }
}

static void bool_strips(const Block *block, const Feed *feed)
{
    const bool is_in_place = feed->panel_step == BOOL_PANEL;
    for (ptrdiff_t index = 0; index < block->count; index++) {
        for (ptrdiff_t j = 0; j < block->n; j += BOOL_PANEL) {
            const char *b = address_of(block->b, index, 0, 0) + j / BOOL_PANEL * feed->panel_step;
            const ptrdiff_t width = least(BOOL_PANEL, block->n - j);
            for (ptrdiff_t i = 0; i < block->m; i++) {
                const char *a = address_of(block->a, index, i, 0);
                char *c = address_of(block->c, index, i, j);
                if (width == BOOL_PANEL) {
                    unite_rows(2, VECTOR_BYTES, *block, a, b, c);
                } else {
                    unite_narrow_panel(*block, a, b, c, width, is_in_place ? j : 0);
                }
            }
        }
    }
}

void install_product_boolean(Kernels &table)
{
    table.product[KIND_BOOL].lanes = VECTOR_BYTES;
    table.product[KIND_BOOL].panel = BOOL_PANEL;
    table.product[KIND_BOOL].strips = bool_strips;
}

} // namespace LEVEL
