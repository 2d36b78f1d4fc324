// What the real products' register tiles are made of: spans of WIDTH neighbouring items.
//
// A row whose width is no multiple of a span moves its last span back, until that overlaps its
// neighbour. So nothing is read past an operand, and no idle lane raises a floating-point flag.
#pragma once

#include "pyblasdnn/_backends/native/simd/halves.hpp"

namespace LEVEL {

// The item of int8 products. Two multiplications then take two instructions, exactly, even on
// CPUs that lack VNNI. Vectors of pairs, and their int32 sums, are carried as vectors of float.
struct Pair {
    int16_t first, second;
};

template <class T> constexpr bool IS_PAIR = std::is_same_v<T, Pair>;

// The type of c's items.
template <class T> using Real = std::conditional_t<IS_PAIR<T>, float, T>;

// A panel of b is as wide as a full tile, six rows of which fill the register file.
constexpr int PANEL_VECTORS = REGISTERS / 8;
constexpr int PANEL_BYTES = PANEL_VECTORS * VECTOR_BYTES;
template <class T> constexpr int PANEL = PANEL_VECTORS * LANES<T>;

// With AVX-512, one masked vector is twice as fast as two narrower ones that overlap.
template <class T> constexpr bool HAS_MASKS = VECTOR_BYTES == 64 && !IS_PAIR<T>;

// A lone real is a scalar. Any other span that is narrower than 16 bytes repeats its items to fill
// that many, and a span of three holds its last item twice.
template <class T, int WIDTH>
using Span = std::conditional_t<WIDTH == 1 && !IS_PAIR<T>, T,
                                Vector<Real<T>, greatest(16, (WIDTH + WIDTH % 2) * SIZE<T>)>>;

// Reads a span whose items lie `step` bytes apart.
template <class T, int WIDTH> INLINE Span<T, WIDTH> gather_span(const char *from, ptrdiff_t step)
{
    if constexpr (WIDTH == 1) {
        return value_at<T>(from);
    } else {
        return vector_of<Span<T, WIDTH>>([&](int lane) INLINED {
            const int item = WIDTH == 3 ? least(lane, 2) : lane % WIDTH;
            return value_at<T>(from + item * step);
        });
    }
}

template <class T, int WIDTH> INLINE Span<T, WIDTH> load_span(const char *from)
{
    using V = Span<T, WIDTH>;
    constexpr int BYTES = WIDTH * sizeof(T);
    if constexpr (BYTES == sizeof(V)) {
        return load<V>(from);
    } else if constexpr (WIDTH == 3) {
        return gather_span<T, 3>(from, SIZE<T>);
    } else {
        using Whole = std::conditional_t<BYTES == 4, uint32_t, uint64_t>;
        return (V)splat<Vector<Whole, 16>>(load<Whole>(from));
    }
}

template <class T, int WIDTH> INLINE void store_span(char *to, Span<T, WIDTH> span)
{
    if constexpr (WIDTH * sizeof(T) == sizeof(span)) {
        store(to, span);
    } else {
#ifdef __clang__
        // Clang would leave the lanes that are not stored to hold anything, and so to raise flags.
        __asm__("" : : "m"(span));
#endif
        if constexpr (WIDTH >= 2) {
            store(to, __builtin_shufflevector(span, span, 0, 1));
        }
        if constexpr (WIDTH % 2) {
            store<Real<T>>(to + (WIDTH - 1) * SIZE<T>, span[WIDTH - 1]);
        }
    }
}

// Where span v of a row starts, if the last of `spans` starts at byte `last`.
template <class T, int WIDTH> INLINE ptrdiff_t span_offset(int v, int spans, ptrdiff_t last)
{
    return v == spans - 1 && v ? last : v * WIDTH * SIZE<T>;
}

// Calls body(width) with the largest power of two that exceeds neither WIDTH nor `cols`, as a
// constant that can be a template's argument.
template <int WIDTH, class Body> INLINE void with_widest_span(ptrdiff_t cols, Body body)
{
    if constexpr (WIDTH > 1) {
        if (cols < WIDTH) {
            return with_widest_span<WIDTH / 2>(cols, body);
        }
    }
    body(std::integral_constant<int, WIDTH>{});
}

// ---- Arithmetic

// The item at `from` in every lane.
template <class T> INLINE Vector<Real<T>> broadcast(const char *from)
{
    if constexpr (IS_PAIR<T>) {
        return (Floats)splat<Words>(load<uint32_t>(from));
    } else {
        return splat<Vector<T>>(value_at<T>(from));
    }
}

// sum + the item at `a` times b, for a span of any width.
template <class T, class V> INLINE V add_product(V sum, const char *a, V b)
{
    if constexpr (IS_PAIR<T>) {
        using Signed = Vector<int32_t, sizeof(V)>;
        using Unsigned = Vector<uint32_t, sizeof(V)>;
        const Pair pair = load<Pair>(a);
        const Signed firsts = (Signed)((Unsigned)b << 16) >> 16;
        const Signed seconds = (Signed)b >> 16;
        return (V)((Signed)sum + int32_t(pair.first) * firsts + int32_t(pair.second) * seconds);
    } else {
        return sum + value_at<T>(a) * b;
    }
}

#ifdef NATIVE_WIDTH
// sum += x * y in place. Left to itself, GCC renames the sums at each step of an unrolled loop,
// and spills them.
template <class T, class V> INLINE void multiply_add(V &sum, V x, V y)
{
    if constexpr (IS_PAIR<T>) {
        V products;
        __asm__ volatile("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
                         : "+v"(sum), "=v"(products)
                         : "v"(x), "v"(y));
    } else if constexpr (sizeof(T) == 4) {
        __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
    } else {
        __asm__ volatile("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
    }
}
#else
template <class T, class V> INLINE void multiply_add(V &sum, V x, V y)
{
    sum += x * y;
}
#endif

// A finished sum, as c holds it.
template <class T, class V> INLINE V as_real(V sum)
{
    if constexpr (IS_PAIR<T>) {
        return __builtin_convertvector((Vector<int32_t, sizeof(V)>)sum, V);
    } else {
        return sum;
    }
}

// Keeps a product from being fused into a later sum. GCC would do that in some tiles and not in
// others, so that equal rows gave unequal results.
template <class V> INLINE V rounded(V product)
{
#if defined NATIVE_WIDTH
    __asm__("" : "+v"(product));
#elif defined __FMA__ || !defined __x86_64__
    __asm__("" : "+m"(product));
#endif
    return product;
}

// ---- Results

// c = alpha * sums + beta * c.
template <class T> struct Scaling {
    Real<T> alpha, beta;
    bool is_plain, reads_c;
};

template <class T> constexpr Scaling<T> PLAIN = {1, 0, true, false};

template <class T> INLINE Scaling<T> scaling_of(const Block &block)
{
    const double alpha = block.alpha.real;
    const double beta = block.beta.real;
    return {Real<T>(alpha), Real<T>(beta), alpha == 1 && beta == 0, beta != 0};
}

// Scales a row of sums into c. Its spans may overlap, so all of c is read before any is written.
template <class T, int WIDTH>
SPECIALIZED void store_row(const int spans, Span<T, WIDTH> *sums, char *c, ptrdiff_t last,
                           Scaling<T> by)
{
    if (!by.is_plain) {
        UNROLL
        for (int v = 0; v < spans; v++) {
            sums[v] = rounded(sums[v] * by.alpha);
        }
        if (by.reads_c) {
            UNROLL
            for (int v = 0; v < spans; v++) {
                sums[v] += by.beta * load_span<T, WIDTH>(c + span_offset<T, WIDTH>(v, spans, last));
            }
        }
    }
    UNROLL
    for (int v = 0; v < spans; v++) {
        store_span<T, WIDTH>(c + span_offset<T, WIDTH>(v, spans, last), sums[v]);
    }
}

template <class T> INLINE void store_item(char *c, T sum, Scaling<T> by)
{
    store_row<T, 1>(1, &sum, c, 0, by);
}

} // namespace LEVEL
