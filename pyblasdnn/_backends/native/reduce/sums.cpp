// Sums and products along an axis. Down columns, each result takes its items in order.
//
// Matches numpy/_core/src/umath/reduction.c:PyUFunc_ReduceWrapper
#include "pyblasdnn/_backends/native/reduce/pairwise.hpp"

namespace LEVEL {

constexpr int STRIP_VECTORS = 4;  // the columns that stay in registers
constexpr int ROWS_PER_SWEEP = 8; // of a wider matrix, so that its rows are read as streams

// Reduces `rows` rows of a strip of `vectors` vectors. If `is_cut`, the last of those holds only
// `last_bytes`. Returns whether a result is NaN.
template <class T, Reducer REDUCER>
SPECIALIZED bool reduce_strip(const int vectors, const bool is_cut, char *to, bool has_values,
                              const char *from, ptrdiff_t step, ptrdiff_t rows,
                              ptrdiff_t last_bytes)
{
    using V = Vector<T>;
    const V identity = splat<V>(REDUCER == TOTAL ? 0 : 1);
    const auto read = [&](const char *row, int v) INLINED {
        if (is_cut && v == vectors - 1) {
            return load_part(row + v * VECTOR_BYTES, last_bytes, identity);
        }
        return load<V>(row + v * VECTOR_BYTES);
    };

    V held[STRIP_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        held[v] = has_values ? read(to, v) : identity;
    }
    for (; rows; rows--, from += step) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            if constexpr (REDUCER == TOTAL) {
                held[v] += read(from, v);
            } else {
                held[v] *= read(from, v);
            }
        }
    }
    MaskOf<V> nans = {};
    UNROLL
    for (int v = 0; v < vectors; v++) {
        nans |= held[v] != held[v];
        if (is_cut && v == vectors - 1) {
            store_part(to + v * VECTOR_BYTES, last_bytes, held[v]);
        } else {
            store(to + v * VECTOR_BYTES, held[v]);
        }
    }
    return any_lane(nans);
}

template <class T, Reducer REDUCER>
static int reduce_columns(char *to, ptrdiff_t to_step, int has_values, const Matrix *source,
                          ptrdiff_t count, ptrdiff_t rows, ptrdiff_t cols)
{
    constexpr size_t SPAN = STRIP_VECTORS * VECTOR_BYTES;
    const size_t last_byte = cols * sizeof(T) - 1;
    const size_t last_strip = last_byte / SPAN * SPAN;
    const int last_vectors = last_byte % SPAN / VECTOR_BYTES + 1;
    const ptrdiff_t last_bytes = last_byte % VECTOR_BYTES + 1;
    const ptrdiff_t step = source->row_stride;
    const ptrdiff_t tallest = last_strip ? ROWS_PER_SWEEP : rows;
    bool has_nan = false;
    for (ptrdiff_t i = 0; i < count; i++, to += to_step) {
        for (ptrdiff_t top = 0; top < rows; top += tallest) {
            const char *from = address_of(*source, i, top, 0);
            const ptrdiff_t height = least(tallest, rows - top);
            const bool goes_on = has_values || top;
            for (size_t j = 0; j < last_strip; j += SPAN) {
                has_nan |= reduce_strip<T, REDUCER>(STRIP_VECTORS, false, to + j, goes_on, from + j,
                                                    step, height, 0);
            }
            as_constant<STRIP_VECTORS>(last_vectors, [&](int vectors) INLINED {
                has_nan |= reduce_strip<T, REDUCER>(vectors, true, to + last_strip, goes_on,
                                                    from + last_strip, step, height, last_bytes);
            });
        }
    }
    return has_nan;
}

template <class T>
static int sum_complex_columns(char *to, ptrdiff_t to_step, int has_values, const Matrix *source,
                               ptrdiff_t count, ptrdiff_t rows, ptrdiff_t cols)
{
    return reduce_columns<T, TOTAL>(to, to_step, has_values, source, count, rows, 2 * cols);
}

template <class T> static void install_real(Kernels &table, Kind kind)
{
    table.reduce[TOTAL][kind] = {Pairwise<T, 1>::sum_rows, reduce_columns<T, TOTAL>};
    // NumPy multiplies in order even along a row, so the caller turns rows into columns.
    table.reduce[PRODUCT][kind] = {nullptr, reduce_columns<T, PRODUCT>};
}

void install_reduce_sums(Kernels &table)
{
    install_real<float>(table, KIND_F32);
    install_real<double>(table, KIND_F64);
    // Unsigned arithmetic wraps, and gives signed integers the same bits.
    install_real<uint64_t>(table, KIND_I64);
    install_real<uint64_t>(table, KIND_U64);
    table.reduce[TOTAL][KIND_C64] = {Pairwise<float, 2>::sum_rows, sum_complex_columns<float>};
    table.reduce[TOTAL][KIND_C128] = {Pairwise<double, 2>::sum_rows, sum_complex_columns<double>};
}

} // namespace LEVEL
