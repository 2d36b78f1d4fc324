// All the register kernels for float32 or float64. Each precision has a .cpp file of its own, so
// that they compile side by side.
#pragma once

#include "pyblasdnn/_backends/native/product/dots.hpp"
#include "pyblasdnn/_backends/native/product/few_rows.hpp"
#include "pyblasdnn/_backends/native/product/small.hpp"
#include "pyblasdnn/_backends/native/product/strips.hpp"
#include "pyblasdnn/_backends/native/product/tiny.hpp"

namespace LEVEL {

template <class T> static double peak(ptrdiff_t rounds)
{
    using V = Vector<T>;
    constexpr int CHAINS = 12;
    static volatile T opaque_half = 0.5; // so that the compiler cannot do the work itself
    const V half = splat<V>(T(opaque_half));
    V chains[CHAINS];
    UNROLL
    for (int i = 0; i < CHAINS; i++) {
        chains[i] = half + T(i);
    }
    for (ptrdiff_t round = 0; round < rounds; round++) {
        UNROLL
        for (int i = 0; i < CHAINS; i++) {
            chains[i] = chains[i] * half + half;
        }
    }
    // Every lane settles at 1, so this counts the chains.
    UNROLL
    for (int i = 1; i < CHAINS; i++) {
        chains[0] += chains[i];
    }
    return chains[0][0] * double(LANES<T> * rounds);
}

template <class T> static void install_real(ProductKernels &kernels)
{
    kernels.lanes = LANES<T>;
    kernels.panel = PANEL<T>;
    kernels.packs_in_tile = true;
    kernels.strips = strips<T>;
    kernels.tiny = tiny<T>;
    kernels.dots = dots<T>;
    kernels.one_row = one_row<T>;
    kernels.sweep = sweep<T>;
    kernels.peak = peak<T>;
    if constexpr (HAS_MASKS<T>) {
        kernels.small = small<T>;
    } else {
        kernels.small = nullptr;
    }
}

} // namespace LEVEL
