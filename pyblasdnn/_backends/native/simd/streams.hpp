// Help for loops that write long runs of memory.
#pragma once

#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

constexpr int STORE_BYTES_AHEAD = 1024;

// Skylake fetches lines too late for stores that fill one each. This doubles the speed of a fill
// from L3.
INLINE void prefetch_for_store(const void *at)
{
    if (VECTOR_BYTES == CACHE_LINE) {
        __builtin_prefetch((const char *)(uintptr_t(at) + STORE_BYTES_AHEAD), 1);
    }
}

// Where the second half of a long run starts, or 0 for a short run.
//
// Working through both halves at once keeps more lines in flight from memory than one stream does.
// They lie half a page out of step, since a load waits for a store at the same place in another
// page.
INLINE ptrdiff_t second_stream(ptrdiff_t bytes)
{
    constexpr ptrdiff_t PAGE = 4096;
    if (bytes < 8 * PAGE) {
        return 0;
    }
    return (bytes / 2 - PAGE / 2) / PAGE * PAGE + PAGE / 2;
}

} // namespace LEVEL
