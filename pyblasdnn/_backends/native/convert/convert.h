/* Kernels that convert contiguous runs from one kind to another. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

/* It gives the bits that NumPy's cast does, or raises a floating-point flag. */
typedef void (*Convert)(void *target, const void *source, ptrdiff_t n);

typedef struct {
    Convert cast[KIND_COUNT][KIND_COUNT]; /* [from][to] */
    Convert round_to_bfloat16;            /* from float32 to float32 */
} ConvertKernels;
