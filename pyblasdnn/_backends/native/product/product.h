/* Kernels that multiply matrices on one thread. Each suits some shapes and strides. */
#pragma once

#include "pyblasdnn/_runtime/operands.h"

enum {
    TILE_ROWS = 6,   /* of the general register tile */
    TINY_DEPTH = 8,  /* the largest k for which all of b stays in registers */
    SWEEP_ROWS = 32, /* the largest m for `sweep` */
    LONGEST_LANE_SUM = 256,
};

/* How `strips` reads b, which is cut into panels of columns. */
typedef struct {
    ptrdiff_t panel_step; /* from one panel to the next */
    char *copy;           /* if not null, each panel is packed here as it is first read */
    ptrdiff_t copy_step;  /* from one copy to the next, or 0 if they need not last */
    Lookahead lookahead;
} Feed;

/* Only float32 and float64 have all of the kernels. */
typedef struct {
    ptrdiff_t lanes;   /* items in a vector */
    ptrdiff_t panel;   /* columns that `strips` covers in one pass over a */
    int packs_in_tile; /* whether `strips` can be given a Feed with a copy, which widens halves */

    /* The general product. Rows of b and c are contiguous. */
    void (*strips)(const Block *, const Feed *);

    /* For k <= TINY_DEPTH, with rows of c contiguous. If n > 2 * lanes, those of b are too, and
     * there are no scales. */
    void (*tiny)(const Block *);

    /* One product with n <= 2 * lanes, and rows of b and c contiguous. Only a level with masks has
     * it. */
    void (*small)(const Block *);

    /* For contiguous rows of a and columns of b. A real k below `lanes` needs m = 1, a contiguous
     * c and no scales.
     *
     * With `may_chain`, a narrow tile splits its sums into chains, so all the tiles of the product
     * must be alike. With `restarts_sums`, which needs m = 1, a real lane starts a new sum after
     * LONGEST_LANE_SUM terms. */
    void (*dots)(const Block *, int may_chain, int restarts_sums);

    /* For any strides, an item at a time. */
    void (*itemwise)(const Block *);

    /* Along the stack, which is contiguous in a and c, and contiguous or shared in b. There are no
     * scales. */
    void (*across)(const Block *);

    /* For m = 1, with rows of b contiguous. Those of a complex c are too. */
    void (*one_row)(const Block *, int may_chain);

    /* One product with m <= SWEEP_ROWS, and rows of b contiguous. A whole panel of b that ends at
     * column n must be readable, even if n is less. The buffer has room for c in whole panels. */
    void (*sweep)(const Block *, char *buffer);

    /* Does multiply-adds with no loads, for the benchmark's peak. Returns how many. */
    double (*peak)(ptrdiff_t rounds);
} ProductKernels;
