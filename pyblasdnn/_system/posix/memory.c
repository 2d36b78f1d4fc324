#include "pyblasdnn/_system/memory.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach/mach.h>
#endif

void *allocate_aligned(size_t alignment, size_t size)
{
    void *block;
    return posix_memalign(&block, alignment, size) ? NULL : block;
}

void free_aligned(void *block)
{
    free(block);
}

/* Returns whether there were whole pages, and the system took them. */
static int give_back(void *start, size_t size)
{
    const size_t page = getpagesize();
    const size_t skipped = -(size_t)start % page;
    if (size < skipped + page) {
        return 0;
    }
    return madvise((char *)start + skipped, (size - skipped) / page * page, MADV_DONTNEED) == 0;
}

void drop_pages(void *start, size_t size)
{
    give_back(start, size);
}

static int is_mostly_resident(void *start, size_t size)
{
    enum { MOST_PAGES = 8192 };
    unsigned char states[MOST_PAGES];
    const size_t page = getpagesize();
    const size_t skipped = -(size_t)start % page;
    size_t pages = size > skipped ? (size - skipped) / page : 0;
    if (pages > MOST_PAGES) {
        pages = MOST_PAGES;
    }
    if (mincore((char *)start + skipped, pages * page, (void *)states)) {
        return 1;
    }
    size_t resident = 0;
    for (size_t i = 0; i < pages; i++) {
        resident += states[i] & 1;
    }
    return 8 * resident >= 7 * pages;
}

/* On Linux, a page that was given back reads as zeros. */
void *clear_pages(void *start, size_t size)
{
    if (!CLEARS_PAGES_LAZILY || is_mostly_resident(start, size) || !give_back(start, size)) {
        return memset(start, 0, size);
    }
    const size_t page = getpagesize();
    const size_t head = -(size_t)start % page;
    const size_t tail = (size - head) % page;
    memset((char *)start + size - tail, 0, tail);
    return memset(start, 0, head);
}

int is_address_space_limited(void)
{
    struct rlimit mapped, data;
    getrlimit(RLIMIT_AS, &mapped);
    getrlimit(RLIMIT_DATA, &data);
    return mapped.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

int has_room(size_t size)
{
    if (!is_address_space_limited()) {
        return 1;
    }
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (trial == MAP_FAILED) {
        return 0;
    }
    munmap(trial, size);
    return 1;
}

/* It avoids stdio, since a thread's first malloc reserves 64 MB. */
double listed_number(const char *path, const char *label, double otherwise)
{
    char text[4096];
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return otherwise;
    }
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    if (length <= 0) {
        return otherwise;
    }
    text[length] = 0;
    const char *found = strstr(text, label);
    return found ? atol(found + strlen(label)) : otherwise;
}

double available_bytes(void)
{
    return 1024 * listed_number("/proc/meminfo", "MemAvailable:", INFINITY);
}

/* In kilobytes on Linux, and in bytes on macOS. */
static double peak_usage(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

#ifdef __APPLE__

double peak_resident_bytes(void)
{
    return peak_usage();
}

int read_safely(void *to, const void *from, size_t size)
{
    vm_size_t copied;
    return vm_read_overwrite(mach_task_self(), (vm_address_t)from, size, (vm_address_t)to,
                             &copied) == KERN_SUCCESS;
}

#else

/* Linux's getrusage would count the peak of the parent program. */
double peak_resident_bytes(void)
{
    return 1024 * listed_number("/proc/self/status", "VmHWM:", peak_usage());
}

int read_safely(void *to, const void *from, size_t size)
{
    const struct iovec local = {to, size};
    const struct iovec remote = {(void *)from, size};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

#endif
