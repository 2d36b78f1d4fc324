"""The one team of OpenMP threads that runs every parallel call."""

from posix.unistd cimport pause

cimport openmp

import operator

from pyblasdnn._runtime.operands cimport OK, Status
from pyblasdnn._runtime.posix cimport (
    feraiseexcept, pthread_atfork, pthread_create, pthread_detach, pthread_t, take_flags,
)


cdef extern from "<omp.h>" nogil:
    # Cython's own `parallel` block would release a GIL that the caller holds.
    """
    static void in_parallel(void (*body)(void *), void *shared, int threads) {
        _Pragma("omp parallel num_threads(threads)") body(shared);
    }
    """
    void in_parallel(void (*body)(void*) noexcept nogil, void* shared, int threads)
    Py_ssize_t __sync_fetch_and_add(Py_ssize_t*, Py_ssize_t)
    int __sync_fetch_and_or(int*, int)
    int omp_pause_resource_all(int kind)
    int omp_pause_soft


cdef enum:
    MAX_THREADS = 1024
    MAX_QUEUES = 64
    QUEUE_PITCH = 8  # a cache line for each queue

cdef struct Work:
    Task task
    void* job
    Py_ssize_t count
    int queues, flags
    Status status
    Py_ssize_t taken[MAX_QUEUES * QUEUE_PITCH + QUEUE_PITCH]

cdef int chosen_threads = 0


cdef inline int configured_threads() noexcept nogil:
    if openmp.omp_get_max_active_levels() == 0:
        return 1
    cdef int wanted = chosen_threads or openmp.omp_get_max_threads()
    return min(wanted, openmp.omp_get_thread_limit(), <int>MAX_THREADS)


cdef int team_size() noexcept nogil:
    """The threads that a call may use: 1 inside anyone's parallel region."""
    return 1 if openmp.omp_in_parallel() else configured_threads()


cdef void work_through(void* shared) noexcept nogil:
    # A thread drains its own queue first, so repeated calls find their data in the same cache.
    cdef Work* work = <Work*>shared
    cdef int member = openmp.omp_get_thread_num(), turn, queue
    cdef Py_ssize_t index, first, stop
    cdef Status status
    if member:
        take_flags()
    for turn in range(work.queues):
        queue = (member + turn) % work.queues
        first = work.count * queue // work.queues
        stop = work.count * (queue + 1) // work.queues
        while True:
            index = first + __sync_fetch_and_add(&work.taken[(queue + 1) * QUEUE_PITCH], 1)
            if index >= stop:
                break
            status = work.task(work.job, index)
            if status != OK:
                work.status = status
    if member:
        __sync_fetch_and_or(&work.flags, take_flags())


cdef Status run_tasks(Task task, void* job, Py_ssize_t count, int threads) noexcept nogil:
    """Run task(job, 0) to task(job, count - 1). Floating-point flags reach the caller."""
    cdef Work work
    cdef Py_ssize_t index
    work.status = OK
    if threads == 1 or count <= 1:
        for index in range(count):
            work.status = task(job, index)
            if work.status != OK:
                break
        return work.status
    work.task = task
    work.job = job
    work.count = count
    work.flags = 0
    work.queues = min(threads, <int>MAX_QUEUES)
    for index in range(work.queues):
        work.taken[(index + 1) * QUEUE_PITCH] = 0
    # Always the whole team: libgomp ends the threads that a smaller region leaves out.
    in_parallel(work_through, &work, threads)
    if work.flags:
        feraiseexcept(work.flags)
    return work.status


cdef TeamSettings lend_team(int threads) noexcept nogil:
    """Make a library's regions get exactly `threads`: with fewer, oneDNN is silently wrong."""
    cdef TeamSettings found = TeamSettings(openmp.omp_get_max_threads(), openmp.omp_get_dynamic())
    reclaim_team(TeamSettings(threads, False))
    return found


cdef void reclaim_team(TeamSettings settings) noexcept nogil:
    openmp.omp_set_num_threads(settings.threads)
    openmp.omp_set_dynamic(settings.dynamic)


def get_num_threads():
    """Return the number of threads that a large call uses.

    This is OpenMP's count, which ``OMP_NUM_THREADS`` and threadpoolctl set,
    until `set_num_threads` is called.

    >>> pyblasdnn.get_num_threads() >= 1
    True
    """
    return configured_threads()


def set_num_threads(n):
    """Use `n` threads, from 1 to 1024, for the whole process.

    ``OMP_THREAD_LIMIT`` still caps the count. Other libraries are not affected.

    >>> pyblasdnn.set_num_threads(1)
    >>> pyblasdnn.get_num_threads()
    1
    """
    global chosen_threads
    n = operator.index(n)
    if not 1 <= n <= MAX_THREADS:
        raise ValueError(f"n must be from 1 to {MAX_THREADS}, not {n}")
    chosen_threads = n


def follow_openmp():
    """Undo `set_num_threads`."""
    global chosen_threads
    chosen_threads = 0


cdef void do_nothing(void* _shared) noexcept nogil:
    openmp.omp_get_thread_num()


cdef void* keep_idle_team(void* _argument) noexcept nogil:
    openmp.omp_set_dynamic(False)
    in_parallel(do_nothing, NULL, 2)
    while True:
        pause()


def throttle_spinning():
    """Shorten the spin of a libgomp that has already read its environment.

    libgomp spins only briefly while it manages more threads than there are CPUs.
    One more team, asleep for good, tips a full-sized team over that line.
    """
    cdef pthread_t thread
    if pthread_create(&thread, NULL, keep_idle_team, NULL) == 0:
        pthread_detach(thread)


cdef void dismiss_workers() noexcept nogil:
    # A forked child would wait for ever for workers that it does not have.
    omp_pause_resource_all(omp_pause_soft)


pthread_atfork(dismiss_workers, NULL, NULL)
