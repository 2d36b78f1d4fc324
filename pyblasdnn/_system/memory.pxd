"""Pages, and how much memory the process may still have. memory.h describes each function."""

cdef extern from "pyblasdnn/_system/memory.h" nogil:
    const bint CLEARS_PAGES_LAZILY

    void* allocate_aligned(size_t alignment, size_t size)
    void free_aligned(void* block)
    void drop_pages(void* start, size_t size)
    void* clear_pages(void* start, size_t size)
    void touch_pages(char* start, size_t size)

    bint is_address_space_limited()
    bint has_room(size_t size)
    double peak_resident_bytes()
    double available_bytes()
    double listed_number(const char* path, const char* label, double otherwise)
