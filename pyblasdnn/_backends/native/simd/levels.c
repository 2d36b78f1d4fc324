/* Fills the kernel table for one instruction set. This file alone is compiled once. */
#include "kernels.h"

#define INSTALL_FILE(file, level) \
    { void install_##file##_##level(Kernels *); install_##file##_##level(table); }

#define INSTALL_PRECISIONS(file, level) INSTALL_FILE(file##_float, level) INSTALL_FILE(file##_double, level)

#define INSTALL_ALL(level)                                                              \
    INSTALL_PRECISIONS(product, level) INSTALL_PRECISIONS(product_complex, level)       \
    INSTALL_PRECISIONS(add_complex, level) INSTALL_PRECISIONS(layer_functions, level)   \
    INSTALL_FILE(product_integer_16, level) INSTALL_FILE(product_integer_32, level)     \
    INSTALL_FILE(product_integer_64, level) INSTALL_FILE(product_bool, level)           \
    INSTALL_FILE(product_pairs, level) INSTALL_FILE(product_itemwise, level)               \
    INSTALL_FILE(add, level) INSTALL_FILE(convert, level) INSTALL_FILE(epilogue, level) \
    INSTALL_FILE(factor, level) INSTALL_FILE(move, level) INSTALL_FILE(pick, level)     \
    INSTALL_FILE(reduce, level) INSTALL_FILE(exact, level) INSTALL_FILE(items, level)

int has_level(Level level)
{
#if defined HAS_AVX2 || defined HAS_AVX512
    /* Every CPU with AVX2 and FMA has F16C too. */
    const int has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
#ifdef HAS_AVX2
    if (level == LEVEL_AVX2) return has_avx2;
#endif
#if defined HAS_AVX512 && defined EMULATE_AVX512
    if (level == LEVEL_AVX512) return has_avx2;
#elif defined HAS_AVX512
    if (level == LEVEL_AVX512)
        return has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
#endif
    return level == LEVEL_BASELINE;
}

void install_level(Kernels *table, Level level)
{
    INSTALL_ALL(baseline)
#ifdef HAS_AVX2
    if (level == LEVEL_AVX2) { INSTALL_ALL(avx2) }
#endif
#ifdef HAS_AVX512
    if (level == LEVEL_AVX512) { INSTALL_ALL(avx512) }
#endif
}
