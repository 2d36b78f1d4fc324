"""Checks the arguments of sum, concat and split, and hands them to the engine.

The arrays have any rank.
"""

from libc.string cimport memcmp, memset

from pyblasdnn._cython.views cimport align, copy_back
from pyblasdnn._engine.add cimport additions
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.move cimport moves
from pyblasdnn._runtime cimport operands
from pyblasdnn._runtime.operands cimport (
    Backend, Call, Kind, View, is_integral, item_count, new_call, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn.cython_api cimport (
    BAD_ARGUMENT, MAX_TENSOR_AXES, NO_MEMORY, OK, Operand, Status, Tensor,
)


cdef inline View view_of_tensor(const Tensor* x) noexcept nogil:
    return view_at(
        x.data, x.ndim, <Kind>x.item_type, size_of(<Kind>x.item_type), x.shape, x.strides
    )


cdef inline View view_of_operand(const Operand* x) noexcept nogil:
    return view_at(
        x.data, x.ndim, <Kind>x.item_type, size_of(<Kind>x.item_type), x.shape, x.strides
    )


cdef Tensor describe(
    const void* data, Kind kind, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    """A tensor, in C order if there are no strides.

    One that makes no sense has no axes, and every call refuses it.
    """
    cdef Tensor x
    cdef double size = size_of(kind)
    cdef int axis
    memset(&x, 0, sizeof(x))
    x.data = <char*>data
    x.item_type = kind
    if not 1 <= ndim <= MAX_TENSOR_AXES or shape == NULL:
        return x
    for axis in range(ndim - 1, -1, -1):
        x.shape[axis] = shape[axis]
        if strides:
            x.strides[axis] = strides[axis]
        else:
            x.strides[axis] = <Py_ssize_t>size
        size *= max(1, shape[axis])
        if shape[axis] < 0 or size > 2.0 ** 53:
            return x
    x.ndim = ndim
    return x


cdef inline bint is_valid(const View* x) noexcept nogil:
    return x.ndim > 0 and (x.data != NULL or item_count(x) == 0)


cdef Status add(
    Backend backend, const View* total, View* parts, Py_ssize_t count, const double* scales
) noexcept nogil:
    """total = scales[0] * parts[0] + ..., passing over the parts that are empty."""
    cdef Py_ssize_t kept = 0
    cdef Py_ssize_t i
    if (scales and is_integral(total.kind)) or may_overlap_itself(total):
        return BAD_ARGUMENT
    for i in range(count):
        if item_count(&parts[i]):
            if memcmp(parts[i].shape, total.shape, total.ndim * sizeof(Py_ssize_t)):
                return BAD_ARGUMENT
            kept += 1
    if kept == 0:
        return BAD_ARGUMENT if item_count(total) else OK

    cdef Call call = new_call(backend)
    cdef Call copies = new_call(backend)
    cdef View target = total[0]
    cdef double* kept_scales = <double*>temporary(&copies, kept * sizeof(double))
    cdef bint has_memory = kept_scales != NULL and align(&target, &copies)
    kept = 0
    for i in range(count):
        if has_memory and item_count(&parts[i]):
            parts[kept] = parts[i]
            kept_scales[kept] = scales[i] if scales else 1
            has_memory = align(&parts[kept], &copies)
            kept += 1
    cdef operands.Status status = operands.NO_MEMORY
    if has_memory:
        status = additions.add_arrays(
            &target, additions.Addends(parts, kept, kept_scales, NULL), &call
        )
    return <Status>release(&copies, copy_back(total, &target, status))


cdef bint tile_along(
    const View* whole, const View* parts, Py_ssize_t count, int axis
) noexcept nogil:
    """Whether the parts, side by side along this axis, have the shape of the whole."""
    cdef Py_ssize_t left = whole.shape[axis]
    cdef Py_ssize_t i
    cdef int other
    for i in range(count):
        for other in range(whole.ndim):
            if other != axis and parts[i].shape[other] != whole.shape[other]:
                return False
        if parts[i].shape[axis] > left:
            return False
        left -= parts[i].shape[axis]
    return left == 0


cdef Status run(
    Backend backend,
    Action action,
    const View* whole,
    View* parts,
    Py_ssize_t count,
    int axis,
    const double* scales,
) noexcept nogil:
    cdef Call call = new_call(backend)
    cdef Py_ssize_t i
    if not is_valid(whole) or not -whole.ndim <= axis < whole.ndim:
        return BAD_ARGUMENT
    for i in range(count):
        if not is_valid(&parts[i]) or parts[i].kind != whole.kind or parts[i].ndim != whole.ndim:
            return BAD_ARGUMENT
        if action == SPLIT and may_overlap_itself(&parts[i]):
            return BAD_ARGUMENT
    if action == SUM:
        return add(backend, whole, parts, count, scales)
    if axis < 0:
        axis += whole.ndim
    if not tile_along(whole, parts, count, axis):
        return BAD_ARGUMENT
    if action == SPLIT:
        return <Status>moves.split(whole, parts, count, axis, &call)
    if may_overlap_itself(whole):
        return BAD_ARGUMENT
    return <Status>moves.concat(whole, parts, count, axis, &call)


cdef Status on_tensors(
    Backend backend,
    Action action,
    Tensor whole,
    const Tensor* parts,
    Py_ssize_t count,
    int axis,
    const double* scales,
) noexcept nogil:
    """Sum, concat or split. `whole` is the result of the first two, and the source of the third."""
    cdef Call call = new_call(backend)
    cdef View whole_view = view_of_tensor(&whole)
    cdef Py_ssize_t i
    if not 1 <= count <= MOST_PARTS or parts == NULL:
        return BAD_ARGUMENT
    cdef View* views = <View*>temporary(&call, count * sizeof(View))
    if views == NULL:
        return NO_MEMORY
    for i in range(count):
        views[i] = view_of_tensor(&parts[i])
    return <Status>release(
        &call, <operands.Status>run(backend, action, &whole_view, views, count, axis, scales)
    )


cdef Status on_operands(
    Backend backend, Action action, Operand whole, const Operand* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil:
    """As `on_tensors`, for vectors and matrices, which know whether they may be written."""
    cdef Call call = new_call(backend)
    cdef View whole_view = view_of_operand(&whole)
    cdef Py_ssize_t i
    if not 1 <= count <= MOST_PARTS or parts == NULL:
        return BAD_ARGUMENT
    for i in range(count):
        if action == SPLIT and not parts[i].writeable:
            return BAD_ARGUMENT
    cdef View* views = <View*>temporary(&call, count * sizeof(View))
    if views == NULL:
        return NO_MEMORY
    for i in range(count):
        views[i] = view_of_operand(&parts[i])
    return <Status>release(
        &call, <operands.Status>run(backend, action, &whole_view, views, count, axis, scales)
    )
