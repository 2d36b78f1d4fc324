"""Attempts at products."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport strcspn
from numpy cimport ndarray

from math import prod

from pyblasdnn._backends.blas cimport can_address
from pyblasdnn._backends.native.kernels cimport TINY_DEPTH, can_convert
from pyblasdnn._dropins.common cimport (
    allocate_as_iterator, array_over, give_errors, is_plain_target, new_array, unfit_operand,
)
from pyblasdnn._dropins.hooks.inner_loops cimport LoopCall, loop_server, record_from_loop
from pyblasdnn._dropins.interceptor cimport (
    Sizing, ascii_text, bytes_in, is_c_contiguous, is_declined, items_in, length_along, rank_of, size_test, type_number,
)
from pyblasdnn._engine.geometry cimport may_overlap_itself, overlaps
from pyblasdnn._engine.product.building cimport (
    CONJUGATED, FITS, PLAIN, TRANSPOSED, Factor, attach_result, batch_rank, factor_of, result_shape, shape_product,
)
from pyblasdnn._engine.product.products cimport (
    Contraction, contract, is_left_untimed, is_symmetric, multiply_as_numpy,
)
from pyblasdnn._engine.product.route cimport (
    LEFT, RESULT, RIGHT, Product, Whole, matrix_count, rows_contiguous, total_work,
)
from pyblasdnn._ops.arrays cimport allocate, dtype_of, has_shape, kind_of, kind_of_number, scalar_of, view_of
from pyblasdnn._ops.options cimport conclude, raise_for, release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_F16, KIND_F64, KIND_I16, KIND_OTHER, KIND_U16, MAX_DIMS, OK, UNSUPPORTED, Block, Call, Kind,
    Status, View, accumulator, is_complex, is_float_or_double, is_floating, magnitude, new_call, part_kind, size_of,
    view_at,
)
from pyblasdnn._runtime.posix cimport FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, feraiseexcept, take_flags
from pyblasdnn._runtime.resources cimport is_address_space_limited
from pyblasdnn._runtime.tracing cimport full_traces, open_traces, start_time

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.versions import DOT_OF_STACKS_IS_DEPRECATED, DOT_WARNS
from pyblasdnn._dropins.products.einsum_labels import MOST_AXES, labelling, subscripts_of
from pyblasdnn._ops.float_errors import with_float_errors

cnp.import_array()

include "_dropins.products.tuned.pxi"
include "matmul.pxi"
include "contractions.pxi"
include "sizes.pxi"
