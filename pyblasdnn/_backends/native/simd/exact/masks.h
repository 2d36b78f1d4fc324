/* A mask is read as words of 64 bits, so that the only branch that depends on it is the end of a word's loop. */

INLINE uint64_t word_of(const char *mask, ptrdiff_t n)
{
    uint64_t word = 0;
    if (n < 64) {
        for (int i = 0; i < n; i++) word |= (uint64_t)(mask[i] != 0) << i;
        return word;
    }
#ifdef __AVX2__
    typedef char bytes VECTOR(32);
    UNROLL for (int i = 0; i < 64; i += 32)
        word |= (uint64_t)(uint32_t)~__builtin_ia32_pmovmskb256((bytes)(*(const bytes *)(mask + i) == 0)) << i;
#else
    const uint64_t low = UINT64_C(0x7f7f7f7f7f7f7f7f);
    UNROLL for (int i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, mask + i, 8);
        /* A top bit for each byte that is not zero, which the product brings together. */
        word |= ((((eight & low) + low) | eight) & ~low) * UINT64_C(0x0002040810204081) >> 56 << i;
    }
#endif
    return word;
}

static ptrdiff_t count_true(const char *mask, ptrdiff_t n)
{
    ptrdiff_t count = 0;
    for (ptrdiff_t at = 0; at < n; at += 64) count += __builtin_popcountll(word_of(mask + at, n - at));
    return count;
}

enum { MANY_BITS = 14 };

/* Four bits at a time, with no branch. It writes up to four more than the word has. */
INLINE void list_many(char *packed, uint64_t word, int64_t first)
{
    static const int64_t places[16][4] = {
        {0}, {0}, {1}, {0, 1}, {2}, {0, 2}, {1, 2}, {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
    };
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    typedef int64_t four VECTOR(32);
    four start = (four){0} + first;
    UNROLL for (int i = 0; i < 16; i++, word >>= 4, start += 4) {
        *(four *)packed = start + *(const four *)places[word & 15];
        packed += 8 * counts[word & 15];
    }
}

INLINE ptrdiff_t follow_mask_by(const Masked *given, const char *mask, ptrdiff_t n, const MaskUse use, const int size)
{
    const Masked job = *given;
    const ptrdiff_t packed_step = use == SPREADING ? job.packed_step : size;
    const int is_dense = job.spread_step == size;
    char *packed = job.packed;
    ptrdiff_t count = 0;
    for (ptrdiff_t at = 0; at < n; at += 64) {
        uint64_t word = word_of(mask + at, n - at);
        char *spread = use == LISTING ? NULL : job.spread + at * job.spread_step;
        const int bits = __builtin_popcountll(word);
        if ((count += bits) > job.room) return -1;
        if (!~word && (use == LISTING || (is_dense && (packed_step == size || !packed_step)))) {
            char item[16];
            if (use == SPREADING) memcpy(item, packed, size);
            if (use == LISTING) for (int i = 0; i < 64; i++) ((int64_t *)packed)[i] = job.first_index + at + i;
            else if (!packed_step) for (int i = 0; i < 64; i++) memcpy(spread + i * size, item, size);
            else if (use == PACKING) for (int i = 0; i < 64 * size; i += 64) memcpy(packed + i, spread + i, 64);
            else for (int i = 0; i < 64 * size; i += 64) memcpy(spread + i, packed + i, 64);
            packed += 64 * packed_step;
            continue;
        }
        if (use == LISTING && bits >= MANY_BITS && count + 4 <= job.room) {
            list_many(packed, word, job.first_index + at);
            packed += 8 * bits;
            continue;
        }
        for (; word; word &= word - 1, packed += packed_step) {
            const ptrdiff_t i = __builtin_ctzll(word);
            if (use == LISTING) *(int64_t *)packed = job.first_index + at + i;
            else if (use == PACKING) memcpy(packed, spread + i * job.spread_step, size);
            else memcpy(spread + i * job.spread_step, packed, size);
        }
    }
    return count;
}

static ptrdiff_t follow_mask(const Masked *job, const char *mask, ptrdiff_t n)
{
#define CASE(bytes)                                                                   \
    if (job->size == bytes && job->use == PACKING) return follow_mask_by(job, mask, n, PACKING, bytes); \
    if (job->size == bytes && job->use == SPREADING) return follow_mask_by(job, mask, n, SPREADING, bytes);
    EACH_SIZE(CASE)
#undef CASE
    return follow_mask_by(job, mask, n, LISTING, 8);
}
