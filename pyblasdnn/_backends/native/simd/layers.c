/* The row loops of neural-network layers, in float32. */
#include <math.h>

#include "activations.h"

DEFINE_LANE_SUM(lane_sum, float, floats)

/* Runs the statements for `lanes` items at `at`: whole vectors, then what is left. */
#define FOR_VECTORS(n, ...)                                                                  \
    {                                                                                        \
        ptrdiff_t at = 0;                                                                    \
        for (const int lanes = FLOAT_LANES; at + lanes <= (n); at += lanes) { __VA_ARGS__; } \
        const int lanes = (n) - at;                                                          \
        if (lanes) { __VA_ARGS__; }                                                          \
    }
#define READ(x) load((const float *)(x) + at, lanes, 0)
#define WRITE(x, value) store((float *)(x) + at, lanes, value)

INLINE floats load(const float *from, int lanes, float padding)
{
    if (lanes == FLOAT_LANES) return *(const floats *)from;
    floats part = ALL(padding);
    memcpy(&part, from, lanes * sizeof(float));
    return part;
}

INLINE void store(float *to, int lanes, floats value)
{
    if (lanes == FLOAT_LANES) {
        *(floats *)to = value;
    } else {
        const floats part = value;
        memcpy(to, &part, lanes * sizeof(float));
    }
}

INLINE void finish_rows(const Activation activation, char *target, const char *source, ptrdiff_t row,
                        ptrdiff_t rows, ptrdiff_t cols, const Epilogue e)
{
    for (ptrdiff_t i = 0; i < rows; i++) {
        const float row_scale = e.row_scales ? e.row_scales[i] : 1;
        FOR_VECTORS(cols,
            floats y = READ(source + i * row);
            if (e.col_scales) {
                if (e.from_int32) y = __builtin_convertvector((ints)y, floats);
                y = y * READ(e.col_scales) * row_scale;
            }
            if (e.bias) y += READ(e.bias);
            y = activate(activation, y);
            if (e.residual) y += READ(e.residual + i * e.residual_row);
            WRITE(target + i * row, y))
    }
}

static void finish(char *target, const char *source, ptrdiff_t row, ptrdiff_t rows, ptrdiff_t cols,
                   const Epilogue *epilogue)
{
#define CASE(name) \
    case ACTIVATION_##name: return finish_rows(ACTIVATION_##name, target, source, row, rows, cols, *epilogue);
    switch (epilogue->activation) {
        CASE(NONE) CASE(RELU) CASE(GELU) CASE(GELU_TANH) CASE(SILU) CASE(TANH) CASE(SIGMOID)
    }
}

/* Magnitudes order as their bits do, with NaN on top. */
static float largest_magnitude(const float *x, ptrdiff_t n)
{
    typedef int32_t bits __attribute__((may_alias));
    int32_t largest = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        const int32_t size = ((const bits *)x)[i] & 0x7fffffff;
        largest = size > largest ? size : largest;
    }
    return (union { int32_t bits; float value; }){largest}.value;
}

/* Dividing, not multiplying by 1 / scale, which overflows for tiny rows. */
INLINE int32_t level_of(float x, float scale)
{
    const int32_t level = (union { float value; int32_t bits; }){x / scale + ROUNDER}.bits - 0x4b400000;
    return level > 127 ? 127 : level < -127 ? -127 : level;
}

static float quantize(void *restrict target, Kind kind, const float *restrict x, ptrdiff_t n)
{
    const float scale = largest_magnitude(x, n) / 127;
    if (!isfinite(scale) || scale == 0) {
        memset(target, 0, n * size_of(kind));
        return scale == 0 ? 0 : NAN;
    }
    if (kind == KIND_I8)
        for (ptrdiff_t i = 0; i < n; i++) ((int8_t *)target)[i] = level_of(x[i], scale);
    else
        for (ptrdiff_t i = 0; i < n; i++) ((int16_t *)target)[i] = level_of(x[i], scale);
    return scale;
}

/* Float32 sums run over this many items at most; the runs are added as doubles. */
enum { RUN = 1024 };

static void softmax(float *target, const float *x, ptrdiff_t n)
{
    floats tops = ALL(-INFINITY);
    FOR_VECTORS(n, tops = at_least(tops, load(x + at, lanes, -INFINITY)))
    float top = -INFINITY;
    UNROLL for (int i = 0; i < FLOAT_LANES; i++) top = tops[i] > top ? tops[i] : top;
    double total = 0;
    for (ptrdiff_t start = 0; start < n; start += RUN) {
        floats sums = {0};
        FOR_VECTORS(least(RUN, n - start),
            const floats e = exp_of_negative(load(x + start + at, lanes, -INFINITY) - top);
            sums += e;
            WRITE(target + start, e))
        total += lane_sum(sums);
    }
    const float share = 1 / total;
    FOR_VECTORS(n, WRITE(target, READ(target) * share))
}

static void layer_norm(float *target, const float *x, const float *weight, const float *bias, float eps,
                       ptrdiff_t n)
{
    /* The second pass corrects the mean, so a large common offset costs no accuracy. */
    float centre = 0;
    double offset = 0, variance = 0;
    UNROLL for (int pass = 0; pass < 2; pass++) {
        centre += offset;
        offset = variance = 0;
        for (ptrdiff_t start = 0; start < n; start += RUN) {
            floats sums = {0}, squares = {0};
            FOR_VECTORS(least(RUN, n - start),
                const floats d = load(x + start + at, lanes, centre) - centre;
                sums += d;
                if (pass) squares += d * d)
            offset += lane_sum(sums);
            variance += lane_sum(squares);
        }
        offset /= n;
    }
    variance = variance / n - offset * offset;
    const float shift = offset, scale = 1 / sqrt((variance < 0 ? 0 : variance) + eps);
    FOR_VECTORS(n,
        floats y = (READ(x) - centre - shift) * scale;
        if (weight) y *= READ(weight);
        if (bias) y += READ(bias);
        WRITE(target, y))
}

INSTALL(layers)
{
    table->finish = finish;
    table->largest_magnitude = largest_magnitude;
    table->quantize = quantize;
    table->softmax = softmax;
    table->layer_norm = layer_norm;
}
