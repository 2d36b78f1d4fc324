"""Working memory: fixed buffers for each thread, and temporaries that last for one call."""

from pyblasdnn._runtime.operands cimport Call, Status


cdef enum:
    CACHE_LINE = 64
    SLOT_BYTES = 2 << 20

# The buffers that each thread keeps. Staging calls packing, so they never share one.
cdef enum Slot:
    STAGED_A, STAGED_B, STAGED_C, STAGED_SUMS, PACKED_A, PACKED_B, SLOT_COUNT

cdef char* thread_scratch() noexcept nogil
cdef char* temporary(Call* call, Py_ssize_t size) noexcept nogil
cdef Status release(Call* call, Status status) noexcept nogil


cdef inline char* slot_of(char* scratch, Slot slot) noexcept nogil:
    # The odd offset keeps the slots out of each other's cache sets.
    return scratch + slot * <Py_ssize_t>(SLOT_BYTES + 17 * CACHE_LINE)
