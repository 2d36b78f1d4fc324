"""What the process may still use."""

cdef bint can_start_threads(int count) noexcept nogil
cdef bint is_memory_short(double wanted) noexcept nogil
cdef int cpu_quota() except -1
cpdef double spare_container_bytes() noexcept nogil
