// Searches and the steps of sorting and selection, as plain loops that the compiler vectorises.
//
// A flag or a count is an integer as wide as the items, so that it fills the same lanes.
#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

template <class T> static int is_sorted(const void *items, ptrdiff_t n)
{
    const T *x = static_cast<const T *>(items);
    IntegerLike<T> is_out_of_order = is_nan(x[0]);
    for (ptrdiff_t i = 1; i < n; i++) {
        is_out_of_order |= !(x[i - 1] <= x[i]);
    }
    return !is_out_of_order;
}

template <class T> static int has_nan(const void *items, ptrdiff_t n)
{
    const T *x = static_cast<const T *>(items);
    IntegerLike<T> found = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        found |= -IntegerLike<T>(is_nan(x[i]));
    }
    return found != 0;
}

template <class T> static void exchange(char *strips, const int32_t *pair, ptrdiff_t count)
{
    for (; count; count--, pair += 2) {
        T *low = reinterpret_cast<T *>(strips + pair[0] * STRIP_BYTES);
        T *high = reinterpret_cast<T *>(strips + pair[1] * STRIP_BYTES);
#pragma omp simd
        for (size_t i = 0; i < STRIP_BYTES / sizeof(T); i++) {
            const T a = low[i];
            const T b = high[i];
            low[i] = b < a ? b : a;
            high[i] = a < b ? b : a;
        }
    }
}

template <class T> static int trend(const void *items, ptrdiff_t n)
{
    constexpr int BLOCK = 128; // most data shows both directions in its first block
    const T *x = static_cast<const T *>(items);
    IntegerLike<T> rises = 0;
    IntegerLike<T> falls = 0;
    for (ptrdiff_t start = 1; start < n && !(rises && falls); start += BLOCK) {
        const ptrdiff_t stop = least(start + BLOCK, n);
        for (ptrdiff_t i = start; i < stop; i++) {
            rises |= -IntegerLike<T>(x[i] > x[i - 1]);
            falls |= -IntegerLike<T>(x[i] < x[i - 1]);
        }
    }
    return (rises & RISES) | (falls & FALLS);
}

template <class T> static void extremes(void *ends, const void *items, ptrdiff_t n)
{
    constexpr int WIDTH = 4 * VECTOR_BYTES / sizeof(T); // four vectors hide a comparison's latency
    const T *x = static_cast<const T *>(items);
    T lows[WIDTH];
    T highs[WIDTH];
    for (int j = 0; j < WIDTH; j++) {
        lows[j] = x[0];
        highs[j] = x[0];
    }
    for (ptrdiff_t start = 0; start < n; start += WIDTH) {
        const int count = least(n - start, WIDTH);
#pragma omp simd
        for (int j = 0; j < count; j++) {
            const T item = x[start + j];
            const T low = lows[j];
            const T high = highs[j];
            lows[j] = item < low ? item : low;
            highs[j] = item > high ? item : high;
        }
    }
    T lowest = x[0];
    T highest = x[0];
    for (int j = 0; j < WIDTH; j++) {
        lowest = lows[j] < lowest ? lows[j] : lowest;
        highest = highs[j] > highest ? highs[j] : highest;
    }
    static_cast<T *>(ends)[0] = lowest;
    static_cast<T *>(ends)[1] = highest;
}

template <class T>
static void mark_between(char *__restrict marks, Tally *tally, const void *items, ptrdiff_t n,
                         const void *low_end, const void *high_end)
{
    const T *__restrict x = static_cast<const T *>(items);
    const T low = *static_cast<const T *>(low_end);
    const T high = *static_cast<const T *>(high_end);
    IntegerLike<T> below_low = 0;
    IntegerLike<T> up_to_low = 0;
    IntegerLike<T> below_high = 0;
    IntegerLike<T> up_to_high = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        below_low += x[i] < low;
        up_to_low += x[i] <= low;
        below_high += x[i] < high;
        up_to_high += x[i] <= high;
    }
    for (ptrdiff_t i = 0; i < n; i++) {
        marks[i] = (x[i] > low) & (x[i] < high);
    }
    tally->below_low += below_low;
    tally->up_to_low += up_to_low;
    tally->below_high += below_high;
    tally->up_to_high += up_to_high;
}

// Counts the table's items that come before each key, of which the first `low` do and at most
// `size` more. The keys descend together, so that their loads overlap. NaN comes after everything.
//
// Matches numpy/_core/src/npysort/binsearch.cpp:binsearch
template <class T, bool IS_RIGHT>
INLINE void bisect(int64_t *__restrict places, const T *keys, ptrdiff_t n, const T *table,
                   ptrdiff_t low, ptrdiff_t size)
{
    for (ptrdiff_t i = 0; i < n; i++) {
        places[i] = low;
    }
    while (size) {
        const int64_t half = size - size / 2;
        for (ptrdiff_t i = 0; i < n; i++) {
            const T item = table[places[i] + half - 1];
            const int64_t passes = IS_RIGHT ? !(keys[i] < item) : !(keys[i] <= item);
            places[i] += half & -passes;
        }
        size -= half;
    }
}

template <class T>
static void search(int64_t *places, const void *given_keys, ptrdiff_t n, const void *given_table,
                   ptrdiff_t length, int is_right)
{
    const T *keys = static_cast<const T *>(given_keys);
    const T *table = static_cast<const T *>(given_table);
    T lowest = keys[0];
    T highest = keys[0];
    IntegerLike<T> has_nan = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : has_nan)
    for (ptrdiff_t i = 0; i < n; i++) {
        const T key = keys[i];
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
        has_nan |= is_nan(key);
    }

    // Keys that lie close together need only a part of the table.
    int64_t range[2] = {0, length};
    if (!has_nan && n > 2) {
        const T ends[2] = {lowest, highest};
        search<T>(range, ends, 2, table, length, is_right);
    }
    if (is_right) {
        bisect<T, true>(places, keys, n, table, range[0], range[1] - range[0]);
    } else {
        bisect<T, false>(places, keys, n, table, range[0], range[1] - range[0]);
    }
}

template <class T> static void install_comparisons(OrderKernels &kernels)
{
    kernels.is_sorted = is_sorted<T>;
    kernels.has_nan = has_nan<T>;
    kernels.search = search<T>;
    kernels.exchange = exchange<T>;
    kernels.trend = trend<T>;
    kernels.extremes = extremes<T>;
    kernels.mark_between = mark_between<T>;
}

void install_order_comparisons(Kernels &table)
{
    install_comparisons<int32_t>(table.order[KIND_I32]);
    install_comparisons<int64_t>(table.order[KIND_I64]);
    install_comparisons<float>(table.order[KIND_F32]);
    install_comparisons<double>(table.order[KIND_F64]);
}

} // namespace LEVEL
