/* Kernels that reduce along an axis, in NumPy's order of operations. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

/* The last two pick an item, and compute none. */
typedef enum { TOTAL, PRODUCT, MINIMUM, MAXIMUM, REDUCER_COUNT } Reducer;

/* Rows of the source are contiguous.
 *
 * Both return whether a result is in doubt: its bits may depend on the order of an instruction's
 * operands. That is so if a sum or product is NaN, or an extreme met -0.0 or an unusual NaN. */
typedef struct {
    /* Gives an item from each row. Floats are summed pairwise, as NumPy does. */
    int (*rows)(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step,
                ptrdiff_t rows, ptrdiff_t cols);

    /* Gives a row from each of `count` matrices, whose rows are taken in order. With `has_values`,
     * it goes on from what the target holds. */
    int (*columns)(char *target, ptrdiff_t target_step, int has_values, const Matrix *source,
                   ptrdiff_t count, ptrdiff_t rows, ptrdiff_t cols);
} ReduceKernels;

/* Where NumPy's pairwise sum cuts a run of n reals: at the middle, rounded down to a multiple of
 * eight. */
static inline ptrdiff_t first_half(ptrdiff_t n)
{
    return n / 2 & -8;
}
