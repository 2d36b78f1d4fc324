/* Kernels that give SciPy's bits. Each result is computed in SciPy's order with nothing fused, and the lanes
 * of a vector
 * hold neighbouring results or lines. */
#ifndef PYBLASDNN_EXACT_H
#define PYBLASDNN_EXACT_H

#include <stdint.h>

#include "pyblasdnn/_runtime/operands.h"

/* Runs are computed in whole multiples of STRIP_BYTES. */
enum { STRIP_BYTES = 256, WARP_POINTS = 128, DISTANCE_ROWS = 4 };

/* How an array goes on beyond its ends. The numbers are ndimage's. */
typedef enum { NEAREST, WRAP, REFLECT, MIRROR, CONSTANT, GRID_WRAP, GRID_CONSTANT } Edge;

/* The index that stands for one beyond the ends, or -1 for a constant. */
static inline ptrdiff_t index_within(ptrdiff_t index, ptrdiff_t length, Edge edge)
{
    if (0 <= index && index < length) return index;
    if (edge == CONSTANT || edge == GRID_CONSTANT) return -1;
    if (edge == NEAREST || length == 1) return index < 0 ? 0 : length - 1;
    const ptrdiff_t period = edge == REFLECT ? 2 * length : edge == MIRROR ? 2 * length - 2 : length;
    index = (index % period + period) % period;
    return index < length ? index : period - index - (edge == REFLECT);
}

typedef enum {
    WEIGHED,          /* start + w[0] x[0] + w[1] x[1] + ... */
    WEIGHED_EVEN,     /* w[0] x[0] + w[1] (x[1] + x[2]) + w[3] (x[3] + x[4]) + ... */
    WEIGHED_ODD,      /* the same with differences */
    WEIGHED_IN_FOURS, /* as WEIGHED, but each four in a row of taps are added up first */
    LEAST,            /* of x[i], or of x[i] + w[i] if there are weights */
    GREATEST,
    RANKED /* wire `rank`, after a network of exchanges */
} Combining;

typedef struct {
    Combining combining;
    ptrdiff_t count, row;
    const ptrdiff_t *offsets; /* in bytes */
    const double *weights;
    double start;
    const int32_t *exchanges; /* pairs of wires, of which the first gets the lesser */
    ptrdiff_t exchange_count, rank;
} Taps;

typedef enum {
    RUNNING_MEAN, /* of `order` items, so that as many more less one must follow */
    /* The prefilter with one pole, by its ends. SciPy 1.18 starts a reflected line in a new way. */
    MIRRORED_SPLINE, WRAPPED_SPLINE, REFLECTED_SPLINE, OLDER_REFLECTED_SPLINE,
    SECTIONS,   /* `order` / 2 of second order, with six coefficients each */
    DIRECT_FORM /* b and then a, each of `order` + 1 */
} Recursion;

typedef struct {
    Recursion recursion;
    ptrdiff_t order;
    const double *coefficients; /* for a spline, the gain and then `order` poles */
} Recurrence;

/* An image of up to three axes, and how it is interpolated. */
typedef struct {
    const char *data;
    Kind kind;
    int rank, order;
    ptrdiff_t shape[3], strides[3];
    Edge edge;
    double fill;
    int rounds; /* to integers from `lowest` to `highest` */
    double lowest, highest;
} Image;

/* target += matrix @ source, for rows `first` to `stop`. Both are dense, with `cols` columns. */
typedef struct {
    const void *starts, *indices, *values, *source;
    void *target;
    ptrdiff_t cols, majors;
    int has_long_indices, is_by_columns;
} Sparse;

typedef enum { EUCLIDEAN, SQUARED_EUCLIDEAN, CITY_BLOCK, CHEBYSHEV } Metric;

/* What floats hold. A float32's NaN is kept in the low bits. */
typedef struct {
    double largest; /* magnitude, of all but NaNs */
    uint64_t nans_or, nans_and;
    int has_negative_zero;
} Survey;

typedef struct {
    ptrdiff_t vector_bytes;
    /* The target may be the source, if no offset is negative. `wires` has a strip for each tap of RANKED. */
    void (*combine[KIND_COUNT])(char *target, const char *source, ptrdiff_t bytes, const Taps *, char *wires);
    /* In place, on n vectors that lie `pitch` apart. The state has `order` vectors, as far apart. */
    void (*recur[KIND_COUNT])(char *items, ptrdiff_t n, ptrdiff_t pitch, char *state, const Recurrence *);
    /* Up to WARP_POINTS values. Their coordinates have a row of that many for each axis, and are overwritten. */
    void (*interpolate)(double *values, double *coordinates, int count, const Image *);
    void (*multiply_sparse[KIND_COUNT])(const Sparse *, ptrdiff_t first, ptrdiff_t stop);
    /* From DISTANCE_ROWS points in rows to a strip of points in columns, into rows that lie `pitch` apart. */
    void (*distances)(char *target, ptrdiff_t pitch, const double *rows, const double *columns, ptrdiff_t depth,
                      Metric);
    /* Adds a contiguous run to what was found before. */
    void (*survey[KIND_COUNT])(Survey *, const void *items, ptrdiff_t n);
} Exact;

#endif
