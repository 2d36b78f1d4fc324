// For kernels that need libm's exp or log of a block.
#pragma once

#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

// results = function(x), for up to ELEMENTARY_BLOCK items. `kernel` does those that it is sure of,
// unless it is null.
INLINE void apply_libm(double function(double), ElementaryKernel kernel, double *results,
                       const double *x, int n)
{
    if (!kernel) {
        for (int i = 0; i < n; i++) {
            results[i] = function(x[i]);
        }
        return;
    }
    uint16_t doubtful[ELEMENTARY_BLOCK];
    const int count = kernel(results, x, nullptr, n, doubtful);
    for (int i = 0; i < count; i++) {
        results[doubtful[i]] = function(x[doubtful[i]]);
    }
}

} // namespace LEVEL
