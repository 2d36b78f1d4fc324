"""A cache of large freed buffers, whose pages need not fault in again.

Caching a block never raises the process's peak; only growing while the cache is full does. So
whenever the process grows, the cache shrinks as much, down to its allowance: 48 MB and an eighth of
the peak.
"""

from libc.string cimport memmove

from pyblasdnn._runtime.chores cimport TRIM_BUFFERS, start_chore
from pyblasdnn._system.clocks cimport clock
from pyblasdnn._system.memory cimport (
    CLEARS_PAGES_LAZILY, clear_pages, drop_pages, is_address_space_limited, peak_resident_bytes,
)
from pyblasdnn._system.resources cimport is_memory_short
from pyblasdnn._system.threads cimport (
    Lock, acquire_lock, at_fork, init_lock, release_lock, try_lock,
)


cdef enum:
    CAPACITY = 256
    LARGE_BYTES = 4 << 20
    BASE_ALLOWANCE = 48 << 20
    TOLERATED_GROWTH = 4 << 20
    LEAST_SPARE_BYTES = 256 << 20
    SIZES_PER_DOUBLING = 32

cdef double WATCH_SECONDS = 0.01
cdef double SHORTAGE_SECONDS = 0.1
cdef double IDLE_SECONDS = 2

cdef struct Buffer:
    const Allocator* family
    void* memory
    size_t size
    size_t capacity  # if we allocated it. A block from before the patch has only `size`.
    double freed_at

cdef unsigned long overwriting_thread = 0
cdef Lock lock
cdef Buffer cache[CAPACITY]  # the most recent last
cdef int count = 0
cdef bint is_reusing = False
cdef bint is_short = False
cdef bint is_assumed_short = False
cdef bint is_watched = False
cdef bint has_grown = False  # since the peak was read, which is too slow to do for every free
cdef double total = 0
cdef double peak = 0
cdef double growth = 0
cdef double last_checked = 0
cdef size_t reused = 0  # bytes


cdef inline double allowance() noexcept nogil:
    """The bytes that the cache may keep while the process grows."""
    return <double>BASE_ALLOWANCE + peak / 8


cdef Buffer remove_at(int index) noexcept nogil:
    global count, total
    cdef Buffer buffer = cache[index]
    count -= 1
    total -= buffer.size
    memmove(cache + index, cache + index + 1, (count - index) * sizeof(Buffer))
    return buffer


cdef void evict_oldest(bint drops_pages) noexcept nogil:
    """Free the oldest block. Unless its pages are dropped, malloc may keep them uncounted."""
    cdef Buffer buffer = remove_at(0)
    if drops_pages:
        drop_pages(buffer.memory, buffer.size)
    buffer.family.release(buffer.family.context, buffer.memory, buffer.size)


cdef void shrink_to(double size) noexcept nogil:
    while count and total > size:
        evict_oldest(True)


cdef void check_for_shortage(double now) noexcept nogil:
    """Empty the cache if memory is short, which is looked up only now and then."""
    global is_short, last_checked
    if now - last_checked > SHORTAGE_SECONDS:
        last_checked = now
        is_short = is_assumed_short or is_memory_short(LEAST_SPARE_BYTES)
    if is_short:
        shrink_to(0)


cdef double watch() noexcept nogil:
    """The chore that trims the cache. Returns the seconds until it should run again, or 0.
    It sees the growth that does not pass through us, such as Python's own, and buffers that nobody
    uses.
    """
    global is_watched, peak
    if not try_lock(&lock):
        return WATCH_SECONDS
    cdef double delay = 0
    cdef double now = clock()
    cdef double new_peak = peak_resident_bytes()
    check_for_shortage(now)
    if new_peak > peak + <double>TOLERATED_GROWTH:
        peak = new_peak
        shrink_to(allowance())
    while total > <double>BASE_ALLOWANCE and now - cache[0].freed_at > IDLE_SECONDS:
        evict_oldest(True)
    if total > <double>BASE_ALLOWANCE:
        if total > allowance():
            delay = WATCH_SECONDS
        else:
            delay = SHORTAGE_SECONDS
    is_watched = delay != 0
    release_lock(&lock)
    return delay


cdef size_t capacity_for(size_t size) noexcept nogil:
    """The size of the block that we allocate. Sizes that differ a little share one."""
    cdef size_t step = LEAST_REUSED_BYTES // SIZES_PER_DOUBLING
    if not LEAST_REUSED_BYTES <= size < ALWAYS_FRESH_BYTES:
        return size
    while 2 * step * SIZES_PER_DOUBLING <= size:
        step *= 2
    return (size + step - 1) // step * step


cdef int closest_fit(const Allocator* family, size_t capacity) noexcept nogil:
    """The index of the most recent block of this capacity, or else of one near it, or -1."""
    cdef size_t slack = capacity // 10 if capacity > LARGE_BYTES else capacity // 3
    cdef size_t most = capacity + slack
    cdef size_t found
    # Growing a block in the heap would copy its dead bytes. The largest are mapped, and grow with
    # no copy.
    cdef size_t least = capacity if capacity < ALWAYS_FRESH_BYTES else capacity - capacity // 16
    cdef int near = -1
    cdef int index
    for index in range(count - 1, -1, -1):
        found = cache[index].capacity
        if cache[index].family == family and least <= found <= most:
            if found == capacity:
                return index
            near = max(near, index)
    return near


cdef void make_way_for(size_t size) noexcept nogil:
    """Shrink the cache by as much as the process is about to grow, down to its allowance."""
    global growth, has_grown
    acquire_lock(&lock)
    has_grown = True
    growth += size
    # An address space that is limited is better left to whoever needs it next.
    if count and is_address_space_limited():
        shrink_to(0)
    while growth > <double>TOLERATED_GROWTH and total > allowance():
        growth -= cache[0].size
        evict_oldest(True)
    if total <= allowance():
        growth = 0
    release_lock(&lock)


cdef void* take_new_buffer(const Allocator* family, size_t size) noexcept nogil:
    """Allocate a block that does not come from the cache. If that fails, empty it and try again."""
    if is_reusing and size >= LEAST_REUSED_BYTES:
        size = capacity_for(size)
        make_way_for(size)
    cdef void* memory = family.allocate(family.context, size)
    if memory == NULL and empty_cache():
        memory = family.allocate(family.context, size)
    return memory


cdef void* take_buffer(const Allocator* family, size_t size) noexcept nogil:
    """Allocate a block, from the cache if one fits.
    A cached block is resized, so that its size is known again when it is freed.
    """
    global reused
    cdef Buffer found = Buffer(NULL, NULL, 0, 0, 0)
    cdef size_t capacity = capacity_for(size)
    cdef int index
    if count and size >= LEAST_REUSED_BYTES:
        acquire_lock(&lock)
        index = closest_fit(family, capacity)
        if index >= 0:
            found = remove_at(index)
            reused += size
        release_lock(&lock)
    if found.memory == NULL:
        return take_new_buffer(family, size)
    if capacity > found.capacity:
        make_way_for(capacity - found.capacity)
    cdef void* memory = family.resize(family.context, found.memory, capacity)
    if memory:
        return memory
    family.release(family.context, found.memory, found.size)
    return take_new_buffer(family, size)


cdef void* take_zeros(const Allocator* family, size_t size) noexcept nogil:
    """Allocate zeros, which take no memory until they are touched.
    calloc would touch those in a hole that our cache keeps in its heap.
    """
    cdef void* memory
    if size >= ALWAYS_FRESH_BYTES or not CLEARS_PAGES_LAZILY:
        make_way_for(size)
        memory = family.allocate_zeros(family.context, size, 1)
        if memory == NULL and empty_cache():
            memory = family.allocate_zeros(family.context, size, 1)
        return memory
    memory = take_buffer(family, size)
    if total > allowance():
        # They might have stayed untouched, so the cache pays for them as for growth.
        make_way_for(size)
    return clear_pages(memory, size) if memory else NULL


cdef void give_buffer(const Allocator* family, void* memory, size_t size) noexcept nogil:
    """Cache a block, or free it."""
    global count, total, peak, is_watched, has_grown
    if (
        not is_reusing
        or size < LEAST_REUSED_BYTES
        or (size >= LARGE_BYTES and is_address_space_limited())
    ):
        family.release(family.context, memory, size)
        return
    cdef double now = clock()
    acquire_lock(&lock)
    if count == CAPACITY:
        evict_oldest(False)  # nothing has grown, and malloc will use it again
    cache[count] = Buffer(family, memory, size, capacity_for(size), now)
    count += 1
    total += size
    check_for_shortage(now)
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
    release_lock(&lock)


cdef bint empty_cache() noexcept nogil:
    """Free every cached block, and return whether there were any."""
    acquire_lock(&lock)
    cdef bint held = count > 0
    shrink_to(0)
    release_lock(&lock)
    return held


cdef void set_reusing(bint reuses) noexcept nogil:
    global is_reusing
    is_reusing = reuses
    empty_cache()


def cached_bytes():
    return int(total)


def reused_bytes():
    """Return the bytes reused so far."""
    return reused


def assume_memory_is_short(bint assumed):
    """Let tests see a shortage without causing one."""
    global is_assumed_short, last_checked
    is_assumed_short = assumed
    last_checked = 0


cdef void before_fork() noexcept nogil:
    """Empty the cache, since pages that a child shares would fault again anyway."""
    global is_watched
    acquire_lock(&lock)
    shrink_to(0)
    is_watched = False


cdef void after_fork() noexcept nogil:
    release_lock(&lock)


init_lock(&lock)
at_fork(before_fork, after_fork, after_fork)
