#include <pthread.h>
#include <signal.h>

/* As pthread_create, for a thread that takes no signal but for its own faults. Signals belong to
 * the program. */
static inline int start_quiet_thread(pthread_t *thread, void *(*start)(void *), void *argument)
{
    sigset_t all, found;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV), sigdelset(&all, SIGBUS), sigdelset(&all, SIGFPE),
        sigdelset(&all, SIGILL);
    pthread_sigmask(SIG_BLOCK, &all, &found);
    const int error = pthread_create(thread, NULL, start, argument);
    pthread_sigmask(SIG_SETMASK, &found, NULL);
    return error;
}
