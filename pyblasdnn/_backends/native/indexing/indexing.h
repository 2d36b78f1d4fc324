/* Kernels that find and move items by masks and indices. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    PACKING,   /* packed = spread[mask] */
    SPREADING, /* spread[mask] = packed */
    LISTING    /* packed = the int64 indices where the mask is true, from `first_index` on */
} MaskUse;

/* Items where a mask is true, which are `packed` side by side, or `spread` among the others. */
typedef struct {
    MaskUse use;
    ptrdiff_t size; /* of an item: 1, 2, 4, 8 or 16 */
    char *packed;
    ptrdiff_t packed_step;
    ptrdiff_t room; /* how many packed items there may be */
    char *spread;
    ptrdiff_t spread_step, first_index;
} Masked;

/* What one index selects: `count` pieces of `size` bytes. They lie `step` apart in the source,
 * from offset * scale on, and side by side in the target. */
typedef struct {
    ptrdiff_t target_step, count, size, step, scale;
} Pieces;

/* The points that np.interp joins, and its values beyond them. */
typedef struct {
    const double *xs, *ys;
    ptrdiff_t length;
    double left, right;
} Polyline;

typedef struct {
    ptrdiff_t (*count_true)(const char *mask, ptrdiff_t n);

    /* Returns how many items it moved, or -1 if there is no room for them, as when another thread
     * changes the mask. */
    ptrdiff_t (*follow_mask)(const Masked *, const char *mask, ptrdiff_t n);

    /* Whether all are from 0 to length - 1. */
    int (*are_within)(const int64_t *indices, ptrdiff_t n, ptrdiff_t length);

    /* Adds index * stride to each offset, counting a negative index from the end. Returns whether
     * all are in range. */
    int (*add_offsets)(int64_t *offsets, const int64_t *indices, ptrdiff_t n, ptrdiff_t length,
                       ptrdiff_t stride);

    void (*gather)(char *target, const char *source, const int64_t *offsets, ptrdiff_t n,
                   const Pieces *);

    /* The places are those of a search on the right. Returns whether a value is NaN though its key
     * is not. */
    int (*interpolate)(double *values, const double *keys, const int64_t *places, ptrdiff_t n,
                       const Polyline *);
} IndexingKernels;
