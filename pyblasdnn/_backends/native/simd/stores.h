/* For loops that write long runs. */
#include "vectors.h"

enum { STORE_BYTES_AHEAD = 1024 };

/* Skylake fetches lines too late for stores that fill one each: this doubles the speed of a fill from L3. */
INLINE void prefetch_for_store(const void *at)
{
    if (VECTOR_BYTES == CACHE_LINE) __builtin_prefetch((const char *)((uintptr_t)at + STORE_BYTES_AHEAD), 1);
}
