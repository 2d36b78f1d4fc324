"""oneDNN's sum, concat and split: see cython_onednn.pxd."""

from pyblasdnn._runtime.operands cimport ONEDNN, Backend


cdef Backend BACKEND = ONEDNN

include "_cython/gathers.pxi"
