"""A cache of large freed buffers, whose pages need not fault in again.

They are malloc's own blocks, so `free` and `realloc` take one at any time. Caching a block never raises the
process's peak; only growing while the cache is full does. So whenever the process grows, the cache shrinks
as much, down to its allowance: 48 MB and an eighth of the peak.
"""

from libc.stdlib cimport free
from libc.string cimport memmove
from posix.stdlib cimport posix_memalign

from pyblasdnn._runtime.chores cimport TRIM_BUFFERS, start_chore
from pyblasdnn._runtime.operands cimport round_up
from pyblasdnn._runtime.posix cimport (
    clock, pthread_atfork, pthread_mutex_init, pthread_mutex_lock, pthread_mutex_t, pthread_mutex_trylock,
    pthread_mutex_unlock,
)
from pyblasdnn._runtime.resources cimport is_address_space_limited, is_memory_short, peak_resident_bytes


cdef extern from * nogil:
    """
    #include <sys/mman.h>
    #include <unistd.h>
    #ifdef __APPLE__
    #include <malloc/malloc.h>
    #define malloc_usable_size malloc_size
    #define advise_huge_pages(start, size)
    #else
    #include <malloc.h>
    #define advise_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
    #endif
    static void drop_pages(void *start, size_t size) {
        const size_t page = getpagesize(), skipped = -(size_t)start % page;
        madvise((char *)start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
    }
    """
    size_t malloc_usable_size(void*)
    void drop_pages(void* start, size_t size)  # those that lie wholly inside
    void advise_huge_pages(void* start, size_t size)


cdef enum:
    CAPACITY = 256
    ALIGNMENT = 64
    PAGE = 4096
    LEAST_HUGE_BYTES = 4 << 20  # as in NumPy
    BASE_ALLOWANCE = 48 << 20
    TOLERATED_GROWTH = 4 << 20
    LEAST_SPARE_BYTES = 256 << 20

cdef double WATCH_SECONDS = 0.01, SHORTAGE_SECONDS = 0.1, IDLE_SECONDS = 2

cdef struct Buffer:
    void* memory
    size_t size

cdef pthread_mutex_t lock
cdef Buffer cache[CAPACITY]  # the most recent last
cdef int count = 0
cdef bint is_reusing = False, uses_huge_pages = False, is_short = False, is_assumed_short = False, is_watched = False
cdef bint has_grown = False  # since the peak was read, which is too slow to do for every free
cdef double total = 0, peak = 0, growth = 0, last_used = 0, last_checked = 0


cdef inline double allowance() noexcept nogil:
    return <double>BASE_ALLOWANCE + peak / 8


cdef Buffer remove_at(int index) noexcept nogil:
    global count, total
    cdef Buffer buffer = cache[index]
    count -= 1
    total -= buffer.size
    memmove(cache + index, cache + index + 1, (count - index) * sizeof(Buffer))
    return buffer


cdef void evict_oldest() noexcept nogil:
    """Its pages go back to the system. malloc would keep those of a hole in its heap, uncounted."""
    cdef Buffer buffer = remove_at(0)
    drop_pages(buffer.memory, buffer.size)
    free(buffer.memory)


cdef void shrink_to(double size) noexcept nogil:
    while count and total > size:
        evict_oldest()


cdef void check_for_shortage(double now) noexcept nogil:
    global is_short, last_checked
    if now - last_checked > SHORTAGE_SECONDS:
        last_checked = now
        is_short = is_assumed_short or is_memory_short(LEAST_SPARE_BYTES)
    if is_short:
        shrink_to(0)


cdef double watch() noexcept nogil:
    """Sees the growth that does not pass through us, such as Python's own, and a cache that nobody uses."""
    global is_watched, peak
    if pthread_mutex_trylock(&lock):
        return WATCH_SECONDS
    cdef double delay = 0, now = clock(), new_peak = peak_resident_bytes()
    check_for_shortage(now)
    if new_peak > peak + <double>TOLERATED_GROWTH:
        peak = new_peak
        shrink_to(allowance())
    if now - last_used > IDLE_SECONDS:
        shrink_to(BASE_ALLOWANCE)
    if total > <double>BASE_ALLOWANCE:
        delay = WATCH_SECONDS if total > allowance() else SHORTAGE_SECONDS
    is_watched = delay != 0
    pthread_mutex_unlock(&lock)
    return delay


cdef void* take_cached_buffer(size_t size) noexcept nogil:
    """The most recent block that fits closely, or NULL."""
    cdef size_t most = size + (size // 10 if size > LEAST_HUGE_BYTES else size // 3)
    cdef void* memory = NULL
    cdef int index
    pthread_mutex_lock(&lock)
    for index in range(count - 1, -1, -1):
        if size <= cache[index].size <= most:
            memory = remove_at(index).memory
            break
    pthread_mutex_unlock(&lock)
    return memory


cdef void make_way_for(size_t size) noexcept nogil:
    """Call before taking new memory from the system."""
    global growth, has_grown
    pthread_mutex_lock(&lock)
    has_grown = True
    growth += size
    # An address space that is limited is better left to whoever needs it next.
    if count and is_address_space_limited():
        shrink_to(0)
    while growth > <double>TOLERATED_GROWTH and total > allowance():
        growth -= cache[0].size
        evict_oldest()
    if total <= allowance():
        growth = 0
    pthread_mutex_unlock(&lock)


cdef void* take_buffer(size_t size) noexcept nogil:
    """Memory that starts on a cache line if it is new, or NULL."""
    cdef void* memory = NULL
    cdef size_t step = PAGE, padded = size
    if is_reusing and LEAST_REUSED_BYTES <= size < <size_t>1 << 60:
        memory = take_cached_buffer(size)
        if memory:
            return memory
        make_way_for(size)
        # Sizes come in steps, so that a block serves its near neighbours too.
        while step * 32 < size:
            step *= 2
        padded = round_up(size, step)
    if posix_memalign(&memory, ALIGNMENT, padded):
        empty_cache()
        if posix_memalign(&memory, ALIGNMENT, size):
            return NULL
    if uses_huge_pages and size >= LEAST_HUGE_BYTES:
        advise_huge_pages(<char*>memory + -<size_t>memory % PAGE, size - PAGE)
    return memory


cdef void give_buffer(void* memory) noexcept nogil:
    """Cache or free any block from malloc."""
    global count, total, peak, last_used, is_watched, has_grown
    cdef size_t size = malloc_usable_size(memory) if is_reusing else 0
    if size < LEAST_REUSED_BYTES or (size >= LEAST_HUGE_BYTES and is_address_space_limited()):
        free(memory)
        return
    pthread_mutex_lock(&lock)
    if count == CAPACITY:
        evict_oldest()
    cache[count] = Buffer(memory, size)
    count += 1
    total += size
    last_used = clock()
    check_for_shortage(last_used)
    if not is_reusing:
        shrink_to(0)
    # The watcher's stack and heap would count against the limit.
    if total > <double>BASE_ALLOWANCE and not is_watched and is_address_space_limited():
        shrink_to(BASE_ALLOWANCE)
    if total > <double>BASE_ALLOWANCE:
        if has_grown or not is_watched:
            peak = peak_resident_bytes()
            has_grown = False
        if not is_watched:
            is_watched = True
            start_chore(TRIM_BUFFERS, watch)
    pthread_mutex_unlock(&lock)


cdef bint empty_cache() noexcept nogil:
    """Returns whether it held anything."""
    pthread_mutex_lock(&lock)
    cdef bint held = count > 0
    shrink_to(0)
    pthread_mutex_unlock(&lock)
    return held


cdef void set_reusing(bint reuses, bint advises_huge_pages) noexcept nogil:
    global is_reusing, uses_huge_pages
    is_reusing = reuses
    uses_huge_pages = reuses and advises_huge_pages
    empty_cache()


def cached_bytes():
    return int(total)


def assume_memory_is_short(bint assumed):
    """Lets tests see a shortage without causing one."""
    global is_assumed_short, last_checked
    is_assumed_short = assumed
    last_checked = 0


cdef void before_fork() noexcept nogil:
    """Pages that a child shares would fault again anyway."""
    global is_watched
    pthread_mutex_lock(&lock)
    shrink_to(0)
    is_watched = False


cdef void after_fork() noexcept nogil:
    pthread_mutex_unlock(&lock)


pthread_mutex_init(&lock, NULL)
pthread_atfork(before_fork, after_fork, after_fork)
