# Sums and products in the very order in which NumPy makes them, and so with its bits.
#
# NumPy walks the axes in memory order, and adds each item to its result in turn. If it sums the
# innermost axes, it adds runs instead, each of which it first sums pairwise. We share out the
# results, or if those are few the runs, or the subtrees of one run's pairwise sum.
#
# Part of reductions.pyx. It uses:
# - from reductions.pxd: Ordered
# - from tuned.py: column_width, sum_task_items, tasks_per_thread

from pyblasdnn._backends.native.kernels cimport copy_matrix, reducing
from pyblasdnn._backends.native.reduce cimport ReduceKernels, first_half
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._engine.lines cimport (
    Cursor, Group, Lines, add_axis, advance, clear, end_with_a_long_axis, for_each_group,
    neighbours_left, seek, take_last_axis,
)
from pyblasdnn._runtime.operands cimport (
    NATIVE, NO_MEMORY, OK, UNSUPPORTED, Call, Kind, Matrix, Status, View, ceil_div, chose,
    dense_matrix, even_part, is_complex, item_count, magnitude, matrix_at, round_up, size_of,
)
from pyblasdnn._runtime.scratch cimport STAGED_A, STAGED_B, STAGED_C, slot_of, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    NUMPY_BUFFER = 8192  # items
    STAGED_ITEMS = 2048  # these stay in L1
    MOST_SUMS = 1024  # that a group holds
    SLAB_RUNS = 1 << 16  # whose sums are kept at once
    LEAST_ITEMS_A_CALL = 24  # with fewer, a kernel is no faster than NumPy's loop
    LEAST_SHARED_BYTES = 256  # of a row, for a thread

cdef struct Job:
    const ReduceKernels* kernels
    char* source
    char* target
    char* scratch  # the caller's
    Kind kind, total
    Py_ssize_t size, parts  # of a total
    bint has_nan, is_in_place
    Lines kept
    Lines outer  # reduced, and taken in order
    # Where results are rows: the innermost reduced and kept axes, and whether a group is part of
    # the latter.
    Group down, across
    bint is_cut_across
    # Where runs are summed: a stretch of the innermost axes is cut into runs of `run` items, and
    # each perhaps into 2**depth subtrees.
    Lines stretch
    Py_ssize_t run, runs
    int depth
    # The subtrees or runs whose sums are being found.
    Py_ssize_t first, count, task_count


cdef inline Py_ssize_t telling_stride(const View* view, int axis) noexcept nogil:
    """The size of an axis's stride, or 0 if it says nothing of the memory order."""
    if view.shape[axis] > 1:
        return magnitude(view.strides[axis])
    return 0


cdef void iterator_order(const View* view, int* order) noexcept nogil:
    """List the axes as NumPy's iterator sorts them, outermost first.

    From the last axis to the first, each moves inward past those of larger stride, and stops at the
    first of a smaller or equal one. Axes that tell nothing are only pushed aside.

    Matches numpy/_core/src/multiarray/nditer_constr.c:npyiter_find_best_axis_ordering
    """
    cdef int axis, place, other
    cdef Py_ssize_t stride, other_stride
    for axis in range(view.ndim - 1, -1, -1):
        stride = telling_stride(view, axis)
        place = axis
        if stride:
            for other in range(axis + 1, view.ndim):
                other_stride = telling_stride(view, order[other])
                if other_stride > stride:
                    place = other
                elif other_stride:
                    break
        for other in range(axis, place):
            order[other] = order[other + 1]
        order[place] = axis


cdef inline void note_nan(Job* job, bint has_nan) noexcept nogil:
    """Keep a kernel's report of a NaN. Threads may race, so none ever writes False."""
    if has_nan:
        job.has_nan = True


cdef Status reduce_columns(void* shared, const Group* group) noexcept nogil:
    """Reduce a group of results that lie in rows, adding one row of terms after another."""
    cdef Job* job = <Job*>shared
    cdef char* scratch = NULL
    if not job.is_in_place:
        scratch = thread_scratch()
        if scratch == NULL:
            return NO_MEMORY
    # The group is part of one row of results, or else several whole rows.
    cdef Py_ssize_t rows = job.down.count
    cdef Py_ssize_t cols = group.count if job.is_cut_across else job.across.count
    cdef Py_ssize_t count = 1 if job.is_cut_across else group.count
    cdef char* target = job.target + group.first.target
    cdef Py_ssize_t step = group.step.target
    cdef Matrix source = matrix_at(NULL, job.down.step.source, job.across.step.source, job.kind)
    source.stack_stride = group.step.source

    cdef Py_ssize_t line, i, top, height
    cdef bint has_nan
    cdef Matrix staged
    cdef Cursor cursor
    seek(&cursor, &job.outer, 0)
    for line in range(job.outer.count):
        source.data = job.source + group.first.source + cursor.place.source
        advance(&cursor, &job.outer, 1)
        if job.is_in_place:
            note_nan(job, job.kernels.columns(target, step, line > 0, &source, count, rows, cols))
            continue
        staged = dense_matrix(slot_of(scratch, STAGED_A), cols, job.total)
        for i in range(count):
            top = 0
            while top < rows:
                height = min(rows - top, max(16, STAGED_ITEMS // cols))
                copy_matrix(staged, part_of(source, i, top), height, cols)
                has_nan = job.kernels.columns(
                    target + i * step, 0, line > 0 or top > 0, &staged, 1, height, cols
                )
                note_nan(job, has_nan)
                top += height
    return OK


cdef inline Matrix part_of(Matrix stack, Py_ssize_t index, Py_ssize_t top) noexcept nogil:
    """One matrix of a stack, from row `top` on."""
    stack.data += index * stack.stack_stride + top * stack.row_stride
    return stack


cdef Status reduce_into_rows(Job* job, int threads) noexcept nogil:
    """Reduce where the innermost axis is kept. UNSUPPORTED if the kernel's calls would be tiny."""
    job.down = take_last_axis(&job.outer)
    cdef Py_ssize_t last = job.kept.ndim - 1
    cdef Py_ssize_t cols = job.kept.shape[last]
    cdef Py_ssize_t rows = job.down.count
    job.is_in_place = job.kind == job.total and job.kept.steps[last].source == job.size
    cdef Py_ssize_t widest = column_width.value
    if not job.is_in_place:
        widest = STAGED_ITEMS // min(rows, 16)
    cdef Py_ssize_t width = even_part(cols, widest)

    # With fewer rows of results than threads, each row is shared.
    cdef Py_ssize_t shares = ceil_div(threads, job.kept.count // cols)
    shares = min(shares, cols * job.size // LEAST_SHARED_BYTES)
    if shares > 1:
        width = ceil_div(cols, round_up(ceil_div(cols, width), shares))
    job.is_cut_across = width < cols
    if job.is_cut_across:
        job.across.step = job.kept.steps[last]
        return for_each_group(&job.kept, round_up(width, 16), reduce_columns, job, threads)

    job.across = take_last_axis(&job.kept)
    end_with_a_long_axis(&job.kept, 16)
    cdef Py_ssize_t most = ceil_div(job.kept.shape[job.kept.ndim - 1], threads)
    most = min(most, ceil_div(4096, rows * cols))
    cdef Py_ssize_t items_a_call = rows * cols
    if job.is_in_place:
        items_a_call *= most
    if cols == 1 or items_a_call < LEAST_ITEMS_A_CALL:
        return UNSUPPORTED
    return for_each_group(&job.kept, most, reduce_columns, job, threads)


cdef void gather(
    const Job* job, Matrix staged, Matrix stretches, Py_ssize_t rows, Py_ssize_t start, Py_ssize_t n
) noexcept nogil:
    """Stage n items from `start` on, of each of some stretches, as the rows of a dense matrix."""
    cdef const Lines* stretch = &job.stretch
    cdef int last = stretch.ndim - 1
    cdef Py_ssize_t length = stretch.shape[last]
    cdef Py_ssize_t count, lines
    cdef char* first = stretches.data
    cdef Cursor cursor
    while n:
        seek(&cursor, stretch, start)
        count = min(n, neighbours_left(&cursor, stretch))
        stretches.data = first + cursor.place.source
        if rows == 1 and count == length < n:
            # Several whole lines of one stretch go in one copy.
            lines = min(n // length, stretch.shape[last - 1] - cursor.index[last - 1])
            stretches.row_stride = stretch.steps[last - 1].source
            copy_matrix(dense_matrix(staged.data, length, job.total), stretches, lines, length)
            count *= lines
        else:
            copy_matrix(staged, stretches, rows, count)
        staged.data += count * job.size
        start += count
        n -= count


cdef inline void add_to(
    Job* job, char* sums, char* addends, Py_ssize_t rows, Py_ssize_t cols
) noexcept nogil:
    """Add each row of a dense matrix to the sums in turn."""
    cdef Matrix matrix = dense_matrix(addends, cols, job.total)
    note_nan(job, job.kernels.columns(sums, 0, True, &matrix, 1, rows, cols))


cdef inline Py_ssize_t half_of(const Job* job, Py_ssize_t n) noexcept nogil:
    """Where NumPy's pairwise sum cuts n items. It counts the parts of complex ones apart."""
    return first_half(n * job.parts) // job.parts


cdef void sum_runs(
    Job* job,
    char* sums,
    Py_ssize_t sums_step,
    char* source,
    Py_ssize_t step,
    Py_ssize_t rows,
    Py_ssize_t start,
    Py_ssize_t n,
    char* scratch,
) noexcept nogil:
    """Write the pairwise sum of n items from `start` on, in each of `rows` stretches."""
    cdef Py_ssize_t stride = job.stretch.steps[job.stretch.ndim - 1].source
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t height = 1
    cdef Py_ssize_t half
    cdef double[2] right
    cdef Matrix staged
    if job.is_in_place:
        note_nan(job, job.kernels.rows(sums, sums_step, source + start * stride, step, rows, n))
        return
    while top < rows:
        if n > STAGED_ITEMS:
            half = half_of(job, n)
            sum_runs(job, sums, 0, source, 0, 1, start, half, scratch)
            sum_runs(job, <char*>right, 0, source, 0, 1, start + half, n - half, scratch)
            add_to(job, sums, <char*>right, 1, 1)
        else:
            height = min(rows - top, STAGED_ITEMS // n)
            if height * job.stretch.shape[job.stretch.ndim - 1] < n:
                height = 1  # a stretch has more pieces than there are stretches
            staged = dense_matrix(slot_of(scratch, STAGED_A), n, job.total)
            gather(job, staged, matrix_at(source, step, stride, job.kind), height, start, n)
            note_nan(
                job, job.kernels.rows(sums, sums_step, staged.data, staged.row_stride, height, n)
            )
        top += height
        sums += height * sums_step
        source += height * step


cdef Status sum_group(void* shared, const Group* group) noexcept nogil:
    """Sum a group of results, each as the running sum of its runs' pairwise sums."""
    cdef Job* job = <Job*>shared
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef char* source = job.source + group.first.source
    cdef char* target = job.target + group.first.target
    cdef Py_ssize_t rows = group.count
    cdef Py_ssize_t line, run, start, n
    cdef bint is_first
    if job.outer.count == job.runs == 1:
        sum_runs(
            job, target, group.step.target, source, group.step.source, rows, 0, job.run, scratch
        )
        return OK
    cdef char* sums = slot_of(scratch, STAGED_C)
    cdef char* addends = sums + rows * job.size
    cdef Cursor cursor
    seek(&cursor, &job.outer, 0)
    for line in range(job.outer.count):
        for run in range(job.runs):
            start = run * job.run
            n = min(job.run, job.stretch.count - start)
            is_first = line == 0 and run == 0
            sum_runs(
                job,
                sums if is_first else addends,
                job.size,
                source + cursor.place.source,
                group.step.source,
                rows,
                start,
                n,
                scratch,
            )
            if not is_first:
                add_to(job, sums, addends, 1, rows)
        advance(&cursor, &job.outer, 1)
    copy_matrix(
        matrix_at(target, 0, group.step.target, job.total),
        dense_matrix(sums, rows, job.total),
        1,
        rows,
    )
    return OK


cdef Status sum_subtrees(void* shared, Py_ssize_t task) noexcept nogil:
    """Sum one task's subtrees of one result, into the caller's scratch."""
    cdef Job* job = <Job*>shared
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef Py_ssize_t done = task * job.task_count
    cdef Py_ssize_t stop = min(job.count, done + job.task_count)
    cdef Py_ssize_t step = job.outer.steps[job.outer.ndim - 1].source
    cdef Py_ssize_t subtree, start, n, rows, half
    cdef Cursor cursor
    cdef int level
    while done < stop:
        subtree = job.first + done
        seek(&cursor, &job.outer, (subtree >> job.depth) // job.runs)
        start = (subtree >> job.depth) % job.runs * job.run
        n = min(job.run, job.stretch.count - start)
        # The low bits of its number are its path down from the root of its run.
        for level in range(job.depth - 1, -1, -1):
            half = half_of(job, n)
            if subtree >> level & 1:
                start += half
                n -= half
            else:
                n = half
        rows = 1
        if job.runs == 1 and job.depth == 0:
            rows = min(stop - done, neighbours_left(&cursor, &job.outer))
        sum_runs(
            job,
            slot_of(job.scratch, STAGED_B) + done * job.size,
            job.size,
            job.source + cursor.place.source,
            step,
            rows,
            start,
            n,
            scratch,
        )
        done += rows
    return OK


cdef void join_subtrees(Job* job, char* sums) noexcept nogil:
    """Add neighbouring subtrees level by level, which leaves each run's sum in its first."""
    cdef Py_ssize_t i
    cdef char* left
    cdef int level
    for level in range(job.depth):
        for i in range(job.count >> (level + 1)):
            left = sums + (i << (level + 1)) * job.size
            add_to(job, left, left + (job.size << level), 1, 1)


cdef Status sum_one_result(Job* job, char* target) noexcept nogil:
    """Share one result's runs among the team, or if those are few their subtrees."""
    cdef int threads = threads_for_bytes(<double>job.outer.count * job.stretch.count * job.size)
    cdef Py_ssize_t tasks = threads * tasks_per_thread.value if threads > 1 else 1
    job.depth = 0
    if job.runs == 1:
        while (job.outer.count << job.depth) < tasks and (job.run >> job.depth) > NUMPY_BUFFER:
            job.depth += 1
    cdef Py_ssize_t subtrees = (job.outer.count * job.runs) << job.depth
    cdef char* sums = slot_of(job.scratch, STAGED_B)
    cdef Matrix run_sums = matrix_at(sums, job.size << job.depth, job.size, job.total)
    cdef Py_ssize_t runs
    cdef Status status = OK
    job.first = 0
    while job.first < subtrees and status == OK:
        job.count = min(subtrees - job.first, <Py_ssize_t>SLAB_RUNS)
        job.task_count = ceil_div(job.count, tasks)
        status = run_tasks(sum_subtrees, job, ceil_div(job.count, job.task_count), threads)
        join_subtrees(job, sums)
        runs = job.count >> job.depth
        note_nan(job, job.kernels.columns(target, 0, job.first > 0, &run_sums, 1, runs, 1))
        job.first += job.count
    return status


cdef void cut_runs(Job* job, const Lines* inner, bint buffers_rows) noexcept nogil:
    """Cut the innermost reduced axes into the runs that NumPy's inner loop is given.

    With a buffer of B items, and an innermost axis of n:

    - Before NumPy 2.3, all these axes are one stretch, in runs of B.
    - From then on, the stretch is the innermost axis alone if there is no other, if n >= B, or if n
      > B / 2 and the items need no conversion. It is then one run, or runs of B if they do.
    - Otherwise the stretch is the fewest axes that hold B items, or all. A run is as many whole
      slices along its outermost axis as fit in B.

    Matches numpy/_core/src/multiarray/nditer_constr.c:npyiter_find_buffering_setup
    """
    cdef int last = inner.ndim - 1
    cdef Py_ssize_t n = inner.shape[last]
    cdef bint converts = job.kind != job.total
    cdef int outermost = last  # of the stretch
    cdef Py_ssize_t longest_run = NUMPY_BUFFER
    cdef Py_ssize_t slice_items = n
    if not buffers_rows:
        outermost = 0
    elif last == 0 or n >= NUMPY_BUFFER or (2 * n > NUMPY_BUFFER and not converts):
        if not converts:
            longest_run = n
    else:
        outermost = last - 1
        while outermost > 0 and slice_items * inner.shape[outermost] < NUMPY_BUFFER:
            slice_items *= inner.shape[outermost]
            outermost -= 1
        longest_run = NUMPY_BUFFER // slice_items * slice_items

    cdef int axis
    for axis in range(outermost):
        add_axis(&job.outer, inner.shape[axis], inner.steps[axis].source, 0)
    clear(&job.stretch)
    for axis in range(outermost, inner.ndim):
        add_axis(&job.stretch, inner.shape[axis], inner.steps[axis].source, 0)
    job.run = min(job.stretch.count, longest_run)
    job.runs = ceil_div(job.stretch.count, job.run)
    cdef bint is_dense = job.stretch.ndim == 1 and job.stretch.steps[0].source == job.size
    job.is_in_place = is_dense and not converts


cdef Status sum_by_runs(Job* job, int threads) noexcept nogil:
    """Sum where the innermost axis is reduced. UNSUPPORTED if the kernel's calls would be tiny."""
    cdef Py_ssize_t results = job.kept.count
    cdef Py_ssize_t runs = job.outer.count * job.runs
    cdef Py_ssize_t most
    if results >= max(2 * threads, 4) or (threads == 1 and runs <= 4):
        end_with_a_long_axis(&job.kept, 16)
        most = max(4, sum_task_items.value // job.run)
        most = min(job.kept.shape[job.kept.ndim - 1], MOST_SUMS, most)
        if threads > 1:
            most = min(most, ceil_div(results, 2 * threads))
        if most * job.run < LEAST_ITEMS_A_CALL < results * runs:
            return UNSUPPORTED
        return for_each_group(&job.kept, most, sum_group, job, threads)

    # The results are too few to share out, so the team takes one at a time.
    if job.outer.shape[job.outer.ndim - 1] * job.run < LEAST_ITEMS_A_CALL:
        return UNSUPPORTED
    job.scratch = thread_scratch()
    if job.scratch == NULL:
        return NO_MEMORY
    cdef char* source = job.source
    cdef Status status = OK
    cdef Cursor cursor
    cdef Py_ssize_t i
    for i in range(results):
        seek(&cursor, &job.kept, i)
        job.source = source + cursor.place.source
        if status == OK:
            status = sum_one_result(job, job.target + cursor.place.target)
    return status


cdef void sort_out_axes(Job* job, Lines* inner, const Ordered* given) noexcept nogil:
    """Deal the axes into the kept ones, the innermost reduced ones, and the other reduced ones."""
    cdef const View* source = given.source
    cdef int first_inner = source.ndim
    cdef int place, axis
    # Products have no kernel for rows, since NumPy does not multiply pairwise.
    while first_inner and job.kernels.rows:
        axis = given.order[first_inner - 1]
        if source.shape[axis] > 1 and not given.axes >> axis & 1:
            break
        first_inner -= 1
    clear(&job.kept)
    clear(&job.outer)
    clear(inner)
    for place in range(source.ndim):
        axis = given.order[place]
        if not given.axes >> axis & 1:
            add_axis(
                &job.kept, source.shape[axis], source.strides[axis], given.target_strides[axis]
            )
        elif place >= first_inner:
            add_axis(inner, source.shape[axis], source.strides[axis], 0)
        else:
            add_axis(&job.outer, source.shape[axis], source.strides[axis], 0)


cdef Status reduce_in_order(Ordered* given, Call* call) noexcept nogil:
    """Reduce a source that is not empty, with NumPy's bits.

    UNSUPPORTED means that NumPy is as fast, and that nothing was written.
    """
    cdef Job job
    job.kernels = reducing(given.reducer, given.total)
    job.source = given.source.data
    job.target = given.target
    job.kind = given.source.kind
    job.total = given.total
    job.size = size_of(job.total)
    job.parts = 2 if is_complex(job.total) else 1
    job.has_nan = False
    cdef Lines inner
    sort_out_axes(&job, &inner, given)

    cdef int threads = threads_for_bytes(<double>item_count(given.source) * job.size)
    cdef Status status
    if inner.count == 1:
        chose(
            call, NATIVE, "columns_in_order", "NumPy's order, with neighbouring results in a vector"
        )
        status = reduce_into_rows(&job, threads)
    else:
        chose(call, NATIVE, "pairwise_sums", "NumPy's order, with its running sums in a vector")
        cut_runs(&job, &inner, given.buffers_rows)
        status = sum_by_runs(&job, threads)
    given.has_nan = job.has_nan
    return status
