"""Working memory: fixed buffers for each thread, and temporaries that last for one call."""

from libc.stdlib cimport free, malloc, realloc

from pyblasdnn._runtime.buffers cimport Allocator, empty_cache, give_buffer, take_buffer
from pyblasdnn._runtime.operands cimport CHECKS_INVARIANTS, Call, Status, invariant
from pyblasdnn._system.memory cimport allocate_aligned, free_aligned
from pyblasdnn._system.threads cimport ThreadKey, create_key, set_thread_value, thread_value


cdef extern from * nogil:
    Py_ssize_t __sync_add_and_fetch(Py_ssize_t*, Py_ssize_t)

# What stands before each temporary.
cdef struct Header:
    Header* previous
    size_t size

cdef ThreadKey owner
cdef Py_ssize_t temporary_bytes = 0
cdef Py_ssize_t most_temporary_bytes = 0


cdef void* allocate(void* _context, size_t size) noexcept nogil:
    return malloc(size)


cdef void* resize(void* _context, void* memory, size_t size) noexcept nogil:
    return realloc(memory, size)


cdef void deallocate(void* _context, void* memory, size_t _size) noexcept nogil:
    free(memory)


# Not NumPy's functions, some of which need the GIL.
cdef Allocator plain = Allocator(NULL, allocate, NULL, resize, deallocate)


cdef char* thread_scratch() noexcept nogil:
    """Return this thread's slots, or NULL. Pages count only once touched, and go with it."""
    cdef void* scratch = thread_value(owner)
    while scratch == NULL:
        scratch = allocate_aligned(CACHE_LINE, <size_t>(SLOT_COUNT + 1) * SLOT_BYTES)
        if scratch:
            set_thread_value(owner, scratch)
        elif not empty_cache():
            break
    return <char*>scratch


cdef char* temporary(Call* call, Py_ssize_t size) noexcept nogil:
    """Return aligned memory that lasts until `release`, or NULL."""
    global most_temporary_bytes
    cdef size_t padded = <size_t>size + 2 * CACHE_LINE
    cdef Header* header = <Header*>take_buffer(&plain, padded) if size >= 0 else NULL
    if header == NULL:
        return NULL
    header[0] = Header(<Header*>call.temporaries, padded)
    call.temporaries = header
    most_temporary_bytes = max(most_temporary_bytes, __sync_add_and_fetch(&temporary_bytes, padded))
    return <char*>header + CACHE_LINE + -<size_t>header % CACHE_LINE


cdef Status release(Call* call, Status status) noexcept nogil:
    """Free the call's temporaries, and pass `status` on."""
    cdef Header* header
    while call.temporaries:
        header = <Header*>call.temporaries
        call.temporaries = header.previous
        __sync_add_and_fetch(&temporary_bytes, -<Py_ssize_t>header.size)
        give_buffer(&plain, header, header.size)
    return status


def take_peak_bytes():
    """Return the most that temporaries have held at once since the last call.
    tracemalloc does not see them.
    """
    global most_temporary_bytes
    found = most_temporary_bytes
    most_temporary_bytes = temporary_bytes
    return found


def check_invariant(bint condition):
    """Abort on a false condition if this build checks invariants, and return whether it does."""
    invariant(condition)
    return CHECKS_INVARIANTS


if create_key(&owner, free_aligned):
    raise OSError("no thread-local key is left for pyblasdnn's buffers")
