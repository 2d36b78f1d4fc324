"""Reductions over any set of axes with any strides, as a series of reductions along one. The source is not copied."""

from libc.math cimport NAN
from libc.stdint cimport uint64_t

from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._engine.geometry cimport Axes, append_merged, memory_order, stride_of, threads_for_bytes
from pyblasdnn._engine.reduce.one_axis cimport MEAN, Reducer, Reduction, picks, reduce_one_axis
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F64, KIND_I64, KIND_U64, MAX_DIMS, NO_MEMORY, OK, Call, Kind, Status, View, ceil_div, dense_matrix,
    is_complex, item_count, matrix_at, new_call, part_kind, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._runtime.team cimport run_tasks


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
    int ndim
    Py_ssize_t count, task_count
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t source_strides[MAX_DIMS]
    Py_ssize_t target_strides[MAX_DIMS]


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


cdef Status reduce_some(void* job, Py_ssize_t task) noexcept nogil:
    cdef const Series* series = <Series*>job
    cdef Call call = new_call(AUTO)
    cdef Reduction one
    cdef Py_ssize_t index, rest
    cdef Status status = OK
    cdef int axis
    for index in range(task * series.task_count, min((task + 1) * series.task_count, series.count)):
        one = series.first
        rest = index
        for axis in range(series.ndim - 1, -1, -1):
            one.source += rest % series.shape[axis] * series.source_strides[axis]
            one.target += rest % series.shape[axis] * series.target_strides[axis]
            rest //= series.shape[axis]
        if status == OK:
            status = reduce_one_axis(one, series.call if index == 0 else &call)
    return status


cdef Status reduce_along(Nest* nest, int along, Reduction job, Call* call) noexcept nogil:
    """Reduce one axis, or with -1 none, into `job.target`. The nest then describes that."""
    cdef Series series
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
    series.ndim = 0
    series.count = 1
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
            series.shape[series.ndim] = nest.shape[axis]
            series.source_strides[series.ndim] = nest.strides[axis]
            series.target_strides[series.ndim] = dense[axis]
            series.count *= nest.shape[axis]
            series.ndim += 1
        nest.strides[axis] = dense[axis]
    nest.data = job.target
    nest.kind = job.total
    if series.ndim == 0:
        return reduce_one_axis(job, call)
    cdef int threads = threads_for_bytes(<double>stride * job.length)
    if series.count < 2 * threads:
        threads = 1  # each reduction is shared out instead
    series.first = job
    series.call = call
    series.task_count = ceil_div(series.count, threads * tuned.tasks_per_thread)
    return run_tasks(reduce_some, &series, ceil_div(series.count, series.task_count), threads)


cdef void fill_for_empty(char* target, Kind total, Py_ssize_t count, bint is_mean) noexcept nogil:
    cdef double value = NAN if is_mean else 0
    copy_matrix(dense_matrix(target, count, total), matrix_at(<char*>&value, 0, 0, KIND_F64), 1, count)


cdef Status reduce_axes(
    char* target, Kind total, const View* source, uint64_t axes, Reducer reducer, Call* call
) noexcept nogil:
    """Reduce the axes whose bits are set. The target is dense, in the source's memory order, and apart from it.

    UNSUPPORTED means that a maximum or minimum met a NaN or -0.0.
    """
    cdef Nest nest
    cdef Reduction job
    cdef Py_ssize_t reduced = 1, left = item_count(source), kept = 1
    cdef Status status = OK
    cdef int axis, along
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
    if is_complex(total):
        nest.shape[nest.ndim] = 2
        nest.strides[nest.ndim] = size_of(nest.kind)
        nest.is_reduced[nest.ndim] = False
        nest.ndim += 1
        left *= 2
        kept *= 2
    job.reducer = reducer
    job.total = KIND_I64 if total == KIND_U64 and not picks(reducer) else part_kind(total)
    if left == 0:
        if kept:
            fill_for_empty(target, job.total, kept, reducer == MEAN)
        return OK
    while status == OK:
        merge(&nest)
        along = axis_to_reduce(&nest)
        if along >= 0:
            left //= nest.shape[along]
        if left == kept:
            job.target = target
            job.divisor = reduced if reducer == MEAN else 1
            return release(call, reduce_along(&nest, along, job, call))
        job.target = temporary(call, left * size_of(job.total))
        job.divisor = 1
        status = reduce_along(&nest, along, job, call) if job.target else NO_MEMORY
    return release(call, status)
