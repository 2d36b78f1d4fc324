/* Each result from the items at fixed offsets. Included once for each ITEM. */

#define vec TYPED(vector)
typedef ITEM vec VECTOR(VECTOR_BYTES);
#define AT(from, v) (((const vec *)(from))[v])
#define TAP(t) AT(source + offsets[t], v)

/* b if it is the lesser, or else a. */
INLINE vec TYPED(lesser)(vec a, vec b)
{
    const __typeof__(a < b) takes = b < a;
    return (vec)((takes & (__typeof__(takes))b) | (~takes & (__typeof__(takes))a));
}

INLINE vec TYPED(greater)(vec a, vec b)
{
    const __typeof__(a < b) takes = b > a;
    return (vec)((takes & (__typeof__(takes))b) | (~takes & (__typeof__(takes))a));
}

INLINE void TYPED(take_extreme)(vec *held, const char *source, const Taps *taps, const int is_least, const int adds)
{
    const ptrdiff_t *offsets = taps->offsets;
    EACH_HELD held[v] = TAP(0);
    EACH_HELD if (adds) held[v] += (ITEM)taps->weights[0];
    for (ptrdiff_t t = 1; t < taps->count; t++)
        EACH_HELD {
            vec x = TAP(t);
            if (adds) x += (ITEM)taps->weights[t];
            held[v] = is_least ? TYPED(lesser)(held[v], x) : TYPED(greater)(held[v], x);
        }
}

INLINE void TYPED(take_rank)(vec *held, const char *source, const Taps *taps, vec (*wires)[HELD])
{
    const ptrdiff_t *offsets = taps->offsets;
    const int32_t *pair = taps->exchanges, *end = pair + 2 * taps->exchange_count;
    for (ptrdiff_t t = 0, count = taps->count; t < count; t++) EACH_HELD wires[t][v] = TAP(t);
    for (; pair < end; pair += 2) {
        vec *low = wires[pair[0]], *high = wires[pair[1]];
        EACH_HELD {
            const vec a = low[v], b = high[v];
            low[v] = TYPED(lesser)(a, b), high[v] = TYPED(greater)(b, a);
        }
    }
    EACH_HELD held[v] = wires[taps->rank][v];
}

#ifdef IS_REAL
#define TERM(t) (TAP(t) * (ITEM)weights[t])

INLINE void TYPED(weigh)(vec *held, const char *source, const Taps *taps, const Combining combining)
{
    const ptrdiff_t *offsets = taps->offsets, count = taps->count;
    const double *weights = taps->weights;
    ptrdiff_t t = 0;
    if (combining == WEIGHED_EVEN || combining == WEIGHED_ODD) {
        EACH_HELD held[v] = TERM(0);
        for (t = 1; t < count; t += 2)
            EACH_HELD held[v] +=
                (combining == WEIGHED_EVEN ? TAP(t) + TAP(t + 1) : TAP(t) - TAP(t + 1)) * (ITEM)weights[t];
        return;
    }
    EACH_HELD held[v] = (ITEM)taps->start - (vec){0};
    while (t < count) {
        const ptrdiff_t stop = combining == WEIGHED ? count : t + taps->row;
        for (; combining == WEIGHED_IN_FOURS && t + 4 <= stop; t += 4)
            EACH_HELD held[v] += TERM(t) + TERM(t + 1) + TERM(t + 2) + TERM(t + 3);
        for (; t < stop; t++) EACH_HELD held[v] += TERM(t);
    }
}
#undef TERM
#endif

static void TYPED(combine)(char *target, const char *source, ptrdiff_t bytes, const Taps *given, char *wires)
{
    const Taps taps = *given;
#define ALONG_RUN(function, ...)                               \
    for (ptrdiff_t at = 0; at < bytes; at += HELD_BYTES) {     \
        vec held[HELD];                                        \
        TYPED(function)(held, source + at, &taps, __VA_ARGS__); \
        EACH_HELD ((vec *)(target + at))[v] = held[v];         \
    }
    if (taps.combining == RANKED) ALONG_RUN(take_rank, (void *)wires)
    else if (taps.combining == LEAST && !taps.weights) ALONG_RUN(take_extreme, 1, 0)
    else if (taps.combining == GREATEST && !taps.weights) ALONG_RUN(take_extreme, 0, 0)
#ifdef IS_REAL
    else if (taps.combining == LEAST) ALONG_RUN(take_extreme, 1, 1)
    else if (taps.combining == GREATEST) ALONG_RUN(take_extreme, 0, 1)
    else if (taps.combining == WEIGHED) ALONG_RUN(weigh, WEIGHED)
    else if (taps.combining == WEIGHED_EVEN) ALONG_RUN(weigh, WEIGHED_EVEN)
    else if (taps.combining == WEIGHED_ODD) ALONG_RUN(weigh, WEIGHED_ODD)
    else ALONG_RUN(weigh, WEIGHED_IN_FOURS)
#endif
#undef ALONG_RUN
}
