// Stencils: each result is made from the items at fixed offsets from it.
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// A few vectors of neighbouring results. Four at a time hide an addition's latency.
template <class T> struct Run {
    using V = Vector<T>;
    static constexpr int VECTORS = 4;
    static constexpr int BYTES = VECTORS * VECTOR_BYTES;

    V vectors[VECTORS];

    // The run of make(0), make(1), make(2) and make(3).
    template <class Make> INLINE Run of(Make make)
    {
        return {{make(0), make(1), make(2), make(3)}};
    }

    INLINE Run read(const char *from)
    {
        return of([&](int v) INLINED { return load<V>(from + v * VECTOR_BYTES); });
    }

    INLINE Run full_of(T x)
    {
        return of([&](int) INLINED { return splat<V>(x); });
    }

    INLINED void write(char *to) const
    {
        store(to, vectors[0]);
        store(to + VECTOR_BYTES, vectors[1]);
        store(to + 2 * VECTOR_BYTES, vectors[2]);
        store(to + 3 * VECTOR_BYTES, vectors[3]);
    }

    INLINED Run operator+(const Run &other) const
    {
        return of([&](int v) INLINED { return vectors[v] + other.vectors[v]; });
    }

    INLINED Run operator-(const Run &other) const
    {
        return of([&](int v) INLINED { return vectors[v] - other.vectors[v]; });
    }

    INLINED Run operator*(T weight) const
    {
        return of([&](int v) INLINED { return vectors[v] * weight; });
    }

    // Takes the other's items only where they are less.
    INLINED Run or_lesser(const Run &other) const
    {
        return of([&](int v) INLINED { return lesser(vectors[v], other.vectors[v]); });
    }

    // Takes the other's items only where they are greater.
    INLINED Run or_greater(const Run &other) const
    {
        return of([&](int v) INLINED { return greater(vectors[v], other.vectors[v]); });
    }
};

// start + w[0] x[0] + w[1] x[1] + ..., from left to right. IN_FOURS, the terms of each row of taps
// are first added up four at a time, as far as whole fours reach.
//
// Matches scipy/ndimage/src/ni_filters.c:NI_Correlate
// Matches scipy/signal/_firfilter.cc:pylab_convolve_2d
template <class T, bool IN_FOURS> INLINE Run<T> weigh(const char *source, const Taps &taps)
{
    const auto term = [&](ptrdiff_t t) INLINED {
        return Run<T>::read(source + taps.offsets[t]) * T(taps.weights[t]);
    };
    Run<T> total = Run<T>::full_of(taps.start);
    for (ptrdiff_t t = 0; t < taps.count;) {
        const ptrdiff_t stop = IN_FOURS ? t + taps.row : taps.count;
        for (; IN_FOURS && t + 4 <= stop; t += 4) {
            total = total + (term(t) + term(t + 1) + term(t + 2) + term(t + 3));
        }
        for (; t < stop; t++) {
            total = total + term(t);
        }
    }
    return total;
}

// w[0] x[0] + w[1] (x[1] + x[2]) + ... for symmetric weights, or with differences if IS_ODD.
//
// Matches scipy/ndimage/src/ni_filters.c:NI_Correlate1D
template <class T, bool IS_ODD> INLINE Run<T> weigh_symmetric(const char *source, const Taps &taps)
{
    const auto tap = [&](ptrdiff_t t) INLINED { return Run<T>::read(source + taps.offsets[t]); };
    Run<T> total = tap(0) * T(taps.weights[0]);
    for (ptrdiff_t t = 1; t < taps.count; t += 2) {
        const Run<T> pair = IS_ODD ? tap(t) - tap(t + 1) : tap(t) + tap(t + 1);
        total = total + pair * T(taps.weights[t]);
    }
    return total;
}

// The LEAST or GREATEST tap, each with its weight added if ADDS_WEIGHTS. The first of equals wins.
//
// Matches scipy/ndimage/src/ni_filters.c:NI_MinOrMaxFilter
template <class T, Combining COMBINING, bool ADDS_WEIGHTS>
INLINE Run<T> take_extreme(const char *source, const Taps &taps)
{
    const auto tap = [&](ptrdiff_t t) INLINED {
        const Run<T> items = Run<T>::read(source + taps.offsets[t]);
        return ADDS_WEIGHTS ? items + Run<T>::full_of(taps.weights[t]) : items;
    };
    Run<T> best = tap(0);
    for (ptrdiff_t t = 1; t < taps.count; t++) {
        best = COMBINING == LEAST ? best.or_lesser(tap(t)) : best.or_greater(tap(t));
    }
    return best;
}

// The tap of one rank, by a network of exchanges. The items hold no NaN and no -0.0, so that any
// method gives the same bits.
//
// Matches scipy/ndimage/src/ni_filters.c:NI_RankFilter
template <class T> INLINE Run<T> take_rank(const char *source, const Taps &taps, char *wires)
{
    const auto wire = [&](ptrdiff_t t) INLINED { return wires + t * Run<T>::BYTES; };
    for (ptrdiff_t t = 0; t < taps.count; t++) {
        Run<T>::read(source + taps.offsets[t]).write(wire(t));
    }
    const int32_t *end = taps.exchanges + 2 * taps.exchange_count;
    for (const int32_t *pair = taps.exchanges; pair < end; pair += 2) {
        char *low = wire(pair[0]);
        char *high = wire(pair[1]);
        const Run<T> a = Run<T>::read(low);
        const Run<T> b = Run<T>::read(high);
        a.or_lesser(b).write(low);
        b.or_greater(a).write(high);
    }
    return Run<T>::read(wire(taps.rank));
}

template <class T, Run<T> STENCIL(const char *, const Taps &)>
static void apply_stencil(char *target, const char *source, ptrdiff_t bytes, const Taps taps)
{
    for (ptrdiff_t at = 0; at < bytes; at += Run<T>::BYTES) {
        STENCIL(source + at, taps).write(target + at);
    }
}

// The stencils that compute, which integers do not have.
template <class T>
static void combine_with_weights(char *target, const char *source, ptrdiff_t bytes,
                                 const Taps &taps)
{
    switch (taps.combining) {
    case LEAST:
        return apply_stencil<T, take_extreme<T, LEAST, true>>(target, source, bytes, taps);
    case GREATEST:
        return apply_stencil<T, take_extreme<T, GREATEST, true>>(target, source, bytes, taps);
    case WEIGHED:
        return apply_stencil<T, weigh<T, false>>(target, source, bytes, taps);
    case WEIGHED_EVEN:
        return apply_stencil<T, weigh_symmetric<T, false>>(target, source, bytes, taps);
    case WEIGHED_ODD:
        return apply_stencil<T, weigh_symmetric<T, true>>(target, source, bytes, taps);
    default:
        return apply_stencil<T, weigh<T, true>>(target, source, bytes, taps);
    }
}

template <class T>
static void combine(char *target, const char *source, ptrdiff_t bytes, const Taps *given,
                    char *wires)
{
    const Taps taps = *given; // a copy, which no store can change
    if (taps.combining == RANKED) {
        for (ptrdiff_t at = 0; at < bytes; at += Run<T>::BYTES) {
            take_rank<T>(source + at, taps, wires).write(target + at);
        }
    } else if (taps.combining == LEAST && !taps.weights) {
        apply_stencil<T, take_extreme<T, LEAST, false>>(target, source, bytes, taps);
    } else if (taps.combining == GREATEST && !taps.weights) {
        apply_stencil<T, take_extreme<T, GREATEST, false>>(target, source, bytes, taps);
    } else if constexpr (std::is_floating_point_v<T>) {
        combine_with_weights<T>(target, source, bytes, *given);
    }
}

// Erosion and dilation of bytes that are 0 or 1. LEAST gives whether every tap is true, and
// GREATEST whether any is. SciPy stops at the first tap that decides a result, so this stops once
// every lane is decided.
//
// Matches scipy/ndimage/src/ni_morphology.c:NI_BinaryErosion
static void combine_bools(char *target, const char *source, ptrdiff_t bytes, const Taps *taps,
                          char *)
{
    using Bools = Run<uint8_t>;
    constexpr int TAPS_BETWEEN_CHECKS = 8;
    const uint8_t flip = taps->combining == GREATEST; // any(x) is not all(not x)
    const ptrdiff_t *offsets = taps->offsets;
    const ptrdiff_t count = taps->count;
    for (ptrdiff_t at = 0; at < bytes; at += Bools::BYTES) {
        Bools undecided = Bools::full_of(1);
        const auto &parts = undecided.vectors;
        for (ptrdiff_t t = 0; t < count && any_lane(parts[0] | parts[1] | parts[2] | parts[3]);) {
            for (const ptrdiff_t stop = least(t + TAPS_BETWEEN_CHECKS, count); t < stop; t++) {
                const Bools tap = Bools::read(source + at + offsets[t]);
                undecided =
                    Bools::of([&](int v) INLINED { return parts[v] & (tap.vectors[v] ^ flip); });
            }
        }
        Bools::of([&](int v) INLINED { return parts[v] ^ flip; }).write(target + at);
    }
}

void install_filters_stencils(Kernels &table)
{
    table.filters[KIND_BOOL].combine = combine_bools;
    table.filters[KIND_U8].combine = combine<uint8_t>;
    table.filters[KIND_U16].combine = combine<uint16_t>;
    table.filters[KIND_F32].combine = combine<float>;
    table.filters[KIND_F64].combine = combine<double>;
}

} // namespace LEVEL
