// Integer products, which wrap. Unsigned arithmetic gives signed integers the same bits. alpha is
// 1, and beta is 0 or 1.
#include "pyblasdnn/_backends/native/product/masked_strips.hpp"

namespace LEVEL {

// A vector of sums of products.
template <class T> struct IntegerSums {
    static constexpr int TILE_HEIGHT = 4;

    Vector<T> sums;

    INLINED void add_product(T a, Vector<T> b) { sums += a * b; }

    INLINED Vector<T> total() const { return sums; }
};

#if defined NATIVE_WIDTH && VECTOR_BYTES == 32
// AVX2 multiplies only the halves of 64-bit integers. The product of a low and a high half counts
// only modulo 2^32, so those wait in narrow lanes.
template <> struct IntegerSums<uint64_t> {
    using V = Vector<uint64_t>;
    static constexpr int TILE_HEIGHT = 2;

    V lows;
    Words crossed;

    INLINED void add_product(uint64_t a, V b)
    {
        const __m256i each = _mm256_set1_epi64x(a);
        lows += (V)_mm256_mul_epu32(each, (__m256i)b);
        crossed += (Words)_mm256_shuffle_epi32(each, _MM_SHUFFLE(2, 3, 0, 1)) * (Words)b;
    }

    INLINED V total() const { return lows + (((V)crossed + ((V)crossed >> 32)) << 32); }
};
#endif

template <class T> struct IntegerTiles {
    using V = Vector<T>;
    static constexpr int ITEM_BYTES = sizeof(T);
    static constexpr int HEIGHT = IntegerSums<T>::TILE_HEIGHT;

    SPECIALIZED void tile(const int rows, const RowWidth width, const Block &block, const char *a,
                          const char *b, char *c)
    {
        const int vectors = width.vectors;
        IntegerSums<T> sums[TALLEST_MASKED_TILE][2];
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int v = 0; v < vectors; v++) {
                const char *row = c + r * block.c.row_stride;
                const V before = block.beta.real ? width.read(row, v, V{}) : V{};
                sums[r][v] = IntegerSums<T>{before};
            }
        }
        for (ptrdiff_t left = block.k; left; left--) {
            V from_b[2];
            UNROLL
            for (int v = 0; v < vectors; v++) {
                from_b[v] = width.read(b, v, V{});
            }
            UNROLL
            for (int r = 0; r < rows; r++) {
                UNROLL
                for (int v = 0; v < vectors; v++) {
                    sums[r][v].add_product(value_at<T>(a + r * block.a.row_stride), from_b[v]);
                }
            }
            a += block.a.col_stride;
            b += block.b.row_stride;
        }
        UNROLL
        for (int r = 0; r < rows; r++, c += block.c.row_stride) {
            UNROLL
            for (int v = 0; v < vectors; v++) {
                width.write(c, v, sums[r][v].total());
            }
        }
    }
};

// Integer sums may be reordered, so the compiler vectorises the plain loop.
template <class T> static void integer_dots(const Block *block, int, int)
{
    const ptrdiff_t k = block->k;
    for (ptrdiff_t index = 0; index < block->count; index++) {
        for (ptrdiff_t j = 0; j < block->n; j++) {
            for (ptrdiff_t i = 0; i < block->m; i++) {
                const T *a = address_of<T>(block->a, index, i, 0);
                const T *b = address_of<T>(block->b, index, 0, j);
                T *c = address_of<T>(block->c, index, i, j);
                T sum = block->beta.real ? *c : 0;
                for (ptrdiff_t p = 0; p < k; p++) {
                    sum += 1u * a[p] * b[p]; // or else uint16_t would overflow as an int
                }
                *c = sum;
            }
        }
    }
}

template <class T> static void install_integer(ProductKernels &kernels)
{
    install_masked_strips<IntegerTiles<T>>(kernels);
    kernels.dots = integer_dots<T>;
}

void install_product_integer(Kernels &table)
{
    install_integer<uint16_t>(table.product[KIND_I16]);
    install_integer<uint16_t>(table.product[KIND_U16]);
    install_integer<uint32_t>(table.product[KIND_I32]);
    install_integer<uint32_t>(table.product[KIND_U32]);
    install_integer<uint64_t>(table.product[KIND_I64]);
    install_integer<uint64_t>(table.product[KIND_U64]);
}

} // namespace LEVEL
