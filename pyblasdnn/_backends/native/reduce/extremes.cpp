// Minima and maxima along an axis, as plain loops that the compiler vectorises.
//
// Matches numpy/_core/src/umath/reduction.c:PyUFunc_ReduceWrapper
#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

template <class T, Reducer REDUCER> struct Extreme {
    static constexpr bool IS_REAL = std::is_floating_point_v<T>;

    // Nonzero once an item was met that puts the result in doubt.
    using Doubt = BitsOf<T>;

    // How many items of a row are held side by side. Several vectors hide a pick's latency.
    static constexpr int SHORT_WIDTH = 64 / sizeof(T);
    static constexpr int LONG_WIDTH = 4 * VECTOR_BYTES / sizeof(T);

    static constexpr int ROWS_PER_SWEEP = 4;

    // A NaN wins, as in NumPy. The comparison is written so that compilers use one instruction.
    INLINE T pick(T x, T best)
    {
        T picked;
        if constexpr (REDUCER == MAXIMUM) {
            picked = x > best ? x : best;
        } else {
            picked = x < best ? x : best;
        }
        return is_nan(x) ? x : picked;
    }

    // Which of 0.0 and -0.0 NumPy picks, or of two NaNs, depends on its order of comparisons.
    INLINE Doubt doubt_about(T x)
    {
        if constexpr (IS_REAL) {
            const Doubt bits = bit_cast<Doubt>(x);
            const bool is_unusual_nan = is_nan(x) & (bits != bit_cast<Doubt>(T(NAN)));
            const bool is_negative_zero = bits == bit_cast<Doubt>(T(-0.0));
            return -Doubt(is_unusual_nan | is_negative_zero);
        } else {
            return 0;
        }
    }

    // Takes ROWS rows into the target, or starts it from them.
    template <int ROWS, bool HAS_VALUES>
    SPECIALIZED Doubt take_rows(T *__restrict to, const char *from, ptrdiff_t step, ptrdiff_t cols)
    {
        Doubt doubt = 0;
        for (ptrdiff_t j = 0; j < cols; j++) {
            T best = HAS_VALUES ? to[j] : reinterpret_cast<const T *>(from)[j];
            UNROLL
            for (int r = 0; r < ROWS; r++) {
                const T x = reinterpret_cast<const T *>(from + r * step)[j];
                doubt |= doubt_about(x);
                best = pick(x, best);
            }
            to[j] = best;
        }
        return doubt;
    }

    static int down_columns(char *target, ptrdiff_t target_step, int has_values,
                            const Matrix *source, ptrdiff_t count, ptrdiff_t rows, ptrdiff_t cols)
    {
        const ptrdiff_t step = source->row_stride;
        Doubt doubt = 0;
        for (ptrdiff_t i = 0; i < count; i++) {
            const char *from = address_of(*source, i, 0, 0);
            T *to = reinterpret_cast<T *>(target + i * target_step);
            ptrdiff_t top = 0;
            if (!has_values && rows % ROWS_PER_SWEEP >= 2) {
                doubt |= take_rows<2, false>(to, from, step, cols);
                top = 2;
            } else if (!has_values) {
                memcpy(to, from, cols * sizeof(T));
            }
            for (; top + ROWS_PER_SWEEP <= rows; top += ROWS_PER_SWEEP) {
                doubt |= take_rows<ROWS_PER_SWEEP, true>(to, from + top * step, step, cols);
            }
            for (; top < rows; top++) {
                doubt |= take_rows<1, true>(to, from + top * step, 0, cols);
            }
        }
        return doubt != 0;
    }

    // The extreme of a row of at least WIDTH items. There is a doubt for each of those places.
    template <int WIDTH>
    SPECIALIZED T along_row(const T *x, ptrdiff_t cols, Doubt *__restrict doubts)
    {
        T held[WIDTH];
        memcpy(held, x, sizeof held);
        for (ptrdiff_t j = 0; j < cols; j += WIDTH) {
            // The last step moves back, since to meet an item twice changes nothing.
            const T *next = x + least(j, cols - WIDTH);
#pragma omp simd
            for (int v = 0; v < WIDTH; v++) {
                doubts[v] |= doubt_about(next[v]);
                held[v] = pick(next[v], held[v]);
            }
        }
        UNROLL
        for (int half = WIDTH / 2; half; half /= 2) {
#pragma omp simd
            for (int v = 0; v < half; v++) {
                held[v] = pick(held[v + half], held[v]);
            }
        }
        return held[0];
    }

    static int along_rows(char *target, ptrdiff_t target_step, const char *source,
                          ptrdiff_t source_step, ptrdiff_t rows, ptrdiff_t cols)
    {
        Doubt doubts[LONG_WIDTH] = {};
        Doubt doubt = 0;
        for (; rows; rows--, target += target_step, source += source_step) {
            const T *x = reinterpret_cast<const T *>(source);
            T best = x[0];
            if (!IS_REAL || cols < SHORT_WIDTH) {
                // Compilers vectorise this loop by themselves, but only for integers.
                for (ptrdiff_t j = 0; j < cols; j++) {
                    doubt |= doubt_about(x[j]);
                    best = pick(x[j], best);
                }
            } else if (cols < 4 * LONG_WIDTH) {
                best = along_row<SHORT_WIDTH>(x, cols, doubts);
            } else {
                best = along_row<LONG_WIDTH>(x, cols, doubts);
            }
            *reinterpret_cast<T *>(target) = best;
        }
        for (const Doubt each : doubts) {
            doubt |= each;
        }
        return doubt != 0;
    }
};

template <class T> static void install_extremes(Kernels &table, Kind kind)
{
    using Minimum = Extreme<T, MINIMUM>;
    using Maximum = Extreme<T, MAXIMUM>;
    table.reduce[MINIMUM][kind] = {Minimum::along_rows, Minimum::down_columns};
    table.reduce[MAXIMUM][kind] = {Maximum::along_rows, Maximum::down_columns};
}

void install_reduce_extremes(Kernels &table)
{
    install_extremes<int8_t>(table, KIND_I8);
    install_extremes<uint8_t>(table, KIND_U8);
    install_extremes<int16_t>(table, KIND_I16);
    install_extremes<uint16_t>(table, KIND_U16);
    install_extremes<int32_t>(table, KIND_I32);
    install_extremes<uint32_t>(table, KIND_U32);
    install_extremes<int64_t>(table, KIND_I64);
    install_extremes<uint64_t>(table, KIND_U64);
    install_extremes<float>(table, KIND_F32);
    install_extremes<double>(table, KIND_F64);
}

} // namespace LEVEL
