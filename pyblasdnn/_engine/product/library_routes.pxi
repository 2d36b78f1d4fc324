# When a product goes to BLAS or oneDNN, and what must be staged for them.


cdef enum:
    LONGEST_SGEMM_STRIDE = 1 << 24  # in bytes; its kernels hold offsets in 32 bits
    LONGEST_GEMV_SUM = 1 << 10  # a library's gemv then adds about a hundred groups of rows
    LEAST_GEMV_LANES = 4  # which share a sum that runs along memory
    SGEMM_SLICE = 512  # on some CPUs it adds thousands of terms in one run


cdef Status check_backend(Kind result, Call* call) noexcept nogil:
    if call.requested == ONEDNN and (result == KIND_F64 or is_complex(result)):
        return refuse(call, "oneDNN has no float64 or complex products on a CPU")
    if call.requested == BLAS and not blas.is_usable():
        return NO_MEMORY
    return check_onednn(call)


cdef Staging library_staging(
    Matrix x, Py_ssize_t rows, Py_ssize_t cols, Kind compute, Py_ssize_t longest_stride
) noexcept nogil:
    return staged_unless(
        x.kind == compute and blas.can_address(x, rows, cols) and max(rows, cols) <= INT_MAX
        and max(x.row_stride if rows > 1 else 0, x.col_stride if cols > 1 else 0) <= longest_stride,
        BY_COLUMNS if magnitude(x.row_stride) < magnitude(x.col_stride) else BY_ROWS,
    )


cdef bint suits_blas(const Block* block) noexcept nogil:
    """Whether SciPy's BLAS, on the team, is within 3% of our kernels or faster."""
    cdef Kind kind = block.c.kind
    if is_left_untimed(block):
        return True
    if not is_float_or_double(part_kind(kind)):
        return False
    if min(block.m, block.n) == 1:
        return (
            min(max(block.m, block.n), block.k) >= tuned.blas_gemv_side
            and <double>block.m * block.n * block.k * size_of(kind) >= tuned.blas_gemv_bytes
        )
    return min(block.m, block.n, block.k) >= (tuned.blas_double_side if kind == KIND_F64 else tuned.blas_side)


cdef bint is_left_untimed(const Block* block) noexcept nogil:
    """Whether it goes to a BLAS because nobody has timed our kernels for it at this level."""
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


cdef int library_traits(const Block* block, const Case* case, bint tries_primitive) noexcept nogil:
    cdef int primitive = ON_PRIMITIVE if tries_primitive and block.a.kind != KIND_F32 == case.compute else 0
    if case.requested == AUTO:
        if case.traits & OWN and suits_blas(block) and library_can_address(block) and blas.is_usable():
            return ON_BLAS
        return primitive
    return ON_BLAS if case.requested == BLAS else ON_ONEDNN | primitive if case.requested == ONEDNN else 0


cdef bint has_one_contiguous_column(const Block* block, const Case* _case) noexcept nogil:
    return block.n == 1 and cols_contiguous(block.c, block.m)


cdef bint has_one_row(const Block* block, const Case* _case) noexcept nogil:
    return block.m == 1


cdef void stage_for_library(Route* route, const Block* block, Py_ssize_t longest_stride) noexcept nogil:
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


cdef Py_ssize_t staged_bytes(const Route* route, const Block* block) noexcept nogil:
    return size_of(route.compute) * (
        (route.a != AS_IT_LIES) * block.m * block.k + (route.b != AS_IT_LIES) * block.k * block.n
        + (route.c != AS_IT_LIES) * block.m * block.n
    )


cdef void plan_blas(Route* route, const Block* block, const Case* case) noexcept nogil:
    stage_for_library(route, block, 1L << 62)
    if case.compute == KIND_F32 and block.m == 1 and not (route.b or rows_contiguous(block.b, block.n)):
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
    cdef bint repays = work >= tuned.min_primitive_item_work and work * case.matrices >= tuned.min_primitive_work
    return (
        (repays or case.requested == ONEDNN) and (is_half(block.a.kind) or is_integral(block.c.kind))
        and onednn.multiplies_exactly(block.a.kind, block.b.kind)
    )


cdef void plan_primitive(Route* route, const Block* block, const Case* case) noexcept nogil:
    route.compute = route.total = KIND_I32 if is_byte(block.a.kind) else KIND_F32
    route.deepest = onednn.NARROW_DEPTH_BYTES // size_of(block.a.kind)
    route.widest = onednn.NARROW_SIDE
    route.packs = route.stages_itself = True
    route.symmetric = case.traits & OWN_TRANSPOSE
    route.blocking.must_finish = not equals(block.beta, 0)
    if route.blocking.must_finish and is_byte(block.a.kind):
        route.deepest = onednn.UNROUNDED_DEPTH
