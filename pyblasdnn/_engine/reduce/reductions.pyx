"""Reductions along axes."""

from libc.math cimport NAN
from libc.stdint cimport uint64_t

from pyblasdnn._backends.native.kernels cimport ReduceKernels, copy_matrix, first_half, picks, reducing
from pyblasdnn._engine.geometry cimport Axes, append_merged, memory_order, stride_of, threads_for_bytes
from pyblasdnn._engine.lines cimport (
    Cursor, Group, Lines, add_axis, advance, clear, end_with_a_long_axis, for_each_group, neighbours_left, seek,
    take_last_axis,
)
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, KIND_F64, KIND_I64, KIND_U64, MAX_DIMS, NATIVE, NO_MEMORY, OK, UNSUPPORTED, Call, Kind, Matrix,
    Status, View, ceil_div, chose, corner, dense_matrix, even_part, is_complex, item_count, magnitude, matrix_at,
    new_call, part_kind, round_up, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport STAGED_A, STAGED_B, STAGED_C, release, slot_of, temporary, thread_scratch
from pyblasdnn._runtime.team cimport run_tasks

include "_engine.reduce.tuned.pxi"
include "in_order.pxi"
include "one_axis.pxi"
include "any_axes.pxi"
