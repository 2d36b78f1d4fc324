# Attempts at `searchsorted` and `interp`. In a table that is in order, every way of searching finds the same place.


cdef enum:
    SEARCHED_KEYS = 256
    TASK_KEYS = 8 * SEARCHED_KEYS
    SAMPLED_KEYS = 8
    LEVEL_WORK = 24  # a step of a search takes as long as this many multiply-adds

cdef struct Searching:
    Matrix keys  # one row
    Py_ssize_t n, length
    Kind kind
    char* table
    bint is_right
    const Polyline* line  # for `interp`
    char* target


cdef Status search_some(void* shared, Py_ssize_t task) noexcept nogil:
    cdef const Searching* job = <Searching*>shared
    cdef double staged[SEARCHED_KEYS]
    cdef int64_t places[SEARCHED_KEYS]
    cdef Py_ssize_t at = task * TASK_KEYS, stop = min(at + TASK_KEYS, job.n), n
    cdef char* keys
    while at < stop:
        n = min(stop - at, SEARCHED_KEYS)
        keys = as_dense(staged, job.kind, corner(job.keys, 0, at), 1, n)
        ordering(job.kind).search(
            &places[0] if job.line else <int64_t*>job.target + at, keys, n, job.table, job.length, job.is_right
        )
        if job.line and items().interpolate(<double*>job.target + at, <double*>keys, places, n, job.line):
            return UNSUPPORTED
        at += n
    return OK


cdef bint warns_when_converted(ndarray x, Kind kind) except -1:
    """Whether it may hold a signalling NaN, of which NumPy warns as it widens float32."""
    return kind_of(x) == KIND_F32 and kind != KIND_F32 and "?" in floats_in(x)[1]


cdef object as_table(table, Kind kind, Py_ssize_t keys):
    """Dense and of that kind, or a reason to decline."""
    reason = unfit_operand(table) or unfit_source(table)
    if reason is not None:
        return reason
    if cnp.PyArray_NDIM(table) != 1:
        return Declined.SHAPES
    if ordered_as(kind_of(table)) == KIND_OTHER:
        return Declined.DTYPE
    if len(table) > keys * tuned.table_items_a_key:
        return Declined.NO_FASTER
    if kind_of(table) == kind and cnp.PyArray_IS_C_CONTIGUOUS(table):
        return table
    if len(table) * size_of(kind) > tuned.piece_bytes:
        return Declined.MIXED_DTYPES if kind_of(table) != kind else Declined.LAYOUT
    if warns_when_converted(table, kind):
        return Declined.SPECIAL_VALUES
    cdef Py_ssize_t length = len(table)
    cdef ndarray dense = allocate(1, &length, NULL, dtype_of(kind))
    copy_matrix(run_of(dense), run_of(table), 1, length)
    return dense


cdef object searched(ndarray keys, ndarray table, bint is_right, const Polyline* line):
    cdef Searching job = Searching(
        run_of(keys), cnp.PyArray_SIZE(keys), table.shape[0], kind_of(table), table.data, is_right, line, NULL
    )
    if job.keys.data == NULL:
        return Declined.LAYOUT
    if warns_when_converted(keys, job.kind):
        return Declined.SPECIAL_VALUES
    cdef ndarray result = allocate(keys.ndim, <Py_ssize_t*>keys.shape, NULL, dtype_of(KIND_F64 if line else KIND_I64))
    cdef double work = <double>LEVEL_WORK * job.n * (log2(job.length) + (4 if line else 1))
    cdef Status status = BAD_ARGUMENT
    job.target = result.data
    state = release_gil_for_work(work)
    if ordering(job.kind).is_sorted(job.table, job.length):
        status = run_tasks(search_some, &job, ceil_div(job.n, TASK_KEYS), threads_for(work, tuned.min_parallel_work))
    retake_gil(state)
    take_flags()
    return result if status == OK else Declined.UNSORTED if status == BAD_ARGUMENT else Declined.SPECIAL_VALUES


cdef object unfit_keys(keys):
    return unfit_operand(keys) or unfit_source(keys) or (
        Declined.DTYPE if ordered_as(kind_of(keys)) == KIND_OTHER else None
    )


cdef bint are_easy_for_numpy(ndarray keys, double first, double last, double spacing) noexcept:
    """Whether NumPy, which starts from its last result, needs no search for most keys, and too few threads would gain.

    Such a key lies outside `first` to `last`, or within `spacing` of the key before.
    """
    cdef double pairs[SAMPLED_KEYS][2]
    cdef Matrix run = run_of(keys)
    cdef Py_ssize_t i, easy = 0, count = cnp.PyArray_SIZE(keys)
    if count >= tuned.min_dropin_easy_keys and team_size() >= tuned.min_dropin_easy_key_threads:
        return False
    if run.data == NULL or count < 2 * SAMPLED_KEYS:
        return False
    run.row_stride = count // SAMPLED_KEYS * run.col_stride
    copy_matrix(dense_matrix(<char*>pairs, 2, KIND_F64), run, SAMPLED_KEYS, 2)
    for i in range(SAMPLED_KEYS):
        easy += not first <= pairs[i][1] <= last or fabs(pairs[i][1] - pairs[i][0]) <= spacing
    take_flags()
    return 4 * easy >= 3 * SAMPLED_KEYS


def searchsorted(self, /, v, side="left", sorter=None):
    cdef double started = start_time()
    if sorter is not None or type(side) is not str or side not in ("left", "right"):
        return Declined.ARGUMENTS
    reason = unfit_keys(self) or unfit_keys(v)
    if reason is not None:
        return reason
    if kind_of(self) == kind_of(v) == KIND_BOOL:
        return Declined.DTYPE  # NumPy compares their bytes, which may be more than 1
    if team_size() == 1 and are_easy_for_numpy(v, -INFINITY, INFINITY, 0):
        return Declined.NO_FASTER
    table = as_table(self, ordered_as(kind_of_number(np.promote_types(self.dtype, v.dtype).num)), v.size)
    if is_declined(table):
        return table
    return taken(searched(v, table, side == "right", NULL), "searchsorted", "bisect", KEYS_TOGETHER, self, started)


def interp(x, xp, fp, left=None, right=None):
    cdef double started = start_time()
    reason = unfit_keys(x)
    if reason is not None:
        return reason
    for end in (left, right):
        if not (end is None or isinstance(end, float) or (type(end) is int and end.bit_length() < 53)):
            return Declined.ARGUMENTS
    xs, ys = [as_table(each, KIND_F64, x.size) for each in (xp, fp)]
    if is_declined(xs) or is_declined(ys):
        return xs if is_declined(xs) else ys
    if len(xs) != len(ys) or len(xs) < 2:
        return Declined.SHAPES if len(xs) != len(ys) else Declined.NO_FASTER
    cdef double first = xs.item(0), last = xs.item(-1)
    if are_easy_for_numpy(x, first, last, (last - first) / len(xs)):
        return Declined.NO_FASTER
    cdef Polyline line = Polyline(
        <double*>cnp.PyArray_DATA(xs), <double*>cnp.PyArray_DATA(ys), len(xs),
        ys[0] if left is None else left, ys[-1] if right is None else right,
    )
    return taken(searched(x, xs, True, &line), "interp", "bisect", KEYS_TOGETHER, x, started)


cdef str KEYS_TOGETHER = "many keys descend together, without branches"
