/* Vectors of complex numbers, whose parts lie side by side. Meson sets REAL. */
#include "vectors.h"

typedef REAL reals VECTOR(VECTOR_BYTES);
enum { COMPLEX_KIND = REAL_BYTES == 4 ? KIND_C64 : KIND_C128, ITEM = 2 * REAL_BYTES, LANES = VECTOR_BYTES / ITEM };

#define PAIRS_1(PAIR, i) PAIR(i)
#define PAIRS_2(PAIR, i) PAIRS_1(PAIR, i), PAIRS_1(PAIR, i + 2)
#define PAIRS_4(PAIR, i) PAIRS_2(PAIR, i), PAIRS_2(PAIR, i + 4)
#define PAIRS_8(PAIR, i) PAIRS_4(PAIR, i), PAIRS_4(PAIR, i + 8)
#if VECTOR_BYTES / REAL_BYTES == 16
#define EACH_PAIR(PAIR) PAIRS_8(PAIR, 0)
#elif VECTOR_BYTES / REAL_BYTES == 8
#define EACH_PAIR(PAIR) PAIRS_4(PAIR, 0)
#elif VECTOR_BYTES / REAL_BYTES == 4
#define EACH_PAIR(PAIR) PAIRS_2(PAIR, 0)
#else
#define EACH_PAIR(PAIR) PAIRS_1(PAIR, 0)
#endif

INLINE reals in_every_lane(REAL real, REAL imag)
{
#define PARTS(i) real, imag
    return (reals){EACH_PAIR(PARTS)};
}

INLINE reals swap_parts(reals x)
{
#define SWAPPED(i) i + 1, i
    return __builtin_shufflevector(x, x, EACH_PAIR(SWAPPED));
}

/* A real scale must not mix an infinite part into the other. */
INLINE reals scaled(reals x, REAL real, REAL imag)
{
    return imag == 0 ? real * x : real * x + in_every_lane(-imag, imag) * swap_parts(x);
}

/* Idle lanes hold a quiet NaN, which raises no flag whatever it meets. */
INLINE reals load_padded(const char *from, ptrdiff_t bytes) { return (reals)load_part(from, bytes, ~(words){0}); }
