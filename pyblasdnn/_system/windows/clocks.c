#include "pyblasdnn/_system/clocks.h"

#include <windows.h>

int64_t wall_time(void)
{
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return ticks.QuadPart * (1e9 / per_second.QuadPart);
}

static int64_t nanoseconds_in(FILETIME time)
{
    return 100 * ((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

int64_t process_cpu_time(void)
{
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    return nanoseconds_in(kernel) + nanoseconds_in(user);
}

static int64_t cpu_time_of_handle(HANDLE thread)
{
    FILETIME created, ended, kernel = {0}, user = {0};
    GetThreadTimes(thread, &created, &ended, &kernel, &user);
    return nanoseconds_in(kernel) + nanoseconds_in(user);
}

int64_t thread_cpu_time(void)
{
    return cpu_time_of_handle(GetCurrentThread());
}

int64_t cpu_time_of(unsigned long native_id)
{
    const HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, native_id);
    if (!thread) {
        return 0;
    }
    const int64_t time = cpu_time_of_handle(thread);
    CloseHandle(thread);
    return time;
}

long count_pauses(void)
{
    return 0;
}
