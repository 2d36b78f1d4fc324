/* Transposes in registers, and the interleaving of 2 to 4 channels. */

/* Shuffles stay within 16-byte lanes, where they are cheapest; a wider vector holds two squares. */
#define SQUARES (VECTOR_BYTES >= 32 ? 2 : 1)
typedef uint8_t lanes VECTOR(16 * SQUARES);

/* Byte `i` of the items of two vectors taken in turn, from the low or high half of each lane. */
#define ZIP_1(i, size, high) \
    ((i) / 16 * 16 + high * 8 + (i) % 16 / (2 * size) * size + (i) % size + (i) % 16 / size % 2 * 16 * SQUARES)
#define ZIP_4(i, s, h) ZIP_1(i, s, h), ZIP_1(i + 1, s, h), ZIP_1(i + 2, s, h), ZIP_1(i + 3, s, h)
#define ZIP_16(i, s, h) ZIP_4(i, s, h), ZIP_4(i + 4, s, h), ZIP_4(i + 8, s, h), ZIP_4(i + 12, s, h)
#if SQUARES == 2
#define ZIP_ALL(s, h) ZIP_16(0, s, h), ZIP_16(16, s, h)
#else
#define ZIP_ALL(s, h) ZIP_16(0, s, h)
#endif
#ifdef __clang__
#define ZIP(a, b, size, high) __builtin_shufflevector(a, b, ZIP_ALL(size, high))
#else
#define ZIP(a, b, size, high) __builtin_shuffle(a, b, (lanes){ZIP_ALL(size, high)})
#endif
#define ZIP_BY(size, a, b, high)                                     \
    (size == 1 ? ZIP(a, b, 1, high) : size == 2 ? ZIP(a, b, 2, high) \
     : size == 4 ? ZIP(a, b, 4, high) : ZIP(a, b, 8, high))

INLINE lanes load_lanes(const char *low, const char *high)
{
#if SQUARES == 2
    return (lanes)_mm256_inserti128_si256(_mm256_castsi128_si256(*(const __m128i_u *)low), *(const __m128i_u *)high, 1);
#else
    return *(const lanes *)low;
#endif
}

INLINE void transpose_squares(const int size, char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_col)
{
    const int side = 16 / size;
    lanes held[16], zipped[16];
    UNROLL for (int i = 0; i < side; i++) held[i] = load_lanes(from + i * from_col, from + (i + side) * from_col);
    UNROLL for (int stage = 0; stage < __builtin_ctz(side); stage++) {
        UNROLL for (int i = 0; i < side / 2; i++) {
            zipped[2 * i] = ZIP_BY(size, held[i], held[i + side / 2], 0);
            zipped[2 * i + 1] = ZIP_BY(size, held[i], held[i + side / 2], 1);
        }
        UNROLL for (int i = 0; i < side; i++) held[i] = zipped[i];
    }
    UNROLL for (int i = 0; i < side; i++) *(lanes *)(to + i * to_row) = held[i];
}

/* Ragged edges move back to overlap their neighbours. */
INLINE int transpose_sized(const int size, char *to, ptrdiff_t to_row, const char *from,
                           ptrdiff_t from_col, ptrdiff_t rows, ptrdiff_t cols)
{
    const ptrdiff_t tall = 16 / size, wide = tall * SQUARES;
    if (rows < tall || cols < wide) return 0;
    for (ptrdiff_t next_col = 0; next_col < cols; next_col += wide) {
        const ptrdiff_t j = least(next_col, cols - wide);
        for (ptrdiff_t next_row = 0; next_row < rows; next_row += tall) {
            const ptrdiff_t i = least(next_row, rows - tall);
            transpose_squares(size, to + i * to_row + j * size, to_row, from + j * from_col + i * size, from_col);
        }
    }
    return 1;
}

/* Plain loops with a constant channel count, which the compiler turns into shuffles. */
#define DEFINE_WEAVE(bits)                                                                                        \
    typedef uint##bits##_t item##bits __attribute__((aligned(1), may_alias));                                     \
    INLINE void weave_##bits(const int count, item##bits *woven, char *const *planes, ptrdiff_t n, int to_planes) \
    {                                                                                                             \
        item##bits *plane[4];                                                                                     \
        UNROLL for (int c = 0; c < count; c++) plane[c] = (item##bits *)planes[c];                                \
        if (to_planes) {                                                                                          \
            _Pragma("omp simd") for (ptrdiff_t i = 0; i < n; i++)                                                 \
                UNROLL for (int c = 0; c < count; c++) plane[c][i] = woven[i * count + c];                        \
        } else {                                                                                                  \
            _Pragma("omp simd") for (ptrdiff_t i = 0; i < n; i++)                                                 \
                UNROLL for (int c = 0; c < count; c++) woven[i * count + c] = plane[c][i];                        \
        }                                                                                                         \
    }
DEFINE_WEAVE(8)
DEFINE_WEAVE(16)
DEFINE_WEAVE(32)
DEFINE_WEAVE(64)

static void weave(char *woven, char *const *planes, int count, ptrdiff_t n, ptrdiff_t size, int to_planes)
{
#define WEAVE_CASE(bits, channels) \
    case bits + channels: return weave_##bits(channels, (item##bits *)woven, planes, n, to_planes);
#define WEAVE_CASES(bits) WEAVE_CASE(bits, 2) WEAVE_CASE(bits, 3) WEAVE_CASE(bits, 4)
    switch (8 * size + count) { WEAVE_CASES(8) WEAVE_CASES(16) WEAVE_CASES(32) WEAVE_CASES(64) }
}

/* Rows of the target and columns of the source are contiguous. Returns 0 if too small for vectors. */
static int transpose(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_col, ptrdiff_t rows,
                     ptrdiff_t cols, ptrdiff_t size)
{
    char *planes[4];
    if (size <= 8 && cols <= 4 && rows > 4 && to_row == cols * size) {
        for (int c = 0; c < cols; c++) planes[c] = (char *)from + c * from_col;
        weave(to, planes, cols, rows, size, 0);
        return 1;
    }
    if (size <= 8 && rows <= 4 && cols > 4 && from_col == rows * size) {
        for (int c = 0; c < rows; c++) planes[c] = to + c * to_row;
        weave((char *)from, planes, rows, cols, size, 1);
        return 1;
    }
#define SIZE_CASE(size) case size: return transpose_sized(size, to, to_row, from, from_col, rows, cols);
    switch (size) { SIZE_CASE(1) SIZE_CASE(2) SIZE_CASE(4) SIZE_CASE(8) SIZE_CASE(16) }
    return 0;
}
