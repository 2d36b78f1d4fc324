/* The kernels for distances between finite float64 points, with SciPy's bits. */
#pragma once

#include "pyblasdnn/_backends/native/elementary/elementary.h"

enum { DISTANCE_ROWS = 4 };

/* For COSINE, a tile holds dot products. */
typedef enum { EUCLIDEAN, SQUARED_EUCLIDEAN, CITY_BLOCK, CHEBYSHEV, COSINE } Metric;

/* The sources of a density estimate. */
typedef struct {
    const double *centres; /* dense rows */
    const double *weights;
    ptrdiff_t count, depth;
    ptrdiff_t places_pitch; /* in items, from one coordinate of a place to its next */
    double norm;
    ElementaryKernel exp_kernel; /* or null */
} Gaussians;

typedef struct {
    /* From DISTANCE_ROWS points that are dense rows, to a strip of points that are dense columns.
     * Each has `depth` features. The target's rows lie `pitch` bytes apart. */
    void (*tile)(char *target, ptrdiff_t pitch, const double *rows, const double *columns,
                 ptrdiff_t depth, Metric);
    /* Turns one point's dot products with n others into cosine distances, given their norms. */
    void (*cosines)(double *target, const double *products, double norm, const double *norms,
                    ptrdiff_t n);
    /* Adds the density at up to ELEMENTARY_BLOCK places, which are columns, to their totals. */
    void (*add_gaussians)(double *totals, const double *places, int n, const Gaussians *);
} DistanceKernels;
