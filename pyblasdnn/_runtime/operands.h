/* The plain structs that Cython and the vector kernels share. Strides are in bytes. */
#ifndef PYBLASDNN_OPERANDS_H
#define PYBLASDNN_OPERANDS_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

/* Not `assert`, since Python's headers and every release build define NDEBUG. */
#ifndef CHECKS_INVARIANTS
#define CHECKS_INVARIANTS 0
#endif
#define invariant(condition)                                                                       \
    (CHECKS_INVARIANTS && !(condition)                                                             \
         ? (fprintf(stderr, "%s:%d: an invariant does not hold\n", __FILE__, __LINE__), abort())   \
         : (void)0)

typedef enum {
    KIND_OTHER, /* only moved, by item size */
    KIND_BOOL,
    KIND_I8,
    KIND_U8,
    KIND_I16,
    KIND_U16,
    KIND_I32,
    KIND_U32,
    KIND_I64,
    KIND_U64,
    KIND_F16,
    KIND_BF16,
    KIND_F32,
    KIND_F64,
    KIND_C64,
    KIND_C128,
    KIND_COUNT
} Kind;

static inline ptrdiff_t size_of(Kind kind)
{
    static const unsigned char sizes[KIND_COUNT] = {0, 1, 1, 1, 2, 2, 4, 4,
                                                    8, 8, 2, 2, 4, 8, 8, 16};
    return sizes[kind];
}

typedef struct {
    char *data;
    ptrdiff_t row_stride, col_stride;
    ptrdiff_t stack_stride; /* to the next matrix of a stack */
    Kind kind;
    int conjugate;
} Matrix;

typedef struct {
    double real, imag;
} Scalar;

/* c = alpha * a @ b + beta * c for `count` matrices: a is m x k and b is k x n. */
typedef struct {
    ptrdiff_t m, n, k, count;
    Matrix a, b, c;
    Scalar alpha, beta;
} Block;

/* What a product prefetches, a little in each register tile, so that memory is never idle. */
typedef enum {
    NOTHING_AHEAD,
    COLUMNS_AHEAD, /* further along each row of b */
    PANEL_AHEAD,   /* the next packed panel of b */
    BAND_AHEAD     /* as many more rows of a dense a */
} Lookahead;

typedef enum {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_GELU,
    ACTIVATION_GELU_TANH,
    ACTIVATION_SILU,
    ACTIVATION_TANH,
    ACTIVATION_SIGMOID
} Activation;

/* y = activation(y * row_scale * col_scale + bias + shortcut) + residual. Null parts are left out.
 */
typedef struct {
    Activation activation;
    int from_int32;         /* y holds int32 sums on entry */
    const int *col_offsets; /* taken from those sums first */
    const float *row_scales, *col_scales, *bias;
    const char *residual;
    ptrdiff_t residual_row;
    const char *shortcut;
    ptrdiff_t shortcut_row;
} Epilogue;

#endif
