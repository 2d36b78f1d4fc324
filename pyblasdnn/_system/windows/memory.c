#include "pyblasdnn/_system/memory.h"

#include <malloc.h>
#include <string.h>
#include <windows.h>

/* With the functions of kernel32, so that no other library need be linked. */
#define PSAPI_VERSION 2
#include <psapi.h>

void *allocate_aligned(size_t alignment, size_t size)
{
    return _aligned_malloc(size, alignment);
}

void free_aligned(void *block)
{
    _aligned_free(block);
}

/* Windows' heap gives a large block's pages back as it is freed. */
void drop_pages(void *start, size_t size) {}

void *clear_pages(void *start, size_t size)
{
    return memset(start, 0, size);
}

int read_safely(void *to, const void *from, size_t size)
{
    return ReadProcessMemory(GetCurrentProcess(), from, to, size, NULL);
}

int is_address_space_limited(void)
{
    return 0;
}

int has_room(size_t size)
{
    return 1;
}

double peak_resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PeakWorkingSetSize;
}

/* Windows refuses to allocate what it could not page out, so that limit counts too. */
double available_bytes(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return min(status.ullAvailPhys, status.ullAvailPageFile);
}

double listed_number(const char *path, const char *label, double otherwise)
{
    return otherwise;
}
