"""Matrix products and contractions, on whichever backend suits."""

from pyblasdnn._engine.product.route cimport Product, Route
from pyblasdnn._runtime.operands cimport Block, Call, Epilogue, Kind, Matrix, Status, View


# The operands of a contraction over shared axes, as in einsum. An operand that lacks an axis has
# stride 0 on it. The first `kept` axes are the result's, and the rest are summed.
cdef struct Contraction:
    View views[3]  # by Role
    int kept
    bint adds  # to what the result holds
    # With UNSUPPORTED, where copying the operands would take longer than a plain loop.
    bint may_decline


# The product comes from building.pxd.
cdef Status multiply(Product* product, Call* call) noexcept nogil
cdef Status multiply_as_numpy(Product* product, Call* call, int* flags) noexcept nogil
# No result may overlap another block's operands.
cdef Status multiply_each(const Block* blocks, Py_ssize_t count, Call* call) noexcept nogil
cdef Status contract(Contraction* job, Call* call, int* flags) noexcept nogil
cdef bint is_symmetric(const Product* product) noexcept nogil
cdef bint suits_blas(const Block* block) noexcept nogil
cdef bint is_left_untimed(const Block* block) noexcept nogil

# For a layer, which makes its own route.
cdef void start_route(Route* route, Kind compute) noexcept nogil
cdef void block_for_panels(Route* route, const Block* block) noexcept nogil
cdef Status run_route(const Product* product, Route* route) noexcept nogil
cdef void finish(
    const Block* tile, Matrix sums, Epilogue epilogue, Py_ssize_t top, Py_ssize_t left
) noexcept nogil
