/* Takes threadpoolctl's limits on OpenMP for the team, so that no OpenMP runtime need be loaded.
 *
 * threadpoolctl looks for a library that has these functions and a runtime's file name.
 * `threadpoolctl.register` would need an import hook, or an import of it, which changes the
 * environment. Of the names that it knows, "vcomp" is the one that no real runtime has here, and
 * that it never warns about. The library is loaded privately, so these symbols stand in for
 * nobody's. */
#include <pthread.h>
#include <stdint.h>

static pthread_key_t limit; /* as in OpenMP, each thread has its own */
static int usual;

int start_limits(int default_threads)
{
    usual = default_threads;
    return pthread_key_create(&limit, NULL);
}

int omp_get_max_threads(void)
{
    return (intptr_t)pthread_getspecific(limit) ?: usual;
}
int omp_get_num_threads(void)
{
    return 1;
}
void omp_set_num_threads(int count)
{
    pthread_setspecific(limit, (void *)(intptr_t)(count > 1 ? count : 1));
}
