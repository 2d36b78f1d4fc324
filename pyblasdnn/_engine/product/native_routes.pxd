from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._runtime.operands cimport Block, Call, Kind, Status

cdef void block_for_panels(Route* route, const Block* block) noexcept nogil
cdef bint suits_across(Product* product, Kind compute) noexcept nogil
cdef Status use_across(Route* route, Call* call) noexcept nogil
cdef Status use_loops(Route* route, Call* call) noexcept nogil
cdef Status use_native(Route* route, Product* product, Call* call) noexcept nogil
cdef bint suits_one_row(const Block* block) noexcept nogil
cdef Status use_one_row(Route* route, const Block* block, Call* call) noexcept nogil
