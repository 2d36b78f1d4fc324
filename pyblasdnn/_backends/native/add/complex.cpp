// Sums of complex runs with complex scales. T is the type of a number's parts.
#include "pyblasdnn/_backends/native/simd/complex.hpp"

namespace LEVEL {

constexpr int GROUP = 4; // vectors in one step

template <class T> struct ComplexSum {
    char *target;
    const char *carry;
    const char *const *sources;
    int count;
    T real[MAX_ADDENDS];
    T imag[MAX_ADDENDS];
};

// Computes `vectors` vectors from byte `at` on. Each holds `bytes`, so only a lone one is short.
template <class T>
SPECIALIZED void add_vectors(const int vectors, const ptrdiff_t bytes, ptrdiff_t at,
                             const ComplexSum<T> &sum)
{
    using V = Vector<T>;
    const auto read = [&](const char *run, int v) INLINED {
        if (bytes == VECTOR_BYTES) {
            return load<V>(run + at + v * VECTOR_BYTES);
        }
        return load_padded<V>(run + at, bytes);
    };
    V sums[GROUP];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        sums[v] = scaled(read(sum.sources[0], v), sum.real[0], sum.imag[0]);
    }
    for (int s = 1; s < sum.count; s++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            sums[v] += scaled(read(sum.sources[s], v), sum.real[s], sum.imag[s]);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        if (sum.carry) {
            sums[v] += read(sum.carry, v);
        }
        if (bytes == VECTOR_BYTES) {
            store(sum.target + at + v * VECTOR_BYTES, sums[v]);
        } else {
            store_part(sum.target + at, bytes, sums[v]);
        }
    }
}

template <class T>
static void add_complex_runs(void *target, const void *carry, const char *const *sources,
                             const double *real_scales, const double *imaginary_scales, int count,
                             ptrdiff_t n)
{
    ComplexSum<T> sum = {(char *)target, (const char *)carry, sources, count};
    for (int s = 0; s < count; s++) {
        sum.real[s] = real_scales[s];
        sum.imag[s] = imaginary_scales[s];
    }
    const ptrdiff_t bytes = n * 2 * SIZE<T>;
    ptrdiff_t at = 0;
    for (; at + GROUP * VECTOR_BYTES <= bytes; at += GROUP * VECTOR_BYTES) {
        add_vectors(GROUP, VECTOR_BYTES, at, sum);
    }
    for (; at < bytes; at += VECTOR_BYTES) {
        add_vectors(1, least(VECTOR_BYTES, bytes - at), at, sum);
    }
}

template <class T> static void conjugate(void *items, ptrdiff_t n)
{
    T *parts = static_cast<T *>(items);
    for (ptrdiff_t i = 0; i < n; i++) {
        parts[2 * i + 1] = -parts[2 * i + 1];
    }
}

void install_add_complex(Kernels &table)
{
    table.add[KIND_C64].complex_runs = add_complex_runs<float>;
    table.add[KIND_C128].complex_runs = add_complex_runs<double>;
    table.add[KIND_C64].conjugate = conjugate<float>;
    table.add[KIND_C128].conjugate = conjugate<double>;
}

} // namespace LEVEL
