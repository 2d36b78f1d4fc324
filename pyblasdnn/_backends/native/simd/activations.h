/* Activations on float32 vectors. NaN gives NaN, and an infinity gives the function's limit. */
#include "vectors.h"

#define ALL(x) ((floats){0} + (x))
#define LARGEST_REAL 0x1p126f
#define LOG2_E 1.442695041f

INLINE floats choose(ints where, floats yes, floats no) { return (floats)((where & (ints)yes) | (~where & (ints)no)); }
INLINE floats magnitude(floats x) { return (floats)((ints)x & 0x7fffffff); }

/* Both keep a NaN in x. */
#if defined __AVX512F__
INLINE floats at_least(floats x, floats bound) { return (floats)_mm512_max_ps(bound, x); }
INLINE floats at_most(floats x, floats bound) { return (floats)_mm512_min_ps(bound, x); }
#elif defined __AVX2__ && VECTOR_BYTES == 32
INLINE floats at_least(floats x, floats bound) { return (floats)_mm256_max_ps(bound, x); }
INLINE floats at_most(floats x, floats bound) { return (floats)_mm256_min_ps(bound, x); }
#else
INLINE floats at_least(floats x, floats bound) { return choose(x < bound, bound, x); }
INLINE floats at_most(floats x, floats bound) { return choose(x > bound, bound, x); }
#endif

/* Adding this rounds to a whole number, which lands in the low bits. */
#define ROUNDER 0x1.8p23f

/* 2^x is power * (1 + excess), for x in [-127, 127]. Below -126.5 the power is 0. */
INLINE floats split_exp2(floats x, floats *power)
{
    const floats rounded = x + (ROUNDER + 127), r = x - (rounded - (ROUNDER + 127));
    *power = (floats)((words)rounded << 23);
    /* Chebyshev interpolant of (2^r - 1) / r on [-0.5, 0.5]; relative error 1.3e-8. */
    const floats p = ((1.545316294e-4f * r + 1.339086336e-3f) * r + 9.618082557e-3f) * r + 5.550357114e-2f;
    return ((p * r + 2.402265076e-1f) * r + 6.931471880e-1f) * r;
}

INLINE floats exp2_within_range(floats x)
{
    floats power, excess = split_exp2(x, &power);
    return power * excess + power;
}

INLINE floats exp_of_negative(floats x) { return exp2_within_range(at_least(x * LOG2_E, ALL(-127))); }

INLINE floats sigmoid(floats x)
{
    const floats small = exp_of_negative(-magnitude(x));
    return choose(x < 0, small, ALL(1)) / (1 + small);
}

/* The bound turns -inf * 0 into 0. */
INLINE floats gated(floats x, floats gate) { return at_least(x, ALL(-LARGEST_REAL)) * sigmoid(gate); }

INLINE floats gelu_tanh(floats x) { return gated(x, x * (1.595769122f + 0.071354816f * x * x)); }

INLINE floats hyperbolic_tangent(floats x)
{
    floats power, excess = split_exp2(at_least(magnitude(x) * (-2 * LOG2_E), ALL(-127)), &power);
    const floats less_one = power * excess + (power - 1);
    return (floats)((words)magnitude(less_one / (less_one + 2)) | ((words)x & 0x80000000));
}

/* max(x, 0) - |x| * Q(|x|), with Q the normal tail. */
INLINE floats gelu(floats x)
{
    const floats t = at_most(magnitude(x), ALL(6));
    /* Weighted minimax fit of log2 Q on [0, 6]; the error in gelu is 7e-8. Beyond 6, Q < 1e-9. */
    floats p = ((-8.519195900e-7f * t + 1.489011445e-5f) * t - 6.813667477e-5f) * t - 4.205490775e-4f;
    p = (((p * t + 7.422463581e-3f) * t - 5.272824340e-2f) * t - 4.591407035e-1f) * t - 1.151111469f;
    return at_least(x, ALL(0)) - (floats)((ints)t & (t < 6)) * exp2_within_range(p * t - 1);
}

INLINE floats activate(const Activation activation, floats x)
{
    switch (activation) {
    case ACTIVATION_RELU: return at_least(x, ALL(0));
    case ACTIVATION_GELU: return gelu(x);
    case ACTIVATION_GELU_TANH: return gelu_tanh(x);
    case ACTIVATION_SILU: return gated(x, x);
    case ACTIVATION_TANH: return hyperbolic_tangent(x);
    case ACTIVATION_SIGMOID: return sigmoid(x);
    default: return x;
    }
}
