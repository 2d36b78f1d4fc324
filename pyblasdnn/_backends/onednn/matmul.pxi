# Products on oneDNN: sgemm, which needs no plan, and the low-precision matmul primitive.
#
# Part of routines.pyx. It uses:
# - from routines.pxd: NARROW_DEPTH_BYTES, NARROW_SIDE, UNROUNDED_DEPTH

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from pyblasdnn._backends.blas cimport leading_dimension, lies_by_rows
from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport Request, Tensor, new_request, row_tensor
from pyblasdnn._runtime.operands cimport (
    KIND_BF16, KIND_F32, KIND_I32, KIND_I8, KIND_U8, NO_MEMORY, OK, Block, Blocking, Kind, Matrix,
    Status, ceil_div, corner, dense_matrix, invariant, is_byte, is_half, items_of, magnitude,
    size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport (
    PACKED_A, PACKED_B, STAGED_B, STAGED_C, slot_of, thread_scratch,
)


cdef enum:
    # 255 * 128 * this stays below 2^31: oneDNN may saturate where we promise to wrap.
    DEEPEST_INT8 = 1 << 16
    # Weights are laid out for this many rows, and serve any other number.
    TYPICAL_ROWS = 128
    PROBE_SIDE = 32
    SHIFT = 128  # between a signed byte and an unsigned one
    PROBE_DEPTH = 2051

# 1 or 0 once probed.
cdef int int8_is_exact = -1
cdef bint is_int8_assumed = False
cdef bint is_bfloat16_assumed = False


cdef Status sgemm(const Block* block, const Blocking* _blocking) noexcept nogil:
    """Multiply float32 matrices in the layouts that BLAS takes.

    alpha must be 1, since oneDNN would scale an operand first, and ignores a NaN.
    """
    cdef Py_ssize_t m = block.m
    cdef Py_ssize_t n = block.n
    cdef Py_ssize_t k = block.k
    cdef char trans_a = b"N"
    cdef char trans_b = b"N"
    cdef Py_ssize_t lda = leading_dimension(block.a, m, k)
    cdef Py_ssize_t ldb = leading_dimension(block.b, k, n)
    cdef Py_ssize_t ldc = leading_dimension(block.c, m, n)
    if not lies_by_rows(block.a, m, k):
        trans_a = b"T"
        lda = leading_dimension(transposed(block.a), k, m)
    if not lies_by_rows(block.b, k, n):
        trans_b = b"T"
        ldb = leading_dimension(transposed(block.b), n, k)
    cdef Py_ssize_t index
    cdef Status status
    cdef Block item
    for index in range(block.count):
        item = items_of(block, index, 1)
        status = library.sgemm(&item, trans_a, lda, trans_b, ldb, ldc)
        if status != OK:
            return status
    return OK


cdef bint dense_by_rows(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return lies_by_rows(x, rows, cols) and leading_dimension(x, rows, cols) == cols


cdef Tensor dense_tensor(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Describe a matrix that is dense by rows or by columns."""
    cdef Tensor tensor = row_tensor(x.kind, rows, cols, cols)
    if not dense_by_rows(x, rows, cols):
        tensor.strides[0] = 1
        tensor.strides[1] = rows
    return tensor


cdef Status multiply_dense(
    const Block* block, const void* layout, bint accepts_reference
) noexcept nogil:
    """Run one unscaled product of dense matrices. oneDNN has been silently wrong on padded ones."""
    cdef Request request = new_request(library.MATMUL, 3)
    cdef Tensor tensors[3]
    tensors[0] = dense_tensor(block.c, block.m, block.n)
    tensors[1] = dense_tensor(block.a, block.m, block.k)
    tensors[2] = dense_tensor(block.b, block.k, block.n)
    tensors[2].packed_layout = layout
    request.accepts_reference = accepts_reference
    # Packed weights belong to a Linear, whose result is float32 anyway.
    request.needs_integer_sums = (
        is_byte(block.a.kind) and block.k > UNROUNDED_DEPTH and not (layout or is_int8_assumed)
    )
    return library.execute(&request, tensors, [block.c.data, block.a.data, block.b.data])


cdef Status multiply_packed(const Block* block, const void* layout) noexcept nogil:
    """Run one product whose b is packed in this layout."""
    return multiply_dense(block, layout, True)  # nothing else can read packed weights


cdef inline bint runs_down(Matrix x) noexcept nogil:
    return magnitude(x.row_stride) < magnitude(x.col_stride)


cdef Matrix dense_copy(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t spare_cols, bint by_columns, char* buffer
) noexcept nogil:
    """Copy a matrix to a buffer, with room for some more columns."""
    cdef Matrix copy = dense_matrix(buffer, cols + spare_cols, x.kind)
    if by_columns:
        copy = transposed(dense_matrix(buffer, rows, x.kind))
    copy_matrix(copy, x, rows, cols)
    return copy


cdef Matrix shifted(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, char spare, bint by_columns, char* buffer
) noexcept nogil:
    """Copy signed bytes as unsigned ones 128 higher, or the other way round.
    The copy has one more column, which holds `spare`.
    """
    cdef Matrix copy = dense_copy(x, rows, cols, 1, by_columns, buffer)
    cdef Py_ssize_t i
    for i in range(ceil_div(rows * (cols + 1), sizeof(uint64_t))):
        (<uint64_t*>buffer)[i] ^= 0x8080808080808080ULL
    for i in range(rows):
        corner(copy, i, cols).data[0] = spare
    copy.kind = KIND_U8 if x.kind == KIND_I8 else KIND_I8
    return copy


cdef Matrix made_dense(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, bint by_columns, char* buffer
) noexcept nogil:
    """Return a matrix as it lies if it is dense, or else a dense copy."""
    if dense_by_rows(x, rows, cols) or (by_columns and dense_by_rows(transposed(x), cols, rows)):
        return x
    return dense_copy(x, rows, cols, 0, by_columns, buffer)


cdef void undo_shifts(const Block* block, const Block* extended) noexcept nogil:
    """Write the true product from that of the shifted bytes.
    The spare row of sums is what shifting a added to each row. The spare column holds the sums of
    a's rows.
    """
    cdef int32_t corrections[NARROW_SIDE]
    cdef int32_t ones[NARROW_SIDE]
    cdef const char* sources[3]
    cdef double[3] scales = [1, 1, 0]
    cdef bint has_spare_row = extended.m > block.m
    cdef bint has_spare_col = extended.n > block.n
    cdef int32_t added_to_row_sums = SHIFT * block.k if has_spare_row else 0
    cdef Py_ssize_t i
    for i in range(block.n):
        if has_spare_row:
            corrections[i] = -(<int32_t*>corner(extended.c, block.m, i).data)[0]
        else:
            corrections[i] = 0
        ones[i] = 1
    sources[1] = <char*>corrections
    sources[2] = <char*>ones
    for i in range(block.m):
        sources[0] = corner(extended.c, i, 0).data
        if has_spare_col:
            scales[2] = SHIFT * ((<int32_t*>sources[0])[block.n] - added_to_row_sums)
            simd.add[<int>KIND_I32].runs(
                corner(block.c, i, 0).data, NULL, sources, scales, 3, block.n
            )
        else:
            simd.add[<int>KIND_I32].runs(
                corner(block.c, i, 0).data, NULL, sources, NULL, 2, block.n
            )


cdef Status narrow(const Block* block, const Blocking* blocking) noexcept nogil:
    """Multiply halves or bytes, unscaled, into contiguous rows of float32 or int32.

    Only uint8 in rows times int8 is exact in oneDNN, which rounds the sums of int8 times int8, and
    those of a transposed a. So other bytes are shifted and copied to that form.
    """
    cdef Block dense = block[0]
    cdef char* scratch = thread_scratch()
    invariant(max(block.m, block.n) <= NARROW_SIDE and block.count == 1)
    invariant(block.k * size_of(block.a.kind) <= NARROW_DEPTH_BYTES)
    if scratch == NULL:
        return NO_MEMORY
    cdef char* for_a = slot_of(scratch, PACKED_A)
    cdef char* for_b = slot_of(scratch, PACKED_B)
    if block.a.kind == KIND_I8:
        dense.a = transposed(
            shifted(transposed(block.a), block.k, block.m, <char>SHIFT, True, for_a)
        )
        dense.m += 1
    else:
        dense.a = made_dense(
            block.a, block.m, block.k, is_half(block.a.kind) and runs_down(block.a), for_a
        )
    if block.b.kind == KIND_U8:
        dense.b = shifted(block.b, block.k, block.n, 1, runs_down(block.b), for_b)
        dense.n += 1
    else:
        dense.b = made_dense(block.b, block.k, block.n, runs_down(block.b), for_b)

    cdef bint is_shifted = dense.m > block.m or dense.n > block.n
    if not is_shifted and dense_by_rows(block.c, block.m, block.n):
        return multiply_dense(&dense, NULL, blocking.must_finish)
    dense.c = dense_matrix(slot_of(scratch, STAGED_B), dense.n, block.c.kind)
    cdef Status status = multiply_dense(&dense, NULL, blocking.must_finish)
    if status == OK and is_shifted:
        undo_shifts(block, &dense)
    elif status == OK:
        copy_matrix(block.c, dense.c, block.m, block.n)
    return status


cdef int probe_int8() noexcept nogil:
    """Try whether oneDNN multiplies bytes exactly here. Returns 1, 0, or -1 if it could not try.
    Without VNNI, products saturate at 16 bits, and sums above 2^24 are rounded.
    """
    cdef char* scratch = thread_scratch()
    cdef Block block
    if scratch == NULL:
        return -1
    block.m = block.n = PROBE_SIDE
    block.k = PROBE_DEPTH
    block.a = dense_matrix(slot_of(scratch, PACKED_A), PROBE_DEPTH, KIND_U8)
    block.b = dense_matrix(slot_of(scratch, PACKED_B), PROBE_SIDE, KIND_I8)
    block.c = dense_matrix(slot_of(scratch, STAGED_C), PROBE_SIDE, KIND_I32)
    memset(block.a.data, 255, PROBE_SIDE * PROBE_DEPTH)
    memset(block.b.data, 127, PROBE_SIDE * PROBE_DEPTH)
    cdef Status status = multiply_dense(&block, NULL, False)
    if status == NO_MEMORY:
        return -1
    return status == OK and (<int32_t*>block.c.data)[0] == 255 * 127 * PROBE_DEPTH


cdef bint multiplies_exactly(Kind a, Kind b) noexcept nogil:
    """Whether the CPU has instructions for these operands, and oneDNN's sums are right."""
    global int8_is_exact
    if is_half(a):
        return (
            a == b and (library.has_instructions_for(a) or (a == KIND_BF16 and is_bfloat16_assumed))
        )
    if not (is_byte(a) and is_byte(b)):
        return False
    if is_int8_assumed:
        return True
    if int8_is_exact < 0:
        int8_is_exact = probe_int8()
    return int8_is_exact == 1


def assume_int8_is_exact(bint assumed):
    """Let tests with small values reach the primitive on any CPU."""
    global is_int8_assumed
    is_int8_assumed = assumed


def assume_bfloat16_instructions(bint assumed):
    """Let tests reach the primitive on a CPU with AVX-512, where oneDNN emulates them."""
    global is_bfloat16_assumed
    is_bfloat16_assumed = assumed


cdef const void* weight_layout(Kind kind, Py_ssize_t k, Py_ssize_t n, size_t* size) noexcept nogil:
    """Return the layout for packed weights, or NULL if oneDNN is not to multiply them.
    int8 weights take uint8 rows.
    """
    cdef Tensor tensors[3]
    if not multiplies_exactly(kind, kind) or k > DEEPEST_INT8:
        return NULL
    tensors[0] = row_tensor(KIND_I32 if kind == KIND_I8 else KIND_F32, TYPICAL_ROWS, n, n)
    tensors[1] = row_tensor(KIND_U8 if kind == KIND_I8 else kind, TYPICAL_ROWS, k, k)
    tensors[2] = row_tensor(kind, k, n, n)
    cdef Request request = new_request(library.MATMUL, 3)
    return library.preferred_layout(&request, tensors, size)


cdef Status reorder_weights(
    char* packed, const void* layout, Matrix plain, Py_ssize_t k, Py_ssize_t n, bint to_plain
) noexcept nogil:
    """Pack a dense k x n matrix in a layout, or with `to_plain` unpack it."""
    cdef Request request = new_request(library.REORDER, 2)
    cdef Tensor tensors[2]
    tensors[0] = tensors[1] = dense_tensor(plain, k, n)
    request.accepts_reference = True
    if to_plain:
        tensors[1].packed_layout = layout
        return library.execute(&request, tensors, [plain.data, packed])
    tensors[0].packed_layout = layout
    return library.execute(&request, tensors, [packed, plain.data])
