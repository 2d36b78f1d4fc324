# The kind that a product is computed in, and how deep a sum may grow in it.
#
# Part of products.pyx. It uses:
# - from routes.pxi: UNLIMITED
# - from tuned.py: min_checked_integer_side

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from pyblasdnn._backends.native cimport kernels as native
from pyblasdnn._backends.native.reduce cimport MAXIMUM, MINIMUM
from pyblasdnn._engine.product.route cimport LEFT, RIGHT, Product, Role, Route, Whole, describe
from pyblasdnn._engine.reduce.reductions cimport ALL_AXES, reduce_axes
from pyblasdnn._runtime.operands cimport (
    KIND_C128, KIND_F32, KIND_F64, KIND_I32, KIND_I64, KIND_I8, NATIVE, OK, Block, Call, Kind,
    is_byte, is_half, is_single, new_call, part_kind,
)


cdef enum:
    EXACT_DEPTH = 256  # 255 * 255 * this is below 2^24, so float32 sums bytes exactly
    LONGEST_BLOCKED_SUM = 1 << 15  # a blocked product of this depth adds about a hundred blocks
    LONGEST_LOOP_SUM = 1 << 13
    DOUBLE_DEPTHS = 4  # float64 slices are this many times deeper


cdef double largest_magnitude(const Product* product, Role role) noexcept nogil:
    """The largest magnitude in an operand of 64-bit integers."""
    cdef Whole whole
    cdef Call call = new_call(NATIVE)
    cdef int64_t low, high
    describe(&whole, product, role)
    whole.view.kind = KIND_I64
    if (
        reduce_axes(<char*>&low, KIND_I64, &whole.view, ALL_AXES, MINIMUM, False, &call) != OK
        or reduce_axes(<char*>&high, KIND_I64, &whole.view, ALL_AXES, MAXIMUM, False, &call) != OK
    ):
        return INFINITY
    return max(-<double>low, <double>high)


cdef bint is_exact_in_double(const Product* product) noexcept nogil:
    """Whether a large product of 64-bit integers is exact in float64.

    Counts and labels are mostly small, and float64 multiplies several times as fast.
    """
    cdef const Block* block = &product.block
    if not block.a.kind == block.b.kind == block.c.kind == KIND_I64:
        return False
    if min(block.m, block.n, block.k) < min_checked_integer_side.value:
        return False
    cdef double largest_term = largest_magnitude(product, LEFT) * largest_magnitude(product, RIGHT)
    return largest_term * block.k < 2.0 ** 52


cdef inline bint multiplies_bytes(const Block* block) noexcept nogil:
    return (
        is_byte(block.c.kind)
        or (block.c.kind == KIND_I32 and is_byte(block.a.kind) and is_byte(block.b.kind))
    )


cdef Kind compute_kind(const Product* product) noexcept nogil:
    """The kind that the leaf works in, or KIND_OTHER if we have no kernel."""
    cdef Kind result = product.block.c.kind
    if is_half(result) or multiplies_bytes(&product.block):
        return KIND_F32
    if result == KIND_I64 and is_exact_in_double(product):
        return KIND_F64
    return result


cdef void bound_depth(Route* route, const Block* block) noexcept nogil:
    """Keep float32 sums of bytes exact, and long sums from drifting as one running sum does."""
    if route.compute == KIND_F32 and multiplies_bytes(block):
        route.total = KIND_I32
        route.deepest = EXACT_DEPTH
        if block.a.kind == KIND_I8:  # a signed byte is half as large
            route.deepest *= 2
        if block.b.kind == KIND_I8:
            route.deepest *= 2
    elif is_single(route.compute):
        if route.leaf == native.across or route.leaf == native.itemwise:
            return  # both keep their totals in float64
        route.deepest = min(route.deepest, <Py_ssize_t>LONGEST_BLOCKED_SUM)
        if block.k > route.deepest and is_half(block.c.kind):
            route.total = KIND_F32
        elif block.k > route.deepest:
            if route.compute == KIND_F32:
                route.total = KIND_F64
            else:
                route.total = KIND_C128
    elif part_kind(route.compute) == KIND_F64 and route.leaf != native.across:
        if route.leaf == native.itemwise:
            route.deepest = LONGEST_LOOP_SUM
        elif not (route.compute == KIND_C128 and route.leaf == native.dots and block.m > 1):
            # The slices of those dot products are sized for a cache, and stay as they are.
            route.deepest = min(DOUBLE_DEPTHS * route.deepest, <Py_ssize_t>LONGEST_BLOCKED_SUM)
        if block.k > max(route.deepest, <Py_ssize_t>LONGEST_LOOP_SUM):
            route.total = route.compute
    elif route.compute != KIND_I32 or not route.total:
        route.deepest = UNLIMITED
