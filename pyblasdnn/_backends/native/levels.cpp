// Chooses among the levels that the kernels were compiled for. This file alone is compiled once.
#include "pyblasdnn/_backends/native/kernels.h"

// Each is made from install.cpp.in.
void install_baseline(Kernels &table);
void install_avx2(Kernels &table);
void install_avx512(Kernels &table);

int has_level(Level level)
{
#if defined HAS_AVX2 || defined HAS_AVX512
    // Every CPU with AVX2 and FMA has F16C too.
    const bool runs_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
#ifdef HAS_AVX2
    if (level == LEVEL_AVX2) {
        return runs_avx2;
    }
#endif
#if defined HAS_AVX512 && defined EMULATE_AVX512
    if (level == LEVEL_AVX512) {
        return runs_avx2;
    }
#elif defined HAS_AVX512
    if (level == LEVEL_AVX512) {
        return runs_avx2 && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    }
#endif
    return level == LEVEL_BASELINE;
}

void install_level(Kernels *table, Level level)
{
#ifdef HAS_AVX2
    if (level == LEVEL_AVX2) {
        return install_avx2(*table);
    }
#endif
#ifdef HAS_AVX512
    if (level == LEVEL_AVX512) {
        return install_avx512(*table);
    }
#endif
    install_baseline(*table);
}
