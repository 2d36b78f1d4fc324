from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._runtime.operands cimport Block, Call, Kind, Status

cdef Status check_backend(Kind result, Call* call) noexcept nogil
cdef Status choose(Route* route, Product* product, bint tries_primitive, Call* call) noexcept nogil
cdef bint is_symmetric(const Product* product) noexcept nogil
cdef bint suits_blas(const Block* block) noexcept nogil
cdef void start_route(Route* route, Kind compute) noexcept nogil
