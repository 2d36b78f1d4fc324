"""Matrix products and contractions. `multiply` simplifies, `routes` chooses, and `schedule` shares out."""

from libc.limits cimport INT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native cimport kernels as native
from pyblasdnn._backends.native.kernels cimport (
    LONGEST_LANE_SUM, MAX_ADDENDS, MAXIMUM, MINIMUM, SWEEP_ROWS, TILE_ROWS, TINY_DEPTH, ProductKernels, add_runs,
    copy_matrix, kernels_for, simd,
)
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._engine.add.additions cimport Addends, add_arrays
from pyblasdnn._engine.geometry cimport Axes, append_merged, memory_order, overlaps, stride_of, threads_for
from pyblasdnn._engine.move.moves cimport check_onednn, copy_natively, snapshot, stand_in
from pyblasdnn._engine.product.building cimport PLAIN, attach_result, factor_of, shape_product
from pyblasdnn._engine.product.route cimport (
    AS_IT_LIES, BY_COLUMNS, BY_ROWS, LEFT, RESULT, RIGHT, Product, Role, Route, Staging, Whole, cols_contiguous,
    describe, flip, item_work, matrix_count, rows_contiguous, staged_unless, turned,
)
from pyblasdnn._engine.reduce.reductions cimport ALL_AXES, reduce_axes
from pyblasdnn._engine.scales cimport rounded_for
from pyblasdnn._runtime.operands cimport (
    AUTO, BAND_AHEAD, BLAS, KIND_BOOL, KIND_C128, KIND_F32, KIND_F64, KIND_I8, KIND_I32, KIND_I64, KIND_OTHER, MAX_DIMS,
    NATIVE, NO_MEMORY, NOTHING_AHEAD, OK, ONEDNN, PANEL_AHEAD, UNSUPPORTED, Backend, Block, Blocking, Call, Epilogue,
    Kind, Leaf, Matrix, Scalar, Status, View, accumulator, ceil_div, chose, corner, dense_matrix, equals, even_part,
    invariant, is_byte, is_complex, is_float_or_double, is_floating, is_half, is_integral, is_single, is_unscaled,
    item_count, items_of, magnitude, matrix_at, new_call, part_kind, refuse, round_up, size_of, transposed, view_at,
)
from pyblasdnn._runtime.posix cimport take_flags
from pyblasdnn._runtime.scratch cimport (
    CACHE_LINE, SLOT_BYTES, STAGED_A, STAGED_B, STAGED_C, STAGED_SUMS, release, slot_of, temporary, thread_scratch,
)
from pyblasdnn._runtime.team cimport run_tasks

include "_engine.product.tuned.pxi"
include "routes.pxi"
include "short_routes.pxi"
include "real_routes.pxi"
include "complex_routes.pxi"
include "library_routes.pxi"
include "precision.pxi"
include "multiply.pxi"
include "schedule.pxi"
include "staging.pxi"
include "contraction.pxi"
include "mixed_shapes.pxi"
