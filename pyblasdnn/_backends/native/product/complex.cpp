// Complex products. T is the type of a number's parts.
//
// The real and the imaginary parts of a each get sums of their own, which meet only at the end. So
// the inner loop is a real product's, and conjugation is a choice of signs.
#include "pyblasdnn/_backends/native/simd/complex.hpp"

#include "pyblasdnn/_backends/native/product/masked_strips.hpp"
#include "pyblasdnn/_backends/native/simd/across_lanes.hpp"

namespace LEVEL {

INLINE bool equals(Scalar x, double real)
{
    return x.real == real && x.imag == 0;
}

INLINE bool has_scales(const Block &block)
{
    return !equals(block.alpha, 1) || !equals(block.beta, 0);
}

// As every slice of k but the first does.
INLINE bool only_adds(const Block &block)
{
    return equals(block.alpha, 1) && equals(block.beta, 1);
}

// The sign of an operand's imaginary parts.
template <class T> INLINE T sign_of(const Matrix &x)
{
    return x.conjugate ? -1 : 1;
}

// The compiler would read a vector again for each use, which doubles the time if it straddles
// cache lines.
template <class V> INLINE V read_once(V x)
{
#ifdef NATIVE_WIDTH
    __asm__("" : "+v"(x));
#endif
    return x;
}

// The sums of a vector of b, times the real and the imaginary parts of items of a.
template <class T> struct SplitSums {
    using V = Vector<T>;

    V by_real, by_imag;

    INLINED void add(const T *a, V b)
    {
        by_real += a[0] * b;
        by_imag += a[1] * b;
    }

    INLINED V combined(const Block &block) const
    {
        const T a_sign = sign_of<T>(block.a);
        const T b_sign = sign_of<T>(block.b);
        return by_real * splat_complex<V>(1, b_sign) +
               swap_parts(by_imag) * splat_complex<V>(-a_sign * b_sign, a_sign);
    }
};

// c = alpha * product + beta * c, on a whole vector or else on `bytes` of one.
template <class V>
SPECIALIZED void store_scaled(char *c, const bool is_whole, ptrdiff_t bytes, V product,
                              const Block &block)
{
    if (!equals(block.alpha, 1)) {
        product = scaled(product, block.alpha.real, block.alpha.imag);
    }
    if (!equals(block.beta, 0)) {
        const V before = is_whole ? load<V>(c) : load_padded<V>(c, bytes);
        product += scaled(before, block.beta.real, block.beta.imag);
    }
    if (is_whole) {
        store(c, product);
    } else {
        store_part(c, bytes, product);
    }
}

// ---- The general product

// One copy for all tiles, since scales are rare.
template <class V>
NOINLINE void store_scaled_tile(char *c, V products[][2], int rows, int vectors,
                                ptrdiff_t last_bytes, const Block &block)
{
    for (int r = 0; r < rows; r++, c += block.c.row_stride) {
        if (vectors == 2) {
            store_scaled(c, true, VECTOR_BYTES, products[r][0], block);
        }
        const int v = vectors - 1;
        store_scaled(c + v * VECTOR_BYTES, false, last_bytes, products[r][v], block);
    }
}

template <class T> struct ComplexTiles {
    using V = Vector<T>;
    static constexpr int ITEM_BYTES = 2 * sizeof(T);
    static constexpr int HEIGHT = REGISTERS == 32 ? 6 : 3;

    SPECIALIZED void tile(const int rows, const RowWidth width, const Block &block, const char *a,
                          const char *b, char *c)
    {
        const int vectors = width.vectors;
        const ptrdiff_t a_row = block.a.row_stride;
        const ptrdiff_t a_col = block.a.col_stride;
        const ptrdiff_t b_row = block.b.row_stride;
        SplitSums<T> sums[TALLEST_MASKED_TILE][2];
        const auto for_each_sum = [&](auto body) INLINED {
            UNROLL
            for (int r = 0; r < rows; r++) {
                UNROLL
                for (int v = 0; v < vectors; v++) {
                    body(r, v);
                }
            }
        };

        for_each_sum([&](int r, int v) INLINED { sums[r][v] = {V{}, V{}}; });
        ptrdiff_t left = block.k;
#pragma GCC unroll 1
        do {
            V from_b[2];
            UNROLL
            for (int v = 0; v < vectors; v++) {
                from_b[v] = width.read(b, v, (V)~Words{}); // NaN raises no flag
            }
            for_each_sum([&](int r, int v) INLINED {
                sums[r][v].add(reinterpret_cast<const T *>(a + r * a_row), from_b[v]);
            });
            a += a_col;
            b += b_row;
        } while (--left);

        const ptrdiff_t c_row = block.c.row_stride;
        if (width.is_whole && only_adds(block)) {
            for_each_sum([&](int r, int v) INLINED {
                char *to = c + r * c_row + v * VECTOR_BYTES;
                store(to, load<V>(to) + sums[r][v].combined(block));
            });
        } else if (has_scales(block)) {
            V products[TALLEST_MASKED_TILE][2];
            for_each_sum([&](int r, int v)
                             INLINED { products[r][v] = sums[r][v].combined(block); });
            store_scaled_tile(c, products, rows, vectors, width.last_bytes, block);
        } else {
            for_each_sum([&](int r, int v) INLINED {
                width.write(c + r * c_row, v, sums[r][v].combined(block));
            });
        }
    }
};

// ---- One row

constexpr int ROW_VECTORS = 4;

// One row of a times some columns of b. Narrow sums may split into chains, to hide latency.
template <class T>
SPECIALIZED void complex_row_tile(const RowWidth width, const Block &block, const char *a,
                                  const char *b, char *c, bool may_chain)
{
    using V = Vector<T>;
    const int vectors = width.vectors;
    const int chains = ROW_VECTORS / vectors;
    SplitSums<T> sums[ROW_VECTORS];
    UNROLL
    for (int v = 0; v < chains * vectors; v++) {
        sums[v] = {V{}, V{}};
    }
    const auto step = [&](int chain) INLINED {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const V from_b = read_once(width.read(b, v, (V)~Words{}));
            sums[chain * vectors + v].add(reinterpret_cast<const T *>(a), from_b);
        }
        a += block.a.col_stride;
        b += block.b.row_stride;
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
    for (int v = vectors; v < chains * vectors; v++) {
        sums[v % vectors].by_real += sums[v].by_real;
        sums[v % vectors].by_imag += sums[v].by_imag;
    }
    UNROLL
    for (int v = 0; v < vectors; v++, c += VECTOR_BYTES) {
        store_scaled(c, !width.is_cut(v), width.last_bytes, sums[v].combined(block), block);
    }
}

template <class T> static void complex_one_row(const Block *given, int may_chain)
{
    constexpr int TILE_BYTES = ROW_VECTORS * VECTOR_BYTES;
    const Block block = *given; // a copy, which no store can change
    for (ptrdiff_t index = 0; index < block.count; index++) {
        const char *a = address_of(block.a, index, 0, 0);
        const char *b = address_of(block.b, index, 0, 0);
        char *c = address_of(block.c, index, 0, 0);
        ptrdiff_t left = block.n * 2 * SIZE<T>;
        for (; left >= TILE_BYTES; left -= TILE_BYTES, b += TILE_BYTES, c += TILE_BYTES) {
            complex_row_tile<T>({ROW_VECTORS, true, VECTOR_BYTES}, block, a, b, c, false);
        }
        if (left) {
            as_constant<ROW_VECTORS>(ceil_div(left, VECTOR_BYTES), [&](int vectors) INLINED {
                const ptrdiff_t last_bytes = left - (vectors - 1) * VECTOR_BYTES;
                complex_row_tile<T>({vectors, false, last_bytes}, block, a, b, c, may_chain);
            });
        }
    }
}

// ---- Dot products along k

constexpr int DOT_SUMS = 4;

// One row of a times `cols` columns of b. A lone column may have several chains, to hide latency.
template <class T>
SPECIALIZED void complex_dot_tile(const int cols, const int chains, bool is_plain,
                                  const Block &block, const char *a, const char *b, char *c)
{
    using V = Vector<T>;
    const ptrdiff_t bytes = block.k * 2 * SIZE<T>;
    V straight[DOT_SUMS]; // real times real, and imaginary times imaginary
    V crossed[DOT_SUMS];
    UNROLL
    for (int j = 0; j < cols * chains; j++) {
        straight[j] = V{};
        crossed[j] = V{};
    }
    ptrdiff_t at = 0;
    const auto step = [&](int chain, bool is_whole) INLINED {
        const auto read = [&](const char *line) INLINED {
            return read_once(is_whole ? load<V>(line + at) : load_part(line + at, bytes - at, V{}));
        };
        const V from_a = read(a);
        const V swapped = swap_parts(from_a);
        UNROLL
        for (int j = 0; j < cols; j++) {
            const V from_b = read(b + j * block.b.col_stride);
            straight[chain + j] += from_a * from_b;
            crossed[chain + j] += swapped * from_b;
        }
        at += VECTOR_BYTES;
    };

    if (chains > 1) {
        for (ptrdiff_t rounds = bytes / (chains * VECTOR_BYTES); rounds; rounds--) {
            UNROLL
            for (int chain = 0; chain < chains; chain++) {
                step(chain, true);
            }
        }
    }
    while (at + VECTOR_BYTES <= bytes) {
        step(0, true);
    }
    if (at < bytes) {
        step(0, false);
    }
    UNROLL
    for (int chain = 1; chain < chains; chain++) {
        straight[0] += straight[chain];
        crossed[0] += crossed[chain];
    }

    const T a_sign = sign_of<T>(block.a);
    const T b_sign = sign_of<T>(block.b);
    V totals[2 * DOT_SUMS];
    UNROLL
    for (int j = 0; j < cols; j++) {
        totals[2 * j] = straight[j] * splat_complex<V>(1, -a_sign * b_sign);
        totals[2 * j + 1] = crossed[j] * splat_complex<V>(a_sign, b_sign);
    }
    add_up_lanes(totals, 2 * cols);
    UNROLL
    for (int j = 0; j < cols; j++, c += block.c.col_stride) {
        const T real = total_at(totals, 2 * j);
        const T imag = total_at(totals, 2 * j + 1);
        if (is_plain) {
            store(c, Vector<T, 2 * sizeof(T)>{real, imag});
        } else {
            store_scaled(c, false, 2 * SIZE<T>, splat_complex<V>(real, imag), block);
        }
    }
}

template <class T> static void complex_dots(const Block *given, int may_chain, int)
{
    const Block block = *given; // a copy, which no store can change
    const bool is_plain = !has_scales(block);
    for (ptrdiff_t index = 0; index < block.count; index++) {
        for (ptrdiff_t j = 0; j < block.n;) {
            const int cols = block.n - j >= DOT_SUMS ? DOT_SUMS : 1;
            const char *a = address_of(block.a, index, 0, 0);
            const char *b = address_of(block.b, index, 0, j);
            char *c = address_of(block.c, index, 0, j);
            for (ptrdiff_t i = 0; i < block.m; i++) {
                if (cols > 1) {
                    complex_dot_tile<T>(DOT_SUMS, 1, is_plain, block, a, b, c);
                } else if (may_chain) {
                    complex_dot_tile<T>(1, DOT_SUMS, is_plain, block, a, b, c);
                } else {
                    complex_dot_tile<T>(1, 1, is_plain, block, a, b, c);
                }
                a += block.a.row_stride;
                c += block.c.row_stride;
            }
            j += cols;
        }
    }
}

// ---- A sweep over the rows of b, whose sums wait in cache

constexpr int COMPLEX_SWEEP_DEPTH = REGISTERS / 4;

// Adds `depth` rows of b, times the items of one row of a, to a row of sums.
template <class T>
SPECIALIZED void complex_sweep_rows(const int depth, char *sums, const char *a, const char *b,
                                    const Block &block)
{
    using V = Vector<T>;
    T from_a[COMPLEX_SWEEP_DEPTH][2];
    UNROLL
    for (int p = 0; p < depth; p++) {
        memcpy(from_a[p], a + p * block.a.col_stride, sizeof from_a[p]);
    }
    for_each_vector(VECTOR_BYTES, block.n * 2 * SIZE<T>, [&](ptrdiff_t at, int bytes) INLINED {
        SplitSums<T> part = {V{}, V{}};
        UNROLL
        for (int p = 0; p < depth; p++) {
            const char *from = b + p * block.b.row_stride + at;
            const bool is_whole = bytes == VECTOR_BYTES;
            part.add(from_a[p], is_whole ? read_once(load<V>(from)) : load_padded<V>(from, bytes));
        }
        store(sums + at, load<V>(sums + at) + part.combined(block));
    });
}

template <class T> static void complex_sweep(const Block *given, char *buffer)
{
    const Block block = *given; // a copy, which no store can change
    const ptrdiff_t width = block.n * 2 * SIZE<T>;
    const ptrdiff_t pitch = ceil_div(width, VECTOR_BYTES) * VECTOR_BYTES;
    memset(buffer, 0, block.m * pitch);

    ptrdiff_t p = 0;
    const auto sweep_by = [&](int depth) INLINED {
        for (; p + depth <= block.k; p += depth) {
            const char *b = address_of(block.b, 0, p, 0);
            for (ptrdiff_t i = 0; i < block.m; i++) {
                const char *a = address_of(block.a, 0, i, p);
                complex_sweep_rows<T>(depth, buffer + i * pitch, a, b, block);
            }
        }
    };
    sweep_by(COMPLEX_SWEEP_DEPTH);
    sweep_by(2);
    sweep_by(1);

    for (ptrdiff_t i = 0; i < block.m; i++) {
        char *c = address_of(block.c, 0, i, 0);
        for_each_vector(VECTOR_BYTES, width, [&](ptrdiff_t at, int bytes) INLINED {
            const Vector<T> sums = load<Vector<T>>(buffer + i * pitch + at);
            store_scaled(c + at, bytes == VECTOR_BYTES, bytes, sums, block);
        });
    }
}

template <class T> static void install_complex(ProductKernels &kernels)
{
    install_masked_strips<ComplexTiles<T>>(kernels);
    kernels.one_row = complex_one_row<T>;
    kernels.dots = complex_dots<T>;
    kernels.sweep = complex_sweep<T>;
}

void install_product_complex(Kernels &table)
{
    install_complex<float>(table.product[KIND_C64]);
    install_complex<double>(table.product[KIND_C128]);
}

} // namespace LEVEL
