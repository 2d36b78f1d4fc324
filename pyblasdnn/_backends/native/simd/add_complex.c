/* Sums with complex scales. */
#include "complex.h"

enum { GROUP = 4 };

INLINE void add_vectors(const int vectors, const ptrdiff_t last_bytes, ptrdiff_t at, char *target, const char *carry,
                        const char *const *sources, const REAL *real, const REAL *imag, int count)
{
#define READ(from) \
    (last_bytes == VECTOR_BYTES ? ((const reals *)((from) + at))[v] : load_padded((from) + at, last_bytes))
    reals sums[GROUP];
    UNROLL for (int v = 0; v < vectors; v++) sums[v] = scaled(READ(sources[0]), real[0], imag[0]);
    for (int s = 1; s < count; s++)
        UNROLL for (int v = 0; v < vectors; v++) sums[v] += scaled(READ(sources[s]), real[s], imag[s]);
    UNROLL for (int v = 0; v < vectors; v++) {
        if (carry) sums[v] += READ(carry);
        if (last_bytes == VECTOR_BYTES) ((reals *)(target + at))[v] = sums[v];
        else store_part(target + at, last_bytes, (words)sums[v]);
    }
}

static void add_complex(void *target, const void *carry, const char *const *sources, const double *real_scales,
                        const double *imaginary_scales, int count, ptrdiff_t n)
{
    REAL real[MAX_ADDENDS] = {0}, imag[MAX_ADDENDS] = {0};
    for (int s = 0; s < count; s++) real[s] = real_scales[s], imag[s] = imaginary_scales[s];
    const ptrdiff_t bytes = n * ITEM;
    ptrdiff_t at = 0;
    for (; at + GROUP * VECTOR_BYTES <= bytes; at += GROUP * VECTOR_BYTES)
        add_vectors(GROUP, VECTOR_BYTES, at, target, carry, sources, real, imag, count);
    for (; at < bytes; at += VECTOR_BYTES)
        add_vectors(1, least(VECTOR_BYTES, bytes - at), at, target, carry, sources, real, imag, count);
}

static void conjugate(void *items, ptrdiff_t n)
{
    for (REAL *part = items; n; n--, part += 2) part[1] = -part[1];
}

INSTALL(PASTE(add_complex, REAL))
{
    table->add_complex[COMPLEX_KIND] = add_complex;
    table->conjugate[COMPLEX_KIND] = conjugate;
}
