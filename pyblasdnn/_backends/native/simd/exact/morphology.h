/* Erosion and dilation of bytes that are 0 or 1. */

/* LEAST gives whether every tap is true, and GREATEST whether any is. SciPy stops at the first tap that decides a
 * result, so we stop once every lane is decided. */
static void combine_bool(char *target, const char *source, ptrdiff_t bytes, const Taps *taps, char *wires)
{
    enum { TAPS_PER_LOOK = 8, WORDS = VECTOR_BYTES / sizeof(uint64_t) };
    typedef uint64_t words VECTOR(VECTOR_BYTES);
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint64_t flip = taps->combining == GREATEST ? ones : 0; /* any(x) is not all(not x) */
    const ptrdiff_t *offsets = taps->offsets, count = taps->count;
    for (ptrdiff_t at = 0; at < bytes; at += HELD_BYTES) {
        words undecided[HELD];
        EACH_HELD undecided[v] = (words){0} + ones;
        for (ptrdiff_t t = 0; t < count;) {
            const ptrdiff_t stop = t + TAPS_PER_LOOK < count ? t + TAPS_PER_LOOK : count;
            for (; t < stop; t++) EACH_HELD undecided[v] &= ((const words *)(source + at + offsets[t]))[v] ^ flip;
            const words either = undecided[0] | undecided[1] | undecided[2] | undecided[3];
            uint64_t any = 0;
            for (int word = 0; word < WORDS; word++) any |= either[word];
            if (!any) break;
        }
        EACH_HELD ((words *)(target + at))[v] = undecided[v] ^ flip;
    }
}
