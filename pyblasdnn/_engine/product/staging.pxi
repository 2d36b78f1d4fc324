# Products block by block, through copies.
# They are for a leaf that cannot address an operand, lacks its dtype, or is not trusted with the
# scales or with so long a sum.
#
# Part of products.pyx. It uses:
# - from library_routes.pxi: staged_items
# - from tuned.py: staged_depth, staged_few_rows, staged_once_items, staged_stack_bytes

from libc.string cimport memset

from pyblasdnn._backends.native.kernels cimport add_runs, copy_matrix, simd
from pyblasdnn._backends.native.product cimport TILE_ROWS
from pyblasdnn._engine.product.route cimport (
    AS_IT_LIES, BY_COLUMNS, BY_ROWS, Route, Staging, rows_contiguous,
)
from pyblasdnn._runtime.operands cimport (
    NO_MEMORY, OK, Block, Kind, Matrix, Scalar, Status, corner, dense_matrix, equals, even_part,
    is_unscaled, items_of, matrix_at, round_up, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport (
    STAGED_A, STAGED_B, STAGED_C, STAGED_SUMS, slot_of, thread_scratch,
)


cdef enum:
    SIDE = 480  # a multiple of every register tile; a block of 8-byte items fits in a slot
    DEEPEST_COPY = 4096  # a few rows of this many items stay in cache
    TINY_MATRIX_ITEMS = 32


cdef Matrix staged(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Staging staging, Kind kind, char* buffer
) noexcept nogil:
    """Return a matrix as it lies, or a dense copy of this kind in the buffer."""
    if staging == AS_IT_LIES:
        return x
    cdef Matrix copy = dense_matrix(buffer, cols, kind)
    if staging == BY_COLUMNS:
        copy = transposed(dense_matrix(buffer, rows, kind))
    copy_matrix(copy, x, rows, cols)
    if x.conjugate:
        simd.add[<int>kind].conjugate(buffer, rows * cols)
    return copy


cdef Status multiply_slice(
    const Block* block, const Route* route, Py_ssize_t p, Py_ssize_t depth, char* scratch
) noexcept nogil:
    """Compute the part of the product from inner index p on, `depth` deep."""
    cdef Block part = block[0]
    part.k = depth
    part.a = staged(
        corner(block.a, 0, p), part.m, depth, route.a, route.compute, slot_of(scratch, STAGED_A)
    )
    part.b = staged(
        corner(block.b, p, 0), depth, part.n, route.b, route.compute, slot_of(scratch, STAGED_B)
    )
    return route.leaf(&part, &route.blocking)


cdef Status accumulate_in_leaf(
    Block block, const Route* route, Py_ssize_t deepest, char* scratch
) noexcept nogil:
    """Let the leaf add slice after slice. A narrow result is rounded once, at the end."""
    cdef Matrix c = block.c
    cdef Py_ssize_t p = 0
    cdef Py_ssize_t depth
    cdef Status status
    if route.c:
        block.c = dense_matrix(slot_of(scratch, STAGED_C), block.n, route.compute)
        if not equals(block.beta, 0):
            copy_matrix(block.c, c, block.m, block.n)
    while True:
        # Even parts, so that the last is never too shallow for a vector.
        depth = even_part(block.k - p, deepest)
        status = multiply_slice(&block, route, p, depth, scratch)
        p += depth
        if status != OK or p == block.k:
            break
        block.beta = Scalar(1, 0)
    if route.c and status == OK:
        copy_matrix(c, block.c, block.m, block.n)
    return status


cdef void store_scaled(const Block* block, Matrix sums, Matrix spare) noexcept nogil:
    """c = alpha * sums + beta * c, or with no inner dimension beta * c."""
    cdef const char* sources[2]
    cdef double real[2]
    cdef double imaginary[2]
    cdef int count = 0
    cdef bint is_complex_scale = block.alpha.imag != 0 or block.beta.imag != 0
    if block.k:
        sources[0] = sums.data
        real[0] = block.alpha.real
        imaginary[0] = block.alpha.imag
        count = 1
    if not equals(block.beta, 0):
        copy_matrix(spare, block.c, block.m, block.n)
        sources[count] = spare.data
        real[count] = block.beta.real
        imaginary[count] = block.beta.imag
        count += 1
    if count == 0:
        memset(sums.data, 0, block.m * sums.row_stride)
    elif not is_unscaled(block):
        add_runs(
            sums.kind,
            sums.data,
            NULL,
            sources,
            real,
            &imaginary[0] if is_complex_scale else NULL,
            count,
            block.m * block.n,
        )
    copy_matrix(block.c, sums, block.m, block.n)


cdef Status accumulate_apart(
    Block block, const Route* route, Py_ssize_t deepest, char* scratch
) noexcept nogil:
    """Multiply each slice unscaled, and add the slices in the kind `route.total`."""
    cdef Block part = block
    cdef Matrix sums = dense_matrix(slot_of(scratch, STAGED_SUMS), block.n, route.total)
    cdef Matrix spare = dense_matrix(slot_of(scratch, STAGED_A), block.n, route.total)
    cdef Py_ssize_t p = 0
    cdef Py_ssize_t depth
    cdef Status status
    cdef bint is_one_plain_slice = 0 < block.k <= deepest and is_unscaled(&block)
    if is_one_plain_slice and route.stages_itself and block.c.kind == route.compute:
        if rows_contiguous(block.c, block.n):
            return multiply_slice(&block, route, 0, block.k, scratch)
    part.c = dense_matrix(slot_of(scratch, STAGED_C), block.n, route.compute)
    part.alpha = Scalar(1, 0)
    part.beta = Scalar(0, 0)
    while p < block.k:
        depth = even_part(block.k - p, deepest)
        status = multiply_slice(&part, route, p, depth, scratch)
        if status != OK:
            return status
        if is_one_plain_slice:
            copy_matrix(block.c, part.c, block.m, block.n)
            return OK
        copy_matrix(spare if p else sums, part.c, block.m, block.n)
        if p:
            add_runs(
                sums.kind,
                sums.data,
                sums.data,
                [<const char*>spare.data],
                NULL,
                NULL,
                1,
                block.m * block.n,
            )
        p += depth
    store_scaled(&block, sums, spare)
    return OK


cdef inline Matrix across_stack(Matrix x, Py_ssize_t row) noexcept nogil:
    """That row of each matrix of a stack, as a matrix."""
    return matrix_at(x.data + row * x.row_stride, x.stack_stride, x.col_stride, x.kind)


cdef void copy_stack(
    Matrix target, Matrix source, Py_ssize_t count, Py_ssize_t rows, Py_ssize_t cols
) noexcept nogil:
    """Copy a stack matrix by matrix, or for many tiny ones row by row."""
    cdef Py_ssize_t _index, row
    if count > rows and rows * cols <= TINY_MATRIX_ITEMS:
        for row in range(rows):
            copy_matrix(across_stack(target, row), across_stack(source, row), count, cols)
        return
    for _index in range(count):
        copy_matrix(target, source, rows, cols)
        target.data += target.stack_stride
        source.data += source.stack_stride


cdef Matrix staged_stack(
    Matrix x,
    Py_ssize_t count,
    Py_ssize_t rows,
    Py_ssize_t cols,
    Staging staging,
    Kind kind,
    char* buffer,
) noexcept nogil:
    """As `staged`, for several matrices."""
    if staging == AS_IT_LIES or x.stack_stride == 0:
        return staged(x, rows, cols, staging, kind, buffer)
    if staging == BY_COLUMNS:
        return transposed(staged_stack(transposed(x), count, cols, rows, BY_ROWS, kind, buffer))
    cdef Matrix copy = dense_matrix(buffer, cols, kind)
    copy.stack_stride = rows * copy.row_stride
    copy_stack(copy, x, count, rows, cols)
    if x.conjugate:
        simd.add[<int>kind].conjugate(buffer, count * rows * cols)
    return copy


cdef Py_ssize_t matrices_in_a_group(const Block* block, const Route* route) noexcept nogil:
    """How many matrices of a stack can be staged together in L1."""
    if route.total or block.k > route.deepest or block.n > route.widest:
        return 1
    cdef Py_ssize_t items = staged_items(route, block)
    return min(block.count, staged_stack_bytes.value // (items * size_of(route.compute)))


cdef Status multiply_in_groups(
    const Block* block, const Route* route, Py_ssize_t most, char* scratch
) noexcept nogil:
    """Stage several small matrices at once, so that they share the cost of starting."""
    cdef Py_ssize_t first = 0
    cdef Py_ssize_t m = block.m
    cdef Py_ssize_t n = block.n
    cdef Py_ssize_t k = block.k
    cdef Status status = OK
    cdef Block group
    cdef Matrix c
    while first < block.count and status == OK:
        group = items_of(block, first, min(most, block.count - first))
        group.a = staged_stack(
            group.a, group.count, m, k, route.a, route.compute, slot_of(scratch, STAGED_A)
        )
        group.b = staged_stack(
            group.b, group.count, k, n, route.b, route.compute, slot_of(scratch, STAGED_B)
        )
        c = group.c
        if route.c:
            group.c = dense_matrix(slot_of(scratch, STAGED_C), n, route.compute)
            group.c.stack_stride = m * group.c.row_stride
            if not equals(block.beta, 0):
                copy_stack(group.c, c, group.count, m, n)
        status = route.leaf(&group, &route.blocking)
        if route.c and status == OK:
            copy_stack(c, group.c, group.count, m, n)
        first += group.count
    return status


cdef inline bint is_staged(const Route* route) noexcept nogil:
    return route.a or route.b or route.c or route.total


cdef void plan_staging(Route* route, const Block* block) noexcept nogil:
    """Size the staged blocks, once for the whole product, so that every tile is sliced alike."""
    cdef Py_ssize_t side = SIDE
    if route.stages_itself:
        side = route.widest
    elif max(size_of(route.compute), size_of(route.total)) > 8:
        side = SIDE // 2
    cdef Py_ssize_t area = side * side
    cdef Py_ssize_t rows = min(block.m, round_up(even_part(block.m, side), TILE_ROWS))
    cdef Py_ssize_t cols = side
    if not route.b and rows <= staged_few_rows.value:
        cols = area // rows // 64 * 64
    cols = min(cols, route.widest)
    if block.n <= route.col_unit and block.k < side and not route.b:
        # Thin blocks are tall, so that there are not too many. The narrow leaf's own copies are of
        # a fixed size.
        rows = min(block.m, route.widest, area // max(block.n, block.k, 64))
    cols = min(block.n, cols, round_up(even_part(block.n, cols), 32))

    cdef Py_ssize_t deepest = route.deepest
    if route.a:
        deepest = min(deepest, area // rows, <Py_ssize_t>DEEPEST_COPY)
    if route.b:
        deepest = min(deepest, area // cols, <Py_ssize_t>DEEPEST_COPY)
    if route.b and block.m <= staged_few_rows.value:
        # Each block of b is read just once, and should stay in L2 until then.
        if route.b == BY_COLUMNS:
            deepest = max(1, min(block.k, route.deepest, staged_depth.value))
            cols = min(cols, staged_once_items.value // deepest)
        else:
            deepest = min(deepest, staged_once_items.value // cols)
    route.staged_rows = rows
    route.staged_cols = cols
    route.deepest = deepest


cdef Status multiply_staged(const Block* block, const Route* route) noexcept nogil:
    """Compute a block on this thread, one staged part after another."""
    cdef Py_ssize_t rows = min(
        route.staged_rows, round_up(even_part(block.m, route.staged_rows), TILE_ROWS)
    )
    cdef Py_ssize_t cols = min(
        route.staged_cols, round_up(even_part(block.n, route.staged_cols), 32)
    )
    cdef Py_ssize_t deepest = route.deepest
    cdef Py_ssize_t index, i, j
    cdef char* scratch = thread_scratch()
    cdef Block item, part
    cdef Status status = OK
    if scratch == NULL:
        return NO_MEMORY
    cdef Py_ssize_t grouped = matrices_in_a_group(block, route)
    if grouped > 1:
        return multiply_in_groups(block, route, grouped, scratch)
    for index in range(block.count):
        item = part = items_of(block, index, 1)
        i = 0
        while i < item.m:
            j = 0
            while j < item.n and status == OK:
                part.m = min(rows, item.m - i)
                part.n = min(cols, item.n - j)
                part.a = corner(item.a, i, 0)
                part.b = corner(item.b, 0, j)
                part.c = corner(item.c, i, j)
                if route.total:
                    status = accumulate_apart(part, route, deepest, scratch)
                else:
                    status = accumulate_in_leaf(part, route, deepest, scratch)
                j += cols
            i += rows
    return status
