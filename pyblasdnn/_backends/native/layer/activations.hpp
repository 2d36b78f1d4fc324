// Activations on vectors of float32 and float64. NaN gives NaN, and an infinity gives the
// function's limit.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// A power of two near the top of the range, whose inverse is a normal number too.
template <class T> constexpr T LARGEST_REAL = sizeof(T) == 4 ? 0x1p126 : 0x1p1022;

// Adding this rounds to a whole number, which lands in the low bits.
template <class T> constexpr T ROUNDER = sizeof(T) == 4 ? 0x1.8p23 : 0x1.8p52;

// ---- Bounds. They keep a NaN in x.

#if defined __AVX512F__
INLINE Floats at_least(Floats x, Floats bound)
{
    return _mm512_max_ps(bound, x);
}

INLINE Floats at_most(Floats x, Floats bound)
{
    return _mm512_min_ps(bound, x);
}

INLINE Doubles at_least(Doubles x, Doubles bound)
{
    return _mm512_max_pd(bound, x);
}
#elif defined NATIVE_WIDTH
INLINE Floats at_least(Floats x, Floats bound)
{
    return _mm256_max_ps(bound, x);
}

INLINE Floats at_most(Floats x, Floats bound)
{
    return _mm256_min_ps(bound, x);
}

INLINE Doubles at_least(Doubles x, Doubles bound)
{
    return _mm256_max_pd(bound, x);
}
#else
template <class V> INLINE V at_least(V x, V bound)
{
    return greater(x, bound);
}

INLINE Floats at_most(Floats x, Floats bound)
{
    return lesser(x, bound);
}
#endif

template <class V> INLINE V positive_part(V x)
{
    return at_least(x, V{});
}

// ---- float32

constexpr float LOG2_E = 1.442695041f;

// 2^x = power * (1 + excess), where the power has a whole exponent.
struct SplitPower {
    Floats power, excess;
};

// For x from -127 to 127. Below -126.5 the power is 0.
INLINE SplitPower split_exp2(Floats x)
{
    constexpr float BIASED_ROUNDER = ROUNDER<float> + 127;
    const Floats rounded = x + BIASED_ROUNDER;
    const Floats r = x - (rounded - BIASED_ROUNDER);
    // Chebyshev interpolant of (2^r - 1) / r on [-0.5, 0.5], with a relative error of 1.3e-8.
    Floats p = 1.545316294e-4f * r + 1.339086336e-3f;
    p = p * r + 9.618082557e-3f;
    p = p * r + 5.550357114e-2f;
    p = p * r + 2.402265076e-1f;
    p = p * r + 6.931471880e-1f;
    return {(Floats)((Words)rounded << 23), p * r};
}

INLINE Floats exp2_within_range(Floats x)
{
    const SplitPower split = split_exp2(x);
    return split.power * split.excess + split.power;
}

// exp(x) for x <= 0, or 0 where that would be subnormal.
INLINE Floats exp_of_negative(Floats x)
{
    return exp2_within_range(at_least(x * LOG2_E, splat<Floats>(-127)));
}

// With e = expm1(-2 |x|), tanh |x| = |e / (e + 2)|.
INLINE Floats hyperbolic_tangent(Floats x)
{
    const Floats exponent = at_least(magnitude(x) * (-2 * LOG2_E), splat<Floats>(-127));
    const SplitPower split = split_exp2(exponent);
    const Floats less_one = split.power * split.excess + (split.power - 1);
    const Words sign = (Words)x & 0x80000000;
    return (Floats)((Words)magnitude(less_one / (less_one + 2)) | sign);
}

// max(x, 0) - |x| * Q(|x|), where Q is the normal distribution's tail.
INLINE Floats gelu(Floats x)
{
    const Floats t = at_most(magnitude(x), splat<Floats>(6));
    // Weighted minimax fit of log2 Q on [0, 6]. The error in gelu is 7e-8. Beyond 6, Q < 1e-9.
    Floats p = -8.519195900e-7f * t + 1.489011445e-5f;
    p = p * t - 6.813667477e-5f;
    p = p * t - 4.205490775e-4f;
    p = p * t + 7.422463581e-3f;
    p = p * t - 5.272824340e-2f;
    p = p * t - 4.591407035e-1f;
    p = p * t - 1.151111469f;
    const Floats tail = exp2_within_range(p * t - 1);
    return positive_part(x) - choose(t < 6, t, Floats{}) * tail;
}

// ---- float64

// An even number of coefficients, the highest first, as two chains that run side by side.
template <int COUNT> INLINE Doubles polynomial(Doubles x, const double (&coefficients)[COUNT])
{
    const Doubles square = x * x;
    Doubles odd = splat<Doubles>(coefficients[0]);
    Doubles even = splat<Doubles>(coefficients[1]);
    UNROLL
    for (int i = 2; i < COUNT; i += 2) {
        odd = odd * square + coefficients[i];
        even = even * square + coefficients[i + 1];
    }
    return odd * x + even;
}

// exp(x) for x <= 0, or 0 where that would be subnormal.
INLINE Doubles exp_of_negative(Doubles x)
{
    // Taylor's series of (exp(r) - 1) / r.
    static constexpr double TAYLOR[] = {
        1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040,
        1. / 720,       1. / 120,      1. / 24,      1. / 6,      1. / 2,     1,
    };
    constexpr double BIASED_ROUNDER = ROUNDER<double> + 1023;
    constexpr double LOG_2_HIGH = 0x1.62e42feep-1;
    constexpr double LOG_2_LOW = 0x1.a39ef35793c76p-33;
    x = at_least(x, splat<Doubles>(-709));
    const Doubles rounded = x * 1.4426950408889634 + BIASED_ROUNDER;
    const Doubles whole = rounded - BIASED_ROUNDER;
    const Doubles r = x - whole * LOG_2_HIGH - whole * LOG_2_LOW;
    const Doubles power = (Doubles)((Vector<uint64_t>)rounded << 52);
    return power * (polynomial(r, TAYLOR) * r + 1);
}

// max(x, 0) - |x| * Q(|x|), where Q is the normal distribution's tail.
INLINE Doubles gelu(Doubles x)
{
    // Chebyshev interpolant of (t + 5) * exp(t^2 / 2) * Q(t) in (t - 5) / (t + 5), for t up to
    // 38.6. Its error is 2e-17.
    static constexpr double TAIL[] = {
        2.2323332791752095e-09, 7.65312063943795e-09,    -1.0614920322927864e-08,
        -6.672820785127477e-08, 4.371921284760563e-08,   4.3448695018813605e-07,
        -3.374416964082828e-07, -2.7703407188248636e-06, 3.981146126007746e-06,
        1.6681705950251498e-05, -4.9762839299093714e-05, -5.937586513679217e-05,
        0.0005448990595948608,  -0.0007978693753298077,  -0.0029933767686925817,
        0.020795066797636458,   -0.06911863870650779,    0.16502036617049629,
        -0.3135331566712962,    0.49530561596997424,     -0.6653825028900568,
        0.769193049750063,
    };
    const Doubles t = -at_least(-magnitude(x), splat<Doubles>(-38));
    const Doubles inverse = 1 / (t + 5);
    const Doubles fitted = polynomial((t - 5) * inverse, TAIL);
    return positive_part(x) - t * inverse * fitted * exp_of_negative(-0.5 * t * t);
}

// ---- Either precision

template <class V> INLINE V sigmoid(V x)
{
    const V small = exp_of_negative(-magnitude(x));
    return choose(x < 0, small, splat<V>(1)) / (1 + small);
}

// x * sigmoid(gate). The bound turns -inf * 0 into 0.
template <class V> INLINE V gated(V x, V gate)
{
    return at_least(x, splat<V>(-LARGEST_REAL<ItemOf<V>>)) * sigmoid(gate);
}

// x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))), written with a sigmoid.
template <class V> INLINE V gelu_tanh(V x)
{
    using T = ItemOf<V>;
    return gated(x, x * (T(1.5957691216057308) + T(0.07135481627260025) * x * x));
}

} // namespace LEVEL
