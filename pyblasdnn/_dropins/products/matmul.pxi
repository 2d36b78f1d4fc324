# Attempts at matmul and its relatives, and the inner loop that serves the calls of matmul that they decline.


cdef extern from "numpy/arrayobject.h":
    cnp.dtype PyArray_PromoteTypes(cnp.dtype, cnp.dtype)


cdef dict DECLINED_BY_NAME = {each.name.encode(): each for each in Declined}

cdef enum Manner:
    AS_UFUNC  # the batch axes of the result follow the operands' memory order
    AS_DOT  # the result is in C order

cdef enum:
    LEAST_BOOL_COLS = 16
    HALF_SLOWNESS = 4  # of NumPy's float16 loop, beside its integer ones


cdef inline bint has_blas(Kind kind) noexcept nogil:
    return is_float_or_double(part_kind(kind))


cdef bint numpy_is_as_fast(const Product* product, Kind result) noexcept nogil:
    """Whether NumPy passes it to BLAS as it lies, and BLAS has a kernel for just this shape."""
    cdef const Block* block = &product.block
    cdef double work = <double>block.m * block.n * block.k
    cdef bint is_middling_dot = (
        block.m == block.n == 1 and tuned.blas_dot_items <= block.k <= tuned.blas_dot_bytes // size_of(result)
        and (block.a.col_stride == block.b.row_stride == size_of(result) or result == KIND_F64)
    )
    cdef bint is_deep_gram = (
        work >= tuned.syrk_work and block.n >= (tuned.complex_syrk_side if is_complex(result) else tuned.syrk_side)
        and (is_complex(result) or 100 * block.k >= tuned.syrk_depth_percent * block.n)
        and is_symmetric(product)
        and not is_address_space_limited()  # OpenBLAS ends the process if it cannot map a buffer
    )
    cdef bint is_middling_complex = (
        is_complex(result) and work < tuned.blas_complex_work
        and min(block.m, block.n, block.k) >= tuned.blas_complex_side
    )
    return (
        (is_deep_gram or is_middling_dot or is_middling_complex) and matrix_count(product) == 1
        and block.a.kind == block.b.kind == result and has_blas(result)
        and can_address(block.a, block.m, block.k) and can_address(block.b, block.k, block.n)
    )


cdef inline bint is_small_in_floats(double work, Py_ssize_t matrices) noexcept nogil:
    """It then keeps NumPy's bits."""
    return work < tuned.min_dropin_work and matrices < tuned.min_dropin_matrices


cdef const char* reason_to_decline(const Product* product, Kind result) noexcept nogil:
    """The name of a `Declined`, or NULL."""
    cdef const Block* block = &product.block
    cdef double work = <double>block.m * block.n * block.k
    cdef Block whole
    if work == 0 or matrix_count(product) == 0:
        return "SHAPES"
    if is_floating(result) and is_small_in_floats(work * matrix_count(product), matrix_count(product)):
        return "TOO_SMALL"
    if size_of(result) == 1 or result == KIND_F16:
        if work * (HALF_SLOWNESS if result == KIND_F16 else 1) < tuned.min_dropin_narrow_work:
            return <const char*>"TOO_SMALL" if matrix_count(product) == 1 else <const char*>"NO_FASTER"
        if size_of(result) == 1 and min(block.m, block.n) == 2 and max(block.m, block.n) <= tuned.thin_byte_side:
            return "NO_FASTER"
    elif not is_floating(result) and work * matrix_count(product) < tuned.min_dropin_narrow_work:
        return "TOO_SMALL"
    if numpy_is_as_fast(product, result):
        return "NO_FASTER"
    if result == KIND_BOOL:
        # NumPy stops at the first true term, so a copy of b may cost more than its whole product.
        if block.n < LEAST_BOOL_COLS or (not rows_contiguous(block.b, block.n) and block.k > 4 * block.m):
            return "NO_FASTER"
        if block.k <= TINY_DEPTH and work * matrix_count(product) < tuned.min_dropin_work:
            return "TOO_SMALL"
    else:
        whole = block[0]
        whole.c.kind = result
        if is_left_untimed(&whole):
            return "NO_FASTER"
    return NULL


cdef object unfit_factors(a, b):
    reason = unfit_operand(a)
    if reason is None:
        reason = unfit_operand(b)
    if reason is None and (cnp.PyArray_NDIM(a) == 0 or cnp.PyArray_NDIM(b) == 0):
        return Declined.SHAPES
    return reason


cdef Kind common_kind(Kind a, Kind b) except *:
    """The kind of NumPy's result, or KIND_OTHER if we cannot convert to it."""
    if a == b:
        return a
    cdef Kind kind = kind_of_number(PyArray_PromoteTypes(dtype_of(a), dtype_of(b)).type_num)
    return kind if can_convert(a, accumulator(kind)) and can_convert(b, accumulator(kind)) else KIND_OTHER


cdef bint batch_is_c_ordered(const Product* product) noexcept:
    cdef Py_ssize_t outer, stride
    cdef int role, axis
    for role in range(2):
        outer = 0
        for axis in range(product.ndim):
            stride = magnitude(product.strides[role][axis])
            if 0 < outer < stride:
                return False
            outer = stride or outer
    return True


cdef ndarray allocate_in_batch_order(Product* product, int ndim, Py_ssize_t* shape, Kind kind):
    cdef int axes[MAX_DIMS]
    cdef int axis, role
    for axis in range(ndim):
        axes[axis] = axis
        if axis >= product.ndim:
            product.strides[<int>LEFT][axis] = product.strides[<int>RIGHT][axis] = 0
    cdef char* data = product.block.a.data
    batches = [
        array_over(view_at(data, ndim, KIND_BOOL, 1, shape, product.strides[role]), dtype_of(KIND_BOOL), True)
        for role in range(2)
    ]
    return allocate_as_iterator(batches, axes, dtype_of(kind))


cdef object multiply_factors(op, const char* warns_as, Factor a, Factor b, out, Manner manner):
    """`warns_as` is NULL where NumPy gives no floating-point warnings."""
    cdef Product product
    cdef Kind kind = common_kind(a.view.kind, b.view.kind)
    if kind == KIND_OTHER:
        return Declined.MIXED_DTYPES
    if batch_rank(&a) < 0 or batch_rank(&b) < 0 or shape_product(&product, a, b) != FITS:
        return Declined.SHAPES
    cdef const char* reason = reason_to_decline(&product, kind)
    if reason:
        return DECLINED_BY_NAME[reason]

    cdef Py_ssize_t shape[MAX_DIMS]
    cdef int flags, ndim = result_shape(&product, shape)
    cdef double started = start_time()
    cdef View result
    cdef ndarray target
    if out is None:
        try:
            if manner == AS_DOT or batch_is_c_ordered(&product):
                target = allocate(ndim, shape, NULL, dtype_of(kind))
            else:
                target = allocate_in_batch_order(&product, ndim, shape, kind)
        except (MemoryError, ValueError):
            return Declined.NO_MEMORY
    else:
        if ndim == 0 or not is_plain_target(out) or (manner == AS_DOT and not cnp.PyArray_IS_C_CONTIGUOUS(out)):
            return Declined.OUT
        target = out
        result = view_of(target)
        if result.kind != kind or not has_shape(&result, ndim, shape):
            return Declined.OUT
    attach_result(&product, view_of(target))

    cdef Call call = new_call(AUTO)
    state = release_gil_for_work(total_work(&product))
    cdef Status status = multiply_as_numpy(&product, &call, &flags)
    retake_gil(state)
    conclude(status, &call, op, target.descr, started)
    if flags and warns_as:
        give_errors(warns_as, flags)
    return target if ndim else scalar_of(target)


def matmul(a, b, /, out=None):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    return multiply_factors(
        "matmul", "matmul", factor_of(view_of(a), PLAIN), factor_of(view_of(b), PLAIN), out, AS_UFUNC
    )


def vecdot(a, b, /, out=None, *, axis=-1):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if type(axis) is not int or not -min(a.ndim, b.ndim) <= axis < min(a.ndim, b.ndim):
        return Declined.ARGUMENTS
    if axis != -1:
        a = np.moveaxis(a, axis, -1)
        b = np.moveaxis(b, axis, -1)
    return multiply_factors(
        "vecdot", "vecdot", Factor(view_of(a), True, CONJUGATED), Factor(view_of(b), True, PLAIN), out, AS_UFUNC
    )


def matvec(a, b, /, out=None):
    return unfit_factors(a, b) or multiply_factors(
        "matvec", "matvec", Factor(view_of(a), False, PLAIN), Factor(view_of(b), True, PLAIN), out, AS_UFUNC
    )


def vecmat(a, b, /, out=None):
    return unfit_factors(a, b) or multiply_factors(
        "vecmat", "vecmat", Factor(view_of(a), True, CONJUGATED), Factor(view_of(b), False, PLAIN), out, AS_UFUNC
    )


def vdot(a, b, /):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if not all([x.ndim == 1 or x.flags.c_contiguous for x in (a, b)]):
        return Declined.LAYOUT
    a = a.reshape(-1)
    b = b.reshape(-1)
    return multiply_factors(
        "vdot", NULL, Factor(view_of(a), True, CONJUGATED), Factor(view_of(b), True, PLAIN), None, AS_DOT
    )


cdef inline View loop_operand(
    const LoopCall* loop, int role, Py_ssize_t rows, Py_ssize_t cols, Whole* whole
) noexcept nogil:
    whole.shape[0] = loop.sizes[0]
    whole.shape[1] = rows
    whole.shape[2] = cols
    whole.strides[0] = loop.steps[role]
    whole.strides[1] = loop.steps[3 + 2 * role]
    whole.strides[2] = loop.steps[4 + 2 * role]
    return view_at(loop.data[role], 3, loop.kind, size_of(loop.kind), whole.shape, whole.strides)


cdef void serve_matmul(const LoopCall* loop) noexcept nogil:
    cdef double work = <double>loop.sizes[0] * loop.sizes[1] * loop.sizes[2] * loop.sizes[3]
    cdef bint is_small = (
        is_small_in_floats(work, loop.sizes[0]) if is_floating(loop.kind) else work < tuned.min_dropin_narrow_work
    )
    cdef bint is_dot = work == loop.sizes[2] and loop.steps[4] == loop.steps[5] == size_of(loop.kind)
    if not full_traces and (
        is_small or (loop.kind == KIND_BOOL and loop.sizes[3] < LEAST_BOOL_COLS)
        or (
            is_dot and has_blas(loop.kind)
            and tuned.blas_dot_items <= work <= tuned.blas_dot_bytes // size_of(loop.kind)
        )
    ):
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
        return
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef Product product
    cdef Whole a, b, c
    cdef Py_ssize_t m = loop.sizes[1], k = loop.sizes[2], n = loop.sizes[3]
    cdef int flags = 0, earlier
    cdef View result = loop_operand(loop, RESULT, m, n, &c)
    shape_product(
        &product, factor_of(loop_operand(loop, LEFT, m, k, &a), PLAIN),
        factor_of(loop_operand(loop, RIGHT, k, n, &b), PLAIN)
    )
    cdef const char* reason = reason_to_decline(&product, loop.kind)
    if reason == NULL and may_overlap_itself(&result):
        reason = "OUT"
    if reason == NULL:
        attach_result(&product, result)
        # NumPy reads the flags after its last call to us, so those of earlier calls must stay.
        earlier = take_flags()
        if multiply_as_numpy(&product, &call, &flags) != OK:
            reason = "NO_MEMORY"
        if flags | earlier:
            feraiseexcept(flags | earlier)
    if reason:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
    if open_traces:
        record_from_loop("matmul", loop.kind, &call, reason, started)


MATMUL_LOOP = loop_server(serve_matmul, 0)
