# Concat and split: one movement, in two directions.
#
# Part of moves.pyx. It uses:
# - from copy.pxi: check_mover, copy_apart, snapshot
# - from tuned.py: join_rows, min_streamed_bytes, move_tile_bytes, streamed_run_bytes

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._backends.onednn.routines cimport Band
from pyblasdnn._engine.geometry cimport (
    Axes, append_merged, memory_order, overlaps, stride_of, threads_for_bytes,
)
from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, NATIVE, NO_MEMORY, OK, ONEDNN, Call, Status, View, ceil_div, chose, item_count,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    FEW_PARTS = 16
    RUN_COST_BYTES = 8  # reaching a row of a part takes as long as moving this many

# The whole as rows of bytes, which each part's rows fill in turn.
cdef struct Join:
    Band whole
    Band* parts
    Py_ssize_t count, rows
    Py_ssize_t task_rows, task_width, tasks_across
    bint to_parts
    bint weaves  # the parts are a few channels, which one kernel interleaves
    bint streams  # the stores bypass the cache


cdef bint as_band(Band* band, const View* view, const int* order, int place) noexcept nogil:
    """Describe a view as rows of contiguous bytes. False if it is not that.
    The axes that come before `place` in the order count the rows.
    """
    cdef Axes outer, inner
    outer.ndim = 0
    inner.ndim = 0
    append_merged(&outer, order, place, view, NULL, 0)
    append_merged(&inner, order + place, view.ndim - place, view, NULL, 0)
    if (
        outer.ndim > 1
        or inner.ndim > 1
        or (inner.ndim and stride_of(view, &inner, 0) != view.itemsize)
    ):
        return False
    cdef Py_ssize_t width = view.itemsize * (inner.shape[0] if inner.ndim else 1)
    band[0] = Band(view.data, stride_of(view, &outer, 0) if outer.ndim else width, width, 0)
    return True


cdef bint find_bands(
    Join* join, const View* whole, View* parts, Py_ssize_t count, int axis
) noexcept nogil:
    """Describe the whole and its parts as bands. False if any of them is not one."""
    cdef int order[MAX_DIMS]
    cdef int place = 0
    cdef Py_ssize_t offset = 0
    cdef Py_ssize_t i
    memory_order(whole, order)
    join.count = 0
    join.rows = 1
    while order[place] != axis:
        join.rows *= whole.shape[order[place]]
        place += 1
    for i in range(count):
        if parts[i].shape[axis] == 0:
            continue
        if (
            parts[i].kind != whole.kind
            or not as_band(&join.parts[join.count], &parts[i], order, place)
        ):
            return False
        join.parts[join.count].offset = offset
        offset += join.parts[join.count].width
        join.count += 1
    return as_band(&join.whole, whole, order, place)


cdef Py_ssize_t part_at(const Join* join, Py_ssize_t offset) noexcept nogil:
    """The index of the part that holds this byte of the whole's rows."""
    cdef Py_ssize_t low = 0
    cdef Py_ssize_t high = join.count
    cdef Py_ssize_t middle
    while high - low > 1:
        middle = (low + high) // 2
        if join.parts[middle].offset <= offset:
            low = middle
        else:
            high = middle
    return low


cdef Status move_bands(void* job, Py_ssize_t index) noexcept nogil:
    """Move one task's rectangle of the whole, part by part."""
    cdef const Join* join = <Join*>job
    cdef Py_ssize_t top = index // join.tasks_across * join.task_rows
    cdef Py_ssize_t left = index % join.tasks_across * join.task_width
    cdef Py_ssize_t right = min(left + join.task_width, join.whole.width)
    cdef Py_ssize_t rows = min(join.task_rows, join.rows - top)
    cdef Py_ssize_t i, row, width
    cdef char* planes[4]
    cdef Band to, source
    if join.weaves:
        for i in range(join.count):
            planes[i] = join.parts[i].data + top * join.parts[i].pitch
        simd.move.interleave(
            join.whole.data + top * join.whole.pitch, planes, join.count, rows, join.parts[0].width,
            join.to_parts,
        )
        return OK
    i = part_at(join, left)
    while left < right:
        to = join.whole
        source = join.parts[i]
        width = min(right, source.offset + source.width) - left
        to.data += top * to.pitch + left
        source.data += top * source.pitch + left - source.offset
        if join.to_parts:
            to, source = source, to
        if join.streams and width >= streamed_run_bytes.value:
            for row in range(rows):
                simd.move.stream(to.data + row * to.pitch, source.data + row * source.pitch, width)
        else:
            simd.move.rectangle(to.data, to.pitch, 1, source.data, source.pitch, 1, rows, width, 1)
        left += width
        i += 1
    if join.streams:
        simd.move.fence()
    return OK


cdef bint all_dense(const Join* join) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(join.count):
        if join.parts[i].pitch != join.parts[i].width:
            return False
    return join.whole.pitch == join.whole.width


cdef bint are_channels(const Join* join) noexcept nogil:
    """Whether the parts are two to four dense planes of small items."""
    cdef Py_ssize_t width = join.parts[0].width
    cdef Py_ssize_t i
    if not (2 <= join.count <= 4 and width in (1, 2, 4, 8) and all_dense(join)):
        return False
    for i in range(join.count):
        if join.parts[i].width != width:
            return False
    return True


cdef Status move_natively(Join* join, int threads, Call* call) noexcept nogil:
    """Cut the whole into tasks, and move them with our kernels."""
    cdef Py_ssize_t width = join.whole.width
    cdef Py_ssize_t tile = move_tile_bytes.value
    join.weaves = join.rows > 1 and are_channels(join)
    join.streams = join.rows * width >= min_streamed_bytes.value
    join.task_rows = join.rows
    join.task_width = width
    join.tasks_across = 1
    if join.rows * width > tile:
        join.task_rows = max(1, tile // width)
        if width < join.count * streamed_run_bytes.value:
            join.task_rows = max(join.task_rows, min(join.rows, join_rows.value))
        if not join.weaves:
            join.task_width = min(width, max(1, 4 * tile // join.task_rows))
            join.tasks_across = ceil_div(width, join.task_width)
    chose(call, NATIVE, "bands", "faster than oneDNN, and needs no plan")
    if join.weaves:
        chose(call, NATIVE, "weave", "oneDNN is slow on thin parts")
    return run_tasks(
        move_bands, join, ceil_div(join.rows, join.task_rows) * join.tasks_across, threads
    )


cdef Status move_on_onednn(Join* join, int threads, Call* call) noexcept nogil:
    """Move dense bands by oneDNN's concat, or else by its reorder."""
    if join.to_parts or not onednn.suits_concat(join.whole, join.count, join.rows, threads):
        chose(call, ONEDNN, "reorder", "")
        return onednn.reorder_bands(
            join.whole, join.parts, join.count, join.rows, join.to_parts, threads
        )
    chose(call, ONEDNN, "concat", "")
    return onednn.concat(join.whole, join.parts, join.count, join.rows, threads)


cdef Status move_one_by_one(
    const View* whole, View* parts, Py_ssize_t count, int axis, bint to_parts, Call* call
) noexcept nogil:
    """Copy each part by itself, for layouts that are not bands."""
    cdef View slab = whole[0]
    cdef Status status = OK
    cdef Py_ssize_t i
    for i in range(count):
        slab.shape = parts[i].shape
        if slab.shape[axis] and status == OK:
            if to_parts:
                status = copy_apart(&parts[i], &slab, call)
            else:
                status = copy_apart(&slab, &parts[i], call)
        slab.data += slab.shape[axis] * whole.strides[axis]
    return status


cdef Status move_parts(
    const View* whole, View* parts, Py_ssize_t count, int axis, bint to_parts, Call* call
) noexcept nogil:
    """Move between a whole and parts that do not overlap it."""
    cdef Band few[FEW_PARTS]
    cdef Join join
    cdef Py_ssize_t total = item_count(whole) * whole.itemsize
    if total == 0:
        return OK
    join.to_parts = to_parts
    join.parts = few
    if count > FEW_PARTS:
        join.parts = <Band*>temporary(call, count * sizeof(Band))
        if join.parts == NULL:
            return NO_MEMORY
    cdef bint are_bands = find_bands(&join, whole, parts, count, axis)
    if not are_bands or (call.requested == ONEDNN and not all_dense(&join)):
        return move_one_by_one(whole, parts, count, axis, to_parts, call)

    cdef double traffic = 2.0 * total
    if count > 4:
        traffic += <double>RUN_COST_BYTES * join.rows * count
    cdef int threads = threads_for_bytes(traffic)
    if call.requested == ONEDNN:
        return move_on_onednn(&join, threads, call)
    return move_natively(&join, threads, call)


cdef Status concat(
    const View* whole, View* parts, Py_ssize_t count, int axis, Call* call
) noexcept nogil:
    """Copy the parts into the whole. One that overlaps it is copied aside first."""
    cdef Status status = check_mover(call)
    cdef Py_ssize_t i
    for i in range(count):
        if status == OK and overlaps(whole, &parts[i]):
            status = snapshot(&parts[i], whole, parts[i].kind, call)
    if status == OK:
        status = move_parts(whole, parts, count, axis, False, call)
    return release(call, status)


cdef Status split(
    const View* whole, View* parts, Py_ssize_t count, int axis, Call* call
) noexcept nogil:
    """Copy the whole into the parts. If it overlaps one, it is copied aside first."""
    cdef Status status = check_mover(call)
    cdef View source = whole[0]
    cdef Py_ssize_t i
    for i in range(count):
        if status == OK and overlaps(&source, &parts[i]):
            status = snapshot(&source, whole, whole.kind, call)
    if status == OK:
        status = move_parts(&source, parts, count, axis, True, call)
    return release(call, status)
