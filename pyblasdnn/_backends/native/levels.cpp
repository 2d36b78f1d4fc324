// Chooses among the levels that the kernels were compiled for. This file alone is compiled once.
#include "pyblasdnn/_backends/native/kernels.h"

// Each is made from install.cpp.in.
void install_baseline(Kernels &table);
void install_avx2(Kernels &table);
void install_avx512(Kernels &table);

#ifdef __x86_64__
#include <cpuid.h>

static bool has_all(unsigned found, unsigned wanted)
{
    return (found & wanted) == wanted;
}

// The best level that the CPU has, and whose registers the system saves. We ask the CPU, since
// __builtin_cpu_supports finds nothing with the Clang that builds for Windows.
static Level best_level()
{
    constexpr unsigned AVX_REGISTERS = 0x06;
    constexpr unsigned AVX512_REGISTERS = 0xe6;
    unsigned basic = 0, extended = 0, saved, eax, ebx, ecx, edx;
    __get_cpuid(1, &eax, &ebx, &basic, &edx);
    __get_cpuid_count(7, 0, &eax, &extended, &ecx, &edx);
    if (!has_all(basic, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) {
        return LEVEL_BASELINE;
    }
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(saved, AVX_REGISTERS) || !has_all(extended, bit_AVX2)) {
        return LEVEL_BASELINE;
    }
    const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    return has_all(saved, AVX512_REGISTERS) && has_all(extended, avx512) ? LEVEL_AVX512
                                                                         : LEVEL_AVX2;
}
#endif

int has_level(Level level)
{
#ifdef HAS_AVX2
    if (level == LEVEL_AVX2) {
        return best_level() >= LEVEL_AVX2;
    }
#endif
#if defined HAS_AVX512 && defined EMULATE_AVX512
    if (level == LEVEL_AVX512) {
        return best_level() >= LEVEL_AVX2;
    }
#elif defined HAS_AVX512
    if (level == LEVEL_AVX512) {
        return best_level() == LEVEL_AVX512;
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
