/* Kernels for the layers of neural networks. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

typedef enum { GELU, GELU_TANH, SOFTMAX, LAYER_NORM } LayerFunction;

/* A function of each row. Both matrices are of the kernel's own kind. The float32 kernels take
 * half precisions too. */
typedef struct {
    LayerFunction function;
    Matrix target, source; /* in the same place, or apart */
    ptrdiff_t rows, cols;
    const void *weight, *bias; /* for LAYER_NORM, in the kernel's kind; either may be null */
    double eps;
} Layer;

typedef struct {
    void (*along_rows)(const Layer *);     /* for contiguous rows */
    void (*softmax_across)(const Layer *); /* for contiguous columns */

    /* The next two exist for float32 only. This one applies an epilogue to contiguous rows. */
    void (*finish)(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols, const Epilogue *);

    /* Rounds a row to levels from -127 to 127, as int16, or as uint8 with 128 added. Returns the
     * value of level 1. */
    float (*quantize)(void *target, Kind kind, const float *x, ptrdiff_t n);
} LayerKernels;
