"""The products and axpy of cython_api, always on SciPy's BLAS: see cython_blas.pxd."""

cimport cython

from pyblasdnn._backends cimport blas
from pyblasdnn._ops cimport nogil_calls
from pyblasdnn._ops.nogil_calls cimport Stack
from pyblasdnn._runtime cimport operands
from pyblasdnn._runtime.operands cimport Kind, Scalar, View, view_at
from pyblasdnn.cython_api cimport item

if not blas.load():
    raise ImportError("pyblasdnn.cython_blas needs scipy.linalg.cython_blas, which could not be loaded")

cdef operands.Backend BACKEND = operands.BLAS

include "_cython/kinds.pxi"
include "_cython/products.pxi"
