"""The argument checks behind the Cython modules, written once for all their fused types."""

from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.move cimport moves
from pyblasdnn._engine.product cimport products
from pyblasdnn._engine.product.building cimport FITS, Factor, attach_result, factor_of, shape_product
from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._engine.add cimport additions
from pyblasdnn._engine.add.additions cimport axpy as planned_axpy
from pyblasdnn._runtime.operands cimport (
    BAD_ARGUMENT, NO_MEMORY, OK, Call, Scalar, Status, View, is_integral, item_count, new_call, part_kind,
    size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport temporary


cdef bint is_aligned(const View* view) noexcept nogil:
    cdef size_t bits = <size_t>view.data
    cdef int axis
    for axis in range(view.ndim):
        bits |= view.strides[axis] if view.shape[axis] > 1 else 0
    return item_count(view) == 0 or bits % size_of(part_kind(view.kind)) == 0


cdef Stack stack_of(const View* view, int transposition) noexcept nogil:
    """A vector is one column, and a matrix a stack of one."""
    cdef Stack x
    cdef int axis, own
    x.data = view.data
    x.kind = view.kind
    x.transposition = transposition
    x.valid = is_aligned(view) and 0 <= transposition <= 2 and (view.data != NULL or item_count(view) == 0)
    for axis in range(3):
        own = axis if view.ndim == 3 else axis - 1
        x.shape[axis] = view.shape[own] if 0 <= own < view.ndim else 1
        x.strides[axis] = view.strides[own] if 0 <= own < view.ndim else view.itemsize
        x.valid = x.valid and x.shape[axis] >= 0
    return x


cdef inline View view_of_stack(Stack* x) noexcept nogil:
    return view_at(x.data, 3, x.kind, size_of(x.kind), x.shape, x.strides)


cdef Status multiply(Backend backend, Scalar alpha, Stack a, Stack b, Scalar beta, Stack c) noexcept nogil:
    cdef Product job
    cdef Call call = new_call(backend)
    cdef View result = view_of_stack(&c)
    if not (a.valid and b.valid and c.valid) or may_overlap_itself(&result):
        return BAD_ARGUMENT
    cdef Factor left = factor_of(view_of_stack(&a), a.transposition)
    cdef Factor right = factor_of(view_of_stack(&b), b.transposition)
    if shape_product(&job, left, right) != FITS:
        return BAD_ARGUMENT
    if job.shape[0] not in (1, c.shape[0]) or job.block.m != c.shape[1] or job.block.n != c.shape[2]:
        return BAD_ARGUMENT
    job.shape[0] = c.shape[0]
    job.block.alpha = alpha
    job.block.beta = beta
    attach_result(&job, result)
    return products.multiply(&job, &call)


cdef Status axpy(Backend backend, Scalar alpha, Stack x, Stack y) noexcept nogil:
    cdef View source = view_of_stack(&x), target = view_of_stack(&y)
    cdef Call call = new_call(backend)
    if not (x.valid and y.valid and x.shape[1] == y.shape[1]) or may_overlap_itself(&target):
        return BAD_ARGUMENT
    return planned_axpy(alpha, &source, &target, &call)


cdef Status add(Backend backend, const View* total, View* parts, Py_ssize_t count, const double* scales) noexcept nogil:
    cdef Call call = new_call(backend)
    cdef Py_ssize_t i, kept = 0
    if not is_aligned(total) or (scales and is_integral(total.kind)):
        return BAD_ARGUMENT
    for i in range(count):
        if parts[i].shape[0]:
            if parts[i].shape[0] != total.shape[0] or not is_aligned(&parts[i]):
                return BAD_ARGUMENT
            kept += 1
    if kept == 0:
        return BAD_ARGUMENT if total.shape[0] else OK
    cdef double* kept_scales = <double*>temporary(&call, kept * sizeof(double))
    if kept_scales == NULL:
        return NO_MEMORY
    kept = 0
    for i in range(count):
        if parts[i].shape[0]:
            parts[kept] = parts[i]
            kept_scales[kept] = scales[i] if scales else 1
            kept += 1
    return additions.add_arrays(total, additions.Addends(parts, kept, kept_scales, NULL), &call)


cdef Status gather(
    Backend backend, Gathering gathering, const View* whole, View* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil:
    cdef Call call = new_call(backend)
    cdef Py_ssize_t i, length = 0
    if not -whole.ndim <= axis < whole.ndim or (gathering != SPLIT and may_overlap_itself(whole)):
        return BAD_ARGUMENT
    axis += whole.ndim if axis < 0 else 0
    for i in range(count):
        if parts[i].kind != whole.kind or parts[i].ndim != whole.ndim:
            return BAD_ARGUMENT
        if gathering != SUM and parts[i].shape[1 - axis] != whole.shape[1 - axis]:
            return BAD_ARGUMENT
        if gathering == SPLIT and may_overlap_itself(&parts[i]):
            return BAD_ARGUMENT
        length += parts[i].shape[axis]
    if gathering == SUM:
        return add(backend, whole, parts, count, scales)
    if length != whole.shape[axis]:
        return BAD_ARGUMENT
    if gathering == CONCAT:
        return moves.concat(whole, parts, count, axis, &call)
    return moves.split(whole, parts, count, axis, &call)
