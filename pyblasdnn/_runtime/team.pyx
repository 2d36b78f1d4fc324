"""The one team of threads that runs every parallel call, and how large it is.
pool.c has its workers.
"""

import operator
import os
import sys

from pyblasdnn._runtime.library_guard cimport GetThreads, numpy_blas_threads
from pyblasdnn._runtime.operands cimport Status
from pyblasdnn._system.clocks cimport clock
from pyblasdnn._system.libraries cimport find_function, loaded_openmp, open_library
from pyblasdnn._system.memory cimport has_room
from pyblasdnn._system.resources cimport cpu_quota
from pyblasdnn._system.threads cimport (
    ThreadKey, cpus_of_this_thread, create_key, set_thread_value, thread_value,
)

from pyblasdnn._system.forks import register_at_fork


cdef extern from "pyblasdnn/_runtime/pool.h" nogil:
    enum:
        MAX_THREADS
    ctypedef int (*PoolTask)(void*, Py_ssize_t) noexcept nogil
    int pool_init(bint idle_workers_yield, bint (*may_start)() noexcept nogil)
    int pool_run(PoolTask task, void* job, Py_ssize_t count, int threads)
    int pool_member()
    bint pool_is_crowded()
    void pool_ignore_crowding(bint ignores)
    void pool_end_idle_workers()

cdef extern from *:
    const char* LIMITS_LIBRARY  # the file that Meson builds from thread_limit.c

cdef extern from "Python.h" nogil:
    """
    #define entries_in(dict) (((PyDictObject *)(dict))->ma_used)
    """
    Py_ssize_t entries_in(void* dict)


cdef enum:
    ROOM_FOR_A_WORKER = 256 << 20  # its stack, its scratch and its malloc arena
    AFFINITY_TICKS_PER_SECOND = 100
    AFFINITY_RANGE = 1 << 16

ctypedef int (*StartLimits)(int threads) noexcept

IDLE_WORKERS_YIELD = os.environ.get("OMP_WAIT_POLICY", "").strip().lower() != "passive"


cdef int count_in(name, int otherwise) except -1:
    """Read a variable that holds a count. Of a list, the first is for OpenMP's outermost level."""
    word = os.environ.get(name, "").partition(",")[0].strip()
    if word.isdecimal():
        return min(int(word), MAX_THREADS)
    return otherwise


cdef int machine_cpus = os.cpu_count() or 1
cdef int quota = min(
    cpu_quota() or MAX_THREADS, count_in("SLURM_CPUS_PER_TASK", 0) or MAX_THREADS
)
cdef int most_threads = count_in("OMP_THREAD_LIMIT", 0) or MAX_THREADS
if count_in("OMP_MAX_ACTIVE_LEVELS", 1) == 0:
    most_threads = 1
cdef int chosen_threads = 0
cdef ThreadKey affinity_key
cdef GetThreads openmp_threads = NULL
cdef GetThreads is_in_openmp = NULL
cdef GetThreads limited_threads
cdef dict modules = sys.modules
cdef Py_ssize_t modules_seen = 0


cdef bint has_openmp() noexcept nogil:
    """Whether someone has loaded an OpenMP runtime.
    We never load one for this: it would read its settings, and may pin the thread. A runtime comes
    with an import, so we look again after each.
    """
    global modules_seen, openmp_threads, is_in_openmp
    if openmp_threads or modules_seen == entries_in(<void*>modules):
        return openmp_threads != NULL
    cdef void* runtime = loaded_openmp()
    if runtime:
        is_in_openmp = <GetThreads>find_function(runtime, "omp_in_parallel")
        openmp_threads = <GetThreads>find_function(runtime, "omp_get_max_threads")
    modules_seen = entries_in(<void*>modules)
    return openmp_threads != NULL


cdef int allowed_cpus() noexcept nogil:
    """The CPUs that this thread may run on. That takes a system call, so it is kept for a tick."""
    cdef size_t kept = <size_t>thread_value(affinity_key)
    cdef size_t tick = <size_t>(clock() * <double>AFFINITY_TICKS_PER_SECOND)
    if kept // AFFINITY_RANGE != tick:
        kept = tick * AFFINITY_RANGE + min(cpus_of_this_thread(), <int>MAX_THREADS)
        set_thread_value(affinity_key, <void*>kept)
    return kept % AFFINITY_RANGE


cdef int default_threads() noexcept nogil:
    """OpenMP's count, lowered by each limit that is below the machine's CPUs."""
    cdef int limit = min(quota, allowed_cpus(), numpy_blas_threads() or <int>MAX_THREADS)
    cdef int wanted = limited_threads()
    if has_openmp():
        wanted = min(wanted, openmp_threads())
    if limit < machine_cpus:
        return min(wanted, limit)
    return wanted


cdef int configured_threads() noexcept nogil:
    return min(chosen_threads or default_threads(), most_threads)


cdef int team_size() noexcept nogil:
    """The threads that a call may use: 1 inside a task, or inside anyone's OpenMP region."""
    if pool_member() >= 0 or (has_openmp() and is_in_openmp != NULL and is_in_openmp()):
        return 1
    return configured_threads()


cdef int team_member() noexcept nogil:
    """Inside a task, this thread's number within the job."""
    return max(0, pool_member())


cdef Status run_tasks(Task task, void* job, Py_ssize_t count, int threads) noexcept nogil:
    """Run task(job, 0) to task(job, count - 1), until one fails.
    Their floating-point flags reach the caller.
    """
    return <Status>pool_run(<PoolTask>task, job, count, threads)


def get_num_threads():
    """Return the number of threads that a large call uses.

    Until `set_num_threads` is called, this is OpenMP's count, lowered by a limit on NumPy's BLAS,
    by CPU affinity, by a container's quota and by ``SLURM_CPUS_PER_TASK``.

    Returns
    -------
    int
        At least 1.

    Examples
    --------
    >>> pyblasdnn.get_num_threads() >= 1
    True
    """
    set_thread_value(affinity_key, NULL)
    return configured_threads()


def set_num_threads(n):
    """Set the number of threads, for the whole process.

    ``OMP_THREAD_LIMIT`` still caps the count. Other libraries are not affected.

    Parameters
    ----------
    n : int
        From 1 to 1024.

    Raises
    ------
    ValueError
        If `n` is outside that range.

    Examples
    --------
    >>> pyblasdnn.set_num_threads(1)
    >>> pyblasdnn.get_num_threads()
    1
    """
    global chosen_threads
    n = operator.index(n)
    if not 1 <= n <= MAX_THREADS:
        raise ValueError(f"n must be from 1 to {MAX_THREADS}, not {n}")
    chosen_threads = n
    pool_ignore_crowding(True)


def use_default_threads():
    """Undo `set_num_threads`."""
    global chosen_threads
    chosen_threads = 0
    pool_ignore_crowding(False)


def is_crowded():
    """Whether each call runs on its own thread for now, because other processes hold every core."""
    return pool_is_crowded()


def _end_idle_workers():
    pool_end_idle_workers()


cdef bint has_room_for_a_worker() noexcept nogil:
    return has_room(ROOM_FOR_A_WORKER)


# threadpoolctl finds this small library by its name, and limits the team through it.
cdef str limits_path = os.path.join(os.path.dirname(__file__), LIMITS_LIBRARY.decode())
cdef void* limits = open_library(os.fsencode(limits_path))
if limits == NULL:
    raise ImportError(f"{limits_path} is missing from this installation")
limited_threads = <GetThreads>find_function(limits, "omp_get_max_threads")
cdef StartLimits start_limits = <StartLimits>find_function(limits, "start_limits")
if (
    start_limits(count_in("OMP_NUM_THREADS", 0) or machine_cpus)
    or create_key(&affinity_key, NULL)
    or pool_init(IDLE_WORKERS_YIELD, has_room_for_a_worker)
):
    raise OSError("no thread-local key is left for pyblasdnn's team")

# Python warns when a process with threads forks. A C handler would be too late: by then, LLVM's
# OpenMP holds a lock that a thread needs in order to end.
register_at_fork(before=_end_idle_workers)
