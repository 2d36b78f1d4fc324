// Sums and maxima of the lanes of real vectors.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

template <int FIRST> constexpr int lanes_from(int lane)
{
    return FIRST + lane;
}

// Combines a vector's lanes into one number: its two halves, then theirs, and so on.
template <class V, class Combine> INLINE ItemOf<V> fold_lanes(V x, Combine combine)
{
    constexpr int HALF = LANES_OF<V> / 2;
    if constexpr (sizeof(V) > 16) {
        constexpr auto lanes = std::make_integer_sequence<int, HALF>{};
        const auto low = shuffle<lanes_from<0>>(x, x, lanes);
        const auto high = shuffle<lanes_from<HALF>>(x, x, lanes);
        return fold_lanes(combine(low, high), combine);
    } else if constexpr (HALF == 2) {
        return combine(combine(x[0], x[2]), combine(x[1], x[3]));
    } else {
        return combine(x[0], x[1]);
    }
}

template <class V> INLINE ItemOf<V> lane_sum(V x)
{
    return fold_lanes(x, [](auto a, auto b) INLINED { return a + b; });
}

template <class V> INLINE ItemOf<V> lane_max(V x)
{
    return fold_lanes(x, [](auto a, auto b) INLINED { return b > a ? b : a; });
}

// Two vectors hold groups of 2 * HALF lanes. This lists the lanes of each group's first half with
// an OFFSET of 0, and of its second half with an OFFSET of HALF.
template <int HALF, int OFFSET> constexpr int half_of_each_group(int lane)
{
    return lane / HALF * 2 * HALF + lane % HALF + OFFSET;
}

// Adds up the lanes of each of `count` vectors, and leaves the totals side by side at the start of
// `sums`. Each is added in the same order whatever the count, which keeps a @ a.T symmetric.
template <class V, int HALF = LANES_OF<V> / 2>
SPECIALIZED void add_up_lanes(V *sums, const int count)
{
    const int vectors = ceil_div(count * 2 * HALF, LANES_OF<V>);
    UNROLL
    for (int i = 0; i < vectors; i += 2) {
        const V x = sums[i];
        const V y = sums[least(i + 1, vectors - 1)];
        const V first_halves = shuffle<half_of_each_group<HALF, 0>>(x, y);
        const V second_halves = shuffle<half_of_each_group<HALF, HALF>>(x, y);
        sums[i / 2] = first_halves + second_halves;
    }
    if constexpr (HALF > 1) {
        add_up_lanes<V, HALF / 2>(sums, count);
    }
}

// Total i of those that add_up_lanes left.
template <class V> INLINE ItemOf<V> total_at(const V *sums, int i)
{
    return sums[i / LANES_OF<V>][i % LANES_OF<V>];
}

} // namespace LEVEL
