/* gelu, softmax and layer_norm, compiled with REAL as float and as double. */
#include <float.h>
#include <math.h>

#if REAL_BYTES == 4
#include "activations.h"
#else
#include "activations_double.h"
#endif
#include "halves.h"

typedef REAL reals VECTOR(VECTOR_BYTES);
DEFINE_LANE_SUM(lane_sum, REAL, reals)

enum {
    LANES = VECTOR_BYTES / REAL_BYTES,
    OWN_KIND = REAL_BYTES == 4 ? KIND_F32 : KIND_F64,
    RUN = 64,           /* a lane sums this many items at most before the sum moves to a double */
    ACROSS_VECTORS = 64 /* the most that `softmax_across` takes at once */
};

/* AVX2 masks only whole words, so an odd item is read alone. */
INLINE words load_halves(const uint16_t *from, int count)
{
    ints places;
    UNROLL for (int i = 0; i < FLOAT_LANES; i++) places[i] = 2 * i + 1;
    return load_part(from, count / 2 * 4, (words){0}) | ((words)(places == count) & from[count - 1]);
}

INLINE reals load(const Kind kind, const void *row, ptrdiff_t at, const int lanes, REAL padding)
{
    if (kind == (Kind)OWN_KIND || REAL_BYTES == 8) {
        const REAL *from = (const REAL *)row + at;
        return lanes == LANES ? *(const reals *)from : (reals)load_part(from, lanes * REAL_BYTES, (words)ALL(padding));
    }
    const uint16_t *from = (const uint16_t *)row + at;
    uint16_t part[VECTOR_BYTES / 2];
    if (lanes < LANES) *(words *)part = load_halves(from, lanes), from = part;
    const reals wide = (reals)(kind == KIND_F16 ? load_f16(from) : load_bf16(from));
    return lanes == LANES ? wide : (reals)load_part(&wide, lanes * REAL_BYTES, (words)ALL(padding));
}

INLINE void store(const Kind kind, void *row, ptrdiff_t at, const int lanes, reals value)
{
    if (kind == (Kind)OWN_KIND || REAL_BYTES == 8) {
        if (lanes == LANES) *(reals *)((REAL *)row + at) = value;
        else store_part((REAL *)row + at, lanes * REAL_BYTES, (words)value);
        return;
    }
    uint16_t part[VECTOR_BYTES / 2] = {0}, *to = lanes == LANES ? (uint16_t *)row + at : part;
    if (kind == KIND_F16) store_f16(to, (floats)value);
    else store_bf16(to, (floats)value);
    if (lanes < LANES) store_part((uint16_t *)row + at, 2 * lanes, *(words *)part);
}

#define READ(padding) load(from, x, at, lanes, padding)
#define WRITE(value) store(to, y, at, lanes, value)

INLINE REAL lane_max(reals x)
{
    REAL top[LANES];
    memcpy(top, &x, sizeof top);
    UNROLL for (int shift = 1; LANES >> shift; shift++)
        UNROLL for (int i = 0; i < LANES >> shift; i++)
            top[i] = top[i + (LANES >> shift)] > top[i] ? top[i + (LANES >> shift)] : top[i];
    return top[0];
}

/* A half-precision target cannot keep the powers, so they are computed twice. */
#define POWER(top) (to == (Kind)OWN_KIND ? load(to, y, at, lanes, 0) : (reals)exp_of_negative(READ(0) - (top)))

INLINE void softmax(const Kind from, const Kind to, const char *x, char *y, ptrdiff_t n)
{
    reals tops = ALL(-INFINITY);
    FOR_VECTORS(LANES, n, tops = at_least(tops, READ(-INFINITY)))
    const REAL top = lane_max(tops);
    double total = 0;
    for (ptrdiff_t start = 0; start < n; start += RUN * LANES) {
        reals sums = {0};
        FOR_VECTORS(LANES, least(RUN * LANES, n - start),
            const reals power = exp_of_negative(load(from, x, start + at, lanes, -INFINITY) - top);
            sums += power;
            if (to == (Kind)OWN_KIND) store(to, y, start + at, lanes, power))
        total += lane_sum(sums);
    }
    const REAL share = 1 / total;
    FOR_VECTORS(LANES, n, WRITE(share * POWER(top)))
}

typedef struct {
    double offset, variance;
} Moments;

/* The mean and variance of x * unit - centre * unit, where `unit` is a power of two. */
INLINE Moments moments(const Kind from, const char *x, ptrdiff_t n, const REAL unit, REAL centre)
{
    double sum = 0, squares = 0;
    for (ptrdiff_t start = 0; start < n; start += RUN * LANES) {
        reals lane_sums = {0}, lane_squares = {0};
        FOR_VECTORS(LANES, least(RUN * LANES, n - start),
            const reals distance = load(from, x, start + at, lanes, centre) * unit - centre * unit;
            lane_sums += distance;
            lane_squares += distance * distance)
        sum += lane_sum(lane_sums);
        squares += lane_sum(lane_squares);
    }
    const double share = 1.0 / n, offset = sum * share;
    return (Moments){offset, squares * share - offset * offset};
}

/* Returns 0, with nothing written, if `unit` is 1 and squares overflow or vanish. */
INLINE int normalise(const Kind from, const Kind to, const char *x, char *y, const Layer *layer, const REAL unit)
{
    const ptrdiff_t n = layer->cols;
    /* A constant row must not lose its eps to the scaling, since 0 / 0 is only for an eps of 0. */
    const double scaled_eps = layer->eps * unit * unit, eps = layer->eps > 0 && scaled_eps == 0 ? DBL_MIN : scaled_eps;
    /* The centre is the mean of the first few items, which for a constant row is exact. One that proves to be far
     * from the row's mean would lose the variance to cancellation, and is replaced. */
    const int few = least(n, LANES);
    REAL centre = load(from, x, 0, 1, 0)[0];
    const REAL nearer = (centre * unit + lane_sum(load(from, x, 0, few, centre) * unit - centre * unit) / few) / unit;
    centre = isfinite(nearer) ? nearer : centre;
    Moments found = moments(from, x, n, unit, centre);
    if (2 * found.offset * found.offset > found.variance) {
        centre = (centre * unit + found.offset) / unit;
        found = moments(from, x, n, unit, centre);
    }
    const double spread = (found.variance < 0 ? 0 : found.variance) + eps;
    const int is_in_range = spread > (REAL_BYTES == 4 ? 1e-30 : 1e-290) && spread < LARGEST_REAL;
    if (unit == 1 && !(is_in_range && found.variance > -spread)) return 0;
    const double inverse = 1 / sqrt(spread);
    const REAL offset = found.offset, scale = inverse > LARGEST_REAL && spread ? LARGEST_REAL : inverse;
    const REAL *weight = layer->weight, *bias = layer->bias;
    FOR_VECTORS(LANES, n,
        reals value = (READ(centre) * unit - centre * unit - offset) * scale;
        if (weight) value *= load((Kind)OWN_KIND, weight, at, lanes, 0);
        if (bias) value += load((Kind)OWN_KIND, bias, at, lanes, 0);
        WRITE(value))
    return 1;
}

/* Scales the row so that its largest item is near 1. */
static NOINLINE void normalise_extremes(const char *x, char *y, const Layer *layer)
{
    const Kind from = layer->source.kind;
    reals tops = ALL(sqrt(layer->eps) < LARGEST_REAL ? (REAL)sqrt(layer->eps) : LARGEST_REAL);
    FOR_VECTORS(LANES, layer->cols, tops = at_least(tops, magnitude(READ(0))))
    const double bounded = fmax(fmin(lane_max(tops), LARGEST_REAL), 1 / LARGEST_REAL);
    const REAL unit = ldexp(1, -ilogb(bounded));
    normalise(from, layer->target.kind, x, y, layer, unit == 1 ? 2 : unit);
}

/* Rounding to bfloat16 has a loop of its own. After gelu's long chain, it would keep the next vector from starting. */
INLINE void gelu_row(const Kind from, const Kind to, const char *x, char *y, ptrdiff_t n)
{
    if (to != KIND_BF16) {
        FOR_VECTORS(LANES, n, WRITE(gelu(READ(0))))
        return;
    }
    reals unrounded[RUN];
    for (ptrdiff_t start = 0; start < n; start += RUN * LANES) {
        const ptrdiff_t items = least(RUN * LANES, n - start);
        FOR_VECTORS(LANES, items, unrounded[(size_t)at / LANES] = gelu(load(from, x, start + at, lanes, 0)))
        FOR_VECTORS(LANES, items, store(to, y, start + at, lanes, unrounded[(size_t)at / LANES]))
    }
}

INLINE void along_rows_of(const Kind from, const Kind to, const Layer *layer)
{
    const ptrdiff_t n = layer->cols;
    for (ptrdiff_t i = 0; i < layer->rows; i++) {
        const char *x = item_at(layer->source, 0, i, 0);
        char *y = item_at(layer->target, 0, i, 0);
        switch (layer->function) {
        case GELU: gelu_row(from, to, x, y, n); break;
        case GELU_TANH: FOR_VECTORS(LANES, n, WRITE(gelu_tanh(READ(0)))) break;
        case SOFTMAX: softmax(from, to, x, y, n); break;
        case LAYER_NORM:
            if (!normalise(from, to, x, y, layer, 1)) normalise_extremes(x, y, layer);
        }
    }
}

/* Each lane has a row of its own, so a step along the rows is a step between vectors. */
INLINE void softmax_across_of(const Kind from, const Kind to, const Layer *layer)
{
    const ptrdiff_t n = layer->cols;
#define FOR_COLUMNS(first, stop, ...)                                                 \
    for (ptrdiff_t j = first; j < (stop); j++) {                                      \
        const char *x = item_at(layer->source, 0, top, j);                            \
        char *y __attribute__((unused)) = item_at(layer->target, 0, top, j);          \
        FOR_VECTORS(LANES, rows, const ptrdiff_t v = (size_t)at / LANES; __VA_ARGS__) \
    }
    for (ptrdiff_t top = 0; top < layer->rows; top += ACROSS_VECTORS * LANES) {
        const ptrdiff_t rows = least(ACROSS_VECTORS * LANES, layer->rows - top), vectors = ceil_div(rows, LANES);
        reals tops[ACROSS_VECTORS], sums[ACROSS_VECTORS];
        double totals[ACROSS_VECTORS * LANES];
        for (ptrdiff_t v = 0; v < vectors; v++) tops[v] = ALL(-INFINITY), sums[v] = ALL(0);
        memset(totals, 0, vectors * LANES * sizeof(double));
        FOR_COLUMNS(0, n, tops[v] = at_least(tops[v], READ(0)))
        for (ptrdiff_t start = 0; start < n; start += RUN) {
            FOR_COLUMNS(start, least(n, start + RUN),
                const reals power = exp_of_negative(READ(0) - tops[v]);
                sums[v] += power;
                if (to == (Kind)OWN_KIND) WRITE(power))
            for (ptrdiff_t i = 0; i < vectors * LANES; i++) totals[i] += ((REAL *)sums)[i], ((REAL *)sums)[i] = 0;
        }
        for (ptrdiff_t i = 0; i < vectors * LANES; i++) ((REAL *)sums)[i] = 1 / (REAL)totals[i];
        FOR_COLUMNS(0, n, WRITE(sums[v] * POWER(tops[v])))
    }
}

#define BY_KINDS(name)                                                                          \
    static void name(const Layer *given)                                                        \
    {                                                                                           \
        const Layer layer = *given;                                                             \
        const Kind from = layer.source.kind, to = layer.target.kind;                            \
        if (REAL_BYTES == 8 || (from == KIND_F32 && to == KIND_F32))                            \
            name##_of((Kind)OWN_KIND, (Kind)OWN_KIND, &layer);                                  \
        else if (from == KIND_F16 && to == KIND_F16) name##_of(KIND_F16, KIND_F16, &layer);     \
        else if (from == KIND_BF16 && to == KIND_BF16) name##_of(KIND_BF16, KIND_BF16, &layer); \
        else name##_of(from, to, &layer);                                                       \
    }
BY_KINDS(along_rows)
BY_KINDS(softmax_across)

INSTALL(PASTE(layer_functions, REAL)) { table->layer[OWN_KIND] = (LayerKernels){along_rows, softmax_across}; }
