// Looks for NaNs, -0.0 and the largest magnitude among floats, by their bits.
//
// As signed integers, magnitudes order as their bits do, with NaN on top. No bits are less than
// those of -0.0.
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

template <class T>
static void find_special_values(SpecialValues *found, const void *items, ptrdiff_t n)
{
    using Bits = IntegerLike<T>;
    const Bits sign = bit_cast<Bits>(T(-0.0));
    const Bits infinity = bit_cast<Bits>(T(INFINITY));
    const T *x = static_cast<const T *>(items);

    Bits largest = 0;
    Bits lowest = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        const Bits item = load<Bits>(x + i);
        const Bits size = item & ~sign;
        largest = size > largest ? size : largest;
        lowest = item < lowest ? item : lowest;
    }

    // Only data with a NaN pays for a second pass.
    if (largest > infinity) {
        Bits nans_or = 0;
        Bits nans_and = -1;
        largest = 0;
        for (ptrdiff_t i = 0; i < n; i++) {
            const Bits item = load<Bits>(x + i);
            const Bits nan_mask = -Bits((item & ~sign) > infinity);
            const Bits size = item & ~sign & ~nan_mask;
            nans_or |= item & nan_mask;
            nans_and &= item | ~nan_mask;
            largest = size > largest ? size : largest;
        }
        found->nans_or |= nans_or;
        found->nans_and &= nans_and;
    }
    found->largest = fmax(found->largest, double(bit_cast<T>(largest)));
    found->has_negative_zero |= lowest == sign;
}

void install_order_special_values(Kernels &table)
{
    table.order[KIND_F32].find_special_values = find_special_values<float>;
    table.order[KIND_F64].find_special_values = find_special_values<double>;
}

} // namespace LEVEL
