"""pyblasdnn for other Cython code: see cython_api.pxd."""

from pyblasdnn._runtime.operands cimport AUTO, Backend


cdef Backend BACKEND = AUTO

include "cython_api.forms.pxi"
include "_cython/gathers.pxi"
include "_cython/operands.pxi"
