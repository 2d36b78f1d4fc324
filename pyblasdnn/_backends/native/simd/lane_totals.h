/* Adds up the lanes of several vectors at once. The including file defines `reals`. */

#define EACH_2(x, half, i) x(half, i), x(half, i + 1)
#define EACH_4(x, half, i) EACH_2(x, half, i), EACH_2(x, half, i + 2)
#define EACH_8(x, half, i) EACH_4(x, half, i), EACH_4(x, half, i + 4)
#define EACH_16(x, half, i) EACH_8(x, half, i), EACH_8(x, half, i + 8)
#if VECTOR_BYTES / REAL_BYTES == 16
#define REAL_LANES 16
#elif VECTOR_BYTES / REAL_BYTES == 8
#define REAL_LANES 8
#elif VECTOR_BYTES / REAL_BYTES == 4
#define REAL_LANES 4
#else
#define REAL_LANES 2
#endif

/* Two vectors hold groups of 2 * half lanes. These are the lanes of each group's halves. */
#define LOW_LANE(half, i) ((i) / half * 2 * half + (i) % half)
#define HIGH_LANE(half, i) ((LOW_LANE(half, i) + half) % (2 * REAL_LANES))
#define HALVES(x, y, LANE, half) __builtin_shufflevector(x, y, PASTE(EACH, REAL_LANES)(LANE, half, 0))

/* Leaves the `count` totals side by side at the start of `sums`. Each is added in the same order, whatever the
 * count, which keeps a @ a.T symmetric. */
INLINE void add_up_lanes(reals *sums, const int count)
{
#define FOLD(half)                                                                                   \
    if (half < REAL_LANES) {                                                                         \
        const int left = ceil_div(count * 2 * half, REAL_LANES);                                     \
        UNROLL for (int i = 0; i < left; i += 2) {                                                   \
            const reals x = sums[i], y = sums[least(i + 1, left - 1)];                               \
            sums[i / 2] = HALVES(x, y, LOW_LANE, half) + HALVES(x, y, HIGH_LANE, half);              \
        }                                                                                            \
    }
    FOLD(8) FOLD(4) FOLD(2) FOLD(1)
#undef FOLD
}
