"""Attempts at products."""

cimport numpy as cnp

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.products import tuned
from pyblasdnn._engine import tuned as engine_tuned

cnp.import_array()

cdef Tuned blas_complex_side = tuned.blas_complex_side
cdef Tuned blas_complex_work = tuned.blas_complex_work
cdef Tuned blas_dot_bytes = tuned.blas_dot_bytes
cdef Tuned blas_dot_items = tuned.blas_dot_items
cdef Tuned complex_syrk_side = tuned.complex_syrk_side
cdef Tuned min_dropin_einsum_items = tuned.min_dropin_einsum_items
cdef Tuned min_dropin_matrices = tuned.min_dropin_matrices
cdef Tuned min_dropin_narrow_work = tuned.min_dropin_narrow_work
cdef Tuned min_dropin_tensordot_bytes = tuned.min_dropin_tensordot_bytes
cdef Tuned min_dropin_work = tuned.min_dropin_work
cdef Tuned piece_bytes = engine_tuned.piece_bytes
cdef Tuned syrk_depth_percent = tuned.syrk_depth_percent
cdef Tuned syrk_side = tuned.syrk_side
cdef Tuned syrk_work = tuned.syrk_work
cdef Tuned thin_byte_side = tuned.thin_byte_side

include "matmul.pxi"
include "contractions.pxi"
include "einsum.pxi"
include "sizes.pxi"
