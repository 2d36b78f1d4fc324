# What the drop-in for matmul and the patched loop both go by.

from pyblasdnn._engine.product.route cimport Product, total_work
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport KIND_F16, Block, is_byte, is_complex, is_float_or_double


cdef inline const char* reason_to_delegate(const Product* product) noexcept nogil:
    """Why NumPy should multiply operands of this one kind, or NULL."""
    cdef const Block* block = &product.block
    if block.m == 0 or block.n == 0 or block.k == 0:
        return "empty operands"
    if is_float_or_double(block.c.kind):
        return NULL
    if is_complex(block.c.kind):
        if total_work(product) < tuned.min_dropin_complex_work:
            return "too small to gain"
        return NULL
    if block.c.kind != KIND_F16 and not is_byte(block.c.kind):
        return "this dtype is not accelerated"
    if <double>block.m * block.n * block.k < tuned.min_dropin_narrow_work:
        return "too small to gain"
    return NULL
