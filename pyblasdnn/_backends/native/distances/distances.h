/* The kernel for distances between finite float64 points, with SciPy's bits. */
#pragma once

#include <stddef.h>

enum { DISTANCE_ROWS = 4 };

typedef enum { EUCLIDEAN, SQUARED_EUCLIDEAN, CITY_BLOCK, CHEBYSHEV } Metric;

typedef struct {
    /* From DISTANCE_ROWS points that are dense rows, to a strip of points that are dense columns.
     * Each has `depth` features. The target's rows lie `pitch` bytes apart. */
    void (*tile)(char *target, ptrdiff_t pitch, const double *rows, const double *columns,
                 ptrdiff_t depth, Metric);
} DistanceKernels;
