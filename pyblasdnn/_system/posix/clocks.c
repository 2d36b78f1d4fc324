#include "pyblasdnn/_system/clocks.h"

#include <sys/resource.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int64_t process_cpu_time(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t thread_cpu_time(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

#ifdef __linux__

int64_t wall_time(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t cpu_time_of(unsigned long native_id)
{
    /* As pthread_getcpuclockid makes it, but safe if the thread has ended. */
    return read_clock(~(unsigned)native_id << 3 | 6);
}

long count_pauses(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

#else

/* macOS's CLOCK_MONOTONIC counts only whole microseconds. */
int64_t wall_time(void)
{
    return read_clock(CLOCK_MONOTONIC_RAW);
}

int64_t cpu_time_of(unsigned long native_id)
{
    return wall_time();
}

long count_pauses(void)
{
    return 0;
}

#endif
