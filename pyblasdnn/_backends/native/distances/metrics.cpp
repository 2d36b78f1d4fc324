// Distances between finite points. Each starts from 0, and takes its features in order.
//
// Matches scipy/spatial/distance/src/distance_metrics.h:transform_reduce_2d_
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

constexpr int STRIP_POINTS = STRIP_BYTES / sizeof(double);

// A distance, with the difference in one more feature.
template <Metric METRIC> INLINE Doubles with_feature(Doubles distance, Doubles difference)
{
    switch (METRIC) {
    case CHEBYSHEV:
        return greater(distance, magnitude(difference));
    case CITY_BLOCK:
        return distance + magnitude(difference);
    default:
        return distance + difference * difference;
    }
}

template <Metric METRIC>
static void measure(char *target, ptrdiff_t pitch, const double *rows, const double *columns,
                    ptrdiff_t depth)
{
    constexpr int VECTORS = REGISTERS > 16 ? 4 : 2;
    for (int left = 0; left < STRIP_POINTS; left += VECTORS * LANES<double>) {
        Doubles distances[DISTANCE_ROWS][VECTORS] = {};
        for (ptrdiff_t p = 0; p < depth; p++) {
            const double *features = columns + p * STRIP_POINTS + left;
            UNROLL
            for (int i = 0; i < DISTANCE_ROWS; i++) {
                UNROLL
                for (int v = 0; v < VECTORS; v++) {
                    const Doubles others = load<Doubles>(features + v * LANES<double>);
                    const Doubles difference = rows[i * depth + p] - others;
                    distances[i][v] = with_feature<METRIC>(distances[i][v], difference);
                }
            }
        }
        UNROLL
        for (int i = 0; i < DISTANCE_ROWS; i++) {
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                store(target + i * pitch + left * SIZE<double> + v * VECTOR_BYTES, distances[i][v]);
            }
        }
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
    } else if (metric == CITY_BLOCK) {
        measure<CITY_BLOCK>(target, pitch, rows, columns, depth);
    } else {
        measure<SQUARED_EUCLIDEAN>(target, pitch, rows, columns, depth);
    }
    if (metric == EUCLIDEAN) {
        take_roots(target, pitch);
    }
}

void install_distances_metrics(Kernels &table)
{
    table.distances.tile = distance_tile;
}

} // namespace LEVEL
