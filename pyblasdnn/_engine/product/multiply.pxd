from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._runtime.operands cimport Call, Status


# The product comes from building.pxd.
cdef Status multiply(Product* product, Call* call) noexcept nogil
cdef Status multiply_as_numpy(Product* product, Call* call, int* flags) noexcept nogil
