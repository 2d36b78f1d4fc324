"""Sums over any set of axes, as a series of sums over one run of them."""

from libc.stdint cimport uint64_t

from pyblasdnn._engine.geometry cimport memory_order
from pyblasdnn._engine.move.copy cimport snapshot
from pyblasdnn._engine.reduce.one_axis cimport Reduction, reduce
from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_F32, KIND_F64, KIND_I64, KIND_U64, MAX_DIMS, NO_MEMORY, OK, Call, Kind, Status, View, is_complex,
    size_of,
)
from pyblasdnn._runtime.scratch cimport release, temporary


# The axes longer than 1, outermost first.
cdef struct Nest:
    int ndim
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[MAX_DIMS]
    bint summed[MAX_DIMS]


cdef inline void append(Nest* nest, Py_ssize_t length, Py_ssize_t stride, bint summed) noexcept nogil:
    nest.shape[nest.ndim] = length
    nest.strides[nest.ndim] = stride
    nest.summed[nest.ndim] = summed
    nest.ndim += length != 1


cdef bint as_one_axis(const Nest* nest, int first, int stop, Py_ssize_t* length, Py_ssize_t* stride) noexcept nogil:
    cdef int axis
    cdef bint even = True
    length[0] = 1
    stride[0] = nest.strides[stop - 1] if stop > first else 0
    for axis in range(stop - 1, first - 1, -1):
        even = even and nest.strides[axis] == length[0] * stride[0]
        length[0] *= nest.shape[axis]
    return even


cdef bint take_last_run(Nest* nest, Reduction* job) noexcept nogil:
    """Describe the sum over the innermost run of summed axes, and leave the nest of its result."""
    cdef int stop = nest.ndim, first, axis
    while stop and not nest.summed[stop - 1]:
        stop -= 1
    first = stop
    while first and nest.summed[first - 1]:
        first -= 1
    cdef bint even = (
        as_one_axis(nest, 0, first, &job.outer, &job.outer_stride)
        & as_one_axis(nest, first, stop, &job.length, &job.length_stride)
        & as_one_axis(nest, stop, nest.ndim, &job.inner, &job.inner_stride)
    )
    nest.ndim = first
    append(nest, job.inner, size_of(job.total), False)
    cdef Py_ssize_t stride = job.inner * size_of(job.total)
    for axis in range(first - 1, -1, -1):
        nest.strides[axis] = stride
        stride *= nest.shape[axis]
    return even or job.outer * job.length * job.inner == 0


cdef bint has_summed(const Nest* nest) noexcept nogil:
    cdef int axis
    for axis in range(nest.ndim):
        if nest.summed[axis]:
            return True
    return False


cdef Status sum_over_axes(
    char* target, Kind total, const View* source, uint64_t axes, bint mean, Call* call
) noexcept nogil:
    """The target is dense, in the source's memory order, and apart from it."""
    cdef int order[MAX_DIMS]
    cdef Nest nest
    cdef Reduction job
    cdef View dense = source[0]
    cdef double count = 1
    cdef int i
    cdef Status status = OK
    memory_order(source, order)
    nest.ndim = 0
    for i in range(source.ndim):
        append(&nest, source.shape[order[i]], source.strides[order[i]], axes >> order[i] & 1)
        count *= source.shape[i] if axes >> i & 1 else 1
    job.source = source.data
    job.kind = source.kind
    job.total = KIND_I64 if total == KIND_U64 else total
    if is_complex(total):
        job.kind = job.total = KIND_F32 if total == KIND_C64 else KIND_F64
        append(&nest, 2, size_of(job.kind), False)
    while status == OK:
        if not take_last_run(&nest, &job):
            status = snapshot(&dense, source, source.kind, call)
            return release(call, status or sum_over_axes(target, total, &dense, axes, mean, call))
        if not has_summed(&nest):
            job.target = target
            job.divisor = count if mean else 1
            return release(call, reduce(job, call))
        job.target = temporary(call, job.outer * job.inner * size_of(job.total))
        job.divisor = 1
        status = reduce(job, call) if job.target else NO_MEMORY
        job.source = job.target
        job.kind = job.total
    return release(call, status)
