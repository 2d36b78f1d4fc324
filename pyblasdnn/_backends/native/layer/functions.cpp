// gelu, softmax and layer_norm. T is the type in which they are computed.
#include "pyblasdnn/_backends/native/layer/activations.hpp"
#include "pyblasdnn/_backends/native/layer/rows.hpp"
#include "pyblasdnn/_backends/native/simd/across_lanes.hpp"

namespace LEVEL {

// A lane sums at most this many items before its sum moves to a double.
constexpr int RUN = 64;

template <class T> constexpr int RUN_ITEMS = RUN * LANES<T>;

// ---- gelu

template <class T> SPECIALIZED void gelu_row(const Row<T> x, const Row<T> y, ptrdiff_t n)
{
    if (y.kind != KIND_BF16) {
        for_each_vector(LANES<T>, n, [&](ptrdiff_t at, int count) INLINED {
            y.write(at, count, gelu(x.read(at, count)));
        });
        return;
    }
    // Rounding to bfloat16 has a loop of its own. After gelu's long chain of instructions, it
    // would keep the next vector from starting.
    Vector<T> unrounded[RUN];
    for (ptrdiff_t start = 0; start < n; start += RUN_ITEMS<T>) {
        const ptrdiff_t items = least(RUN_ITEMS<T>, n - start);
        for_each_vector(LANES<T>, items, [&](size_t at, int count) INLINED {
            unrounded[at / LANES<T>] = gelu(x.read(start + at, count));
        });
        for_each_vector(LANES<T>, items, [&](size_t at, int count) INLINED {
            y.write(start + at, count, unrounded[at / LANES<T>]);
        });
    }
}

template <class T> SPECIALIZED void gelu_tanh_row(const Row<T> x, const Row<T> y, ptrdiff_t n)
{
    for_each_vector(LANES<T>, n, [&](ptrdiff_t at, int count) INLINED {
        y.write(at, count, gelu_tanh(x.read(at, count)));
    });
}

// ---- softmax

// Softmax keeps its powers in the target until it knows their sum. A target in half precision
// cannot hold them, so for that they are computed twice.
template <class T, class Top>
INLINE Vector<T> power_again(Row<T> x, Row<T> y, ptrdiff_t at, int count, Top top)
{
    if (y.is_half()) {
        return exp_of_negative(x.read(at, count) - top);
    }
    return y.read(at, count);
}

template <class T> SPECIALIZED void softmax_row(const Row<T> x, const Row<T> y, ptrdiff_t n)
{
    using V = Vector<T>;
    V tops = splat<V>(-INFINITY);
    for_each_vector(LANES<T>, n, [&](ptrdiff_t at, int count) INLINED {
        tops = at_least(tops, x.read(at, count, -INFINITY));
    });
    const T top = lane_max(tops);

    double total = 0;
    for (ptrdiff_t start = 0; start < n; start += RUN_ITEMS<T>) {
        const ptrdiff_t items = least(RUN_ITEMS<T>, n - start);
        V sums = {};
        for_each_vector(LANES<T>, items, [&](ptrdiff_t at, int count) INLINED {
            const V power = exp_of_negative(x.read(start + at, count, -INFINITY) - top);
            sums += power;
            if (!y.is_half()) {
                y.write(start + at, count, power);
            }
        });
        total += lane_sum(sums);
    }

    const T share = 1 / total;
    for_each_vector(LANES<T>, n, [&](ptrdiff_t at, int count) INLINED {
        y.write(at, count, share * power_again(x, y, at, count, top));
    });
}

// How many vectors of rows softmax_across takes at once.
constexpr int BAND_VECTORS = 64;

// Softmax of `rows` rows from `first_row` on, where columns are contiguous. Each lane has a row.
template <class T>
SPECIALIZED void softmax_band(const Kind from, const Kind to, const Layer &layer,
                              ptrdiff_t first_row, ptrdiff_t rows)
{
    using V = Vector<T>;
    const ptrdiff_t n = layer.cols;
    const ptrdiff_t vectors = ceil_div(rows, LANES<T>);
    const ptrdiff_t lanes = vectors * LANES<T>;

    // Calls body(x, y, at, count) for each vector of the columns from `first` to `stop`.
    const auto for_columns = [&](ptrdiff_t first, ptrdiff_t stop, auto body) INLINED {
        for (ptrdiff_t j = first; j < stop; j++) {
            const Row<T> x = {from, address_of(layer.source, 0, first_row, j)};
            const Row<T> y = {to, address_of(layer.target, 0, first_row, j)};
            for_each_vector(LANES<T>, rows,
                            [&](ptrdiff_t at, int count) INLINED { body(x, y, at, count); });
        }
    };

    alignas(V) T tops[BAND_VECTORS * LANES<T>];
    alignas(V) T sums[BAND_VECTORS * LANES<T>];
    double totals[BAND_VECTORS * LANES<T>];
    for (ptrdiff_t at = 0; at < lanes; at += LANES<T>) {
        store(tops + at, splat<V>(-INFINITY));
        store(sums + at, V{});
    }
    memset(totals, 0, lanes * sizeof(double));
    for_columns(0, n, [&](Row<T> x, Row<T>, ptrdiff_t at, int count) INLINED {
        store(tops + at, at_least(load<V>(tops + at), x.read(at, count)));
    });

    for (ptrdiff_t start = 0; start < n; start += RUN) {
        const ptrdiff_t stop = least(n, start + RUN);
        for_columns(start, stop, [&](Row<T> x, Row<T> y, ptrdiff_t at, int count) INLINED {
            const V power = exp_of_negative(x.read(at, count) - load<V>(tops + at));
            store(sums + at, load<V>(sums + at) + power);
            if (!y.is_half()) {
                y.write(at, count, power);
            }
        });
        for (ptrdiff_t i = 0; i < lanes; i++) {
            totals[i] += sums[i];
            sums[i] = 0;
        }
    }

    T *shares = sums;
    for (ptrdiff_t i = 0; i < lanes; i++) {
        shares[i] = 1 / T(totals[i]);
    }
    for_columns(0, n, [&](Row<T> x, Row<T> y, ptrdiff_t at, int count) INLINED {
        const V power = power_again(x, y, at, count, load<V>(tops + at));
        y.write(at, count, load<V>(shares + at) * power);
    });
}

// ---- layer_norm

struct Moments {
    double mean, variance;
};

// The moments of x * unit - centre * unit, where the unit is a power of two.
template <class T>
SPECIALIZED Moments moments_about(const Row<T> x, ptrdiff_t n, const T unit, T centre)
{
    using V = Vector<T>;
    double sum = 0;
    double squares = 0;
    for (ptrdiff_t start = 0; start < n; start += RUN_ITEMS<T>) {
        const ptrdiff_t items = least(RUN_ITEMS<T>, n - start);
        V lane_sums = {};
        V lane_squares = {};
        for_each_vector(LANES<T>, items, [&](ptrdiff_t at, int count) INLINED {
            const V distance = x.read(start + at, count, centre) * unit - centre * unit;
            lane_sums += distance;
            lane_squares += distance * distance;
        });
        sum += lane_sum(lane_sums);
        squares += lane_sum(lane_squares);
    }
    const double share = 1.0 / n;
    const double mean = sum * share;
    return {mean, squares * share - mean * mean};
}

// A guess at a row's mean from its first few items. For a constant row it is exact.
template <class T> INLINE T guess_centre(const Row<T> x, ptrdiff_t n, const T unit)
{
    const int few = least(n, LANES<T>);
    const T first = x.read(0, 1)[0];
    const T distances = lane_sum(x.read(0, few, first) * unit - first * unit);
    const T mean = (first * unit + distances / few) / unit;
    return __builtin_isfinite(mean) ? mean : first;
}

// layer_norm of a row whose items are first multiplied by `unit`. Returns false, with nothing
// written, if the unit is 1 and squares overflow or vanish.
template <class T>
SPECIALIZED bool normalise_row(const Row<T> x, const Row<T> y, const Layer &layer, const T unit)
{
    constexpr double SMALLEST_SPREAD = sizeof(T) == 4 ? 1e-30 : 1e-290;
    const ptrdiff_t n = layer.cols;

    double eps = layer.eps * unit * unit;
    if (layer.eps > 0 && eps == 0) {
        eps = DBL_MIN; // a constant row gives 0 / 0 only with an eps of 0
    }

    T centre = guess_centre(x, n, unit);
    Moments moments = moments_about(x, n, unit, centre);
    if (2 * moments.mean * moments.mean > moments.variance) {
        // So far from the mean, the variance would be lost to cancellation.
        centre = (centre * unit + moments.mean) / unit;
        moments = moments_about(x, n, unit, centre);
    }

    const double spread = (moments.variance < 0 ? 0 : moments.variance) + eps;
    const bool is_in_range = spread > SMALLEST_SPREAD && spread < LARGEST_REAL<T>;
    if (unit == 1 && !(is_in_range && moments.variance > -spread)) {
        return false;
    }
    const double inverse = 1 / sqrt(spread);
    const T scale = inverse > LARGEST_REAL<T> && spread ? LARGEST_REAL<T> : inverse;
    const T offset = moments.mean;
    const T *weight = static_cast<const T *>(layer.weight);
    const T *bias = static_cast<const T *>(layer.bias);
    for_each_vector(LANES<T>, n, [&](ptrdiff_t at, int count) INLINED {
        Vector<T> value = (x.read(at, count, centre) * unit - centre * unit - offset) * scale;
        if (weight) {
            value *= load_lanes<Vector<T>>(weight + at, count);
        }
        if (bias) {
            value += load_lanes<Vector<T>>(bias + at, count);
        }
        y.write(at, count, value);
    });
    return true;
}

// layer_norm of a row of huge or tiny items, which is scaled so that the largest is near 1.
template <class T>
NOINLINE void normalise_extreme_row(const Row<T> x, const Row<T> y, const Layer &layer)
{
    using V = Vector<T>;
    V tops = splat<V>(fmin(sqrt(layer.eps), double(LARGEST_REAL<T>)));
    for_each_vector(LANES<T>, layer.cols, [&](ptrdiff_t at, int count) INLINED {
        tops = at_least(tops, magnitude(x.read(at, count)));
    });
    const double capped = fmin(double(lane_max(tops)), double(LARGEST_REAL<T>));
    const double largest = fmax(capped, 1 / double(LARGEST_REAL<T>));
    const T unit = ldexp(1.0, -ilogb(largest));
    normalise_row<T>(x, y, layer, unit == 1 ? 2 : unit); // with 1, it might give up again
}

// ---- The kernels

// Calls body(from, to) with the kinds of the source and the target, as constants where they are
// the same.
template <class T, class Body> INLINE void with_kinds(const Layer &layer, Body body)
{
    const Kind from = layer.source.kind;
    const Kind to = layer.target.kind;
    if constexpr (sizeof(T) == 8) {
        body(KIND_F64, KIND_F64);
    } else if (from == KIND_F32 && to == KIND_F32) {
        body(KIND_F32, KIND_F32);
    } else if (from == KIND_F16 && to == KIND_F16) {
        body(KIND_F16, KIND_F16);
    } else if (from == KIND_BF16 && to == KIND_BF16) {
        body(KIND_BF16, KIND_BF16);
    } else {
        body(from, to);
    }
}

template <class T> static void along_rows(const Layer *given)
{
    const Layer layer = *given; // a copy, which no store can change
    with_kinds<T>(layer, [&](Kind from, Kind to) INLINED {
        for (ptrdiff_t i = 0; i < layer.rows; i++) {
            const Row<T> x = {from, address_of(layer.source, 0, i, 0)};
            const Row<T> y = {to, address_of(layer.target, 0, i, 0)};
            switch (layer.function) {
            case GELU:
                gelu_row(x, y, layer.cols);
                break;
            case GELU_TANH:
                gelu_tanh_row(x, y, layer.cols);
                break;
            case SOFTMAX:
                softmax_row(x, y, layer.cols);
                break;
            case LAYER_NORM:
                if (!normalise_row<T>(x, y, layer, 1)) {
                    normalise_extreme_row(x, y, *given);
                }
                break;
            }
        }
    });
}

template <class T> static void softmax_across(const Layer *given)
{
    constexpr ptrdiff_t BAND_ROWS = BAND_VECTORS * LANES<T>;
    const Layer layer = *given; // a copy, which no store can change
    with_kinds<T>(layer, [&](Kind from, Kind to) INLINED {
        for (ptrdiff_t top = 0; top < layer.rows; top += BAND_ROWS) {
            softmax_band<T>(from, to, layer, top, least(BAND_ROWS, layer.rows - top));
        }
    });
}

void install_layer_functions(Kernels &table)
{
    table.layer[KIND_F32].along_rows = along_rows<float>;
    table.layer[KIND_F64].along_rows = along_rows<double>;
    table.layer[KIND_F32].softmax_across = softmax_across<float>;
    table.layer[KIND_F64].softmax_across = softmax_across<double>;
}

} // namespace LEVEL
