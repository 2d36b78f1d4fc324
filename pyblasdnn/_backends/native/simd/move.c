/* Bit-exact moves of a rectangle of items, by item size alone. Nothing need be aligned. */
#include "stores.h"

typedef uint8_t bytes VECTOR(VECTOR_BYTES);

INLINE void copy_item(const size_t size, char *to, const char *from)
{
    typedef uint8_t wide VECTOR(32);
    if (size < 32) memcpy(to, from, size);
    UNROLL for (size_t i = 0; i < size / 32; i++) ((wide *)to)[i] = ((const wide *)from)[i];
}

/* Rows of `size` to 2 * size bytes, as two moves that may overlap. */
INLINE void copy_short_rows(const size_t size, char *to, ptrdiff_t to_step, const char *from,
                            ptrdiff_t from_step, ptrdiff_t rows, size_t width)
{
    if (width == size) {
        _Pragma("GCC unroll 4")
        for (ptrdiff_t i = 0; i < rows; i++) copy_item(size, to + i * to_step, from + i * from_step);
        return;
    }
    for (ptrdiff_t i = 0; i < rows; i++, to += to_step, from += from_step) {
        copy_item(size, to, from);
        copy_item(size, to + width - size, from + width - size);
    }
}

static void copy_rows(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                      ptrdiff_t rows, ptrdiff_t width)
{
#define SHORT(size) if (width < 2 * size) return copy_short_rows(size, to, to_step, from, from_step, rows, width);
    SHORT(1) SHORT(2) SHORT(4) SHORT(8) SHORT(16) SHORT(32) SHORT(64)
    for (ptrdiff_t i = 0; i < rows; i++, to += to_step, from += from_step) {
        /* Not memcpy: on Zen its `rep movsb` is ten times slower at some distances between arrays. */
        *(bytes *)to = *(const bytes *)from;
        ptrdiff_t at = VECTOR_BYTES - (uintptr_t)to % VECTOR_BYTES;
        for (; at + 4 * VECTOR_BYTES <= width; at += 4 * VECTOR_BYTES) {
            bytes held[4];
            UNROLL for (int v = 0; v < 4; v++) held[v] = ((const bytes *)(from + at))[v];
            if (width > 2 * STORE_BYTES_AHEAD)
                UNROLL for (int v = 0; v < 4; v++) prefetch_for_store((bytes *)(to + at) + v);
            UNROLL for (int v = 0; v < 4; v++) ((bytes *)(to + at))[v] = held[v];
        }
        _Pragma("GCC unroll 1")
        for (; at < width - VECTOR_BYTES; at += VECTOR_BYTES) *(bytes *)(to + at) = *(const bytes *)(from + at);
        *(bytes *)(to + width - VECTOR_BYTES) = *(const bytes *)(from + width - VECTOR_BYTES);
    }
}

static void stream(char *to, const char *from, ptrdiff_t width)
{
    ptrdiff_t at = 0;
#ifdef __SSE2__
    at = least(width, -(uintptr_t)to % CACHE_LINE);
    memcpy(to, from, at);
    for (; at + CACHE_LINE <= width; at += CACHE_LINE)
#ifdef __AVX__
        UNROLL for (int part = 0; part < CACHE_LINE; part += 32)
            _mm256_stream_si256((__m256i *)(to + at + part), *(const __m256i_u *)(from + at + part));
#else
        UNROLL for (int part = 0; part < CACHE_LINE; part += 16)
            _mm_stream_si128((__m128i *)(to + at + part), *(const __m128i_u *)(from + at + part));
#endif
#endif
    memcpy(to + at, from + at, width - at);
}

static void fence(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* `size` divides a vector. */
INLINE bytes repeated(const char *item, ptrdiff_t size)
{
    typedef uint64_t pairs VECTOR(VECTOR_BYTES);
    uint64_t halves[2] = {0};
#define REPEAT_CASE(bytes, ones) if (size == bytes) memcpy(halves, item, bytes), halves[0] *= UINT64_C(ones);
    REPEAT_CASE(1, 0x0101010101010101) REPEAT_CASE(2, 0x0001000100010001) REPEAT_CASE(4, 0x100000001) REPEAT_CASE(8, 1)
    if (size < 16) return (bytes)(halves[0] + (pairs){0});
    pairs pattern;
    memcpy(halves, item, 16);
    UNROLL for (int i = 0; i < VECTOR_BYTES / 8; i++) pattern[i] = halves[i % 2];
    return (bytes)pattern;
}

/* The row holds at least a vector. */
static void fill_row(char *to, const char *item, ptrdiff_t size, ptrdiff_t width)
{
    const bytes pattern = repeated(item, size);
    *(bytes *)to = pattern;
    /* Aligned stores, if that keeps the pattern in phase. */
    const ptrdiff_t start = (uintptr_t)to & (size - 1) ? 0 : -(uintptr_t)to % VECTOR_BYTES;
    /* Where stores are prefetched, a second stream loses 25% on Zen 4. */
    const ptrdiff_t half = VECTOR_BYTES == CACHE_LINE ? 0 : second_stream(width - start);
    _Pragma("GCC unroll 2")
    for (char *at = to + start; at < to + start + half; at += VECTOR_BYTES)
        *(bytes *)at = pattern, *(bytes *)(at + half) = pattern;
    _Pragma("GCC unroll 4")
    for (ptrdiff_t at = start + 2 * half; at < width - VECTOR_BYTES; at += VECTOR_BYTES) {
        if (width > 2 * STORE_BYTES_AHEAD) prefetch_for_store(to + at);
        *(bytes *)(to + at) = pattern;
    }
    *(bytes *)(to + width - VECTOR_BYTES) = pattern;
}

/* Loops with a constant step, which the compiler turns into shuffles. */
#define DEFINE_GATHER(bits)                                                                                           \
    typedef uint##bits##_t gathered##bits __attribute__((aligned(1), may_alias));                                     \
    INLINE void gather_##bits(const ptrdiff_t step, gathered##bits *restrict to, const gathered##bits *restrict from, \
                              ptrdiff_t n)                                                                            \
    {                                                                                                                 \
        for (ptrdiff_t i = 0; i < n; i++) to[i] = from[i * step];                                                     \
    }
DEFINE_GATHER(8)
DEFINE_GATHER(16)
DEFINE_GATHER(32)
DEFINE_GATHER(64)

/* Rows that are reversed, or hold every second, third or fourth item. Returns 0 for any other step. */
static int gather(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_row, ptrdiff_t from_col,
                  ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t size)
{
#define STEP_CASE(bits, step)                                                                                     \
    if (size == bits / 8 && from_col == step * size) {                                                            \
        for (; rows; rows--, to += to_row, from += from_row) gather_##bits(step, (void *)to, (void *)from, cols); \
        return 1;                                                                                                 \
    }
#define STEP_CASES(bits) STEP_CASE(bits, -1) STEP_CASE(bits, 2) STEP_CASE(bits, 3) STEP_CASE(bits, 4)
    STEP_CASES(8) STEP_CASES(16) STEP_CASES(32) STEP_CASE(64, -1) STEP_CASE(64, 2)
    return 0;
}

#include "move_transpose.h"

static void move(char *to, ptrdiff_t to_row, ptrdiff_t to_col, const char *from, ptrdiff_t from_row,
                 ptrdiff_t from_col, ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t size)
{
    /* Write along the target's contiguous axis, unless items are so long that reads matter more. */
    if (rows > 1 && (cols == 1 || (to_row == size && to_col != size && (size < 32 || from_col != size))))
        return move(to, to_col, to_row, from, from_col, from_row, cols, rows, size);
    if (to_col == size) {
        const int divides_vector = size <= 16 && !(size & (size - 1));
        if (from_col == size) return copy_rows(to, to_row, from, from_row, rows, cols * size);
        if (from_col == 0 && divides_vector && VECTOR_BYTES <= cols * size && cols * size <= 2 * VECTOR_BYTES) {
            for (ptrdiff_t i = 0; i < rows; i++, to += to_row, from += from_row)
                *(bytes *)to = repeated(from, size), *(bytes *)(to + cols * size - VECTOR_BYTES) = repeated(from, size);
            return;
        }
        if (from_col == 0 && divides_vector && cols * size >= VECTOR_BYTES) {
            for (ptrdiff_t i = 0; i < rows; i++) fill_row(to + i * to_row, from + i * from_row, size, cols * size);
            return;
        }
        if (from_row == size && divides_vector && rows > 1 && transpose(to, to_row, from, from_col, rows, cols, size))
            return;
        if (cols * size >= 2 * VECTOR_BYTES && gather(to, to_row, from, from_row, from_col, rows, cols, size)) return;
    }
    if (cols >= 8 || cols >= rows || size >= 32)
        for (ptrdiff_t i = 0; i < rows; i++)
            copy_rows(to + i * to_row, to_col, from + i * from_row, from_col, cols, size);
    else
        for (ptrdiff_t j = 0; j < cols; j++)
            copy_rows(to + j * to_col, to_row, from + j * from_col, from_row, rows, size);
}

INSTALL(move)
{
    table->move = move;
    table->weave = weave;
    table->stream = stream;
    table->fence = fence;
}
