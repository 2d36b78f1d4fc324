"""gelu, softmax and layer_norm: oneDNN's primitives, on blocks of rows that stay in cache."""

from libc.string cimport memset

from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport (
    GELU, LAYER_NORM, SOFTMAX, Request, Tensor, new_request, row_tensor, vector_tensor,
)
from pyblasdnn._engine.geometry cimport threads_for_bytes
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    ACTIVATION_GELU, ACTIVATION_GELU_TANH, KIND_F32, NATIVE, OK, ONEDNN, UNSUPPORTED, Call, Epilogue, Status, ceil_div,
    chose, round_up,
)
from pyblasdnn._runtime.team cimport run_tasks


cdef enum:
    LONGEST_ROW = 1 << 14  # oneDNN keeps running sums, which drift on longer rows

# oneDNN gives NaN at infinities, may drop a NaN, and overflows on the cube of more than this.
cdef float LARGEST_SAFE = 1e12

cdef struct Job:
    const RowFunction* function
    Py_ssize_t block_rows
    bint tries_onednn
    bint used_onednn


cdef Status on_onednn(const RowFunction* block) noexcept nogil:
    cdef Request request = new_request(block.operation, 4 if block.operation == LAYER_NORM else 2, 1)
    cdef Tensor tensors[4]
    cdef char** data = [<char*>block.target, <char*>block.source, <char*>block.weight, <char*>block.bias]
    if not simd.largest_magnitude(block.source, block.rows * block.cols) < LARGEST_SAFE:
        return UNSUPPORTED
    tensors[0] = tensors[1] = row_tensor(KIND_F32, block.rows, block.cols, block.cols)
    tensors[2] = tensors[3] = vector_tensor(KIND_F32, block.cols)
    request.scales[0] = block.eps
    return library.execute(&request, tensors, data)


cdef void natively(const RowFunction* block) noexcept nogil:
    cdef Py_ssize_t i, cols = block.cols
    cdef Epilogue epilogue
    if block.operation == SOFTMAX:
        for i in range(block.rows):
            simd.softmax(block.target + i * cols, block.source + i * cols, cols)
    elif block.operation == LAYER_NORM:
        for i in range(block.rows):
            simd.layer_norm(
                block.target + i * cols, block.source + i * cols, block.weight, block.bias, block.eps, cols
            )
    else:
        memset(&epilogue, 0, sizeof(Epilogue))
        epilogue.activation = ACTIVATION_GELU if block.operation == GELU else ACTIVATION_GELU_TANH
        simd.finish(<char*>block.target, <const char*>block.source, 0, 1, block.rows * cols, &epilogue)


cdef Status apply_to_block(void* shared, Py_ssize_t index) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef RowFunction block = job.function[0]
    cdef Py_ssize_t top = index * job.block_rows
    block.rows = min(job.block_rows, block.rows - top)
    block.target += top * block.cols
    block.source += top * block.cols
    cdef Status status = on_onednn(&block) if job.tries_onednn else UNSUPPORTED
    if status != UNSUPPORTED:
        job.used_onednn = True
        return status
    natively(&block)
    return OK


cdef Status apply_to_rows(const RowFunction* function, Call* call) noexcept nogil:
    cdef Py_ssize_t items = function.rows * function.cols
    if items == 0:
        return OK
    cdef int threads = threads_for_bytes(8.0 * items)
    cdef Py_ssize_t most_rows = max(1, tuned.layer_block_items // function.cols)
    cdef Py_ssize_t blocks = round_up(ceil_div(function.rows, most_rows), threads)
    cdef Job job = Job(
        function, ceil_div(function.rows, blocks),
        items >= tuned.min_onednn_layer_items and function.cols <= LONGEST_ROW, False,
    )
    cdef Status status = run_tasks(apply_to_block, &job, ceil_div(function.rows, job.block_rows), threads)
    if job.used_onednn:
        chose(call, ONEDNN, "primitive", "finite float32 rows")
    else:
        chose(call, NATIVE, "rows", "too small, too long or not finite for oneDNN")
    return status
