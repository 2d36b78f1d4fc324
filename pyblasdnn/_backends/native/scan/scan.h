/* Kernels that carry a value down each column, for int32, int64, float32 and float64. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

typedef enum { RUNNING_SUM, RUNNING_PRODUCT, RUNNING_LEAST, RUNNING_GREATEST } Running;

typedef struct {
    /* ufunc.accumulate down each column. The target may be the source. */
    void (*accumulate)(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols, Running);

    /* For argmin and argmax. Keeps each column's first extreme or NaN in `best`, and its row in
     * `places`, as an integer of the item's size. The source's rows are contiguous, and the first
     * has the number `top`. If that is not 0, it goes on from what is kept. */
    void (*track_extremes)(void *best, void *places, Matrix source, ptrdiff_t top, ptrdiff_t rows,
                           ptrdiff_t cols, int is_least);
} ScanKernels;
