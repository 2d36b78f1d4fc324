# Fills an array with draws. A PCG64 can jump ahead, so its floats are drawn on the team.
#
# A normal draw sometimes takes more than one word, so no task knows where its draws belong. Each
# takes a fixed share of the words, and guesses that a draw starts with its first. The results are
# then moved together, up to the first wrong guess.
#
# Part of attempts.pyx. It uses:
# - from sources.pxi: Spare
# - from tuned.py: min_parallel_draws, random_task_draws

from libc.string cimport memmove

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._backends.native.random cimport (
    UNIFORM, ZIGGURAT_NORMAL, Distribution, Stream,
)
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._runtime.operands cimport OK, Status
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    MOST_TASKS = 64
    MOST_GUESSES = 16  # one in 70 is wrong

cdef struct Share:
    Stream start, end
    Py_ssize_t count

cdef struct Round:
    const Distribution* wanted
    Stream start
    char* target
    Py_ssize_t task_draws
    Share shares[MOST_TASKS]


cdef Status draw_share(void* shared, Py_ssize_t task) noexcept nogil:
    """Draw one task's share, into the place that it has if nothing before it is rejected."""
    cdef Round* job = <Round*>shared
    cdef Share* share = &job.shares[task]
    cdef Stream stream = job.start
    simd.random.skip(&stream, task * job.task_draws, job.wanted)
    share.start = stream
    cdef char* target = job.target + task * job.task_draws * job.wanted.item_bytes
    share.count = simd.random.draw_up_to(target, job.task_draws, job.wanted, &stream)
    share.end = stream
    return OK


cdef Py_ssize_t draw_round(
    char* target, Py_ssize_t n, const Distribution* wanted, Stream* stream, int threads
) noexcept nogil:
    """Draw up to n floats from a PCG64 on the team, and return how many."""
    cdef Round job
    job.wanted = wanted
    job.start = stream[0]
    job.target = target
    cdef Py_ssize_t tasks = min(8 * threads, MOST_TASKS, max(threads, n // random_task_draws.value))
    job.task_draws = n // tasks
    if wanted.method == ZIGGURAT_NORMAL:
        # Few enough to be still in cache when they are moved.
        tasks = min(tasks, 2 * threads, MOST_GUESSES)
        job.task_draws = min(n // tasks, 2 * random_task_draws.value)
    run_tasks(draw_share, &job, tasks, threads)

    cdef Py_ssize_t size = wanted.item_bytes
    cdef Py_ssize_t count = 0
    cdef Py_ssize_t task
    cdef const Share* share
    for task in range(tasks):
        share = &job.shares[task]
        if share.start.state != stream.state:
            break
        if share.start.is_half_waiting != stream.is_half_waiting:
            break
        if count != task * job.task_draws:
            drawn = target + task * job.task_draws * size
            memmove(target + count * size, drawn, share.count * size)
        count += share.count
        stream[0] = share.end
    return count


cdef void fill(
    char* target, Py_ssize_t n, const Distribution* wanted, Stream* stream
) noexcept nogil:
    """Write exactly n draws."""
    cdef bint can_share = stream.twister == NULL and wanted.method in (UNIFORM, ZIGGURAT_NORMAL)
    cdef Py_ssize_t count
    cdef int threads
    while n:
        threads = threads_for(n, max(min_parallel_draws.value, MOST_TASKS))
        if can_share and threads > 1:
            count = draw_round(target, n, wanted, stream, threads)
        else:
            count = simd.random.draw_up_to(target, n, wanted, stream)
        target += count * wanted.item_bytes
        n -= count


cdef inline double scaled(double draw, const Distribution* wanted) noexcept nogil:
    return draw if wanted.is_standard else wanted.location + wanted.scale * draw


cdef void fill_in_pairs(
    double* target, Py_ssize_t n, const Distribution* wanted, Stream* stream, Spare* spare
) noexcept nogil:
    """As `fill`, for the polar method. A spare value goes first, and one left over waits."""
    if spare.is_waiting:
        target[0] = scaled(spare.value, wanted)
        spare.is_waiting = False
        spare.value = 0
        target += 1
        n -= 1
    fill(<char*>target, n - n % 2, wanted, stream)
    cdef double pair[2]
    cdef Distribution standard = wanted[0]
    standard.is_standard = True
    if n % 2:
        fill(<char*>pair, 2, &standard, stream)
        target[n - 1] = scaled(pair[0], wanted)
        spare.is_waiting = True
        spare.value = pair[1]
