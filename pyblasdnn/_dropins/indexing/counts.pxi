# An attempt at `bincount`.
# Each thread counts in bins of its own. Weights are added by one thread, in NumPy's order.
#
# Part of attempts.pyx. It uses:
# - from attempts.pyx: as_dense, BLOCK, run_of, unfit_source
# - from subscripts.pxi: is_integer
# - from tuned.py: piece_bytes

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._backends.native.reduce cimport MAXIMUM
from pyblasdnn._dropins.common cimport unfit_operand
from pyblasdnn._dropins.floats cimport may_hold_nan
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._engine.reduce.reductions cimport ALL_AXES, reduce_axes
from pyblasdnn._ops.arrays cimport kind_of, view_of
from pyblasdnn._ops.options cimport release_gil_for_bytes, release_gil_for_search, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, KIND_I64, KIND_I8, KIND_U64, OK, Call, Kind, Matrix, Status, View, ceil_div,
    corner, item_count, matrix_at, new_call, round_up,
)
from pyblasdnn._runtime.team cimport run_tasks, team_member
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import are_nans_alike
from pyblasdnn._dropins.declined import Declined


cdef enum:
    COUNTED_ITEMS = 16 * BLOCK
    MOST_BINS = 1 << 30

cdef struct Counting:
    Matrix bins, weights  # rows; there may be no weights
    Py_ssize_t n, length
    Py_ssize_t pitch  # from one member's bins to the next
    char* totals
    int64_t* others  # of each member but the first


cdef Status count_some(void* shared, Py_ssize_t task) noexcept nogil:
    """Count one task's items in the bins of this member of the team."""
    cdef const Counting* job = <Counting*>shared
    cdef int64_t staged[BLOCK]
    cdef double staged_weights[BLOCK]
    cdef int64_t* counts = <int64_t*>job.totals
    if job.others and team_member():
        counts = job.others + (team_member() - 1) * job.pitch
    cdef double* sums = <double*>job.totals
    cdef Py_ssize_t at = task * COUNTED_ITEMS
    cdef Py_ssize_t stop = min(at + COUNTED_ITEMS, job.n)
    cdef Py_ssize_t i, n
    # Another thread may change a bin meanwhile.
    cdef uint64_t last = job.length - 1
    cdef uint64_t place
    cdef const uint64_t* bins
    cdef const double* weights
    while at < stop:
        n = min(stop - at, BLOCK)
        bins = <uint64_t*>as_dense(staged, KIND_I64, corner(job.bins, 0, at), 1, n)
        if job.weights.data:
            weights = <double*>as_dense(staged_weights, KIND_F64, corner(job.weights, 0, at), 1, n)
            for i in range(n):
                place = bins[i]
                sums[min(place, last)] += weights[i]
        else:
            for i in range(n):
                place = bins[i]
                counts[min(place, last)] += 1
        at += n
    return OK


cdef uint64_t highest_bin(ndarray x) noexcept:
    """The largest of some integers, or MOST_BINS if one is negative."""
    cdef View view = view_of(x)
    cdef Call call = new_call(AUTO)
    cdef uint64_t highest = 0
    cdef bint is_signed = x.descr.kind == b"i"
    if is_signed:
        # Read as unsigned, which is the next kind, a negative item is the largest.
        view.kind = <Kind>(view.kind + 1)
    state = release_gil_for_search(item_count(&view) * view.itemsize)
    cdef Status status = reduce_axes(
        <char*>&highest, view.kind, &view, ALL_AXES, MAXIMUM, False, &call
    )
    retake_gil(state)
    if status != OK or (is_signed and highest >> (8 * view.itemsize - 1)):
        return MOST_BINS
    return highest


cdef int count_on_team(Counting* job) except -1:
    """Fill the totals. Threads are used as far as their own bins are few beside the items."""
    cdef int threads = 1
    cdef Py_ssize_t spare_bins = min(job.n // 8, piece_bytes.value // 8)
    if not job.weights.data:
        threads = min(threads_for_bytes(8.0 * job.n), 1 + spare_bins // job.pitch)
    cdef ndarray others = None
    job.others = NULL
    if threads > 1:
        others = np.empty((threads - 1, job.pitch), np.intp)  # `zeros` would let go of the GIL
        memset(others.data, 0, cnp.PyArray_NBYTES(others))
        job.others = <int64_t*>others.data

    state = release_gil_for_bytes(8.0 * job.n)
    run_tasks(count_some, job, ceil_div(job.n, COUNTED_ITEMS), threads)
    retake_gil(state)
    cdef Py_ssize_t i, member
    for member in range(threads - 1):
        for i in range(job.length):
            (<int64_t*>job.totals)[i] += job.others[member * job.pitch + i]
    return 0


def bincount(x, /, weights=None, minlength=0):
    """Attempt `np.bincount`."""
    operands = (x,) if weights is None else (x, weights)
    for operand in operands:
        reason = unfit_operand(operand) or unfit_source(operand)
        if reason is not None:
            return reason
        if operand.ndim != 1 or len(operand) != len(x):
            return Declined.SHAPES
    if not KIND_I8 <= kind_of(x) < KIND_U64:
        return Declined.DTYPE
    if weights is not None and not can_convert(kind_of(weights), KIND_F64):
        return Declined.DTYPE
    cdef uint64_t highest = highest_bin(x)
    if not is_integer(minlength) or not 0 <= minlength < MOST_BINS or highest >= MOST_BINS:
        return Declined.ARGUMENTS

    cdef Counting job
    job.n = len(x)
    job.length = highest + 1
    job.bins = run_of(x)
    job.pitch = round_up(job.length, 8) + 8  # so that no two members share a cache line
    cdef ndarray result
    if weights is None:
        job.weights = matrix_at(NULL, 0, 0, KIND_F64)
        result = np.zeros(max(job.length, minlength), np.intp)
    else:
        job.weights = run_of(weights)
        result = np.zeros(max(job.length, minlength), np.float64)
    job.totals = result.data
    count_on_team(&job)
    if weights is not None and may_hold_nan(result[:job.length]) and not are_nans_alike(weights):
        return Declined.SPECIAL_VALUES
    take_flags()
    return taken(result, "count", "the range is found in vectors", x.dtype)
