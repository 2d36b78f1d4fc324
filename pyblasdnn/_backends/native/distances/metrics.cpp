// Distances between finite points. Each starts from 0, and takes its features in order.
//
// Matches scipy/spatial/distance/src/distance_metrics.h:transform_reduce_2d_
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

constexpr int STRIP_POINTS = STRIP_BYTES / sizeof(double);

// A distance, with one more feature of a point and of some others.
template <Metric METRIC> INLINE Doubles with_feature(Doubles distance, double own, Doubles others)
{
    const Doubles difference = own - others;
    switch (METRIC) {
    case COSINE:
        return distance + own * others;
    case CHEBYSHEV:
        return greater(distance, magnitude(difference));
    case CITY_BLOCK:
        return distance + magnitude(difference);
    default:
        return distance + difference * difference;
    }
}

// The distances from DISTANCE_ROWS points to a few vectors of others, which stay in registers.
template <Metric METRIC> struct Patch {
    static constexpr int VECTORS = REGISTERS > 16 ? 4 : 2;
    Doubles distances[DISTANCE_ROWS][VECTORS] = {};

    // Calls body(distance, i, v) for each vector.
    template <class Body> INLINED void for_each(Body body)
    {
        UNROLL
        for (int i = 0; i < DISTANCE_ROWS; i++) {
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                body(distances[i][v], i, v);
            }
        }
    }

    INLINED void add_feature(const double *rows, const double *columns, ptrdiff_t depth,
                             ptrdiff_t p)
    {
        for_each([&](Doubles &distance, int i, int v) INLINED {
            const Doubles others = load<Doubles>(columns + p * STRIP_POINTS + v * LANES<double>);
            distance = with_feature<METRIC>(distance, rows[i * depth + p], others);
        });
    }

    // GCC builds SciPy's dot product with two lanes: the even features' sum, plus the odd ones',
    // plus a last one that has no partner.
    INLINED void add_in_two_lanes(const double *rows, const double *columns, ptrdiff_t depth)
    {
        Patch even;
        for (ptrdiff_t p = 0; p + 1 < depth; p += 2) {
            even.add_feature(rows, columns, depth, p);
        }
        for (ptrdiff_t p = 1; p < depth; p += 2) {
            add_feature(rows, columns, depth, p);
        }
        for_each([&](Doubles &odd, int i, int v) INLINED { odd += even.distances[i][v]; });
        if (depth % 2) {
            add_feature(rows, columns, depth, depth - 1);
        }
    }
};

template <Metric METRIC>
static void measure(char *target, ptrdiff_t pitch, const double *rows, const double *columns,
                    ptrdiff_t depth)
{
    for (int left = 0; left < STRIP_POINTS; left += Patch<METRIC>::VECTORS * LANES<double>) {
        Patch<METRIC> patch;
        if (METRIC == COSINE) {
            patch.add_in_two_lanes(rows, columns + left, depth);
        } else {
            for (ptrdiff_t p = 0; p < depth; p++) {
                patch.add_feature(rows, columns + left, depth, p);
            }
        }
        patch.for_each([&](Doubles distance, int i, int v) INLINED {
            store(target + i * pitch + left * SIZE<double> + v * VECTOR_BYTES, distance);
        });
    }
}

static void take_roots(char *target, ptrdiff_t pitch)
{
    for (int i = 0; i < DISTANCE_ROWS; i++) {
        double *row = reinterpret_cast<double *>(target + i * pitch);
        for (int j = 0; j < STRIP_POINTS; j++) {
            row[j] = sqrt(row[j]);
        }
    }
}

static void distance_tile(char *target, ptrdiff_t pitch, const double *rows, const double *columns,
                          ptrdiff_t depth, Metric metric)
{
    if (metric == CHEBYSHEV) {
        measure<CHEBYSHEV>(target, pitch, rows, columns, depth);
    } else if (metric == COSINE) {
        measure<COSINE>(target, pitch, rows, columns, depth);
    } else if (metric == CITY_BLOCK) {
        measure<CITY_BLOCK>(target, pitch, rows, columns, depth);
    } else {
        measure<SQUARED_EUCLIDEAN>(target, pitch, rows, columns, depth);
    }
    if (metric == EUCLIDEAN) {
        take_roots(target, pitch);
    }
}

// 1 - x . y / (|x| |y|), with the quotient clipped to [-1, 1].
//
// Matches scipy/spatial/src/distance_impl.h:cdist_cosine
static void cosines(double *target, const double *products, double norm, const double *norms,
                    ptrdiff_t n)
{
    const Doubles ones = splat<Doubles>(1);
    for_each_vector(LANES<double>, n, [&](ptrdiff_t at, int count) INLINED {
        const Doubles product = load_lanes(products + at, count, ones);
        const Doubles cosine = product / (norm * load_lanes(norms + at, count, ones));
        store_lanes(target + at, count, 1 - greater(lesser(cosine, ones), -ones));
    });
}

void install_distances_metrics(Kernels &table)
{
    table.distances.cosines = cosines;
    table.distances.tile = distance_tile;
}

} // namespace LEVEL
