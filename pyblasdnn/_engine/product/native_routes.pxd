from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._runtime.operands cimport Block, Call, Status

cdef void block_for_panels(Route* route, const Block* block) noexcept nogil
cdef bint is_small(const Block* block) noexcept nogil
cdef Status use_small(Route* route, const Block* block, Call* call) noexcept nogil
cdef bint has_transposed_weights(const Block* block) noexcept nogil
cdef Status use_native(Route* route, Product* product, Call* call) noexcept nogil
