// Rows that are computed in float32 or float64, and may be stored in half precision.
#pragma once

#include "pyblasdnn/_backends/native/simd/halves.hpp"

namespace LEVEL {

// Reads fewer halves than a vector has floats. AVX2 masks only whole words, so an odd one at the
// end is read alone.
INLINE Words load_some_halves(const char *from, int count)
{
    const Words odd_counts = vector_of<Words>([](int lane) INLINED { return 2u * lane + 1; });
    const uint32_t last = value_at<uint16_t>(from + 2 * (count - 1));
    const Words pairs = load_part(from, count / 2 * 4, Words{});
    return pairs | ((Words)(odd_counts == uint32_t(count)) & last);
}

// A contiguous row that is computed as T. Its kind is T's, or for float32 a half precision.
template <class T> struct Row {
    using V = Vector<T>;

    Kind kind;
    char *data;

    INLINED bool is_half() const { return sizeof(T) == 4 && kind != KIND_F32; }

    // `count` items from `at` on. Idle lanes hold the padding.
    INLINED V read(ptrdiff_t at, int count, T padding = 0) const
    {
        if (!is_half()) {
            return load_lanes(data + at * SIZE<T>, count, splat<V>(padding));
        }
        if (count == LANES<T>) {
            return widen_halves(data + 2 * at);
        }
        const Words halves = load_some_halves(data + 2 * at, count);
        const V wide = widen_halves(&halves);
        return load_part(&wide, count * SIZE<T>, splat<V>(padding));
    }

    INLINED void write(ptrdiff_t at, int count, V value) const
    {
        if (!is_half()) {
            store_lanes(data + at * SIZE<T>, count, value);
        } else if (count == LANES<T>) {
            narrow_to_halves(data + 2 * at, value);
        } else {
            Words halves = {};
            narrow_to_halves(&halves, value);
            store_part(data + 2 * at, 2 * count, halves);
        }
    }

    INLINED V widen_halves(const void *from) const
    {
        if (kind == KIND_F16) {
            return (V)load_widened(static_cast<const Float16 *>(from));
        }
        return (V)load_widened(static_cast<const BFloat16 *>(from));
    }

    INLINED void narrow_to_halves(void *to, V value) const
    {
        if (kind == KIND_F16) {
            store_narrowed(static_cast<Float16 *>(to), (Floats)value);
        } else {
            store_narrowed(static_cast<BFloat16 *>(to), (Floats)value);
        }
    }
};

} // namespace LEVEL
