/* NumPy and SciPy take exp and log from Microsoft's C library, and we must round as they do. The
 * compiler would link copies of its own. */
#include <windows.h>

typedef double (*Function)(double);

static Function their_exp, their_log;

__attribute__((constructor)) static void find_their_functions(void)
{
    const HMODULE library = GetModuleHandleA("ucrtbase.dll");
    their_exp = (Function)GetProcAddress(library, "exp");
    their_log = (Function)GetProcAddress(library, "log");
}

double exp(double x)
{
    return their_exp(x);
}

double log(double x)
{
    return their_log(x);
}
