/* Kernels that find, move, order and accumulate items, with NumPy's results. */
#ifndef PYBLASDNN_ITEMS_H
#define PYBLASDNN_ITEMS_H

#include "exact.h"

typedef enum { PACKING, SPREADING, LISTING } MaskUse;

/* Items where a mask is true, which are `packed` side by side and `spread` among the others. */
typedef struct {
    MaskUse use;
    ptrdiff_t size; /* 1, 2, 4, 8 or 16 */
    char *packed;   /* for LISTING, it gets their indices as int64, from `first_index` on */
    ptrdiff_t packed_step, room;
    char *spread;
    ptrdiff_t spread_step, first_index;
} Masked;

/* target[i] is `count` pieces of `size` bytes, which lie `step` apart from source + offsets[i] * scale on. */
typedef struct {
    ptrdiff_t target_step, count, size, step, scale;
} Pieces;

typedef enum { RUNNING_SUM, RUNNING_PRODUCT, RUNNING_LEAST, RUNNING_GREATEST } Running;

enum { RISES = 1, FALLS = 2 };

/* How many items lie below, at and inside the ends of a range. */
typedef struct {
    ptrdiff_t below_low, up_to_low, below_high, up_to_high;
} Tally;

/* For int32, int64, float32 and float64. */
typedef struct {
    /* Puts pairs of strips in order. They hold no NaN. */
    void (*exchange)(char *strips, const int32_t *pairs, ptrdiff_t count);
    int (*is_sorted)(const void *items, ptrdiff_t n); /* and without NaNs */
    void (*search)(int64_t *places, const void *keys, ptrdiff_t n, const void *table, ptrdiff_t length, int is_right);
    /* Down each column. The target may be the source. */
    void (*scan)(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols, Running);
    /* Keeps each column's first extreme or NaN, and its row as an integer of the item's size. Rows are contiguous. */
    void (*lead)(void *leaders, void *places, Matrix source, ptrdiff_t top, ptrdiff_t rows, ptrdiff_t cols,
                 int is_least);
    /* The next three take no NaN. This one returns RISES if any item exceeds the one before, plus FALLS likewise. */
    int (*trend)(const void *items, ptrdiff_t n);
    /* Writes the least item, and then the greatest. */
    void (*extremes)(void *ends, const void *items, ptrdiff_t n);
    /* Marks the items that lie strictly between two ends, and adds them all to the tally. */
    void (*mark_between)(char *marks, Tally *, const void *items, ptrdiff_t n, const void *low, const void *high);
    int (*has_nan)(const void *items, ptrdiff_t n);
} OrderKernels;

typedef struct {
    const double *xs, *ys;
    ptrdiff_t length;
    double left, right;
} Polyline;

typedef struct {
    ptrdiff_t (*count_true)(const char *mask, ptrdiff_t n);
    /* Returns how many, or -1 if there is no room for them, as when another thread changes the mask. */
    ptrdiff_t (*follow_mask)(const Masked *, const char *mask, ptrdiff_t n);
    int (*are_within)(const int64_t *indices, ptrdiff_t n, ptrdiff_t length); /* and not negative */
    /* Adds index * stride, counting a negative index from the end. Returns whether all are in range. */
    int (*add_offsets)(int64_t *offsets, const int64_t *indices, ptrdiff_t n, ptrdiff_t length, ptrdiff_t stride);
    void (*gather)(char *target, const char *source, const int64_t *offsets, ptrdiff_t n, const Pieces *);
    /* `places` are from a search on the right. Returns whether a value is NaN though its key is not. */
    int (*interpolate)(double *values, const double *keys, const int64_t *places, ptrdiff_t n, const Polyline *);
    OrderKernels order[KIND_COUNT];
} Items;

#endif
