// Indexing by integer arrays: checks of the indices, and the copy of what they select.
//
// Matches numpy/_core/src/multiarray/item_selection.c:PyArray_TakeFrom
#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

static int are_within(const int64_t *indices, ptrdiff_t n, ptrdiff_t length)
{
    uint64_t signs = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        const uint64_t room_above = length - 1 - uint64_t(indices[i]);
        signs |= indices[i] | room_above;
    }
    return !(signs >> 63);
}

static int add_offsets(int64_t *__restrict offsets, const int64_t *__restrict indices, ptrdiff_t n,
                       ptrdiff_t length, ptrdiff_t stride)
{
    int64_t is_any_outside = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        const uint64_t index = uint64_t(indices[i]) + (indices[i] < 0 ? length : 0);
        is_any_outside |= index >= uint64_t(length);
        offsets[i] += index * stride;
    }
    return !is_any_outside;
}

// The arguments of the kernel.
struct Gather {
    char *target;
    const char *source;
    const int64_t *offsets;
    ptrdiff_t n;
    Pieces pieces;
};

// Calls copy(to, from) for each piece, of `size` bytes.
template <class Copy> INLINE void for_each_piece(const Gather job, const ptrdiff_t size, Copy copy)
{
    constexpr int AHEAD = 12;
    const Pieces pieces = job.pieces;
    char *to = job.target;
    for (ptrdiff_t i = 0; i < job.n; i++, to += pieces.target_step) {
        const char *from = job.source + job.offsets[i] * pieces.scale;
        const ptrdiff_t later = i + AHEAD < job.n ? i + AHEAD : i;
        const char *ahead = job.source + job.offsets[later] * pieces.scale;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + size - 1);
#pragma GCC unroll 4
        for (ptrdiff_t j = 0; j < pieces.count; j++, from += pieces.step) {
            copy(to + j * size, from);
        }
    }
}

// For pieces of just that size.
template <int BYTES> static void gather_exactly(const Gather job)
{
    if (job.pieces.count > 1) {
        return for_each_piece(job, BYTES,
                              [](char *to, const char *from) INLINED { memcpy(to, from, BYTES); });
    }
    // This loop is so short that the CPU runs ahead by itself.
    const ptrdiff_t n = job.pieces.count ? job.n : 0;
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < n; i++) {
        const char *from = job.source + job.offsets[i] * job.pieces.scale;
        memcpy(job.target + i * job.pieces.target_step, from, BYTES);
    }
}

// For pieces of more than BYTES bytes. Up to twice that, each is two moves that may overlap.
template <int BYTES> static void gather_longer_than(const Gather job)
{
    const ptrdiff_t size = job.pieces.size;
    if constexpr (BYTES > 64) {
        for_each_piece(job, size,
                       [&](char *to, const char *from) INLINED { memcpy(to, from, size); });
    } else if (size > 2 * BYTES) {
        gather_longer_than<2 * BYTES>(job);
    } else {
        for_each_piece(job, size, [&](char *to, const char *from) INLINED {
            memcpy(to, from, BYTES);
            memcpy(to + size - BYTES, from + size - BYTES, BYTES);
        });
    }
}

static void gather(char *target, const char *source, const int64_t *offsets, ptrdiff_t n,
                   const Pieces *pieces)
{
    const Gather job = {target, source, offsets, n, *pieces};
    switch (pieces->size) {
    case 1:
        return gather_exactly<1>(job);
    case 2:
        return gather_exactly<2>(job);
    case 4:
        return gather_exactly<4>(job);
    case 8:
        return gather_exactly<8>(job);
    case 16:
        return gather_exactly<16>(job);
    default:
        return gather_longer_than<2>(job);
    }
}

void install_indexing_gathers(Kernels &table)
{
    table.indexing.are_within = are_within;
    table.indexing.add_offsets = add_offsets;
    table.indexing.gather = gather;
}

} // namespace LEVEL
