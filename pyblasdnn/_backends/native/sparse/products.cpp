// A compressed matrix times a dense one. Each result takes its terms in the order in which they
// are stored, and a complex term is (ac - bd) + (ad + bc)i.
//
// Matches scipy/sparse/sparsetools/csr.h:csr_matvec
// Matches scipy/sparse/sparsetools/csr.h:csr_matvecs
// Matches scipy/sparse/sparsetools/csc.h:csc_matvecs
#include "pyblasdnn/_backends/native/simd/complex.hpp"

namespace LEVEL {

// A number has 1 or 2 PARTS of type T.
template <class T, int PARTS, class Index> struct SparseProduct {
    const Index *starts;
    const Index *indices;
    const T *values;
    const T *source;
    T *target;
    ptrdiff_t reals; // in a row of the source or the target
    ptrdiff_t majors;

    // Adds the terms from `begin` to `end` to COUNT vectors of BYTES bytes. They start at real
    // number `at` of a row of sums. source_row(t) is the row that term t multiplies.
    template <int COUNT, int BYTES, class SourceRow>
    INLINED void add_to_vectors(T *sums, ptrdiff_t at, ptrdiff_t begin, ptrdiff_t end,
                                SourceRow source_row) const
    {
        using V = Vector<T, BYTES>;
        constexpr int WIDTH = LANES_OF<V>;
        V held[COUNT];
        UNROLL
        for (int v = 0; v < COUNT; v++) {
            held[v] = load<V>(sums + at + v * WIDTH);
        }
        for (ptrdiff_t t = begin; t < end; t++) {
            const T *row = source + source_row(t) * reals + at;
            UNROLL
            for (int v = 0; v < COUNT; v++) {
                const V x = load<V>(row + v * WIDTH);
                V term = values[PARTS * t] * x;
                if constexpr (PARTS == 2) {
                    term += values[2 * t + 1] * splat_complex<V>(-1, 1) * swap_parts(x);
                }
                held[v] += term;
            }
        }
        UNROLL
        for (int v = 0; v < COUNT; v++) {
            store(sums + at + v * WIDTH, held[v]);
        }
    }

    // Adds those terms to a row of sums from real number `at` on, in ever narrower steps.
    template <int STEP_BYTES = 4 * VECTOR_BYTES, class SourceRow>
    INLINED void add_to_row(T *sums, ptrdiff_t at, ptrdiff_t begin, ptrdiff_t end,
                            SourceRow source_row) const
    {
        constexpr int STEP = STEP_BYTES / sizeof(T);
        if constexpr (STEP >= 2) {
            constexpr int BYTES = least(STEP_BYTES, VECTOR_BYTES);
            for (; at + STEP <= reals; at += STEP) {
                add_to_vectors<STEP_BYTES / BYTES, BYTES>(sums, at, begin, end, source_row);
            }
            add_to_row<STEP_BYTES / 2>(sums, at, begin, end, source_row);
        } else if (PARTS == 1 && at < reals) {
            T sum = sums[at];
            for (ptrdiff_t t = begin; t < end; t++) {
                sum += values[t] * source[source_row(t) * reals + at];
            }
            sums[at] = sum;
        }
    }

    void rows_times_matrix(ptrdiff_t first, ptrdiff_t stop) const
    {
        const SparseProduct job = *this; // a copy, which no store can change
        const auto column_of = [&](ptrdiff_t t) INLINED { return ptrdiff_t(job.indices[t]); };
        for (ptrdiff_t row = first; row < stop; row++) {
            T *sums = job.target + row * job.reals;
            job.add_to_row(sums, 0, job.starts[row], job.starts[row + 1], column_of);
        }
    }

    void rows_times_vector(ptrdiff_t first, ptrdiff_t stop) const
    {
        SparseProduct job = *this; // a copy, which no store can change
        job.reals = PARTS;
        const auto column_of = [&](ptrdiff_t t) INLINED { return ptrdiff_t(job.indices[t]); };
        ptrdiff_t begin = job.starts[first];
        for (ptrdiff_t row = first; row < stop; row++) {
            const ptrdiff_t end = job.starts[row + 1];
            if constexpr (PARTS == 2) {
                T *sum = job.target + 2 * row;
                job.template add_to_vectors<1, 2 * sizeof(T)>(sum, 0, begin, end, column_of);
            } else {
                T sum = job.target[row];
                for (ptrdiff_t t = begin; t < end; t++) {
                    sum += job.values[t] * job.source[column_of(t)];
                    __asm__("" : "+r"(t)); // a vectorised loop would only add in order more slowly
                }
                job.target[row] = sum;
            }
            begin = end;
        }
    }

    struct Term {
        ptrdiff_t row, column, place;
    };

    INLINED void add_term(const Term term) const
    {
        T *__restrict sums = target + term.row * reals;
        if constexpr (PARTS == 2) {
            const auto its_column = [&](ptrdiff_t) INLINED { return term.column; };
            add_to_row(sums, 0, term.place, term.place + 1, its_column);
        } else {
            const T *x = source + term.column * reals;
            const T value = values[term.place];
#pragma omp simd
            for (ptrdiff_t j = 0; j < reals; j++) {
                sums[j] += value * x[j];
            }
        }
    }

    // For CSC. The terms that fall in these rows are listed first, with no branch, so that their
    // rows of the target can be fetched ahead.
    void columns_times_matrix(ptrdiff_t first, ptrdiff_t stop) const
    {
        constexpr int MOST_LISTED = 256;
        constexpr int AHEAD = 6;
        const SparseProduct job = *this; // a copy, which no store can change
        const ptrdiff_t end = job.starts[job.majors];
        Term listed[MOST_LISTED];
        ptrdiff_t column = 0;
        for (ptrdiff_t t = job.starts[0]; t < end;) {
            int count = 0;
            for (; count < MOST_LISTED && t < end; t++) {
                while (t >= job.starts[column + 1]) {
                    column++;
                }
                const ptrdiff_t row = job.indices[t];
                listed[count] = {row, column, t};
                count += size_t(row - first) < size_t(stop - first);
            }
            for (int i = 0; i < count; i++) {
                const Term &later = listed[i + AHEAD < count ? i + AHEAD : i];
                const char *ahead = reinterpret_cast<char *>(job.target + later.row * job.reals);
                __builtin_prefetch(ahead, 1);
                __builtin_prefetch(ahead + CACHE_LINE, 1);
                job.add_term(listed[i]);
            }
        }
    }
};

template <class T, int PARTS, class Index>
static void multiply_indexed(const Sparse &given, ptrdiff_t first, ptrdiff_t stop)
{
    const SparseProduct<T, PARTS, Index> product = {
        .starts = static_cast<const Index *>(given.starts),
        .indices = static_cast<const Index *>(given.indices),
        .values = static_cast<const T *>(given.values),
        .source = static_cast<const T *>(given.source),
        .target = static_cast<T *>(given.target),
        .reals = given.cols * PARTS,
        .majors = given.majors,
    };
    if (given.is_by_columns) {
        product.columns_times_matrix(first, stop);
    } else if (given.cols > 1) {
        product.rows_times_matrix(first, stop);
    } else {
        product.rows_times_vector(first, stop);
    }
}

template <class T, int PARTS>
static void multiply(const Sparse *given, ptrdiff_t first, ptrdiff_t stop)
{
    if (given->has_long_indices) {
        multiply_indexed<T, PARTS, int64_t>(*given, first, stop);
    } else {
        multiply_indexed<T, PARTS, int32_t>(*given, first, stop);
    }
}

void install_sparse_products(Kernels &table)
{
    table.sparse[KIND_F32].multiply = multiply<float, 1>;
    table.sparse[KIND_F64].multiply = multiply<double, 1>;
    table.sparse[KIND_C64].multiply = multiply<float, 2>;
    table.sparse[KIND_C128].multiply = multiply<double, 2>;
}

} // namespace LEVEL
