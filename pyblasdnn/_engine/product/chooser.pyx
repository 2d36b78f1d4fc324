"""From a product's shape, strides and dtypes to its backend. Never from history or timing."""

from libc.limits cimport INT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memset

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native cimport blocking as native
from pyblasdnn._backends.native.kernels cimport MAXIMUM, MINIMUM
from pyblasdnn._backends.onednn cimport library, matmul
from pyblasdnn._engine.move.copy cimport check_onednn
from pyblasdnn._engine.product.masked_routes cimport use_masked
from pyblasdnn._engine.product.native_routes cimport use_native
from pyblasdnn._engine.product.route cimport (
    AS_IT_LIES, BY_COLUMNS, BY_ROWS, LEFT, RIGHT, Product, Role, Route, Staging, Whole, cols_contiguous, describe, flip,
    matrix_count, rows_contiguous, staged_unless,
)
from pyblasdnn._engine.reduce.any_axes cimport ALL_AXES, reduce_axes
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    AUTO, BLAS, KIND_C128, KIND_F32, KIND_F64, KIND_I8, KIND_I32, KIND_I64, KIND_OTHER, NATIVE, NO_MEMORY, OK, ONEDNN,
    Block, Call, Kind, Matrix, Status, accumulator, chose, equals, is_byte, is_complex, is_float_or_double, is_half,
    is_integral, is_single, magnitude, new_call, part_kind, refuse, size_of,
)


cdef enum:
    LONGEST_SGEMM_STRIDE = 1 << 24  # in bytes; its kernels hold offsets in 32 bits
    UNLIMITED = 1 << 30
    EXACT_DEPTH = 256  # 255 * 255 * this is below 2^24, so float32 sums bytes exactly
    # A blocked product of this depth adds about a hundred blocks, and a library's gemv as many groups of rows.
    LONGEST_BLOCKED_SUM = 1 << 15
    LONGEST_GEMV_SUM = 1 << 10
    SGEMM_SLICE = 512  # on some CPUs it adds thousands of terms in one run
    LONGEST_LOOP_SUM = 1 << 13
    DOUBLE_DEPTHS = 4  # float64 slices are this many times deeper


cdef void start_route(Route* route, Kind compute) noexcept nogil:
    memset(route, 0, sizeof(Route))
    route.compute = compute
    route.col_unit = 16
    route.matrix_unit = 1
    route.deepest = route.widest = UNLIMITED


cdef bint is_symmetric(const Product* product) noexcept nogil:
    cdef const Block* block = &product.block
    cdef int axis
    for axis in range(product.ndim):
        if product.strides[<int>LEFT][axis] != product.strides[<int>RIGHT][axis]:
            return False
    return (
        block.a.data == block.b.data and block.m == block.n > 1 and equals(block.beta, 0)
        and block.a.row_stride == block.b.col_stride and block.a.col_stride == block.b.row_stride
        and block.a.kind == block.b.kind
        and (block.count == 1 or block.a.stack_stride == block.b.stack_stride)
        and not (block.a.conjugate or block.b.conjugate)
    )


cdef Staging library_staging(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Kind compute, Py_ssize_t longest_stride
) noexcept nogil:
    return staged_unless(
        x.kind == compute and blas.can_address(x, rows, cols) and max(rows, cols) <= INT_MAX
        and max(x.row_stride if rows > 1 else 0, x.col_stride if cols > 1 else 0) <= longest_stride,
        BY_COLUMNS if magnitude(x.row_stride) < magnitude(x.col_stride) else BY_ROWS,
    )


cdef void stage_for_library(Route* route, Product* product, Py_ssize_t longest_stride) noexcept nogil:
    cdef Block* block = &product.block
    if block.n == 1 and cols_contiguous(block.c, block.m):
        flip(product)
    route.a = library_staging(block.a, block.m, block.k, route.compute, longest_stride)
    route.b = library_staging(block.b, block.k, block.n, route.compute, longest_stride)
    route.c = staged_unless(
        blas.lies_by_rows(block.c, block.m, block.n)
        and not library_staging(block.c, block.m, block.n, route.compute, longest_stride),
        BY_ROWS,
    )
    route.packs = True
    # Libraries scale an operand first, or a complex one by a real number as if that were complex.
    if not equals(block.alpha, 1) or not (equals(block.beta, 0) or equals(block.beta, 1)):
        route.total = route.compute
    if is_single(route.compute) and block.m == 1:
        route.deepest = LONGEST_GEMV_SUM


cdef void count_copies(const Route* route, const Product* product, Call* call) noexcept nogil:
    cdef const Block* block = &product.block
    call.copied_bytes += matrix_count(product) * size_of(route.compute) * (
        (route.a != AS_IT_LIES) * block.m * block.k + (route.b != AS_IT_LIES) * block.k * block.n
        + (route.c != AS_IT_LIES) * block.m * block.n
    )


cdef Status use_blas(Route* route, Product* product, const char* reason, Call* call) noexcept nogil:
    stage_for_library(route, product, 1L << 62)
    route.symmetric = is_symmetric(product)
    route.leaf = blas.multiply
    route.diagonal_leaf = blas.multiply_by_own_transpose
    route.runs_the_team = not blas.runs_on_our_team
    count_copies(route, product, call)
    if route.symmetric:
        return chose(call, BLAS, "syrk", "a symmetric result needs half the work")
    return chose(call, BLAS, <const char*>"gemv" if product.block.m == 1 else <const char*>"gemm", reason)


cdef Status use_sgemm(Route* route, Product* product, Call* call) noexcept nogil:
    stage_for_library(route, product, LONGEST_SGEMM_STRIDE)
    route.leaf = matmul.sgemm
    if product.block.k > 2 * SGEMM_SLICE:
        route.deepest = SGEMM_SLICE
    count_copies(route, product, call)
    return chose(call, ONEDNN, "sgemm", "level with our own kernel or faster")


cdef bint suits_primitive(const Product* product, Call* call) noexcept nogil:
    """Whether oneDNN's matmul is exact here, and the work repays making its plan."""
    cdef const Block* block = &product.block
    cdef double work = <double>block.m * block.n * block.k
    cdef bint repays = (
        work >= tuned.min_primitive_item_work and work * matrix_count(product) >= tuned.min_primitive_work
    )
    cdef bint is_wanted = call.requested == ONEDNN or (call.requested == AUTO and repays)
    cdef bint has_its_result = is_half(block.a.kind) or is_integral(block.c.kind)
    return is_wanted and has_its_result and matmul.multiplies_exactly(block.a.kind, block.b.kind)


cdef Status use_primitive(Route* route, const Product* product, Call* call) noexcept nogil:
    cdef const Block* block = &product.block
    route.compute = route.total = KIND_I32 if is_byte(block.a.kind) else KIND_F32
    route.leaf = matmul.narrow
    route.deepest = matmul.NARROW_DEPTH_BYTES // size_of(block.a.kind)
    route.widest = matmul.NARROW_SIDE
    route.packs = route.stages_itself = True
    route.symmetric = is_symmetric(product)
    route.blocking.must_finish = not equals(block.beta, 0)
    if route.blocking.must_finish and is_byte(block.a.kind):
        route.deepest = matmul.UNROUNDED_DEPTH
    return chose(call, ONEDNN, "matmul", "the CPU has instructions for this dtype")


cdef bint suits_sgemm(const Block* block) noexcept nogil:
    cdef bint is_large = <double>block.m * block.n * block.k >= tuned.min_sgemm_work
    return is_large and block.c.kind == KIND_F32 and equals(block.alpha, 1) and library.is_present


cdef bint suits_blas(const Block* block) noexcept nogil:
    cdef double work = <double>block.m * block.n * block.k
    if not is_float_or_double(part_kind(block.c.kind)):
        return False
    if min(block.m, block.n) == 1:
        return work >= tuned.min_blas_gemv_items and max(block.m, block.n) > 1
    return work >= tuned.min_blas_work and min(block.m, block.n, block.k) >= tuned.min_blas_side


cdef bint library_can_address(const Block* block) noexcept nogil:
    cdef Kind kind = block.c.kind
    return not (
        library_staging(block.a, block.m, block.k, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.b, block.k, block.n, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.c, block.m, block.n, kind, LONGEST_SGEMM_STRIDE)
        or (block.c.col_stride if block.n > 1 else block.c.row_stride) != size_of(kind)
    )


cdef double largest_magnitude(const Product* product, Role role) noexcept nogil:
    """Of an operand of 64-bit integers."""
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
    """Counts and labels are mostly small, and float64 multiplies several times faster than 64-bit integers."""
    cdef const Block* block = &product.block
    return (
        block.a.kind == block.b.kind == block.c.kind == KIND_I64
        and min(block.m, block.n, block.k) >= tuned.min_checked_integer_side
        and largest_magnitude(product, LEFT) * largest_magnitude(product, RIGHT) * block.k < 2.0 ** 52
    )


cdef inline bint multiplies_bytes(const Block* block) noexcept nogil:
    return is_byte(block.c.kind) or (block.c.kind == KIND_I32 and is_byte(block.a.kind) and is_byte(block.b.kind))


cdef Kind compute_kind(const Product* product) noexcept nogil:
    """The kind that the leaf works in, or KIND_OTHER if we have no kernel."""
    cdef Kind result = product.block.c.kind
    if is_half(result) or multiplies_bytes(&product.block):
        return KIND_F32
    return KIND_F64 if result == KIND_I64 and is_exact_in_double(product) else result


cdef Status check_backend(Kind result, Call* call) noexcept nogil:
    if call.requested == ONEDNN and (result == KIND_F64 or is_complex(result)):
        return refuse(call, "oneDNN has no float64 or complex products on a CPU")
    if call.requested == BLAS and not blas.is_usable():
        return NO_MEMORY
    return check_onednn(call)


cdef Status choose_leaf(Route* route, Product* product, bint tries_primitive, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    cdef bint has_own_kinds = block.a.kind == block.b.kind == block.c.kind == route.compute
    tries_primitive &= not call.is_for_numpy
    if block.a.kind != KIND_F32 == route.compute and tries_primitive and suits_primitive(product, call):
        return use_primitive(route, product, call)
    if call.requested == ONEDNN:
        return use_sgemm(route, product, call)
    if call.requested == BLAS:
        return use_blas(route, product, "", call)
    if call.requested == AUTO and has_own_kinds and not call.is_for_numpy:
        if suits_blas(block) and library_can_address(block) and blas.is_usable():
            return use_blas(route, product, "our own kernels were never timed on such a CPU", call)
        if suits_sgemm(block) and library_can_address(block) and not is_symmetric(product):
            return use_sgemm(route, product, call)
    # Mirroring an item costs as much as computing a shallow one.
    cdef bint repays_mirroring = block.n >= tuned.min_symmetric_side and block.k >= tuned.min_symmetric_depth
    route.symmetric = repays_mirroring and is_symmetric(product)
    if is_float_or_double(route.compute):
        use_native(route, product, call)
    else:
        use_masked(route, product, call)
    if route.symmetric:
        chose(call, NATIVE, "symmetric", "a symmetric result needs half the work")
    return OK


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
        if route.leaf == native.across or route.leaf == native.loops:
            return  # both keep their totals in float64
        route.deepest = min(route.deepest, <Py_ssize_t>LONGEST_BLOCKED_SUM)
        if block.k > route.deepest and is_half(block.c.kind):
            route.total = KIND_F32
        elif block.k > route.deepest:
            route.total = KIND_F64 if route.compute == KIND_F32 else KIND_C128
    elif part_kind(route.compute) == KIND_F64 and route.leaf != native.across:
        if route.leaf == native.loops:
            route.deepest = LONGEST_LOOP_SUM
        elif not (route.compute == KIND_C128 and route.leaf == native.dots and block.m > 1):  # whose slices fit a cache
            route.deepest = min(DOUBLE_DEPTHS * route.deepest, <Py_ssize_t>LONGEST_BLOCKED_SUM)
        if block.k > max(route.deepest, <Py_ssize_t>LONGEST_LOOP_SUM):
            route.total = route.compute
    elif route.compute != KIND_I32 or not route.total:
        route.deepest = UNLIMITED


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
    status = choose_leaf(route, product, tries_primitive, call)
    bound_depth(route, block)
    return status
