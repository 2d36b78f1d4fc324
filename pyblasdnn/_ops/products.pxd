from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._runtime.operands cimport Call, Status, View

cdef bint broadcast_batch(Product* product, const View* a, const View* b) noexcept
cdef Status run(Product* product, Call* call) noexcept
