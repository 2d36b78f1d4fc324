// What every kernel uses: inlining, scalar helpers, and loops that make sizes constant.
//
// Each .cpp file is compiled once for each level of CPU. The build defines LEVEL as the level's
// name, VECTOR_BYTES as its vectors' size, and REGISTERS as their number. All code lies in
// `namespace LEVEL`, so that the linker cannot swap one level's copy of a template for another's.
#pragma once

#include "pyblasdnn/_backends/native/kernels.h"
#include "pyblasdnn/_backends/native/simd/pch/system_headers.hpp"

// For a lambda, and for a small function.
#define INLINED __attribute__((always_inline))
#define INLINE static inline INLINED
#define NOINLINE static __attribute__((noinline, unused))

// A SPECIALIZED function is inlined so that its `const` arguments become constants. Its UNROLL
// loops then vanish, and its arrays of vectors live in registers.
#ifdef __SANITIZE_ADDRESS__
// Instrumenting every unrolled copy takes hours. One general copy touches the same addresses.
#define SPECIALIZED NOINLINE
#define UNROLL
#else
#define SPECIALIZED INLINE
#define UNROLL _Pragma("GCC unroll 16")
#endif

namespace LEVEL {

constexpr int CACHE_LINE = 64;

// sizeof, but signed as strides are.
template <class T> constexpr ptrdiff_t SIZE = sizeof(T);

INLINE constexpr ptrdiff_t least(ptrdiff_t a, ptrdiff_t b)
{
    return a < b ? a : b;
}

INLINE constexpr ptrdiff_t greatest(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

INLINE constexpr ptrdiff_t ceil_div(ptrdiff_t a, ptrdiff_t b)
{
    return (a + b - 1) / b;
}

// The bytes from an address up to the next multiple of `alignment`, or 0 if it is one.
INLINE ptrdiff_t bytes_to_alignment(const void *address, size_t alignment)
{
    return -uintptr_t(address) % alignment;
}

template <class To, class From> INLINE To bit_cast(From x)
{
    return __builtin_bit_cast(To, x);
}

template <class T> INLINE bool is_nan(T x)
{
    return x != x;
}

// The signed and the unsigned integer that are as wide as a T of 4 or 8 bytes.
template <class T> using IntegerLike = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
template <class T> using BitsOf = std::make_unsigned_t<IntegerLike<T>>;

// The kinds of float or double, and of the complex numbers with such parts.
template <class T> constexpr Kind REAL_KIND = sizeof(T) == 4 ? KIND_F32 : KIND_F64;
template <class T> constexpr Kind COMPLEX_KIND = sizeof(T) == 4 ? KIND_C64 : KIND_C128;

// The item at an address that is aligned for it.
template <class T> INLINE T value_at(const char *address)
{
    return *reinterpret_cast<const T *>(address);
}

// The address of item (i, j) in matrix `index` of a stack.
template <class T = char>
INLINE T *address_of(const Matrix &x, ptrdiff_t index, ptrdiff_t i, ptrdiff_t j)
{
    char *address = x.data + index * x.stack_stride + i * x.row_stride + j * x.col_stride;
    return reinterpret_cast<T *>(address);
}

// Calls body(n) with n as a constant, for a SPECIALIZED function. n is from 1 to MOST.
template <int MOST, class Body> INLINE void as_constant(ptrdiff_t n, Body body)
{
    if (n == MOST) {
        body(MOST);
    } else if constexpr (MOST > 1) {
        as_constant<MOST - 1>(n, body);
    }
}

// Covers n items by calls of body(at, count). Each count is `width`, but for a shorter last one.
template <class Body> INLINE void for_each_vector(const int width, ptrdiff_t n, Body body)
{
    ptrdiff_t at = 0;
    for (; at + width <= n; at += width) {
        body(at, width);
    }
    const int rest = n - at;
    if (rest) {
        body(at, rest);
    }
}

} // namespace LEVEL
