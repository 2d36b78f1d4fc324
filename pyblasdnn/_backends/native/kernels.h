/* The table of vector kernels, through which Cython calls those of the CPU's level.
 *
 * Each family has a folder. Its header says what its kernels do, its __init__.pxd repeats the
 * declarations for Cython, and its .cpp files fill its part of the table. An entry is null for a
 * kind that has no such kernel. */
#pragma once

#include "pyblasdnn/_backends/native/add/add.h"
#include "pyblasdnn/_backends/native/convert/convert.h"
#include "pyblasdnn/_backends/native/distances/distances.h"
#include "pyblasdnn/_backends/native/elementary/elementary.h"
#include "pyblasdnn/_backends/native/filters/filters.h"
#include "pyblasdnn/_backends/native/indexing/indexing.h"
#include "pyblasdnn/_backends/native/layer/layer.h"
#include "pyblasdnn/_backends/native/linalg/linalg.h"
#include "pyblasdnn/_backends/native/move/move.h"
#include "pyblasdnn/_backends/native/order/order.h"
#include "pyblasdnn/_backends/native/product/product.h"
#include "pyblasdnn/_backends/native/random/random.h"
#include "pyblasdnn/_backends/native/reduce/reduce.h"
#include "pyblasdnn/_backends/native/scan/scan.h"
#include "pyblasdnn/_backends/native/sparse/sparse.h"

/* Filters, distances and sorting networks work on strips of this size: whole vectors at every
 * level. */
enum { STRIP_BYTES = 256 };

typedef struct {
    ptrdiff_t vector_bytes;
    AddKernels add[KIND_COUNT];
    ConvertKernels convert;
    DistanceKernels distances;
    ElementaryKernel elementary[ELEMENTARY_COUNT];
    FilterKernels filters[KIND_COUNT];
    IndexingKernels indexing;
    LayerKernels layer[KIND_COUNT];
    LinalgKernels linalg;
    MoveKernels move;
    OrderKernels order[KIND_COUNT];
    ProductKernels product[KIND_COUNT];
    /* Only `strips`, and with a copy. The items of a are pairs of int16, those of b are pairs of
     * int8, and c is float32. */
    ProductKernels product_pairs;
    RandomKernels random;
    ReduceKernels reduce[REDUCER_COUNT][KIND_COUNT];
    ScanKernels scan[KIND_COUNT];
    SparseKernels sparse[KIND_COUNT];
} Kernels;

typedef enum { LEVEL_BASELINE, LEVEL_AVX2, LEVEL_AVX512 } Level;

#ifdef __x86_64__
enum { RUNS_ON_X86 = 1 };
#else
enum { RUNS_ON_X86 = 0 };
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Whether this build has the level, and this CPU can run it. */
int has_level(Level level);

/* Fills the table with the level's kernels. */
void install_level(Kernels *table, Level level);

#ifdef __cplusplus
}
#endif
