"""pyblasdnn for other Cython code: see cython_api.pxd."""

cimport cython

from pyblasdnn._backends cimport blas
from pyblasdnn._ops cimport nogil_calls
from pyblasdnn._ops.nogil_calls cimport Stack
from pyblasdnn._runtime cimport operands
from pyblasdnn._runtime.operands cimport Kind, Scalar, View, view_at
from pyblasdnn._runtime.scratch cimport release, temporary

# It cannot be loaded inside a nogil call. If it fails, our own kernels serve.
blas.load()

cdef operands.Backend BACKEND = operands.AUTO

include "_cython/kinds.pxi"
include "_cython/products.pxi"
include "_cython/gathers.pxi"
include "_cython/operands.pxi"
