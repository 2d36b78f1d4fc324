"""Products of operands that a leaf cannot address or whose dtype it lacks, block by block."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.native.scalars cimport conjugate
from pyblasdnn._engine.product.route cimport AS_IT_LIES, BY_COLUMNS, Route, Staging
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_I8, KIND_I32, NO_MEMORY, OK, Block, Kind, Matrix, Scalar, Status, corner, dense_matrix, equals,
    even_part, is_byte, items_of, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport SLOT_BYTES, STAGED_A, STAGED_B, STAGED_C, STAGED_SUMS, slot_of, thread_scratch


cdef enum:
    SIDE = 480  # a multiple of every register tile; a block of 8-byte items fits in a slot
    EXACT_DEPTH = 256  # 255 * 255 * this is below 2^24, so float32 sums bytes exactly
    UNLIMITED = 1 << 30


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
        conjugate(kind, buffer, rows * cols)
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


cdef Status floating_block(Block block, const Route* route, Py_ssize_t deepest, char* scratch) noexcept nogil:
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


cdef Status integer_block(Block block, const Route* route, Py_ssize_t deepest, char* scratch) noexcept nogil:
    """Slices shallow enough to be exact in float32, added as wrapping int32."""
    cdef Matrix c = block.c, sums = dense_matrix(slot_of(scratch, STAGED_SUMS), block.n, KIND_I32)
    cdef double[2] scales = [block.beta.real, block.alpha.real]
    cdef char* whole = slot_of(scratch, STAGED_C) + SLOT_BYTES // 2
    cdef Py_ssize_t p = 0, depth, n = block.m * block.n
    cdef Status status = OK
    if scales[0]:
        copy_matrix(sums, c, block.m, block.n)
        simd.add[<int>KIND_I32](sums.data, NULL, [<const char*>sums.data], scales, 1, n)
    else:
        memset(sums.data, 0, n * sizeof(uint32_t))
    block.c = dense_matrix(slot_of(scratch, STAGED_C), block.n, KIND_F32)
    block.alpha = Scalar(1, 0)
    block.beta = Scalar(0, 0)
    while p < block.k and status == OK:
        depth = even_part(block.k - p, deepest)
        status = multiply_slice(&block, route, p, depth, scratch)
        simd.convert[<int>KIND_F32][<int>KIND_I32](whole, block.c.data, n)
        simd.add[<int>KIND_I32](sums.data, sums.data, [<const char*>whole], &scales[1], 1, n)
        p += depth
    copy_matrix(c, sums, block.m, block.n)
    return status


cdef Status multiply_staged(const Block* block, const Route* route) noexcept nogil:
    cdef bint exact = block.c.kind == KIND_I32 or is_byte(block.c.kind)
    cdef Py_ssize_t side = SIDE if size_of(route.compute) <= 8 else SIDE // 2
    cdef Py_ssize_t rows = min(block.m, side), cols = min(block.n, side), index, i, j
    cdef Py_ssize_t deepest = side if route.a or route.b else UNLIMITED
    cdef char* scratch = thread_scratch()
    cdef Block item, part
    cdef Status status = OK
    if scratch == NULL:
        return NO_MEMORY
    if route.b and block.m <= tuned.staged_few_rows:
        if route.b == BY_COLUMNS:
            deepest = min(block.k, tuned.staged_depth)
            cols = min(cols, tuned.staged_once_items // deepest)
        else:
            deepest = min(deepest, tuned.staged_once_items // cols)
    if exact:  # a signed byte is half as large
        deepest = min(deepest, EXACT_DEPTH << ((block.a.kind == KIND_I8) + (block.b.kind == KIND_I8)))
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
                if exact:
                    status = integer_block(part, route, deepest, scratch)
                else:
                    status = floating_block(part, route, deepest, scratch)
                j += cols
            i += rows
    return status
