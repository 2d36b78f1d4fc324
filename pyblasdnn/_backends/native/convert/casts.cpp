// Casts of contiguous runs. Most are plain loops, which the compiler vectorises.
//
// Matches numpy/_core/src/multiarray/lowlevel_strided_loops.c.src:PyArray_GetStridedNumericCastFn
#include "pyblasdnn/_backends/native/simd/halves.hpp"

namespace LEVEL {

// NumPy's bool: a byte, which is true unless it is 0.
enum class Bool : uint8_t {};

template <class To, class From> INLINE To cast_item(From x)
{
    if constexpr (std::is_same_v<From, Bool>) {
        // A minimum widens faster than a mask.
        const uint8_t byte = uint8_t(x);
        return To(uint8_t(byte > 1 ? 1 : byte));
    } else if constexpr (std::is_same_v<To, Bool>) {
        return To(x != 0);
    } else if constexpr (std::is_same_v<To, BFloat16>) {
        return to_bfloat16(x);
    } else if constexpr (std::is_floating_point_v<From> && sizeof(To) < 4) {
        // As on x86, whose narrowest conversion is to 32 bits.
        return To(int32_t(x));
    } else {
        return To(widen(x));
    }
}

#if defined __AVX2__ && !defined __AVX512DQ__
// AVX2 converts only 32-bit integers. Both halves are exact, so their sum rounds once.
template <> inline INLINED double cast_item<double>(int64_t x)
{
    return int32_t(x >> 32) * 0x1p32 + uint32_t(x);
}
#endif

template <class From, class To>
static void cast(void *__restrict target, const void *__restrict source, ptrdiff_t n)
{
    const From *from = static_cast<const From *>(source);
    To *to = static_cast<To *>(target);
    for (ptrdiff_t i = 0; i < n; i++) {
        to[i] = cast_item<To>(from[i]);
    }
}

template <class From, class Part>
static void cast_to_complex(void *__restrict target, const void *__restrict source, ptrdiff_t n)
{
    const From *from = static_cast<const From *>(source);
    Part *parts = static_cast<Part *>(target);
    for (ptrdiff_t i = 0; i < n; i++) {
        parts[2 * i] = from[i];
        parts[2 * i + 1] = 0;
    }
}

template <class From, class To>
static void cast_complex(void *target, const void *source, ptrdiff_t n)
{
    cast<From, To>(target, source, 2 * n);
}

static void float16_to_float32(void *target, const void *source, ptrdiff_t n)
{
    const Float16 *from = static_cast<const Float16 *>(source);
    float *to = static_cast<float *>(target);
    ptrdiff_t i = 0;
    for (; i + LANES<float> <= n; i += LANES<float>) {
        store(to + i, load_widened(from + i));
    }
    for (; i < n; i++) {
        to[i] = widen(from[i]);
    }
}

static void float32_to_float16(void *target, const void *source, ptrdiff_t n)
{
    const float *from = static_cast<const float *>(source);
    Float16 *to = static_cast<Float16 *>(target);
    ptrdiff_t i = 0;
    for (; i + LANES<float> <= n; i += LANES<float>) {
        store_narrowed(to + i, load<Floats>(from + i));
    }
    for (; i < n; i++) {
        to[i] = to_float16(from[i]);
    }
}

static void round_to_bfloat16(void *__restrict target, const void *__restrict source, ptrdiff_t n)
{
    const float *from = static_cast<const float *>(source);
    float *to = static_cast<float *>(target);
    for (ptrdiff_t i = 0; i < n; i++) {
        to[i] = widen(to_bfloat16(from[i]));
    }
}

// Fills the table's row for a source that is bool, an integer, float or double.
template <class From> static void install_casts_from(Convert *to)
{
    to[KIND_BOOL] = cast<From, Bool>;
    to[KIND_F32] = cast<From, float>;
    to[KIND_F64] = cast<From, double>;
    // A signed target takes the same bits as an unsigned one.
    to[KIND_I8] = to[KIND_U8] = cast<From, uint8_t>;
    to[KIND_I16] = to[KIND_U16] = cast<From, uint16_t>;
    if constexpr (std::is_floating_point_v<From>) {
        // Not so for floats beyond the signed range, so wide unsigned targets are left to NumPy.
        to[KIND_I32] = cast<From, int32_t>;
        to[KIND_I64] = cast<From, int64_t>;
        to[KIND_C64] = cast_to_complex<From, float>;
        to[KIND_C128] = cast_to_complex<From, double>;
    } else {
        to[KIND_I32] = to[KIND_U32] = cast<From, uint32_t>;
        to[KIND_I64] = to[KIND_U64] = cast<From, uint64_t>;
    }
}

void install_convert_casts(Kernels &table)
{
    auto *from = table.convert.cast;
    install_casts_from<Bool>(from[KIND_BOOL]);
    install_casts_from<int8_t>(from[KIND_I8]);
    install_casts_from<uint8_t>(from[KIND_U8]);
    install_casts_from<int16_t>(from[KIND_I16]);
    install_casts_from<uint16_t>(from[KIND_U16]);
    install_casts_from<int32_t>(from[KIND_I32]);
    install_casts_from<uint32_t>(from[KIND_U32]);
    install_casts_from<int64_t>(from[KIND_I64]);
    install_casts_from<uint64_t>(from[KIND_U64]);
    install_casts_from<float>(from[KIND_F32]);
    install_casts_from<double>(from[KIND_F64]);
    from[KIND_F16][KIND_F32] = float16_to_float32;
    from[KIND_F16][KIND_F64] = cast<Float16, double>;
    from[KIND_BF16][KIND_F32] = cast<BFloat16, float>;
    from[KIND_BF16][KIND_F64] = cast<BFloat16, double>;
    from[KIND_F32][KIND_F16] = float32_to_float16;
    from[KIND_F32][KIND_BF16] = cast<float, BFloat16>;
    from[KIND_C64][KIND_C128] = cast_complex<float, double>;
    from[KIND_C128][KIND_C64] = cast_complex<double, float>;
    table.convert.round_to_bfloat16 = round_to_bfloat16;
}

} // namespace LEVEL
