"""What `pyblasdnn.blas` shares with the direct API's products."""

from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._runtime.operands cimport LIBRARY_FAILED, Call, Status

cdef Status run_product(Product* product, Call* call) except? LIBRARY_FAILED
