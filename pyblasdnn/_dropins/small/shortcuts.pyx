"""Shortcuts for small calls, which go straight to NumPy's own inner loops.

Each takes plain ndarrays and scalars in their usual forms. It returns NotImplemented for anything
else, before it has changed anything, and NumPy then does the call.
"""

cimport numpy as cnp

from pyblasdnn._engine.tuning cimport Tuned

from pyblasdnn._dropins.products import tuned as products_tuned
from pyblasdnn._dropins.small import tuned

cnp.import_array()

cdef Tuned few_runs = tuned.few_runs
cdef Tuned items_a_run = tuned.items_a_run
cdef Tuned min_dropin_work = products_tuned.min_dropin_work
cdef Tuned most_rolled_with_gil = tuned.most_rolled_with_gil
cdef Tuned most_small_items = tuned.most_small_items
cdef Tuned most_small_side = tuned.most_small_side
cdef Tuned most_strided_items = tuned.most_strided_items
cdef Tuned short_run_bytes = tuned.short_run_bytes

include "operands.pxi"
include "loops.pxi"
include "walks.pxi"
include "ufuncs.pxi"
include "reductions.pxi"
include "linear_algebra.pxi"
include "wrappers.pxi"
