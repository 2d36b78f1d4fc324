"""Dense BLAS on SciPy's library: see cython_blas.pxd.

Each form of a routine only describes its arrays, and calls the one function in _cython/ that does
the work. The build writes the forms from tools/bindings_table.py.
"""

from pyblasdnn._runtime.operands cimport BLAS, Backend


cdef Backend BACKEND = BLAS

include "cython_blas.forms.pxi"
