cdef enum:
    LEAST_REUSED_BYTES = 64 << 10

cdef void set_reusing(bint reuses, bint advises_huge_pages) noexcept nogil
cdef void* take_buffer(size_t size) noexcept nogil
cdef void* take_cached_buffer(size_t size) noexcept nogil
cdef void make_way_for(size_t size) noexcept nogil
cdef void give_buffer(void* memory) noexcept nogil
cdef bint empty_cache() noexcept nogil
