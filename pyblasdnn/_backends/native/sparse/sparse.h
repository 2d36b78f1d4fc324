/* The kernel that multiplies a compressed matrix by a dense one, with SciPy's bits. */
#pragma once

#include <stddef.h>

/* target += matrix @ source. Both of those are dense, with `cols` columns. */
typedef struct {
    const void *starts, *indices, *values; /* SciPy's indptr, indices and data */
    const void *source;
    void *target;
    ptrdiff_t cols;
    ptrdiff_t majors; /* rows of a CSR matrix, or columns of a CSC one */
    int has_long_indices, is_by_columns;
} Sparse;

typedef struct {
    /* Computes the target's rows from `first` to `stop`. */
    void (*multiply)(const Sparse *, ptrdiff_t first, ptrdiff_t stop);
} SparseKernels;
