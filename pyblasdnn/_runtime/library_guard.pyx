"""The gate that a thread passes to call BLAS or oneDNN.

While any thread is inside BLAS, its process-wide thread count is held at 1. A fork waits
until every thread has left, so the child inherits no held lock and no changed count.
"""

from pyblasdnn._runtime.posix cimport (
    pthread_atfork, pthread_cond_broadcast, pthread_cond_init, pthread_cond_t, pthread_cond_wait, pthread_mutex_init,
    pthread_mutex_lock, pthread_mutex_t, pthread_mutex_unlock,
)


cdef enum:
    # SciPy's OpenBLAS has buffers for 64 threads, and its other callers need some.
    MOST_IN_BLAS = 48

cdef pthread_mutex_t lock
cdef pthread_cond_t changed
cdef int inside = 0, inside_blas = 0, forks_waiting = 0, found_threads = 1
cdef GetThreads get_blas_threads = NULL
cdef SetThreads set_blas_threads = NULL


cdef void control_blas_threads(GetThreads get_threads, SetThreads set_threads) noexcept nogil:
    global get_blas_threads, set_blas_threads
    get_blas_threads = get_threads
    set_blas_threads = set_threads


cdef void enter_library(bint is_blas) noexcept nogil:
    """Never enter twice: a fork in between would deadlock."""
    global inside, inside_blas, found_threads
    pthread_mutex_lock(&lock)
    while forks_waiting or (is_blas and inside_blas == MOST_IN_BLAS):
        pthread_cond_wait(&changed, &lock)
    inside += 1
    inside_blas += is_blas
    if is_blas and inside_blas == 1 and get_blas_threads:
        found_threads = get_blas_threads()
        if found_threads != 1:
            set_blas_threads(1)
    pthread_mutex_unlock(&lock)


cdef void leave_library(bint is_blas) noexcept nogil:
    global inside, inside_blas
    pthread_mutex_lock(&lock)
    inside -= 1
    inside_blas -= is_blas
    # A count other than 1 was set by someone else meanwhile, and stands.
    if is_blas and inside_blas == 0 and found_threads != 1 and get_blas_threads() == 1:
        set_blas_threads(found_threads)
    pthread_cond_broadcast(&changed)
    pthread_mutex_unlock(&lock)


cdef void close_for_fork() noexcept nogil:
    global forks_waiting
    pthread_mutex_lock(&lock)
    forks_waiting += 1
    while inside:
        pthread_cond_wait(&changed, &lock)
    forks_waiting -= 1


cdef void reopen() noexcept nogil:
    pthread_cond_broadcast(&changed)
    pthread_mutex_unlock(&lock)


cdef void reset() noexcept nogil:
    global forks_waiting
    forks_waiting = 0
    pthread_mutex_init(&lock, NULL)
    pthread_cond_init(&changed, NULL)


reset()
pthread_atfork(close_for_fork, reopen, reset)
