"""The thread controls of the BLAS that a module links."""

from pyblasdnn._runtime.library_guard cimport GetThreads, SetThreads
from pyblasdnn._system.libraries cimport find_function


cdef enum:
    OWN_THREADS = 1
    OPENMP_THREADS = 2

ctypedef int (*ExchangeThreads)(int) noexcept nogil

# For a library whose count belongs to each calling thread: MKL's one function, or OpenMP's two.
cdef struct LocalCount:
    ExchangeThreads exchange
    GetThreads get
    SetThreads set


cdef inline void* find_openblas_function(void* library, str name) except? NULL:
    """Find a function of OpenBLAS's, to whose name a build may add a prefix or a suffix."""
    cdef void* found = NULL
    for pattern in ("scipy_openblas_{}", "scipy_openblas_{}64_", "openblas_{}", "openblas_{}64_"):
        if found == NULL:
            found = find_function(library, pattern.format(name).encode())
    return found


cdef inline int openblas_threading(void* library) except -1:
    """OWN_THREADS or OPENMP_THREADS, or 0 if it is no OpenBLAS or has no threads."""
    cdef GetThreads model = <GetThreads>find_openblas_function(library, "get_parallel")
    return model() if model else 0


cdef inline bint find_local_count(LocalCount* count, void* library) except -1:
    """Find a library's functions for the calling thread's count. False if it has none."""
    count.exchange = <ExchangeThreads>find_function(library, "MKL_Set_Num_Threads_Local")
    if openblas_threading(library) == OPENMP_THREADS:
        count.get = <GetThreads>find_function(library, "omp_get_max_threads")
        count.set = <SetThreads>find_function(library, "omp_set_num_threads")
    return count.exchange != NULL or count.set != NULL


cdef inline int exchange_local_count(const LocalCount* count, int threads) noexcept nogil:
    """Set the calling thread's count, and return what to pass to put it back."""
    if count.exchange:
        return count.exchange(threads)
    if not count.set:
        return 0
    cdef int found = count.get()
    count.set(threads)
    return found
