// Boolean indexing. A mask is read as words of 64 bits, so that the only branch that depends on it
// is the end of a word's loop.
//
// Matches numpy/_core/src/multiarray/mapping.c:array_boolean_subscript
// Matches numpy/_core/src/multiarray/mapping.c:array_assign_boolean_subscript
// Matches numpy/_core/src/multiarray/item_selection.c:PyArray_Nonzero
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

constexpr int WORD_BITS = 64;

// A bit for each of the first 64 bytes that is not zero, or of the first n if those are fewer.
INLINE uint64_t word_of(const char *mask, ptrdiff_t n)
{
    uint64_t word = 0;
    if (n < WORD_BITS) {
        for (int i = 0; i < n; i++) {
            word |= uint64_t(mask[i] != 0) << i;
        }
        return word;
    }
#ifdef __AVX2__
    UNROLL
    for (int i = 0; i < WORD_BITS; i += 32) {
        const __m256i is_false = _mm256_cmpeq_epi8(load<__m256i>(mask + i), _mm256_setzero_si256());
        word |= uint64_t(~uint32_t(_mm256_movemask_epi8(is_false))) << i;
    }
#else
    constexpr uint64_t LOW_BITS = 0x7f7f7f7f7f7f7f7f;
    constexpr uint64_t GATHERS_TOP_BITS = 0x0002040810204081; // into the product's top byte
    UNROLL
    for (int i = 0; i < WORD_BITS; i += 8) {
        const uint64_t eight = load<uint64_t>(mask + i);
        const uint64_t top_bits = (((eight & LOW_BITS) + LOW_BITS) | eight) & ~LOW_BITS;
        word |= (top_bits * GATHERS_TOP_BITS >> 56) << i;
    }
#endif
    return word;
}

static ptrdiff_t count_true(const char *mask, ptrdiff_t n)
{
    ptrdiff_t count = 0;
    for (ptrdiff_t at = 0; at < n; at += WORD_BITS) {
        count += __builtin_popcountll(word_of(mask + at, n - at));
    }
    return count;
}

// Lists a word's bits four at a time, with no branch. It writes up to four more than there are.
INLINE void list_many_bits(int64_t *listed, uint64_t word, int64_t first)
{
    static constexpr int64_t PLACES[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
    };
    static constexpr uint8_t COUNTS[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    using Four = Vector<int64_t, 32>;
    Four start = splat<Four>(first);
    UNROLL
    for (int i = 0; i < WORD_BITS / 4; i++, word >>= 4, start += 4) {
        store(listed, start + load<Four>(PLACES[word & 15]));
        listed += COUNTS[word & 15];
    }
}

static ptrdiff_t list_indices(const Masked job, const char *mask, ptrdiff_t n)
{
    constexpr int MANY_BITS = 14;
    ptrdiff_t count = 0;
    for (ptrdiff_t at = 0; at < n; at += WORD_BITS) {
        uint64_t word = word_of(mask + at, n - at);
        int64_t *listed = reinterpret_cast<int64_t *>(job.packed) + count;
        const int64_t first = job.first_index + at;
        const int bits = __builtin_popcountll(word);
        count += bits;
        if (count > job.room) {
            return -1;
        }
        if (bits == WORD_BITS) {
            for (int i = 0; i < WORD_BITS; i++) {
                listed[i] = first + i;
            }
        } else if (bits >= MANY_BITS && count + 4 <= job.room) {
            list_many_bits(listed, word, first);
        } else {
            for (; word; word &= word - 1) {
                *listed++ = first + __builtin_ctzll(word);
            }
        }
    }
    return count;
}

template <int BYTES, MaskUse USE> INLINE void transfer(char *packed, char *spread)
{
    if constexpr (USE == PACKING) {
        memcpy(packed, spread, BYTES);
    } else {
        memcpy(spread, packed, BYTES);
    }
}

template <int ITEM_BYTES, MaskUse USE>
static ptrdiff_t move_masked(const Masked job, const char *mask, ptrdiff_t n)
{
    const ptrdiff_t packed_step = USE == SPREADING ? job.packed_step : ITEM_BYTES;
    const bool is_dense = job.spread_step == ITEM_BYTES;
    char *packed = job.packed;
    ptrdiff_t count = 0;
    for (ptrdiff_t at = 0; at < n; at += WORD_BITS) {
        uint64_t word = word_of(mask + at, n - at);
        char *spread = job.spread + at * job.spread_step;
        count += __builtin_popcountll(word);
        if (count > job.room) {
            return -1;
        }
        const bool is_one_run = word == ~UINT64_C(0) && is_dense;
        if (is_one_run && packed_step == ITEM_BYTES) {
            for (int i = 0; i < WORD_BITS * ITEM_BYTES; i += CACHE_LINE) {
                transfer<CACHE_LINE, USE>(packed + i, spread + i);
            }
            packed += WORD_BITS * ITEM_BYTES;
        } else if (is_one_run && packed_step == 0) {
            char item[ITEM_BYTES];
            memcpy(item, packed, ITEM_BYTES);
            for (int i = 0; i < WORD_BITS; i++) {
                memcpy(spread + i * ITEM_BYTES, item, ITEM_BYTES);
            }
        } else {
            for (; word; word &= word - 1, packed += packed_step) {
                transfer<ITEM_BYTES, USE>(packed, spread + __builtin_ctzll(word) * job.spread_step);
            }
        }
    }
    return count;
}

template <MaskUse USE>
static ptrdiff_t move_masked_by_size(const Masked &job, const char *mask, ptrdiff_t n)
{
    switch (job.size) {
    case 1:
        return move_masked<1, USE>(job, mask, n);
    case 2:
        return move_masked<2, USE>(job, mask, n);
    case 4:
        return move_masked<4, USE>(job, mask, n);
    case 8:
        return move_masked<8, USE>(job, mask, n);
    default:
        return move_masked<16, USE>(job, mask, n);
    }
}

static ptrdiff_t follow_mask(const Masked *job, const char *mask, ptrdiff_t n)
{
    switch (job->use) {
    case PACKING:
        return move_masked_by_size<PACKING>(*job, mask, n);
    case SPREADING:
        return move_masked_by_size<SPREADING>(*job, mask, n);
    default:
        return list_indices(*job, mask, n);
    }
}

void install_indexing_masks(Kernels &table)
{
    table.indexing.count_true = count_true;
    table.indexing.follow_mask = follow_mask;
}

} // namespace LEVEL
