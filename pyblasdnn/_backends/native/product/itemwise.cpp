// Products that no register tile suits: dot products with any strides, and stacks whose matrices
// are interleaved.
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// ---- Any strides

// Calls body(a, b, c) with a row of a, a column of b, and the item of c that they make.
template <class T, class Body> INLINE void for_each_result(const Block &block, Body body)
{
    for (ptrdiff_t index = 0; index < block.count; index++) {
        for (ptrdiff_t i = 0; i < block.m; i++) {
            for (ptrdiff_t j = 0; j < block.n; j++) {
                body(address_of(block.a, index, i, 0), address_of(block.b, index, 0, j),
                     address_of<T>(block.c, index, i, j));
            }
        }
    }
}

// Floating sums are doubles, as in OpenBLAS's strided dot.
template <class T, class Sum> static void real_itemwise(const Block *given)
{
    constexpr int CHAINS = 8;
    const Block block = *given; // a copy, which no store can change
    const Sum alpha = block.alpha.real;
    const Sum beta = block.beta.real;
    for_each_result<T>(block, [&](const char *a, const char *b, T *c) INLINED {
        Sum sums[CHAINS] = {};
        const auto step = [&](int chain) INLINED {
            sums[chain] += Sum(value_at<T>(a)) * value_at<T>(b);
            a += block.a.col_stride;
            b += block.b.row_stride;
        };
        ptrdiff_t left = block.k;
        for (; left >= CHAINS; left -= CHAINS) {
            UNROLL
            for (int chain = 0; chain < CHAINS; chain++) {
                step(chain);
            }
        }
        for (; left; left--) {
            step(0);
        }
        UNROLL
        for (int chain = 0; chain < CHAINS / 2; chain++) {
            sums[chain] += sums[chain + CHAINS / 2];
        }
        const Sum product = alpha * ((sums[0] + sums[1]) + (sums[2] + sums[3]));
        *c = beta ? product + beta * *c : product;
    });
}

INLINE Scalar scaled(Scalar by, Scalar x)
{
    // A real scale must not mix an infinite part into the other.
    if (by.imag == 0) {
        return {by.real * x.real, by.real * x.imag};
    }
    return {by.real * x.real - by.imag * x.imag, by.real * x.imag + by.imag * x.real};
}

// T is the type of a number's parts.
template <class T> static void complex_itemwise(const Block *given)
{
    using Stored = Vector<T, 2 * sizeof(T)>;
    using Parts = Vector<double, 16>;
    const Block block = *given; // a copy, which no store can change
    const double a_sign = block.a.conjugate ? -1 : 1;
    const double b_sign = block.b.conjugate ? -1 : 1;
    for_each_result<T>(block, [&](const char *a, const char *b, T *c) INLINED {
        Parts straights[2] = {}; // real times real, and imaginary times imaginary
        Parts crosses[2] = {};
        const auto step = [&](int chain) INLINED {
            const Parts x = __builtin_convertvector(load<Stored>(a), Parts);
            const Parts y = __builtin_convertvector(load<Stored>(b), Parts);
            straights[chain] += x * y;
            crosses[chain] += Parts{x[1], x[0]} * y;
            a += block.a.col_stride;
            b += block.b.row_stride;
        };
        ptrdiff_t left = block.k;
        for (; left >= 2; left -= 2) {
            step(0);
            step(1);
        }
        if (left) {
            step(0);
        }
        const Parts straight = straights[0] + straights[1];
        const Parts crossed = crosses[0] + crosses[1];
        const double real = straight[0] - a_sign * b_sign * straight[1];
        const double imag = a_sign * crossed[0] + b_sign * crossed[1];
        Scalar sum = scaled(block.alpha, {real, imag});
        if (block.beta.real != 0 || block.beta.imag != 0) {
            const Scalar before = scaled(block.beta, {c[0], c[1]});
            sum.real += before.real;
            sum.imag += before.imag;
        }
        c[0] = sum.real;
        c[1] = sum.imag;
    });
}

// ---- Across a stack, with a matrix in each lane

constexpr int ACROSS_DEPTH = 4;   // terms that one pass adds to each result
constexpr int ACROSS_PASSES = 16; // after which the sums move to totals in double

// How much of the stack is taken at once. Operands that are read more than once should stay in
// cache meanwhile, so only a lone dot product takes more.
constexpr int ACROSS_BYTES = 4096;
constexpr int ACROSS_DOT_BYTES = 16384;

// A number has 1 or 2 PARTS of type T. With SHARES_B, b is the same for the whole stack.
template <class T, int PARTS, bool SHARES_B> struct Across {
    // Adds `depth` terms to each of n results, or with `starts` sets the results to them.
    SPECIALIZED void pass(const int depth, const bool starts, T *__restrict c, const char *a,
                          ptrdiff_t a_step, const char *b, ptrdiff_t b_step, ptrdiff_t n)
    {
#pragma omp simd
        for (ptrdiff_t v = 0; v < n; v++) {
            // Four sums, so that swapping a and b changes no bit.
            T real_real = 0;
            T imag_imag = 0;
            T real_imag = 0;
            T imag_real = 0;
            UNROLL
            for (int p = 0; p < depth; p++) {
                const T *x = reinterpret_cast<const T *>(a + p * a_step) + v * PARTS;
                const T *y = reinterpret_cast<const T *>(b + p * b_step);
                y += SHARES_B ? 0 : v * PARTS;
                real_real += x[0] * y[0];
                if constexpr (PARTS == 2) {
                    imag_imag += x[1] * y[1];
                    real_imag += x[0] * y[1];
                    imag_real += x[1] * y[0];
                }
            }
            if constexpr (PARTS == 1) {
                c[v] = starts ? real_real : c[v] + real_real;
            } else {
                const T real = real_real - imag_imag;
                const T imag = real_imag + imag_real;
                c[2 * v] = starts ? real : c[2 * v] + real;
                c[2 * v + 1] = starts ? imag : c[2 * v + 1] + imag;
            }
        }
    }

    // n dot products of length k.
    SPECIALIZED void sum(T *c, const char *a, ptrdiff_t a_step, const char *b, ptrdiff_t b_step,
                         ptrdiff_t k, ptrdiff_t n)
    {
        const ptrdiff_t first = (k - 1) % ACROSS_DEPTH + 1;
        as_constant<ACROSS_DEPTH>(
            first, [&](int depth) INLINED { pass(depth, true, c, a, a_step, b, b_step, n); });

        // Each pass takes terms from distant parts of k. Those are streams that the CPU follows,
        // even if rows are short.
        const ptrdiff_t passes = (k - first) / ACROSS_DEPTH;
        const bool has_totals = passes >= ACROSS_PASSES;
        double totals[ACROSS_DOT_BYTES / sizeof(T)];
        if (has_totals) {
            memset(totals, 0, n * PARTS * sizeof(double));
        }
        for (ptrdiff_t p = 0; p < passes; p++) {
            if (p % ACROSS_PASSES == ACROSS_PASSES - 1) {
                for (ptrdiff_t v = 0; v < n * PARTS; v++) {
                    totals[v] += c[v];
                    c[v] = 0;
                }
            }
            pass(ACROSS_DEPTH, false, c, a + (first + p) * a_step, passes * a_step,
                 b + (first + p) * b_step, passes * b_step, n);
        }
        if (has_totals) {
            for (ptrdiff_t v = 0; v < n * PARTS; v++) {
                c[v] += totals[v];
            }
        }
    }

    static void multiply(const Block block)
    {
        const ptrdiff_t bytes = block.m * block.n == 1 ? ACROSS_DOT_BYTES : ACROSS_BYTES;
        const ptrdiff_t run = bytes / (PARTS * SIZE<T>);
        for (ptrdiff_t index = 0; index < block.count; index += run) {
            const ptrdiff_t n = least(run, block.count - index);
            for (ptrdiff_t i = 0; i < block.m; i++) {
                for (ptrdiff_t j = 0; j < block.n; j++) {
                    const char *a = address_of(block.a, index, i, 0);
                    const char *b = address_of(block.b, index, 0, j);
                    T *c = address_of<T>(block.c, index, i, j);
                    sum(c, a, block.a.col_stride, b, block.b.row_stride, block.k, n);
                }
            }
        }
    }
};

template <class T, int PARTS> static void across(const Block *block)
{
    if (block->b.stack_stride == 0) {
        Across<T, PARTS, true>::multiply(*block);
    } else {
        Across<T, PARTS, false>::multiply(*block);
    }
}

void install_product_itemwise(Kernels &table)
{
    ProductKernels *product = table.product;
    product[KIND_I16].itemwise = product[KIND_U16].itemwise = real_itemwise<uint16_t, uint32_t>;
    product[KIND_I32].itemwise = product[KIND_U32].itemwise = real_itemwise<uint32_t, uint32_t>;
    product[KIND_I64].itemwise = product[KIND_U64].itemwise = real_itemwise<uint64_t, uint64_t>;
    product[KIND_F32].itemwise = real_itemwise<float, double>;
    product[KIND_F64].itemwise = real_itemwise<double, double>;
    product[KIND_C64].itemwise = complex_itemwise<float>;
    product[KIND_C128].itemwise = complex_itemwise<double>;
    product[KIND_F32].across = across<float, 1>;
    product[KIND_F64].across = across<double, 1>;
    product[KIND_C64].across = across<float, 2>;
    product[KIND_C128].across = across<double, 2>;
}

} // namespace LEVEL
