// One small real product, for calls from Cython. It has no panels, prefetches or plans, since
// starting is most of its time.
#pragma once

#include "pyblasdnn/_backends/native/product/spans.hpp"

namespace LEVEL {

constexpr int SMALL_TILE_ROWS = 8;

// `rows` rows of c, each of one or two vectors, of which the last holds `last_bytes`.
template <class T>
SPECIALIZED void small_tile(const int rows, const int vectors, const Block &block, const char *a,
                            char *c, ptrdiff_t last_bytes)
{
    using V = Vector<T>;
    const auto read = [&](const char *row, int v) INLINED {
        if (v < vectors - 1) {
            return load<V>(row);
        }
        return load_padded<V>(row + v * VECTOR_BYTES, last_bytes);
    };
    const ptrdiff_t a_row = block.a.row_stride;
    const ptrdiff_t a_col = block.a.col_stride;
    const ptrdiff_t b_row = block.b.row_stride;
    const char *b = block.b.data;

    V sums[SMALL_TILE_ROWS][2];
    UNROLL
    for (int r = 0; r < rows; r++) {
        sums[r][0] = V{};
        sums[r][1] = V{};
    }
#pragma GCC unroll 1
    for (ptrdiff_t left = block.k; left; left--, a += a_col, b += b_row) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const V from_b = read(b, v);
            UNROLL
            for (int r = 0; r < rows; r++) {
                sums[r][v] += value_at<T>(a + r * a_row) * from_b;
            }
        }
    }

    // All of c is read first: a load would wait for a masked store that its vector overlaps.
    const Scaling<T> by = scaling_of<T>(block);
    const ptrdiff_t c_row = block.c.row_stride;
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            sums[r][v] *= by.alpha;
            if (by.reads_c) {
                sums[r][v] += by.beta * read(c + r * c_row, v);
            }
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++, c += c_row) {
        if (vectors == 2) {
            store(c, sums[r][0]);
        }
        store_part(c + (vectors - 1) * VECTOR_BYTES, last_bytes, sums[r][vectors - 1]);
    }
}

template <class T> static void small(const Block *block)
{
    const ptrdiff_t width = block->n * SIZE<T>;
    const char *a = block->a.data;
    char *c = block->c.data;
    for (ptrdiff_t left = block->m; left > 0; left -= SMALL_TILE_ROWS) {
        as_constant<SMALL_TILE_ROWS>(least(left, SMALL_TILE_ROWS), [&](int rows) INLINED {
            if (width <= VECTOR_BYTES) {
                small_tile<T>(rows, 1, *block, a, c, width);
            } else {
                small_tile<T>(rows, 2, *block, a, c, width - VECTOR_BYTES);
            }
        });
        a += SMALL_TILE_ROWS * block->a.row_stride;
        c += SMALL_TILE_ROWS * block->c.row_stride;
    }
}

} // namespace LEVEL
