"""The door to every product: overlap with the result, and the simplest equivalent form."""

from libc.math cimport isfinite, isnan

from pyblasdnn._backends.native.kernels cimport MAX_ADDENDS, copy_matrix
from pyblasdnn._engine.geometry cimport overlaps, threads_for
from pyblasdnn._engine.move.copy cimport copy_natively, snapshot, stand_in
from pyblasdnn._engine.product.chooser cimport check_backend, choose
from pyblasdnn._engine.product.route cimport Product, Route, flip, item_work, matrix_count
from pyblasdnn._engine.product.schedule cimport run_route
from pyblasdnn._engine.sum.weighted cimport Addends, add_arrays
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_F32, KIND_F64, MAX_DIMS, NATIVE, NO_MEMORY, OK, UNSUPPORTED, Block, Call, Matrix, Scalar, Status,
    View, corner, dense_matrix, equals, is_complex, is_float_or_double, new_call, size_of, transposed, view_at,
)
from pyblasdnn._runtime.posix cimport FE_INVALID, FE_OVERFLOW, take_flags
from pyblasdnn._runtime.scratch cimport release, temporary


cdef enum:
    SCANNED_ITEMS = 256

# One operand of a product, with its batch axes.
cdef struct Whole:
    View view
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[MAX_DIMS]


cdef inline void describe(Whole* whole, const Product* product, int operand) noexcept nogil:
    cdef const Block* block = &product.block
    cdef const Matrix* x = &block.a if operand == 0 else &block.b if operand == 1 else &block.c
    cdef int axis, ndim = product.ndim
    for axis in range(ndim):
        whole.shape[axis] = product.shape[axis]
        whole.strides[axis] = product.strides[operand][axis]
    whole.shape[ndim] = block.k if operand == 1 else block.m
    whole.shape[ndim + 1] = block.k if operand == 0 else block.n
    whole.strides[ndim] = x.row_stride
    whole.strides[ndim + 1] = x.col_stride
    whole.view = view_at(x.data, ndim + 2, x.kind, size_of(x.kind), whole.shape, whole.strides)


cdef bint fold_into_rows(Product* product, int axis) noexcept nogil:
    """A stack times one shared matrix is one taller product, if its rows are evenly spaced."""
    cdef Block* block = &product.block
    cdef Py_ssize_t a_step = product.strides[0][axis], c_step = product.strides[2][axis]
    if product.strides[1][axis]:
        return False
    if block.m == 1:
        block.a.row_stride = a_step
        block.c.row_stride = c_step
    elif a_step != block.m * block.a.row_stride or c_step != block.m * block.c.row_stride:
        return False
    block.m *= product.shape[axis]
    return True


cdef bint fold(Product* product, int axis) noexcept nogil:
    if product.shape[axis] == 1 or fold_into_rows(product, axis):
        return True
    flip(product)
    cdef bint folded = fold_into_rows(product, axis)
    flip(product)
    return folded


cdef void simplify(Product* product) noexcept nogil:
    """Fold and merge batch axes, and make the innermost the block's own."""
    cdef Block* block = &product.block
    cdef int axis, operand, kept = 0
    cdef bint merges
    block.count = 1
    block.a.stack_stride = block.b.stack_stride = block.c.stack_stride = 0
    for axis in range(product.ndim - 1, -1, -1):
        if fold(product, axis):
            product.shape[axis] = 1
    for axis in range(product.ndim):
        if product.shape[axis] == 1:
            continue
        merges = kept > 0
        for operand in range(3):
            merges = merges and (
                product.strides[operand][kept - 1] == product.strides[operand][axis] * product.shape[axis]
            )
        kept += not merges
        product.shape[kept - 1] = product.shape[axis] * (product.shape[kept - 1] if merges else 1)
        for operand in range(3):
            product.strides[operand][kept - 1] = product.strides[operand][axis]
    product.ndim = max(0, kept - 1)
    if kept:
        block.count = product.shape[kept - 1]
        block.a.stack_stride = product.strides[0][kept - 1]
        block.b.stack_stride = product.strides[1][kept - 1]
        block.c.stack_stride = product.strides[2][kept - 1]


cdef Status route_and_run(Product* product, Call* call) noexcept nogil:
    cdef Route route
    if product.block.m == 0 or product.block.n == 0 or matrix_count(product) == 0:
        return check_backend(product.block.c.kind, call)
    cdef Status status = choose(&route, product, True, call) or run_route(product, &route)
    if status == UNSUPPORTED:  # oneDNN refused the primitive, or offered only reference code
        status = choose(&route, product, False, call) or run_route(product, &route)
    return status


cdef inline bint has_short_runs(Py_ssize_t rows, Py_ssize_t k, Py_ssize_t cols, Matrix b, int threads) noexcept nogil:
    """Few rows times plain weights, which sharing out by columns would leave to be read in short runs."""
    return (
        rows <= tuned.swept_rows and rows < cols and rows * cols <= k and b.col_stride == size_of(b.kind)
        and cols * b.col_stride < threads * tuned.long_run_bytes
    )


cdef int depth_shares(Product* product) noexcept nogil:
    """Into how many parts to cut k, where the result is not worth cutting. The product may be flipped."""
    cdef const Block* block = &product.block
    if (
        block.k < tuned.depth_to_side * MAX_ADDENDS or matrix_count(product) != 1 or block.m * block.n == 0
        or equals(block.alpha, 0) or not (is_float_or_double(block.c.kind) or is_complex(block.c.kind))
    ):
        return 1
    cdef int threads = min(threads_for(item_work(block), tuned.min_parallel_work), MAX_ADDENDS - 1)
    if threads == 1 or has_short_runs(block.m, block.k, block.n, block.b, threads):
        return threads
    if has_short_runs(block.n, block.k, block.m, transposed(block.a), threads):
        flip(product)
        return threads
    if block.k >= tuned.depth_to_side * max(block.m, block.n) and block.m * block.n <= tuned.small_result:
        return threads
    return 1


cdef Status share_depth(Product* product, int shares, Call* call) noexcept nogil:
    """Multiply equal slices of k as a stack, and add their results to that of the remainder."""
    cdef Block whole = product.block
    cdef Block* block = &product.block
    cdef Py_ssize_t depth = whole.k // shares, size = size_of(whole.c.kind), i
    cdef Py_ssize_t[2] shape = [whole.m, whole.n]
    cdef Py_ssize_t[2] strides = [whole.c.row_stride, whole.c.col_stride]
    cdef Py_ssize_t[2] dense = [whole.n * size, size]
    cdef View views[MAX_ADDENDS]
    cdef View target = view_at(whole.c.data, 2, whole.c.kind, size, shape, strides)
    cdef Call remainder = new_call(call.requested), addition = new_call(NATIVE)
    cdef char* partials = temporary(call, shares * whole.m * dense[0])
    if partials == NULL:
        return NO_MEMORY
    block.k = depth
    block.count = shares
    block.beta = Scalar(0, 0)
    block.c = dense_matrix(partials, whole.n, whole.c.kind)
    block.a.stack_stride = depth * whole.a.col_stride
    block.b.stack_stride = depth * whole.b.row_stride
    block.c.stack_stride = whole.m * dense[0]
    cdef Status status = route_and_run(product, call)
    block[0] = whole
    block.k = whole.k % shares
    block.a = corner(whole.a, 0, shares * depth)
    block.b = corner(whole.b, shares * depth, 0)
    cdef bint adds_remainder = block.k or not equals(block.beta, 0)
    if adds_remainder:
        if status == OK:
            status = route_and_run(product, &remainder)
    views[shares] = target
    for i in range(shares):
        views[i] = view_at(partials + i * whole.m * dense[0], 2, whole.c.kind, size, shape, dense)
    return status or add_arrays(&target, Addends(&views[0], shares + adds_remainder, NULL, NULL), &addition)


cdef Status multiply_apart(Product* product, Call* call) noexcept nogil:
    simplify(product)
    cdef int shares = depth_shares(product)
    return share_depth(product, shares, call) if shares > 1 else route_and_run(product, call)


cdef Status multiply(Product* product, Call* call) noexcept nogil:
    cdef Whole a, b, c
    cdef Block* block = &product.block
    cdef Status status
    cdef int axis, ndim = product.ndim
    describe(&a, product, 0)
    describe(&b, product, 1)
    describe(&c, product, 2)
    if not (overlaps(&c.view, &a.view) or overlaps(&c.view, &b.view)):
        return release(call, multiply_apart(product, call))

    cdef View result = c.view
    if equals(block.beta, 0):
        status = stand_in(&result, &c.view, result.kind, call)
    else:
        status = snapshot(&result, &c.view, result.kind, call)
    block.c.data = result.data
    block.c.row_stride = result.strides[ndim]
    block.c.col_stride = result.strides[ndim + 1]
    for axis in range(ndim):
        product.strides[2][axis] = result.strides[axis]
    if status == OK:
        status = multiply_apart(product, call)
    if status == OK:
        copy_natively(&c.view, &result)
    return release(call, status)


cdef int evident_flags(const View* c, int axis, char* data) noexcept nogil:
    """FE_OVERFLOW if the result holds an infinity or a NaN, and FE_INVALID too for a NaN."""
    cdef double values[SCANNED_ITEMS]
    cdef Py_ssize_t i, j, n, parts = 2 if is_complex(c.kind) else 1, done = 0
    cdef Matrix run = Matrix(data, c.strides[axis], c.itemsize // parts, 0, c.kind, False)
    cdef int flags = 0
    if axis < c.ndim - 1:
        for i in range(c.shape[axis]):
            flags |= evident_flags(c, axis + 1, data + i * c.strides[axis])
        return flags
    if parts == 2:
        run.kind = KIND_F32 if c.kind == KIND_C64 else KIND_F64
    while done < c.shape[axis]:
        n = min(SCANNED_ITEMS // parts, c.shape[axis] - done)
        copy_matrix(dense_matrix(<char*>values, parts, KIND_F64), corner(run, done, 0), n, parts)
        for j in range(n * parts):
            if not isfinite(values[j]):
                flags |= FE_OVERFLOW | (FE_INVALID if isnan(values[j]) else 0)
        done += n
    return flags


cdef Status multiply_as_numpy(Product* product, Call* call, int* flags) noexcept nogil:
    """Also report the floating-point flags, less any that a library's idle lanes raised."""
    cdef Whole c
    cdef int suspect = FE_INVALID | FE_OVERFLOW
    describe(&c, product, 2)
    take_flags()
    cdef Status status = multiply(product, call)
    flags[0] = take_flags()
    if flags[0] & suspect:
        flags[0] &= ~suspect | evident_flags(&c.view, 0, c.view.data)
        take_flags()
    return status
