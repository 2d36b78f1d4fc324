/* Compiled once for each level, with multiply-adds kept apart. */
#include <string.h>

#include "../kernels.h"
#include "items.h"
#include "macros.h"

#define EACH_SIZE(CASE) CASE(1) CASE(2) CASE(4) CASE(8) CASE(16)

#define IS_NAN(x) ({ const ITEM same = (x); same != (x); })

#include "masks.h"

#define ITEM int32_t
#define WRAPPING uint32_t
#define PLACE int32_t
#include "orders.h"
#define ITEM int64_t
#define WRAPPING uint64_t
#define PLACE int64_t
#include "orders.h"
#define ITEM float
#define WRAPPING float
#define PLACE int32_t
#include "orders.h"
#define ITEM double
#define WRAPPING double
#define PLACE int64_t
#include "orders.h"

static int add_offsets(int64_t *restrict offsets, const int64_t *restrict indices, ptrdiff_t n, ptrdiff_t length,
                       ptrdiff_t stride)
{
    int64_t is_outside = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        const uint64_t index = (uint64_t)indices[i] + (indices[i] < 0 ? length : 0);
        is_outside |= index >= (uint64_t)length;
        offsets[i] += index * stride;
    }
    return !is_outside;
}

static int are_within(const int64_t *indices, ptrdiff_t n, ptrdiff_t length)
{
    uint64_t signs = 0;
    for (ptrdiff_t i = 0; i < n; i++) signs |= indices[i] | (length - 1 - (uint64_t)indices[i]);
    return !(signs >> 63);
}

enum { PIECES_AHEAD = 12 };

/* A piece of `least` to twice as many bytes is two moves that may overlap. With 0, it has any size. */
INLINE void gather_by(char *to, const char *source, const int64_t *offsets, ptrdiff_t n, const Pieces *given,
                      const ptrdiff_t least, const int is_exact)
{
    const Pieces shape = *given;
    const ptrdiff_t size = is_exact ? least : shape.size;
    if (is_exact && shape.count == 1) {
        _Pragma("GCC unroll 4")
        for (ptrdiff_t i = 0; i < n; i++) memcpy(to + i * shape.target_step, source + offsets[i] * shape.scale, least);
        return;
    }
    for (ptrdiff_t i = 0; i < n; i++, to += shape.target_step) {
        const char *from = source + offsets[i] * shape.scale;
        const char *next = source + offsets[i + PIECES_AHEAD < n ? i + PIECES_AHEAD : i] * shape.scale;
        __builtin_prefetch(next), __builtin_prefetch(next + size - 1);
        _Pragma("GCC unroll 4")
        for (ptrdiff_t j = 0; j < shape.count; j++, from += shape.step) {
            memcpy(to + j * size, from, least ? least : size);
            if (least && !is_exact) memcpy(to + (j + 1) * size - least, from + size - least, least);
        }
    }
}

static void gather(char *target, const char *source, const int64_t *offsets, ptrdiff_t n, const Pieces *shape)
{
#define CASE(least) if (shape->size == least) return gather_by(target, source, offsets, n, shape, least, 1);
    EACH_SIZE(CASE)
#undef CASE
#define CASE(least) if (shape->size <= 2 * least) return gather_by(target, source, offsets, n, shape, least, 0);
    CASE(2) CASE(4) CASE(8) CASE(16) CASE(32) CASE(64)
#undef CASE
    gather_by(target, source, offsets, n, shape, 0, 0);
}

static int interpolate(double *values, const double *keys, const int64_t *places, ptrdiff_t n, const Polyline *given)
{
    const Polyline line = *given;
    const double *xs = line.xs, *ys = line.ys, first = xs[0], last = xs[line.length - 1], end = ys[line.length - 1];
    int64_t makes_nan = 0;
    _Pragma("omp simd reduction(|: makes_nan)")
    for (ptrdiff_t i = 0; i < n; i++) {
        const int64_t within = places[i] < line.length ? places[i] : line.length - 1, j = within > 0 ? within - 1 : 0;
        const double key = keys[i], x = xs[j], y = ys[j];
        double value = (ys[j + 1] - y) / (xs[j + 1] - x) * (key - x) + y;
        value = key == x ? y : value;
        value = key == last ? end : value;
        value = key > last ? line.right : value;
        value = key < first ? line.left : value;
        makes_nan |= (value != value) & (key >= first) & (key <= last);
        values[i] = key != key ? key : value;
    }
    return makes_nan != 0;
}

#define ORDER(type)                                                              \
    {exchange_##type, is_sorted_##type, search_##type, scan_##type, lead_##type, \
     trend_##type, extremes_##type, mark_between_##type, has_nan_##type}

static const Items items = {
    count_true, follow_mask, are_within, add_offsets, gather, interpolate,
    {[KIND_I32] = ORDER(int32_t), [KIND_I64] = ORDER(int64_t), [KIND_F32] = ORDER(float), [KIND_F64] = ORDER(double)},
};

void PASTE(install_items, LEVEL)(Kernels *table) { table->items = &items; }
