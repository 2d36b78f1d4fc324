/* The calling thread's floating-point mode, and its flags of errors. */
#pragma once

#include <fenv.h>
#include <stdint.h>

#ifdef _WIN32
/* NumPy's C library keeps the flags in SSE's register alone. MinGW's would leave copies in the x87
 * unit, which NumPy never clears. */
enum { FLAG_INVALID = 1, FLAG_DIVIDE = 4, FLAG_OVERFLOW = 8, FLAG_UNDERFLOW = 16 };
#else
enum {
    FLAG_INVALID = FE_INVALID,
    FLAG_DIVIDE = FE_DIVBYZERO,
    FLAG_OVERFLOW = FE_OVERFLOW,
    FLAG_UNDERFLOW = FE_UNDERFLOW,
};
#endif
enum { ERROR_FLAGS = FLAG_INVALID | FLAG_DIVIDE | FLAG_OVERFLOW | FLAG_UNDERFLOW };

#ifdef _WIN32

typedef unsigned FloatMode;

/* These two are barriers, so that no arithmetic on memory is moved past them. */
static inline void read_float_mode(FloatMode *mode)
{
    __asm__ volatile("stmxcsr %0" : "=m"(*mode) : : "memory");
}

static inline void set_float_mode(const FloatMode *mode)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(*mode) : "memory");
}

static inline void raise_flags(int flags)
{
    FloatMode mode;
    read_float_mode(&mode);
    mode |= flags;
    set_float_mode(&mode);
}

/* Clears the flags, and returns those that were raised. */
static inline int take_flags(void)
{
    FloatMode mode;
    read_float_mode(&mode);
    const int flags = mode & ERROR_FLAGS;
    if (flags) {
        mode &= ~flags;
        set_float_mode(&mode);
    }
    return flags;
}

#else

typedef fenv_t FloatMode;

static inline void read_float_mode(FloatMode *mode)
{
    fegetenv(mode);
}

static inline void set_float_mode(const FloatMode *mode)
{
    fesetenv(mode);
}

static inline void raise_flags(int flags)
{
    feraiseexcept(flags);
}

/* Clears the flags, and returns those that were raised. */
static inline int take_flags(void)
{
    const int flags = fetestexcept(ERROR_FLAGS);
    if (flags) {
        feclearexcept(flags);
    }
    return flags;
}

#endif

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
