// The general product for complex numbers and integers, whose tiles mask a ragged edge.
//
// The argument `Tiles` is a class with these members:
//   ITEM_BYTES, the size of an item;
//   HEIGHT, the rows of a tile that is two vectors wide;
//   tile(rows, width, block, a, b, c), which computes one tile.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

constexpr int MASKED_PANEL_BYTES = 2 * VECTOR_BYTES;
constexpr int TALLEST_MASKED_TILE = 6; // if it is one vector wide

// A tile's row has one or two vectors. Unless it `is_whole`, the last holds only `last_bytes`.
struct RowWidth {
    int vectors;
    bool is_whole;
    ptrdiff_t last_bytes;

    INLINED bool is_cut(int v) const { return !is_whole && v == vectors - 1; }

    template <class V> INLINED V read(const char *row, int v, V padding) const
    {
        const char *from = row + v * VECTOR_BYTES;
        return is_cut(v) ? load_part(from, last_bytes, padding) : load<V>(from);
    }

    template <class V> INLINED void write(char *row, int v, V value) const
    {
        if (is_cut(v)) {
            store_part(row + v * VECTOR_BYTES, last_bytes, value);
        } else {
            store(row + v * VECTOR_BYTES, value);
        }
    }
};

// Computes one panel of each of `count` matrices, in tiles of even height.
template <class Tiles>
SPECIALIZED void masked_tiles_down(const int vectors, const bool is_whole, ptrdiff_t last_bytes,
                                   const Block &block, ptrdiff_t count, const char *a,
                                   const char *b, char *c)
{
    // The mask changes nothing, but lets the compiler drop the code for a part of an item.
    const RowWidth width = {vectors, is_whole, last_bytes & -Tiles::ITEM_BYTES};
    const int tallest = vectors == 1 ? TALLEST_MASKED_TILE : Tiles::HEIGHT;
    const ptrdiff_t m = block.m;
    const ptrdiff_t height = m <= tallest ? m : ceil_div(m, ceil_div(m, tallest));
    for (; count; count--) {
        for (ptrdiff_t i = 0; i < m; i += height) {
            as_constant<TALLEST_MASKED_TILE>(least(height, m - i), [&](int rows) INLINED {
                if (rows <= tallest) {
                    Tiles::tile(rows, width, block, a + i * block.a.row_stride, b,
                                c + i * block.c.row_stride);
                }
            });
        }
        a += block.a.stack_stride;
        b += block.b.stack_stride;
        c += block.c.stack_stride;
    }
}

template <class Tiles> static void masked_strips(const Block *given, const Feed *feed)
{
    const Block block = *given; // a copy, which no store can change
    const ptrdiff_t width = block.n * Tiles::ITEM_BYTES;
    // Where there is only one panel, the whole stack goes through one loop.
    const ptrdiff_t together = width <= MASKED_PANEL_BYTES ? block.count : 1;
    for (ptrdiff_t index = 0; index < block.count; index += together) {
        const char *a = address_of(block.a, index, 0, 0);
        const char *b = address_of(block.b, index, 0, 0);
        char *c = address_of(block.c, index, 0, 0);
        for (ptrdiff_t left = width; left > 0; left -= MASKED_PANEL_BYTES) {
            if (left >= MASKED_PANEL_BYTES) {
                masked_tiles_down<Tiles>(2, true, VECTOR_BYTES, block, together, a, b, c);
            } else if (left > VECTOR_BYTES) {
                masked_tiles_down<Tiles>(2, false, left - VECTOR_BYTES, block, together, a, b, c);
            } else if (left == VECTOR_BYTES) {
                masked_tiles_down<Tiles>(1, true, VECTOR_BYTES, block, together, a, b, c);
            } else if (left == VECTOR_BYTES / 2) {
                // As a constant, this width is stored in one step.
                masked_tiles_down<Tiles>(1, false, VECTOR_BYTES / 2, block, together, a, b, c);
            } else {
                masked_tiles_down<Tiles>(1, false, left, block, together, a, b, c);
            }
            b += feed->panel_step;
            c += MASKED_PANEL_BYTES;
        }
    }
}

template <class Tiles> static void install_masked_strips(ProductKernels &kernels)
{
    kernels.lanes = VECTOR_BYTES / Tiles::ITEM_BYTES;
    kernels.panel = MASKED_PANEL_BYTES / Tiles::ITEM_BYTES;
    kernels.strips = masked_strips<Tiles>;
}

} // namespace LEVEL
