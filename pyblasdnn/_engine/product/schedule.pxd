from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._runtime.operands cimport Block, Epilogue, Matrix, Status

cdef void finish(const Block* tile, Matrix sums, Epilogue epilogue, Py_ssize_t top, Py_ssize_t left) noexcept nogil
cdef Status run_route(const Product* product, Route* route) noexcept nogil
