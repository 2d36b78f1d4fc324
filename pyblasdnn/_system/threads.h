/* Threads, their locks and their own values. */
#pragma once

#ifdef _WIN32
/* Each is one pointer. windows.h stays out of the modules, where its macros would clash. */
typedef void *Lock, *Condition, *Thread;
typedef unsigned long ThreadKey;
#else
#include <pthread.h>
typedef pthread_mutex_t Lock;
typedef pthread_cond_t Condition;
typedef pthread_t Thread;
typedef pthread_key_t ThreadKey;
#endif

/* The main thread's stack is about so large. A new thread's would be less on macOS and Windows. */
enum { LEAST_STACK_BYTES = 2 << 20 };

/* Starts a thread that takes no signal but for its own faults, since signals belong to the
 * program. Returns 0 on success. */
int start_quiet_thread(Thread *thread, void *(*run)(void *), void *argument);
void join_thread(Thread thread);

void init_lock(Lock *lock);
void acquire_lock(Lock *lock);
/* Returns whether it got the lock. */
int try_lock(Lock *lock);
void release_lock(Lock *lock);

/* A wait lets go of the lock meanwhile, and may end for no reason. */
void init_condition(Condition *condition);
void await_condition(Condition *condition, Lock *lock);
void await_condition_for(Condition *condition, Lock *lock, double seconds);
void notify_all(Condition *condition);

/* A key to a value that each thread has for itself, at first NULL. `destroy` may be NULL, or gets
 * each other value as its thread ends. Returns 0 on success. */
int create_key(ThreadKey *key, void (*destroy)(void *));
void set_thread_value(ThreadKey key, void *value);
#ifdef _WIN32
void *thread_value(ThreadKey key);
#else
/* Inline, since every small call reads one. */
static inline void *thread_value(ThreadKey key)
{
    return pthread_getspecific(key);
}
#endif

/* Any of the handlers may be NULL. Returns 0 on success, as it does where nothing forks. */
int at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
long this_process(void);

void yield_cpu(void);
void sleep_for(double seconds);
/* Asks that the calling thread's timed waits end as promptly as they can. */
void wake_on_time(void);

/* The number of CPUs that the calling thread may run on. */
int cpus_of_this_thread(void);
/* Returns run(argument), and undoes any pinning of the calling thread that it did. */
int run_unpinned(int (*run)(const char *), const char *argument);
