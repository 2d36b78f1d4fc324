// Uniform, normal and integer draws, and shuffles.
//
// Each takes a block of bits at a time, but never more than its draws are sure to need. So the
// stream ends where NumPy's would, and is never wound back.
#include "pyblasdnn/_backends/native/random/normals.hpp"

namespace LEVEL {

// ---- Floats

static int draw_floats(float *target, int n, const Distribution &wanted, Stream &stream,
                       ptrdiff_t &overrun)
{
    if (wanted.method == ZIGGURAT_NORMAL) {
        return ziggurat_normals(target, n, *wanted.ziggurat, stream, overrun);
    }
    uint32_t halves[BLOCK];
    take_bits(halves, n, stream);
    for (int i = 0; i < n; i++) {
        target[i] = int32_t(halves[i] >> 8) * 0x1p-24f;
    }
    return n;
}

static int draw_doubles(double *target, int n, const Distribution &wanted, Stream &stream,
                        ptrdiff_t &overrun)
{
    if (wanted.method == ZIGGURAT_NORMAL) {
        n = ziggurat_normals(target, n, *wanted.ziggurat, stream, overrun);
    } else if (wanted.method == POLAR_NORMAL) {
        n = polar_normals(target, n, wanted.log_kernel, stream);
    } else {
        take_fractions(target, n, stream);
    }
    if (!wanted.is_standard) {
        const double location = wanted.location;
        const double scale = wanted.scale;
        for (int i = 0; i < n; i++) {
            target[i] = location + scale * target[i];
        }
    }
    return n;
}

// ---- Integers. Each try takes a unit of w bits: a word if the range needs one, and else a half or
// the item's own width. A masked try keeps the unit's low bits if they are in range. A scaled try
// (Lemire's) keeps the high part of unit (range + 1), if the low part is 2^w mod (range + 1) or
// more.
//
// Matches numpy/random/src/distributions/distributions.c:random_bounded_uint64_fill

// The least 2^k - 1 that is at least x, which is not 0.
INLINE uint64_t mask_over(uint64_t x)
{
    return ~UINT64_C(0) >> __builtin_clzll(x);
}

// Makes `tries` tries, of which the last may be left over once there are n results.
template <class Item, class Unit>
static int try_integers(Item *__restrict target, int tries, ptrdiff_t n, const Distribution &wanted,
                        Stream &stream)
{
    using Bits = std::conditional_t<sizeof(Unit) == 8, uint64_t, uint32_t>;
    using Product = std::conditional_t<sizeof(Unit) == 8, uint128, uint64_t>;
    constexpr int UNITS = sizeof(Bits) / sizeof(Unit);
    Bits bits[BLOCK];
    take_bits(bits, ceil_div(tries, UNITS), stream);
    const Item lowest = wanted.lowest;
    const Unit range = wanted.range;
    const Unit choices = range + 1;

    ptrdiff_t count = 0;
    auto try_each = [&](auto attempt) INLINED {
        for (int i = 0; i < ceil_div(tries, UNITS) * UNITS && (UNITS == 1 || count < n); i++) {
            count += attempt(load<Unit>(reinterpret_cast<char *>(bits) + i * sizeof(Unit)));
        }
    };
    if (wanted.method == MASKED_INTEGER || choices == 0) {
        const Unit mask = mask_over(range);
        try_each([&](Unit unit) INLINED {
            target[count] = lowest + (unit & mask);
            return (unit & mask) <= range;
        });
    } else {
        const Unit threshold = Unit(-choices) % choices;
        try_each([&](Unit unit) INLINED {
            const Product product = Product(unit) * choices;
            target[count] = lowest + Item(product >> 8 * sizeof(Unit));
            return Unit(product) >= threshold;
        });
    }
    return count;
}

static int draw_integers(char *target, int tries, ptrdiff_t n, const Distribution &wanted,
                         Stream &stream)
{
    auto in_types = [&]<class Item, class Unit>(Item, Unit) {
        return try_integers<Item, Unit>(reinterpret_cast<Item *>(target), tries, n, wanted, stream);
    };
    switch (wanted.item_bytes) {
    case 1:
        return in_types(uint8_t{}, uint8_t{});
    case 2:
        return in_types(uint16_t{}, uint16_t{});
    case 4:
        return in_types(uint32_t{}, uint32_t{});
    }
    if (wanted.range <= UINT32_MAX) {
        return in_types(uint64_t{}, uint32_t{});
    }
    return in_types(uint64_t{}, uint64_t{});
}

// ---- Any distribution

static ptrdiff_t draw_up_to(char *target, ptrdiff_t n, const Distribution *wanted, Stream *stream)
{
    ptrdiff_t count = 0;
    for (ptrdiff_t tried = 0; tried < n;) {
        const int tries = least(BLOCK, n - tried);
        tried += tries;
        char *next = target + count * wanted->item_bytes;
        if (wanted->method == MASKED_INTEGER || wanted->method == SCALED_INTEGER) {
            count += draw_integers(next, tries, n - count, *wanted, *stream);
        } else if (wanted->item_bytes == 4) {
            count += draw_floats(reinterpret_cast<float *>(next), tries, *wanted, *stream, tried);
        } else {
            count += draw_doubles(reinterpret_cast<double *>(next), tries, *wanted, *stream, tried);
        }
    }
    return count;
}

static void skip(Stream *stream, ptrdiff_t n, const Distribution *wanted)
{
    if (wanted->item_bytes == 4) {
        skip_halves(*stream, n);
    } else {
        skip_words(*stream, n);
    }
}

// ---- Shuffles. From the last item down, item i changes places with a masked draw from 0 to i.
//
// Matches numpy/random/_generator.pyx:_shuffle_raw

template <class T> INLINE void swap_as(char *a, char *b)
{
    const T held = load<T>(a);
    store(a, load<T>(b));
    store(b, held);
}

SPECIALIZED void swap_items(char *a, char *b, const ptrdiff_t item_bytes)
{
    ptrdiff_t at = 0;
    for (; at + 8 <= item_bytes; at += 8) {
        swap_as<uint64_t>(a + at, b + at);
    }
    if (item_bytes & 4) {
        swap_as<uint32_t>(a + at, b + at);
        at += 4;
    }
    for (; at < item_bytes; at++) {
        swap_as<uint8_t>(a + at, b + at);
    }
}

static void shuffle_items(char *items, ptrdiff_t n, ptrdiff_t stride, ptrdiff_t item_bytes,
                          Stream *stream)
{
    constexpr int AHEAD = 24; // swaps, by which a partner is prefetched
    uint32_t halves[BLOCK];
    uint32_t partners[BLOCK + AHEAD] = {};
    for (uint32_t last = n - 1; last > 0;) {
        // So few tries that the mask cannot change among them.
        const uint32_t mask = mask_over(last);
        const int tries = least(BLOCK, last - mask / 2);
        take_bits(halves, tries, *stream);
        uint32_t bound = last;
        for (int i = 0; i < tries; i++) {
            const uint32_t partner = halves[i] & mask;
            partners[last - bound] = partner;
            bound += uint32_t(bound < partner) - 1; // one add with carry, and no branch
        }

        auto swap_all = [&](const ptrdiff_t bytes) INLINED {
            for (uint32_t i = 0; i < last - bound; i++) {
                __builtin_prefetch(items + partners[i + AHEAD] * stride, 1);
                swap_items(items + (last - i) * stride, items + partners[i] * stride, bytes);
            }
        };
        if (item_bytes == 8) {
            swap_all(8);
        } else if (item_bytes == 4) {
            swap_all(4);
        } else {
            swap_all(item_bytes);
        }
        last = bound;
    }
}

static void measure_ziggurat(Ziggurat *ziggurat, int item_bytes)
{
    if (item_bytes == 4) {
        measure_layers<float>(*ziggurat);
    } else {
        measure_layers<double>(*ziggurat);
    }
}

void install_random_draws(Kernels &table)
{
    table.random = {draw_up_to, skip, shuffle_items, measure_ziggurat};
}

} // namespace LEVEL
