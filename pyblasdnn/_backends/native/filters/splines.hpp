// The prefilter that turns samples into the coefficients of a B-spline through them.
//
// Matches scipy/ndimage/src/ni_splines.c:apply_filter
//
// After a gain, each pole z gives a forward and then a backward pass:
//
//     f[i] = x[i] + z f[i - 1]          b[i] = z (b[i + 1] - f[i])
//
// Both start from their value on the line as it goes on for ever: f[0] is the sum of z^k x[-k] over
// all k >= 0. Such a line has some period P, so that is the sum over one period, over 1 - z^P. Each
// kind of end below states its two starts. Rounding follows the formulas as they are bracketed,
// with sums taken in rising powers, each of which is the one before times z.
#pragma once

#include "pyblasdnn/_backends/native/filters/lines.hpp"

namespace LEVEL {

// A sum of terms that are weighted by z, z^2, z^3 and so on.
template <class T> struct PowerSeries {
    Vector<T> total;
    T next_power;
};

// first + z term(1) + z^2 term(2) + ... + z^count term(count).
template <class T, class Term>
INLINE PowerSeries<T> power_series(Vector<T> first, T z, ptrdiff_t count, Term term)
{
    PowerSeries<T> series = {first, z};
    for (ptrdiff_t k = 1; k <= count; k++) {
        series.total += series.next_power * term(k);
        series.next_power *= z;
    }
    return series;
}

// A line that turns back at its ends meets each item twice in a period. With w the weight of half
// a period, this is the sum of z^k (x[k] + w x[n - 1 - k]) for k from 0 to n - 2.
template <class T> INLINE PowerSeries<T> there_and_back(const Lines<T> x, T z, T w)
{
    const ptrdiff_t last = x.length - 1;
    const auto both_ways = [&](ptrdiff_t k) INLINED { return x[k] + w * x[last - k]; };
    return power_series(both_ways(0), z, last - 1, both_ways);
}

// The line goes on as c b | a b c | b a, with a period of 2n - 2.
//
// Matches scipy/ndimage/src/ni_splines.c:_init_causal_mirror
// Matches scipy/ndimage/src/ni_splines.c:_init_anticausal_mirror
template <class T> struct MirroredEnds {
    // there_and_back / (1 - w^2), with w = z^(n - 1).
    static Vector<T> forward_start(const Lines<T> x, T z)
    {
        const T w = pow(double(z), double(x.length - 1));
        return there_and_back(x, z, w).total / (1 - w * w);
    }

    // (z f[n - 2] + f[n - 1]) z / (z^2 - 1).
    static Vector<T> backward_start(const Lines<T> f, T z)
    {
        const ptrdiff_t last = f.length - 1;
        return (z * f[last - 1] + f[last]) * z / (z * z - 1);
    }
};

// The line goes on as b c | a b c | a b, with a period of n.
//
// Matches scipy/ndimage/src/ni_splines.c:_init_causal_wrap
// Matches scipy/ndimage/src/ni_splines.c:_init_anticausal_wrap
template <class T> struct WrappedEnds {
    // (x[0] + z x[n - 1] + z^2 x[n - 2] + ...) / (1 - z^n).
    static Vector<T> forward_start(const Lines<T> x, T z)
    {
        const auto before_start = [&](ptrdiff_t k) INLINED { return x[x.length - k]; };
        const PowerSeries<T> period = power_series(x[0], z, x.length - 1, before_start);
        return period.total / (1 - period.next_power);
    }

    // (f[n - 1] + z f[0] + z^2 f[1] + ...) (z / (z^n - 1)).
    static Vector<T> backward_start(const Lines<T> f, T z)
    {
        const ptrdiff_t last = f.length - 1;
        const auto after_end = [&](ptrdiff_t k) INLINED { return f[k - 1]; };
        const PowerSeries<T> period = power_series(f[last], z, last, after_end);
        return period.total * (z / (period.next_power - 1));
    }
};

// The line goes on as b a | a b c | c b, with a period of 2n.
//
// Matches scipy/ndimage/src/ni_splines.c:_init_causal_reflect
// Matches scipy/ndimage/src/ni_splines.c:_init_anticausal_reflect
template <class T, bool BEFORE_SCIPY_1_18> struct ReflectedEnds {
    // x[0] + (S + z^(n - 1) (x[n - 1] + w x[0])) z / (1 - w^2), with w = z^n and S the sum
    // there_and_back. Older releases have S in place of the last x[0], and divide z first.
    static Vector<T> forward_start(const Lines<T> x, T z)
    {
        const T w = pow(double(z), double(x.length));
        const PowerSeries<T> most = there_and_back(x, z, w);
        const Vector<T> returning = BEFORE_SCIPY_1_18 ? most.total : x[0];
        const Vector<T> period = most.total + most.next_power * (x[x.length - 1] + w * returning);
        if constexpr (BEFORE_SCIPY_1_18) {
            return x[0] + period * (z / (1 - w * w));
        } else {
            return x[0] + period * z / (1 - w * w);
        }
    }

    // f[n - 1] (z / (z - 1)).
    static Vector<T> backward_start(const Lines<T> f, T z)
    {
        return f[f.length - 1] * (z / (z - 1));
    }
};

template <class T, class Ends> static void prefilter(const Lines<T> x, const Recurrence &filter)
{
    const ptrdiff_t last = x.length - 1;
    const T gain = filter.coefficients[0];
    for (ptrdiff_t i = 0; i <= last; i++) {
        x.set(i, x[i] * gain);
    }
    for (ptrdiff_t pole = 1; pole <= filter.order; pole++) {
        const T z = filter.coefficients[pole];
        Vector<T> forward = Ends::forward_start(x, z);
        x.set(0, forward);
        for (ptrdiff_t i = 1; i <= last; i++) {
            forward = x[i] + z * forward;
            x.set(i, forward);
        }
        Vector<T> backward = Ends::backward_start(x, z);
        x.set(last, backward);
        for (ptrdiff_t i = last - 1; i >= 0; i--) {
            backward = z * (backward - x[i]);
            x.set(i, backward);
        }
    }
}

} // namespace LEVEL
