/* The float64 twins of what layer_functions.c needs from activations.h. */
#include "vectors.h"

typedef double doubles VECTOR(VECTOR_BYTES);
typedef int64_t masks VECTOR(VECTOR_BYTES);
typedef uint64_t double_bits VECTOR(VECTOR_BYTES);

#define ALL(x) ((doubles){0} + (x))
#define LARGEST_REAL 0x1p1022
/* Adding this rounds to a whole number, which lands in the low bits. */
#define ROUNDER 0x1.8p52

INLINE doubles choose(masks where, doubles yes, doubles no)
{
    return (doubles)((where & (masks)yes) | (~where & (masks)no));
}

INLINE doubles magnitude(doubles x) { return (doubles)((masks)x & INT64_MAX); }

/* Keeps a NaN in x. */
#if defined __AVX512F__
INLINE doubles at_least(doubles x, doubles bound) { return (doubles)_mm512_max_pd(bound, x); }
#elif defined NATIVE_WIDTH
INLINE doubles at_least(doubles x, doubles bound) { return (doubles)_mm256_max_pd(bound, x); }
#else
INLINE doubles at_least(doubles x, doubles bound) { return choose(x < bound, bound, x); }
#endif

/* An even number of coefficients, the highest first, as two chains that run side by side. */
INLINE doubles polynomial(doubles x, const double *coefficients, const int count)
{
    const doubles square = x * x;
    doubles odd = ALL(coefficients[0]), even = ALL(coefficients[1]);
    UNROLL for (int i = 2; i < count; i += 2)
        odd = odd * square + coefficients[i], even = even * square + coefficients[i + 1];
    return odd * x + even;
}

/* 0 where the result would be subnormal. */
INLINE doubles exp_of_negative(doubles x)
{
    static const double taylor[] = {
        1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040,
        1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1,
    };
    x = at_least(x, ALL(-709));
    const doubles rounded = x * 1.4426950408889634 + (ROUNDER + 1023), whole = rounded - (ROUNDER + 1023);
    const doubles r = x - whole * 0x1.62e42feep-1 - whole * 0x1.a39ef35793c76p-33; /* log 2, in two parts */
    const doubles power = (doubles)((double_bits)rounded << 52);
    return power * (polynomial(r, taylor, 12) * r + 1);
}

/* max(x, 0) - |x| * Q(|x|), with Q the normal tail. */
INLINE doubles gelu(doubles x)
{
    /* Chebyshev interpolant of (t + 5) * exp(t^2 / 2) * Q(t) in (t - 5) / (t + 5), for t up to 38.6; error 2e-17. */
    static const double tail[] = {
        2.2323332791752095e-09, 7.65312063943795e-09, -1.0614920322927864e-08, -6.672820785127477e-08,
        4.371921284760563e-08, 4.3448695018813605e-07, -3.374416964082828e-07, -2.7703407188248636e-06,
        3.981146126007746e-06, 1.6681705950251498e-05, -4.9762839299093714e-05, -5.937586513679217e-05,
        0.0005448990595948608, -0.0007978693753298077, -0.0029933767686925817, 0.020795066797636458,
        -0.06911863870650779, 0.16502036617049629, -0.3135331566712962, 0.49530561596997424,
        -0.6653825028900568, 0.769193049750063,
    };
    const doubles t = -at_least(-magnitude(x), ALL(-38)), inverse = 1 / (t + 5);
    return at_least(x, ALL(0)) - t * inverse * polynomial((t - 5) * inverse, tail, 22) * exp_of_negative(-0.5 * t * t);
}

/* The bound turns -inf * 0 into 0. */
INLINE doubles gelu_tanh(doubles x)
{
    const doubles gate = x * (1.5957691216057308 + 0.07135481627260025 * x * x);
    const doubles small = exp_of_negative(-magnitude(gate));
    return at_least(x, ALL(-LARGEST_REAL)) * (choose(gate < 0, small, ALL(1)) / (1 + small));
}
