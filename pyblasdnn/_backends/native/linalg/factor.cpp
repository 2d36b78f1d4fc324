// LU and Cholesky factorisations of small float64 matrices, with one matrix in each lane.
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

using Mask = MaskOf<Doubles>;

constexpr int LARGEST_SIDE = 63; // a word has a bit for each row

// Whether a pivot is exactly 0 depends on the order of operations. So one that is this much below
// the largest item is left for LAPACK to judge.
constexpr double TINY_PIVOT = 1e-9;

// A small pivot magnifies the rounding errors of later ones. This much of that leaves them a few
// good digits.
constexpr double LARGEST_GROWTH = 1e12;

// Values near the ends of the range are left to LAPACK too.
constexpr double LARGEST_ITEM = 1e100;
constexpr double LARGEST_DETERMINANT = 1e200;

// A matrix of vectors in the buffer.
struct Lanewise {
    Doubles *items;
    ptrdiff_t pitch;

    INLINED Doubles &operator()(ptrdiff_t i, ptrdiff_t j) const { return items[i * pitch + j]; }
};

INLINE Mask is_within(Doubles x, double largest)
{
    return (magnitude(x) < largest) & (magnitude(x) > 1 / largest);
}

// x / divisor, from its inverse. It is exact whenever the quotient is, which x * inverse is not.
INLINE Doubles quotient(Doubles x, Doubles divisor, Doubles inverse)
{
#ifdef __FMA__
    const Doubles rough = x * inverse;
    return rough + (x - rough * divisor) * inverse;
#else
    return x / divisor;
#endif
}

// Reads `count` matrices into the lanes, and repeats the last in idle ones. Returns the sum of
// each matrix's magnitudes, which keeps a NaN.
INLINE Doubles gather(Lanewise to, const Matrix from, ptrdiff_t count, ptrdiff_t rows,
                      ptrdiff_t cols, const bool is_lower_only)
{
    const char *matrices[LANES<double>];
    UNROLL
    for (int lane = 0; lane < LANES<double>; lane++) {
        matrices[lane] = address_of(from, least(lane, count - 1), 0, 0);
    }
    Doubles size = {};
    for (ptrdiff_t i = 0; i < rows; i++) {
        const ptrdiff_t stop = is_lower_only ? i + 1 : cols;
        for (ptrdiff_t j = 0; j < stop; j++) {
            const ptrdiff_t offset = i * from.row_stride + j * from.col_stride;
            const Doubles items = vector_of<Doubles>(
                [&](int lane) INLINED { return value_at<double>(matrices[lane] + offset); });
            to(i, j) = items;
            size += magnitude(items);
        }
    }
    return size;
}

// Writes the sound lanes to the result. Returns a bit for each of the others.
INLINE unsigned scatter(const Systems &systems, Lanewise from, ptrdiff_t rows, ptrdiff_t cols,
                        Mask is_sound)
{
    const Matrix result = systems.result;
    unsigned left_alone = 0;
    for (int lane = 0; lane < systems.count; lane++) {
        if (!is_sound[lane]) {
            left_alone |= 1u << lane;
            continue;
        }
        for (ptrdiff_t i = 0; i < rows; i++) {
            for (ptrdiff_t j = 0; j < cols; j++) {
                *address_of<double>(result, lane, i, j) = from(i, j)[lane];
            }
        }
    }
    return left_alone;
}

// Partial pivoting, as in LAPACK: swaps row k with that of the first largest item in column k.
// Returns the lanes whose rows changed places.
INLINE Mask bring_up_pivot(Lanewise m, ptrdiff_t n, ptrdiff_t k)
{
    Doubles largest = magnitude(m(k, k));
    Mask pivot_row = splat<Mask>(k);
    for (ptrdiff_t i = k + 1; i < n; i++) {
        const Doubles size = magnitude(m(i, k));
        const Mask is_larger = size > largest;
        largest = choose(is_larger, size, largest);
        pivot_row = choose(is_larger, splat<Mask>(i), pivot_row);
    }

    // Only the rows that some lane chose are visited.
    uint64_t chosen = 0;
    UNROLL
    for (int lane = 0; lane < LANES<double>; lane++) {
        chosen |= UINT64_C(1) << pivot_row[lane];
    }
    for (chosen &= ~(UINT64_C(1) << k); chosen; chosen &= chosen - 1) {
        const ptrdiff_t i = __builtin_ctzll(chosen);
        const Mask swaps = pivot_row == i;
        for (ptrdiff_t j = k; j < m.pitch; j++) {
            const Doubles upper = m(k, j);
            const Doubles lower = m(i, j);
            m(k, j) = choose(swaps, lower, upper);
            m(i, j) = choose(swaps, upper, lower);
        }
    }
    return pivot_row != k;
}

// Solves U x = b in place. U is the upper triangle of the first n columns, and b the rest.
INLINE void substitute_back(Lanewise m, ptrdiff_t n, const Doubles *inverse_pivots)
{
    for (ptrdiff_t k = n - 1; k >= 0; k--) {
        for (ptrdiff_t j = n; j < m.pitch; j++) {
            m(k, j) = quotient(m(k, j), m(k, k), inverse_pivots[k]);
        }
        for (ptrdiff_t i = 0; i < k; i++) {
            const Doubles multiple = m(i, k);
            for (ptrdiff_t j = n; j < m.pitch; j++) {
                m(i, j) -= multiple * m(k, j);
            }
        }
    }
}

// Gaussian elimination on [a | b], for SOLVE and DETERMINANT.
static unsigned eliminate(const Systems &systems, Doubles *buffer)
{
    const ptrdiff_t n = systems.n;
    const ptrdiff_t cols = systems.factoring == SOLVE ? systems.cols : 0;
    const Lanewise m = {buffer, n + cols};
    const Lanewise right_sides = {buffer + n, n + cols};

    const Doubles size = gather(m, systems.a, systems.count, n, n, false);
    Mask is_sound = is_within(size, LARGEST_ITEM);
    if (systems.b.data) {
        is_sound &= gather(right_sides, systems.b, systems.count, n, cols, false) < LARGEST_ITEM;
    } else {
        for (ptrdiff_t i = 0; i < n; i++) {
            for (ptrdiff_t j = 0; j < cols; j++) {
                right_sides(i, j) = splat<Doubles>(i == j);
            }
        }
    }

    Doubles determinant = splat<Doubles>(1);
    Doubles inverse_pivots[LARGEST_SIDE];
    Doubles growths[LARGEST_SIDE]; // how much earlier pivots magnify each column's errors
    for (ptrdiff_t j = 0; j < n; j++) {
        growths[j] = splat<Doubles>(1);
    }
    for (ptrdiff_t k = 0; k < n; k++) {
        const Mask has_swapped = bring_up_pivot(m, n, k);
        const Doubles pivot = m(k, k);
        const Doubles inverse = 1 / pivot;
        const Doubles least_pivot = size * (TINY_PIVOT + growths[k] * (1 / LARGEST_GROWTH));
        is_sound &= magnitude(pivot) * double(n * n) > least_pivot;

        const Doubles growth = growths[k] * magnitude(inverse);
        for (ptrdiff_t j = k + 1; j < n; j++) {
            growths[j] += growth * magnitude(m(k, j));
        }
        if (systems.factoring == DETERMINANT) {
            determinant *= choose(has_swapped, -pivot, pivot);
            is_sound &= is_within(determinant, LARGEST_DETERMINANT);
        }
        for (ptrdiff_t i = k + 1; i < n; i++) {
            const Doubles multiple = quotient(m(i, k), pivot, inverse);
            for (ptrdiff_t j = k + 1; j < m.pitch; j++) {
                m(i, j) -= multiple * m(k, j);
            }
        }
        inverse_pivots[k] = inverse;
    }

    if (systems.factoring == DETERMINANT) {
        return scatter(systems, {&determinant, 1}, 1, 1, is_sound);
    }
    substitute_back(m, n, inverse_pivots);
    return scatter(systems, right_sides, n, cols, is_sound);
}

// The lower factor, a column at a time, from the lower triangle of a.
static unsigned cholesky(const Systems &systems, Doubles *buffer)
{
    const ptrdiff_t n = systems.n;
    const Lanewise m = {buffer, n};
    const Doubles size = gather(m, systems.a, systems.count, n, n, true);
    Mask is_sound = is_within(size, LARGEST_ITEM);
    Doubles growth_roots[LARGEST_SIDE];
    for (ptrdiff_t j = 0; j < n; j++) {
        Doubles pivot = m(j, j);
        Doubles inherited = {};
        for (ptrdiff_t p = 0; p < j; p++) {
            pivot -= m(j, p) * m(j, p);
            inherited += magnitude(m(j, p)) * (growth_roots[p] + 1);
        }
        const Doubles root =
            vector_of<Doubles>([&](int lane) INLINED { return __builtin_sqrt(pivot[lane]); });
        const Doubles inverse = 1 / root;
        growth_roots[j] = 1 + inherited * inverse;
        is_sound &= pivot > size * (TINY_PIVOT / (n * n));
        is_sound &= growth_roots[j] * growth_roots[j] < LARGEST_GROWTH;

        m(j, j) = root;
        for (ptrdiff_t i = j + 1; i < n; i++) {
            Doubles item = m(i, j);
            for (ptrdiff_t p = 0; p < j; p++) {
                item -= m(i, p) * m(j, p);
            }
            m(i, j) = quotient(item, root, inverse);
            m(j, i) = Doubles{};
        }
    }
    return scatter(systems, m, n, n, is_sound);
}

static unsigned factor(const Systems *given, char *buffer)
{
    const Systems systems = *given; // a copy, which no store can change
    invariant(0 < systems.n && systems.n <= LARGEST_SIDE);
    invariant(0 < systems.count && systems.count <= LANES<double>);
    invariant(bytes_to_alignment(buffer, VECTOR_BYTES) == 0);
    if (systems.factoring == CHOLESKY) {
        return cholesky(systems, reinterpret_cast<Doubles *>(buffer));
    }
    return eliminate(systems, reinterpret_cast<Doubles *>(buffer));
}

void install_linalg_factor(Kernels &table)
{
    table.linalg.factor = factor;
}

} // namespace LEVEL
