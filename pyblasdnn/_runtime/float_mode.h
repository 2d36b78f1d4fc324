/* The calling thread's floating-point mode. */
#include <stdint.h>

/* Whether it rounds to nearest and keeps subnormals. A library built with -ffast-math may change
 * that as it loads. */
static inline int has_default_float_mode(void)
{
#if defined __x86_64__
    enum { FLUSH_TO_ZERO = 1 << 15, ROUNDING = 3 << 13, DENORMALS_ARE_ZERO = 1 << 6 };
    return !(__builtin_ia32_stmxcsr() & (FLUSH_TO_ZERO | ROUNDING | DENORMALS_ARE_ZERO));
#elif defined __aarch64__
    enum { FLUSH_TO_ZERO = 1 << 24, ROUNDING = 3 << 22 };
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return !(control & (FLUSH_TO_ZERO | ROUNDING));
#else
    return 1;
#endif
}
