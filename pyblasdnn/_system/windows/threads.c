#include "pyblasdnn/_system/threads.h"

#include <math.h>
#include <process.h>
#include <stdlib.h>
#include <windows.h>

_Static_assert(sizeof(Lock) == sizeof(SRWLOCK), "a Lock holds an SRWLOCK");
_Static_assert(sizeof(Condition) == sizeof(CONDITION_VARIABLE), "a Condition holds Windows' own");

typedef struct {
    void *(*run)(void *);
    void *argument;
} Start;

static unsigned __stdcall begin(void *given)
{
    const Start start = *(Start *)given;
    free(given);
    start.run(start.argument);
    return 0;
}

/* Windows has no masks: it handles Ctrl-C on a new thread. */
int start_quiet_thread(Thread *thread, void *(*run)(void *), void *argument)
{
    Start *start = malloc(sizeof *start);
    if (!start) {
        return 1;
    }
    *start = (Start){run, argument};
    *thread = (Thread)_beginthreadex(NULL, LEAST_STACK_BYTES, begin, start,
                                     STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!*thread) {
        free(start);
        return 1;
    }
    return 0;
}

void join_thread(Thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

void init_lock(Lock *lock)
{
    InitializeSRWLock((SRWLOCK *)lock);
}

void acquire_lock(Lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

int try_lock(Lock *lock)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)lock);
}

void release_lock(Lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void init_condition(Condition *condition)
{
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void await_condition(Condition *condition, Lock *lock)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, INFINITE, 0);
}

void await_condition_for(Condition *condition, Lock *lock, double seconds)
{
    const DWORD milliseconds = ceil(1000 * seconds);
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, milliseconds, 0);
}

void notify_all(Condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

/* Only storage for fibers can free a value as its thread ends. A plain thread is one fiber. */
int create_key(ThreadKey *key, void (*destroy)(void *))
{
    *key = FlsAlloc(destroy);
    return *key == FLS_OUT_OF_INDEXES;
}

void *thread_value(ThreadKey key)
{
    return FlsGetValue(key);
}

void set_thread_value(ThreadKey key, void *value)
{
    FlsSetValue(key, value);
}

int at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    return 0;
}

long this_process(void)
{
    return GetCurrentProcessId();
}

void yield_cpu(void)
{
    SwitchToThread();
}

/* Sleep() would last until the scheduler's next tick, which may be 16 ms away. */
void sleep_for(double seconds)
{
    const HANDLE timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    /* In units of 100 ns, and negative for a time from now. */
    const LARGE_INTEGER due = {.QuadPart = -1e7 * seconds};
    if (SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    }
    CloseHandle(timer);
}

void wake_on_time(void) {}

/* A mask tells of one group of up to 64 CPUs, and a process that is not confined may use more. */
int cpus_of_this_thread(void)
{
    DWORD_PTR allowed, present;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != present) {
        return __builtin_popcountll(allowed);
    }
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* Microsoft's OpenMP pins no thread. */
int run_unpinned(int (*run)(const char *), const char *argument)
{
    return run(argument);
}
