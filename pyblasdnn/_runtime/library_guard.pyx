"""What a thread passes to call BLAS or oneDNN.

While any thread is inside SciPy's OpenBLAS, its process-wide thread count is held at 1. A fork
waits until every thread has left, so the child inherits no held lock and no changed count. So does
the process's exit, which destroys the libraries' state.
"""

from pyblasdnn._runtime.chores cimport RETURN_BLAS_COUNT, start_chore
from pyblasdnn._system.clocks cimport clock
from pyblasdnn._system.threads cimport (
    Condition, Lock, acquire_lock, at_fork, await_condition, init_condition, init_lock, notify_all,
    release_lock, try_lock,
)


cdef extern from "Python.h" nogil:
    int Py_AtExit(void (*)() noexcept nogil)
    void* PyInterpreterState_Main()
    void* PyInterpreterState_ThreadHead(void*)
    void* PyThreadState_Next(void*)


cdef enum:
    # SciPy's OpenBLAS has buffers for 64 threads, and its other callers need some.
    MOST_IN_BLAS = 48

cdef double CHECK_SECONDS = 0.001
cdef double LINGER_SECONDS = 0.02

cdef Lock lock
cdef Condition changed
cdef int inside = 0
cdef int inside_blas = 0
cdef int closers = 0
cdef GetThreads get_numpy_threads = NULL
cdef GetThreads get_scipy_threads = NULL
cdef SetThreads set_scipy_threads = NULL
cdef void* first_python_thread = NULL
# SciPy's count before the current hold, or 0 without one.
cdef int held_count = 0

# A limit that another thread starts during a hold saves our 1 as SciPy's count, and puts that back
# when it ends. Such limits set NumPy's count too, so SciPy's is owed once NumPy's is back at what
# it was.
cdef int owed_count = 0
cdef int usual_numpy_count = 0
cdef double owed_until = 0


cdef void follow_numpy_blas(GetThreads get_threads) noexcept nogil:
    """Learn how to read the thread count of NumPy's BLAS."""
    global get_numpy_threads
    get_numpy_threads = get_threads


cdef void control_scipy_blas(GetThreads get_threads, SetThreads set_threads) noexcept:
    """Learn how to read and set the thread count of SciPy's BLAS."""
    global get_scipy_threads, set_scipy_threads, first_python_thread
    first_python_thread = PyInterpreterState_ThreadHead(PyInterpreterState_Main())
    while PyThreadState_Next(first_python_thread):
        first_python_thread = PyThreadState_Next(first_python_thread)
    set_scipy_threads = set_threads
    get_scipy_threads = get_threads


cdef int numpy_blas_threads() noexcept nogil:
    """The count that the user left NumPy's BLAS with, or 0 if it does not tell."""
    if get_numpy_threads == NULL:
        return 0
    if get_numpy_threads != get_scipy_threads:
        return get_numpy_threads()
    acquire_lock(&lock)  # they share one library, and our hold is no limit of the user's
    cdef int count = held_count or get_numpy_threads()
    release_lock(&lock)
    return count


cdef inline bint is_limit_in_force() noexcept nogil:
    """Whether another thread has limited the libraries since our hold began."""
    return owed_count and get_numpy_threads() != usual_numpy_count


cdef void settle_owed_count() noexcept nogil:
    """Give SciPy's BLAS its count back, once a limit that saved our 1 has put that back."""
    global owed_count, owed_until
    if not owed_count or held_count:
        return
    if is_limit_in_force():
        owed_until = clock() + LINGER_SECONDS
    elif get_scipy_threads() == 1:
        set_scipy_threads(owed_count)
    elif clock() > owed_until:
        owed_count = 0


cdef double return_count() noexcept nogil:
    """The chore that settles an owed count."""
    if try_lock(&lock):
        settle_owed_count()
        release_lock(&lock)
    return CHECK_SECONDS if owed_count else 0


cdef void hold() noexcept nogil:
    """Set SciPy's BLAS to one thread, and remember its count."""
    global held_count, owed_count, usual_numpy_count
    settle_owed_count()
    cdef int count = get_scipy_threads()
    if count == 1:
        return
    cdef bint has_other_threads = (
        PyInterpreterState_ThreadHead(PyInterpreterState_Main()) != first_python_thread
    )
    cdef bint has_witness = get_numpy_threads != NULL and get_numpy_threads != get_scipy_threads
    if has_other_threads and has_witness and not is_limit_in_force():
        owed_count = count
        usual_numpy_count = get_numpy_threads()
    held_count = count
    set_scipy_threads(1)


cdef void end_hold() noexcept nogil:
    """Give SciPy's BLAS back the count that it had."""
    global held_count, owed_until
    # A count other than 1 was set by someone else meanwhile, and stands. So does a new limit of 1.
    if get_scipy_threads() == 1 and not (is_limit_in_force() and get_numpy_threads() == 1):
        set_scipy_threads(held_count)
    held_count = 0
    if owed_count:
        owed_until = clock() + LINGER_SECONDS
        start_chore(RETURN_BLAS_COUNT, return_count)


cdef void enter_library(bint is_blas) noexcept nogil:
    """Wait until a library may be called. Never enter twice: a fork in between would deadlock."""
    global inside, inside_blas
    acquire_lock(&lock)
    while closers or (is_blas and inside_blas == MOST_IN_BLAS):
        await_condition(&changed, &lock)
    inside += 1
    if is_blas:
        inside_blas += 1
        if get_scipy_threads and not held_count:
            hold()
    release_lock(&lock)


cdef void leave_library(bint is_blas) noexcept nogil:
    global inside, inside_blas
    acquire_lock(&lock)
    inside -= 1
    if is_blas:
        inside_blas -= 1
        if inside_blas == 0 and held_count:
            end_hold()
    notify_all(&changed)
    release_lock(&lock)


cdef void close() noexcept nogil:
    """Wait until nobody is inside, and keep the lock."""
    global closers
    acquire_lock(&lock)
    closers += 1
    while inside:
        await_condition(&changed, &lock)
    closers -= 1


cdef void reopen() noexcept nogil:
    notify_all(&changed)
    release_lock(&lock)


cdef void close_for_good() noexcept nogil:
    """At exit, wait for those inside, and let nobody in again."""
    global closers, owed_count
    close()
    closers += 1
    owed_count = 0
    release_lock(&lock)


cdef void reset() noexcept nogil:
    global closers
    closers = 0
    init_lock(&lock)
    init_condition(&changed)


reset()
at_fork(close, reopen, reset)
Py_AtExit(close_for_good)
