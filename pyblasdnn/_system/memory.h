/* The pages under a block of private memory, and how much the process may still have. */
#pragma once

#include <stddef.h>

/* Whether `clear_pages` leaves a page alone that was never touched. */
#ifdef __linux__
enum { CLEARS_PAGES_LAZILY = 1 };
#else
enum { CLEARS_PAGES_LAZILY = 0 };
#endif

/* Returns NULL on failure. Only `free_aligned` may free the block. */
void *allocate_aligned(size_t alignment, size_t size);
void free_aligned(void *block);

/* Gives back the pages that lie wholly inside a block which is about to be freed. */
void drop_pages(void *start, size_t size);
/* Fills a block with zeros, and returns it. */
void *clear_pages(void *start, size_t size);

/* Copies bytes from an address that may have gone, and returns whether it could. */
int read_safely(void *to, const void *from, size_t size);

int is_address_space_limited(void);
/* Whether a limit on the address space allows this much more. */
int has_room(size_t size);
double peak_resident_bytes(void);
/* What the machine has to spare, or infinity if it does not tell. */
double available_bytes(void);

/* The number that follows a label in one of the kernel's files, if this system has that file. */
double listed_number(const char *path, const char *label, double otherwise);

/* A fresh page that is read before it is written faults twice, and the second time interrupts the
 * other cores. */
static inline void touch_pages(char *start, size_t size)
{
    for (size_t at = 0; at < size; at += 4096) {
        __asm__ volatile("" : : "r"(__atomic_fetch_add(start + at, 0, __ATOMIC_RELAXED)));
    }
}
