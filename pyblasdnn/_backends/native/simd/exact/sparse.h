/* A compressed matrix times a dense one. Each result takes its terms in the order in which they are stored.
 * Included once for each real ITEM. */

#define INDEX(array, at) (is_long ? ((const int64_t *)(array))[at] : (ptrdiff_t)((const int32_t *)(array))[at])

/* Adds the terms from `begin` to `end` to `held` vectors of one row of the target, from real number `at` on. */
#define DEFINE_TERMS(bytes)                                                                                      \
    INLINE void TYPED(terms_##bytes)(ITEM *target, const Sparse *job, ptrdiff_t begin, ptrdiff_t end,            \
                                     ptrdiff_t major, ptrdiff_t at, const int held, const int parts, int is_long) \
    {                                                                                                            \
        typedef ITEM part VECTOR(bytes);                                                                         \
        enum { LANES = bytes / sizeof(ITEM) };                                                                   \
        const ITEM *values = job->values;                                                                        \
        part sums[HELD], signs;                                                                                  \
        UNROLL for (int lane = 0; lane < LANES; lane++) signs[lane] = lane % 2 ? 1 : -1;                         \
        UNROLL for (int v = 0; v < held; v++) sums[v] = ((part *)(target + at))[v];                              \
        for (ptrdiff_t t = begin; t < end; t++) {                                                                \
            const ptrdiff_t row = major < 0 ? INDEX(job->indices, t) : major;                                    \
            const part *x = (const part *)((const ITEM *)job->source + row * job->cols * parts + at);            \
            UNROLL for (int v = 0; v < held; v++) {                                                              \
                part term = values[parts * t] * x[v], swapped;                                                   \
                UNROLL for (int lane = 0; lane < LANES; lane++) swapped[lane] = x[v][(lane ^ 1) % LANES];        \
                if (parts == 2) term += values[2 * t + 1] * signs * swapped;                                     \
                sums[v] += term;                                                                                 \
            }                                                                                                    \
        }                                                                                                        \
        UNROLL for (int v = 0; v < held; v++) ((part *)(target + at))[v] = sums[v];                              \
    }
#define WIDEST PASTE(PASTE(terms, VECTOR_BYTES), ITEM)
DEFINE_TERMS(8)
DEFINE_TERMS(16)
#if VECTOR_BYTES > 16
DEFINE_TERMS(32)
#endif
#if VECTOR_BYTES > 32
DEFINE_TERMS(64)
#endif

/* With a `major`, every term is of that row of the source. */
INLINE void TYPED(add_terms)(ITEM *target, const Sparse *job, ptrdiff_t begin, ptrdiff_t end, ptrdiff_t major,
                             const int parts, int is_long)
{
    const ptrdiff_t reals = job->cols * parts;
    ptrdiff_t at = 0;
#define WHILE_FITS(terms, held, bytes)                                                       \
    for (; (reals - at) * (ptrdiff_t)sizeof(ITEM) >= held * bytes; at += held * bytes / sizeof(ITEM)) \
        terms(target, job, begin, end, major, at, held, parts, is_long);
    WHILE_FITS(WIDEST, HELD, VECTOR_BYTES)
    WHILE_FITS(WIDEST, 2, VECTOR_BYTES)
#if VECTOR_BYTES > 32
    WHILE_FITS(TYPED(terms_64), 1, 64)
#endif
#if VECTOR_BYTES > 16
    WHILE_FITS(TYPED(terms_32), 1, 32)
#endif
    WHILE_FITS(TYPED(terms_16), 1, 16)
    WHILE_FITS(TYPED(terms_8), 1, 8)
#undef WHILE_FITS
    if (at < reals) {
        ITEM sum = target[at];
        for (ptrdiff_t t = begin; t < end; t++) {
            const ptrdiff_t row = major < 0 ? INDEX(job->indices, t) : major;
            sum += ((const ITEM *)job->values)[t] * ((const ITEM *)job->source)[row * reals + at];
        }
        target[at] = sum;
    }
}

INLINE void TYPED(times_vector)(const Sparse *job, ptrdiff_t first, ptrdiff_t stop, const int parts, const int is_long)
{
    const ITEM *values = job->values, *source = job->source;
    ITEM *target = job->target;
    for (ptrdiff_t row = first, t = INDEX(job->starts, first); row < stop; row++) {
        const ptrdiff_t end = INDEX(job->starts, row + 1);
        if (parts == 2 && sizeof(ITEM) == 8) {
            TYPED(terms_16)(target + 2 * row, job, t, end, -1, 0, 1, 2, is_long);
        } else if (parts == 2) {
            TYPED(terms_8)(target + 2 * row, job, t, end, -1, 0, 1, 2, is_long);
        } else {
            ITEM sum = target[row];
            for (; t < end; t++) {
                sum += values[t] * source[INDEX(job->indices, t)];
                __asm__("" : "+r"(t)); /* a vectorised loop would only add in order more slowly */
            }
            target[row] = sum;
        }
        t = end;
    }
}

/* The terms that fall in these rows are listed first, with no branch, and their rows are then fetched ahead. */
INLINE void TYPED(by_columns)(const Sparse *job, ptrdiff_t first, ptrdiff_t stop, const int parts)
{
    enum { LISTED = 256, AHEAD = 6 };
    struct { ptrdiff_t row, term, column; } listed[LISTED];
    const int is_long = job->has_long_indices;
    const ptrdiff_t reals = job->cols * parts, end = INDEX(job->starts, job->majors);
    ITEM *target = job->target;
    for (ptrdiff_t column = 0, t = INDEX(job->starts, 0); t < end;) {
        int count = 0;
        for (; count < LISTED && t < end; t++) {
            while (t >= INDEX(job->starts, column + 1)) column++;
            const ptrdiff_t row = INDEX(job->indices, t);
            listed[count].row = row, listed[count].term = t, listed[count].column = column;
            count += (size_t)(row - first) < (size_t)(stop - first);
        }
        for (int i = 0; i < count; i++) {
            const char *ahead = (char *)(target + listed[i + AHEAD < count ? i + AHEAD : i].row * reals);
            __builtin_prefetch(ahead, 1), __builtin_prefetch(ahead + 64, 1);
            ITEM *restrict sums = target + listed[i].row * reals;
            const ITEM *x = (const ITEM *)job->source + listed[i].column * reals;
            const ITEM value = ((const ITEM *)job->values)[listed[i].term];
            if (parts == 2) {
                TYPED(add_terms)(sums, job, listed[i].term, listed[i].term + 1, listed[i].column, 2, is_long);
                continue;
            }
            _Pragma("omp simd") for (ptrdiff_t j = 0; j < reals; j++) sums[j] += value * x[j];
        }
    }
}

INLINE void TYPED(multiply)(const Sparse *given, ptrdiff_t first, ptrdiff_t stop, const int parts)
{
    const Sparse job = *given;
    const int is_long = job.has_long_indices;
    ITEM *target = job.target;
    if (job.is_by_columns) {
        TYPED(by_columns)(&job, first, stop, parts);
    } else if (job.cols > 1) {
        for (ptrdiff_t row = first; row < stop; row++)
            TYPED(add_terms)(target + row * job.cols * parts, &job, INDEX(job.starts, row), INDEX(job.starts, row + 1),
                             -1, parts, is_long);
    } else if (is_long) {
        TYPED(times_vector)(&job, first, stop, parts, 1);
    } else {
        TYPED(times_vector)(&job, first, stop, parts, 0);
    }
}

static void TYPED(multiply_real)(const Sparse *job, ptrdiff_t first, ptrdiff_t stop)
{
    TYPED(multiply)(job, first, stop, 1);
}

static void TYPED(multiply_complex)(const Sparse *job, ptrdiff_t first, ptrdiff_t stop)
{
    TYPED(multiply)(job, first, stop, 2);
}
