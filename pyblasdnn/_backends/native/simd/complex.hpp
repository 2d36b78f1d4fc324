// Vectors of complex numbers, whose real and imaginary parts lie side by side.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// real + imag i, as often as it fits.
template <class V> INLINE V splat_complex(ItemOf<V> real, ItemOf<V> imag)
{
    return vector_of<V>([&](int lane) INLINED { return lane % 2 ? imag : real; });
}

constexpr int other_part(int lane)
{
    return lane ^ 1;
}

template <class V> INLINE V swap_parts(V x)
{
    return shuffle<other_part>(x, x);
}

// x * (real + imag i).
template <class V> INLINE V scaled(V x, ItemOf<V> real, ItemOf<V> imag)
{
    // A real scale must not mix an infinite part into the other.
    if (imag == 0) {
        return real * x;
    }
    return real * x + splat_complex<V>(-imag, imag) * swap_parts(x);
}

} // namespace LEVEL
