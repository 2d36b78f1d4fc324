// The register tiles of the general product: a few rows of a, times a panel of b.
#pragma once

#include "pyblasdnn/_backends/native/product/spans.hpp"

namespace LEVEL {

constexpr int TALLEST_TILE = 8;      // if it is one span wide
constexpr int SHORT_TILE_ROWS = 4;   // the fewest that hide a multiply-add's latency
constexpr int DEEP = 48;             // from this depth, a tile has time to prefetch its result
constexpr int STEPS_TO_PREFETCH = 2; // from one prefetched row of a panel to the next

// What a tile may assume. The last two have whole vectors, and contiguous rows of a.
enum class Form {
    RAGGED,
    MASKED, // it has part of one vector
    IN_PLACE,
    LEADING, // it prefetches, and either packs its panel or finds it packed
};

// The kind that a tile packs, if it packs nothing.
constexpr Kind NO_PACKING = KIND_OTHER;

// The rows of a that are left, times one panel of b.
template <class T> struct Strip {
    const char *a, *b;
    char *c, *copy;
    ptrdiff_t rows, cols, depth;
    ptrdiff_t a_row, a_col, b_row, c_row;
    uintptr_t ahead; // the next address to prefetch
    ptrdiff_t ahead_step;
    const Scaling<T> *scaling;

    INLINED void move_down(ptrdiff_t done)
    {
        rows -= done;
        a += done * a_row;
        c += done * c_row;
    }
};

// Reads a vector of T from a b of that kind. For pairs, KIND_I16 stands for two int8.
template <class T> INLINE Vector<Real<T>> widen_vector(const Kind kind, const char *from)
{
    using V = Vector<Real<T>>;
    if constexpr (IS_PAIR<T>) {
#if defined __AVX512F__
        return (V)_mm512_cvtepi8_epi16(load<__m256i>(from));
#elif defined NATIVE_WIDTH
        return (V)_mm256_cvtepi8_epi16(load<__m128i>(from));
#else
        using Narrow = Vector<int8_t, VECTOR_BYTES / 2>;
        return (V) __builtin_convertvector(load<Narrow>(from), Vector<int16_t>);
#endif
    } else if (kind == KIND_BF16) {
        return (V)load_widened(reinterpret_cast<const BFloat16 *>(from));
    } else if (kind == KIND_F16) {
        return (V)load_widened(reinterpret_cast<const Float16 *>(from));
    } else {
        return load<V>(from);
    }
}

// Adds one column of a, times one row of b, to the sums. In a MASKED tile, `last` is where the row
// ends.
template <class T, int WIDTH>
SPECIALIZED void tile_step(const int rows, const int spans, const Form form, const Kind packs,
                           Span<T, WIDTH> sums[][PANEL_VECTORS], const char *a, ptrdiff_t a_row,
                           const char *b, ptrdiff_t last, char *copy)
{
    using V = Span<T, WIDTH>;
    V from_b[PANEL_VECTORS];
    UNROLL
    for (int v = 0; v < spans; v++) {
        if constexpr (WIDTH == LANES<T>) {
            if (packs != NO_PACKING) {
                from_b[v] = widen_vector<T>(packs, b + v * WIDTH * size_of(packs));
                store(copy + v * VECTOR_BYTES, from_b[v]);
            } else if (form == Form::MASKED) {
                from_b[v] = load_padded<V>(b, last);
            }
        }
        if (packs == NO_PACKING && form != Form::MASKED) {
            from_b[v] = load_span<T, WIDTH>(b + span_offset<T, WIDTH>(v, spans, last));
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
#ifdef NATIVE_WIDTH
        if constexpr (WIDTH == LANES<T>) {
            const V from_a = broadcast<T>(a + r * a_row);
            UNROLL
            for (int v = 0; v < spans; v++) {
                multiply_add<T>(sums[r][v], from_a, from_b[v]);
            }
            continue;
        }
#endif
        UNROLL
        for (int v = 0; v < spans; v++) {
            sums[r][v] = add_product<T>(sums[r][v], a + r * a_row, from_b[v]);
        }
    }
}

// Fetches the part of c that a tile will write, or for a shallow tile that of the next panel.
template <class T, int WIDTH>
SPECIALIZED void prefetch_result(const int rows, const int spans, const Strip<T> &strip,
                                 ptrdiff_t last)
{
    constexpr int SPAN_BYTES = WIDTH * sizeof(T);
    uintptr_t row = uintptr_t(strip.c);
    if (strip.depth >= DEEP) {
        UNROLL
        for (int r = 0; r < rows; r++, row += strip.c_row) {
            __builtin_prefetch((const char *)row, 1);
            UNROLL
            for (int v = 1; v < spans; v++) {
                const ptrdiff_t end = span_offset<T, WIDTH>(v, spans, last) + SPAN_BYTES;
                __builtin_prefetch((const char *)(row + end - 1), 1);
            }
        }
    } else if (SPAN_BYTES == CACHE_LINE && spans == PANEL_VECTORS) {
        // A shallow tile mostly stores, and Skylake fetches lines too late for that.
        UNROLL
        for (int r = 0; r < rows; r++, row += strip.c_row) {
            UNROLL
            for (int v = 0; v < spans; v++) {
                __builtin_prefetch((const char *)(row + PANEL_BYTES + v * SPAN_BYTES), 1);
            }
        }
    }
}

template <class T, int WIDTH>
SPECIALIZED void store_tile(const int rows, const int spans, const Form form,
                            Span<T, WIDTH> sums[][PANEL_VECTORS], const Strip<T> &strip,
                            ptrdiff_t last)
{
    using V = Span<T, WIDTH>;
    char *c = strip.c;
    const ptrdiff_t c_row = strip.c_row;
    const Scaling<T> by = *strip.scaling; // read only now, to take no registers from the sums
    if constexpr (WIDTH == LANES<T>) {
        if (form == Form::MASKED) {
            UNROLL
            for (int r = 0; r < rows; r++, c += c_row) {
                V row = by.reads_c ? load_padded<V>(c, last) : V{};
                store_row<T, WIDTH>(1, sums[r], reinterpret_cast<char *>(&row), 0, by);
                store_part(c, last, row);
            }
            return;
        }
    }
    if (by.is_plain) {
        UNROLL
        for (int r = 0; r < rows; r++, c += c_row) {
            store_row<T, WIDTH>(spans, sums[r], c, last, PLAIN<T>);
        }
    } else {
        UNROLL
        for (int r = 0; r < rows; r++, c += c_row) {
            store_row<T, WIDTH>(spans, sums[r], c, last, by);
        }
    }
}

// Computes the top `rows` rows of a strip. If it `packs` a kind, it leaves a dense, widened copy
// of its panel behind, which costs it only stores.
//
// Every instruction in the loop counts: when two threads share a core, its decoder is the limit.
template <class T, int WIDTH>
SPECIALIZED void tile(const int rows, const int spans, const Form form, const Kind packs,
                      const Strip<T> &strip)
{
    using V = Span<T, WIDTH>;
    constexpr int UNROLLED = 4;
    const bool is_regular = form == Form::IN_PLACE || form == Form::LEADING;

    ptrdiff_t last = (spans - 1) * WIDTH * SIZE<T>;
    if (form == Form::MASKED) {
        last = strip.cols * SIZE<T>;
    } else if (form == Form::RAGGED) {
        last = (strip.cols - WIDTH) * SIZE<T>;
    }
    const bool is_packed = form == Form::LEADING && packs == NO_PACKING;
    const ptrdiff_t a_row = strip.a_row;
    const ptrdiff_t b_row = is_packed ? PANEL_BYTES : strip.b_row;
    const ptrdiff_t copy_row = packs == NO_PACKING ? 0 : PANEL_BYTES;
    const ptrdiff_t ahead_step = strip.ahead_step;
    const char *a = strip.a;
    const char *b = strip.b;
    char *copy = strip.copy;
    uintptr_t ahead = strip.ahead;
    ptrdiff_t left = strip.depth;
    if (left < 1) {
        __builtin_unreachable();
    }

    V sums[TALLEST_TILE][PANEL_VECTORS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < spans; v++) {
            sums[r][v] = V{};
        }
    }
    prefetch_result<T, WIDTH>(rows, spans, strip, last);

    if (is_regular) {
        const char *end = a + (left & -UNROLLED) * SIZE<T>;
        for (; a != end; a += UNROLLED * SIZE<T>) {
            UNROLL
            for (int u = 0; u < UNROLLED; u++, b += b_row, copy += copy_row) {
                if (form == Form::LEADING && u % STEPS_TO_PREFETCH == 0) {
                    UNROLL
                    for (int line = 0; line < PANEL_BYTES; line += CACHE_LINE) {
                        __builtin_prefetch((const char *)(ahead + line));
                    }
                    ahead += ahead_step;
                }
                tile_step<T, WIDTH>(rows, spans, form, packs, sums, a + u * SIZE<T>, a_row, b, last,
                                    copy);
            }
        }
        left &= UNROLLED - 1;
    }
    const ptrdiff_t a_col = is_regular ? SIZE<T> : strip.a_col;
#pragma GCC unroll 1
    for (; left; left--, a += a_col, b += b_row, copy += copy_row) {
        tile_step<T, WIDTH>(rows, spans, form, packs, sums, a, a_row, b, last, copy);
    }

    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < spans; v++) {
            sums[r][v] = as_real<T>(sums[r][v]);
        }
    }
    store_tile<T, WIDTH>(rows, spans, form, sums, strip, last);
}

// Computes all the rows that are left of a strip.
template <class T, int WIDTH>
SPECIALIZED void tiles_down(const int spans, const Form form, Strip<T> &strip)
{
    const int tallest = spans == 1 ? TALLEST_TILE : TILE_ROWS;
    while (strip.rows >= tallest + SHORT_TILE_ROWS || strip.rows == tallest) {
        tile<T, WIDTH>(tallest, spans, form, NO_PACKING, strip);
        strip.move_down(tallest);
    }
    while (strip.rows) {
        // Two middling tiles hide a multiply-add's latency. A full one and a sliver do not.
        const ptrdiff_t height = strip.rows < tallest ? strip.rows : (strip.rows + 1) / 2;
        as_constant<TALLEST_TILE - 1>(height, [&](int rows) INLINED {
            if (rows < tallest) {
                tile<T, WIDTH>(rows, spans, form, NO_PACKING, strip);
            }
        });
        strip.move_down(height);
    }
}

} // namespace LEVEL
