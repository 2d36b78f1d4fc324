// Real products as dot products along k: a few rows times transposed weights, which are read once
// as they lie.
#pragma once

#include "pyblasdnn/_backends/native/product/spans.hpp"
#include "pyblasdnn/_backends/native/simd/across_lanes.hpp"

namespace LEVEL {

constexpr int DOT_ROWS = 4;
constexpr int MOST_DOT_COLS = 4;
constexpr int DOT_COLS = REGISTERS == 32 ? 4 : 3; // of a tile with several rows
constexpr int DOT_CHAINS = 4;                     // of a lone dot product, to hide latency
constexpr int LONGEST_SUM_BYTES = LONGEST_LANE_SUM * VECTOR_BYTES;
constexpr int LONG_STREAM_BYTES = 64 << 10;

// With AVX-512, a prefetch for each load halves the speed from L2.
constexpr int UNPREFETCHED_BYTES = VECTOR_BYTES == 64 ? 512 << 10 : 0;

using ByteMask = Vector<int8_t>;

// All rows of a times a few columns of b.
template <class T> struct Dots {
    const char *a, *b;
    char *c;
    ptrdiff_t rows, bytes;
    ptrdiff_t a_row, b_col, c_row, c_col;
    uintptr_t ahead; // each tile prefetches its share of the next columns
    ptrdiff_t ahead_step, ahead_share;
    const ByteMask *tail; // the lanes of the last vector that the one before it does not cover
    const Scaling<T> *scaling;
};

// Adds a vector's worth of terms to each sum, or only the lanes to `keep`.
template <class T>
SPECIALIZED void dot_step(const int rows, const int cols, Vector<T> sums[][MOST_DOT_COLS],
                          const char *a, ptrdiff_t a_row, const char *b, ptrdiff_t b_col,
                          const ByteMask *keep = nullptr)
{
    using V = Vector<T>;
    const auto read = [&](const char *from) INLINED {
        return keep ? (V)(load<ByteMask>(from) & *keep) : load<V>(from);
    };
    V from_b[MOST_DOT_COLS];
    UNROLL
    for (int j = 0; j < cols; j++) {
        from_b[j] = read(b + j * b_col);
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        const V from_a = read(a + i * a_row);
        UNROLL
        for (int j = 0; j < cols; j++) {
            multiply_add<T>(sums[i][j], from_a, from_b[j]);
        }
    }
}

// Adds the first `chains * stream` bytes of one row's terms to the totals, in short sums that keep
// rounding errors small. Each chain reads a stream of its own. The sums start and end as zeros.
template <class T>
SPECIALIZED void add_in_short_sums(const int cols, const int chains, Vector<T> *totals,
                                   Vector<T> sums[][MOST_DOT_COLS], const Dots<T> &dots,
                                   ptrdiff_t stream)
{
    const char *a = dots.a;
    const char *b = dots.b;
    for (const char *end = a + stream; a < end;) {
        const char *stop = a + least(end - a, LONGEST_SUM_BYTES / chains);
        for (; a < stop; a += VECTOR_BYTES, b += VECTOR_BYTES) {
            UNROLL
            for (int u = 0; u < chains; u++) {
                dot_step<T>(1, cols, sums + u, a + u * stream, 0, b + u * stream, dots.b_col);
            }
        }
        UNROLL
        for (int u = 0; u < chains; u++) {
            UNROLL
            for (int j = 0; j < cols; j++) {
                totals[j] += sums[u][j];
                sums[u][j] = Vector<T>{};
            }
        }
    }
}

template <class T>
SPECIALIZED void store_dots(const int rows, const int cols, Vector<T> sums[][MOST_DOT_COLS],
                            const Dots<T> &dots)
{
    Vector<T> totals[DOT_ROWS * MOST_DOT_COLS];
    UNROLL
    for (int at = 0; at < rows * cols; at++) {
        totals[at] = sums[at / cols][at % cols];
    }
    add_up_lanes(totals, rows * cols);
    const auto store_all = [&](Scaling<T> by) INLINED {
        UNROLL
        for (int at = 0; at < rows * cols; at++) {
            char *c = dots.c + at / cols * dots.c_row + at % cols * dots.c_col;
            store_item(c, total_at(totals, at), by);
        }
    };
    if (dots.scaling->is_plain) {
        store_all(PLAIN<T>);
    } else {
        store_all(*dots.scaling);
    }
}

// rows x cols dot products. Only a lone one has several chains, and only one row restarts.
template <class T>
SPECIALIZED void dot_tile(const int rows, const int cols, const int chains, const bool restarts,
                          const Dots<T> dots)
{
    using V = Vector<T>;
    V sums[DOT_ROWS][MOST_DOT_COLS];
    UNROLL
    for (int i = 0; i < rows * chains; i++) {
        UNROLL
        for (int j = 0; j < cols; j++) {
            sums[i][j] = V{};
        }
    }
    const char *a = dots.a;
    const char *b = dots.b;
    ptrdiff_t left = dots.bytes;

    V earlier[MOST_DOT_COLS] = {};
    if (restarts) {
        const ptrdiff_t stream = left / (chains * VECTOR_BYTES) * VECTOR_BYTES;
        add_in_short_sums(cols, chains, earlier, sums, dots, stream);
        a += chains * stream;
        b += chains * stream;
        left -= chains * stream;
    }
    for (; chains > 1 && left >= chains * VECTOR_BYTES; left -= chains * VECTOR_BYTES) {
        UNROLL
        for (int u = 0; u < chains; u++, a += VECTOR_BYTES, b += VECTOR_BYTES) {
            dot_step<T>(1, 1, sums + u, a, 0, b, 0);
        }
    }
    if (rows > 1 && dots.ahead_step) {
        for (uintptr_t ahead = dots.ahead; left >= CACHE_LINE; left -= CACHE_LINE) {
            UNROLL
            for (int j = 0; j < cols; j++) {
                __builtin_prefetch((const char *)(ahead + j * dots.b_col));
            }
            ahead += dots.ahead_step;
            UNROLL
            for (int at = 0; at < CACHE_LINE; at += VECTOR_BYTES) {
                dot_step<T>(rows, cols, sums, a, dots.a_row, b, dots.b_col);
                a += VECTOR_BYTES;
                b += VECTOR_BYTES;
            }
        }
    }
    for (; left >= VECTOR_BYTES; left -= VECTOR_BYTES, a += VECTOR_BYTES, b += VECTOR_BYTES) {
        dot_step<T>(rows, cols, sums, a, dots.a_row, b, dots.b_col);
    }
    if (left) {
        const ptrdiff_t back = VECTOR_BYTES - left;
        dot_step<T>(rows, cols, sums, a - back, dots.a_row, b - back, dots.b_col, dots.tail);
    }

    UNROLL
    for (int u = 1; u < chains; u++) {
        sums[0][0] += sums[u][0];
    }
    if (restarts) {
        UNROLL
        for (int j = 0; j < cols; j++) {
            sums[0][j] += earlier[j];
        }
    }
    store_dots(rows, cols, sums, dots);
}

template <class T>
SPECIALIZED void dots_of_one_row(const int cols, const int chains, bool restarts,
                                 const Dots<T> dots)
{
    if (restarts && dots.bytes > LONGEST_SUM_BYTES) {
        dot_tile(1, cols, chains, true, dots);
    } else {
        dot_tile(1, cols, chains, false, dots);
    }
}

template <class T> SPECIALIZED void dots_down(const int cols, Dots<T> dots)
{
    for (; dots.rows > 0; dots.rows -= DOT_ROWS) {
        as_constant<DOT_ROWS>(least(DOT_ROWS, dots.rows),
                              [&](int rows) INLINED { dot_tile(rows, cols, 1, false, dots); });
        dots.a += DOT_ROWS * dots.a_row;
        dots.c += DOT_ROWS * dots.c_row;
        dots.ahead += dots.ahead_share;
    }
}

// Computes one or two of the columns that no whole tile took. Returns how many.
template <class T>
INLINE int last_dots(const Dots<T> dots, bool has_two, bool may_chain, bool restarts)
{
    if (dots.rows == 1 && may_chain) {
        dots_of_one_row(1, DOT_CHAINS, restarts, dots);
        return 1;
    }
    if (dots.rows == 1 && has_two) {
        dots_of_one_row(2, 1, restarts, dots);
    } else if (dots.rows == 1) {
        dots_of_one_row(1, 1, restarts, dots);
    } else if (has_two) {
        dots_down(2, dots);
    } else {
        dots_down(1, dots);
    }
    return has_two ? 2 : 1;
}

// Dense dot products of a constant length, which the compiler turns into shuffles.
template <class T>
SPECIALIZED void dense_dots(const int depth, const T *__restrict a, const T *__restrict b,
                            T *__restrict c, ptrdiff_t n)
{
    for (ptrdiff_t j = 0; j < n; j++) {
        T sum = 0;
        UNROLL
        for (int p = 0; p < depth; p++) {
            sum += a[p] * b[j * depth + p];
        }
        c[j] = sum;
    }
}

// One row of a that is shorter than a vector, times many columns.
template <class T> static void short_dots(const Block &given)
{
    using V = Vector<T>;
    constexpr int LONGEST_DENSE = 4;
    const Block block = given; // a copy, which no store can change
    const ptrdiff_t bytes = block.k * SIZE<T>;
    for (ptrdiff_t index = 0; index < block.count; index++) {
        const T *a = address_of<T>(block.a, index, 0, 0);
        const T *b = address_of<T>(block.b, index, 0, 0);
        T *c = address_of<T>(block.c, index, 0, 0);
        if (block.b.col_stride == bytes && block.k <= LONGEST_DENSE) {
            as_constant<LONGEST_DENSE>(
                block.k, [&](int depth) INLINED { dense_dots(depth, a, b, c, block.n); });
            continue;
        }
        const V from_a = load_part(a, bytes, V{});
        const char *column = reinterpret_cast<const char *>(b);
        for_each_vector(LANES<T>, block.n, [&](ptrdiff_t at, int count) INLINED {
            V sums[LANES<T>];
            UNROLL
            for (int v = 0; v < LANES<T>; v++, column += block.b.col_stride) {
                sums[v] = v < count ? from_a * load_part(column, bytes, V{}) : V{};
            }
            add_up_lanes(sums, LANES<T>);
            store_part(c + at, count * SIZE<T>, sums[0]);
        });
    }
}

template <class T> static void dots(const Block *block, int may_chain, int restarts_sums)
{
    if (block->k < LANES<T>) {
        return short_dots<T>(*block);
    }
    const ptrdiff_t m = block->m;
    const ptrdiff_t bytes = block->k * SIZE<T>;
    const ptrdiff_t b_col = block->b.col_stride;
    const ptrdiff_t c_col = block->c.col_stride;
    const Scaling<T> scaling = scaling_of<T>(*block);
    const auto places = vector_of<Vector<int32_t>>([](int lane) INLINED { return 4 * lane; });
    const ByteMask tail = (ByteMask)(places >= int32_t(VECTOR_BYTES - bytes % VECTOR_BYTES));

    // A tile's columns lie far apart, so that each is part of a long stream. Several streams keep
    // half as much again in flight from memory as one does. But long columns are streams already,
    // and at large powers of two apart they would collide in the caches.
    const ptrdiff_t tiles_across = m == 1 ? block->n / MOST_DOT_COLS : block->n / DOT_COLS;
    const ptrdiff_t tiled_cols = tiles_across * (m == 1 ? MOST_DOT_COLS : DOT_COLS);
    const bool are_neighbours = m == 1 && bytes >= LONG_STREAM_BYTES;
    const ptrdiff_t within_tile = are_neighbours ? 1 : tiles_across;
    const ptrdiff_t between_tiles = are_neighbours ? MOST_DOT_COLS : 1;

    Dots<T> tiled = {
        .rows = m,
        .bytes = bytes,
        .a_row = block->a.row_stride,
        .b_col = within_tile * b_col,
        .c_row = block->c.row_stride,
        .c_col = within_tile * c_col,
        .tail = &tail,
        .scaling = &scaling,
    };
    if (m > 1 && block->n * bytes > UNPREFETCHED_BYTES) {
        const ptrdiff_t tiles_down = ceil_div(m, DOT_ROWS);
        tiled.ahead_step = ceil_div(CACHE_LINE, tiles_down);
        tiled.ahead_share = bytes / tiles_down;
    }
    for (ptrdiff_t index = 0; index < block->count; index++) {
        const char *b = address_of(block->b, index, 0, 0);
        char *c = address_of(block->c, index, 0, 0);
        tiled.a = address_of(block->a, index, 0, 0);
        for (ptrdiff_t t = 0; t < tiles_across; t++) {
            tiled.b = b + t * between_tiles * b_col;
            tiled.c = c + t * between_tiles * c_col;
            tiled.ahead = uintptr_t(tiled.b) + b_col;
            if (m == 1) {
                dots_of_one_row(MOST_DOT_COLS, 1, restarts_sums, tiled);
            } else {
                dots_down(DOT_COLS, tiled);
            }
        }
        Dots<T> rest = tiled;
        rest.b_col = b_col;
        rest.c_col = c_col;
        for (ptrdiff_t j = tiled_cols; j < block->n;) {
            rest.b = b + j * b_col;
            rest.c = c + j * c_col;
            j += last_dots(rest, j + 1 < block->n, may_chain, restarts_sums);
        }
    }
}

} // namespace LEVEL
