# Sums and products in the very order in which NumPy makes them, so with its bits.
#
# NumPy walks the axes in memory order, and adds each item to its result in turn. If it sums the innermost axes, it adds
# runs instead, each of which it first sums pairwise. We share out the results, or if those are few the runs.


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
    # Where results are rows: the innermost reduced and kept axes, and whether a group is part of the latter.
    Group down, across
    bint is_cut_across
    # Where runs are summed: a stretch of the innermost axes is cut into them, and they perhaps into 2**depth twigs.
    Lines stretch
    Py_ssize_t run, runs
    int depth
    # The twigs or runs whose sums are being found.
    Py_ssize_t first, count, task_count


cdef void iterator_order(const View* view, int* order) noexcept nogil:
    """The axes as NumPy's iterator sorts them, outermost first. Those of length 1 or stride 0 are only pushed aside."""
    cdef int axis, place, other
    cdef Py_ssize_t stride, other_stride
    for axis in range(view.ndim - 1, -1, -1):
        stride = magnitude(view.strides[axis]) if view.shape[axis] > 1 else 0
        place = axis
        for other in range(axis + 1, view.ndim if stride else 0):
            other_stride = magnitude(view.strides[order[other]]) if view.shape[order[other]] > 1 else 0
            if other_stride > stride:
                place = other
            elif other_stride:
                break
        for other in range(axis, place):
            order[other] = order[other + 1]
        order[place] = axis


cdef inline void note(Job* job, bint has_nan) noexcept nogil:
    if has_nan:
        job.has_nan = True


cdef Status reduce_columns(void* shared, const Group* group) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef char* scratch = NULL if job.is_in_place else thread_scratch()
    if scratch == NULL and not job.is_in_place:
        return NO_MEMORY
    cdef Py_ssize_t cols = group.count if job.is_cut_across else job.across.count, rows = job.down.count
    cdef Py_ssize_t count = 1 if job.is_cut_across else group.count, line, i, top, height
    cdef char* target = job.target + group.first.target
    cdef Matrix source = Matrix(NULL, job.down.step.source, job.across.step.source, group.step.source, job.kind, False)
    cdef Matrix staged
    cdef Cursor cursor
    seek(&cursor, &job.outer, 0)
    for line in range(job.outer.count):
        source.data = job.source + group.first.source + cursor.place.source
        advance(&cursor, &job.outer, 1)
        if job.is_in_place:
            note(job, job.kernels.columns(target, group.step.target, line > 0, &source, count, rows, cols))
            continue
        staged = dense_matrix(slot_of(scratch, STAGED_A), cols, job.total)
        for i in range(count):
            top = 0
            while top < rows:
                height = min(rows - top, max(16, STAGED_ITEMS // cols))
                copy_matrix(staged, part_of(source, i, top), height, cols)
                note(job, job.kernels.columns(target + i * group.step.target, 0, line or top, &staged, 1, height, cols))
                top += height
    return OK


cdef inline Matrix part_of(Matrix stack, Py_ssize_t index, Py_ssize_t top) noexcept nogil:
    stack.data += index * stack.stack_stride + top * stack.row_stride
    return stack


cdef Status reduce_into_rows(Job* job, int threads) noexcept nogil:
    job.down = take_last_axis(&job.outer)
    cdef Py_ssize_t last = job.kept.ndim - 1, cols = job.kept.shape[last], rows = job.down.count
    job.is_in_place = job.kind == job.total and job.kept.steps[last].source == job.size
    cdef Py_ssize_t width = even_part(cols, tuned.column_width if job.is_in_place else STAGED_ITEMS // min(rows, 16))
    cdef Py_ssize_t shares = min(ceil_div(threads, job.kept.count // cols), cols * job.size // LEAST_SHARED_BYTES)
    if shares > 1:
        width = ceil_div(cols, round_up(ceil_div(cols, width), shares))
    job.is_cut_across = width < cols
    if job.is_cut_across:
        job.across.step = job.kept.steps[last]
        return for_each_group(&job.kept, round_up(width, 16), reduce_columns, job, threads)
    job.across = take_last_axis(&job.kept)
    end_with_a_long_axis(&job.kept, 16)
    cdef Py_ssize_t most = min(ceil_div(job.kept.shape[job.kept.ndim - 1], threads), ceil_div(4096, rows * cols))
    if cols == 1 or rows * cols * (most if job.is_in_place else 1) < LEAST_ITEMS_A_CALL:
        return UNSUPPORTED
    return for_each_group(&job.kept, most, reduce_columns, job, threads)


cdef void gather(
    const Job* job, Matrix staged, Matrix stretches, Py_ssize_t rows, Py_ssize_t start, Py_ssize_t n
) noexcept nogil:
    """The items from `start` on, of each stretch."""
    cdef const Lines* stretch = &job.stretch
    cdef int last = stretch.ndim - 1
    cdef Py_ssize_t length = stretch.shape[last], count, lines
    cdef char* first = stretches.data
    cdef Cursor cursor
    while n:
        seek(&cursor, stretch, start)
        count = min(n, neighbours_left(&cursor, stretch))
        stretches.data = first + cursor.place.source
        if rows == 1 and count == length < n:
            lines = min(n // length, stretch.shape[last - 1] - cursor.index[last - 1])
            stretches.row_stride = stretch.steps[last - 1].source
            copy_matrix(dense_matrix(staged.data, length, job.total), stretches, lines, length)
            count *= lines
        else:
            copy_matrix(staged, stretches, rows, count)
        staged.data += count * job.size
        start += count
        n -= count


cdef inline void add_to(Job* job, char* sums, char* addends, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    cdef Matrix matrix = dense_matrix(addends, cols, job.total)
    note(job, job.kernels.columns(sums, 0, True, &matrix, 1, rows, cols))


cdef inline Py_ssize_t half_of(const Job* job, Py_ssize_t n) noexcept nogil:
    return first_half(n * job.parts) // job.parts


cdef void sum_runs(
    Job* job, char* sums, Py_ssize_t sums_step, char* source, Py_ssize_t step, Py_ssize_t rows, Py_ssize_t start,
    Py_ssize_t n, char* scratch,
) noexcept nogil:
    """The pairwise sum of n items from `start` on, in each of some stretches."""
    cdef Py_ssize_t stride = job.stretch.steps[job.stretch.ndim - 1].source, top = 0, height = 1, half
    cdef double[2] right
    cdef Matrix staged
    if job.is_in_place:
        note(job, job.kernels.rows(sums, sums_step, source + start * stride, step, rows, n))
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
            note(job, job.kernels.rows(sums, sums_step, staged.data, staged.row_stride, height, n))
        top += height
        sums += height * sums_step
        source += height * step


cdef Status sum_group(void* shared, const Group* group) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef char* source = job.source + group.first.source
    cdef char* target = job.target + group.first.target
    cdef Py_ssize_t rows = group.count, line, run, start
    if job.outer.count == job.runs == 1:
        sum_runs(job, target, group.step.target, source, group.step.source, rows, 0, job.run, scratch)
        return OK
    cdef char* sums = slot_of(scratch, STAGED_C)
    cdef char* addends = sums + rows * job.size
    cdef Cursor cursor
    seek(&cursor, &job.outer, 0)
    for line in range(job.outer.count):
        for run in range(job.runs):
            start = run * job.run
            sum_runs(
                job, addends if line or run else sums, job.size, source + cursor.place.source, group.step.source, rows,
                start, min(job.run, job.stretch.count - start), scratch,
            )
            if line or run:
                add_to(job, sums, addends, 1, rows)
        advance(&cursor, &job.outer, 1)
    copy_matrix(matrix_at(target, 0, group.step.target, job.total), dense_matrix(sums, rows, job.total), 1, rows)
    return OK


cdef Status sum_twigs(void* shared, Py_ssize_t task) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef char* scratch = thread_scratch()
    if scratch == NULL:
        return NO_MEMORY
    cdef Py_ssize_t done = task * job.task_count, stop = min(job.count, done + job.task_count)
    cdef Py_ssize_t step = job.outer.steps[job.outer.ndim - 1].source, twig, start, n, rows, half
    cdef Cursor cursor
    cdef int level
    while done < stop:
        twig = job.first + done
        seek(&cursor, &job.outer, (twig >> job.depth) // job.runs)
        start = (twig >> job.depth) % job.runs * job.run
        n = min(job.run, job.stretch.count - start)
        for level in range(job.depth - 1, -1, -1):
            half = half_of(job, n)
            start, n = (start + half, n - half) if twig >> level & 1 else (start, half)
        rows = min(stop - done, neighbours_left(&cursor, &job.outer)) if job.runs << job.depth == 1 else 1
        sum_runs(
            job, slot_of(job.scratch, STAGED_B) + done * job.size, job.size, job.source + cursor.place.source, step,
            rows, start, n, scratch,
        )
        done += rows
    return OK


cdef Status sum_one_result(Job* job, char* target) noexcept nogil:
    cdef double size = <double>job.outer.count * job.stretch.count * job.size
    cdef int threads = threads_for_bytes(size), level
    cdef Py_ssize_t tasks = threads * tuned.tasks_per_thread if threads > 1 else 1, i, size_of_sum = job.size
    job.depth = 0
    while job.runs == 1 and job.outer.count << job.depth < tasks and job.run >> job.depth > NUMPY_BUFFER:
        job.depth += 1
    cdef Py_ssize_t twigs = job.outer.count * job.runs << job.depth
    cdef char* sums = slot_of(job.scratch, STAGED_B)
    cdef Matrix column = dense_matrix(sums, 1, job.total)
    cdef Status status = OK
    job.first = 0
    while job.first < twigs and status == OK:
        job.count = min(twigs - job.first, <Py_ssize_t>SLAB_RUNS)
        job.task_count = ceil_div(job.count, tasks)
        status = run_tasks(sum_twigs, job, ceil_div(job.count, job.task_count), threads)
        for level in range(job.depth):
            for i in range(job.count >> level + 1):
                add_to(job, sums + (2 * i << level) * size_of_sum, sums + (2 * i + 1 << level) * size_of_sum, 1, 1)
        column.row_stride = size_of_sum << job.depth
        note(job, job.kernels.columns(target, 0, job.first > 0, &column, 1, job.count >> job.depth, 1))
        job.first += job.count
    return status


cdef void cut_runs(Job* job, const Lines* inner, Py_ssize_t next_kept, bint buffers_rows) noexcept nogil:
    """As NumPy's buffer does. From 2.3 it spans the axes that give the fewest buffers for the operands to be copied."""
    cdef int axis, last = inner.ndim - 1, outermost = last if buffers_rows else 0
    cdef Py_ssize_t size = inner.shape[last], best_size = size, core = 1, cost = 1 + (job.kind != job.total)
    for axis in range(last - 1 if buffers_rows else -1, -1, -1):
        if size < NUMPY_BUFFER and 2 * best_size <= cost * min(NUMPY_BUFFER, size * inner.shape[axis]):
            outermost, core, best_size, cost = axis, size, size * inner.shape[axis], 2
        size *= inner.shape[axis]
    if last and size < NUMPY_BUFFER and 3 * best_size <= cost * min(NUMPY_BUFFER, size * next_kept) and next_kept > 1:
        outermost = 0
    clear(&job.stretch)
    for axis in range(inner.ndim):
        add_axis(&job.stretch if axis >= outermost else &job.outer, inner.shape[axis], inner.steps[axis].source, 0)
    job.run = job.stretch.count
    if job.run > NUMPY_BUFFER and (cost > 1 or not buffers_rows):
        job.run = NUMPY_BUFFER // core * core
    job.runs = ceil_div(job.stretch.count, job.run)
    job.is_in_place = job.kind == job.total and job.stretch.ndim == 1 and job.stretch.steps[0].source == job.size


cdef Status sum_by_runs(Job* job, int threads) noexcept nogil:
    cdef Py_ssize_t results = job.kept.count, runs = job.outer.count * job.runs, i
    cdef Cursor cursor
    cdef Status status = OK
    cdef char* source = job.source
    if results >= max(2 * threads, 4) or (threads == 1 and runs <= 4):
        end_with_a_long_axis(&job.kept, 16)
        i = min(job.kept.shape[job.kept.ndim - 1], MOST_SUMS, max(4, tuned.sum_task_items // job.run))
        i = min(i, ceil_div(results, 2 * threads) if threads > 1 else i)
        if i * job.run < LEAST_ITEMS_A_CALL < results * runs:
            return UNSUPPORTED
        return for_each_group(&job.kept, i, sum_group, job, threads)
    if job.outer.shape[job.outer.ndim - 1] * job.run < LEAST_ITEMS_A_CALL:
        return UNSUPPORTED
    job.scratch = thread_scratch()
    if job.scratch == NULL:
        return NO_MEMORY
    for i in range(results):
        seek(&cursor, &job.kept, i)
        job.source = source + cursor.place.source
        if status == OK:
            status = sum_one_result(job, job.target + cursor.place.target)
    return status


cdef Status reduce_in_order(Ordered* given, Call* call) noexcept nogil:
    """The source is not empty. UNSUPPORTED means that NumPy is as fast, and that nothing was written."""
    cdef const View* source = given.source
    cdef Job job
    cdef Lines inner
    cdef int place, axis, first_inner = source.ndim
    cdef Py_ssize_t next_kept = 1
    job.kernels = reducing(given.reducer, given.total)
    job.source = source.data
    job.target = given.target
    job.kind = source.kind
    job.total = given.total
    job.size = size_of(job.total)
    job.parts = 2 if is_complex(job.total) else 1
    job.has_nan = False
    while first_inner and job.kernels.rows:
        axis = given.order[first_inner - 1]
        if source.shape[axis] > 1 and not given.axes >> axis & 1:
            break
        first_inner -= 1
    clear(&job.kept)
    clear(&job.outer)
    clear(&inner)
    # Kept axes are one to NumPy only if no reduced axis comes between.
    cdef Lines adjacent
    clear(&adjacent)
    for place in range(source.ndim):
        axis = given.order[place]
        if not given.axes >> axis & 1:
            add_axis(&job.kept, source.shape[axis], source.strides[axis], given.target_strides[axis])
            add_axis(&adjacent, source.shape[axis], source.strides[axis], 0)
            next_kept = adjacent.shape[adjacent.ndim - 1] if source.shape[axis] > 1 else next_kept
        elif source.shape[axis] > 1:
            add_axis(&inner if place >= first_inner else &job.outer, source.shape[axis], source.strides[axis], 0)
            clear(&adjacent)
    cdef int threads = threads_for_bytes(<double>item_count(source) * job.size)
    cdef Status status
    if inner.count == 1:
        chose(call, NATIVE, "columns_in_order", "NumPy's order, with neighbouring results in a vector")
        status = reduce_into_rows(&job, threads)
    else:
        chose(call, NATIVE, "pairwise_sums", "NumPy's order, with its running sums in a vector")
        cut_runs(&job, &inner, next_kept, given.buffers_rows)
        status = sum_by_runs(&job, threads)
    given.has_nan = job.has_nan
    return status
