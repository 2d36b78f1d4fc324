# Reductions over any set of axes, in whatever order is fastest: as a series of reductions along one.


cdef enum:
    LONG_RUN = 1024

# The merged axes of a source, outermost first.
cdef struct Nest:
    char* data
    Kind kind
    int ndim
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[MAX_DIMS]
    bint is_reduced[MAX_DIMS]

# One reduction for each index of the axes that it has no room for.
cdef struct Series:
    Reduction first
    Call* call


cdef void merge(Nest* nest) noexcept nogil:
    """Sort the axes into memory order, and merge the neighbours that are both reduced or both kept."""
    cdef Nest found = nest[0]
    cdef View view = view_at(NULL, found.ndim, found.kind, 0, found.shape, found.strides)
    cdef int order[MAX_DIMS]
    cdef Axes axes
    cdef int i, first = 0, count = 0
    memory_order(&view, order)
    for i in range(found.ndim):
        if found.shape[order[i]] != 1:
            order[count] = order[i]
            count += 1
    axes.ndim = 0
    for i in range(1, count + 1):
        if i == count or found.is_reduced[order[i]] != found.is_reduced[order[first]]:
            append_merged(&axes, order + first, i - first, &view, NULL, 0)
            first = i
    nest.ndim = axes.ndim
    for i in range(axes.ndim):
        nest.shape[i] = axes.shape[i]
        nest.strides[i] = stride_of(&view, &axes, i)
        nest.is_reduced[i] = found.is_reduced[axes.origin[i]]


cdef int axis_to_reduce(const Nest* nest) noexcept nogil:
    """The longest, which leaves the least to keep for the next step, unless a later one is long enough. Or -1."""
    cdef int axis, best = -1
    for axis in range(nest.ndim):
        if nest.is_reduced[axis] and (best < 0 or nest.shape[axis] >= min(nest.shape[best], <Py_ssize_t>LONG_RUN)):
            best = axis
    return best


cdef int first_inner_axis(const Nest* nest, int along) noexcept nogil:
    """The axes from this one on are one evenly spaced run beyond `along`, though a later step may reduce some."""
    cdef int axis = max(nest.ndim - 1, along + 1)
    while along + 1 < axis and nest.strides[axis - 1] == nest.shape[axis] * nest.strides[axis]:
        axis -= 1
    return axis


cdef Status reduce_one(void* job, const Group* group) noexcept nogil:
    cdef const Series* series = <Series*>job
    cdef Call call = new_call(AUTO)
    cdef Reduction one = series.first
    one.source += group.first.source
    one.target += group.first.target
    return reduce_one_axis(one, &call if group.first.target else series.call)


cdef Status reduce_along(Nest* nest, int along, Reduction job, Call* call) noexcept nogil:
    """Reduce one axis, or with -1 none, into `job.target`. The nest then describes that."""
    cdef Lines lines
    cdef Py_ssize_t dense[MAX_DIMS]
    cdef Py_ssize_t stride = size_of(job.total)
    cdef int axis, inner = first_inner_axis(nest, along), outer = -1
    for axis in range(nest.ndim - 1, -1, -1):
        dense[axis] = stride
        if axis != along:
            stride *= nest.shape[axis]
            if axis < inner and (outer < 0 or nest.shape[axis] > nest.shape[outer]):
                outer = axis
    job.source = nest.data
    job.kind = nest.kind
    job.outer = job.length = job.inner = 1
    job.outer_stride = job.target_stride = 0
    job.length_stride = job.inner_stride = size_of(nest.kind)
    clear(&lines)
    for axis in range(nest.ndim):
        if axis == along:
            job.length = nest.shape[axis]
            job.length_stride = nest.strides[axis]
            nest.shape[axis] = 1
        elif axis >= inner:
            job.inner *= nest.shape[axis]
            job.inner_stride = nest.strides[axis]
        elif axis == outer:
            job.outer = nest.shape[axis]
            job.outer_stride = nest.strides[axis]
            job.target_stride = dense[axis]
        else:
            add_axis(&lines, nest.shape[axis], nest.strides[axis], dense[axis])
        nest.strides[axis] = dense[axis]
    nest.data = job.target
    nest.kind = job.total
    cdef Series series = Series(job, call)
    cdef int threads = threads_for_bytes(<double>stride * job.length) if lines.count > 1 else 1
    # With few, each reduction is shared out instead.
    return for_each_group(&lines, 1, reduce_one, &series, 1 if lines.count < 2 * threads else threads)


cdef Status reduce_halves(Nest* nest, Reduction job, Py_ssize_t kept, Call* call) noexcept nogil:
    """Cut the outermost kept axis, or with none the outermost, so that partial results take bounded memory."""
    cdef int axis = 0
    cdef double[2] both
    cdef Reduction half = job
    while kept > 1 and nest.is_reduced[axis]:
        axis += 1
    if kept == 1:
        half.target = <char*>both
        half.divisor = 1
    cdef Nest part = nest[0]
    cdef Py_ssize_t length = nest.shape[axis] // 2
    part.shape[axis] = length
    cdef Status status = reduce_nest(&part, half, call)
    nest.data += length * nest.strides[axis]
    half.target += size_of(job.total) * (kept // nest.shape[axis] * length if kept > 1 else 1)
    nest.shape[axis] -= length
    if status == OK:
        status = reduce_nest(nest, half, call)
    if status != OK or kept > 1:
        return status
    nest.data, nest.kind, nest.ndim = <char*>both, job.total, 1
    nest.shape[0], nest.strides[0], nest.is_reduced[0] = 2, size_of(job.total), True
    return reduce_nest(nest, job, call)


cdef Status reduce_nest(Nest* nest, Reduction job, Call* call) noexcept nogil:
    merge(nest)
    cdef int axis, along = axis_to_reduce(nest)
    cdef Py_ssize_t left = 1, kept = 1
    for axis in range(nest.ndim):
        left *= 1 if axis == along else nest.shape[axis]
        kept *= 1 if nest.is_reduced[axis] else nest.shape[axis]
    if left == kept:
        return reduce_along(nest, along, job, call)
    if left * size_of(job.total) > tuned.piece_bytes:
        return reduce_halves(nest, job, kept, call)
    cdef Call partials = new_call(AUTO)
    cdef Reduction first = job
    first.target = temporary(&partials, left * size_of(job.total))
    first.divisor = 1
    cdef Status status = reduce_along(nest, along, first, call) if first.target else NO_MEMORY
    return release(&partials, reduce_nest(nest, job, call) if status == OK else status)


cdef void fill_for_empty(char* target, Kind total, Py_ssize_t count, bint is_mean) noexcept nogil:
    cdef double value = NAN if is_mean else 0
    copy_matrix(dense_matrix(target, count, total), matrix_at(<char*>&value, 0, 0, KIND_F64), 1, count)


cdef Status reduce_axes(
    char* target, Kind total, const View* source, uint64_t axes, Reducer reducer, bint is_mean, Call* call
) noexcept nogil:
    """Reduce the axes whose bits are set. The target is dense, in the source's memory order, and apart from it.

    UNSUPPORTED means that a pick is in doubt, as kernels.h says.
    """
    cdef Nest nest
    cdef Reduction job
    cdef Py_ssize_t reduced = 1, kept = 1
    cdef int axis
    nest.data = source.data
    nest.kind = part_kind(source.kind)
    nest.ndim = source.ndim
    for axis in range(source.ndim):
        nest.shape[axis] = source.shape[axis]
        nest.strides[axis] = source.strides[axis]
        nest.is_reduced[axis] = axes >> min(axis, 63) & 1
        if nest.is_reduced[axis]:
            reduced *= source.shape[axis]
        else:
            kept *= source.shape[axis]
    if is_complex(source.kind):
        nest.shape[nest.ndim] = 2
        nest.strides[nest.ndim] = size_of(nest.kind)
        nest.is_reduced[nest.ndim] = not is_complex(total)
        nest.ndim += 1
        kept *= 2
    job.reducer = reducer
    job.total = KIND_I64 if total == KIND_U64 and not picks(reducer) else part_kind(total)
    job.target = target
    job.divisor = reduced if is_mean else 1
    if reduced and kept:
        return reduce_nest(&nest, job, call)
    if kept:
        fill_for_empty(target, job.total, kept, is_mean)
    return OK
