// Transposes in registers, and the interleaving of 2 to 4 channels.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// Shuffles are cheapest within 16 bytes. So a square has rows of 16 bytes, and a wider vector
// holds one row of each of two squares.
constexpr int SQUARES = VECTOR_BYTES >= 32 ? 2 : 1;
using SquareRow = Vector<uint8_t, 16 * SQUARES>;

// For a shuffle that takes items from two rows in turn, out of one HALF of each square.
template <int ITEM_BYTES, int HALF> constexpr int zipped_byte(int byte)
{
    const int square = byte / 16;
    const int item = byte % 16 / ITEM_BYTES;
    const int row = item % 2;
    const int within_square = HALF * 8 + item / 2 * ITEM_BYTES + byte % ITEM_BYTES;
    return row * sizeof(SquareRow) + square * 16 + within_square;
}

INLINE SquareRow load_square_row(const char *first_square, const char *second_square)
{
#if VECTOR_BYTES >= 32
    const __m256i first = _mm256_castsi128_si256(load<__m128i>(first_square));
    return (SquareRow)_mm256_inserti128_si256(first, load<__m128i>(second_square), 1);
#else
    return load<SquareRow>(first_square);
#endif
}

// Zipping the upper rows of a square with the lower ones, log2(side) times, transposes it.
template <int ITEM_BYTES>
SPECIALIZED void transpose_squares(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_col)
{
    constexpr int SIDE = 16 / ITEM_BYTES;
    SquareRow rows[SIDE];
    UNROLL
    for (int i = 0; i < SIDE; i++) {
        rows[i] = load_square_row(from + i * from_col, from + (i + SIDE) * from_col);
    }
    if constexpr (SIDE > 1) {
        UNROLL
        for (int stage = 1; stage < SIDE; stage *= 2) {
            SquareRow zipped[SIDE];
            UNROLL
            for (int i = 0; i < SIDE / 2; i++) {
                const SquareRow upper = rows[i];
                const SquareRow lower = rows[i + SIDE / 2];
                zipped[2 * i] = shuffle<zipped_byte<ITEM_BYTES, 0>>(upper, lower);
                zipped[2 * i + 1] = shuffle<zipped_byte<ITEM_BYTES, 1>>(upper, lower);
            }
            UNROLL
            for (int i = 0; i < SIDE; i++) {
                rows[i] = zipped[i];
            }
        }
    }
    UNROLL
    for (int i = 0; i < SIDE; i++) {
        store(to + i * to_row, rows[i]);
    }
}

// Returns false if the matrix is smaller than one step.
template <int ITEM_BYTES>
static bool transpose_by_squares(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_col,
                                 ptrdiff_t rows, ptrdiff_t cols)
{
    constexpr ptrdiff_t TALL = 16 / ITEM_BYTES;
    constexpr ptrdiff_t WIDE = TALL * SQUARES;
    if (rows < TALL || cols < WIDE) {
        return false;
    }
    // A ragged edge moves back to overlap its neighbour.
    for (ptrdiff_t next_col = 0; next_col < cols; next_col += WIDE) {
        const ptrdiff_t j = least(next_col, cols - WIDE);
        for (ptrdiff_t next_row = 0; next_row < rows; next_row += TALL) {
            const ptrdiff_t i = least(next_row, rows - TALL);
            transpose_squares<ITEM_BYTES>(to + i * to_row + j * ITEM_BYTES, to_row,
                                          from + j * from_col + i * ITEM_BYTES, from_col);
        }
    }
    return true;
}

// Plain loops with a constant count of channels, which the compiler turns into shuffles.
template <class T, int CHANNELS>
static void interleave_channels(char *interleaved, char *const *given, ptrdiff_t n, bool to_planes)
{
    char *planes[CHANNELS];
    UNROLL
    for (int c = 0; c < CHANNELS; c++) {
        planes[c] = given[c];
    }
    if (to_planes) {
#pragma omp simd
        for (ptrdiff_t i = 0; i < n; i++) {
            UNROLL
            for (int c = 0; c < CHANNELS; c++) {
                store(planes[c] + i * SIZE<T>, load<T>(interleaved + (i * CHANNELS + c) * SIZE<T>));
            }
        }
    } else {
#pragma omp simd
        for (ptrdiff_t i = 0; i < n; i++) {
            UNROLL
            for (int c = 0; c < CHANNELS; c++) {
                store(interleaved + (i * CHANNELS + c) * SIZE<T>, load<T>(planes[c] + i * SIZE<T>));
            }
        }
    }
}

template <class T>
static void interleave_items(char *interleaved, char *const *planes, int count, ptrdiff_t n,
                             bool to_planes)
{
    switch (count) {
    case 2:
        return interleave_channels<T, 2>(interleaved, planes, n, to_planes);
    case 3:
        return interleave_channels<T, 3>(interleaved, planes, n, to_planes);
    case 4:
        return interleave_channels<T, 4>(interleaved, planes, n, to_planes);
    }
}

static void interleave(char *interleaved, char *const *planes, int count, ptrdiff_t n,
                       ptrdiff_t size, int to_planes)
{
    switch (size) {
    case 1:
        return interleave_items<uint8_t>(interleaved, planes, count, n, to_planes);
    case 2:
        return interleave_items<uint16_t>(interleaved, planes, count, n, to_planes);
    case 4:
        return interleave_items<uint32_t>(interleaved, planes, count, n, to_planes);
    case 8:
        return interleave_items<uint64_t>(interleaved, planes, count, n, to_planes);
    }
}

// Rows of the target and columns of the source are contiguous. Returns false, with nothing
// written, if the matrix is too small for vectors.
static bool transpose(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_col,
                      ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t size)
{
    char *planes[4];
    if (size <= 8 && cols <= 4 && rows > 4 && to_row == cols * size) {
        for (int c = 0; c < cols; c++) {
            planes[c] = const_cast<char *>(from) + c * from_col;
        }
        interleave(to, planes, cols, rows, size, false);
        return true;
    }
    if (size <= 8 && rows <= 4 && cols > 4 && from_col == rows * size) {
        for (int c = 0; c < rows; c++) {
            planes[c] = to + c * to_row;
        }
        interleave(const_cast<char *>(from), planes, rows, cols, size, true);
        return true;
    }
    switch (size) {
    case 1:
        return transpose_by_squares<1>(to, to_row, from, from_col, rows, cols);
    case 2:
        return transpose_by_squares<2>(to, to_row, from, from_col, rows, cols);
    case 4:
        return transpose_by_squares<4>(to, to_row, from, from_col, rows, cols);
    case 8:
        return transpose_by_squares<8>(to, to_row, from, from_col, rows, cols);
    case 16:
        return transpose_by_squares<16>(to, to_row, from, from_col, rows, cols);
    default:
        return false;
    }
}

} // namespace LEVEL
