/* Kernels that compare or accumulate. Included once for each ITEM, which computes as WRAPPING and is as wide
 * as PLACE. */

static void TYPED(exchange)(char *strips, const int32_t *pair, ptrdiff_t count)
{
    for (; count; count--, pair += 2) {
        ITEM *low = (ITEM *)(strips + pair[0] * STRIP_BYTES), *high = (ITEM *)(strips + pair[1] * STRIP_BYTES);
        _Pragma("omp simd")
        for (size_t i = 0; i < STRIP_BYTES / sizeof(ITEM); i++) {
            const ITEM a = low[i], b = high[i];
            low[i] = b < a ? b : a, high[i] = a < b ? b : a;
        }
    }
}

static int TYPED(is_sorted)(const void *items, ptrdiff_t n)
{
    const ITEM *x = items;
    PLACE falls = IS_NAN(x[0]);
    for (ptrdiff_t i = 1; i < n; i++) falls |= !(x[i - 1] <= x[i]);
    return !falls;
}

static int TYPED(has_nan)(const void *items, ptrdiff_t n)
{
    const ITEM *x = items;
    PLACE found = 0;
    for (ptrdiff_t i = 0; i < n; i++) found |= -(PLACE)IS_NAN(x[i]);
    return found != 0;
}

static int TYPED(trend)(const void *items, ptrdiff_t n)
{
    enum { BLOCK = 128 }; /* most data shows both in its first block */
    const ITEM *x = items;
    PLACE rises = 0, falls = 0;
    for (ptrdiff_t start = 1; start < n && !(rises && falls); start += BLOCK) {
        const ptrdiff_t stop = start + BLOCK < n ? start + BLOCK : n;
        for (ptrdiff_t i = start; i < stop; i++) {
            rises |= -(PLACE)(x[i] > x[i - 1]);
            falls |= -(PLACE)(x[i] < x[i - 1]);
        }
    }
    return (rises & RISES) | (falls & FALLS);
}

static void TYPED(extremes)(void *ends, const void *items, ptrdiff_t n)
{
    enum { WIDTH = 4 * VECTOR_BYTES / sizeof(ITEM) }; /* four vectors hide a comparison's latency */
    const ITEM *x = items;
    ITEM lows[WIDTH], highs[WIDTH];
    for (int j = 0; j < WIDTH; j++) lows[j] = highs[j] = x[0];
    for (ptrdiff_t start = 0; start < n; start += WIDTH) {
        const int count = n - start < WIDTH ? n - start : WIDTH;
        _Pragma("omp simd")
        for (int j = 0; j < count; j++) {
            const ITEM item = x[start + j];
            lows[j] = item < lows[j] ? item : lows[j];
            highs[j] = item > highs[j] ? item : highs[j];
        }
    }
    ITEM least = x[0], greatest = x[0];
    for (int j = 0; j < WIDTH; j++) {
        least = lows[j] < least ? lows[j] : least;
        greatest = highs[j] > greatest ? highs[j] : greatest;
    }
    ((ITEM *)ends)[0] = least;
    ((ITEM *)ends)[1] = greatest;
}

static void TYPED(mark_between)(char *restrict marks, Tally *tally, const void *items, ptrdiff_t n, const void *low_end,
                                const void *high_end)
{
    const ITEM *restrict x = items;
    const ITEM low = *(const ITEM *)low_end, high = *(const ITEM *)high_end;
    PLACE below_low = 0, up_to_low = 0, below_high = 0, up_to_high = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        below_low += x[i] < low;
        up_to_low += x[i] <= low;
        below_high += x[i] < high;
        up_to_high += x[i] <= high;
    }
    for (ptrdiff_t i = 0; i < n; i++) marks[i] = (x[i] > low) & (x[i] < high);
    tally->below_low += below_low;
    tally->up_to_low += up_to_low;
    tally->below_high += below_high;
    tally->up_to_high += up_to_high;
}

/* The keys descend together, so that their loads overlap. NaN comes after everything. */
INLINE void TYPED(bisect)(int64_t *restrict places, const ITEM *keys, ptrdiff_t n, const ITEM *table, ptrdiff_t low,
                          ptrdiff_t size, const int is_right)
{
    for (ptrdiff_t i = 0; i < n; i++) places[i] = low;
    while (size) {
        const int64_t half = size - size / 2;
        for (ptrdiff_t i = 0; i < n; i++) {
            const ITEM item = table[places[i] + half - 1];
            const int64_t passes = is_right ? !(keys[i] < item) : !(keys[i] <= item);
            places[i] += half & -passes;
        }
        size -= half;
    }
}

static void TYPED(search)(int64_t *places, const void *given, ptrdiff_t n, const void *table, ptrdiff_t length,
                          int is_right)
{
    const ITEM *keys = given;
    ITEM least = keys[0], most = keys[0];
    int64_t range[2] = {0, length};
    PLACE has_nan = 0;
    _Pragma("omp simd reduction(min: least) reduction(max: most) reduction(|: has_nan)")
    for (ptrdiff_t i = 0; i < n; i++) {
        least = keys[i] < least ? keys[i] : least, most = keys[i] > most ? keys[i] : most;
        has_nan |= IS_NAN(keys[i]);
    }
    /* Keys that lie close together need only a part of the table. */
    if (!has_nan && n > 2) TYPED(search)(range, (ITEM[]){least, most}, 2, table, length, is_right);
    if (is_right) TYPED(bisect)(places, keys, n, table, range[0], range[1] - range[0], 1);
    else TYPED(bisect)(places, keys, n, table, range[0], range[1] - range[0], 0);
}

INLINE ITEM TYPED(next)(ITEM last, ITEM x, const Running running)
{
    if (running == RUNNING_SUM) return (WRAPPING)last + (WRAPPING)x;
    if (running == RUNNING_PRODUCT) return (WRAPPING)last * (WRAPPING)x;
    const ITEM picked = (running == RUNNING_LEAST ? x < last : x > last) ? x : last;
    return IS_NAN(x) ? x : picked;
}

#define ITEM_AT(x, i, j) (*(ITEM *)((x).data + (i) * (x).row_stride + (j) * (x).col_stride))

/* Several chains hide each other's latency. Beyond the last column, they repeat it. */
INLINE void TYPED(scan_chains)(Matrix to, Matrix from, ptrdiff_t rows, ptrdiff_t cols, const int chains,
                               const Running running)
{
    for (ptrdiff_t left = 0; left < cols; left += chains) {
        ptrdiff_t col[4];
        ITEM last[4];
        UNROLL for (int c = 0; c < chains; c++) col[c] = left + c < cols ? left + c : cols - 1;
        UNROLL for (int c = 0; c < chains; c++) ITEM_AT(to, 0, col[c]) = last[c] = ITEM_AT(from, 0, col[c]);
        _Pragma("GCC unroll 2")
        for (ptrdiff_t i = 1; i < rows; i++) {
            UNROLL for (int c = 0; c < chains; c++) last[c] = TYPED(next)(last[c], ITEM_AT(from, i, col[c]), running);
            UNROLL for (int c = 0; c < chains; c++) ITEM_AT(to, i, col[c]) = last[c];
        }
    }
}

INLINE void TYPED(scan_by)(Matrix to, Matrix from, ptrdiff_t rows, ptrdiff_t cols, const Running running)
{
    if (cols == 1) return TYPED(scan_chains)(to, from, rows, 1, 1, running);
    if (to.col_stride != sizeof(ITEM) || from.col_stride != sizeof(ITEM) || cols <= 8)
        return TYPED(scan_chains)(to, from, rows, cols, 4, running);
    memmove(to.data, from.data, cols * sizeof(ITEM));
    for (ptrdiff_t i = 1; i < rows; i++) {
        const ITEM *above = &ITEM_AT(to, i - 1, 0), *x = &ITEM_AT(from, i, 0);
        ITEM *y = &ITEM_AT(to, i, 0);
        _Pragma("omp simd")
        for (ptrdiff_t j = 0; j < cols; j++) y[j] = TYPED(next)(above[j], x[j], running);
    }
}

static void TYPED(scan)(Matrix to, Matrix from, ptrdiff_t rows, ptrdiff_t cols, Running running)
{
    if (running == RUNNING_SUM) TYPED(scan_by)(to, from, rows, cols, RUNNING_SUM);
    else if (running == RUNNING_PRODUCT) TYPED(scan_by)(to, from, rows, cols, RUNNING_PRODUCT);
    else if (running == RUNNING_LEAST) TYPED(scan_by)(to, from, rows, cols, RUNNING_LEAST);
    else TYPED(scan_by)(to, from, rows, cols, RUNNING_GREATEST);
}

INLINE void TYPED(lead_by)(ITEM *restrict leaders, PLACE *restrict places, const ITEM *restrict x, PLACE row,
                           ptrdiff_t cols,
                           const int is_least)
{
    for (ptrdiff_t j = 0; j < cols; j++) {
        const ITEM item = x[j], leader = leaders[j];
        const PLACE place = places[j], overtakes = !(is_least ? item >= leader : item <= leader) & !IS_NAN(leader);
        leaders[j] = overtakes ? item : leader;
        places[j] = place ^ ((place ^ row) & -overtakes);
    }
}

static void TYPED(lead)(void *leaders, void *places, Matrix from, ptrdiff_t top, ptrdiff_t rows, ptrdiff_t cols,
                        int is_least)
{
    if (!top) memcpy(leaders, from.data, cols * sizeof(ITEM)), memset(places, 0, cols * sizeof(PLACE));
    for (ptrdiff_t i = !top; i < rows; i++) {
        if (is_least) TYPED(lead_by)(leaders, places, &ITEM_AT(from, i, 0), top + i, cols, 1);
        else TYPED(lead_by)(leaders, places, &ITEM_AT(from, i, 0), top + i, cols, 0);
    }
}

#undef ITEM_AT
#undef ITEM
#undef WRAPPING
#undef PLACE
