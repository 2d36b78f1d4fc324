from pyblasdnn._engine.product.route cimport Route
from pyblasdnn._runtime.operands cimport Block, Status

cdef Status multiply_staged(const Block* block, const Route* route) noexcept nogil
