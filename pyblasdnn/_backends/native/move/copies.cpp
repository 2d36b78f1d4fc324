// Copies of a rectangle of items: runs, fills, short steps and transposes.
#include "pyblasdnn/_backends/native/move/transposes.hpp"
#include "pyblasdnn/_backends/native/simd/streams.hpp"

namespace LEVEL {

using Bytes = Vector<uint8_t>;

// ---- Contiguous rows

template <int BYTES> INLINE void copy_bytes(char *to, const char *from)
{
    if constexpr (BYTES < 32) {
        memcpy(to, from, BYTES);
    } else {
        UNROLL
        for (int at = 0; at < BYTES; at += 32) {
            store(to + at, load<Vector<uint8_t, 32>>(from + at));
        }
    }
}

// For rows of BYTES to 2 * BYTES bytes, as two moves that may overlap.
template <int BYTES>
INLINE void copy_short_rows(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                            ptrdiff_t rows, ptrdiff_t width)
{
    if (width == BYTES) {
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < rows; i++) {
            copy_bytes<BYTES>(to + i * to_step, from + i * from_step);
        }
        return;
    }
    for (ptrdiff_t i = 0; i < rows; i++, to += to_step, from += from_step) {
        copy_bytes<BYTES>(to, from);
        copy_bytes<BYTES>(to + width - BYTES, from + width - BYTES);
    }
}

// Not memcpy: on Zen, its `rep movsb` is ten times slower at some distances between arrays.
INLINE void copy_long_row(char *to, const char *from, ptrdiff_t width)
{
    constexpr int HELD = 4;
    // The first and the last vector overlap the aligned ones between them.
    store(to, load<Bytes>(from));
    ptrdiff_t at = VECTOR_BYTES - uintptr_t(to) % VECTOR_BYTES;
    for (; at + HELD * VECTOR_BYTES <= width; at += HELD * VECTOR_BYTES) {
        Bytes held[HELD];
        UNROLL
        for (int v = 0; v < HELD; v++) {
            held[v] = load<Bytes>(from + at + v * VECTOR_BYTES);
        }
        if (width > 2 * STORE_BYTES_AHEAD) {
            UNROLL
            for (int v = 0; v < HELD; v++) {
                prefetch_for_store(to + at + v * VECTOR_BYTES);
            }
        }
        UNROLL
        for (int v = 0; v < HELD; v++) {
            store(to + at + v * VECTOR_BYTES, held[v]);
        }
    }
    const ptrdiff_t last = width - VECTOR_BYTES;
#pragma GCC unroll 1
    for (; at < last; at += VECTOR_BYTES) {
        store(to + at, load<Bytes>(from + at));
    }
    store(to + last, load<Bytes>(from + last));
}

// The rows have at least BYTES bytes.
template <int BYTES>
INLINE void copy_rows_of_at_least(char *to, ptrdiff_t to_step, const char *from,
                                  ptrdiff_t from_step, ptrdiff_t rows, ptrdiff_t width)
{
    if constexpr (BYTES > 64) {
        for (ptrdiff_t i = 0; i < rows; i++, to += to_step, from += from_step) {
            copy_long_row(to, from, width);
        }
    } else if (width < 2 * BYTES) {
        copy_short_rows<BYTES>(to, to_step, from, from_step, rows, width);
    } else {
        copy_rows_of_at_least<2 * BYTES>(to, to_step, from, from_step, rows, width);
    }
}

static void copy_rows(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                      ptrdiff_t rows, ptrdiff_t width)
{
    copy_rows_of_at_least<1>(to, to_step, from, from_step, rows, width);
}

static void stream(char *to, const char *from, ptrdiff_t width)
{
    ptrdiff_t at = 0;
#ifdef __SSE2__
    at = least(width, bytes_to_alignment(to, CACHE_LINE));
    memcpy(to, from, at);
    for (; at + CACHE_LINE <= width; at += CACHE_LINE) {
#ifdef __AVX__
        UNROLL
        for (int part = 0; part < CACHE_LINE; part += 32) {
            _mm256_stream_si256((__m256i *)(to + at + part), load<__m256i>(from + at + part));
        }
#else
        UNROLL
        for (int part = 0; part < CACHE_LINE; part += 16) {
            _mm_stream_si128((__m128i *)(to + at + part), load<__m128i>(from + at + part));
        }
#endif
    }
#endif
    memcpy(to + at, from + at, width - at);
}

static void fence()
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

// ---- Fills

// A vector full of one item, whose size is 1, 2, 4, 8 or 16.
INLINE Bytes repeated(const char *item, ptrdiff_t size)
{
    using Eights = Vector<uint64_t>;
    if (size == 16) {
        const uint64_t halves[2] = {load<uint64_t>(item), load<uint64_t>(item + 8)};
        return (Bytes)vector_of<Eights>([&](int lane) INLINED { return halves[lane % 2]; });
    }
    uint64_t eight;
    if (size == 1) {
        eight = load<uint8_t>(item) * UINT64_C(0x0101010101010101);
    } else if (size == 2) {
        eight = load<uint16_t>(item) * UINT64_C(0x0001000100010001);
    } else if (size == 4) {
        eight = load<uint32_t>(item) * UINT64_C(0x0000000100000001);
    } else {
        eight = load<uint64_t>(item);
    }
    return (Bytes)splat<Eights>(eight);
}

// The row holds at least a vector.
static void fill_row(char *to, const char *item, ptrdiff_t size, ptrdiff_t width)
{
    const Bytes pattern = repeated(item, size);
    store(to, pattern);
    // Aligned stores, if that keeps the pattern in phase.
    ptrdiff_t start = 0;
    if ((uintptr_t(to) & (size - 1)) == 0) {
        start = bytes_to_alignment(to, VECTOR_BYTES);
    }
    // Where stores are prefetched, a second stream loses 25% on Zen 4.
    const ptrdiff_t half = VECTOR_BYTES == CACHE_LINE ? 0 : second_stream(width - start);
    const char *first_half_end = to + start + half;
#pragma GCC unroll 2
    for (char *at = to + start; at < first_half_end; at += VECTOR_BYTES) {
        store(at, pattern);
        store(at + half, pattern);
    }
    const ptrdiff_t last = width - VECTOR_BYTES;
#pragma GCC unroll 4
    for (ptrdiff_t at = start + 2 * half; at < last; at += VECTOR_BYTES) {
        if (width > 2 * STORE_BYTES_AHEAD) {
            prefetch_for_store(to + at);
        }
        store(to + at, pattern);
    }
    store(to + last, pattern);
}

// Fills each row of the target with one item of the source. A row holds at least a vector.
INLINE void fill_rows(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_row,
                      ptrdiff_t rows, ptrdiff_t width, ptrdiff_t size)
{
    if (width > 2 * VECTOR_BYTES) {
        for (ptrdiff_t i = 0; i < rows; i++) {
            fill_row(to + i * to_row, from + i * from_row, size, width);
        }
        return;
    }
    for (ptrdiff_t i = 0; i < rows; i++, to += to_row, from += from_row) {
        const Bytes pattern = repeated(from, size);
        store(to, pattern);
        store(to + width - VECTOR_BYTES, pattern);
    }
}

// ---- Short steps

// Rows of a target that are contiguous, and of a source that are not.
struct SteppedRows {
    char *to;
    ptrdiff_t to_row;
    const char *from;
    ptrdiff_t from_row, from_col;
    ptrdiff_t rows, cols;
};

// A loop with a constant step, which the compiler turns into shuffles.
template <class T, int STEP>
INLINE void copy_stepped_row(char *__restrict to, const char *__restrict from, ptrdiff_t n)
{
    for (ptrdiff_t i = 0; i < n; i++) {
        store(to + i * SIZE<T>, load<T>(from + i * STEP * SIZE<T>));
    }
}

// Copies the rows if the source's step, in items, is one of these. Returns whether it did.
template <class T, int STEP, int... OTHER_STEPS> static bool copy_with_steps(const SteppedRows copy)
{
    if (copy.from_col == STEP * SIZE<T>) {
        for (ptrdiff_t i = 0; i < copy.rows; i++) {
            copy_stepped_row<T, STEP>(copy.to + i * copy.to_row, copy.from + i * copy.from_row,
                                      copy.cols);
        }
        return true;
    }
    if constexpr (sizeof...(OTHER_STEPS) > 0) {
        return copy_with_steps<T, OTHER_STEPS...>(copy);
    }
    return false;
}

// Copies rows that are reversed, or hold every second, third or fourth item. Returns whether it
// did.
static bool copy_stepped_rows(const SteppedRows &copy, ptrdiff_t size)
{
    switch (size) {
    case 1:
        return copy_with_steps<uint8_t, -1, 2, 3, 4>(copy);
    case 2:
        return copy_with_steps<uint16_t, -1, 2, 3, 4>(copy);
    case 4:
        return copy_with_steps<uint32_t, -1, 2, 3, 4>(copy);
    case 8:
        return copy_with_steps<uint64_t, -1, 2>(copy);
    default:
        return false;
    }
}

// ---- Any rectangle

static void copy_rectangle(char *to, ptrdiff_t to_row, ptrdiff_t to_col, const char *from,
                           ptrdiff_t from_row, ptrdiff_t from_col, ptrdiff_t rows, ptrdiff_t cols,
                           ptrdiff_t size)
{
    // Write along the target's contiguous axis, unless items are so long that reads matter more.
    const bool target_runs_down = to_row == size && to_col != size;
    const bool follows_source = size >= 32 && from_col == size;
    if (rows > 1 && (cols == 1 || (target_runs_down && !follows_source))) {
        return copy_rectangle(to, to_col, to_row, from, from_col, from_row, cols, rows, size);
    }

    if (to_col == size) {
        const ptrdiff_t width = cols * size;
        const bool divides_vector = size <= 16 && !(size & (size - 1));
        if (from_col == size) {
            return copy_rows(to, to_row, from, from_row, rows, width);
        }
        if (from_col == 0 && divides_vector && width >= VECTOR_BYTES) {
            return fill_rows(to, to_row, from, from_row, rows, width, size);
        }
        const bool is_transposed = from_row == size && divides_vector && rows > 1;
        if (is_transposed && transpose(to, to_row, from, from_col, rows, cols, size)) {
            return;
        }
        const SteppedRows stepped = {to, to_row, from, from_row, from_col, rows, cols};
        if (width >= 2 * VECTOR_BYTES && copy_stepped_rows(stepped, size)) {
            return;
        }
    }

    // An item at a time, with each item as a "row" of copy_rows. The inner loop should be long.
    if (cols >= 8 || cols >= rows || size >= 32) {
        for (ptrdiff_t i = 0; i < rows; i++) {
            copy_rows(to + i * to_row, to_col, from + i * from_row, from_col, cols, size);
        }
    } else {
        for (ptrdiff_t j = 0; j < cols; j++) {
            copy_rows(to + j * to_col, to_row, from + j * from_col, from_row, rows, size);
        }
    }
}

void install_move_copies(Kernels &table)
{
    table.move.rectangle = copy_rectangle;
    table.move.interleave = interleave;
    table.move.stream = stream;
    table.move.fence = fence;
}

} // namespace LEVEL
