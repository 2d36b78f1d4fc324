"""The sum, concat and split of cython_api, always on oneDNN: see cython_onednn.pxd."""

cimport cython

from pyblasdnn._ops cimport nogil_calls
from pyblasdnn._runtime cimport operands
from pyblasdnn._runtime.operands cimport Kind, View, view_at
from pyblasdnn._runtime.scratch cimport release, temporary

cdef operands.Backend BACKEND = operands.ONEDNN

include "_cython/kinds.pxi"
include "_cython/gathers.pxi"
