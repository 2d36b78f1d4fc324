from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._runtime.operands cimport Call, Status

cdef Status use_masked(Route* route, Product* product, Call* call) noexcept nogil
