from pyblasdnn._engine.product.route cimport Route
from pyblasdnn._runtime.operands cimport Block, Status

cdef void plan_staging(Route* route, const Block* block) noexcept nogil
cdef Status multiply_staged(const Block* block, const Route* route) noexcept nogil


cdef inline bint is_staged(const Route* route) noexcept nogil:
    return route.a or route.b or route.c or route.total
