"""Our loops for exp, log, pow, sin and cos in float64, and their kernels for other families."""

from pyblasdnn._backends.native.elementary cimport Elementary, ElementaryKernel
from pyblasdnn._dropins.hooks.strided_loops cimport BoundLoop, NumpyLoop

cdef ElementaryKernel kernel_like_libm(Elementary function) noexcept nogil
cdef bint may_have_vector_loop(ufunc) except -1
cdef bint has_vector_loop(ufunc, NumpyLoop loop) except -1
cdef BoundLoop fastest_loop(ufunc, NumpyLoop loop) except *
