"""A background thread for tidying that cannot wait for our next call.
It ends when nothing is left to do.
"""

from pyblasdnn._system.threads cimport (
    Condition, Lock, Thread, acquire_lock, at_fork, await_condition_for, init_condition, init_lock,
    join_thread, notify_all, release_lock, start_quiet_thread,
)

cdef Lock lock
cdef Condition changed
cdef Thread thread
cdef Chore chores[<int>CHORE_COUNT]
cdef bint is_running = False
cdef bint needs_joining = False


cdef void* do_chores(void* _argument) noexcept nogil:
    """The thread's loop: run each chore, and sleep until the soonest is due again."""
    global is_running
    cdef double delay, soonest
    cdef int name
    acquire_lock(&lock)
    while is_running:
        soonest = 0
        for name in range(<int>CHORE_COUNT):
            delay = chores[name]() if chores[name] else 0
            if delay == 0:
                chores[name] = NULL
            elif soonest == 0 or delay < soonest:
                soonest = delay
        if soonest:
            await_condition_for(&changed, &lock, soonest)
        else:
            is_running = False
    release_lock(&lock)
    return NULL


cdef void start_chore(ChoreName name, Chore chore) noexcept nogil:
    """Add a chore unless it is there, and start the thread unless it runs."""
    global is_running, needs_joining
    acquire_lock(&lock)
    if chores[<int>name] == NULL:
        chores[<int>name] = chore
        notify_all(&changed)
    if not is_running:
        if needs_joining:
            join_thread(thread)
        needs_joining = start_quiet_thread(&thread, do_chores, NULL) == 0
        is_running = needs_joining
    release_lock(&lock)


cdef void stop_for_fork() noexcept nogil:
    """End the thread, since Python warns when a process with threads forks.
    None can start meanwhile: whoever starts a chore holds a lock that the fork has taken.
    """
    global is_running, needs_joining
    acquire_lock(&lock)
    is_running = False
    notify_all(&changed)
    release_lock(&lock)
    if needs_joining:
        join_thread(thread)
    needs_joining = False


init_lock(&lock)
init_condition(&changed)
at_fork(stop_for_fork, NULL, NULL)
