// Vectors of any item and size, from the compiler's vector extension.
//
// Arithmetic, comparisons and `?:` work on them lane by lane, and a scalar operand stands for
// itself in every lane. A C-style cast between vectors of one size keeps the bits.
#pragma once

#include "pyblasdnn/_backends/native/simd/basics.hpp"

// A vector is one x86 register, so that intrinsics and inline assembly can take it.
#if defined __AVX512F__ || (defined __AVX2__ && VECTOR_BYTES == 32)
#define NATIVE_WIDTH
#endif

namespace LEVEL {

template <class T, int BYTES> struct VectorType {
    typedef T type __attribute__((vector_size(BYTES)));
};

template <class T, int BYTES = VECTOR_BYTES> using Vector = typename VectorType<T, BYTES>::type;

// How many items of type T fill this level's vector.
template <class T> constexpr int LANES = VECTOR_BYTES / sizeof(T);

template <class V> using ItemOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <class V> constexpr int LANES_OF = sizeof(V) / sizeof(ItemOf<V>);

// What a comparison of two V gives: all ones in each lane where it holds.
template <class V> using MaskOf = decltype(V{} < V{});

using Floats = Vector<float>;
using Doubles = Vector<double>;
using Words = Vector<uint32_t>;

// ---- Making vectors

// x in every lane. Subtracting 0 costs nothing, and keeps the sign of -0.0.
template <class V> INLINE V splat(ItemOf<V> x)
{
    return x - V{};
}

template <class V, class Item, int... LANE>
INLINE V vector_of(Item item, std::integer_sequence<int, LANE...>)
{
    return V{item(LANE)...};
}

// The vector {item(0), item(1), ...}.
template <class V, class Item> INLINE V vector_of(Item item)
{
    return vector_of<V>(item, std::make_integer_sequence<int, LANES_OF<V>>{});
}

template <int SOURCE(int), class V, int... LANE>
INLINE auto shuffle(V x, V y, std::integer_sequence<int, LANE...>)
{
    return __builtin_shufflevector(x, y, std::integral_constant<int, SOURCE(LANE)>::value...);
}

// Lane i of the result is lane SOURCE(i) of x followed by y.
template <int SOURCE(int), class V> INLINE V shuffle(V x, V y)
{
    return shuffle<SOURCE>(x, y, std::make_integer_sequence<int, LANES_OF<V>>{});
}

// ---- Memory

template <class V> struct __attribute__((packed, may_alias)) Unaligned {
    V value;
};

// From any address, whatever type the memory has.
template <class V> INLINE V load(const void *from)
{
    return static_cast<const Unaligned<V> *>(from)->value;
}

template <class V> INLINE void store(void *to, V value)
{
    static_cast<Unaligned<V> *>(to)->value = value;
}

// Reads only the first `bytes` of a vector. The other lanes come from `padding`.
template <class V> INLINE V load_part(const void *from, ptrdiff_t bytes, V padding)
{
    static_assert(sizeof(V) == VECTOR_BYTES);
#if defined __SANITIZE_ADDRESS__
    // The sanitizer does not see masked accesses.
#elif defined __AVX512F__
    const uint64_t wanted = ~UINT64_C(0) >> (64 - bytes);
    return (V)_mm512_mask_loadu_epi8((__m512i)padding, wanted, from);
#elif defined NATIVE_WIDTH
    // AVX2 masks only whole words.
    if (bytes % 4 == 0) {
        const auto wanted = Vector<int32_t>{0, 4, 8, 12, 16, 20, 24, 28} < int32_t(bytes);
        const __m256i loaded = _mm256_maskload_epi32((const int *)from, (__m256i)wanted);
        return (V)((Words)loaded | ((Words)padding & ~(Words)wanted));
    }
#endif
    memcpy(&padding, from, bytes);
    return padding;
}

// As load_part. Idle lanes hold a quiet NaN, which raises no flag whatever it meets.
template <class V> INLINE V load_padded(const void *from, ptrdiff_t bytes)
{
    return load_part(from, bytes, (V)~Words{});
}

// Writes only the first `bytes` of a vector.
template <class V> INLINE void store_part(void *target, ptrdiff_t bytes, V value)
{
    static_assert(sizeof(V) == VECTOR_BYTES);
#if defined __AVX512F__ && !defined __SANITIZE_ADDRESS__
    const uint64_t wanted = ~UINT64_C(0) >> (64 - bytes);
    _mm512_mask_storeu_epi8(target, wanted, (__m512i)value);
#else
    // In pieces, since a masked store is slow on Zen.
    char *to = static_cast<char *>(target);
    const char *from = reinterpret_cast<const char *>(&value);
    UNROLL
    for (int piece = VECTOR_BYTES; piece; piece /= 2) {
        if (bytes & piece) {
            memcpy(to, from, piece);
            to += piece;
            from += piece;
        }
    }
#endif
}

// The first `count` lanes, for the body of for_each_vector. A whole vector needs no mask.
template <class V> INLINE V load_lanes(const void *from, int count, V padding = V{})
{
    if (count == LANES_OF<V>) {
        return load<V>(from);
    }
    return load_part(from, count * SIZE<ItemOf<V>>, padding);
}

template <class V> INLINE void store_lanes(void *to, int count, V value)
{
    if (count == LANES_OF<V>) {
        store(to, value);
    } else {
        store_part(to, count * SIZE<ItemOf<V>>, value);
    }
}

// ---- Lane by lane

// `yes` in the lanes where the mask is all ones, and `no` where it is zero.
template <class Mask, class V> INLINE V choose(Mask where, V yes, V no)
{
    return (V)((where & (Mask)yes) | (~where & (Mask)no));
}

// The absolute value of real lanes.
template <class V> INLINE V magnitude(V x)
{
    using Bits = BitsOf<ItemOf<V>>;
    return (V)((Vector<Bits, sizeof(V)>)x & (~Bits(0) >> 1));
}

// b where it is less than a, and else a.
template <class V> INLINE V lesser(V a, V b)
{
    return choose(b < a, b, a);
}

// b where it is greater than a, and else a.
template <class V> INLINE V greater(V a, V b)
{
    return choose(b > a, b, a);
}

// Whether any bit is set.
template <class V> INLINE bool any_lane(V x)
{
    static_assert(sizeof(V) == VECTOR_BYTES);
#if defined __AVX512F__
    return _mm512_test_epi32_mask((__m512i)x, (__m512i)x) != 0;
#elif defined NATIVE_WIDTH
    return !_mm256_testz_si256((__m256i)x, (__m256i)x);
#else
    const auto words = (Vector<uint64_t>)x;
    uint64_t any = 0;
    UNROLL
    for (int lane = 0; lane < LANES<uint64_t>; lane++) {
        any |= words[lane];
    }
    return any != 0;
#endif
}

} // namespace LEVEL
