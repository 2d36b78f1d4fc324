# sum, concat and split.


cdef inline Operand operand(
    const item* data, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil:
    cdef Operand x
    cdef int axis
    x.shape[1] = x.strides[1] = 0
    x.data = <char*>data
    x.ndim = ndim
    x.item_type = kind_of(data)
    x.writeable = False
    for axis in range(ndim):
        x.shape[axis] = shape[axis]
        x.strides[axis] = strides[axis]
    return x


cdef inline View view(const Operand* x) noexcept nogil:
    return view_at(x.data, x.ndim, <Kind>x.item_type, operands.size_of(<Kind>x.item_type), x.shape, x.strides)


cdef Status with_views(
    nogil_calls.Gathering gathering, Operand whole, const Operand* parts, Py_ssize_t count, int axis,
    const double* scales,
) noexcept nogil:
    cdef operands.Call call = operands.new_call(BACKEND)
    cdef View whole_view = view(&whole)
    cdef Py_ssize_t i
    if count < 1 or parts == NULL:
        return BAD_ARGUMENT
    for i in range(count):
        if gathering == nogil_calls.SPLIT and not parts[i].writeable:
            return BAD_ARGUMENT
    cdef View* views = <View*>temporary(&call, count * sizeof(View))
    if views == NULL:
        return NO_MEMORY
    for i in range(count):
        views[i] = view(&parts[i])
    return <Status>release(&call, nogil_calls.gather(BACKEND, gathering, &whole_view, views, count, axis, scales))


@cython.boundscheck(False)
cdef Status sum(
    const Operand* arrays, Py_ssize_t count, const double* scales, item[:] out
) noexcept nogil:
    return with_views(nogil_calls.SUM, operand(&out[0], 1, out.shape, out.strides), arrays, count, 0, scales)


cdef Status concat(const Operand* arrays, Py_ssize_t count, int axis, item[:, :] out) noexcept nogil:
    return with_views(nogil_calls.CONCAT, target(out), arrays, count, axis, NULL)


cdef Status split(const item[:, :] x, int axis, const Operand* parts, Py_ssize_t count) noexcept nogil:
    return with_views(nogil_calls.SPLIT, matrix(x), parts, count, axis, NULL)
