"""Attempts at joins, copies and casts."""

cimport numpy as cnp

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.moves import tuned

cnp.import_array()

cdef Tuned min_dropin_bytes = tuned.min_dropin_bytes
cdef Tuned min_dropin_contiguous_bytes = tuned.min_dropin_contiguous_bytes
cdef Tuned min_dropin_join_bytes = tuned.min_dropin_join_bytes

include "joins.pxi"
include "copies.pxi"
include "sizes.pxi"
