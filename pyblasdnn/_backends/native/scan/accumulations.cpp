// Running sums, products and extremes down the columns of a matrix, and the places of extremes.
#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

// The running value after one more item. Integers wrap, and a NaN wins over any extreme.
//
// Matches numpy/_core/src/umath/ufunc_object.c:PyUFunc_Accumulate
template <Running RUNNING, class T> INLINE T next_value(T last, T x)
{
    using Wrapping = std::conditional_t<std::is_integral_v<T>, BitsOf<T>, T>;
    if constexpr (RUNNING == RUNNING_SUM) {
        return Wrapping(last) + Wrapping(x);
    } else if constexpr (RUNNING == RUNNING_PRODUCT) {
        return Wrapping(last) * Wrapping(x);
    } else {
        const bool overtakes = RUNNING == RUNNING_LEAST ? x < last : x > last;
        const T picked = overtakes ? x : last;
        return is_nan(x) ? x : picked;
    }
}

// Goes down CHAINS columns at once, which hide each other's latency. Those beyond the last column
// repeat it.
template <class T, Running RUNNING, int CHAINS>
static void accumulate_in_chains(const Matrix to, const Matrix from, ptrdiff_t rows, ptrdiff_t cols)
{
    for (ptrdiff_t left = 0; left < cols; left += CHAINS) {
        ptrdiff_t col[CHAINS];
        T last[CHAINS];
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            col[c] = least(left + c, cols - 1);
            last[c] = *address_of<T>(from, 0, 0, col[c]);
            *address_of<T>(to, 0, 0, col[c]) = last[c];
        }
#pragma GCC unroll 2
        for (ptrdiff_t i = 1; i < rows; i++) {
            // All are read first, since in place a repeated column would meet its own result.
            UNROLL
            for (int c = 0; c < CHAINS; c++) {
                last[c] = next_value<RUNNING>(last[c], *address_of<T>(from, 0, i, col[c]));
            }
            UNROLL
            for (int c = 0; c < CHAINS; c++) {
                *address_of<T>(to, 0, i, col[c]) = last[c];
            }
        }
    }
}

template <class T, Running RUNNING>
static void accumulate_as(const Matrix to, const Matrix from, ptrdiff_t rows, ptrdiff_t cols)
{
    if (cols == 1) {
        return accumulate_in_chains<T, RUNNING, 1>(to, from, rows, cols);
    }
    if (to.col_stride != SIZE<T> || from.col_stride != SIZE<T> || cols <= 8) {
        return accumulate_in_chains<T, RUNNING, 4>(to, from, rows, cols);
    }
    memmove(to.data, from.data, cols * sizeof(T));
    for (ptrdiff_t i = 1; i < rows; i++) {
        const T *above = address_of<T>(to, 0, i - 1, 0);
        const T *x = address_of<T>(from, 0, i, 0);
        T *y = address_of<T>(to, 0, i, 0);
#pragma omp simd
        for (ptrdiff_t j = 0; j < cols; j++) {
            y[j] = next_value<RUNNING>(above[j], x[j]);
        }
    }
}

template <class T>
static void accumulate(Matrix to, Matrix from, ptrdiff_t rows, ptrdiff_t cols, Running running)
{
    switch (running) {
    case RUNNING_SUM:
        return accumulate_as<T, RUNNING_SUM>(to, from, rows, cols);
    case RUNNING_PRODUCT:
        return accumulate_as<T, RUNNING_PRODUCT>(to, from, rows, cols);
    case RUNNING_LEAST:
        return accumulate_as<T, RUNNING_LEAST>(to, from, rows, cols);
    case RUNNING_GREATEST:
        return accumulate_as<T, RUNNING_GREATEST>(to, from, rows, cols);
    }
}

// An item overtakes the best so far if it is more extreme or NaN, unless that is NaN already.
//
// Matches numpy/_core/src/multiarray/calculation.c:_PyArray_ArgMinMaxCommon
template <class T, bool IS_LEAST>
INLINE void track_row(T *__restrict best, IntegerLike<T> *__restrict places, const T *__restrict x,
                      IntegerLike<T> row, ptrdiff_t cols)
{
    for (ptrdiff_t j = 0; j < cols; j++) {
        const T item = x[j];
        const T leader = best[j];
        const bool stays_behind = IS_LEAST ? item >= leader : item <= leader;
        const IntegerLike<T> overtakes = !stays_behind & !is_nan(leader);
        const IntegerLike<T> place = places[j];
        best[j] = overtakes ? item : leader;
        places[j] = place ^ ((place ^ row) & -overtakes);
    }
}

template <class T>
static void track_extremes(void *given_best, void *given_places, Matrix from, ptrdiff_t top,
                           ptrdiff_t rows, ptrdiff_t cols, int is_least)
{
    T *best = static_cast<T *>(given_best);
    IntegerLike<T> *places = static_cast<IntegerLike<T> *>(given_places);
    ptrdiff_t i = 0;
    if (top == 0) {
        memcpy(best, from.data, cols * sizeof *best);
        memset(places, 0, cols * sizeof *places);
        i = 1;
    }
    for (; i < rows; i++) {
        const T *x = address_of<T>(from, 0, i, 0);
        if (is_least) {
            track_row<T, true>(best, places, x, top + i, cols);
        } else {
            track_row<T, false>(best, places, x, top + i, cols);
        }
    }
}

void install_scan_accumulations(Kernels &table)
{
    table.scan[KIND_I32] = {accumulate<int32_t>, track_extremes<int32_t>};
    table.scan[KIND_I64] = {accumulate<int64_t>, track_extremes<int64_t>};
    table.scan[KIND_F32] = {accumulate<float>, track_extremes<float>};
    table.scan[KIND_F64] = {accumulate<double>, track_extremes<double>};
}

} // namespace LEVEL
