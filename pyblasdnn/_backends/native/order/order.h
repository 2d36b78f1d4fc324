/* Kernels that compare contiguous items of int32, int64, float32 or float64. */
#pragma once

#include <stdint.h>

#include "pyblasdnn/_runtime/operands.h"

enum { RISES = 1, FALLS = 2 };

/* How many items lie below, at and inside the ends of a range. */
typedef struct {
    ptrdiff_t below_low, up_to_low, below_high, up_to_high;
} Tally;

/* The values among some floats on which the order of an instruction's operands can show. */
typedef struct {
    double largest; /* the magnitude, of all but NaNs */
    /* The `or` and the `and` of all the NaNs' bits, which are equal if the NaNs are. Those of a
     * float32 are the low ones. */
    uint64_t nans_or, nans_and;
    int has_negative_zero;
} SpecialValues;

typedef struct {
    /* Whether the items never fall, and hold no NaN. */
    int (*is_sorted)(const void *items, ptrdiff_t n);

    int (*has_nan)(const void *items, ptrdiff_t n);

    /* Adds the items to what was found before. It exists for floats only. */
    void (*find_special_values)(SpecialValues *, const void *items, ptrdiff_t n);

    /* np.searchsorted in a table without NaN. */
    void (*search)(int64_t *places, const void *keys, ptrdiff_t n, const void *table,
                   ptrdiff_t length, int is_right);

    /* The rest take no NaN. This one puts pairs of strips in order, item by item. */
    void (*exchange)(char *strips, const int32_t *pairs, ptrdiff_t count);

    /* Returns RISES if any item exceeds the one before, plus FALLS if any is below it. */
    int (*trend)(const void *items, ptrdiff_t n);

    /* Writes the least item, and then the greatest. */
    void (*extremes)(void *ends, const void *items, ptrdiff_t n);

    /* Marks the items that lie strictly between two ends, and adds all the items to the tally. */
    void (*mark_between)(char *marks, Tally *, const void *items, ptrdiff_t n, const void *low,
                         const void *high);
} OrderKernels;
