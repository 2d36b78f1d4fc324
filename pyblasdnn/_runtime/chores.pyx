"""A background thread for tidying that cannot wait for our next call.
It ends when nothing is left to do.
"""

from posix.time cimport CLOCK_REALTIME, clock_gettime, timespec

from pyblasdnn._runtime.posix cimport (
    pthread_atfork, pthread_cond_broadcast, pthread_cond_init, pthread_cond_t,
    pthread_cond_timedwait, pthread_join, pthread_mutex_init, pthread_mutex_lock, pthread_mutex_t,
    pthread_mutex_unlock, pthread_t, start_quiet_thread,
)

cdef pthread_mutex_t lock
cdef pthread_cond_t changed
cdef pthread_t thread
cdef Chore chores[<int>CHORE_COUNT]
cdef bint is_running = False
cdef bint needs_joining = False


cdef void sleep_unless_woken(double seconds) noexcept nogil:
    cdef timespec until
    clock_gettime(CLOCK_REALTIME, &until)
    cdef long nanoseconds = until.tv_nsec + <long>(1e9 * seconds)
    until.tv_sec += nanoseconds // 1_000_000_000
    until.tv_nsec = nanoseconds % 1_000_000_000
    pthread_cond_timedwait(&changed, &lock, &until)


cdef void* do_chores(void* _argument) noexcept nogil:
    """The thread's loop: run each chore, and sleep until the soonest is due again."""
    global is_running
    cdef double delay, soonest
    cdef int name
    pthread_mutex_lock(&lock)
    while is_running:
        soonest = 0
        for name in range(<int>CHORE_COUNT):
            delay = chores[name]() if chores[name] else 0
            if delay == 0:
                chores[name] = NULL
            elif soonest == 0 or delay < soonest:
                soonest = delay
        if soonest:
            sleep_unless_woken(soonest)
        else:
            is_running = False
    pthread_mutex_unlock(&lock)
    return NULL


cdef void start_chore(ChoreName name, Chore chore) noexcept nogil:
    """Add a chore unless it is there, and start the thread unless it runs."""
    global is_running, needs_joining
    pthread_mutex_lock(&lock)
    if chores[<int>name] == NULL:
        chores[<int>name] = chore
        pthread_cond_broadcast(&changed)
    if not is_running:
        if needs_joining:
            pthread_join(thread, NULL)
        needs_joining = start_quiet_thread(&thread, do_chores, NULL) == 0
        is_running = needs_joining
    pthread_mutex_unlock(&lock)


cdef void stop_for_fork() noexcept nogil:
    """End the thread, since Python warns when a process with threads forks.
    None can start meanwhile: whoever starts a chore holds a lock that the fork has taken.
    """
    global is_running, needs_joining
    pthread_mutex_lock(&lock)
    is_running = False
    pthread_cond_broadcast(&changed)
    pthread_mutex_unlock(&lock)
    if needs_joining:
        pthread_join(thread, NULL)
    needs_joining = False


pthread_mutex_init(&lock, NULL)
pthread_cond_init(&changed, NULL)
pthread_atfork(stop_for_fork, NULL, NULL)
