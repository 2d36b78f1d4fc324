// Weighted sums of several runs in one pass, for real, integer and bool items.
#include "pyblasdnn/_backends/native/simd/halves.hpp"
#include "pyblasdnn/_backends/native/simd/streams.hpp"

namespace LEVEL {

// A sum of items of type Source. With IS_UNION they are bools, whose sum is `or`.
template <class Source, bool IS_UNION> struct WeightedSum {
    using T = Widened<Source>;

    T *target;
    const T *carry;
    const char *const *sources;
    const T *scales;
    int count;

    // Item `at` of source s, or the vector that starts there.
    template <class V> INLINED V read(int s, ptrdiff_t at) const
    {
        const Source *from = reinterpret_cast<const Source *>(sources[s]) + at;
        if constexpr (std::is_same_v<V, T>) {
            return widen(*from);
        } else {
            return load_widened(from);
        }
    }

    template <class V> INLINE V plus(V a, V b)
    {
        if constexpr (IS_UNION) {
            return a | b;
        } else {
            return a + b;
        }
    }

    // Computes a V, which is an item or a vector, at each of the places. All are read before any
    // is written, so the target may be one of the sources.
    template <class V, int GROUP> INLINED void compute(const ptrdiff_t (&places)[GROUP]) const
    {
        V sums[GROUP];
        UNROLL
        for (int g = 0; g < GROUP; g++) {
            sums[g] = scales[0] * read<V>(0, places[g]);
        }
        for (int s = 1; s < count; s++) {
            UNROLL
            for (int g = 0; g < GROUP; g++) {
                sums[g] = plus<V>(sums[g], scales[s] * read<V>(s, places[g]));
            }
        }
        if (carry) {
            UNROLL
            for (int g = 0; g < GROUP; g++) {
                sums[g] = plus(sums[g], load<V>(carry + places[g]));
            }
        }
        UNROLL
        for (int g = 0; g < GROUP; g++) {
            store(target + places[g], sums[g]);
        }
    }

    INLINED void compute_all(ptrdiff_t n) const
    {
        using V = Vector<T>;
        constexpr int STEP = LANES<T>;
        // A store that straddles two cache lines costs double, so a long run is aligned first.
        ptrdiff_t head = 0;
        if (n >= 16 * STEP) {
            head = bytes_to_alignment(target, VECTOR_BYTES) / SIZE<T>;
        }
        // More sources are streams enough by themselves.
        ptrdiff_t half = 0;
        if (count <= 2) {
            half = second_stream((n - head) * SIZE<T>) / SIZE<T>;
        }
        ptrdiff_t i = 0;
        for (; i < head; i++) {
            compute<T>({i});
        }
        for (; i < head + half; i += 2 * STEP) {
            compute<V>({i, i + STEP, i + half, i + half + STEP});
        }
        for (i += half; i + 4 * STEP <= n; i += 4 * STEP) {
            compute<V>({i, i + STEP, i + 2 * STEP, i + 3 * STEP});
        }
        for (; i + STEP <= n; i += STEP) {
            compute<V>({i});
        }
        for (; i < n; i++) {
            compute<T>({i});
        }
    }
};

template <class Source, bool IS_UNION = false>
static void add_runs(void *target, const void *carry, const char *const *sources,
                     const double *given_scales, int count, ptrdiff_t n)
{
    using T = Widened<Source>;
    using Sum = WeightedSum<Source, IS_UNION>;
    // A negative scale wraps into an unsigned type only by way of a signed one.
    using Scale = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
    T scales[MAX_ADDENDS];
    for (int s = 0; s < count; s++) {
        scales[s] = given_scales ? T(Scale(given_scales[s])) : T(1);
    }
    if (count == 2 && !carry) {
        // Copies, which no store can change, stay in registers.
        const char *const two_sources[] = {sources[0], sources[1]};
        const T two_scales[] = {scales[0], scales[1]};
        Sum{(T *)target, nullptr, two_sources, two_scales, 2}.compute_all(n);
    } else {
        Sum{(T *)target, (const T *)carry, sources, scales, count}.compute_all(n);
    }
}

// It takes two rows that lie far apart at once, for the sake of a second stream from memory.
template <class T>
static void add_to_rows(Matrix target, Matrix source, const void *vector, ptrdiff_t rows,
                        ptrdiff_t cols)
{
    using V = Vector<T>;
    const T *added = static_cast<const T *>(vector);
    const ptrdiff_t half = (rows + 1) / 2;
    for (ptrdiff_t i = 0; i < half; i++) {
        const ptrdiff_t partner = i + half < rows ? i + half : i; // an odd row is its own
        const T *x = address_of<T>(source, 0, i, 0);
        const T *y = address_of<T>(source, 0, partner, 0);
        T *to_x = address_of<T>(target, 0, i, 0);
        T *to_y = address_of<T>(target, 0, partner, 0);
        ptrdiff_t done = 0;
        for (; done + LANES<T> <= cols; done += LANES<T>) {
            const V part = load<V>(added + done);
            const V first = load<V>(x + done) + part;
            const V second = load<V>(y + done) + part;
            prefetch_for_store(to_x + done);
            prefetch_for_store(to_y + done);
            store(to_x + done, first);
            store(to_y + done, second);
        }
#pragma omp simd
        for (ptrdiff_t j = done; j < cols; j++) {
            const T first = x[j] + added[j];
            const T second = y[j] + added[j];
            to_x[j] = first;
            to_y[j] = second;
        }
    }
}

void install_add_real(Kernels &table)
{
    AddKernels *add = table.add;
    add[KIND_BOOL].runs = add_runs<uint8_t, true>;
    // Unsigned arithmetic wraps, and gives signed integers the same bits.
    add[KIND_I8].runs = add[KIND_U8].runs = add_runs<uint8_t>;
    add[KIND_I16].runs = add[KIND_U16].runs = add_runs<uint16_t>;
    add[KIND_I32].runs = add[KIND_U32].runs = add_runs<uint32_t>;
    add[KIND_I64].runs = add[KIND_U64].runs = add_runs<uint64_t>;
    add[KIND_F16].runs = add_runs<Float16>;
    add[KIND_BF16].runs = add_runs<BFloat16>;
    add[KIND_F32].runs = add_runs<float>;
    add[KIND_F64].runs = add_runs<double>;
    add[KIND_F32].to_rows = add_to_rows<float>;
    add[KIND_F64].to_rows = add_to_rows<double>;
}

} // namespace LEVEL
