/* LU and Cholesky factorisations of small float64 matrices, one matrix in each lane of a vector. */
#include "vectors.h"

typedef double doubles VECTOR(VECTOR_BYTES);
typedef int64_t masks VECTOR(VECTOR_BYTES);
enum { LANES = VECTOR_BYTES / sizeof(double), MOST_SIDE = 64 };

/* Whether a pivot is exactly 0 depends on the order of operations, so one this much below the largest item is
 * LAPACK's to judge. So are items and determinants near the ends of the range. */
#define TINY_PIVOT 1e-9
/* A small pivot magnifies the rounding errors of later ones. This much of that leaves them a few good digits. */
#define LARGEST_GROWTH 1e12
#define LARGEST_ITEM 1e100
#define LARGEST_DETERMINANT 1e200

INLINE doubles choose(masks where, doubles yes, doubles no)
{
    return (doubles)((where & (masks)yes) | (~where & (masks)no));
}

INLINE doubles magnitude(doubles x) { return (doubles)((masks)x & INT64_MAX); }
INLINE masks is_within(doubles x, double largest) { return (magnitude(x) < largest) & (magnitude(x) > 1 / largest); }

/* Exact whenever the quotient is, which x * inverse is not. */
INLINE doubles quotient(doubles x, doubles divisor, doubles inverse)
{
#ifdef __FMA__
    const doubles rough = x * inverse;
    return rough + (x - rough * divisor) * inverse;
#else
    return x / divisor;
#endif
}

/* Idle lanes repeat the last matrix. Returns the sum of the magnitudes, which keeps a NaN. */
INLINE doubles gather(doubles *to, ptrdiff_t pitch, Matrix x, ptrdiff_t count, const ptrdiff_t rows, ptrdiff_t cols,
                      const int lower_only)
{
    const char *matrices[LANES];
    doubles size = {0};
    UNROLL for (int lane = 0; lane < LANES; lane++) matrices[lane] = item_at(x, least(lane, count - 1), 0, 0);
    for (ptrdiff_t i = 0; i < rows; i++)
        for (ptrdiff_t j = 0; j < (lower_only ? i + 1 : cols); j++) {
            doubles items = {0};
            UNROLL for (int lane = 0; lane < LANES; lane++)
                items[lane] = *(const double *)(matrices[lane] + i * x.row_stride + j * x.col_stride);
            to[i * pitch + j] = items;
            size += magnitude(items);
        }
    return size;
}

INLINE unsigned scatter(const Systems *s, const doubles *from, ptrdiff_t pitch, ptrdiff_t rows, ptrdiff_t cols,
                        masks is_sound)
{
    const Matrix result = s->result;
    unsigned left_alone = 0;
    for (int lane = 0; lane < s->count; lane++) {
        if (!is_sound[lane]) left_alone |= 1u << lane;
        else
            for (ptrdiff_t i = 0; i < rows; i++)
                for (ptrdiff_t j = 0; j < cols; j++)
                    *(double *)item_at(result, lane, i, j) = ((const double *)&from[i * pitch + j])[lane];
    }
    return left_alone;
}

/* Partial pivoting, as in LAPACK: the first largest item of the column. Returns the lanes whose rows changed places. */
INLINE masks bring_up_pivot(doubles *m, const ptrdiff_t n, const ptrdiff_t pitch, ptrdiff_t k)
{
    doubles largest = magnitude(m[k * pitch + k]);
    masks row = (masks){0} + k;
    for (ptrdiff_t i = k + 1; i < n; i++) {
        const masks is_larger = magnitude(m[i * pitch + k]) > largest;
        largest = choose(is_larger, magnitude(m[i * pitch + k]), largest);
        row = (is_larger & i) | (~is_larger & row);
    }
    uint64_t rows = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++) rows |= UINT64_C(1) << row[lane];
    for (rows &= ~(UINT64_C(1) << k); rows; rows &= rows - 1) {
        const ptrdiff_t i = __builtin_ctzll(rows);
        for (ptrdiff_t j = k; j < pitch; j++) {
            const doubles upper = m[k * pitch + j], lower = m[i * pitch + j];
            m[k * pitch + j] = choose(row == i, lower, upper);
            m[i * pitch + j] = choose(row == i, upper, lower);
        }
    }
    return row != k;
}

INLINE unsigned eliminate(const Systems *s, doubles *m, const ptrdiff_t n)
{
    const ptrdiff_t cols = s->factoring == SOLVE ? s->cols : 0, pitch = n + cols;
    const doubles size = gather(m, pitch, s->a, s->count, n, n, 0);
    masks is_sound = is_within(size, LARGEST_ITEM);
    if (cols && s->b.data) is_sound &= gather(m + n, pitch, s->b, s->count, n, cols, 0) < LARGEST_ITEM;
    for (ptrdiff_t i = 0; i < n && !s->b.data; i++)
        for (ptrdiff_t j = 0; j < cols; j++) m[i * pitch + n + j] = (doubles){0} + (double)(i == j);
    doubles determinant = (doubles){0} + 1, inverses[MOST_SIDE], growths[MOST_SIDE];
    for (ptrdiff_t j = 0; j < n; j++) growths[j] = (doubles){0} + 1;
    for (ptrdiff_t k = 0; k < n; k++) {
        const masks swapped = bring_up_pivot(m, n, pitch, k);
        const doubles pivot = m[k * pitch + k], inverse = 1 / pivot;
        is_sound &= magnitude(pivot) * (double)(n * n) > size * (TINY_PIVOT + growths[k] * (1 / LARGEST_GROWTH));
        const doubles growth = growths[k] * magnitude(inverse);
        for (ptrdiff_t j = k + 1; j < n; j++) growths[j] += growth * magnitude(m[k * pitch + j]);
        if (s->factoring == DETERMINANT) {
            determinant *= choose(swapped, -pivot, pivot);
            is_sound &= is_within(determinant, LARGEST_DETERMINANT);
        }
        for (ptrdiff_t i = k + 1; i < n; i++) {
            const doubles multiple = quotient(m[i * pitch + k], pivot, inverse);
            for (ptrdiff_t j = k + 1; j < pitch; j++) m[i * pitch + j] -= multiple * m[k * pitch + j];
        }
        inverses[k] = inverse;
    }
    if (s->factoring == DETERMINANT) return scatter(s, &determinant, 1, 1, 1, is_sound);
    for (ptrdiff_t k = n - 1; k >= 0; k--) {
        for (ptrdiff_t j = n; j < pitch; j++)
            m[k * pitch + j] = quotient(m[k * pitch + j], m[k * pitch + k], inverses[k]);
        for (ptrdiff_t i = 0; i < k; i++) {
            const doubles multiple = m[i * pitch + k];
            for (ptrdiff_t j = n; j < pitch; j++) m[i * pitch + j] -= multiple * m[k * pitch + j];
        }
    }
    return scatter(s, m + n, pitch, n, cols, is_sound);
}

INLINE unsigned cholesky(const Systems *s, doubles *m, const ptrdiff_t n)
{
    const doubles size = gather(m, n, s->a, s->count, n, n, 1);
    masks is_sound = is_within(size, LARGEST_ITEM);
    doubles growths[MOST_SIDE]; /* their square roots */
    for (ptrdiff_t j = 0; j < n; j++) {
        doubles pivot = m[j * n + j], root = {0}, inherited = {0};
        for (ptrdiff_t p = 0; p < j; p++) {
            pivot -= m[j * n + p] * m[j * n + p];
            inherited += magnitude(m[j * n + p]) * (growths[p] + 1);
        }
        UNROLL for (int lane = 0; lane < LANES; lane++) root[lane] = __builtin_sqrt(pivot[lane]);
        const doubles inverse = 1 / root;
        growths[j] = 1 + inherited * inverse;
        is_sound &= (pivot > size * (TINY_PIVOT / (n * n))) & (growths[j] * growths[j] < LARGEST_GROWTH);
        m[j * n + j] = root;
        for (ptrdiff_t i = j + 1; i < n; i++) {
            doubles item = m[i * n + j];
            for (ptrdiff_t p = 0; p < j; p++) item -= m[i * n + p] * m[j * n + p];
            m[i * n + j] = quotient(item, root, inverse);
            m[j * n + i] = (doubles){0};
        }
    }
    return scatter(s, m, n, n, n, is_sound);
}

static unsigned factor(const Systems *s, char *buffer)
{
    invariant(0 < s->n && s->n < MOST_SIDE && 0 < s->count && s->count <= LANES);
    return s->factoring == CHOLESKY ? cholesky(s, (doubles *)buffer, s->n) : eliminate(s, (doubles *)buffer, s->n);
}

INSTALL(factor) { table->factor = factor; }
