# Reductions along one axis, in passes.
# Each pass shortens the axis, so the error of a sum grows with the logarithm of its length.
#
# Part of reductions.pyx. It uses:
# - from in_order.pxi: STAGED_ITEMS
# - from reductions.pxd: Reduction
# - from tuned.py: column_width, folded_width, piece_bytes, short_add_row, sum_task_items

from pyblasdnn._backends.native.kernels cimport copy_matrix, reducing
from pyblasdnn._backends.native.reduce cimport picks
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_I64, NATIVE, NO_MEMORY, OK, UNSUPPORTED, Call, Kind, Matrix, Status, ceil_div,
    chose, corner, dense_matrix, even_part, magnitude, matrix_at, size_of,
)
from pyblasdnn._runtime.scratch cimport STAGED_A, release, slot_of, temporary, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    GROUP = 8  # rows added in registers
    COLUMN_RUN = 128  # rows added into one partial sum
    ROW_RUN = 4096

# One pass: sums of `run` items along the axis, into (outer, runs, inner).
cdef struct Pass:
    Reduction job
    Py_ssize_t run, runs, width, widths, task_outer
    Py_ssize_t target_stride  # from one outer index to the next


cdef inline void divide(
    char* sums, Py_ssize_t step, Kind kind, Py_ssize_t n, double divisor
) noexcept nogil:
    """Divide sums by a count. `step` is in items, so that the compiler vectorises a step of 1."""
    cdef Py_ssize_t i
    if divisor == 1:
        return
    for i in range(n):
        if kind == KIND_F32:
            (<float*>sums)[i * step] /= <float>divisor
        else:
            (<double*>sums)[i * step] /= divisor


cdef Status sum_dense_rows(
    const Reduction* job,
    char* target,
    Py_ssize_t target_stride,
    Matrix source,
    Py_ssize_t rows,
    Py_ssize_t cols,
) noexcept nogil:
    """Reduce each row of a matrix that the kernel can read as it lies."""
    cdef bint is_in_doubt = reducing(job.reducer, job.total).rows(
        target, target_stride, source.data, source.row_stride, rows, cols
    )
    if picks(job.reducer):
        return UNSUPPORTED if is_in_doubt else OK
    divide(target, target_stride // size_of(job.total), job.total, rows, job.divisor)
    return OK


cdef Status sum_block(
    const Reduction* job,
    char* target,
    Py_ssize_t target_stride,
    Matrix source,
    Py_ssize_t rows,
    Py_ssize_t cols,
) noexcept nogil:
    """Reduce each row of any matrix, staged if it must be."""
    if job.kind == job.total and source.col_stride == size_of(job.total):
        return sum_dense_rows(job, target, target_stride, source, rows, cols)
    if thread_scratch() == NULL:
        return NO_MEMORY
    cdef Matrix staged = dense_matrix(slot_of(thread_scratch(), STAGED_A), cols, job.total)
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t height = ceil_div(STAGED_ITEMS, cols)
    cdef Status status = OK
    while top < rows and status == OK:
        height = min(height, rows - top)
        copy_matrix(staged, corner(source, top, 0), height, cols)
        status = sum_dense_rows(
            job, target + top * target_stride, target_stride, staged, height, cols
        )
        top += height
    return status


cdef Status sum_rows(void* shared, Py_ssize_t index) noexcept nogil:
    """Reduce one task's rows, each of which is one run."""
    cdef const Pass* step = <Pass*>shared
    cdef const Reduction* job = &step.job
    cdef Py_ssize_t top = index * step.task_outer
    cdef Matrix source = matrix_at(
        job.source + top * job.outer_stride, job.outer_stride, job.length_stride, job.kind
    )
    return sum_block(
        job, job.target + top * step.target_stride, step.target_stride, source,
        min(step.task_outer, job.outer - top), job.length,
    )


cdef Status reduce_runs(void* shared, Py_ssize_t index) noexcept nogil:
    """Reduce some runs of one long row, as if they were rows themselves."""
    cdef const Pass* step = <Pass*>shared
    cdef const Reduction* job = &step.job
    cdef Py_ssize_t tasks = ceil_div(step.runs, step.task_outer)
    cdef Py_ssize_t size = size_of(job.total)
    cdef Py_ssize_t row = index // tasks
    cdef Py_ssize_t first = index % tasks * step.task_outer
    cdef Py_ssize_t items = min(step.task_outer * step.run, job.length - first * step.run)
    cdef Py_ssize_t whole = items // step.run
    cdef char* target = job.target + row * step.target_stride + first * size
    cdef Matrix runs = matrix_at(
        job.source + row * job.outer_stride,
        step.run * job.length_stride,
        job.length_stride,
        job.kind,
    )
    cdef Status status = (
        sum_block(job, target, size, corner(runs, first, 0), whole, step.run) if whole else OK
    )
    if status == OK and items % step.run:
        return sum_block(
            job, target + whole * size, size, corner(runs, first + whole, 0), 1, items % step.run
        )
    return status


cdef inline bint reads_in_place(const Reduction* job) noexcept nogil:
    return job.kind == job.total and job.inner_stride == size_of(job.kind)


cdef Py_ssize_t outers_at_once(const Pass* step) noexcept nogil:
    """How many outer indices are staged together.
    Short rows whose sums lie end to end become one long row, unless each has many addends in place.
    """
    cdef const Reduction* job = &step.job
    cdef bint sums_adjoin = (
        step.runs == step.widths == 1 and step.target_stride == job.inner * size_of(job.total)
    )
    cdef bint has_many_in_place = reads_in_place(job) and (job.length > 4 or not picks(job.reducer))
    cdef bint is_short = job.inner < short_add_row.value and not has_many_in_place
    cdef bint lie_side_by_side = magnitude(job.outer_stride) < magnitude(job.length_stride)
    if sums_adjoin and is_short and lie_side_by_side:
        return max(1, STAGED_ITEMS // job.inner)
    return 1


cdef Matrix staged_group(
    const Reduction* job, char* source, int count, Py_ssize_t outers, Py_ssize_t cols, char* scratch
) noexcept nogil:
    """Stage `count` rows of addends, each made of the rows of several outer indices."""
    cdef Matrix group = dense_matrix(slot_of(scratch, STAGED_A), outers * cols, job.total)
    cdef Matrix short_rows
    cdef int i
    if outers == 1:
        copy_matrix(
            group, matrix_at(source, job.length_stride, job.inner_stride, job.kind), count, cols
        )
        return group
    for i in range(count):
        short_rows = matrix_at(
            source + i * job.length_stride, job.outer_stride, job.inner_stride, job.kind
        )
        copy_matrix(
            dense_matrix(corner(group, i, 0).data, cols, job.total), short_rows, outers, cols
        )
    return group


cdef Status sum_columns(void* shared, Py_ssize_t index) noexcept nogil:
    """Reduce one task's run of rows, for a band of columns and some outer indices."""
    cdef const Pass* step = <Pass*>shared
    cdef const Reduction* job = &step.job
    cdef Py_ssize_t left = index % step.widths * step.width
    cdef Py_ssize_t run = index // step.widths % step.runs
    cdef Py_ssize_t outer = index // step.widths // step.runs * step.task_outer
    cdef Py_ssize_t row, sums
    cdef Py_ssize_t bottom = min(outer + step.task_outer, job.outer)
    cdef Py_ssize_t outers = outers_at_once(step)
    cdef Py_ssize_t cols = min(step.width, job.inner - left)
    cdef Py_ssize_t size = size_of(job.total)
    cdef Py_ssize_t stop = min(job.length, (run + 1) * step.run)
    cdef char* scratch = thread_scratch()
    cdef char* target
    cdef Matrix source, group
    cdef bint is_in_place = outers == 1 and reads_in_place(job)
    cdef bint is_in_doubt
    cdef Py_ssize_t matrices = 1
    cdef Py_ssize_t count, i
    if scratch == NULL:
        return NO_MEMORY
    if is_in_place:
        outers = matrices = bottom - outer

    while outer < bottom:
        outers = min(outers, bottom - outer)
        sums = cols if is_in_place else outers * cols
        target = job.target + outer * step.target_stride + (run * job.inner + left) * size
        source = Matrix(
            job.source + outer * job.outer_stride,
            job.length_stride,
            job.inner_stride,
            job.outer_stride,
            job.kind,
            False,
        )
        row = run * step.run
        while row < stop:
            count = stop - row
            group = corner(source, row, left)
            if not is_in_place:
                count = min(count, max(<Py_ssize_t>GROUP, STAGED_ITEMS // sums))
                group = staged_group(job, group.data, count, outers, cols, scratch)
            is_in_doubt = reducing(job.reducer, job.total).columns(
                target, step.target_stride, row > run * step.run, &group, matrices, count, sums
            )
            if is_in_doubt and picks(job.reducer):
                return UNSUPPORTED
            row += count
        if job.divisor != 1:
            for i in range(matrices):
                divide(target + i * step.target_stride, 1, job.total, sums, job.divisor)
        outer += outers
    return OK


cdef Pass plan_pass(Reduction job) noexcept nogil:
    """Choose the runs, the bands of columns and the tasks of one pass."""
    cdef Pass step
    step.job = job
    if job.inner == 1:
        step.run = min(job.length, <Py_ssize_t>ROW_RUN)
        step.width = 1
    else:
        # Integers and picks are exact, so only the sharing of work cuts their runs.
        if job.total == KIND_I64 or picks(job.reducer):
            step.run = even_part(job.length, 8 * COLUMN_RUN)
        else:
            step.run = even_part(job.length, COLUMN_RUN)
        step.width = even_part(job.inner, column_width.value)
    step.runs = ceil_div(job.length, step.run)
    step.widths = ceil_div(job.inner, step.width)
    step.task_outer = max(1, sum_task_items.value // (step.run * step.width))
    step.target_stride = job.target_stride
    return step


cdef Status run_pass(Pass* step) noexcept nogil:
    """Run one pass on the team."""
    cdef const Reduction* job = &step.job
    cdef bint has_gaps = (
        magnitude(job.inner_stride if job.inner > 1 else job.length_stride) > size_of(job.kind)
    )
    cdef Py_ssize_t item_cost = size_of(job.total) * (2 if has_gaps else 1)
    cdef int threads = threads_for_bytes(<double>job.outer * job.length * job.inner * item_cost)
    cdef Py_ssize_t bands = ceil_div(job.outer, step.task_outer)
    if job.inner > 1:
        return run_tasks(sum_columns, step, bands * step.runs * step.widths, threads)
    if step.runs > 1:
        return run_tasks(
            reduce_runs, step, job.outer * ceil_div(step.runs, step.task_outer), threads
        )
    return run_tasks(sum_rows, step, bands, threads)


cdef Py_ssize_t rows_to_fold(const Reduction* job) noexcept nogil:
    """How many short rows that lie end to end to read as one, so that vectors are full."""
    if job.inner == 1 or job.length_stride != job.inner * job.inner_stride:
        return 1
    cdef Py_ssize_t rows = min(folded_width.value // job.inner, job.length // GROUP)
    return max(1, rows - rows % 8 if rows > 8 else rows)


cdef Status reduce_in_passes(Reduction job, Call* call) noexcept nogil:
    """Run one pass into partial sums, and then reduce those in the same way."""
    cdef Py_ssize_t fold = rows_to_fold(&job)
    cdef Py_ssize_t spare = job.length % fold
    cdef Py_ssize_t size = size_of(job.total)
    cdef Reduction first = job
    cdef Reduction rest = job
    first.length = job.length // fold
    first.inner = job.inner * fold
    first.length_stride *= fold
    cdef Pass step = plan_pass(first)
    if step.runs * fold == 1:
        return run_pass(&step)

    # The partial sums, followed by the rows that folding left over.
    rest.length = step.runs * fold + spare
    rest.kind = job.total
    rest.inner_stride = size
    rest.length_stride = job.inner * size
    step.target_stride = rest.outer_stride = rest.length * rest.length_stride
    cdef Py_ssize_t slab = min(job.outer, max(1, piece_bytes.value // rest.outer_stride))
    cdef Py_ssize_t top = 0
    cdef Py_ssize_t i
    cdef Matrix sums, rows
    cdef Call partials = call[0]
    partials.temporaries = NULL
    step.job.target = rest.source = temporary(&partials, slab * rest.outer_stride)
    step.job.divisor = 1
    cdef Status status = OK if rest.source else NO_MEMORY
    while top < job.outer and status == OK:
        step.job.outer = rest.outer = min(slab, job.outer - top)
        step.job.source = job.source + top * job.outer_stride
        rest.target = job.target + top * job.target_stride
        if spare:
            for i in range(rest.outer):
                sums = dense_matrix(rest.source + i * rest.outer_stride, job.inner, job.total)
                rows = matrix_at(
                    step.job.source + i * job.outer_stride,
                    job.length_stride,
                    job.inner_stride,
                    job.kind,
                )
                copy_matrix(
                    corner(sums, rest.length - spare, 0),
                    corner(rows, job.length - spare, 0),
                    spare,
                    job.inner,
                )
        status = run_pass(&step)
        if status == OK:
            status = reduce_in_passes(rest, call)
        top += slab
    return release(&partials, status)


cdef Status reduce_one_axis(Reduction job, Call* call) noexcept nogil:
    """Reduce one axis into a target that lies apart from the source. No axis is empty."""
    cdef bint runs_across = 0 < magnitude(job.outer_stride) < magnitude(job.length_stride)
    if job.inner == 1 and job.outer > 1 and runs_across and job.target_stride == size_of(job.total):
        # The rows lie side by side, so they are summed as columns.
        job.inner = job.outer
        job.inner_stride = job.outer_stride
        job.outer = 1
    chose(call, NATIVE, "column_sums", "oneDNN's reduction is a slow running sum")
    if picks(job.reducer):
        chose(call, NATIVE, "pick", "one pass over memory")
    elif job.inner == 1:
        call.kernel = "row_sums"
    return reduce_in_passes(job, call)
