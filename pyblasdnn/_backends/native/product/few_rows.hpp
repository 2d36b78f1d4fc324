// Real products of one row, or a few, with a b whose rows are contiguous and are read only once.
#pragma once

#include "pyblasdnn/_backends/native/product/spans.hpp"

namespace LEVEL {

// ---- One row, whose sums stay in registers

constexpr int ROW_SUMS = 8; // enough to hide a multiply-add's latency

// One row of a times `cols` columns of b. Fewer spans than ROW_SUMS may split into chains.
template <class T, int WIDTH>
SPECIALIZED void row_tile(const int spans, const Block &block, const char *a, const char *b,
                          char *c, ptrdiff_t cols, bool may_chain)
{
    using V = Span<T, WIDTH>;
    const int chains = ROW_SUMS / spans;
    const ptrdiff_t last = (cols - WIDTH) * SIZE<T>;
    const ptrdiff_t a_col = block.a.col_stride;
    const ptrdiff_t b_row = block.b.row_stride;
    V sums[ROW_SUMS];
    UNROLL
    for (int v = 0; v < chains * spans; v++) {
        sums[v] = V{};
    }
    const auto step = [&](int chain) INLINED {
        UNROLL
        for (int v = 0; v < spans; v++) {
            const V from_b = load_span<T, WIDTH>(b + span_offset<T, WIDTH>(v, spans, last));
            sums[chain * spans + v] += value_at<T>(a) * from_b;
        }
        a += a_col;
        b += b_row;
    };

    ptrdiff_t left = block.k;
    for (; may_chain && left >= chains; left -= chains) {
        UNROLL
        for (int chain = 0; chain < chains; chain++) {
            step(chain);
        }
    }
#pragma GCC unroll 1
    for (; left; left--) {
        step(0);
    }
    UNROLL
    for (int v = spans; v < chains * spans; v++) {
        sums[v % spans] += sums[v];
    }

    if (block.c.col_stride == SIZE<T>) {
        return store_row<T, WIDTH>(spans, sums, c, last, scaling_of<T>(block));
    }
    T totals[ROW_SUMS * WIDTH];
    store_row<T, WIDTH>(spans, sums, reinterpret_cast<char *>(totals), last, PLAIN<T>);
#pragma GCC unroll 1
    for (ptrdiff_t j = 0; j < cols; j++) {
        store_item(c + j * block.c.col_stride, totals[j], scaling_of<T>(block));
    }
}

template <class T, int WIDTH> NOINLINE void one_row_by_spans(const Block &block, bool may_chain)
{
    constexpr int MOST_SPANS = WIDTH == LANES<T> ? ROW_SUMS : least(WIDTH, 2);
    constexpr int MOST_COLS = MOST_SPANS * WIDTH;
    for (ptrdiff_t index = 0; index < block.count; index++) {
        for (ptrdiff_t j = 0; j < block.n;) {
            const ptrdiff_t left = block.n - j;
            ptrdiff_t cols = least(left, MOST_COLS);
            if (MOST_COLS < left && left < MOST_COLS + WIDTH) {
                cols -= WIDTH; // which leaves the last tile a whole span
            }
            const char *a = address_of(block.a, index, 0, 0);
            const char *b = address_of(block.b, index, 0, j);
            char *c = address_of(block.c, index, 0, j);
            as_constant<MOST_SPANS>(ceil_div(cols, WIDTH), [&](int spans) INLINED {
                row_tile<T, WIDTH>(spans, block, a, b, c, cols, may_chain);
            });
            j += cols;
        }
    }
}

template <class T> static void one_row(const Block *block, int may_chain)
{
    with_widest_span<LANES<T>>(
        block->n, [&](auto width) INLINED { one_row_by_spans<T, width>(*block, may_chain); });
}

// ---- A sweep, whose sums wait in cache
//
// A few rows of b pass through the registers from left to right. Reading b down its columns
// instead would fall into one cache set whenever its width is a multiple of 4 KB. The CPU follows
// these streams by itself: prefetching made most shapes slower.

constexpr int SWEEP_DEPTH = 6;

// Adds `depth` rows of b to the sums, which hold m rows for each panel.
template <class T>
SPECIALIZED void sweep_rows(const int depth, Vector<T> *sums, const T a[][SWEEP_DEPTH],
                            const char *b, ptrdiff_t b_row, ptrdiff_t m, ptrdiff_t n)
{
    using V = Vector<T>;
    for (ptrdiff_t j = 0; j < n; j += PANEL<T>) {
        // The last panel moves back to overlap its neighbour.
        const char *from = b + least(j, n - PANEL<T>) * SIZE<T>;
        V held[SWEEP_DEPTH][PANEL_VECTORS];
        UNROLL
        for (int p = 0; p < depth; p++, from += b_row) {
            UNROLL
            for (int v = 0; v < PANEL_VECTORS; v++) {
                held[p][v] = load<V>(from + v * VECTOR_BYTES);
            }
        }
        for (ptrdiff_t i = 0; i < m; i++, sums += PANEL_VECTORS) {
            V part[PANEL_VECTORS];
            UNROLL
            for (int v = 0; v < PANEL_VECTORS; v++) {
                part[v] = a[i][0] * held[0][v];
            }
            UNROLL
            for (int p = 1; p < depth; p++) {
                UNROLL
                for (int v = 0; v < PANEL_VECTORS; v++) {
                    part[v] += a[i][p] * held[p][v];
                }
            }
            UNROLL
            for (int v = 0; v < PANEL_VECTORS; v++) {
                sums[v] += part[v];
            }
        }
    }
}

template <class T> static void store_swept(const Block &block, Vector<T> *sums)
{
    const ptrdiff_t m = block.m;
    const ptrdiff_t n = block.n;
    const ptrdiff_t c_col = block.c.col_stride;
    const Scaling<T> by = scaling_of<T>(block);
    for (ptrdiff_t i = 0; i < m; i++) {
        char *c = address_of(block.c, 0, i, 0);
        ptrdiff_t j = 0;
        for (; j + PANEL<T> <= n && c_col == SIZE<T>; j += PANEL<T>) {
            Vector<T> *row = sums + (j / PANEL<T> * m + i) * PANEL_VECTORS;
            store_row<T, LANES<T>>(PANEL_VECTORS, row, c + j * SIZE<T>, PANEL_BYTES - VECTOR_BYTES,
                                   by);
        }
        for (; j < n; j++) {
            const ptrdiff_t panel = j / PANEL<T>;
            const ptrdiff_t start = least(panel * PANEL<T>, n - PANEL<T>);
            const char *row = reinterpret_cast<char *>(sums + (panel * m + i) * PANEL_VECTORS);
            store_item(c + j * c_col, load<T>(row + (j - start) * SIZE<T>), by);
        }
    }
}

template <class T> static void sweep(const Block *block, char *buffer)
{
    const ptrdiff_t m = block->m;
    const ptrdiff_t n = block->n;
    invariant(bytes_to_alignment(buffer, VECTOR_BYTES) == 0);
    memset(buffer, 0, m * ceil_div(n, PANEL<T>) * PANEL_BYTES);
    Vector<T> *sums = reinterpret_cast<Vector<T> *>(buffer);
    for (ptrdiff_t p = 0; p < block->k; p += SWEEP_DEPTH) {
        const ptrdiff_t rows_of_b = least(SWEEP_DEPTH, block->k - p);
        T a[SWEEP_ROWS][SWEEP_DEPTH];
        for (ptrdiff_t i = 0; i < m; i++) {
            for (ptrdiff_t q = 0; q < rows_of_b; q++) {
                a[i][q] = *address_of<T>(block->a, 0, i, p + q);
            }
        }
        const char *b = address_of(block->b, 0, p, 0);
        as_constant<SWEEP_DEPTH>(rows_of_b, [&](int depth) INLINED {
            sweep_rows<T>(depth, sums, a, b, block->b.row_stride, m, n);
        });
    }
    store_swept<T>(*block, sums);
}

} // namespace LEVEL
