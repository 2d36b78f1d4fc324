/* The table of vector kernels. Every .c file here is compiled once for each instruction set. */
#ifndef PYBLASDNN_KERNELS_H
#define PYBLASDNN_KERNELS_H

#include "pyblasdnn/_runtime/operands.h"

enum { TILE_ROWS = 6, TINY_DEPTH = 8, SWEEP_ROWS = 32, MAX_ADDENDS = 16 };

/* How `strips` reads b. */
typedef struct {
    ptrdiff_t panel_step; /* from one panel to the next */
    char *copy;           /* if not null, each panel is packed here as it is first read, and halves are widened */
    ptrdiff_t copy_step;  /* 0 if the copies need not last */
    Lookahead lookahead;
} Feed;

typedef struct {
    ptrdiff_t lanes; /* items in a vector */
    ptrdiff_t panel; /* columns that `strips` covers in one pass over a */
    /* k <= TINY_DEPTH, n <= 2 * lanes and rows of c contiguous. */
    void (*tiny)(const Block *);
    /* Rows of b and c contiguous. */
    void (*strips)(const Block *, const Feed *);
    /* Rows of a and columns of b contiguous, k >= lanes. */
    void (*dots)(const Block *);
    /* One product, with rows of b contiguous and m <= SWEEP_ROWS. A whole panel of b must be readable
     * that ends at column n, even if n is less. The buffer has room for c in whole panels. */
    void (*sweep)(const Block *, char *buffer);
    /* Multiply-adds with no loads, for the benchmark's peak. Returns how many. */
    double (*peak)(ptrdiff_t rounds);
} ProductKernels;

typedef void (*Convert)(void *target, const void *source, ptrdiff_t n);
/* target = carry + sum of scales[i] * sources[i]. Scales and carry may be null. */
typedef void (*Add)(void *target, const void *carry, const char *const *sources,
                    const double *scales, int count, ptrdiff_t n);
/* target[i] = source[i] + vector. Rows are contiguous, and the target may be the source. */
typedef void (*AddToRows)(Matrix target, Matrix source, const void *vector, ptrdiff_t rows, ptrdiff_t cols);
typedef void (*SumRows)(char *target, ptrdiff_t target_step, const char *source,
                        ptrdiff_t source_step, ptrdiff_t rows, ptrdiff_t cols);

typedef struct {
    ProductKernels product_float, product_double;
    /* Only `strips`, and with a copy: the items of a are pairs of int16, those of b pairs of int8, and c is float32. */
    ProductKernels product_pairs;
    void (*move)(char *target, ptrdiff_t target_row, ptrdiff_t target_col, const char *source,
                 ptrdiff_t source_row, ptrdiff_t source_col, ptrdiff_t rows, ptrdiff_t cols,
                 ptrdiff_t size);
    /* Between 2 to 4 planes and one array of interleaved items of 1, 2, 4 or 8 bytes. */
    void (*weave)(char *woven, char *const *planes, int count, ptrdiff_t n, ptrdiff_t size,
                  int to_planes);
    /* A copy that bypasses the caches. Other threads see it only after `fence`. */
    void (*stream)(char *target, const char *source, ptrdiff_t bytes);
    void (*fence)(void);
    Convert convert[KIND_COUNT][KIND_COUNT]; /* [from][to] */
    Add add[KIND_COUNT];                     /* half precision adds into float32 */
    AddToRows add_to_rows[KIND_COUNT];
    SumRows sum_rows[KIND_COUNT];
    void (*finish)(char *target, const char *source, ptrdiff_t row, ptrdiff_t rows, ptrdiff_t cols,
                   const Epilogue *);
    float (*largest_magnitude)(const float *x, ptrdiff_t n); /* NaN if there is one */
    /* To levels from -127 to 127, as int8 or int16. Returns the scale. */
    float (*quantize)(void *target, Kind kind, const float *x, ptrdiff_t n);
    Convert round_to_bfloat16; /* from float32 to float32 */
    void (*softmax)(float *target, const float *x, ptrdiff_t n);
    void (*layer_norm)(float *target, const float *x, const float *weight, const float *bias,
                       float eps, ptrdiff_t n);
} Kernels;

typedef enum { LEVEL_BASELINE, LEVEL_AVX2, LEVEL_AVX512 } Level;

Level highest_level(void);
void install_level(Kernels *, Level);

#endif
