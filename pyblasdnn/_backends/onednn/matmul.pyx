"""Products on oneDNN: sgemm, which needs no plan, and the low-precision matmul primitive."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from pyblasdnn._backends.blas cimport leading_dimension, lies_by_rows
from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport Request, Tensor, new_request, row_tensor
from pyblasdnn._runtime.operands cimport (
    KIND_F32, KIND_I8, KIND_I32, OK, Block, Blocking, Kind, Matrix, Status, dense_matrix, equals, is_byte, is_half,
    items_of, transposed,
)


cdef enum:
    # 255 * 128 * this stays below 2^31: oneDNN may saturate where we promise to wrap.
    DEEPEST_INT8 = 1 << 16
    # Weights are laid out for this many rows, and serve any other number.
    TYPICAL_ROWS = 256
    PROBE_SIDE = 4
    PROBE_DEPTH = 2051

# 1 or 0 once probed.
cdef int int8_is_exact = -1


cdef Status sgemm(const Block* block, const Blocking* blocking) noexcept nogil:
    """Takes the layouts that BLAS does."""
    cdef Py_ssize_t index, m = block.m, n = block.n, k = block.k
    cdef bint plain_a = lies_by_rows(block.a, m, k), plain_b = lies_by_rows(block.b, k, n)
    cdef Py_ssize_t lda = (
        leading_dimension(block.a, m, k) if plain_a else leading_dimension(transposed(block.a), k, m)
    )
    cdef Py_ssize_t ldb = (
        leading_dimension(block.b, k, n) if plain_b else leading_dimension(transposed(block.b), n, k)
    )
    cdef Status status = OK
    cdef Block item
    for index in range(block.count):
        item = items_of(block, index, 1)
        status = status or library.sgemm(
            &item, <char>b"N" if plain_a else <char>b"T", lda, <char>b"N" if plain_b else <char>b"T",
            ldb, leading_dimension(block.c, m, n), blocking.threads,
        )
    return status


cdef bint dense_by_rows(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return lies_by_rows(x, rows, cols) and leading_dimension(x, rows, cols) == cols


cdef Tensor dense_tensor(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    cdef Tensor tensor = row_tensor(x.kind, rows, cols, cols)
    if not dense_by_rows(x, rows, cols):
        tensor.strides[0] = 1
        tensor.strides[1] = rows
    return tensor


cdef bint can_take(const Block* block) noexcept nogil:
    """Only dense layouts: oneDNN has been silently wrong on padded ones."""
    cdef Py_ssize_t m = block.m, n = block.n, k = block.k
    return (
        equals(block.alpha, 1) and equals(block.beta, 0) and dense_by_rows(block.c, m, n)
        and (dense_by_rows(block.a, m, k) or dense_by_rows(transposed(block.a), k, m))
        and (dense_by_rows(block.b, k, n) or dense_by_rows(transposed(block.b), n, k))
        and (is_half(block.a.kind) or (block.c.kind == KIND_I32 and k <= DEEPEST_INT8))
        and max(m * k, k * n, m * n) < 1 << 29  # its kernels hold byte offsets in 32 bits
    )


cdef Status matmul(const Block* block, const Blocking* blocking) noexcept nogil:
    cdef Request request = new_request(library.MATMUL, 3, blocking.threads)
    cdef Tensor tensors[3]
    cdef char* data[3]
    cdef Py_ssize_t index
    cdef Status status = OK
    cdef Block item
    tensors[0] = dense_tensor(block.c, block.m, block.n)
    tensors[1] = dense_tensor(block.a, block.m, block.k)
    tensors[2] = dense_tensor(block.b, block.k, block.n)
    tensors[2].packed_layout = blocking.packed_layout
    # Nothing else can read packed weights.
    request.accepts_reference = blocking.packed_layout != NULL
    for index in range(block.count):
        item = items_of(block, index, 1)
        data[0] = item.c.data
        data[1] = item.a.data
        data[2] = item.b.data
        if status == OK:
            status = library.execute(&request, tensors, data)
    return status


cdef bint probe_int8() noexcept nogil:
    """Without VNNI, products saturate at 16 bits, and sums above 2^24 are rounded."""
    cdef char operand[PROBE_SIDE * PROBE_DEPTH]
    cdef int32_t sums[PROBE_SIDE * PROBE_SIDE]
    cdef Block block
    cdef Blocking blocking
    memset(operand, 127, sizeof(operand))
    block.m = PROBE_SIDE
    block.n = PROBE_SIDE
    block.k = PROBE_DEPTH
    block.count = 1
    block.a = dense_matrix(operand, PROBE_DEPTH, KIND_I8)
    block.b = dense_matrix(operand, PROBE_SIDE, KIND_I8)
    block.c = dense_matrix(<char*>sums, PROBE_SIDE, KIND_I32)
    blocking.threads = 1
    blocking.packed_layout = NULL
    return matmul(&block, &blocking) == OK and sums[0] == 127 * 127 * PROBE_DEPTH


cdef bint multiplies_exactly(Kind a, Kind b) noexcept nogil:
    """Whether the CPU has instructions for these operands, and oneDNN's sums are right."""
    global int8_is_exact
    if is_half(a):
        return a == b and library.has_instructions_for(a)
    if not is_byte(a) or b != KIND_I8:
        return False
    if int8_is_exact < 0:
        int8_is_exact = probe_int8()
    return int8_is_exact


def assume_int8_is_exact(assumed):
    """Let tests with small values reach the primitive on any CPU. None probes again."""
    global int8_is_exact
    int8_is_exact = -1 if assumed is None else assumed


cdef const void* weight_layout(
    Kind kind, Py_ssize_t k, Py_ssize_t n, int threads, size_t* size
) noexcept nogil:
    """The layout for packed weights, or NULL if oneDNN is not to multiply them."""
    cdef Tensor tensors[3]
    if not multiplies_exactly(kind, kind) or max(k, n) > DEEPEST_INT8 or k * n >= 1 << 29:
        return NULL
    tensors[0] = row_tensor(KIND_I32 if kind == KIND_I8 else KIND_F32, TYPICAL_ROWS, n, n)
    tensors[1] = row_tensor(kind, TYPICAL_ROWS, k, k)
    tensors[2] = row_tensor(kind, k, n, n)
    return library.preferred_layout(tensors, threads, size)


cdef Status reorder_weights(
    char* packed, const void* layout, Matrix plain, Py_ssize_t k, Py_ssize_t n, bint to_plain,
    int threads,
) noexcept nogil:
    cdef Request request = new_request(library.REORDER, 2, threads)
    cdef Tensor tensors[2]
    cdef char* data[2]
    tensors[0] = tensors[1] = dense_tensor(plain, k, n)
    tensors[<int>to_plain].packed_layout = layout
    data[<int>to_plain] = packed
    data[1 - to_plain] = plain.data
    request.accepts_reference = True
    return library.execute(&request, tensors, data)
