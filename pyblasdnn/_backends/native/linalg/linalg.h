/* The kernel that factors stacks of small matrices. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

typedef enum { SOLVE, DETERMINANT, CHOLESKY } Factoring;

/* A stack of float64 matrices of side n. SOLVE has `cols` right-hand sides in b, which stands for
 * the identity if it has no data. */
typedef struct {
    Factoring factoring;
    ptrdiff_t n, cols, count;
    Matrix a, b, result;
} Systems;

typedef struct {
    /* Takes as many matrices as a vector has lanes, or fewer. Returns a bit for each that it left
     * alone, since a pivot was tiny or a value not finite. The buffer is aligned for vectors, and
     * holds n * (n + cols) of them. */
    unsigned (*factor)(const Systems *, char *buffer);
} LinalgKernels;
