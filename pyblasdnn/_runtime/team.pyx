"""The one team of threads that runs every parallel call, and how large it is. pool.c has its workers."""

cimport openmp

import operator
import os

from pyblasdnn._runtime.library_guard cimport numpy_blas_threads
from pyblasdnn._runtime.operands cimport Status
from pyblasdnn._runtime.posix cimport clock, pthread_getspecific, pthread_key_create, pthread_key_t, pthread_setspecific
from pyblasdnn._runtime.resources cimport cpu_quota, has_room


cdef extern from "pyblasdnn/_runtime/pool.h" nogil:
    enum:
        MAX_THREADS
    ctypedef int (*PoolTask)(void*, Py_ssize_t) noexcept nogil
    int pool_init(bint idle_workers_yield, bint (*may_start)() noexcept nogil, void (*on_start)() noexcept nogil)
    int pool_run(PoolTask task, void* job, Py_ssize_t count, int threads)
    int pool_member()
    void pool_end_idle_workers()


cdef extern from "<omp.h>" nogil:
    """
    #ifdef __linux__
    #include <sched.h>
    static void leave_callers_place(void) {
        int cpus[CPU_SETSIZE];
        cpu_set_t all;
        CPU_ZERO(&all);
        for (int place = 0; place < omp_get_num_places(); place++) {
            omp_get_place_proc_ids(place, cpus);
            for (int i = 0; i < omp_get_place_num_procs(place); i++) CPU_SET(cpus[i], &all);
        }
        if (omp_get_proc_bind() != omp_proc_bind_false) sched_setaffinity(0, sizeof all, &all);
    }
    #else
    static void leave_callers_place(void) {}
    #endif
    """
    # OMP_PROC_BIND pins the first thread to one place, which a worker would inherit.
    void leave_callers_place() noexcept


cdef enum:
    ROOM_FOR_A_WORKER = 256 << 20  # its stack, its scratch and its malloc arena
    AFFINITY_TICKS_PER_SECOND = 100
    AFFINITY_RANGE = 1 << 16

IDLE_WORKERS_YIELD = os.environ.get("OMP_WAIT_POLICY", "").strip().lower() != "passive"

cdef int machine_cpus = os.cpu_count() or 1
cdef int quota = cpu_quota() or MAX_THREADS
cdef int chosen_threads = 0
cdef pthread_key_t affinity_key


cdef int allowed_cpus() noexcept nogil:
    """This thread's affinity. Reading it is a system call, so the thread keeps it for a tick."""
    cdef size_t kept = <size_t>pthread_getspecific(affinity_key)
    cdef size_t tick = <size_t>(clock() * <double>AFFINITY_TICKS_PER_SECOND)
    if kept // AFFINITY_RANGE != tick:
        kept = tick * AFFINITY_RANGE + min(openmp.omp_get_num_procs(), <int>MAX_THREADS)
        pthread_setspecific(affinity_key, <void*>kept)
    return kept % AFFINITY_RANGE


cdef int default_threads() noexcept nogil:
    """OpenMP's count, lowered by each limit that is below the machine's CPUs."""
    cdef int limit = min(quota, allowed_cpus(), numpy_blas_threads() or <int>MAX_THREADS)
    cdef int wanted = openmp.omp_get_max_threads()
    return min(wanted, limit) if limit < machine_cpus else wanted


cdef int configured_threads() noexcept nogil:
    if openmp.omp_get_max_active_levels() == 0:
        return 1
    return min(chosen_threads or default_threads(), openmp.omp_get_thread_limit(), <int>MAX_THREADS)


cdef int team_size() noexcept nogil:
    """The threads that a call may use: 1 inside a task, or inside anyone's OpenMP region."""
    if pool_member() >= 0 or openmp.omp_in_parallel():
        return 1
    return configured_threads()


cdef int team_member() noexcept nogil:
    """Inside a task, this thread's number within the job."""
    return max(0, pool_member())


cdef Status run_tasks(Task task, void* job, Py_ssize_t count, int threads) noexcept nogil:
    """Run task(job, 0) to task(job, count - 1), until one fails. Floating-point flags reach the caller."""
    return <Status>pool_run(<PoolTask>task, job, count, threads)


def get_num_threads():
    """Return the number of threads that a large call uses.

    Until `set_num_threads` is called, this is OpenMP's count, lowered by a limit on NumPy's
    BLAS, by CPU affinity and by a container's quota.

    >>> pyblasdnn.get_num_threads() >= 1
    True
    """
    pthread_setspecific(affinity_key, NULL)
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


def use_default_threads():
    """Undo `set_num_threads`."""
    global chosen_threads
    chosen_threads = 0


def _end_idle_workers():
    pool_end_idle_workers()


cdef bint has_room_for_a_worker() noexcept nogil:
    return has_room(ROOM_FOR_A_WORKER)


if pthread_key_create(&affinity_key, NULL) or pool_init(IDLE_WORKERS_YIELD, has_room_for_a_worker, leave_callers_place):
    raise OSError("no thread-local key is left for pyblasdnn's team")
# Python warns when a process with threads forks. A C handler would be too late: by then, LLVM's OpenMP holds a lock
# that a thread needs in order to end.
os.register_at_fork(before=_end_idle_workers)
