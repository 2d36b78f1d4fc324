// Linear interpolation in a table.
//
// Matches numpy/_core/src/multiarray/compiled_base.c:arr_interp
//
// From point j up to the next, the value at x is (ys[j + 1] - ys[j]) / (xs[j + 1] - xs[j]) *
// (x - xs[j]) + ys[j]. At a point itself it is that point's y, and a NaN is passed on.
#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

static int interpolate_line(double *values, const double *keys, const int64_t *places, ptrdiff_t n,
                            const Polyline *given)
{
    const Polyline line = *given; // a copy, which no store can change
    const double *xs = line.xs;
    const double *ys = line.ys;
    const double first_x = xs[0];
    const double last_x = xs[line.length - 1];
    const double last_y = ys[line.length - 1];
    int64_t makes_nan = 0;
    // Every case is computed and then chosen from, so that the loop has no branch.
#pragma omp simd reduction(| : makes_nan)
    for (ptrdiff_t i = 0; i < n; i++) {
        const int64_t j = greatest(least(places[i], line.length - 1) - 1, 0);
        const double key = keys[i];
        const double x = xs[j];
        const double y = ys[j];
        double value = (ys[j + 1] - y) / (xs[j + 1] - x) * (key - x) + y;
        value = key == x ? y : value;
        value = key == last_x ? last_y : value;
        value = key > last_x ? line.right : value;
        value = key < first_x ? line.left : value;
        makes_nan |= is_nan(value) & (key >= first_x) & (key <= last_x);
        values[i] = is_nan(key) ? key : value;
    }
    return makes_nan != 0;
}

void install_indexing_polylines(Kernels &table)
{
    table.indexing.interpolate = interpolate_line;
}

} // namespace LEVEL
