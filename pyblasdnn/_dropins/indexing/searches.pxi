# Attempts at `searchsorted` and `interp`.
# In a table that is in order, every way of searching finds the same place.
#
# Part of attempts.pyx. It uses:
# - from attempts.pyx: as_dense, run_of, unfit_source
# - from tuned.py: min_dropin_easy_key_threads, min_dropin_easy_keys, min_parallel_work,
#   piece_bytes, table_items_a_key

cimport numpy as cnp
from libc.math cimport INFINITY, fabs, log2
from libc.stdint cimport int64_t
from numpy cimport ndarray

from pyblasdnn._backends.native.indexing cimport Polyline
from pyblasdnn._backends.native.kernels cimport copy_matrix, ordering, simd
from pyblasdnn._backends.native.order cimport ordered_as
from pyblasdnn._dropins.common cimport unfit_operand
from pyblasdnn._dropins.interceptor cimport is_declined, taken
from pyblasdnn._engine.geometry cimport threads_for
from pyblasdnn._ops.arrays cimport allocate, dtype_of, kind_of, kind_of_number
from pyblasdnn._ops.options cimport release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    BAD_ARGUMENT, KIND_BOOL, KIND_F32, KIND_F64, KIND_I64, KIND_OTHER, OK, UNSUPPORTED, Kind,
    Matrix, Status, ceil_div, corner, dense_matrix, size_of,
)
from pyblasdnn._runtime.team cimport run_tasks, team_size
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.floats import floats_in


cdef enum:
    SEARCHED_KEYS = 256
    TASK_KEYS = 8 * SEARCHED_KEYS
    SAMPLED_KEYS = 8
    LEVEL_WORK = 24  # a step of a search takes as long as this many multiply-adds

cdef str KEYS_TOGETHER = "many keys descend together, without branches"

cdef struct Searching:
    Matrix keys  # one row
    Py_ssize_t n, length
    Kind kind
    char* table
    bint is_right
    const Polyline* line  # for `interp`
    char* target


cdef Status search_some(void* shared, Py_ssize_t task) noexcept nogil:
    """Find the places of one task's keys, or their values. UNSUPPORTED if a value is NaN."""
    cdef const Searching* job = <Searching*>shared
    cdef double staged[SEARCHED_KEYS]
    cdef int64_t staged_places[SEARCHED_KEYS]
    cdef int64_t* places = staged_places
    cdef Py_ssize_t at = task * TASK_KEYS
    cdef Py_ssize_t stop = min(at + TASK_KEYS, job.n)
    cdef Py_ssize_t n
    cdef char* keys
    while at < stop:
        n = min(stop - at, SEARCHED_KEYS)
        keys = as_dense(staged, job.kind, corner(job.keys, 0, at), 1, n)
        if job.line == NULL:
            places = <int64_t*>job.target + at
        ordering(job.kind).search(places, keys, n, job.table, job.length, job.is_right)
        if (
            job.line
            and simd.indexing.interpolate(
                <double*>job.target + at, <double*>keys, places, n, job.line
            )
        ):
            return UNSUPPORTED
        at += n
    return OK


cdef bint warns_when_converted(ndarray x, Kind kind) except -1:
    """Whether it may hold a signalling NaN, of which NumPy warns as it widens float32."""
    if kind_of(x) != KIND_F32 or kind == KIND_F32:
        return False
    _, nans, _ = floats_in(x)
    return "?" in nans


cdef object as_table(table, Kind kind, Py_ssize_t keys):
    """Return a table that is dense and of that kind, or a reason to decline."""
    reason = unfit_operand(table) or unfit_source(table)
    if reason is not None:
        return reason
    if cnp.PyArray_NDIM(table) != 1:
        return Declined.SHAPES
    if ordered_as(kind_of(table)) == KIND_OTHER:
        return Declined.DTYPE
    if len(table) > keys * table_items_a_key.value:
        return Declined.NO_FASTER
    if kind_of(table) == kind and cnp.PyArray_IS_C_CONTIGUOUS(table):
        return table
    if len(table) * size_of(kind) > piece_bytes.value:
        if kind_of(table) != kind:
            return Declined.MIXED_DTYPES
        return Declined.LAYOUT
    if warns_when_converted(table, kind):
        return Declined.SPECIAL_VALUES
    cdef Py_ssize_t length = len(table)
    cdef ndarray dense = allocate(1, &length, NULL, dtype_of(kind))
    copy_matrix(run_of(dense), run_of(table), 1, length)
    return dense


cdef object searched(ndarray keys, ndarray table, bint is_right, const Polyline* line):
    """Return the keys' places in the table, or their values on the line. Or else a reason."""
    cdef Searching job = Searching(
        keys=run_of(keys),
        n=cnp.PyArray_SIZE(keys),
        length=table.shape[0],
        kind=kind_of(table),
        table=table.data,
        is_right=is_right,
        line=line,
        target=NULL,
    )
    if job.keys.data == NULL:
        return Declined.LAYOUT
    if warns_when_converted(keys, job.kind):
        return Declined.SPECIAL_VALUES
    cdef ndarray result = allocate(
        keys.ndim, <Py_ssize_t*>keys.shape, NULL, dtype_of(KIND_F64 if line else KIND_I64)
    )
    cdef double work = <double>LEVEL_WORK * job.n * (log2(job.length) + (4 if line else 1))
    cdef Status status = BAD_ARGUMENT
    job.target = result.data
    state = release_gil_for_work(work)
    if ordering(job.kind).is_sorted(job.table, job.length):
        status = run_tasks(
            search_some,
            &job,
            ceil_div(job.n, TASK_KEYS),
            threads_for(work, min_parallel_work.value),
        )
    retake_gil(state)
    take_flags()
    if status == OK:
        return result
    if status == BAD_ARGUMENT:
        return Declined.UNSORTED
    return Declined.SPECIAL_VALUES


cdef object unfit_keys(keys):
    """Return why we cannot compare the items of this object, or None."""
    reason = unfit_operand(keys) or unfit_source(keys)
    if reason is None and ordered_as(kind_of(keys)) == KIND_OTHER:
        return Declined.DTYPE
    return reason


cdef bint are_easy_for_numpy(ndarray keys, double first, double last, double spacing) noexcept:
    """Whether NumPy needs no search for most keys, and too few threads would gain.
    It starts from its last result. So a key is easy if it lies outside `first` to `last`, or within
    `spacing` of the key before.
    """
    cdef double pairs[SAMPLED_KEYS][2]
    cdef Matrix run = run_of(keys)
    cdef Py_ssize_t easy = 0
    cdef Py_ssize_t count = cnp.PyArray_SIZE(keys)
    cdef Py_ssize_t i
    if count >= min_dropin_easy_keys.value and team_size() >= min_dropin_easy_key_threads.value:
        return False
    if run.data == NULL or count < 2 * SAMPLED_KEYS:
        return False
    run.row_stride = count // SAMPLED_KEYS * run.col_stride
    copy_matrix(dense_matrix(<char*>pairs, 2, KIND_F64), run, SAMPLED_KEYS, 2)
    for i in range(SAMPLED_KEYS):
        if not first <= pairs[i][1] <= last or fabs(pairs[i][1] - pairs[i][0]) <= spacing:
            easy += 1
    take_flags()
    return 4 * easy >= 3 * SAMPLED_KEYS


def searchsorted(self, /, v, side="left", sorter=None):
    """Attempt `ndarray.searchsorted`."""
    if sorter is not None or type(side) is not str or side not in ("left", "right"):
        return Declined.ARGUMENTS
    reason = unfit_keys(self) or unfit_keys(v)
    if reason is not None:
        return reason
    if kind_of(self) == kind_of(v) == KIND_BOOL:
        return Declined.DTYPE  # NumPy compares their bytes, which may be more than 1
    if team_size() == 1 and are_easy_for_numpy(v, -INFINITY, INFINITY, 0):
        return Declined.NO_FASTER
    common = np.promote_types(self.dtype, v.dtype)
    table = as_table(self, ordered_as(kind_of_number(common.num)), v.size)
    if is_declined(table):
        return table
    return taken(searched(v, table, side == "right", NULL), "bisect", KEYS_TOGETHER, self.dtype)


def interp(x, xp, fp, left=None, right=None):
    """Attempt the compiled part of `np.interp`."""
    reason = unfit_keys(x)
    if reason is not None:
        return reason
    for end in (left, right):
        if not (
            end is None or isinstance(end, float) or (type(end) is int and end.bit_length() < 53)
        ):
            return Declined.ARGUMENTS
    xs, ys = [as_table(each, KIND_F64, x.size) for each in (xp, fp)]
    if is_declined(xs) or is_declined(ys):
        return xs if is_declined(xs) else ys
    if len(xs) != len(ys):
        return Declined.SHAPES
    if len(xs) < 2:
        return Declined.NO_FASTER
    cdef double first = xs.item(0)
    cdef double last = xs.item(-1)
    if are_easy_for_numpy(x, first, last, (last - first) / len(xs)):
        return Declined.NO_FASTER
    cdef Polyline line = Polyline(
        xs=<double*>cnp.PyArray_DATA(xs),
        ys=<double*>cnp.PyArray_DATA(ys),
        length=len(xs),
        left=ys[0] if left is None else left,
        right=ys[-1] if right is None else right,
    )
    return taken(searched(x, xs, True, &line), "bisect", KEYS_TOGETHER, x.dtype)
