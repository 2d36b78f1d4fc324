// Real products with k <= TINY_DEPTH, in which the loop over k unrolls.
#pragma once

#include "pyblasdnn/_backends/native/product/spans.hpp"

namespace LEVEL {

// Whether a is dense with that many rows and columns, and the result is not scaled.
template <class T> INLINE bool is_dense_square(const Block &block, ptrdiff_t rows)
{
    return rows == block.k && block.a.col_stride == SIZE<T> &&
           block.a.row_stride == rows * SIZE<T> && scaling_of<T>(block).is_plain;
}

// A stack of narrow products, of one or two spans. All of b stays in registers while the rows of a
// pass by. With `is_square`, as in is_dense_square, every loop unrolls.
template <class T, int WIDTH>
SPECIALIZED void narrow_stack(const int depth, const int spans, const bool is_square,
                              const Block &block)
{
    using V = Span<T, WIDTH>;
    const Matrix a = block.a;
    const Matrix b = block.b;
    const Matrix c = block.c;
    const ptrdiff_t m = block.m;
    const ptrdiff_t shift = block.n - WIDTH; // the column at which a second span starts
    const Scaling<T> by = is_square || WIDTH == 3 ? PLAIN<T> : scaling_of<T>(block);
    const char *next_a = a.data;
    const char *next_b = b.data;
    char *next_c = c.data;
    for (ptrdiff_t left = block.count; left; left--) {
        V held[TINY_DEPTH][2];
        if (WIDTH == 1 || (WIDTH != 3 && b.col_stride == SIZE<T>)) {
            UNROLL
            for (int p = 0; p < depth; p++) {
                UNROLL
                for (int v = 0; v < spans; v++) {
                    const char *from = next_b + p * b.row_stride + v * shift * SIZE<T>;
                    held[p][v] = load_span<T, WIDTH>(from);
                }
            }
        } else {
            UNROLL
            for (int v = 0; v < spans; v++) {
                UNROLL
                for (int p = 0; p < depth; p++) {
                    const char *from = next_b + p * b.row_stride + v * shift * b.col_stride;
                    held[p][v] = gather_span<T, WIDTH>(from, b.col_stride);
                }
            }
        }

        const auto multiply_row = [&](const char *from, ptrdiff_t step, char *to) INLINED {
            V sums[2] = {};
            UNROLL
            for (int p = 0; p < depth; p++) {
                UNROLL
                for (int v = 0; v < spans; v++) {
                    sums[v] += value_at<T>(from + p * step) * held[p][v];
                }
            }
            store_row<T, WIDTH>(spans, sums, to, shift * SIZE<T>, by);
        };
        if (is_square) {
            UNROLL
            for (int i = 0; i < depth; i++) {
                multiply_row(next_a + i * depth * SIZE<T>, SIZE<T>, next_c + i * c.row_stride);
            }
        } else {
            for (ptrdiff_t i = 0; i < m; i++) {
                multiply_row(next_a + i * a.row_stride, a.col_stride, next_c + i * c.row_stride);
            }
        }
        next_a += a.stack_stride;
        next_b += b.stack_stride;
        next_c += c.stack_stride;
    }
}

template <class T, int WIDTH> NOINLINE void narrow_by_spans(const Block &block)
{
    const bool is_one_span = WIDTH == 1 || WIDTH == 3 || block.n == WIDTH;
    const bool is_square = WIDTH != 3 && is_dense_square<T>(block, block.m);
    as_constant<TINY_DEPTH>(block.k, [&](int depth) INLINED {
        if (is_one_span && is_square) {
            narrow_stack<T, WIDTH>(depth, 1, true, block);
        } else if (is_one_span) {
            narrow_stack<T, WIDTH>(depth, 1, false, block);
        } else if (is_square && WIDTH <= 4) {
            narrow_stack<T, WIDTH>(depth, 2, true, block);
        } else {
            narrow_stack<T, WIDTH>(depth, 2, false, block);
        }
    });
}

// For n <= 2 * LANES.
template <class T> static void narrow(const Block &block)
{
    with_widest_span<LANES<T>>(block.n,
                               [&](auto width) INLINED { narrow_by_spans<T, width>(block); });
}

// A tall dense matrix is a stack of squares, and a few rows more.
template <class T> static void narrow_as_squares(const Block &block)
{
    const ptrdiff_t k = block.k;
    Block squares = block;
    squares.m = k;
    squares.count = block.m / k;
    squares.a.stack_stride = k * block.a.row_stride;
    squares.b.stack_stride = 0;
    squares.c.stack_stride = k * block.c.row_stride;
    narrow<T>(squares);

    Block rest = block;
    rest.m = block.m % k;
    rest.a.data += squares.count * squares.a.stack_stride;
    rest.c.data += squares.count * squares.c.stack_stride;
    narrow<T>(rest);
}

// `width` bytes of each row of a wide result. Each is written from left to right in whole cache
// lines, which tiles cannot do, since all of their rows start in one column.
template <class T>
SPECIALIZED void wide_rows(const int depth, const Block &block, const char *a, const char *b,
                           char *c, ptrdiff_t width)
{
    using V = Vector<T>;
    const ptrdiff_t b_row = block.b.row_stride;
    const ptrdiff_t last = width - VECTOR_BYTES;
    for (ptrdiff_t left = block.m; left; left--, a += block.a.row_stride, c += block.c.row_stride) {
        V from_a[TINY_DEPTH];
        UNROLL
        for (int p = 0; p < depth; p++) {
            from_a[p] = broadcast<T>(a + p * block.a.col_stride);
        }
        const auto compute_at = [&](ptrdiff_t at) INLINED {
            V sum = {};
            UNROLL
            for (int p = 0; p < depth; p++) {
                sum += from_a[p] * load<V>(b + p * b_row + at);
            }
            store(c + at, sum);
        };
        // The first and the last vector overlap the aligned ones between them.
        compute_at(0);
        const ptrdiff_t first_aligned = VECTOR_BYTES - uintptr_t(c) % VECTOR_BYTES;
#pragma GCC unroll 1
        for (ptrdiff_t at = first_aligned; at < last; at += VECTOR_BYTES) {
            compute_at(at);
        }
        compute_at(last);
    }
}

// For n > 2 * LANES. So shallow a product mostly stores.
template <class T> static void wide(const Block &given)
{
    constexpr int B_BYTES = 16384; // this much of b stays in L1 while the rows of a pass over it
    const Block block = given;     // a copy, which no store can change
    const ptrdiff_t usual_width = B_BYTES / int(block.k) / VECTOR_BYTES * VECTOR_BYTES;
    const ptrdiff_t whole = block.n * SIZE<T>;
    for (ptrdiff_t index = 0; index < block.count; index++) {
        for (ptrdiff_t at = 0; at < whole;) {
            const bool is_last = whole - at < usual_width + usual_width / 2;
            const ptrdiff_t width = is_last ? whole - at : usual_width;
            const char *a = address_of(block.a, index, 0, 0);
            const char *b = address_of(block.b, index, 0, 0) + at;
            char *c = address_of(block.c, index, 0, 0) + at;
            as_constant<TINY_DEPTH>(
                block.k, [&](int depth) INLINED { wide_rows<T>(depth, block, a, b, c, width); });
            at += width;
        }
    }
}

template <class T> static void tiny(const Block *given)
{
    const Block &block = *given;
    if (block.n > 2 * LANES<T>) {
        return wide<T>(block);
    }
    if constexpr (LANES<T> >= 4) {
        // Two spans of two take twice the multiplications. With many rows, that outweighs
        // gathering b into one span.
        if (block.n == 3 && block.m >= 8 && scaling_of<T>(block).is_plain) {
            return narrow_by_spans<T, 3>(block);
        }
    }
    const bool is_one_tall_matrix = block.m >= 32 && block.count <= 1;
    if (is_one_tall_matrix && block.b.col_stride == SIZE<T> && is_dense_square<T>(block, block.k)) {
        return narrow_as_squares<T>(block);
    }
    narrow<T>(block);
}

} // namespace LEVEL
