"""oneDNN's routines, on our own operands. `library` loads it and keeps its plans."""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from pyblasdnn._backends.blas cimport leading_dimension, lies_by_rows
from pyblasdnn._backends.native.kernels cimport copy_matrix, simd
from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport (
    MAX_RANK, MAX_SCALES, Request, Tensor, new_request, row_tensor, vector_tensor,
)
from pyblasdnn._runtime.operands cimport (
    KIND_BF16, KIND_F32, KIND_I8, KIND_I32, KIND_U8, MAX_DIMS, NO_MEMORY, OK, ONEDNN, Block, Blocking, Call, Kind,
    Matrix, Status, View, ceil_div, corner, dense_matrix, invariant, is_byte, is_half, item_count, items_of, magnitude,
    new_call, size_of, transposed,
)
from pyblasdnn._runtime.scratch cimport (
    PACKED_A, PACKED_B, STAGED_B, STAGED_C, release, slot_of, temporary, thread_scratch,
)
from pyblasdnn._runtime.team cimport run_tasks

include "matmul.pxi"
include "moves.pxi"
include "sum.pxi"
include "windows.pxi"
