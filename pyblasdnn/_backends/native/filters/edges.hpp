// Folds a coordinate that lies outside an axis of n items back into it.
//
// Matches scipy/ndimage/src/ni_interpolation.c:map_coordinate
//
// Each way of going on repeats with some period P. Whole periods are taken from the distance to 0,
// and what is left is measured back from P if it lies in the reversed half. A result may still lie
// up to one item beyond an end, where the extended axis is interpolated.
#pragma once

#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

INLINE ptrdiff_t whole_periods(double distance, ptrdiff_t period)
{
    return ptrdiff_t(distance / period);
}

INLINE double less_whole_periods(double distance, ptrdiff_t period)
{
    return distance - period * whole_periods(distance, period);
}

// Symmetric about the first and the last item, so P = 2n - 2.
INLINE double fold_mirrored(double x, ptrdiff_t n)
{
    const ptrdiff_t period = 2 * n - 2;
    const double rest = less_whole_periods(__builtin_fabs(x), period);
    const ptrdiff_t reversed_from = x < 0 ? n - 1 : n;
    return rest >= reversed_from ? period - rest : rest;
}

// Symmetric about the points half an item beyond the ends, so P = 2n.
INLINE double fold_reflected(double x, ptrdiff_t n)
{
    const ptrdiff_t period = 2 * n;
    if (x > 0) {
        const double rest = less_whole_periods(x, period);
        return rest >= n ? period - rest - 1 : rest;
    }
    const double rest = -x > period ? less_whole_periods(-x, period) : -x;
    if (rest > n) {
        return period - rest;
    }
    // A result of -1 would stand for the fill.
    constexpr double LEAST_DISTANCE = 1e-15;
    return (rest < LEAST_DISTANCE ? LEAST_DISTANCE : rest) - 1;
}

// Periodic. A negative x gains the fewest periods that bring it above `floor`, and at least one.
INLINE double fold_periodic(double x, ptrdiff_t period, double floor)
{
    if (x > 0) {
        return less_whole_periods(x, period);
    }
    return x + period * (whole_periods(floor - x, period) + 1);
}

// x is below 0 or above n - 1. At a result of -1 or below, the point is the fill.
static double fold_coordinate(double x, ptrdiff_t n, Edge edge)
{
    if (n == 1) {
        return 0;
    }
    switch (edge) {
    case MIRROR:
        return fold_mirrored(x, n);
    case REFLECT:
        return fold_reflected(x, n);
    case WRAP:
        return fold_periodic(x, n - 1, 0); // the first and the last item coincide
    default:
        return fold_periodic(x, n, -1);
    }
}

} // namespace LEVEL
