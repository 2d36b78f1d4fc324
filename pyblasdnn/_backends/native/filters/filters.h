/* Kernels for filters and warps, with SciPy's bits.
 *
 * Each result is computed in SciPy's order, with nothing fused. The lanes of a vector hold
 * neighbouring results, or neighbouring lines. */
#pragma once

#include <stdint.h>

#include "pyblasdnn/_runtime/operands.h"

enum { WARP_POINTS = 128 };

/* How an array goes on beyond its ends. The numbers are ndimage's. */
typedef enum Edge { NEAREST, WRAP, REFLECT, MIRROR, CONSTANT, GRID_WRAP, GRID_CONSTANT } Edge;

/* The index that stands for one beyond the ends, or -1 for the constant. */
static inline ptrdiff_t index_within(ptrdiff_t index, ptrdiff_t length, Edge edge)
{
    if (0 <= index && index < length) {
        return index;
    }
    if (edge == CONSTANT || edge == GRID_CONSTANT) {
        return -1;
    }
    if (edge == NEAREST || length == 1) {
        return index < 0 ? 0 : length - 1;
    }
    ptrdiff_t period = length;
    if (edge == REFLECT) {
        period = 2 * length;
    } else if (edge == MIRROR) {
        period = 2 * length - 2;
    }
    index = (index % period + period) % period;
    if (index < length) {
        return index;
    }
    return edge == REFLECT ? period - index - 1 : period - index;
}

/* How a result is made from the items x at some offsets, and the weights w. */
typedef enum Combining {
    WEIGHED,          /* start + w[0] x[0] + w[1] x[1] + ... */
    WEIGHED_EVEN,     /* w[0] x[0] + w[1] (x[1] + x[2]) + w[3] (x[3] + x[4]) + ... */
    WEIGHED_ODD,      /* the same with differences */
    WEIGHED_IN_FOURS, /* as WEIGHED, but each four in a row of taps are added up first */
    LEAST,            /* of x[i], or of x[i] + w[i] if there are weights */
    GREATEST,
    RANKED /* what wire `rank` holds after a network of exchanges */
} Combining;

typedef struct {
    Combining combining;
    ptrdiff_t count;
    ptrdiff_t row;            /* taps in a row, for WEIGHED_IN_FOURS */
    const ptrdiff_t *offsets; /* in bytes */
    const double *weights;
    double start;
    const int32_t *exchanges; /* pairs of wires, of which the first gets the lesser */
    ptrdiff_t exchange_count, rank;
} Taps;

/* A filter in which each result needs the one before. */
typedef enum Recursion {
    RUNNING_MEAN, /* of `order` items, so that `order` - 1 more must follow the line */
    /* A spline's prefilter, by its ends. SciPy 1.18 starts a reflected line in a new way. */
    MIRRORED_SPLINE,
    WRAPPED_SPLINE,
    REFLECTED_SPLINE,
    OLDER_REFLECTED_SPLINE,
    SECTIONS,   /* `order` / 2 of second order, with six coefficients each */
    DIRECT_FORM /* b and then a, each of `order` + 1 */
} Recursion;

typedef struct {
    Recursion recursion;
    ptrdiff_t order;
    const double *coefficients; /* for a spline, the gain and then `order` poles */
} Recurrence;

/* An image of up to three axes, and how it is interpolated. The order is 0, 1 or 3, and each axis
 * is longer than that. Order 3 takes only float64. */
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

typedef struct {
    /* Computes a run in whole strips. The target may be the source, if no offset is negative. For
     * RANKED, `wires` has a strip for each tap. */
    void (*combine)(char *target, const char *source, ptrdiff_t bytes, const Taps *, char *wires);

    /* Filters n vectors that lie `pitch` apart, in place. The state has `order` vectors, as far
     * apart. */
    void (*recur)(char *items, ptrdiff_t n, ptrdiff_t pitch, char *state, const Recurrence *);

    /* Gives up to WARP_POINTS values, and exists for float64 only. Their coordinates have a row of
     * that many for each axis, and are overwritten. */
    void (*interpolate)(double *values, double *coordinates, int count, const Image *);
} FilterKernels;
