/* The pages under a block of private memory. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Gives back those that lie wholly inside. Returns whether they now read as zeros. */
static inline int drop_pages(void *start, size_t size)
{
    const size_t page = getpagesize(), skipped = -(size_t)start % page;
    const int has_dropped =
        size >= skipped + page &&
        madvise((char *)start + skipped, (size - skipped) / page * page, MADV_DONTNEED) == 0;
#ifdef __linux__
    return has_dropped;
#else
    return (void)has_dropped, 0;
#endif
}

static inline int is_mostly_resident(void *start, size_t size)
{
    enum { MOST_PAGES = 8192 };
    unsigned char states[MOST_PAGES];
    const size_t page = getpagesize(), skipped = -(size_t)start % page;
    size_t pages = size > skipped ? (size - skipped) / page : 0, resident = 0;
    if (pages > MOST_PAGES) {
        pages = MOST_PAGES;
    }
    if (mincore((char *)start + skipped, pages * page, (void *)states)) {
        return 1;
    }
    for (size_t i = 0; i < pages; i++) {
        resident += states[i] & 1;
    }
    return 8 * resident >= 7 * pages;
}

/* Without making pages resident that were not. */
static inline void *clear_pages(void *start, size_t size)
{
    if (is_mostly_resident(start, size) || !drop_pages(start, size)) {
        return memset(start, 0, size);
    }
    const size_t page = getpagesize(), head = -(size_t)start % page, tail = (size - head) % page;
    memset((char *)start + size - tail, 0, tail);
    return memset(start, 0, head);
}

/* A fresh page that is read before it is written faults twice, and the second time interrupts the
 * other cores. */
static inline void touch_pages(char *start, size_t size)
{
    for (size_t at = 0; at < size; at += 4096) {
        __asm__ volatile("" : : "r"(__atomic_fetch_add(start + at, 0, __ATOMIC_RELAXED)));
    }
}
