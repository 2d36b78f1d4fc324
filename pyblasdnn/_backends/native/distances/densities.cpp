// Sums of Gaussians. At a place y, each source x adds weight (exp(-|x - y|^2 / 2) norm), in turn.
//
// Matches scipy/stats/_stats.pyx:gaussian_kernel_estimate_inner
#include "pyblasdnn/_backends/native/elementary/through_libm.hpp"

namespace LEVEL {

static void add_gaussians(double *__restrict totals, const double *__restrict places, int n,
                          const Gaussians *sources)
{
    double exponents[ELEMENTARY_BLOCK];
    double heights[ELEMENTARY_BLOCK];
    const ptrdiff_t depth = sources->depth;
    const double norm = sources->norm;
    for (ptrdiff_t i = 0; i < sources->count; i++) {
        const double *centre = sources->centres + i * depth;
        for (int j = 0; j < n; j++) {
            const double difference = centre[0] - places[j];
            exponents[j] = difference * difference;
        }
        for (ptrdiff_t k = 1; k < depth; k++) {
            const double *coordinates = places + k * sources->places_pitch;
            for (int j = 0; j < n; j++) {
                const double difference = centre[k] - coordinates[j];
                exponents[j] += difference * difference;
            }
        }
        for (int j = 0; j < n; j++) {
            exponents[j] *= -0.5;
        }
        apply_libm(exp, sources->exp_kernel, heights, exponents, n);
        const double weight = sources->weights[i];
        for (int j = 0; j < n; j++) {
            totals[j] += weight * (heights[j] * norm);
        }
    }
}

void install_distances_densities(Kernels &table)
{
    table.distances.add_gaussians = add_gaussians;
}

} // namespace LEVEL
