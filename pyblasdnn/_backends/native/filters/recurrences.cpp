// Filters in which each result needs the one before, so that each lane takes a whole line.
#include "pyblasdnn/_backends/native/filters/splines.hpp"

namespace LEVEL {

// The mean of a sliding window, from a total that gains (entering - leaving) at each step.
//
// Matches scipy/ndimage/src/ni_filters.c:NI_UniformFilter1D
template <class T> static void running_mean(const Lines<T> x, ptrdiff_t window)
{
    Vector<T> total = {};
    for (ptrdiff_t i = 0; i < window; i++) {
        total += x[i];
    }
    Vector<T> leaving = x[0];
    x.set(0, total / T(window));
    for (ptrdiff_t i = 1; i < x.length; i++) {
        total += x[i + window - 1] - leaving;
        leaving = x[i];
        x.set(i, total / T(window));
    }
}

// A filter of second order, in transposed direct form II, with a[0] = 1:
//
//     y = b0 x + d0          d0 = b1 x - a1 y + d1          d1 = b2 x - a2 y
//
// Matches scipy/signal/_sosfilt.pyx:_sosfilt_float
template <class T> struct Section {
    T b0, b1, b2, a1, a2;
    Vector<T> d0, d1;

    INLINED Vector<T> step(Vector<T> x)
    {
        const Vector<T> y = b0 * x + d0;
        d0 = b1 * x - a1 * y + d1;
        d1 = b2 * x - a2 * y;
        return y;
    }
};

// Applies COUNT sections from number `first` on, whose delays stay in registers.
template <class T, int COUNT>
static void apply_sections(const Lines<T> x, const Lines<T> delays, const double *coefficients,
                           ptrdiff_t first)
{
    Section<T> sections[COUNT];
    UNROLL
    for (int s = 0; s < COUNT; s++) {
        const double *c = coefficients + 6 * (first + s);
        const ptrdiff_t at = 2 * (first + s);
        sections[s] = {T(c[0]), T(c[1]), T(c[2]), T(c[4]), T(c[5]), delays[at], delays[at + 1]};
    }
    for (ptrdiff_t i = 0; i < x.length; i++) {
        Vector<T> value = x[i];
        UNROLL
        for (int s = 0; s < COUNT; s++) {
            value = sections[s].step(value);
        }
        x.set(i, value);
    }
    UNROLL
    for (int s = 0; s < COUNT; s++) {
        delays.set(2 * (first + s), sections[s].d0);
        delays.set(2 * (first + s) + 1, sections[s].d1);
    }
}

template <class T>
static void cascade(const Lines<T> x, const Lines<T> delays, const Recurrence &filter)
{
    const ptrdiff_t count = filter.order / 2;
    ptrdiff_t done = 0;
    for (; done + 2 <= count; done += 2) {
        apply_sections<T, 2>(x, delays, filter.coefficients, done);
    }
    if (done < count) {
        apply_sections<T, 1>(x, delays, filter.coefficients, done);
    }
}

// A filter of any order, in transposed direct form II, with a[0] = 1:
//
//     y = d[0] + b[0] x          d[j - 1] = d[j] + x b[j] - y a[j]
//
// The last delay has no d[j] to add.
//
// Matches scipy/signal/_lfilter.cc:filt
template <class T>
static void direct_form(const Lines<T> lines, const Lines<T> delays, const Recurrence &filter)
{
    const ptrdiff_t order = filter.order;
    const double *b = filter.coefficients;
    const double *a = b + order + 1;
    Vector<T> first_delay = delays[0]; // the next step waits for it, so it stays in a register
    for (ptrdiff_t i = 0; i < lines.length; i++) {
        const Vector<T> x = lines[i];
        const Vector<T> y = first_delay + T(b[0]) * x;
        const Vector<T> last_delay = x * T(b[order]) - y * T(a[order]);
        if (order == 1) {
            first_delay = last_delay;
        } else {
            first_delay = delays[1] + x * T(b[1]) - y * T(a[1]);
            for (ptrdiff_t j = 2; j < order; j++) {
                delays.set(j - 1, delays[j] + x * T(b[j]) - y * T(a[j]));
            }
            delays.set(order - 1, last_delay);
        }
        lines.set(i, y);
    }
    delays.set(0, first_delay);
}

template <class T>
static void recur(char *items, ptrdiff_t n, ptrdiff_t pitch, char *state, const Recurrence *filter)
{
    const Lines<T> lines = {items, n, pitch};
    const Lines<T> delays = {state, filter->order, pitch};
    switch (filter->recursion) {
    case RUNNING_MEAN:
        return running_mean(lines, filter->order);
    case MIRRORED_SPLINE:
        return prefilter<T, MirroredEnds<T>>(lines, *filter);
    case WRAPPED_SPLINE:
        return prefilter<T, WrappedEnds<T>>(lines, *filter);
    case REFLECTED_SPLINE:
        return prefilter<T, ReflectedEnds<T, false>>(lines, *filter);
    case OLDER_REFLECTED_SPLINE:
        return prefilter<T, ReflectedEnds<T, true>>(lines, *filter);
    case SECTIONS:
        return cascade(lines, delays, *filter);
    case DIRECT_FORM:
        return direct_form(lines, delays, *filter);
    }
}

void install_filters_recurrences(Kernels &table)
{
    table.filters[KIND_F32].recur = recur<float>;
    table.filters[KIND_F64].recur = recur<double>;
}

} // namespace LEVEL
