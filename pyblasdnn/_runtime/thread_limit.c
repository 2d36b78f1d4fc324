/* Takes threadpoolctl's limits on OpenMP for the team, so that no OpenMP runtime need be loaded.
 *
 * threadpoolctl looks for a library that has these functions and a runtime's file name.
 * `threadpoolctl.register` would need an import hook, or an import of it, which changes the
 * environment. Of the names that it knows, "vcomp" is the one that it never warns about beside
 * another runtime. The library is loaded privately, so these symbols stand in for nobody's. */
#include <stdint.h>

#include "pyblasdnn/_system/libraries.h"
#include "pyblasdnn/_system/threads.h"

static ThreadKey limit; /* as in OpenMP, each thread has its own */
static int usual;

EXPORTED int start_limits(int default_threads)
{
    usual = default_threads;
    return create_key(&limit, NULL);
}

EXPORTED int omp_get_max_threads(void)
{
    return (intptr_t)thread_value(limit) ?: usual;
}

EXPORTED int omp_get_num_threads(void)
{
    return 1;
}

EXPORTED void omp_set_num_threads(int count)
{
    set_thread_value(limit, (void *)(intptr_t)(count > 1 ? count : 1));
}
