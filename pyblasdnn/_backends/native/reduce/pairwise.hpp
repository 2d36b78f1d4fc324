// NumPy's pairwise sum along rows.
//
// Matches numpy/_core/src/umath/loops_utils.h.src:@TYPE@_pairwise_sum
//
// The sum of more than 128 reals is sum(x[:h]) + sum(x[h:]), with h from first_half. In a shorter
// run, real i goes to running sum i % 8, as far as whole groups of eight reach. Those sums are
// joined as a balanced tree, and the remaining reals are then added in order. The two parts of
// complex numbers count as reals, and are never added to each other.
//
// One such sum is a chain of dependent additions, so several rows are summed abreast.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// A number has 1 or 2 PARTS of type T.
template <class T, int PARTS> struct Pairwise {
    static constexpr int RUNNING_SUMS = 8;
    static constexpr int LONGEST_LEAF = 128;

    // The sums of the rows that go abreast. Fewer rows repeat in the lanes.
    using Sums = Vector<T, 4 * sizeof(T)>;
    static constexpr int ABREAST = 4 / PARTS;

    // Adds neighbouring numbers: those of a, and then those of b.
    INLINE Sums add_neighbours(Sums a, Sums b)
    {
        if constexpr (PARTS == 2) {
            return __builtin_shufflevector(a, b, 0, 1, 4, 5) +
                   __builtin_shufflevector(a, b, 2, 3, 6, 7);
        } else {
            return __builtin_shufflevector(a, b, 0, 2, 4, 6) +
                   __builtin_shufflevector(a, b, 1, 3, 5, 7);
        }
    }

    // Sums up to LONGEST_LEAF reals of each of ROWS rows, which lie `apart`.
    template <int ROWS> SPECIALIZED Sums sum_leaf(const T *x, ptrdiff_t apart, ptrdiff_t n)
    {
        constexpr int WIDTH = least(RUNNING_SUMS, LANES<T>);
        constexpr int VECTORS = RUNNING_SUMS / WIDTH;
        using V = Vector<T, WIDTH * sizeof(T)>;

        V running[ROWS][VECTORS] = {};
        const ptrdiff_t whole = n & -RUNNING_SUMS;
        for (ptrdiff_t i = 0; i < whole; i += RUNNING_SUMS) {
            UNROLL
            for (int r = 0; r < ROWS; r++) {
                UNROLL
                for (int v = 0; v < VECTORS; v++) {
                    running[r][v] += load<V>(x + r * apart + i + v * WIDTH);
                }
            }
        }

        const auto four_sums = [&](int r, int first) INLINED {
            return vector_of<Sums>([&](int lane) INLINED {
                return T(running[r % ROWS][(first + lane) / WIDTH][(first + lane) % WIDTH]);
            });
        };
        const auto first_level = [&](int r) INLINED {
            return add_neighbours(four_sums(r, 0), four_sums(r, 4));
        };
        Sums sums = add_neighbours(first_level(0), first_level(1));
        if constexpr (PARTS == 1) {
            sums = add_neighbours(sums, add_neighbours(first_level(2), first_level(3)));
        }

#pragma GCC unroll 1
        for (ptrdiff_t i = whole; i < n; i += PARTS) {
            sums += vector_of<Sums>([&](int lane) INLINED {
                return x[lane / PARTS % ROWS * apart + i + lane % PARTS];
            });
        }
        return sums;
    }

    // Sums n reals of each of ROWS rows, which lie `apart`.
    template <int ROWS> static Sums sum_abreast(const T *x, ptrdiff_t apart, ptrdiff_t n)
    {
        if (n <= LONGEST_LEAF) {
            return sum_leaf<ROWS>(x, apart, n);
        }
        const ptrdiff_t half = first_half(n);
        const ptrdiff_t rest = n - half;
        if (rest <= LONGEST_LEAF) {
            return sum_leaf<ROWS>(x, apart, half) + sum_leaf<ROWS>(x + half, apart, rest);
        }
        return sum_abreast<ROWS>(x, apart, half) + sum_abreast<ROWS>(x + half, apart, rest);
    }

    // Sums a lone row, whose halves go abreast wherever they are equally long.
    static Sums sum_alone(const T *x, ptrdiff_t n)
    {
        if (n <= LONGEST_LEAF) {
            return sum_leaf<1>(x, 0, n);
        }
        const ptrdiff_t half = first_half(n);
        if (n > 2 * half) {
            return sum_alone(x, half) + sum_alone(x + half, n - half);
        }
        const Sums both = sum_abreast<2>(x, half, half);
        return add_neighbours(both, both);
    }

    // Writes one row's sum. Returns whether it is NaN.
    INLINE bool store_sum(char *target, Sums sums, const int row)
    {
        bool has_nan = false;
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            const T sum = sums[row * PARTS + part];
            reinterpret_cast<T *>(target)[part] = sum;
            has_nan |= is_nan(sum);
        }
        return has_nan;
    }

    // For a dense matrix of up to eight columns, as a loop that the compiler vectorises.
    SPECIALIZED int sum_narrow_rows(const int cols, T *__restrict target, const T *__restrict x,
                                    ptrdiff_t rows)
    {
        int has_nan = 0;
        for (ptrdiff_t i = 0; i < rows; i++, x += cols) {
            T sum = x[0];
            if (cols == RUNNING_SUMS) {
                sum = ((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7]));
            } else {
                UNROLL
                for (int j = 1; j < cols; j++) {
                    sum += x[j];
                }
            }
            target[i] = sum + 0; // a sum of -0.0 is 0.0
            has_nan |= is_nan(sum);
        }
        return has_nan;
    }

    static int sum_rows(char *target, ptrdiff_t target_step, const char *source,
                        ptrdiff_t source_step, ptrdiff_t rows, ptrdiff_t cols)
    {
        const ptrdiff_t n = cols * PARTS;
        int has_nan = 0;
        const bool is_dense = target_step == SIZE<T> && source_step == n * SIZE<T>;
        if (PARTS == 1 && is_dense && 0 < n && n <= RUNNING_SUMS) {
            as_constant<RUNNING_SUMS>(n, [&](int constant_cols) INLINED {
                has_nan = sum_narrow_rows(constant_cols, (T *)target, (const T *)source, rows);
            });
            return has_nan;
        }

        // Rows that go abreast come from distant parts, so that each part is read as a stream.
        const ptrdiff_t gap = source_step % SIZE<T> ? 0 : rows / ABREAST;
        const ptrdiff_t apart = gap * source_step / SIZE<T>;
        for (ptrdiff_t i = 0; i < gap; i++) {
            const T *x = reinterpret_cast<const T *>(source + i * source_step);
            const Sums sums = n <= LONGEST_LEAF ? sum_leaf<ABREAST>(x, apart, n)
                                                : sum_abreast<ABREAST>(x, apart, n);
            UNROLL
            for (int r = 0; r < ABREAST; r++) {
                has_nan |= store_sum(target + (i + r * gap) * target_step, sums, r);
            }
        }
        for (ptrdiff_t i = ABREAST * gap; i < rows; i++) {
            const T *x = reinterpret_cast<const T *>(source + i * source_step);
            has_nan |= store_sum(target + i * target_step, sum_alone(x, n), 0);
        }
        return has_nan;
    }
};

} // namespace LEVEL
