/* Compiled once for each level, with multiply-adds kept apart. */
#include <math.h>
#include <string.h>

#include "../kernels.h"
#include "exact.h"
#include "macros.h"

/* Four vectors at a time hide an addition's latency. */
enum { HELD = 4, HELD_BYTES = HELD * VECTOR_BYTES };
#define EACH_HELD UNROLL for (int v = 0; v < HELD; v++)

#include "morphology.h"

#define ITEM uint8_t
#include "stencils.h"
#undef ITEM
#define ITEM uint16_t
#include "stencils.h"
#undef ITEM

#define IS_REAL
#define ITEM float
#define BITS int32_t
#include "stencils.h"
#include "recurrences.h"
#include "sparse.h"
#include "survey.h"
#undef ITEM
#undef BITS
#define ITEM double
#define BITS int64_t
#include "stencils.h"
#include "recurrences.h"
#include "sparse.h"
#include "survey.h"
#include "distances.h"
#include "warps.h"

static const Exact exact = {
    .vector_bytes = VECTOR_BYTES,
    .combine = {[KIND_BOOL] = combine_bool, [KIND_U8] = combine_uint8_t, [KIND_U16] = combine_uint16_t,
                [KIND_F32] = combine_float, [KIND_F64] = combine_double},
    .recur = {[KIND_F32] = recur_float, [KIND_F64] = recur_double},
    .interpolate = interpolate,
    .multiply_sparse = {[KIND_F32] = multiply_real_float, [KIND_F64] = multiply_real_double,
                        [KIND_C64] = multiply_complex_float, [KIND_C128] = multiply_complex_double},
    .distances = distances,
    .survey = {[KIND_F32] = survey_float, [KIND_F64] = survey_double},
};

void PASTE(install_exact, LEVEL)(Kernels *table) { table->exact = &exact; }
