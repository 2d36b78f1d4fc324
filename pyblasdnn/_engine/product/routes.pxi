# From a product's shape, strides and kinds to its route, by a table of rules.
# History and timing have no say, so a call always gives the same bits.
#
# Part of products.pyx. It uses:
# - from complex_routes.pxi: fits_complex_direct, fits_complex_dots, fits_complex_sweep,
#   fits_swept_tiles, fits_turned_complex_dots, has_long_columns, plan_complex_direct,
#   plan_complex_dots, plan_complex_packed, plan_complex_sweep, plan_swept_tiles
# - from library_routes.pxi: check_backend, fits_primitive, has_one_contiguous_column, has_one_row,
#   library_traits, plan_blas, plan_primitive, plan_sgemm, staged_items
# - from precision.pxi: bound_depth, compute_kind
# - from real_routes.pxi: fits_across, fits_deep_sweep, fits_direct, fits_dots, fits_itemwise,
#   fits_many_short_dots, fits_one_row, fits_shallow, fits_small, fits_sweep, fits_tall, fits_tiny,
#   fits_very_few_dots, has_transposed_weights, is_cheaper_turned, is_cheapest_as_dots, plan_across,
#   plan_direct, plan_dots, plan_nothing, plan_one_row, plan_packed, plan_shallow, plan_small,
#   plan_sweep, plan_tall, plan_tiny, runs_down_its_long_side
# - from short_routes.pxi: fits_short_direct, fits_short_dots, fits_short_row, fits_short_tiny,
#   has_result_in_columns, is_short
# - from tuned.py: min_symmetric_depth, min_symmetric_side, thin_vectors

from libc.string cimport memset

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native cimport kernels as native
from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._backends.native.product cimport ProductKernels
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._engine.product.route cimport (
    LEFT, RIGHT, Product, Route, cols_contiguous, flip, matrix_count, rows_contiguous, turned,
)
from pyblasdnn._runtime.operands cimport (
    AUTO, BLAS, KIND_OTHER, NATIVE, OK, ONEDNN, Backend, Block, Call, Kind, Leaf, Status,
    accumulator, chose, equals, invariant, is_float_or_double, refuse, size_of,
)


cdef enum:
    MOST_RULES = 64
    UNLIMITED = 1 << 30

# What holds of a product either way round. A rule needs some of these.
cdef enum Trait:
    SHORT = 1  # so small that it goes straight to a leaf, on operands as they lie
    LONG = 2
    REAL = 4  # computed in float32 or float64
    COMPLEX = 8  # or integer or bool, whose kernels are of the same design
    OWN_FACTORS = 16  # a and b are of the kind that is computed in
    OWN = 32  # and so is c
    WHOLE = 64  # not computed as one triangle
    THIN = 128  # a side fills few vectors
    BROAD = 256
    OWN_TRANSPOSE = 512
    ON_PRIMITIVE = 1024
    ON_ONEDNN = 2048
    ON_BLAS = 4096

# c = a @ b as it is given, or turned into c.T = b.T @ a.T.
cdef enum Side:
    GIVEN = 1
    TURNED = 2
    EITHER = 3

# What the rules know of a product, beside its block.
cdef struct Case:
    int traits
    Kind compute
    const ProductKernels* kernels
    Py_ssize_t lanes, matrices
    Backend requested

ctypedef bint (*Fits)(const Block* block, const Case* case) noexcept nogil
ctypedef void (*Plan)(Route* route, const Block* block, const Case* case) noexcept nogil

cdef struct Rule:
    const char* name
    const char* reason
    int needs
    Side sides
    Fits fits
    Plan plan
    Leaf leaf  # NULL if the rule only turns the product, for those below it
    Backend backend

cdef Rule rules[MOST_RULES]
cdef int rule_count = 0


cdef void rule(
    const char* name, const char* reason, int needs, Side sides, Fits fits, Plan plan, Leaf leaf
) noexcept:
    """Add a rule: if a product has these traits and `fits`, then `plan` routes it to the leaf."""
    global rule_count
    invariant(rule_count < MOST_RULES)
    cdef Backend backend = NATIVE
    if needs & ON_BLAS:
        backend = BLAS
    elif needs & (ON_ONEDNN | ON_PRIMITIVE):
        backend = ONEDNN
    rules[rule_count] = Rule(name, reason, needs, sides, fits, plan, leaf, backend)
    rule_count += 1


cdef void turn_if(int needs, Fits fits) noexcept:
    """Add a rule that only restates a product as its transpose, for the rules after it."""
    rule(NULL, NULL, needs, GIVEN, fits, NULL, NULL)


cdef bint always(const Block* _block, const Case* _case) noexcept nogil:
    return True


cdef const char* READ_AS_THEY_LIE = "few rows: the weights are read once, as they lie"
cdef const char* READ_IN_ORDER = "few rows: the weights are read once, in order"
cdef const char* SUMS_IN_REGISTERS = "the sums stay in registers"
cdef const char* B_IN_REGISTERS = "b fits in registers"
cdef const char* NO_PACKING = "small enough to need no packing"
cdef const char* IN_PANELS = "b is copied into panels that stay in cache"
cdef const char* HALF_THE_WORK = "a symmetric result needs half the work"
cdef const char* AS_FAST = "as fast as our own kernels here, or faster"
cdef const char* HAS_INSTRUCTIONS = "the CPU has instructions for this dtype"
cdef const char* SCATTERED = "too short or too scattered for vectors"
cdef const char* INTERLEAVED = "interleaved matrices: each lane takes one"
cdef const char* IN_ORDER = "the result is written in order"
cdef const char* FEW_COLUMNS = "few columns: the rows are read once, in order"

# The first rule that fits is taken. These are for short products.
turn_if(SHORT, has_result_in_columns)
rule("dots", READ_AS_THEY_LIE, SHORT, GIVEN, fits_short_dots, plan_dots, native.dots)
rule("tiny", B_IN_REGISTERS, SHORT | REAL, GIVEN, fits_short_tiny, plan_tiny, native.tiny)
rule("one_row", SUMS_IN_REGISTERS, SHORT, GIVEN, fits_short_row, plan_one_row, native.one_row)
rule("direct", NO_PACKING, SHORT, GIVEN, fits_short_direct, plan_small, native.panels)

# The libraries.
rule("matmul", HAS_INSTRUCTIONS, ON_PRIMITIVE, GIVEN, fits_primitive, plan_primitive, onednn.narrow)
turn_if(ON_ONEDNN, has_one_contiguous_column)
rule("sgemm", AS_FAST, ON_ONEDNN, GIVEN, always, plan_sgemm, onednn.sgemm)
turn_if(ON_BLAS, has_one_contiguous_column)
rule("syrk", HALF_THE_WORK, ON_BLAS | OWN_TRANSPOSE, GIVEN, always, plan_blas, blas.multiply)
rule("gemv", AS_FAST, ON_BLAS, GIVEN, has_one_row, plan_blas, blas.multiply)
rule("gemm", AS_FAST, ON_BLAS, GIVEN, always, plan_blas, blas.multiply)

# Small matrices and their stacks.
rule("direct", NO_PACKING, LONG | REAL | OWN, GIVEN, fits_small, plan_small, native.panels)
rule("across", INTERLEAVED, LONG | OWN, EITHER, fits_across, plan_across, native.across)
rule("itemwise", SCATTERED, WHOLE | OWN, GIVEN, fits_itemwise, plan_nothing, native.itemwise)

# float32 and float64.
rule(
    "one_row",
    SUMS_IN_REGISTERS,
    WHOLE | REAL | OWN,
    EITHER,
    fits_one_row,
    plan_one_row,
    native.one_row,
)
rule(
    "dots",
    READ_AS_THEY_LIE,
    WHOLE | REAL | OWN,
    EITHER,
    fits_many_short_dots,
    plan_dots,
    native.dots,
)
turn_if(WHOLE | REAL, runs_down_its_long_side)
rule("tiny", B_IN_REGISTERS, WHOLE | REAL | OWN_FACTORS, GIVEN, fits_tiny, plan_tiny, native.tiny)
rule("shallow", IN_ORDER, WHOLE | REAL | OWN, GIVEN, fits_shallow, plan_shallow, native.tiny)
rule("dots", READ_AS_THEY_LIE, WHOLE | THIN, EITHER, is_cheapest_as_dots, plan_dots, native.dots)
turn_if(WHOLE | THIN, is_cheaper_turned)
rule("swept", READ_IN_ORDER, WHOLE | BROAD | OWN, TURNED, fits_deep_sweep, plan_sweep, native.sweep)
rule("swept", READ_IN_ORDER, WHOLE | REAL | OWN, GIVEN, fits_sweep, plan_sweep, native.sweep)
rule("dots", READ_AS_THEY_LIE, WHOLE | BROAD, GIVEN, fits_dots, plan_dots, native.dots)
rule("dots", READ_AS_THEY_LIE, WHOLE | BROAD, TURNED, fits_very_few_dots, plan_dots, native.dots)
turn_if(WHOLE | BROAD | OWN_FACTORS, has_transposed_weights)
rule("tall", FEW_COLUMNS, LONG | REAL, GIVEN, fits_tall, plan_tall, native.panels)
rule("direct", NO_PACKING, LONG | REAL, GIVEN, fits_direct, plan_direct, native.panels)
rule("packed", IN_PANELS, LONG | REAL, GIVEN, always, plan_packed, native.panels)

# Complex numbers, integers and bools.
rule(
    "dots",
    READ_AS_THEY_LIE,
    WHOLE | COMPLEX,
    GIVEN,
    fits_complex_dots,
    plan_complex_dots,
    native.dots,
)
rule(
    "dots",
    READ_AS_THEY_LIE,
    WHOLE | COMPLEX,
    TURNED,
    fits_turned_complex_dots,
    plan_complex_dots,
    native.dots,
)
turn_if(WHOLE | COMPLEX, has_long_columns)
rule(
    "one_row",
    SUMS_IN_REGISTERS,
    WHOLE | COMPLEX | OWN,
    GIVEN,
    fits_one_row,
    plan_one_row,
    native.one_row,
)
rule(
    "swept",
    READ_IN_ORDER,
    WHOLE | COMPLEX | OWN,
    GIVEN,
    fits_complex_sweep,
    plan_complex_sweep,
    native.sweep,
)
rule(
    "swept", READ_IN_ORDER, LONG | COMPLEX, GIVEN, fits_swept_tiles, plan_swept_tiles, native.panels
)
rule(
    "direct",
    NO_PACKING,
    LONG | COMPLEX,
    GIVEN,
    fits_complex_direct,
    plan_complex_direct,
    native.panels,
)
rule("packed", IN_PANELS, LONG | COMPLEX, GIVEN, always, plan_complex_packed, native.panels)


cdef const Rule* follow_rules(
    Route* route, Product* product, const Case* case, Call* call
) noexcept nogil:
    """Plan the route by the first rule that fits, and return it. Some short products have none."""
    cdef Block* block = &product.block
    cdef Block other
    cdef const Rule* each
    cdef int index
    for index in range(rule_count):
        each = &rules[index]
        if each.needs & ~case.traits:
            continue
        if not (each.sides & GIVEN and each.fits(block, case)):
            if not each.sides & TURNED:
                continue
            other = turned(block)
            if not each.fits(&other, case):
                continue
            flip(product)
        if each.leaf == NULL:
            flip(product)
            continue
        route.leaf = each.leaf
        each.plan(route, block, case)
        chose(call, each.backend, each.name, each.reason)
        return each
    return NULL


cdef void start_route(Route* route, Kind compute) noexcept nogil:
    """Reset a route to no staging and no limits."""
    memset(route, 0, sizeof(Route))
    route.compute = compute
    route.col_unit = 16
    route.matrix_unit = 1
    route.deepest = route.widest = UNLIMITED


cdef inline Case case_of(
    Kind compute, int traits, Py_ssize_t matrices, const Call* call
) noexcept nogil:
    cdef const ProductKernels* kernels = &simd.product[<int>compute]
    traits |= REAL if is_float_or_double(compute) else COMPLEX
    return Case(traits, compute, kernels, kernels.lanes, matrices, call.requested)


cdef bint multiply_if_short(Product* product, Call* call) noexcept nogil:
    """Multiply a short product at once, and return whether it was one.
    Simplifying and scheduling would take longer than its arithmetic.
    """
    cdef Route route
    if call.requested != AUTO or product.ndim or not is_short(&product.block):
        return False
    cdef Case case = case_of(product.block.c.kind, SHORT, 1, call)
    route.compute = case.compute
    memset(&route.blocking, 0, sizeof(route.blocking))
    return (
        follow_rules(&route, product, &case, call)
        and route.leaf(&product.block, &route.blocking) == OK
    )


cdef bint is_symmetric(const Product* product) noexcept nogil:
    """Whether it is a @ a.T, whose result is symmetric."""
    cdef const Block* block = &product.block
    if block.a.data != block.b.data or block.a.kind != block.b.kind:
        return False
    if not block.m == block.n > 1 or not equals(block.beta, 0):
        return False
    if block.a.row_stride != block.b.col_stride or block.a.col_stride != block.b.row_stride:
        return False
    if block.count > 1 and block.a.stack_stride != block.b.stack_stride:
        return False
    cdef int axis
    for axis in range(product.ndim):
        if product.strides[<int>LEFT][axis] != product.strides[<int>RIGHT][axis]:
            return False
    return not (block.a.conjugate or block.b.conjugate)


cdef Case long_case(
    const Product* product, Route* route, bint tries_primitive, const Call* call
) noexcept nogil:
    """Find the traits of a product that is not short."""
    cdef const Block* block = &product.block
    cdef Case case = case_of(route.compute, LONG, matrix_count(product), call)
    if block.a.kind == block.b.kind == case.compute:
        case.traits |= OWN_FACTORS
        if block.c.kind == case.compute:
            case.traits |= OWN
    if case.traits & REAL:
        if case.traits & OWN and min(block.m, block.n) < thin_vectors.value * case.lanes:
            case.traits |= THIN
        else:
            case.traits |= BROAD
    if is_symmetric(product):
        case.traits |= OWN_TRANSPOSE
        # Mirroring an item costs as much as computing a shallow one.
        route.symmetric = (
            block.n >= min_symmetric_side.value and block.k >= min_symmetric_depth.value
        )
    if not route.symmetric:
        case.traits |= WHOLE
    if not call.is_for_numpy:
        case.traits |= library_traits(block, &case, tries_primitive)
    return case


cdef Status choose(Route* route, Product* product, bint tries_primitive, Call* call) noexcept nogil:
    """Fill in the route. The product may be restated as its transpose."""
    cdef Block* block = &product.block
    cdef Status status = check_backend(block.c.kind, call)
    if status != OK:
        return status
    start_route(route, compute_kind(product))
    if route.compute == KIND_OTHER:
        return refuse(call, "there is no kernel for this dtype")
    if not rows_contiguous(block.c, block.n) and cols_contiguous(block.c, block.m):
        flip(product)
    if block.k == 0 or equals(block.alpha, 0):
        block.k = 0
        route.total = accumulator(block.c.kind)
        return chose(call, NATIVE, "scale", "nothing to multiply")
    cdef Case case = long_case(product, route, tries_primitive, call)
    cdef const Rule* taken = follow_rules(route, product, &case, call)
    if taken.backend == NATIVE and route.symmetric:
        chose(call, NATIVE, "symmetric", HALF_THE_WORK)
    elif taken.backend != NATIVE:
        call.copied_bytes += case.matrices * staged_items(route, block) * size_of(route.compute)
    bound_depth(route, block)
    return OK
