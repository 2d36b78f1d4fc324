/* Kernels that add contiguous runs of items. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

enum { MAX_ADDENDS = 16 };

typedef struct {
    /* target = carry + the sum of scales[i] * sources[i], on n items. The scales and the carry may
     * be null. For a half precision, the target and the carry are float32. */
    void (*runs)(void *target, const void *carry, const char *const *sources, const double *scales,
                 int count, ptrdiff_t n);

    /* The same for complex items and scales. */
    void (*complex_runs)(void *target, const void *carry, const char *const *sources,
                         const double *real_scales, const double *imaginary_scales, int count,
                         ptrdiff_t n);

    /* target[i] = source[i] + vector. Rows are contiguous, and the target may be the source. */
    void (*to_rows)(Matrix target, Matrix source, const void *vector, ptrdiff_t rows,
                    ptrdiff_t cols);

    /* Conjugates n complex items in place. */
    void (*conjugate)(void *items, ptrdiff_t n);
} AddKernels;
