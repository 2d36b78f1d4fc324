# Convolution and pooling.
# oneDNN computes a piece into scratch space, and our epilogue takes it from there while it is in
# cache. oneDNN's own relu and maximum drop NaNs.
#
# Part of layers.pyx. It uses:
# - from layers.pxd: Piece, Slide, Window

from libc.math cimport INFINITY, isfinite
from libc.string cimport memset

from pyblasdnn._backends.native.kernels cimport reducing, simd
from pyblasdnn._backends.native.reduce cimport TOTAL
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._backends.onednn.library cimport MAX_POOLING
from pyblasdnn._backends.onednn.routines cimport Windows
from pyblasdnn._engine.move.moves cimport copy_natively
from pyblasdnn._runtime.operands cimport (
    KIND_F32, NO_MEMORY, OK, ONEDNN, Call, Epilogue, Kind, Matrix, Status, View, byte_count,
    dense_matrix, item_count, matrix_at, new_call, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport (
    SLOT_BYTES, STAGED_A, STAGED_B, STAGED_C, STAGED_SUMS, Slot, release, slot_of, temporary,
    thread_scratch,
)
from pyblasdnn._runtime.team cimport run_tasks


# A view of five axes that holds its own shape and strides.
cdef struct Box:
    View view
    Py_ssize_t shape[5]
    Py_ssize_t strides[5]


cdef void box_within(
    Box* box, const View* whole, const Py_ssize_t* first, const Py_ssize_t* shape
) noexcept nogil:
    """View the part of an array that starts at `first` and has this shape."""
    cdef int axis
    box.view = view_at(whole.data, 5, whole.kind, whole.itemsize, box.shape, box.strides)
    for axis in range(5):
        box.view.data += first[axis] * whole.strides[axis]
        box.shape[axis] = shape[axis]
        box.strides[axis] = whole.strides[axis]


cdef void dense_box(Box* box, Kind kind, const Py_ssize_t* shape) noexcept nogil:
    """Describe a dense array in C order, which has no data yet."""
    cdef Py_ssize_t stride = size_of(kind)
    cdef int axis
    box.view = view_at(NULL, 5, kind, size_of(kind), box.shape, box.strides)
    for axis in range(4, -1, -1):
        box.shape[axis] = shape[axis]
        box.strides[axis] = stride
        stride *= shape[axis]


cdef bint give_room(Box* box, Slot slot, Call* call) noexcept nogil:
    """Point a box at a slot of scratch space, or a temporary. False if there is no memory."""
    cdef Py_ssize_t size = byte_count(&box.view)
    if size <= SLOT_BYTES:
        box.view.data = slot_of(thread_scratch(), slot)
    else:
        box.view.data = temporary(call, size)
    return box.view.data != NULL


cdef Py_ssize_t pixel_stride(const View* box, Kind kind) noexcept nogil:
    """The stride between pixels that are each a run of channels of this kind, or 0 if uneven."""
    cdef Py_ssize_t stride = 0
    cdef Py_ssize_t pixels = 1
    cdef int axis
    if box.kind != kind or (box.shape[4] > 1 and box.strides[4] != box.itemsize):
        return 0
    for axis in range(3, -1, -1):
        if box.shape[axis] > 1:
            stride = stride or box.strides[axis]
            if stride == 0 or box.strides[axis] != stride * pixels:
                return 0
            pixels *= box.shape[axis]
    return stride or box.shape[4] * box.itemsize


# What oneDNN is given for a piece, and where the part of the input that it needs lies.
cdef struct Reach:
    Windows windows
    Box source, target
    Py_ssize_t first[5]
    Py_ssize_t shape[5]
    Py_ssize_t offset[5]  # within `source`


cdef void find_reach(Reach* reach, const Slide* job, const Piece* piece) noexcept nogil:
    """Find the inputs that a piece's windows read, and the padding that oneDNN must add to them."""
    cdef Windows* windows = &reach.windows
    cdef Py_ssize_t start, stop, length
    cdef Py_ssize_t[5] given = [piece.shape[0], 1, 1, 1, job.source.shape[4]]
    cdef Window window
    cdef int axis, own
    memset(reach, 0, sizeof(Reach))
    windows.operation = job.operation
    windows.rank = job.rank
    windows.groups = job.groups
    reach.first[0] = piece.first[0]
    reach.shape[0] = given[0]
    reach.shape[4] = given[4]
    for axis in range(1, 4):
        window = job.windows[axis - 1]
        own = axis - 4 + job.rank
        length = job.source.shape[axis]
        start = piece.first[axis] * window.stride - window.before
        stop = (
            start
            + (piece.shape[axis] - 1) * window.stride
            + (window.size - 1) * window.dilation
            + 1
        )
        reach.first[axis] = max(start, 0)
        if stop < length < stop + window.stride and not job.pads_by_copying:
            stop = length  # no window reaches what is added, and the input stays dense
        given[axis] = reach.shape[axis] = max(0, min(stop, length) - reach.first[axis])
        if own < 0:
            continue
        windows.sliding.size[own] = window.size
        windows.sliding.stride[own] = window.stride
        windows.sliding.gap[own] = window.dilation - 1
        if job.pads_by_copying:
            given[axis] = stop - start
            reach.offset[axis] = reach.first[axis] - start
        else:
            windows.sliding.before[own] = reach.first[axis] - start
            windows.sliding.after[own] = max(0, stop - length)
    dense_box(&reach.source, job.kind, given)
    dense_box(&reach.target, KIND_F32, piece.shape)
    windows.source = reach.source.view
    windows.target = reach.target.view


cdef const void* layout_for(const Slide* job, const Piece* piece, size_t* size) noexcept nogil:
    """The layout that oneDNN wants this piece's filters in, and their size in it; or NULL."""
    cdef Reach reach
    find_reach(&reach, job, piece)
    return onednn.filters_layout(&reach.windows, size)


cdef Status repack_filters(
    const Slide* job, const Piece* piece, char* source, const void* layout
) noexcept nogil:
    """Write the piece's filters, from a source in another layout. A NULL layout means C order."""
    cdef Reach reach
    find_reach(&reach, job, piece)
    return onednn.reorder_filters(&reach.windows, piece.filters, piece.layout, source, layout)


cdef bint fetch_source(Reach* reach, const Slide* job, Call* call) noexcept nogil:
    """Point oneDNN's source at a piece's inputs, staged if need be. False if there is no memory."""
    cdef Box part, inside
    cdef View* source = &reach.source.view
    box_within(&part, &job.source, reach.first, reach.shape)
    cdef bint is_dense = pixel_stride(&part.view, job.kind) == part.shape[4] * part.view.itemsize
    if is_dense and not (job.pads_by_copying or job.rounds_to_bfloat16):
        source.data = part.view.data
        return True
    if not give_room(&reach.source, STAGED_A, call):
        return False
    if job.pads_by_copying:
        memset(source.data, 0, byte_count(source))
    box_within(&inside, source, reach.offset, reach.shape)
    if item_count(&part.view):
        copy_natively(&inside.view, &part.view)
    if job.rounds_to_bfloat16:
        simd.convert.round_to_bfloat16(source.data, source.data, item_count(source))
    return True


cdef bint fetch_addend(
    const char** rows,
    Py_ssize_t* stride,
    const View* whole,
    const Piece* piece,
    Slot slot,
    Call* call,
) noexcept nogil:
    """Find a piece's rows of a shortcut or a residual, if there is one. False if out of memory."""
    cdef Box part, staged
    if whole.data == NULL:
        return True
    box_within(&part, whole, piece.first, piece.shape)
    rows[0] = part.view.data
    stride[0] = pixel_stride(&part.view, KIND_F32)
    if stride[0] == 0:
        dense_box(&staged, KIND_F32, piece.shape)
        if not give_room(&staged, slot, call):
            return False
        copy_natively(&staged.view, &part.view)
        rows[0] = staged.view.data
        stride[0] = staged.strides[3]
    return True


cdef bint is_all_finite(const View* dense) noexcept nogil:
    """Whether the sum of a dense array is finite, as it is not if any item is not."""
    cdef float total
    reducing(TOTAL, KIND_F32).rows(<char*>&total, 0, dense.data, 0, 1, item_count(dense))
    return isfinite(total)


cdef void take_maxima(const Reach* reach, const Slide* job, const Piece* piece) noexcept nogil:
    """Pool maxima in plain loops, for a piece in which NaN or -inf may be one."""
    cdef const Box* source = &reach.source
    cdef float* best = <float*>reach.target.view.data
    cdef const float* seen
    cdef Py_ssize_t low[3]
    cdef Py_ssize_t high[3]
    cdef Py_ssize_t channels = piece.shape[4]
    cdef Py_ssize_t pixel, rest, start, d, h, w, c
    cdef int axis
    for pixel in range(item_count(&reach.target.view) // channels):
        rest = pixel
        for axis in range(3, 0, -1):
            start = (piece.first[axis] + rest % piece.shape[axis]) * job.windows[axis - 1].stride
            start -= job.windows[axis - 1].before + reach.first[axis]
            low[axis - 1] = max(start, 0)
            high[axis - 1] = min(start + job.windows[axis - 1].size, source.shape[axis])
            rest //= piece.shape[axis]
        for c in range(channels):
            best[c] = -INFINITY
        for d in range(low[0], high[0]):
            for h in range(low[1], high[1]):
                for w in range(low[2], high[2]):
                    start = rest * source.strides[0] + d * source.strides[1] + h * source.strides[2]
                    seen = <float*>(source.view.data + start) + w * channels
                    for c in range(channels):
                        if seen[c] > best[c] or seen[c] != seen[c]:
                            best[c] = seen[c]
        best += channels


cdef Status compute_piece(const Slide* job, const Piece* piece, Call* call) noexcept nogil:
    """Compute one piece, and write it to the target through the epilogue."""
    cdef Reach reach
    cdef Box written
    cdef Epilogue epilogue = job.epilogue
    cdef Status status = OK
    find_reach(&reach, job, piece)
    if not (
        thread_scratch()
        and fetch_source(&reach, job, call)
        and give_room(&reach.target, STAGED_C, call)
        and fetch_addend(
            &epilogue.shortcut, &epilogue.shortcut_row, &job.shortcut, piece, STAGED_B, call
        )
        and fetch_addend(
            &epilogue.residual, &epilogue.residual_row, &job.residual, piece, STAGED_SUMS, call
        )
    ):
        return NO_MEMORY
    reach.windows.source = reach.source.view
    reach.windows.target = reach.target.view
    if job.operation == MAX_POOLING and not is_all_finite(&reach.source.view):
        take_maxima(&reach, job, piece)
    else:
        status = onednn.slide(&reach.windows, piece.filters, piece.layout)
    if status != OK:
        return status

    box_within(&written, &job.target, piece.first, piece.shape)
    cdef Py_ssize_t channels = piece.shape[4]
    cdef Py_ssize_t stride = pixel_stride(&written.view, KIND_F32)
    cdef Matrix sums = dense_matrix(reach.target.view.data, channels, KIND_F32)
    cdef Matrix rows = (
        matrix_at(written.view.data, stride, sizeof(float), KIND_F32) if stride else sums
    )
    if epilogue.bias:
        epilogue.bias += piece.first[4]
    simd.layer[<int>KIND_F32].finish(
        rows, sums, item_count(&written.view) // channels, channels, &epilogue
    )
    if not stride:
        copy_natively(&written.view, &reach.target.view)
    return OK


cdef Status slide_over_piece(void* job, Py_ssize_t index) noexcept nogil:
    cdef Call call = new_call(ONEDNN)
    return release(&call, compute_piece(<Slide*>job, (<Slide*>job).pieces + index, &call))


cdef Status slide_windows(const Slide* job, Py_ssize_t pieces, int threads) noexcept nogil:
    """Compute all the pieces on the team."""
    return run_tasks(slide_over_piece, <void*>job, pieces, threads)
