"""The inner loops of numpy.linalg, for stacks of small matrices.

Our kernel factors real matrices, one to each lane of a vector. NumPy's own loop gets the others,
and those that the kernel leaves, on the team. NumPy has already cast float32 to float64.
"""

from libc.math cimport ceil, fabs, isfinite, log, sqrt

from numpy.linalg import _umath_linalg

from pyblasdnn._backends.blas_threads cimport LocalCount, exchange_local_count, find_local_count
from pyblasdnn._backends.native.kernels cimport kernels_for, simd
from pyblasdnn._backends.native.linalg cimport CHOLESKY, DETERMINANT, SOLVE, Systems
from pyblasdnn._dropins.hooks.inner_loops cimport LoopCall, loop_server, record_from_loop
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, NATIVE, OK, Call, Matrix, Status, ceil_div, chose, new_call, round_up,
    transposed,
)
from pyblasdnn._runtime.scratch cimport release, temporary, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._runtime.tracing cimport open_traces, start_time
from pyblasdnn._system.floats cimport raise_flags, take_flags
from pyblasdnn._system.libraries cimport OPENBLAS_SERVES_SEVERAL_CALLERS, library_of
from pyblasdnn._system.memory cimport is_address_space_limited

from pyblasdnn._dropins.linalg import tuned
from pyblasdnn._engine import tuned as engine_tuned

cdef Tuned min_linalg_count = tuned.min_linalg_count
cdef Tuned min_linalg_nanoseconds = tuned.min_linalg_nanoseconds
cdef Tuned own_factoring_side = tuned.own_factoring_side
cdef Tuned serial_eigh_side = tuned.serial_eigh_side
cdef Tuned tasks_per_thread = engine_tuned.tasks_per_thread
cdef Tuned threaded_factoring_side = tuned.threaded_factoring_side


cdef enum Routine:
    INV, SOLVE_MATRIX, SOLVE_VECTOR, DET, SLOGDET, CHOLESKY_LOWER, CHOLESKY_UPPER
    # Only NumPy's loop does these, so they keep its bits. From SVD on, matrices need not be square.
    EIGH, EIGVALSH, SVD, SINGULAR_VALUES, REFLECTORS, REDUCED_Q, COMPLETE_Q

cdef enum:
    MOST_IN_LAPACK = 32  # OpenBLAS has buffers for 64 threads, and its other callers need some
    MOST_RIGHT_SIDES = 64
    LEAST_SHARED_SIDE = 12  # on smaller matrices, threads mostly wait for OpenBLAS's lock

# In the order of Routine.
cdef const char** NAMES = [
    "inv", "solve", "solve", "det", "slogdet", "cholesky", "cholesky", "eigh", "eigvalsh", "svd",
    "svd", "qr", "qr", "qr",
]
cdef int[14] OPERANDS = [2, 3, 3, 2, 3, 2, 2, 3, 2, 4, 2, 2, 3, 3]

cdef struct Job:
    const LoopCall* loop
    Systems systems
    Py_ssize_t task_count
    # For each group, the matrices that our kernel left to NumPy's loop. NULL means all.
    unsigned char* left_alone
    bint has_left_any

# Under MKL or OpenMP, each of our threads would otherwise start a team of its own.
cdef LocalCount local_count
find_local_count(&local_count, library_of(_umath_linalg))


cdef int call_original(const LoopCall* loop, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """Run NumPy's loop on some of the stack. Its flags report a singular matrix."""
    cdef char* data[4]
    cdef Py_ssize_t[4] sizes = [count, loop.sizes[1], 0, 0]
    cdef int i
    if loop.variant == SOLVE_MATRIX or loop.variant >= SVD:
        sizes[2] = loop.sizes[2]
    sizes[3] = min(sizes[1], sizes[2])
    for i in range(OPERANDS[loop.variant]):
        data[i] = loop.data[i] + first * loop.steps[i]
    take_flags()
    loop.original(data, sizes, loop.steps, loop.extra)
    return take_flags()


cdef inline void split_determinant(const LoopCall* loop, Py_ssize_t index) noexcept nogil:
    """Turn a determinant into its sign and the logarithm of its size, for `slogdet`."""
    cdef double* sign = <double*>(loop.data[1] + index * loop.steps[1])
    cdef double* logarithm = <double*>(loop.data[2] + index * loop.steps[2])
    logarithm[0] = log(fabs(sign[0]))
    sign[0] = 1 if sign[0] > 0 else -1


cdef unsigned factor_group(
    const Job* job, Py_ssize_t first, Py_ssize_t count, char* scratch
) noexcept nogil:
    """Factor up to a vector's worth of matrices. Returns a bit for each that it left alone."""
    if scratch == NULL:
        return ~0U
    cdef Systems group = job.systems
    group.count = count
    group.a.data += first * group.a.stack_stride
    group.result.data += first * group.result.stack_stride
    if group.b.data:
        group.b.data += first * group.b.stack_stride
    cdef unsigned left_alone = simd.linalg.factor(&group, scratch)
    cdef int lane
    if job.loop.variant == SLOGDET:
        for lane in range(count):
            if not left_alone >> lane & 1:
                split_determinant(job.loop, first + lane)
    return left_alone


cdef Status factor_some(void* shared, Py_ssize_t index) noexcept nogil:
    """Factor one task's matrices with our kernel, whose flags must not show."""
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = index * job.task_count
    cdef Py_ssize_t stop = min(first + job.task_count, job.loop.sizes[0])
    cdef Py_ssize_t lanes = kernels_for(KIND_F64).lanes
    cdef Py_ssize_t group = first // lanes
    cdef char* scratch = thread_scratch()
    cdef int earlier = take_flags()
    while first < stop:
        job.left_alone[group] = factor_group(job, first, min(lanes, stop - first), scratch)
        if job.left_alone[group]:
            job.has_left_any = True
        first += lanes
        group += 1
    take_flags()
    raise_flags(earlier)
    return OK


cdef Status leave_some(void* shared, Py_ssize_t index) noexcept nogil:
    """Give NumPy's loop each run of one task's matrices that our kernel has left."""
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = index * job.task_count
    cdef Py_ssize_t stop = min(first + job.task_count, job.loop.sizes[0])
    cdef Py_ssize_t lanes = kernels_for(KIND_F64).lanes
    cdef int flags = take_flags()
    cdef int threads = exchange_local_count(&local_count, 1)
    cdef Py_ssize_t group = first // lanes
    cdef Py_ssize_t lane = 0
    cdef Py_ssize_t each
    if job.left_alone:
        for each in range(first, stop):
            if not job.left_alone[group] >> lane & 1:
                if first < each:
                    flags |= call_original(job.loop, first, each - first)
                first = each + 1
            lane += 1
            if lane == lanes:
                group += 1
                lane = 0
    if first < stop:
        flags |= call_original(job.loop, first, stop - first)
    exchange_local_count(&local_count, threads)
    raise_flags(flags)
    return OK


cdef inline Matrix stack_at(
    const LoopCall* loop, int operand, Py_ssize_t row_stride, Py_ssize_t col_stride
) noexcept nogil:
    return Matrix(loop.data[operand], row_stride, col_stride, loop.steps[operand], KIND_F64, False)


cdef bint describe_systems(Systems* systems, const LoopCall* loop) noexcept nogil:
    """Describe the loop's operands to our kernel. False if it has no such routine."""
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
    elif loop.variant >= EIGH:
        return False
    else:
        systems.result = stack_at(loop, 1, core[2], core[3])
        if loop.variant != INV:
            systems.factoring = CHOLESKY
        if loop.variant == CHOLESKY_UPPER:
            systems.a = transposed(systems.a)
            systems.result = transposed(systems.result)
    return 0 < systems.cols <= MOST_RIGHT_SIDES


cdef inline Py_ssize_t side_of(const LoopCall* loop) noexcept nogil:
    """The side of a matrix, or of a square one with as many items."""
    if loop.variant < SVD or loop.variant == COMPLETE_Q:
        return loop.sizes[1]
    return <Py_ssize_t>ceil(sqrt(<double>loop.sizes[1] * loop.sizes[2]))


cdef bint are_finite(const LoopCall* loop) noexcept nogil:
    """Whether every item of a stack of m x n matrices is. LAPACK's SVD complains aloud if not."""
    cdef const Py_ssize_t* core = loop.steps + OPERANDS[loop.variant]
    cdef Py_ssize_t matrix, i, j
    cdef const double* item
    for matrix in range(loop.sizes[0]):
        for i in range(loop.sizes[1]):
            for j in range(loop.sizes[2]):
                item = <double*>(loop.data[0] + matrix * loop.steps[0] + i * core[0] + j * core[1])
                if not isfinite(item[0]) or (loop.kind != KIND_F64 and not isfinite(item[1])):
                    return False
    return True


cdef bint would_round_differently(const LoopCall* loop) noexcept nogil:
    """Whether holding LAPACK to one thread might change bits that we promise."""
    cdef bint is_held = local_count.exchange != NULL or local_count.set != NULL
    return is_held and loop.variant >= EIGH and side_of(loop) > serial_eigh_side.value


cdef inline double estimated_nanoseconds(const LoopCall* loop, bint is_ours) noexcept nogil:
    """Roughly what the stack takes on one thread, in our kernel or in NumPy's loop."""
    cdef Py_ssize_t count = loop.sizes[0]
    cdef Py_ssize_t side = side_of(loop)
    if is_ours:
        return count * (10 + side * side * (2 + side / 8.0))
    return count * (300 + 25.0 * side * side)


cdef const char* reason_to_decline(const LoopCall* loop, bint is_ours, int threads) noexcept nogil:
    """Return the name of a `Declined`, or NULL."""
    if side_of(loop) > threaded_factoring_side.value:
        return "NO_FASTER"
    if loop.variant == SOLVE_MATRIX and loop.sizes[2] > MOST_RIGHT_SIDES:
        return "NO_FASTER"
    if would_round_differently(loop) or not (is_ours or OPENBLAS_SERVES_SEVERAL_CALLERS):
        return "LIBRARY_THREADS"
    if threads > 1 and loop.variant in (SVD, SINGULAR_VALUES) and not are_finite(loop):
        return "SPECIAL_VALUES"
    if is_ours or threads > 1:
        return NULL
    if estimated_nanoseconds(loop, False) < min_linalg_nanoseconds.value:
        return "TOO_SMALL"
    return "ONE_THREAD"


cdef void run_stack(Job* job, bint is_ours, int threads, Call* call) noexcept nogil:
    """Run our kernel if it applies, and then NumPy's loop on whatever is left."""
    cdef Py_ssize_t count = job.loop.sizes[0]
    chose(call, NATIVE, "numpy_loop_on_team", "NumPy's own loop, shared out")
    job.task_count = count
    if threads > 1:
        job.task_count = ceil_div(count, threads * tasks_per_thread.value)
    if is_ours:
        job.left_alone = <unsigned char*>temporary(call, count)
    else:
        job.left_alone = NULL
    job.has_left_any = job.left_alone == NULL
    if job.left_alone:
        chose(call, NATIVE, "factor", "each lane of a vector takes a matrix")
        job.task_count = round_up(job.task_count, kernels_for(KIND_F64).lanes)
        run_tasks(factor_some, job, ceil_div(count, job.task_count), threads)
        if job.loop.sizes[1] < LEAST_SHARED_SIDE:
            threads = 1
    if not OPENBLAS_SERVES_SEVERAL_CALLERS:
        threads = 1
    if job.has_left_any:
        run_tasks(leave_some, job, ceil_div(count, job.task_count), threads)
    release(call, OK)


cdef void serve_linalg(const LoopCall* loop) noexcept nogil:
    """Stand in for an inner loop of numpy.linalg."""
    cdef Py_ssize_t count = loop.sizes[0]
    cdef Py_ssize_t side = side_of(loop)
    cdef bint repeats_result = loop.steps[OPERANDS[loop.variant] - 1] == 0
    if count < max(2, min_linalg_count.value) or side == 0 or repeats_result:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
        return
    cdef double started = start_time()
    cdef Job job
    job.loop = loop
    cdef bint is_ours = describe_systems(&job.systems, loop) and loop.kind == KIND_F64
    is_ours &= side <= own_factoring_side.value
    cdef int threads = threads_for(
        estimated_nanoseconds(loop, is_ours), min_linalg_nanoseconds.value
    )
    threads = min(threads, <int>MOST_IN_LAPACK)
    if threads > 1 and is_address_space_limited():
        threads = 1  # OpenBLAS hangs if a new caller's buffer cannot be mapped

    cdef Call call = new_call(AUTO)
    cdef const char* declined = reason_to_decline(loop, is_ours, threads)
    if declined:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
    else:
        run_stack(&job, is_ours, threads, &call)
    if open_traces:
        record_from_loop(NAMES[loop.variant], loop.kind, &call, declined, started)


INV_LOOP = loop_server(serve_linalg, INV)
SOLVE_MATRIX_LOOP = loop_server(serve_linalg, SOLVE_MATRIX)
SOLVE_VECTOR_LOOP = loop_server(serve_linalg, SOLVE_VECTOR)
DET_LOOP = loop_server(serve_linalg, DET)
SLOGDET_LOOP = loop_server(serve_linalg, SLOGDET)
CHOLESKY_LOWER_LOOP = loop_server(serve_linalg, CHOLESKY_LOWER)
CHOLESKY_UPPER_LOOP = loop_server(serve_linalg, CHOLESKY_UPPER)
EIGH_LOOP = loop_server(serve_linalg, EIGH)
EIGVALSH_LOOP = loop_server(serve_linalg, EIGVALSH)
SVD_LOOP = loop_server(serve_linalg, SVD)
SINGULAR_VALUES_LOOP = loop_server(serve_linalg, SINGULAR_VALUES)
REFLECTORS_LOOP = loop_server(serve_linalg, REFLECTORS)
REDUCED_Q_LOOP = loop_server(serve_linalg, REDUCED_Q)
COMPLETE_Q_LOOP = loop_server(serve_linalg, COMPLETE_Q)
