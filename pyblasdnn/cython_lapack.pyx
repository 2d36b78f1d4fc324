"""LAPACK's solves on SciPy's library: see cython_lapack.pxd.

Each form of a routine only describes its arrays, and calls the one function in _cython/solves.pyx
that does the work. The build writes the forms from tools/bindings_table.py.
"""

include "cython_lapack.forms.pxi"
