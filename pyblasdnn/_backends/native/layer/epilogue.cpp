// What a layer does before and after its product, in float32.
#include "pyblasdnn/_backends/native/layer/activations.hpp"

namespace LEVEL {

template <Activation ACTIVATION> INLINE Floats activate(Floats x)
{
    switch (ACTIVATION) {
    case ACTIVATION_RELU:
        return positive_part(x);
    case ACTIVATION_GELU:
        return gelu(x);
    case ACTIVATION_GELU_TANH:
        return gelu_tanh(x);
    case ACTIVATION_SILU:
        return gated(x, x);
    case ACTIVATION_TANH:
        return hyperbolic_tangent(x);
    case ACTIVATION_SIGMOID:
        return sigmoid(x);
    default:
        return x;
    }
}

// The epilogue is a copy, which no store can change.
template <Activation ACTIVATION>
static void finish_rows(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols,
                        const Epilogue epilogue)
{
    using Integers = Vector<int32_t>;
    for (ptrdiff_t i = 0; i < rows; i++) {
        const float row_scale = epilogue.row_scales ? epilogue.row_scales[i] : 1;
        const char *from = address_of(source, 0, i, 0);
        float *to = address_of<float>(target, 0, i, 0);
        for_each_vector(LANES<float>, cols, [&](ptrdiff_t at, int count) INLINED {
            const auto read = [&](const void *row) INLINED {
                return load_lanes<Floats>(static_cast<const float *>(row) + at, count);
            };
            Floats y = read(from);
            if (epilogue.col_scales) {
                if (epilogue.from_int32) {
                    const Integers sums = (Integers)y - (Integers)read(epilogue.col_offsets);
                    y = __builtin_convertvector(sums, Floats);
                }
                y = y * read(epilogue.col_scales) * row_scale;
            }
            if (epilogue.bias) {
                y += read(epilogue.bias);
            }
            if (epilogue.shortcut) {
                y += read(epilogue.shortcut + i * epilogue.shortcut_row);
            }
            y = activate<ACTIVATION>(y);
            if (epilogue.residual) {
                y += read(epilogue.residual + i * epilogue.residual_row);
            }
            store_lanes(to + at, count, y);
        });
    }
}

static void finish(Matrix target, Matrix source, ptrdiff_t rows, ptrdiff_t cols,
                   const Epilogue *epilogue)
{
    // In the order of Activation.
    static constexpr void (*FORMS[])(Matrix, Matrix, ptrdiff_t, ptrdiff_t, Epilogue) = {
        finish_rows<ACTIVATION_NONE>,    finish_rows<ACTIVATION_RELU>,
        finish_rows<ACTIVATION_GELU>,    finish_rows<ACTIVATION_GELU_TANH>,
        finish_rows<ACTIVATION_SILU>,    finish_rows<ACTIVATION_TANH>,
        finish_rows<ACTIVATION_SIGMOID>,
    };
    FORMS[epilogue->activation](target, source, rows, cols, *epilogue);
}

// Magnitudes order as their bits do, with NaN on top.
static float largest_magnitude(const float *x, ptrdiff_t n)
{
    int32_t largest = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        const int32_t size = load<int32_t>(x + i) & INT32_MAX;
        largest = size > largest ? size : largest;
    }
    return bit_cast<float>(largest);
}

// The nearest level from -127 to 127. It divides, since 1 / scale overflows for tiny rows.
INLINE int32_t level_of(float x, float scale)
{
    const float rounded = x / scale + ROUNDER<float>;
    const int32_t level = bit_cast<int32_t>(rounded) - bit_cast<int32_t>(ROUNDER<float>);
    const int32_t capped = level > 127 ? 127 : level;
    return capped < -127 ? -127 : capped;
}

template <class T>
static void write_levels(T *__restrict target, const float *__restrict x, ptrdiff_t n, float scale,
                         int zero_level)
{
    for (ptrdiff_t i = 0; i < n; i++) {
        target[i] = level_of(x[i], scale) + zero_level;
    }
}

static float quantize(void *target, Kind kind, const float *x, ptrdiff_t n)
{
    const float scale = largest_magnitude(x, n) / 127;
    const int zero_level = kind == KIND_U8 ? 128 : 0;
    if (!__builtin_isfinite(scale) || scale == 0) {
        memset(target, zero_level, n * size_of(kind));
        return scale == 0 ? 0 : NAN;
    }
    if (kind == KIND_U8) {
        write_levels(static_cast<uint8_t *>(target), x, n, scale, zero_level);
    } else {
        write_levels(static_cast<int16_t *>(target), x, n, scale, zero_level);
    }
    return scale;
}

void install_layer_epilogue(Kernels &table)
{
    table.layer[KIND_F32].finish = finish;
    table.layer[KIND_F32].quantize = quantize;
}

} // namespace LEVEL
