#include "pyblasdnn/_system/threads.h"

#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { NANOSECONDS_PER_SECOND = 1000000000 };

int start_quiet_thread(Thread *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    size_t stack_bytes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    if (stack_bytes < LEAST_STACK_BYTES) {
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
    }

    /* The new thread inherits our mask. */
    sigset_t blocked, found;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &found);
    const int error = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &found, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

void join_thread(Thread thread)
{
    pthread_join(thread, NULL);
}

void init_lock(Lock *lock)
{
    pthread_mutex_init(lock, NULL);
}

void acquire_lock(Lock *lock)
{
    pthread_mutex_lock(lock);
}

int try_lock(Lock *lock)
{
    return pthread_mutex_trylock(lock) == 0;
}

void release_lock(Lock *lock)
{
    pthread_mutex_unlock(lock);
}

void init_condition(Condition *condition)
{
    pthread_cond_init(condition, NULL);
}

void await_condition(Condition *condition, Lock *lock)
{
    pthread_cond_wait(condition, lock);
}

static struct timespec later_by(struct timespec time, double seconds)
{
    const int64_t nanoseconds = time.tv_nsec + (int64_t)(seconds * NANOSECONDS_PER_SECOND);
    time.tv_sec += nanoseconds / NANOSECONDS_PER_SECOND;
    time.tv_nsec = nanoseconds % NANOSECONDS_PER_SECOND;
    return time;
}

void await_condition_for(Condition *condition, Lock *lock, double seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const struct timespec until = later_by(now, seconds);
    pthread_cond_timedwait(condition, lock, &until);
}

void notify_all(Condition *condition)
{
    pthread_cond_broadcast(condition);
}

int create_key(ThreadKey *key, void (*destroy)(void *))
{
    return pthread_key_create(key, destroy);
}

void set_thread_value(ThreadKey key, void *value)
{
    pthread_setspecific(key, value);
}

int at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    return pthread_atfork(before, in_parent, in_child);
}

long this_process(void)
{
    return getpid();
}

void yield_cpu(void)
{
    sched_yield();
}

void sleep_for(double seconds)
{
    const struct timespec length = later_by((struct timespec){0}, seconds);
    nanosleep(&length, NULL);
}

#ifdef __linux__

enum { CPU_SETS = 8 }; /* of 1024 CPUs each */

void wake_on_time(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
}

int cpus_of_this_thread(void)
{
    cpu_set_t allowed[CPU_SETS];
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0) {
        return CPU_COUNT_S(sizeof allowed, allowed);
    }
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int run_unpinned(int (*run)(const char *), const char *argument)
{
    cpu_set_t allowed[CPU_SETS];
    const int is_known = sched_getaffinity(0, sizeof allowed, allowed) == 0;
    const int result = run(argument);
    if (is_known) {
        sched_setaffinity(0, sizeof allowed, allowed);
    }
    return result;
}

#else /* macOS pins no thread */

void wake_on_time(void) {}

int cpus_of_this_thread(void)
{
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int run_unpinned(int (*run)(const char *), const char *argument)
{
    return run(argument);
}

#endif
