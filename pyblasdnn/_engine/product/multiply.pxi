# Where every product enters: overlap with the result, and the simplest equivalent form.
#
# Part of products.pyx. It uses:
# - from contraction.pxi: CACHED_BYTES
# - from library_routes.pxi: check_backend
# - from routes.pxi: choose, multiply_if_short
# - from schedule.pxi: run_route
# - from tuned.py: complex_dots_rows, depth_to_side, long_run_bytes, min_parallel_work,
#   min_split_complex_depth, piece_bytes, small_result, small_side, swept_rows

from libc.string cimport memcpy

from pyblasdnn._backends.native.add cimport MAX_ADDENDS
from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._engine.add.additions cimport Addends, add_arrays
from pyblasdnn._engine.geometry cimport Axes, append_merged, memory_order, overlaps, stride_of
from pyblasdnn._engine.move.moves cimport copy_natively, snapshot, stand_in
from pyblasdnn._engine.product.route cimport (
    LEFT, RESULT, RIGHT, Product, Route, Whole, cols_contiguous, describe, flip, item_work,
    matrix_count, rows_contiguous,
)
from pyblasdnn._engine.scales cimport rounded_for
from pyblasdnn._runtime.operands cimport (
    BLAS, MAX_DIMS, NATIVE, NO_MEMORY, OK, ONEDNN, UNSUPPORTED, Block, Call, Kind, Matrix, Scalar,
    Status, View, corner, dense_matrix, equals, is_byte, is_complex, is_float_or_double,
    is_floating, new_call, part_kind, size_of, transposed, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._system.floats cimport take_flags


cdef enum:
    SHARED_DOTS = 48  # enough for a few threads
    SHARING_MATRICES = 8
    LONG_VECTOR = 512  # a shorter one is staged whole anyway


cdef bint fold_into_rows(Product* product, int axis) noexcept nogil:
    """Make a batch axis part of m, if it shares b and its rows are evenly spaced."""
    cdef Block* block = &product.block
    cdef Py_ssize_t a_step = product.strides[<int>LEFT][axis]
    cdef Py_ssize_t c_step = product.strides[<int>RESULT][axis]
    if product.strides[<int>RIGHT][axis]:
        return False
    if block.m == 1:
        block.a.row_stride = a_step
        block.c.row_stride = c_step
    elif a_step != block.m * block.a.row_stride or c_step != block.m * block.c.row_stride:
        return False
    block.m *= product.shape[axis]
    return True


cdef bint fold(Product* product, int axis) noexcept nogil:
    """Make a batch axis part of m or of n. False if it can be neither."""
    if product.shape[axis] == 1 or fold_into_rows(product, axis):
        return True
    flip(product)
    cdef bint folded = fold_into_rows(product, axis)
    flip(product)
    return folded


cdef void simplify(Product* product) noexcept nogil:
    """Fold and merge batch axes, and make the result's innermost the block's own."""
    cdef Block* block = &product.block
    cdef Py_ssize_t strides[3][MAX_DIMS]
    cdef View views[3]
    cdef int order[MAX_DIMS]
    cdef Axes axes
    cdef int axis, role
    block.a.stack_stride = block.b.stack_stride = block.c.stack_stride = 0
    if product.ndim == 0:
        return
    for axis in range(product.ndim - 1, -1, -1):
        if fold(product, axis):
            product.shape[axis] = 1
    for role in range(3):
        memcpy(strides[role], product.strides[role], product.ndim * sizeof(Py_ssize_t))
        views[role] = view_at(NULL, product.ndim, block.c.kind, 0, product.shape, strides[role])
    memory_order(&views[<int>RESULT], order)
    axes.ndim = 0
    append_merged(&axes, order, product.ndim, &views[0], &views[1], 2)
    for axis in range(axes.ndim):
        product.shape[axis] = axes.shape[axis]
        for role in range(3):
            product.strides[role][axis] = stride_of(&views[role], &axes, axis)
    product.ndim = max(0, axes.ndim - 1)
    if axes.ndim:
        block.count = product.shape[product.ndim]
        block.a.stack_stride = product.strides[<int>LEFT][product.ndim]
        block.b.stack_stride = product.strides[<int>RIGHT][product.ndim]
        block.c.stack_stride = product.strides[<int>RESULT][product.ndim]


cdef void split_complex(Product* product) noexcept nogil:
    """Restate a real factor times a complex one as a real product, which is half the work."""
    cdef Block* block = &product.block
    cdef Kind part = part_kind(block.c.kind)
    cdef bint has_real_scales = block.alpha.imag == 0 and block.beta.imag == 0
    if is_complex(block.a.kind) == is_complex(block.b.kind) or not has_real_scales:
        return
    if is_complex(block.a.kind):
        flip(product)
    if block.b.conjugate or block.b.kind != block.c.kind:
        return
    if rows_contiguous(block.b, block.n) and rows_contiguous(block.c, block.n):
        block.n *= 2
        block.b.col_stride = block.c.col_stride = size_of(part)
    elif (
        block.k >= min_split_complex_depth.value and min(block.m, block.n) > complex_dots_rows.value
    ):
        product.shape[product.ndim] = 2
        product.strides[<int>LEFT][product.ndim] = 0
        product.strides[<int>RIGHT][product.ndim] = size_of(part)
        product.strides[<int>RESULT][product.ndim] = size_of(part)
        product.ndim += 1
    else:
        return
    block.b.kind = block.c.kind = part


cdef Status route_and_run(Product* product, Call* call) noexcept nogil:
    """Choose a route and run it."""
    cdef Route route
    cdef Status status
    cdef int attempt
    if product.block.m == 0 or product.block.n == 0 or matrix_count(product) == 0:
        return check_backend(product.block.c.kind, call)
    # oneDNN may refuse its primitive, or offer only reference code.
    for attempt in range(2):
        status = choose(&route, product, attempt == 0, call)
        if status == OK:
            status = run_route(product, &route)
        if status != UNSUPPORTED:
            break
    return status


cdef inline bint has_short_runs(
    Py_ssize_t rows, Py_ssize_t k, Py_ssize_t cols, Matrix b
) noexcept nogil:
    """Whether few rows times plain weights would be read in short runs, if shared by columns."""
    return (
        rows <= swept_rows.value
        and rows < cols
        and rows * cols <= k
        and b.col_stride == size_of(b.kind)
        and cols * b.col_stride < 2 * long_run_bytes.value
    )


cdef inline bint has_whole_dots(const Block* block) noexcept nogil:
    """Whether it is a matrix times a vector, of which each thread can take whole dot products."""
    return (
        min(block.m, block.n) == 1 and max(block.m, block.n) >= SHARED_DOTS
        and rows_contiguous(block.a, block.k) and cols_contiguous(block.b, block.k)
    )


cdef int depth_shares(Product* product) noexcept nogil:
    """Into how many parts to cut k, where the result is not worth cutting.

    The product may be flipped. The thread count has no say, so that it changes no bits.
    """
    cdef const Block* block = &product.block
    if block.k < depth_to_side.value * MAX_ADDENDS or equals(block.alpha, 0):
        return 1
    if matrix_count(product) != 1 or block.m * block.n == 0:
        return 1
    cdef bint is_wide = size_of(block.c.kind) >= 4 and not is_byte(block.a.kind)
    if not (is_wide or is_float_or_double(block.c.kind)):
        return 1  # its partial results would be rounded

    # Adding the parts is a second job, which doubles the work that repays threads.
    cdef double worth = item_work(block) / 2 / max(1, min_parallel_work.value)
    cdef Py_ssize_t shares = 12
    if worth < 1:
        return 1
    if worth < 4:
        shares = 2
    elif worth < 16:
        shares = 4
    cdef Py_ssize_t result_bytes = block.m * block.n * size_of(block.c.kind)
    shares = min(shares, max(1, piece_bytes.value // result_bytes))
    if shares == 1 or has_short_runs(block.m, block.k, block.n, block.b):
        return shares
    if has_short_runs(block.n, block.k, block.m, transposed(block.a)):
        flip(product)
        return shares
    cdef bint is_small = block.m * block.n <= small_result.value
    cdef bint is_thin = block.k >= depth_to_side.value * max(block.m, block.n)
    if is_small and is_thin and not has_whole_dots(block):
        return shares
    return 1


cdef Status share_depth(Product* product, int shares, Call* call) noexcept nogil:
    """Multiply equal slices of k as a stack, and add their results to that of the remainder."""
    cdef Block whole = product.block
    cdef Block* block = &product.block
    cdef Py_ssize_t depth = whole.k // shares
    cdef Py_ssize_t size = size_of(whole.c.kind)
    cdef Py_ssize_t i
    cdef Py_ssize_t[2] shape = [whole.m, whole.n]
    cdef Py_ssize_t[2] strides = [whole.c.row_stride, whole.c.col_stride]
    cdef Py_ssize_t[2] dense = [whole.n * size, size]
    cdef View views[MAX_ADDENDS]
    cdef View target = view_at(whole.c.data, 2, whole.c.kind, size, shape, strides)
    cdef Call remainder = new_call(call.requested)
    cdef Call addition = new_call(NATIVE)
    remainder.is_for_numpy = call.is_for_numpy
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
    if adds_remainder and status == OK:
        status = route_and_run(product, &remainder)
    if status != OK:
        return status

    views[shares] = target
    for i in range(shares):
        views[i] = view_at(partials + i * whole.m * dense[0], 2, whole.c.kind, size, shape, dense)
    return add_arrays(&target, Addends(&views[0], shares + adds_remainder, NULL, NULL), &addition)


cdef Status lay_out_shared_factor(Product* product, Call* call) noexcept nogil:
    """Give a small b that every matrix shares contiguous rows once, and not once for each."""
    cdef Block* block = &product.block
    cdef bint is_shared = block.b.stack_stride == 0 and matrix_count(product) >= SHARING_MATRICES
    cdef int axis
    for axis in range(product.ndim):
        is_shared = is_shared and product.strides[<int>RIGHT][axis] == 0
    if (
        not is_shared
        or max(block.k, block.n) > small_side.value
        or rows_contiguous(block.b, block.n)
    ):
        return OK
    cdef Matrix dense = dense_matrix(
        temporary(call, block.k * block.n * size_of(block.b.kind)), block.n, block.b.kind
    )
    if dense.data == NULL:
        return NO_MEMORY
    if block.k and block.n:
        copy_matrix(dense, block.b, block.k, block.n)
    dense.conjugate = block.b.conjugate
    block.b = dense
    return OK


cdef Status lay_out_vector(Product* product, Call* call) noexcept nogil:
    """Make the strided vector of one large gemv contiguous once, and not once for each block."""
    cdef Block* block = &product.block
    if (
        min(block.m, block.n) != 1
        or max(block.m, block.n) < SHARED_DOTS
        or matrix_count(product) != 1
    ):
        return OK
    cdef Matrix vector = block.a if block.m == 1 else transposed(block.b)
    cdef Py_ssize_t size = block.k * size_of(vector.kind)
    if block.k < LONG_VECTOR or size > CACHED_BYTES or rows_contiguous(vector, block.k):
        return OK
    cdef Matrix dense = dense_matrix(temporary(call, size), block.k, vector.kind)
    if dense.data == NULL:
        return NO_MEMORY
    copy_matrix(dense, vector, 1, block.k)
    dense.conjugate = vector.conjugate
    if block.m == 1:
        block.a = dense
    else:
        block.b = transposed(dense)
    return OK


cdef Status multiply_apart(Product* product, Call* call) noexcept nogil:
    """Multiply a product whose result overlaps neither factor."""
    if is_complex(product.block.c.kind) and call.requested != BLAS and call.requested != ONEDNN:
        split_complex(product)
    simplify(product)
    if lay_out_shared_factor(product, call) != OK:
        return NO_MEMORY
    if call.requested != BLAS and call.requested != ONEDNN and lay_out_vector(product, call) != OK:
        return NO_MEMORY
    cdef int shares = depth_shares(product)
    if shares > 1:
        return share_depth(product, shares, call)
    return route_and_run(product, call)


cdef Status multiply(Product* product, Call* call) noexcept nogil:
    """Compute c = alpha * a @ b + beta * c. If c overlaps a factor, it goes by way of a copy."""
    cdef Whole a, b, c
    cdef Block* block = &product.block
    cdef Status status
    cdef int ndim = product.ndim
    cdef int axis
    block.alpha = rounded_for(block.alpha, block.c.kind)
    block.beta = rounded_for(block.beta, block.c.kind)
    if multiply_if_short(product, call):
        return OK
    describe(&a, product, LEFT)
    describe(&b, product, RIGHT)
    describe(&c, product, RESULT)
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
        product.strides[<int>RESULT][axis] = result.strides[axis]
    if status == OK:
        status = multiply_apart(product, call)
    if status == OK:
        copy_natively(&c.view, &result)
    return release(call, status)


cdef Status multiply_as_numpy(Product* product, Call* call, int* flags) noexcept nogil:
    """Multiply with our own kernels alone, and report the floating-point flags that it raised."""
    cdef bint has_flags = is_floating(product.block.c.kind)
    call.is_for_numpy = True
    take_flags()
    cdef Status status = multiply(product, call)
    flags[0] = take_flags()
    if not has_flags:
        flags[0] = 0
    return status
