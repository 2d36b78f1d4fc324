"""From a product's shape, strides and dtypes to its backend. Never from history or timing."""

from libc.limits cimport INT_MAX
from libc.string cimport memset

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native cimport scalars
from pyblasdnn._backends.native.kernels cimport LEVEL_AVX2, LEVEL_AVX512, TINY_DEPTH, level
from pyblasdnn._backends.onednn cimport library, matmul
from pyblasdnn._engine.move.copy cimport check_onednn
from pyblasdnn._engine.product.native_routes cimport has_transposed_weights, is_small, use_native, use_small
from pyblasdnn._engine.product.route cimport (
    AS_IT_LIES, BY_COLUMNS, BY_ROWS, Product, Route, Staging, cols_contiguous, flip, matrix_count, rows_contiguous,
    staged_unless,
)
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._runtime.operands cimport (
    AUTO, BLAS, KIND_F32, NATIVE, OK, ONEDNN, UNSUPPORTED, Block, Call, Kind, Matrix, Scalar, Status, chose, equals,
    is_complex, is_float_or_double, magnitude, refuse, size_of,
)


cdef enum:
    LONGEST_SGEMM_STRIDE = 1 << 24  # in bytes; its kernels hold offsets in 32 bits


cdef void start_route(Route* route, Kind compute) noexcept nogil:
    memset(route, 0, sizeof(Route))
    route.compute = compute
    route.blocking.threads = 1
    route.col_unit = 16


cdef bint is_symmetric(const Product* product) noexcept nogil:
    cdef const Block* block = &product.block
    cdef int axis
    for axis in range(product.ndim):
        if product.strides[0][axis] != product.strides[1][axis]:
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
    route.runs_the_team = not blas.runs_on_our_team
    count_copies(route, product, call)
    if route.symmetric:
        return chose(call, BLAS, "syrk", "a symmetric result needs half the work")
    return chose(call, BLAS, <const char*>"gemv" if product.block.m == 1 else <const char*>"gemm", reason)


cdef Status use_sgemm(Route* route, Product* product, Call* call) noexcept nogil:
    stage_for_library(route, product, LONGEST_SGEMM_STRIDE)
    route.leaf = matmul.sgemm
    count_copies(route, product, call)
    return chose(call, ONEDNN, "sgemm", "level with our own kernel or faster")


cdef bint suits_primitive(const Product* product, Call* call) noexcept nogil:
    """Whether oneDNN's matmul is exact here, and the work repays making its plan."""
    cdef const Block* block = &product.block
    cdef double work = <double>block.m * block.n * block.k
    cdef bint repays = (
        work >= tuned.min_primitive_item_work
        and work * matrix_count(product) >= tuned.min_primitive_work
    )
    return (
        (call.requested == ONEDNN or (call.requested == AUTO and repays))
        and matmul.multiplies_exactly(block.a.kind, block.b.kind) and matmul.can_take(block)
        and not is_symmetric(product)
    )


cdef bint suits_sgemm(const Block* block) noexcept nogil:
    return (
        level == LEVEL_AVX512 and block.c.kind == KIND_F32 and library.is_present
        and min(block.m, block.n // 2, block.k) >= tuned.min_sgemm_side
        and <double>block.m * block.n * block.k >= tuned.min_sgemm_work
    )


cdef bint suits_blas(const Block* block) noexcept nogil:
    cdef Py_ssize_t length = max(block.m, block.n), along_k = block.b.row_stride if block.m == 1 else block.a.col_stride
    if min(block.m, block.n) > 1:
        return level != LEVEL_AVX2 and min(block.m, block.n, block.k) >= (
            tuned.min_blas_float32_side if block.c.kind == KIND_F32 else tuned.min_blas_side
        )
    return (
        along_k != size_of(block.a.kind)  # the vector scales whole rows
        and length >= tuned.min_blas_gemv_side and <double>length * block.k >= tuned.min_blas_gemv_items
    )


cdef bint library_can_address(const Block* block) noexcept nogil:
    cdef Kind kind = block.c.kind
    return not (
        library_staging(block.a, block.m, block.k, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.b, block.k, block.n, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.c, block.m, block.n, kind, LONGEST_SGEMM_STRIDE)
        or (block.c.col_stride if block.n > 1 else block.c.row_stride) != size_of(kind)
    )


cdef Status choose_real(Route* route, Product* product, Call* call) noexcept nogil:
    cdef Block* block = &product.block
    if block.k <= TINY_DEPTH or not block.a.kind == block.b.kind == block.c.kind == route.compute:
        return use_native(route, product, call)
    if is_small(block):
        return use_small(route, block, call)
    if is_symmetric(product):
        if block.n >= tuned.min_syrk_side and library_can_address(block):
            return use_blas(route, product, "", call)
    elif not has_transposed_weights(block):
        if suits_sgemm(block) and library_can_address(block):
            return use_sgemm(route, product, call)
        if suits_blas(block) and library_can_address(block):
            return use_blas(route, product, "level with our own kernel or faster", call)
    return use_native(route, product, call)


cdef inline Kind compute_kind(Kind result) noexcept nogil:
    return result if is_float_or_double(result) or is_complex(result) else KIND_F32


cdef Status check_backend(Kind result, Call* call) noexcept nogil:
    if call.requested == ONEDNN and compute_kind(result) != KIND_F32:
        return refuse(call, "oneDNN has no float64 or complex products on a CPU")
    return check_onednn(call)


cdef Status choose(Route* route, Product* product, bint tries_primitive, Call* call) noexcept nogil:
    """Fill in the route. The product may be restated as its transpose."""
    cdef Block* block = &product.block
    cdef Kind compute = compute_kind(block.c.kind)
    start_route(route, compute)
    if check_backend(compute, call) != OK:
        return UNSUPPORTED
    if not rows_contiguous(block.c, block.n) and cols_contiguous(block.c, block.m):
        flip(product)
    if block.k == 0 or equals(block.alpha, 0):
        block.k = 0
        block.alpha = Scalar(0, 0)
        route.leaf = scalars.multiply
        route.c = staged_unless(block.c.kind == compute, BY_ROWS)
        return chose(call, NATIVE, "scale", "nothing to multiply")
    if block.a.kind != compute and tries_primitive and suits_primitive(product, call):
        route.leaf = matmul.matmul
        route.runs_the_team = True
        return chose(call, ONEDNN, "matmul", "the CPU has instructions for this dtype")
    if call.requested == ONEDNN:
        return use_sgemm(route, product, call)
    if call.requested == BLAS or (
        call.requested == AUTO and is_complex(compute)
        and <double>block.m * block.n * block.k >= tuned.min_blas_complex_work
    ):
        return use_blas(route, product, "the fastest for complex numbers", call)
    if call.requested == NATIVE or is_complex(compute):
        return use_native(route, product, call)
    return choose_real(route, product, call)
