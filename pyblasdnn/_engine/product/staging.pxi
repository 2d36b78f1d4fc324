# Products block by block: where a leaf cannot address an operand, lacks its dtype, or is not trusted with the
# scales or with so long a sum.


cdef enum:
    SIDE = 480  # a multiple of every register tile; a block of 8-byte items fits in a slot
    DEEPEST_COPY = 4096  # a few rows of this many items stay in cache
    TINY_MATRIX_ITEMS = 32


cdef Matrix staged(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Staging staging, Kind kind, char* buffer
) noexcept nogil:
    if staging == AS_IT_LIES:
        return x
    cdef Matrix copy = dense_matrix(buffer, cols, kind)
    if staging == BY_COLUMNS:
        copy = transposed(dense_matrix(buffer, rows, kind))
    copy_matrix(copy, x, rows, cols)
    if x.conjugate:
        simd.conjugate[<int>kind](buffer, rows * cols)
    return copy


cdef Status multiply_slice(
    const Block* block, const Route* route, Py_ssize_t p, Py_ssize_t depth, char* scratch
) noexcept nogil:
    """The part of the product from inner index p on, `depth` deep."""
    cdef Block part = block[0]
    part.k = depth
    part.a = staged(corner(block.a, 0, p), part.m, depth, route.a, route.compute, slot_of(scratch, STAGED_A))
    part.b = staged(corner(block.b, p, 0), depth, part.n, route.b, route.compute, slot_of(scratch, STAGED_B))
    return route.leaf(&part, &route.blocking)


cdef Status accumulate_in_leaf(Block block, const Route* route, Py_ssize_t deepest, char* scratch) noexcept nogil:
    """A narrow result is rounded once, after the whole inner dimension."""
    cdef Matrix c = block.c
    cdef Py_ssize_t p = 0, depth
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
            sums.kind, sums.data, NULL, sources, real, &imaginary[0] if is_complex_scale else NULL, count,
            block.m * block.n
        )
    copy_matrix(block.c, sums, block.m, block.n)


cdef Status accumulate_apart(Block block, const Route* route, Py_ssize_t deepest, char* scratch) noexcept nogil:
    """Each slice is multiplied unscaled, and the slices are added in `route.total`."""
    cdef Block part = block
    cdef Matrix sums = dense_matrix(slot_of(scratch, STAGED_SUMS), block.n, route.total)
    cdef Matrix spare = dense_matrix(slot_of(scratch, STAGED_A), block.n, route.total)
    cdef Py_ssize_t p = 0, depth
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
            add_runs(sums.kind, sums.data, sums.data, [<const char*>spare.data], NULL, NULL, 1, block.m * block.n)
        p += depth
    store_scaled(&block, sums, spare)
    return OK


cdef inline Matrix across_stack(Matrix x, Py_ssize_t row) noexcept nogil:
    """That row of each matrix."""
    return matrix_at(x.data + row * x.row_stride, x.stack_stride, x.col_stride, x.kind)


cdef void copy_stack(Matrix target, Matrix source, Py_ssize_t count, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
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
    Matrix x, Py_ssize_t count, Py_ssize_t rows, Py_ssize_t cols, Staging staging, Kind kind, char* buffer
) noexcept nogil:
    if staging == AS_IT_LIES or x.stack_stride == 0:
        return staged(x, rows, cols, staging, kind, buffer)
    if staging == BY_COLUMNS:
        return transposed(staged_stack(transposed(x), count, cols, rows, BY_ROWS, kind, buffer))
    cdef Matrix copy = dense_matrix(buffer, cols, kind)
    copy.stack_stride = rows * copy.row_stride
    copy_stack(copy, x, count, rows, cols)
    if x.conjugate:
        simd.conjugate[<int>kind](buffer, count * rows * cols)
    return copy


cdef Py_ssize_t matrices_in_a_group(const Block* block, const Route* route) noexcept nogil:
    if route.total or block.k > route.deepest or block.n > route.widest:
        return 1
    cdef Py_ssize_t items = (
        (route.a != AS_IT_LIES) * block.m * block.k + (route.b != AS_IT_LIES) * block.k * block.n
        + (route.c != AS_IT_LIES) * block.m * block.n
    )
    return min(block.count, tuned.staged_stack_bytes // (items * size_of(route.compute)))


cdef Status multiply_in_groups(const Block* block, const Route* route, Py_ssize_t most, char* scratch) noexcept nogil:
    """Small matrices share the cost of starting a copy and a kernel."""
    cdef Py_ssize_t first = 0, m = block.m, n = block.n, k = block.k
    cdef Status status = OK
    cdef Block group
    cdef Matrix c
    while first < block.count and status == OK:
        group = items_of(block, first, min(most, block.count - first))
        group.a = staged_stack(group.a, group.count, m, k, route.a, route.compute, slot_of(scratch, STAGED_A))
        group.b = staged_stack(group.b, group.count, k, n, route.b, route.compute, slot_of(scratch, STAGED_B))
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
    """Once for the whole block, so that every tile of it is sliced alike."""
    cdef Py_ssize_t side = SIDE if max(size_of(route.compute), size_of(route.total)) <= 8 else SIDE // 2
    if route.stages_itself:
        side = route.widest
    cdef Py_ssize_t rows = min(block.m, round_up(even_part(block.m, side), TILE_ROWS)), area = side * side
    cdef Py_ssize_t cols = min(
        route.widest, side if route.b or rows > tuned.staged_few_rows else area // rows // 64 * 64
    )
    cdef Py_ssize_t deepest = route.deepest
    if block.n <= route.col_unit and block.k < side and not route.b:
        # Thin blocks are tall, so that there are not too many. The narrow leaf's own copies are of a fixed size.
        rows = min(block.m, route.widest, area // max(block.n, block.k, 64))
    cols = min(block.n, cols, round_up(even_part(block.n, cols), 32))
    if route.a:
        deepest = min(deepest, area // rows, <Py_ssize_t>DEEPEST_COPY)
    if route.b:
        deepest = min(deepest, area // cols, <Py_ssize_t>DEEPEST_COPY)
    if route.b and block.m <= tuned.staged_few_rows:
        if route.b == BY_COLUMNS:
            deepest = max(1, min(block.k, route.deepest, tuned.staged_depth))
            cols = min(cols, tuned.staged_once_items // deepest)
        else:
            deepest = min(deepest, tuned.staged_once_items // cols)
    route.staged_rows, route.staged_cols, route.deepest = rows, cols, deepest


cdef Status multiply_staged(const Block* block, const Route* route) noexcept nogil:
    cdef Py_ssize_t rows = min(route.staged_rows, round_up(even_part(block.m, route.staged_rows), TILE_ROWS))
    cdef Py_ssize_t cols = min(route.staged_cols, round_up(even_part(block.n, route.staged_cols), 32))
    cdef Py_ssize_t deepest = route.deepest, index, i, j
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
