from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._runtime.operands cimport Call


cdef bint multiply_if_short(Product* product, Call* call) noexcept nogil
