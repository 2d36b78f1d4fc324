"""The argument checks behind cython_api, written once for all its fused types."""

from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.move cimport join
from pyblasdnn._engine.product cimport multiply as product
from pyblasdnn._engine.product.route cimport Product, last_axes
from pyblasdnn._engine.sum cimport weighted
from pyblasdnn._runtime.operands cimport (
    AUTO, BAD_ARGUMENT, NO_MEMORY, OK, Call, Scalar, Status, View, is_complex, is_integral, item_count, new_call,
    size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport temporary


cdef bint is_aligned(const View* view) noexcept nogil:
    cdef size_t bits = <size_t>view.data
    cdef int axis
    for axis in range(view.ndim):
        bits |= view.strides[axis] if view.shape[axis] > 1 else 0
    return item_count(view) == 0 or bits % (view.itemsize >> is_complex(view.kind)) == 0


cdef Stack stack_of(const View* view, int transposition) noexcept nogil:
    """A vector is one column, and a matrix a stack of one."""
    cdef Stack x
    x.matrix = last_axes(view, transposition)
    x.valid = is_aligned(view)
    x.count = 1
    x.rows = view.shape[0]
    x.cols = 1
    if view.ndim > 1:
        x.rows = view.shape[view.ndim - 2]
        x.cols = view.shape[view.ndim - 1]
    if view.ndim == 3:
        x.count = view.shape[0]
        x.matrix.stack_stride = view.strides[0] if view.shape[0] > 1 else 0
    if transposition:
        x.rows, x.cols = x.cols, x.rows
    x.valid &= 0 <= transposition <= 2 and min(x.count, x.rows, x.cols) >= 0
    x.valid &= view.data != NULL or item_count(view) == 0
    return x


cdef bint is_target(Stack x) noexcept nogil:
    cdef Py_ssize_t[3] shape = [x.count, x.rows, x.cols]
    cdef Py_ssize_t[3] strides = [x.matrix.stack_stride, x.matrix.row_stride, x.matrix.col_stride]
    cdef View view = view_at(x.matrix.data, 3, x.matrix.kind, size_of(x.matrix.kind), shape, strides)
    return x.valid and not may_overlap_itself(&view)


cdef Status multiply(Scalar alpha, Stack a, Stack b, Scalar beta, Stack c) noexcept nogil:
    cdef Product job
    cdef Call call = new_call(AUTO)
    if not (
        a.valid and b.valid and is_target(c) and a.count in (1, c.count) and b.count in (1, c.count)
        and a.rows == c.rows and a.cols == b.rows and b.cols == c.cols
    ):
        return BAD_ARGUMENT
    job.block.m = c.rows
    job.block.n = c.cols
    job.block.k = a.cols
    job.block.count = 1
    job.block.a = a.matrix
    job.block.b = b.matrix
    job.block.c = c.matrix
    job.block.alpha = alpha
    job.block.beta = beta
    job.ndim = 1
    job.shape[0] = c.count
    job.strides[0][0] = a.matrix.stack_stride
    job.strides[1][0] = b.matrix.stack_stride
    job.strides[2][0] = c.matrix.stack_stride
    return product.multiply(&job, &call)


cdef inline View column(Stack* x) noexcept nogil:
    return view_at(x.matrix.data, 1, x.matrix.kind, size_of(x.matrix.kind), &x.rows, &x.matrix.row_stride)


cdef Status axpy(Scalar alpha, Stack x, Stack y) noexcept nogil:
    cdef View source = column(&x), target = column(&y)
    cdef Call call = new_call(AUTO)
    if not (x.valid and is_target(y) and x.rows == y.rows):
        return BAD_ARGUMENT
    return weighted.axpy(alpha, &source, &target, &call)


cdef Status add(const View* total, View* parts, Py_ssize_t count, const double* scales) noexcept nogil:
    cdef Call call = new_call(AUTO)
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
    return weighted.add_arrays(total, weighted.Addends(parts, kept, kept_scales, NULL), &call)


cdef Status gather(
    Gathering gathering, const View* whole, View* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil:
    cdef Call call = new_call(AUTO)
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
        return add(whole, parts, count, scales)
    if length != whole.shape[axis]:
        return BAD_ARGUMENT
    if gathering == CONCAT:
        return join.concat(whole, parts, count, axis, &call)
    return join.split(whole, parts, count, axis, &call)
