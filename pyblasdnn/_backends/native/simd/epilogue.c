/* What a layer does before and after its product, in float32. */
#include <math.h>

#include "activations.h"

#define READ(x)                                                                                            \
    (lanes == FLOAT_LANES ? *(const floats *)((const float *)(x) + at)                                     \
                          : (floats)load_part((const float *)(x) + at, lanes * sizeof(float), (words){0}))

INLINE void finish_rows(const Activation activation, Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols,
                        const Epilogue e)
{
    for (ptrdiff_t i = 0; i < rows; i++) {
        const float row_scale = e.row_scales ? e.row_scales[i] : 1;
        float *to = (float *)(target.data + i * target.row_stride);
        FOR_VECTORS(FLOAT_LANES, cols,
            floats y = READ(source.data + i * source.row_stride);
            if (e.col_scales) {
                if (e.from_int32) y = __builtin_convertvector((ints)y - (ints)READ(e.col_offsets), floats);
                y = y * READ(e.col_scales) * row_scale;
            }
            if (e.bias) y += READ(e.bias);
            if (e.shortcut) y += READ(e.shortcut + i * e.shortcut_row);
            y = activate(activation, y);
            if (e.residual) y += READ(e.residual + i * e.residual_row);
            if (lanes == FLOAT_LANES) *(floats *)(to + at) = y;
            else store_part(to + at, lanes * sizeof(float), (words)y))
    }
}

static void finish(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols, const Epilogue *epilogue)
{
#define CASE(name) \
    case ACTIVATION_##name: return finish_rows(ACTIVATION_##name, target, source, rows, cols, *epilogue);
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
        memset(target, kind == KIND_U8 ? 128 : 0, n * size_of(kind));
        return scale == 0 ? 0 : NAN;
    }
    if (kind == KIND_U8)
        for (ptrdiff_t i = 0; i < n; i++) ((uint8_t *)target)[i] = level_of(x[i], scale) + 128;
    else
        for (ptrdiff_t i = 0; i < n; i++) ((int16_t *)target)[i] = level_of(x[i], scale);
    return scale;
}

INSTALL(epilogue)
{
    table->finish = finish;
    table->quantize = quantize;
}
