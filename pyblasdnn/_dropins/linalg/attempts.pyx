"""The inner loops of numpy.linalg for stacks of small matrices. NumPy has already cast float32 to float64."""

from libc.math cimport fabs, log
from posix.dlfcn cimport RTLD_LAZY, dlopen

import os

from numpy.linalg import _umath_linalg

from pyblasdnn._backends.blas_threads cimport LocalCount, exchange_local_count, find_local_count
from pyblasdnn._backends.native.kernels cimport CHOLESKY, DETERMINANT, SOLVE, Systems, kernels_for, simd
from pyblasdnn._dropins.hooks.inner_loops cimport LoopCall, loop_server, record_from_loop
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, NATIVE, OK, Call, Matrix, Status, ceil_div, chose, new_call, round_up, transposed,
)
from pyblasdnn._runtime.posix cimport feraiseexcept, take_flags
from pyblasdnn._runtime.resources cimport is_address_space_limited
from pyblasdnn._runtime.scratch cimport release, temporary, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._runtime.tracing cimport open_traces, start_time

include "_dropins.linalg.tuned.pxi"


cdef enum Routine:
    INV, SOLVE_MATRIX, SOLVE_VECTOR, DET, SLOGDET, CHOLESKY_LOWER, CHOLESKY_UPPER, EIGH, EIGVALSH

cdef enum:
    MOST_IN_LAPACK = 32  # OpenBLAS has buffers for 64 threads, and its other callers need some
    MOST_RIGHT_SIDES = 64
    LEAST_SHARED_SIDE = 12  # on smaller matrices, threads mostly wait for OpenBLAS's lock

# In the order of Routine.
cdef const char** NAMES = ["inv", "solve", "solve", "det", "slogdet", "cholesky", "cholesky", "eigh", "eigvalsh"]
cdef int[9] OPERANDS = [2, 3, 3, 2, 3, 2, 2, 3, 2]

cdef struct Job:
    const LoopCall* loop
    Systems systems
    Py_ssize_t task_count
    unsigned char* left_alone  # for each group, the matrices that our kernel left to NumPy's loop. NULL means all.
    bint has_left_any

# Under MKL or OpenMP, each of our threads would otherwise start a team of its own.
cdef LocalCount local_count
find_local_count(&local_count, dlopen(os.fsencode(_umath_linalg.__file__), RTLD_LAZY))


cdef int call_original(const LoopCall* loop, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """On some of the stack. Returns the flags, by which it reports a singular matrix."""
    cdef char* data[3]
    cdef Py_ssize_t[3] sizes = [count, loop.sizes[1], 0]
    cdef int i
    if loop.variant == SOLVE_MATRIX:
        sizes[2] = loop.sizes[2]
    for i in range(OPERANDS[loop.variant]):
        data[i] = loop.data[i] + first * loop.steps[i]
    take_flags()
    loop.original(data, sizes, loop.steps, loop.extra)
    return take_flags()


cdef unsigned factor_group(const Job* job, Py_ssize_t first, Py_ssize_t count, char* scratch) noexcept nogil:
    """Returns a bit for each matrix that it left alone."""
    cdef const LoopCall* loop = job.loop
    cdef Systems group = job.systems
    cdef double* sign
    cdef int lane
    group.count = count
    group.a.data += first * group.a.stack_stride
    group.result.data += first * group.result.stack_stride
    if group.b.data:
        group.b.data += first * group.b.stack_stride
    cdef unsigned left_alone = simd.factor(&group, scratch) if scratch else ~0U
    for lane in range(count if loop.variant == SLOGDET else 0):
        if not left_alone >> lane & 1:
            sign = <double*>(group.result.data + lane * group.result.stack_stride)
            (<double*>(loop.data[2] + (first + lane) * loop.steps[2]))[0] = log(fabs(sign[0]))
            sign[0] = 1 if sign[0] > 0 else -1
    return left_alone


cdef Status factor_some(void* shared, Py_ssize_t index) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = index * job.task_count, stop = min(first + job.task_count, job.loop.sizes[0])
    cdef Py_ssize_t lanes = kernels_for(KIND_F64).lanes, group = first // lanes
    cdef char* scratch = thread_scratch()
    cdef int earlier = take_flags()
    while first < stop:
        job.left_alone[group] = factor_group(job, first, min(lanes, stop - first), scratch)
        if job.left_alone[group]:
            job.has_left_any = True
        first += lanes
        group += 1
    take_flags()
    feraiseexcept(earlier)
    return OK


cdef Status leave_some(void* shared, Py_ssize_t index) noexcept nogil:
    """To NumPy's loop, in runs."""
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = index * job.task_count, stop = min(first + job.task_count, job.loop.sizes[0]), each
    cdef unsigned lanes = kernels_for(KIND_F64).lanes, lane = 0
    cdef int flags = take_flags(), threads = exchange_local_count(&local_count, 1)
    cdef const unsigned char* group = job.left_alone + first // lanes if job.left_alone else NULL
    for each in range(first, stop if group else first):
        if not group[0] >> lane & 1:
            flags |= call_original(job.loop, first, each - first) if first < each else 0
            first = each + 1
        lane += 1
        if lane == lanes:
            group, lane = group + 1, 0
    flags |= call_original(job.loop, first, stop - first) if first < stop else 0
    exchange_local_count(&local_count, threads)
    feraiseexcept(flags)
    return OK


cdef inline Matrix stack_at(
    const LoopCall* loop, int operand, Py_ssize_t row_stride, Py_ssize_t col_stride
) noexcept nogil:
    return Matrix(loop.data[operand], row_stride, col_stride, loop.steps[operand], KIND_F64, False)


cdef bint describe_systems(Systems* systems, const LoopCall* loop) noexcept nogil:
    """False if our kernel has no such routine."""
    cdef const Py_ssize_t* core = loop.steps + OPERANDS[loop.variant]
    systems.n = systems.cols = loop.sizes[1]
    systems.factoring = SOLVE
    systems.a = stack_at(loop, 0, core[0], core[1])
    systems.b.data = NULL
    if loop.variant == SOLVE_MATRIX:
        systems.cols = loop.sizes[2]
        systems.b = stack_at(loop, 1, core[2], core[3])
        systems.result = stack_at(loop, 2, core[4], core[5])
    elif loop.variant == SOLVE_VECTOR:
        systems.cols = 1
        systems.b = stack_at(loop, 1, core[2], 0)
        systems.result = stack_at(loop, 2, core[3], 0)
    elif loop.variant == DET or loop.variant == SLOGDET:
        systems.factoring = DETERMINANT
        systems.result = stack_at(loop, 1, 0, 0)
    elif loop.variant == EIGH or loop.variant == EIGVALSH:
        return False
    else:
        systems.result = stack_at(loop, 1, core[2], core[3])
        if loop.variant != INV:
            systems.factoring = CHOLESKY
        if loop.variant == CHOLESKY_UPPER:
            systems.a = transposed(systems.a)
            systems.result = transposed(systems.result)
    return 0 < systems.cols <= MOST_RIGHT_SIDES


cdef bint would_round_differently(const LoopCall* loop) noexcept nogil:
    """Whether holding LAPACK to one thread might change the bits of eigenvalues, which we promise."""
    cdef bint is_held = local_count.exchange != NULL or local_count.set != NULL
    return is_held and loop.variant in (EIGH, EIGVALSH) and loop.sizes[1] > tuned.serial_eigh_side


cdef void serve_linalg(const LoopCall* loop) noexcept nogil:
    cdef Py_ssize_t count = loop.sizes[0], side = loop.sizes[1]
    if count < max(2, tuned.min_linalg_count) or side == 0 or loop.steps[OPERANDS[loop.variant] - 1] == 0:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
        return
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef const char* declined = NULL
    cdef Job job
    job.loop = loop
    cdef bint is_ours = describe_systems(&job.systems, loop) and loop.kind == KIND_F64
    is_ours &= side <= tuned.own_factoring_side
    cdef double nanoseconds = count * (10 + side * side * (2 + side / 8.0) if is_ours else 300 + 25.0 * side * side)
    cdef int threads = min(threads_for(nanoseconds, tuned.min_linalg_nanoseconds), <int>MOST_IN_LAPACK)
    if threads > 1 and is_address_space_limited():
        threads = 1  # OpenBLAS hangs if a new caller's buffer cannot be mapped
    if side > tuned.threaded_factoring_side or (loop.variant == SOLVE_MATRIX and loop.sizes[2] > MOST_RIGHT_SIDES):
        declined = "NO_FASTER"
    elif would_round_differently(loop):
        declined = "LIBRARY_THREADS"
    elif threads == 1 and not is_ours:
        declined = <const char*>"TOO_SMALL" if nanoseconds < tuned.min_linalg_nanoseconds else <const char*>"ONE_THREAD"
    if declined:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
    else:
        chose(&call, NATIVE, "numpy_loop_on_team", "NumPy's own loop, shared out")
        job.task_count = ceil_div(count, threads * tuned.tasks_per_thread) if threads > 1 else count
        job.left_alone = <unsigned char*>temporary(&call, count) if is_ours else NULL
        job.has_left_any = job.left_alone == NULL
        if job.left_alone:
            chose(&call, NATIVE, "factor", "each lane of a vector takes a matrix")
            job.task_count = round_up(job.task_count, kernels_for(KIND_F64).lanes)
            run_tasks(factor_some, &job, ceil_div(count, job.task_count), threads)
            threads = threads if side >= LEAST_SHARED_SIDE else 1
        if job.has_left_any:
            run_tasks(leave_some, &job, ceil_div(count, job.task_count), threads)
        release(&call, OK)
    if open_traces:
        record_from_loop(NAMES[loop.variant], loop.kind, &call, declined, started)


# By the name of NumPy's ufunc.
LOOPS = {
    name: loop_server(serve_linalg, routine)
    for name, routine in {
        "inv": INV, "solve": SOLVE_MATRIX, "solve1": SOLVE_VECTOR, "det": DET, "slogdet": SLOGDET,
        "cholesky_lo": CHOLESKY_LOWER, "cholesky_up": CHOLESKY_UPPER, "eigh_lo": EIGH, "eigh_up": EIGH,
        "eigvalsh_lo": EIGVALSH, "eigvalsh_up": EIGVALSH,
    }.items()
}
