"""What the process may still use."""

cdef bint is_address_space_limited() noexcept nogil
cdef bint has_room(size_t size) noexcept nogil
cdef bint can_start_threads(int count) noexcept nogil
cdef double peak_resident_bytes() noexcept nogil
cdef bint is_memory_short(double wanted) noexcept nogil
cdef int cpu_quota() except -1
cpdef double spare_container_bytes() noexcept nogil
