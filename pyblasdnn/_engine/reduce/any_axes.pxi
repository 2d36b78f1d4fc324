# Reductions over any set of axes, in whatever order is fastest: as a series along one each.
#
# Part of reductions.pyx. It uses:
# - from one_axis.pxi: reduce_one_axis
# - from reductions.pxd: Reduction
# - from tuned.py: piece_bytes

from libc.math cimport NAN
from libc.stdint cimport uint64_t

from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._backends.native.reduce cimport Reducer, picks
from pyblasdnn._engine.geometry cimport (
    Axes, append_merged, memory_order, stride_of, threads_for_bytes,
)
from pyblasdnn._engine.lines cimport Group, Lines, add_axis, clear, for_each_group
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, KIND_I64, KIND_U64, MAX_DIMS, NO_MEMORY, OK, Call, Kind, Status, View,
    dense_matrix, is_complex, matrix_at, new_call, part_kind, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary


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
    """Sort the axes into memory order, and merge the neighbours that are both reduced or both kept.
    """
    cdef Nest found = nest[0]
    cdef View view = view_at(NULL, found.ndim, found.kind, 0, found.shape, found.strides)
    cdef int order[MAX_DIMS]
    cdef Axes axes
    cdef int first = 0
    cdef int count = 0
    cdef int i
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
    """Choose the next axis to reduce, or -1 if none is left.
    It is the longest, which leaves the least for the next step, unless a later one is long enough.
    """
    cdef int best = -1
    cdef int axis
    for axis in range(nest.ndim):
        if (
            nest.is_reduced[axis]
            and (best < 0 or nest.shape[axis] >= min(nest.shape[best], <Py_ssize_t>LONG_RUN))
        ):
            best = axis
    return best


cdef int first_inner_axis(const Nest* nest, int along) noexcept nogil:
    """The axis from which on all are one evenly spaced run inside `along`.
    A later step may reduce some of them.
    """
    cdef int axis = max(nest.ndim - 1, along + 1)
    while along + 1 < axis and nest.strides[axis - 1] == nest.shape[axis] * nest.strides[axis]:
        axis -= 1
    return axis


cdef Status reduce_one(void* job, const Group* group) noexcept nogil:
    """Run one reduction of a series. Only the first notes its kernel in the caller's record."""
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
    cdef int inner = first_inner_axis(nest, along)
    cdef int outer = -1
    cdef int axis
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
    cdef int threads = 1
    if lines.count > 1:
        threads = threads_for_bytes(<double>stride * job.length)
    if lines.count < 2 * threads:
        threads = 1  # each reduction is shared out instead
    return for_each_group(&lines, 1, reduce_one, &series, threads)


cdef Status reduce_halves(Nest* nest, Reduction job, Py_ssize_t kept, Call* call) noexcept nogil:
    """Reduce in two halves, so that partial results take bounded memory.
    It cuts the outermost kept axis. With none it cuts the outermost, and then joins the two
    results.
    """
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
    if kept > 1:
        half.target += size_of(job.total) * (kept // nest.shape[axis] * length)
    else:
        half.target += size_of(job.total)
    nest.shape[axis] -= length
    if status == OK:
        status = reduce_nest(nest, half, call)
    if status != OK or kept > 1:
        return status
    nest.data = <char*>both
    nest.kind = job.total
    nest.ndim = 1
    nest.shape[0] = 2
    nest.strides[0] = size_of(job.total)
    nest.is_reduced[0] = True
    return reduce_nest(nest, job, call)


cdef Status reduce_nest(Nest* nest, Reduction job, Call* call) noexcept nogil:
    """Reduce one axis into partial results, and then those in the same way."""
    merge(nest)
    cdef int along = axis_to_reduce(nest)
    cdef Py_ssize_t left = 1  # after this step
    cdef Py_ssize_t kept = 1  # after the last
    cdef int axis
    for axis in range(nest.ndim):
        if axis != along:
            left *= nest.shape[axis]
        if not nest.is_reduced[axis]:
            kept *= nest.shape[axis]
    if left == kept:
        return reduce_along(nest, along, job, call)
    if left * size_of(job.total) > piece_bytes.value:
        return reduce_halves(nest, job, kept, call)

    cdef Call partials = new_call(AUTO)
    cdef Reduction first = job
    first.target = temporary(&partials, left * size_of(job.total))
    first.divisor = 1
    if first.target == NULL:
        return NO_MEMORY
    cdef Status status = reduce_along(nest, along, first, call)
    if status == OK:
        status = reduce_nest(nest, job, call)
    return release(&partials, status)


cdef void fill_for_empty(char* target, Kind total, Py_ssize_t count, bint is_mean) noexcept nogil:
    """Write the sum of no terms, which is 0, or their mean, which is NaN."""
    cdef double value = NAN if is_mean else 0
    copy_matrix(
        dense_matrix(target, count, total), matrix_at(<char*>&value, 0, 0, KIND_F64), 1, count
    )


cdef Status reduce_axes(
    char* target,
    Kind total,
    const View* source,
    uint64_t axes,
    Reducer reducer,
    bint is_mean,
    Call* call,
) noexcept nogil:
    """Reduce the axes whose bits are set.
    The target is dense, in the source's memory order, and apart from it. UNSUPPORTED means that an
    extreme is in doubt, as reduce.h says.
    """
    cdef Nest nest
    cdef Reduction job
    cdef Py_ssize_t reduced = 1
    cdef Py_ssize_t kept = 1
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
        # The two parts are one more axis.
        nest.shape[nest.ndim] = 2
        nest.strides[nest.ndim] = size_of(nest.kind)
        nest.is_reduced[nest.ndim] = not is_complex(total)
        nest.ndim += 1
        kept *= 2
    job.reducer = reducer
    if total == KIND_U64 and not picks(reducer):
        job.total = KIND_I64
    else:
        job.total = part_kind(total)
    job.target = target
    job.divisor = reduced if is_mean else 1
    if reduced and kept:
        return reduce_nest(&nest, job, call)
    if kept:
        fill_for_empty(target, job.total, kept, is_mean)
    return OK
