# The `accumulate` of add, multiply, maximum and minimum, which `cumsum` and `cumprod` call.
#
# Part of attempts.pyx. It uses:
# - from reductions.pxi: axis_bits, may_raise_in_cast, total_kind, ufuncs, unfit
# - from tuned.py: scanned_width

from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.native.reduce cimport MAXIMUM, MINIMUM, PRODUCT, TOTAL, Reducer, picks
from pyblasdnn._backends.native.scan cimport Running
from pyblasdnn._dropins.common cimport allocate_as_iterator, give_errors, is_plain_target
from pyblasdnn._dropins.floats cimport may_hold_nan
from pyblasdnn._dropins.hooks.strided_loops cimport runs_as_usual
from pyblasdnn._dropins.interceptor cimport taken
from pyblasdnn._engine.geometry cimport overlaps, same_place, threads_for_bytes
from pyblasdnn._engine.lines cimport Group, Lines, Place, for_each_group, lines_along
from pyblasdnn._ops.arrays cimport dtype_of, has_shape, kind_of, view_of
from pyblasdnn._ops.options cimport release_gil_for_bytes, release_gil_for_search, retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_I64, KIND_U64, OK, Kind, Matrix, Status, View, byte_count, ceil_div, corner, even_part,
    is_integral, magnitude, matrix_at, round_up,
)
from pyblasdnn._system.floats cimport FLAG_INVALID, take_flags

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.floats import floats_in


cdef enum:
    SCANNED_ITEMS = 4096  # stay in L1 between their conversion and their scan
    MOST_LINES_WITH_GIL = 500

cdef struct Scanning:
    View source, target
    Place along
    Py_ssize_t length
    Kind compute
    Running running


cdef Status scan_group(void* shared, const Group* group) noexcept nogil:
    """Accumulate a group of lines, which are the columns of a matrix."""
    cdef const Scanning* job = <Scanning*>shared
    cdef Matrix x = matrix_at(
        job.source.data + group.first.source, job.along.source, group.step.source, job.source.kind
    )
    cdef Matrix y = matrix_at(
        job.target.data + group.first.target, job.along.target, group.step.target, job.target.kind
    )
    if x.kind == y.kind:
        simd.scan[<int>job.compute].accumulate(y, x, job.length, group.count, job.running)
        return OK

    # Convert a few rows into the target, and accumulate them there from the row before.
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t rows, first
    cdef Matrix part
    while top < job.length:
        rows = min(job.length - top, max(1, SCANNED_ITEMS // group.count))
        copy_matrix(corner(y, top, 0), corner(x, top, 0), rows, group.count)
        first = max(0, top - 1)
        part = corner(y, first, 0)
        top += rows
        simd.scan[<int>job.compute].accumulate(part, part, top - first, group.count, job.running)
    return OK


cdef Py_ssize_t lines_in_a_group(
    const Lines* lines, Py_ssize_t length, Py_ssize_t step, int threads
) noexcept nogil:
    """How many lines one task takes.

    If they lie side by side it takes many, so that long runs are read. Otherwise it takes as many
    as stay in L1.
    """
    cdef int last = lines.ndim - 1
    cdef Py_ssize_t share = ceil_div(lines.count, threads)
    if magnitude(lines.steps[last].source) < magnitude(step):
        return round_up(even_part(lines.shape[last], min(scanned_width.value, share)), 16)
    return min(round_up(ceil_div(SCANNED_ITEMS, length), 4), share)


cdef int scan_on_team(Scanning* job, int axis) noexcept:
    """Accumulate along the axis, and return the floating-point flags."""
    cdef Lines lines
    job.along = Place(job.source.strides[axis], job.target.strides[axis])
    job.length = job.source.shape[axis]
    lines_along(&lines, &job.source, &job.target, axis)
    cdef int threads = threads_for_bytes(2.0 * byte_count(&job.target))
    cdef Py_ssize_t width = lines_in_a_group(&lines, job.length, job.along.source, threads)
    take_flags()
    # NumPy keeps the GIL for a few lines. Beside a busy thread, getting it back would take longer
    # than our work.
    if job.source.ndim > 1 and lines.count <= MOST_LINES_WITH_GIL:
        state = release_gil_for_search(byte_count(&job.target))
    else:
        state = release_gil_for_bytes(byte_count(&job.target))
    for_each_group(&lines, width, scan_group, job, threads)
    retake_gil(state)
    return take_flags()


cdef bint is_scan_in_doubt(ndarray a, ndarray result, int axis, int flags) except -1:
    """Whether NumPy might pass on another NaN in a running sum or product, or blame a cast."""
    if flags and kind_of(a) != kind_of(result):
        return True
    # A NaN lasts to the end of its line.
    ends = result[(slice(None),) * axis + (-1, ...)]
    if not may_hold_nan(ends):
        return False
    _, nans, _ = floats_in(a)
    return bool(nans) and (flags & FLAG_INVALID or nans not in ({"+"}, {"-"}))


cdef object accumulated(Reducer reducer, a, axis, dtype, out):
    """Attempt a ufunc's `accumulate`."""
    reason = unfit(a, False)
    if reason is not None:
        return reason
    cdef Scanning job
    job.source = view_of(a)
    job.running = <Running><int>reducer
    if type(axis) is not int or not axis_bits(axis, job.source.ndim):
        return Declined.ARGUMENTS
    cdef int along = axis % job.source.ndim
    cdef Kind total = total_kind(job.source.kind, dtype, reducer)
    job.compute = total
    if total == KIND_U64 and not picks(reducer):
        job.compute = KIND_I64  # which wraps to the same bits
    if not simd.scan[<int>job.compute].accumulate:
        return Declined.DTYPE
    if not runs_as_usual(ufuncs[<int>reducer]):
        return Declined.SETTINGS

    cdef ndarray result
    if out is None:
        result = allocate_as_iterator([a], NULL, dtype_of(total))
    elif (
        is_plain_target(out)
        and kind_of(out) == total
        and not may_raise_in_cast(job.source.kind, total)
    ):
        result = out
    else:
        return Declined.OUT
    job.target = view_of(result)
    if not has_shape(&job.target, job.source.ndim, job.source.shape):
        return Declined.OUT
    cdef bint is_in_place = overlaps(&job.target, &job.source)
    if is_in_place and not (same_place(&job.target, &job.source) and job.source.kind == total):
        return Declined.OUT

    cdef bint has_floats = not is_integral(total)
    if has_floats and is_in_place and may_hold_nan(a):
        return Declined.SPECIAL_VALUES  # after a doubt, NumPy must find its operand as it was
    if has_floats and picks(reducer):
        _, nans, has_negative_zero = floats_in(a)
        if has_negative_zero or not nans <= {"+"}:
            return Declined.SPECIAL_VALUES
    cdef int flags = scan_on_team(&job, along)
    if not picks(reducer):
        if has_floats and not is_in_place and is_scan_in_doubt(a, result, along, flags):
            return Declined.SPECIAL_VALUES
        if flags:
            give_errors("accumulate", flags)
    return taken(result, "scan", "several lines at once, each in order", (<ndarray>a).descr)


def add_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated(TOTAL, array, axis, dtype, out)


def multiply_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated(PRODUCT, array, axis, dtype, out)


def maximum_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated(MAXIMUM, array, axis, dtype, out)


def minimum_accumulate(array, axis=0, dtype=None, out=None):
    return accumulated(MINIMUM, array, axis, dtype, out)
