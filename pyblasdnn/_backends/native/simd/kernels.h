/* The table of vector kernels. Every .c file here is compiled once for each instruction set. */
#ifndef PYBLASDNN_KERNELS_H
#define PYBLASDNN_KERNELS_H

#include "pyblasdnn/_runtime/operands.h"

enum { TILE_ROWS = 6, TINY_DEPTH = 8, SWEEP_ROWS = 32, MAX_ADDENDS = 16 };
enum { LONGEST_LANE_SUM = 256 };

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
    int packs_in_tile; /* whether `strips` can be given a Feed with a copy */
    /* k <= TINY_DEPTH and rows of c contiguous. If n > 2 * lanes, so are those of b, and there are no scales. */
    void (*tiny)(const Block *);
    /* One product, with rows of b and c contiguous and n <= 2 * lanes. Only at a level with masks. */
    void (*small)(const Block *);
    /* Rows of b and c contiguous. */
    void (*strips)(const Block *, const Feed *);
    /* Rows of a and columns of b contiguous. A real k below `lanes` needs m = 1, a contiguous c and no scales.
     * With `may_chain`, a narrow tile splits its sums into chains. All the tiles of a product must then be alike.
     * With `restarts_sums`, which needs m = 1, a real lane starts a new sum after LONGEST_LANE_SUM terms. */
    void (*dots)(const Block *, int may_chain, int restarts_sums);
    /* Any strides, an item at a time. */
    void (*itemwise)(const Block *);
    /* Along the stack, which is contiguous in a and c, and contiguous or shared in b. Unscaled. */
    void (*across)(const Block *);
    /* m = 1, and rows of b contiguous. Those of a complex c are too. */
    void (*one_row)(const Block *, int may_chain);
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
/* As Add, for complex numbers and scales. */
typedef void (*AddComplex)(void *target, const void *carry, const char *const *sources,
                           const double *real_scales, const double *imaginary_scales, int count, ptrdiff_t n);
/* NumPy's form: target, condition, and the items for true and for false. */
typedef void (*Select)(char *const *data, ptrdiff_t n, const ptrdiff_t *strides);

/* The last two pick an item. */
typedef enum { TOTAL, PRODUCT, MINIMUM, MAXIMUM, REDUCER_COUNT } Reducer;

/* Rows are contiguous. Both return 1 if a result's bits may depend on the order of an instruction's operands: a sum or
 * product is NaN, or an extreme met -0.0 or an unusual NaN. */
typedef struct {
    /* An item from each row. Floats are summed pairwise, as NumPy does. */
    int (*rows)(char *target, ptrdiff_t target_step, const char *source, ptrdiff_t source_step, ptrdiff_t rows,
                ptrdiff_t cols);
    /* A row from each of `count` matrices, whose rows are taken in order. */
    int (*columns)(char *target, ptrdiff_t target_step, int has_values, const Matrix *source, ptrdiff_t count,
                   ptrdiff_t rows, ptrdiff_t cols);
} ReduceKernels;

/* Where NumPy's pairwise sum cuts a run of n reals. */
static inline ptrdiff_t first_half(ptrdiff_t n) { return n / 2 & -8; }

typedef enum { GELU, GELU_TANH, SOFTMAX, LAYER_NORM } LayerFunction;

/* A function of each row. Both matrices are of the kernel's own kind, or for float32 of a half kind too. */
typedef struct {
    LayerFunction function;
    Matrix target, source; /* in the same place, or apart */
    ptrdiff_t rows, cols;
    const void *weight, *bias; /* for LAYER_NORM, in the kernel's kind; either may be null */
    double eps;
} Layer;

typedef struct {
    void (*along_rows)(const Layer *);     /* rows are contiguous */
    void (*softmax_across)(const Layer *); /* columns are contiguous */
} LayerKernels;

typedef enum { SOLVE, DETERMINANT, CHOLESKY } Factoring;

/* A stack of float64 matrices of side n. SOLVE has `cols` right-hand sides in b, or with no data the identity. */
typedef struct {
    Factoring factoring;
    ptrdiff_t n, cols, count;
    Matrix a, b, result;
} Systems;

typedef struct {
    ProductKernels product[KIND_COUNT]; /* only float32 and float64 have all of them */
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
    AddComplex add_complex[KIND_COUNT];
    void (*conjugate[KIND_COUNT])(void *items, ptrdiff_t n);
    ReduceKernels reduce[REDUCER_COUNT][KIND_COUNT];
    Select select[17]; /* by item size */
    void (*finish)(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols, const Epilogue *);
    /* To levels from -127 to 127, as int16, or as uint8 with 128 added. Returns the scale. */
    float (*quantize)(void *target, Kind kind, const float *x, ptrdiff_t n);
    Convert round_to_bfloat16; /* from float32 to float32 */
    LayerKernels layer[KIND_COUNT];
    /* Up to product[KIND_F64].lanes matrices at once. Returns a bit for each that it left alone, since a pivot was
     * tiny or a value not finite. The buffer holds n * (n + cols) vectors. */
    unsigned (*factor)(const Systems *, char *buffer);
    const void *exact, *items; /* the tables of exact/exact.h and exact/items.h */
} Kernels;

typedef enum { LEVEL_BASELINE, LEVEL_AVX2, LEVEL_AVX512 } Level;

int has_level(Level); /* in this build, and on this CPU */
void install_level(Kernels *, Level);

#endif
