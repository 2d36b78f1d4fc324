// The general real product: each panel of b in turn, times all the rows of a.
#pragma once

#include "pyblasdnn/_backends/native/product/tiles.hpp"

namespace LEVEL {

constexpr int COLUMN_BYTES_AHEAD = 256;

// From this many panels on, those that start on a cache line repay a narrow one before them.
constexpr int PANELS_TO_ALIGN = 16;

// Whether the panel is whole, and rows of a are contiguous.
template <class T> INLINE bool is_regular(const Strip<T> &strip)
{
    return strip.cols == PANEL<T> && strip.a_col == SIZE<T>;
}

// A function of its own, so that its loops have the registers to themselves.
template <class T> NOINLINE void regular_strip(Strip<T> &strip)
{
    tiles_down<T, LANES<T>>(PANEL_VECTORS, Form::IN_PLACE, strip);
}

template <class T, int WIDTH> NOINLINE void irregular_strip(Strip<T> &strip)
{
    if constexpr (WIDTH == LANES<T>) {
        if (HAS_MASKS<T> && strip.cols < WIDTH) {
            return tiles_down<T, WIDTH>(1, Form::MASKED, strip);
        }
        if (strip.a_col == SIZE<T> && strip.cols == WIDTH) {
            return tiles_down<T, WIDTH>(1, Form::IN_PLACE, strip);
        }
    }
    // Beyond two narrow spans, a wider one fits. With masks, that is so beyond one.
    constexpr int NARROW_SPANS = WIDTH == 1 || HAS_MASKS<T> ? 1 : 2;
    constexpr int MOST_SPANS = WIDTH == LANES<T> ? PANEL_VECTORS : NARROW_SPANS;
    as_constant<MOST_SPANS>(ceil_div(strip.cols, WIDTH), [&](int spans) INLINED {
        tiles_down<T, WIDTH>(spans, Form::RAGGED, strip);
    });
}

// One of the first tiles of a regular strip, which fetch what the next strip will need.
template <class T> SPECIALIZED void leading_tile(const Kind packs, Strip<T> &strip)
{
    ptrdiff_t height = strip.rows;
    if (strip.rows >= TILE_ROWS + SHORT_TILE_ROWS) {
        height = TILE_ROWS;
    } else if (strip.rows > TILE_ROWS) {
        height = SHORT_TILE_ROWS;
    }
    as_constant<TILE_ROWS>(height, [&](int rows) INLINED {
        tile<T, LANES<T>>(rows, PANEL_VECTORS, Form::LEADING, packs, strip);
    });
    strip.move_down(height);
    strip.ahead += strip.depth / STEPS_TO_PREFETCH * strip.ahead_step;
}

template <class T> NOINLINE void prefetching_tiles(Strip<T> &strip, ptrdiff_t tiles)
{
    for (; tiles > 0 && strip.rows; tiles--) {
        leading_tile(NO_PACKING, strip);
    }
}

// As widen_vector, for one item.
template <class T> INLINE T widen_item(const Kind kind, const char *from)
{
    if constexpr (IS_PAIR<T>) {
        return {int8_t(from[0]), int8_t(from[1])};
    } else if (kind == KIND_BF16) {
        return widen(value_at<BFloat16>(from));
    } else if (kind == KIND_F16) {
        return widen(value_at<Float16>(from));
    } else {
        return load<T>(from);
    }
}

// Packs a panel that no leading tile can.
template <class T> SPECIALIZED void pack_irregular(const Kind kind, const Strip<T> &strip)
{
    const ptrdiff_t b_row = strip.b_row;
    if (HAS_MASKS<T> && size_of(kind) == SIZE<T> && strip.cols < LANES<T>) {
        for (ptrdiff_t p = 0; p < strip.depth; p++) {
            const Words row = load_padded<Words>(strip.b + p * b_row, strip.cols * SIZE<T>);
            store(strip.copy + p * PANEL_BYTES, row);
        }
        return;
    }
    const ptrdiff_t piece = strip.cols >= LANES<T> ? LANES<T> : 1;
    for (ptrdiff_t next = 0; next < strip.cols; next += piece) {
        const ptrdiff_t j = least(next, strip.cols - piece); // the last overlaps its neighbour
        const char *from = strip.b + j * size_of(kind);
        char *to = strip.copy + j * SIZE<T>;
        for (ptrdiff_t left = strip.depth; left; left--, from += b_row, to += PANEL_BYTES) {
            if (piece == 1) {
                store(to, widen_item<T>(kind, from));
            } else {
                store(to, widen_vector<T>(kind, from));
            }
        }
    }
}

// Leaves the strip on a copy of its panel. The first rows make that as they go, if they can.
template <class T> NOINLINE void pack_panel(Strip<T> &strip, Kind kind)
{
    const auto pack = [&](Kind constant_kind) INLINED {
        if (is_regular(strip)) {
            leading_tile(constant_kind, strip);
        } else {
            pack_irregular(constant_kind, strip);
        }
    };
    if constexpr (IS_PAIR<T>) {
        pack(KIND_I16);
    } else if constexpr (sizeof(T) == 8) {
        pack(KIND_F64);
    } else if (kind == KIND_BF16) {
        pack(KIND_BF16);
    } else if (kind == KIND_F16) {
        pack(KIND_F16);
    } else {
        pack(KIND_F32);
    }
    strip.b = strip.copy;
    strip.b_row = PANEL_BYTES;
}

// Sets what the strip prefetches, and returns how many tiles that takes. A row of b has `width`
// bytes, of which some are `done`.
template <class T>
INLINE ptrdiff_t look_ahead(Strip<T> &strip, const Feed &feed, ptrdiff_t done, ptrdiff_t width)
{
    switch (feed.lookahead) {
    case COLUMNS_AHEAD:
        strip.ahead = uintptr_t(strip.b) + COLUMN_BYTES_AHEAD;
        strip.ahead_step = strip.b_row;
        if (width - done <= COLUMN_BYTES_AHEAD) {
            // Past the last column come the first ones of the rows below.
            strip.ahead += strip.depth * strip.b_row - greatest(width, COLUMN_BYTES_AHEAD);
        }
        return STEPS_TO_PREFETCH;
    case PANEL_AHEAD:
        strip.ahead = uintptr_t(strip.b) + feed.panel_step;
        strip.ahead_step = PANEL_BYTES;
        return STEPS_TO_PREFETCH * strip.b_row / PANEL_BYTES;
    case BAND_AHEAD:
        strip.ahead = uintptr_t(strip.a) + strip.rows * strip.a_row;
        strip.ahead_step = STEPS_TO_PREFETCH * TILE_ROWS * SIZE<T>;
        return done == 0 ? strip.rows : 0;
    default:
        return 0;
    }
}

// Computes the rows that are left of a strip, of which the first `leading` tiles prefetch.
template <class T> INLINE void finish_strip(Strip<T> &strip, ptrdiff_t leading)
{
    if (is_regular(strip)) {
        if (leading > 0 && strip.b_row == PANEL_BYTES) {
            prefetching_tiles(strip, leading);
        }
        return regular_strip(strip);
    }
    const bool is_power_of_two = !(strip.cols & (strip.cols - 1));
    const ptrdiff_t widest = HAS_MASKS<T> && !is_power_of_two ? LANES<T> : strip.cols;
    with_widest_span<LANES<T>>(widest,
                               [&](auto width) INLINED { irregular_strip<T, width>(strip); });
}

template <class T> static void strips(const Block *block, const Feed *feed)
{
    const Scaling<T> scaling = scaling_of<T>(*block);
    const ptrdiff_t b_item = size_of(block->b.kind);
    const bool aligns_panels = feed->lookahead == COLUMNS_AHEAD && !feed->copy_step &&
                               block->n >= PANELS_TO_ALIGN * PANEL<T> &&
                               block->b.row_stride % CACHE_LINE == 0;
    Strip<T> strip;
    strip.depth = block->k;
    strip.a_row = block->a.row_stride;
    strip.a_col = block->a.col_stride;
    strip.c_row = block->c.row_stride;
    strip.scaling = &scaling;
    for (ptrdiff_t index = 0; index < block->count; index++) {
        const char *b = address_of(block->b, index, 0, 0);
        ptrdiff_t narrower = 0; // by how much the first panel is
        if (aligns_panels) {
            narrower = uintptr_t(b) % least(CACHE_LINE, PANEL<T> * b_item) / b_item;
        }
        strip.copy = feed->copy;
        for (ptrdiff_t j = 0; j < block->n; j += strip.cols) {
            strip.a = address_of(block->a, index, 0, 0);
            strip.b = b;
            strip.c = address_of(block->c, index, 0, 0) + j * SIZE<T>;
            strip.rows = block->m;
            strip.cols = least(PANEL<T> - narrower, block->n - j);
            strip.b_row = block->b.row_stride;
            ptrdiff_t leading = look_ahead(strip, *feed, j * b_item, block->n * b_item);
            if (feed->copy) {
                pack_panel(strip, block->b.kind);
                strip.copy += feed->copy_step;
                leading--;
            }
            finish_strip(strip, leading);
            b += feed->panel_step - narrower * b_item;
            narrower = 0;
        }
    }
}

} // namespace LEVEL
