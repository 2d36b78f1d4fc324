// exp, log, pow, sin and cos in float64, by a table and Taylor's series. elementary.h has the idea.
//
// An argument outside a function's plain range is doubtful, and is replaced by 1 so that its lane
// raises no flag. Ranges are tested on the bits, since comparing a NaN would raise one too.
#include "pyblasdnn/_backends/native/elementary_tables.hpp"
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// Exact products need a fused multiply-add.
#if defined __FMA__ || defined __ARM_FEATURE_FMA

using Longs = Vector<int64_t>;
using UnsignedLongs = Vector<uint64_t>;

// How near to a tie a value may lie, in units in the last place: the excess error that glibc's
// source states (0.011, 0.02 and 0.05), and ours. For pow it grows with |y log x|.
constexpr double EXP_MARGIN = 0.02;
constexpr double LOG_MARGIN = 0.025;
constexpr double SINE_MARGIN = 0.06;
constexpr double POW_WIDENING = 7e-4; // for each unit of |y log x|, added to `widening`

// Adding this rounds a small double to an integer, which is then the sum's low bits.
constexpr double ROUNDER = 0x1.8p52;

// ---- Arithmetic

// a b + c, rounded once.
template <class B, class C> INLINE Doubles fused(Doubles a, B b_or_scalar, C c_or_scalar)
{
    const Doubles b = b_or_scalar - Doubles{};
    const Doubles c = c_or_scalar - Doubles{};
#if defined __AVX512F__
    return _mm512_fmadd_pd(a, b, c);
#elif defined NATIVE_WIDTH
    return _mm256_fmadd_pd(a, b, c);
#else
    return vector_of<Doubles>([&](int lane) { return __builtin_fma(a[lane], b[lane], c[lane]); });
#endif
}

// first + x (second + x (...)).
template <class... Rest> INLINE auto polynomial(Doubles x, double first, Rest... rest)
{
    if constexpr (sizeof...(rest) == 0) {
        return first;
    } else {
        return fused(x, polynomial(x, rest...), first);
    }
}

// A number as the sum of two doubles.
struct Wide {
    Doubles high, low;
};

// a + b, exactly. Unless a is 0, it is the larger in magnitude.
INLINE Wide exact_sum(Doubles a, Doubles b)
{
    const Doubles high = a + b;
    return {high, (a - high) + b};
}

// a b + c, to twice a double's precision. Unless c is 0, it is at least twice a b in magnitude.
INLINE Wide wide_fused(Doubles a, Doubles b, Doubles c)
{
    const Doubles high = fused(a, b, c);
    return {high, fused(a, b, c - high)};
}

// The pair in one row of a table, for each lane.
INLINE Wide look_up(const double (*table)[2], Longs rows)
{
#if defined NATIVE_WIDTH && VECTOR_BYTES == 32
    // Whole pairs are loaded, since a gather is slow on Zen.
    const __m256d even = _mm256_loadu2_m128d(table[rows[2]], table[rows[0]]);
    const __m256d odd = _mm256_loadu2_m128d(table[rows[3]], table[rows[1]]);
    return {_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
#else
    return {vector_of<Doubles>([&](int lane) { return table[rows[lane]][0]; }),
            vector_of<Doubles>([&](int lane) { return table[rows[lane]][1]; })};
#endif
}

// ---- Doubt

// The lanes where x is from `low` to below `high`, both of which are positive.
INLINE Longs is_within(Doubles x, double low, double high)
{
    return ((Longs)x > bit_cast<int64_t>(low) - 1) & ((Longs)x < bit_cast<int64_t>(high));
}

INLINE Longs is_zero(Doubles x)
{
    return (Longs)magnitude(x) == 0;
}

INLINE Doubles or_one(Longs is_kept, Doubles x)
{
    return choose(is_kept, x, splat<Doubles>(1));
}

// The factor that takes a rounding error to half a unit, if it is within `margin` of that.
constexpr double widening(double margin)
{
    return 0.5 / (0.5 - margin);
}

// Whether a rounded value stays as it is when its error is so many times larger: Ziv's test.
template <class Factor> INLINE Longs is_clear_of_ties(Wide value, Factor factor)
{
    return fused(value.low, factor, value.high) == value.high;
}

struct Outcome {
    Doubles values;
    Longs is_sure;
    Longs has_error = {}; // among those that are sure: exp's underflow, or log's division by zero
};

// ---- The functions

// exp(x + tail), for |x| < 708. With x = (128 k + j) ln(2) / 128 + r, it is 2^k 2^(j / 128) exp(r).
template <class Tail, class Factor> INLINE Outcome plain_exp(Doubles x, Tail tail, Factor factor)
{
    const Doubles rounded = fused(x, 1 / EXP_STEP_HIGH, ROUNDER);
    const Doubles steps = rounded - ROUNDER;
    const Doubles r = fused(steps, -EXP_STEP_HIGH, x) + fused(steps, -EXP_STEP_LOW, tail);
    const auto [power, power_error] = look_up(POWERS_OF_TWO, (Longs)rounded & 127);
    const Doubles series = polynomial(r, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720);
    const Wide value = wide_fused(power, r + fused(r * r, series, power_error), power);
    const UnsignedLongs exponent = (UnsignedLongs)rounded >> 7 << 52;
    return {(Doubles)((UnsignedLongs)value.high + exponent), is_clear_of_ties(value, factor)};
}

INLINE Outcome exp_of(Doubles x, Doubles)
{
    const Longs is_plain = is_within(magnitude(x), 0x1p-200, 708) | is_zero(x);
    const Longs vanishes = is_within(-x, 746, INFINITY); // as far out in a bell curve
    const Outcome plain = plain_exp(or_one(is_plain, x), 0.0, widening(EXP_MARGIN));
    const Doubles values = choose(vanishes, Doubles{}, plain.values);
    return {values, (plain.is_sure & is_plain) | vanishes, vanishes};
}

// log(x) to 66 bits, for a positive normal x. With x = 2^k z, and c near 1 / z from a table, it
// is k ln(2) - log(c) + log(1 + r), where r = z c - 1 is exact.
INLINE Wide wide_log(Doubles x)
{
    // z is from 11/16 to 11/8. The exponent's field of `shifted` is k + 1024.
    const uint64_t bias = UINT64_C(1024) << 52;
    const UnsignedLongs shifted = (UnsignedLongs)x + (bias - bit_cast<uint64_t>(11.0 / 16));
    const UnsignedLongs field = shifted >> 52;
    const Doubles z = (Doubles)((UnsignedLongs)x + bias - (field << 52));
    const Doubles k = (Doubles)(field | bit_cast<uint64_t>(ROUNDER)) - (ROUNDER + 1024);
    const Longs rows = (Longs)(shifted >> 45) & 127;
    // One look-up gives both -log(c) and c, which rides in the last 20 bits.
    const auto [log_high, both] = look_up(LOGS, rows);
    const Wide coarse = {log_high, (Doubles)((Longs)both & ~0xfffff)};
    const Doubles r = fused(z, (Doubles)((UnsignedLongs)both << 44), -1.0);

    const Wide linear = exact_sum(fused(k, LN2_HIGH, coarse.high), r);
    const Wide quadratic = wide_fused(-0.5 * r, r, linear.high);
    const Doubles square = r * r;
    const Doubles odd = polynomial(square, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9);
    const Doubles even = polynomial(square, -1.0 / 4, -1.0 / 6, -1.0 / 8, -1.0 / 10);
    const Doubles small = fused(k, LN2_LOW, coarse.low) + linear.low + quadratic.low;
    return exact_sum(quadratic.high, fused(square * r, fused(r, even, odd), small));
}

INLINE Outcome log_of(Doubles x, Doubles)
{
    const Longs is_plain = is_within(x, DBL_MIN, INFINITY);
    const Wide value = wide_log(or_one(is_plain, x));
    const Longs is_sure = (is_plain & is_clear_of_ties(value, widening(LOG_MARGIN))) | is_zero(x);
    return {choose(is_zero(x), splat<Doubles>(-INFINITY), value.high), is_sure, is_zero(x)};
}

// exp(y log |x|). A negative x needs a whole y, and keeps its sign if that is odd.
INLINE Outcome pow_of(Doubles x, Doubles given_y)
{
    const Longs is_plain_x = is_within(magnitude(x), DBL_MIN, INFINITY);
    const Longs is_plain_y = is_within(magnitude(given_y), 0x1p-60, 0x1p50);
    const Doubles y = or_one(is_plain_y, given_y);
    const Doubles rounded_y = y + ROUNDER;
    const Longs is_real = ((Longs)x > -1) | (rounded_y - ROUNDER == y);
    const Longs sign = (Longs)x & (Longs)((UnsignedLongs)rounded_y << 63);

    const Wide log = wide_log(or_one(is_plain_x, magnitude(x)));
    const Doubles product = y * log.high;
    const Longs is_modest = magnitude(product) < 700;
    const Doubles exponent = choose(is_modest, product, Doubles{});
    const Doubles tail = fused(y, log.low, fused(y, log.high, -product));
    const Doubles factor = fused(magnitude(exponent), POW_WIDENING, widening(EXP_MARGIN));
    const Outcome plain = plain_exp(exponent, choose(is_modest, tail, Doubles{}), factor);

    const Longs gives_zero = ((Longs)x == 0) & (y > 0);
    const Doubles values = choose(gives_zero, Doubles{}, (Doubles)((Longs)plain.values | sign));
    const Longs is_sure = (plain.is_sure & is_plain_x & is_real & is_modest) | gives_zero;
    return {values, is_sure & is_plain_y};
}

// sin(x + QUARTERS pi / 2). With x = a + r, where a is in the table of 256 angles, it is
// sin(a) + cos(a) r + sin(a) (cos(r) - 1) + cos(a) (sin(r) - r).
template <int QUARTERS> INLINE Outcome sine_of(Doubles given, Doubles)
{
    const Longs is_plain = is_within(magnitude(given), 0x1p-60, 0x1p26);
    const Doubles x = or_one(is_plain, given);
    const Doubles rounded = fused(x, 1 / SINE_STEP_HIGH, ROUNDER + 64 * QUARTERS);
    const Doubles steps = rounded - (ROUNDER + 64 * QUARTERS);
    const Wide r = wide_fused(steps, splat<Doubles>(-SINE_STEP_LOW), //
                              fused(steps, -SINE_STEP_HIGH, x));
    const Longs rows = (Longs)rounded & 255;
    const Wide sine = look_up(SINES, rows);
    const Wide cosine = look_up(SINES + 64, rows);

    const Doubles square = r.high * r.high;
    const Doubles sine_series = polynomial(square, -1.0 / 6, 1.0 / 120, -1.0 / 5040);
    const Doubles cosine_series = polynomial(square, -1.0 / 2, 1.0 / 24, -1.0 / 720);
    const Wide linear = wide_fused(cosine.high, r.high, sine.high);
    Doubles rest = fused(cosine.low, r.high, sine.low + linear.low);
    rest = fused(cosine.high, fused(square * r.high, sine_series, r.low), rest);
    rest = fused(sine.high * square, cosine_series, rest);
    const Wide value = exact_sum(linear.high, rest);

    // Very near a zero, r has too few bits left.
    const Longs is_accurate = magnitude(value.high) > magnitude(x) * 0x1p-30;
    const Longs is_sure = is_plain & is_accurate & is_clear_of_ties(value, widening(SINE_MARGIN));
    const Doubles at_zero = QUARTERS ? splat<Doubles>(1) : given;
    return {choose(is_zero(given), at_zero, value.high), is_sure | is_zero(given)};
}

// ---- Blocks

// A bit for each lane of a mask.
INLINE unsigned bits_of(Longs mask)
{
#if defined __AVX512F__
    return _mm512_movepi64_mask((__m512i)mask);
#elif defined NATIVE_WIDTH
    return _mm256_movemask_pd((__m256d)mask);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES<double>; lane++) {
        bits |= (mask[lane] & 1) << lane;
    }
    return bits;
#endif
}

template <Outcome FUNCTION(Doubles, Doubles), int FLAG = 0, bool HAS_Y = false>
static int compute(double *results, const double *x, const double *y, int n, uint16_t *doubtful)
{
    // Doubt is noted in bits, and listed afterwards, so that the main loop has no branch to miss.
    uint64_t doubts[ELEMENTARY_BLOCK / 64];
    Longs has_error = {};
    const Doubles ones = splat<Doubles>(1);
    for (int first = 0; first < n; first += 64) {
        const int length = least(64, n - first);
        uint64_t sure = 0;
        auto outcome_at = [&](int at, int count) INLINED {
            const Doubles second = HAS_Y ? load_lanes(y + first + at, count, ones) : ones;
            return FUNCTION(load_lanes(x + first + at, count, ones), second);
        };
        auto keep = [&](const Outcome &outcome, int at, int count) INLINED {
            store_lanes(results + first + at, count, outcome.values);
            sure |= uint64_t(bits_of(outcome.is_sure)) << at;
            has_error |= outcome.has_error;
        };
        // Two vectors at a time, since each is one long chain of steps that wait for each other.
        constexpr int WIDTH = LANES<double>;
        int at = 0;
        for (; at + 2 * WIDTH <= length; at += 2 * WIDTH) {
            const Outcome left = outcome_at(at, WIDTH);
            const Outcome right = outcome_at(at + WIDTH, WIDTH);
            keep(left, at, WIDTH);
            keep(right, at + WIDTH, WIDTH);
        }
        for (; at < length; at += WIDTH) {
            const int count = least(WIDTH, length - at);
            keep(outcome_at(at, count), at, count);
        }
        doubts[first / 64] = ~sure & (~UINT64_C(0) >> (64 - length));
    }
    if (any_lane(has_error)) {
        raise_flags(FLAG);
    }
    int count = 0;
    for (int first = 0; first < n; first += 64) {
        for (uint64_t bits = doubts[first / 64]; bits; bits &= bits - 1) {
            doubtful[count++] = first + __builtin_ctzll(bits);
        }
    }
    return count;
}

void install_elementary_functions(Kernels &table)
{
    table.elementary[EXP] = compute<exp_of, FLAG_UNDERFLOW>;
    table.elementary[LOG] = compute<log_of, FLAG_DIVIDE>;
    table.elementary[POW] = compute<pow_of, 0, true>;
    table.elementary[SIN] = compute<sine_of<0>>;
    table.elementary[COS] = compute<sine_of<1>>;
}

#else

void install_elementary_functions(Kernels &) {}

#endif

} // namespace LEVEL
