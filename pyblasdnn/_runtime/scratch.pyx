"""Working memory: fixed buffers for each thread, and temporaries that last for one call."""

from libc.stdlib cimport free
from posix.stdlib cimport posix_memalign

from pyblasdnn._runtime.buffers cimport empty_cache, give_buffer, take_buffer
from pyblasdnn._runtime.operands cimport Call, Status
from pyblasdnn._runtime.posix cimport pthread_getspecific, pthread_key_create, pthread_key_t, pthread_setspecific


cdef pthread_key_t owner


cdef char* thread_scratch() noexcept nogil:
    """This thread's slots, or NULL. Pages count only once touched, and go with the thread."""
    cdef void* scratch = pthread_getspecific(owner)
    if scratch == NULL:
        while posix_memalign(&scratch, CACHE_LINE, <size_t>(SLOT_COUNT + 1) * SLOT_BYTES):
            if not empty_cache():
                return NULL
        pthread_setspecific(owner, scratch)
    return <char*>scratch


cdef char* temporary(Call* call, Py_ssize_t size) noexcept nogil:
    """Aligned memory that lasts until `release`, or NULL."""
    cdef char* memory = <char*>take_buffer(<size_t>size + 2 * CACHE_LINE) if size >= 0 else NULL
    if memory == NULL:
        return NULL
    (<void**>memory)[0] = call.temporaries
    call.temporaries = memory
    return memory + CACHE_LINE + -<size_t>memory % CACHE_LINE


cdef Status release(Call* call, Status status) noexcept nogil:
    """Free the call's temporaries, and pass `status` on."""
    cdef void* memory
    while call.temporaries:
        memory = call.temporaries
        call.temporaries = (<void**>memory)[0]
        give_buffer(memory)
    return status


if pthread_key_create(&owner, free):
    raise OSError("no thread-local key is left for pyblasdnn's buffers")
