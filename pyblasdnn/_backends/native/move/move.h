/* Kernels that move items bit for bit, by their size alone. Nothing need be aligned. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

/* np.where as an inner loop. The operands are the target, the condition, and the items for true
 * and for false. */
typedef void (*Select)(char *const *data, ptrdiff_t n, const ptrdiff_t *strides);

typedef struct {
    /* Copies rows x cols items of `size` bytes, with any strides. */
    void (*rectangle)(char *target, ptrdiff_t target_row, ptrdiff_t target_col, const char *source,
                      ptrdiff_t source_row, ptrdiff_t source_col, ptrdiff_t rows, ptrdiff_t cols,
                      ptrdiff_t size);

    /* Copies between 2 to 4 planes of n items, and one array in which they take turns. The size is
     * 1, 2, 4 or 8. */
    void (*interleave)(char *interleaved, char *const *planes, int count, ptrdiff_t n,
                       ptrdiff_t size, int to_planes);

    /* A copy that bypasses the caches. Other threads see it only after `fence`. */
    void (*stream)(char *target, const char *source, ptrdiff_t bytes);
    void (*fence)(void);

    Select select[17]; /* by item size */
} MoveKernels;
