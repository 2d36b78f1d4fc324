"""A cache of large freed buffers."""


cdef enum:
    LEAST_REUSED_BYTES = 64 << 10
    # From here malloc always maps new pages, so programs have come to rely on reading zeros.
    ALWAYS_FRESH_BYTES = 32 << 20

# A family of blocks, laid out as NumPy's PyDataMemAllocator. A block only ever goes back to its
# own.
cdef struct Allocator:
    void* context
    void* (*allocate)(void* context, size_t size) noexcept nogil
    void* (*allocate_zeros)(void* context, size_t count, size_t size) noexcept nogil
    void* (*resize)(void* context, void* memory, size_t size) noexcept nogil
    void (*release)(void* context, void* memory, size_t size) noexcept nogil

cdef void set_reusing(bint reuses) noexcept nogil
cdef void* take_buffer(const Allocator* family, size_t size) noexcept nogil
cdef void* take_new_buffer(const Allocator* family, size_t size) noexcept nogil
cdef void* take_zeros(const Allocator* family, size_t size) noexcept nogil
cdef void make_way_for(size_t size) noexcept nogil
cdef void give_buffer(const Allocator* family, void* memory, size_t size) noexcept nogil
cdef bint empty_cache() noexcept nogil

# The thread, if any, that is allocating an array which it will write whole.
cdef unsigned long overwriting_thread
