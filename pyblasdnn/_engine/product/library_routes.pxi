# When a product goes to BLAS or oneDNN, and what must be staged for them.
#
# Part of products.pyx. It uses:
# - from routes.pxi: Case, ON_BLAS, ON_ONEDNN, ON_PRIMITIVE, OWN, OWN_TRANSPOSE
# - from tuned.py: blas_double_side, blas_side, min_blas_gemv_items, min_blas_side, min_blas_work,
#   min_primitive_item_work, min_primitive_work

from libc.limits cimport INT_MAX

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.onednn cimport routines as onednn
from pyblasdnn._engine.move.moves cimport check_onednn
from pyblasdnn._engine.product.route cimport (
    AS_IT_LIES, BY_COLUMNS, BY_ROWS, Route, Staging, cols_contiguous, rows_contiguous,
    staged_unless,
)
from pyblasdnn._runtime.operands cimport (
    BLAS, KIND_F32, KIND_F64, KIND_I32, NATIVE, NO_MEMORY, ONEDNN, Block, Call, Kind, Matrix,
    Status, equals, is_byte, is_complex, is_float_or_double, is_half, is_integral, is_single,
    magnitude, part_kind, refuse, size_of,
)


cdef enum:
    LONGEST_SGEMM_STRIDE = 1 << 24  # in bytes; its kernels hold offsets in 32 bits
    LONGEST_GEMV_SUM = 1 << 10  # a library's gemv then adds about a hundred groups of rows
    LEAST_GEMV_LANES = 4  # which share a sum that runs along memory
    SGEMM_SLICE = 512  # on some CPUs it adds thousands of terms in one run


cdef Status check_backend(Kind result, Call* call) noexcept nogil:
    """Refuse a product that the backend asked for cannot do."""
    if call.requested == ONEDNN and (result == KIND_F64 or is_complex(result)):
        return refuse(call, "oneDNN has no float64 or complex products on a CPU")
    if call.requested == BLAS and not blas.is_usable():
        return NO_MEMORY
    return check_onednn(call)


cdef Staging library_staging(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Kind compute, Py_ssize_t longest_stride
) noexcept nogil:
    """How a matrix must be copied for a library, if at all."""
    cdef bint is_usable = (
        x.kind == compute and max(rows, cols) <= INT_MAX and blas.can_address(x, rows, cols)
    )
    if rows > 1 and x.row_stride > longest_stride:
        is_usable = False
    if cols > 1 and x.col_stride > longest_stride:
        is_usable = False
    if is_usable:
        return AS_IT_LIES
    if magnitude(x.row_stride) < magnitude(x.col_stride):
        return BY_COLUMNS
    return BY_ROWS


cdef bint suits_blas(const Block* block) noexcept nogil:
    """Whether SciPy's BLAS, on the team, is within 3% of our kernels or faster."""
    cdef Kind kind = block.c.kind
    if is_left_untimed(block):
        return True
    if not is_float_or_double(part_kind(kind)) or min(block.m, block.n) == 1:
        return False
    if kind == KIND_F64:
        return min(block.m, block.n, block.k) >= blas_double_side.value
    return min(block.m, block.n, block.k) >= blas_side.value


cdef bint is_left_untimed(const Block* block) noexcept nogil:
    """Whether it goes to a BLAS because nobody has timed our kernels for it at this level."""
    cdef double work = <double>block.m * block.n * block.k
    if not is_float_or_double(part_kind(block.c.kind)):
        return False
    if min(block.m, block.n) == 1:
        return work >= min_blas_gemv_items.value and max(block.m, block.n) > 1
    return work >= min_blas_work.value and min(block.m, block.n, block.k) >= min_blas_side.value


cdef bint library_can_address(const Block* block) noexcept nogil:
    """Whether a library can take all three matrices as they lie."""
    cdef Kind kind = block.c.kind
    return not (
        library_staging(block.a, block.m, block.k, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.b, block.k, block.n, kind, LONGEST_SGEMM_STRIDE)
        or library_staging(block.c, block.m, block.n, kind, LONGEST_SGEMM_STRIDE)
        or (block.c.col_stride if block.n > 1 else block.c.row_stride) != size_of(kind)
    )


cdef int library_traits(const Block* block, const Case* case, bint tries_primitive) noexcept nogil:
    """The traits that say which libraries' rules may take a product."""
    cdef int primitive = 0
    if tries_primitive and case.compute == KIND_F32 and block.a.kind != KIND_F32:
        primitive = ON_PRIMITIVE
    if case.requested == BLAS:
        return ON_BLAS
    if case.requested == ONEDNN:
        return ON_ONEDNN | primitive
    if case.requested == NATIVE:
        return 0
    if case.traits & OWN and suits_blas(block) and library_can_address(block) and blas.is_usable():
        return ON_BLAS
    return primitive


cdef bint has_one_contiguous_column(const Block* block, const Case* _case) noexcept nogil:
    return block.n == 1 and cols_contiguous(block.c, block.m)


cdef bint has_one_row(const Block* block, const Case* _case) noexcept nogil:
    return block.m == 1


cdef void stage_for_library(
    Route* route, const Block* block, Py_ssize_t longest_stride
) noexcept nogil:
    """Plan the copies and the slices that any library's gemm needs."""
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


cdef Py_ssize_t staged_items(const Route* route, const Block* block) noexcept nogil:
    """The items of each matrix that a route copies."""
    cdef Py_ssize_t items = 0
    if route.a != AS_IT_LIES:
        items += block.m * block.k
    if route.b != AS_IT_LIES:
        items += block.k * block.n
    if route.c != AS_IT_LIES:
        items += block.m * block.n
    return items


cdef void plan_blas(Route* route, const Block* block, const Case* case) noexcept nogil:
    stage_for_library(route, block, 1LL << 62)
    if (
        case.compute == KIND_F32
        and block.m == 1
        and not (route.b or rows_contiguous(block.b, block.n))
    ):
        route.deepest *= LEAST_GEMV_LANES
    route.symmetric = case.traits & OWN_TRANSPOSE
    route.diagonal_leaf = blas.multiply_by_own_transpose
    route.runs_the_team = not blas.runs_on_our_team


cdef void plan_sgemm(Route* route, const Block* block, const Case* _case) noexcept nogil:
    stage_for_library(route, block, LONGEST_SGEMM_STRIDE)
    route.symmetric = False
    if block.k > 2 * SGEMM_SLICE:
        route.deepest = SGEMM_SLICE


cdef bint fits_primitive(const Block* block, const Case* case) noexcept nogil:
    """Whether oneDNN's matmul is exact here, and the work repays making its plan."""
    cdef double work = <double>block.m * block.n * block.k
    cdef bint repays = (
        work >= min_primitive_item_work.value and work * case.matrices >= min_primitive_work.value
    )
    return (
        (repays or case.requested == ONEDNN)
        and (is_half(block.a.kind) or is_integral(block.c.kind))
        and onednn.multiplies_exactly(block.a.kind, block.b.kind)
    )


cdef void plan_primitive(Route* route, const Block* block, const Case* case) noexcept nogil:
    if is_byte(block.a.kind):
        route.compute = route.total = KIND_I32
    else:
        route.compute = KIND_F32
    route.deepest = onednn.NARROW_DEPTH_BYTES // size_of(block.a.kind)
    route.widest = onednn.NARROW_SIDE
    route.packs = route.stages_itself = True
    route.symmetric = case.traits & OWN_TRANSPOSE
    route.blocking.must_finish = not equals(block.beta, 0)
    if route.blocking.must_finish and is_byte(block.a.kind):
        route.deepest = onednn.UNROUNDED_DEPTH
