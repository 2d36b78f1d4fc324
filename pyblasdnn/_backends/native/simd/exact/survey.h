/* Looks for the values on which the order of an instruction's operands shows. Included once for each real ITEM. */

static void TYPED(survey)(Survey *found, const void *items, ptrdiff_t n)
{
    typedef BITS bits __attribute__((may_alias));
    typedef union { ITEM value; BITS bits; } Either;
    const BITS sign = (Either){-0.0}.bits, infinity = (Either){INFINITY}.bits, *x = (const bits *)items;
    BITS largest = 0, least = 0;
    /* Magnitudes order as their bits do, with NaN on top, and no bits are less than those of -0.0. */
    for (ptrdiff_t i = 0; i < n; i++) {
        const BITS item = ((const bits *)x)[i], size = item & ~sign;
        largest = size > largest ? size : largest;
        least = item < least ? item : least;
    }
    if (largest > infinity) {
        BITS either = 0, both = -1;
        largest = 0;
        for (ptrdiff_t i = 0; i < n; i++) {
            const BITS item = ((const bits *)x)[i], is_nan = -(BITS)((item & ~sign) > infinity);
            const BITS size = item & ~sign & ~is_nan;
            either |= item & is_nan, both &= item | ~is_nan;
            largest = size > largest ? size : largest;
        }
        found->nans_or |= either, found->nans_and &= both;
    }
    found->largest = fmax(found->largest, (Either){.bits = largest}.value);
    found->has_negative_zero |= least == sign;
}
