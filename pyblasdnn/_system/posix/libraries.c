#include "pyblasdnn/_system/libraries.h"

#include <dlfcn.h>
#include <string.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

void *open_library(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

void *loaded_openmp(void)
{
    static const char *const names[] = {
        "libgomp.so.1", "libomp.so", "libomp.so.5", "libiomp5.so", "libomp.dylib",
    };
    void *runtime = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && !runtime; i++) {
        runtime = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);
    }
    return runtime;
}

void *find_function(void *library, const char *name)
{
    return library ? dlsym(library, name) : NULL;
}

void *library_at(void *address)
{
    Dl_info found;
    return address && dladdr(address, &found) ? found.dli_fbase : NULL;
}

int control_openmp_of(void *library, OpenmpCount *count)
{
    count->get = find_function(library, "omp_get_max_threads");
    count->set = find_function(library, "omp_set_num_threads");
    return count->get && count->set;
}

int has_known_libm(void)
{
#ifdef __GLIBC__
    return strverscmp(gnu_get_libc_version(), "2.28") >= 0;
#else
    return 0;
#endif
}
