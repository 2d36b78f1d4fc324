"""gemm, gemv and axpy, which both cython_blas and cython_api have.

A small call goes straight to SciPy's routine, or for cython_api to a kernel of ours where that is
quicker. The engine takes the rest: it shares a large call among the team, and has no limit of size.
"""

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native.kernels cimport simd
from pyblasdnn._backends.native.product cimport TINY_DEPTH, Feed, ProductKernels
from pyblasdnn._cython cimport planned
from pyblasdnn._cython.arrays cimport (
    Array, Stack, is_ordinary, lie_apart, matrix_of, stack_of, transpose_of,
)
from pyblasdnn._cython.flags cimport Operation, is_transpose, operation_for
from pyblasdnn._cython.frames cimport (
    EITHER, ITEM_WORK, LARGE_WORK, WHOLE, Frame, Layout, Number, Operand, Size, begin, clear_vector,
    conjugate_meanwhile, conjugate_of, enter, index_of, layout_of, leave, number_of, read_matrix,
    read_vector, write_matrix, write_vector,
)
from pyblasdnn._runtime.operands cimport (
    AUTO, BLAS, NOTHING_AHEAD, Backend, Block, Kind, Scalar, equals, is_complex, part_kind, size_of,
)
from pyblasdnn.cython_api cimport BAD_ARGUMENT, CONJ_TRANS, NO_TRANS, OK, Status, Transpose

ctypedef void (*Gemm)(
    char* trans_a,
    char* trans_b,
    Size* m,
    Size* n,
    Size* k,
    void* alpha,
    void* a,
    Size* lda,
    void* b,
    Size* ldb,
    void* beta,
    void* c,
    Size* ldc,
) noexcept nogil
ctypedef void (*Gemv)(
    char* trans,
    Size* m,
    Size* n,
    void* alpha,
    void* a,
    Size* lda,
    void* x,
    Size* incx,
    void* beta,
    void* y,
    Size* incy,
) noexcept nogil
ctypedef void (*Axpy)(Size* n, void* alpha, void* x, Size* incx, void* y, Size* incy) noexcept nogil

cdef Gemm* gemms = NULL
cdef Gemv* gemvs = NULL
cdef Axpy* axpys = NULL
# It cannot be loaded inside a nogil call. If that fails, cython_api runs on our own kernels alone.
if blas.load():
    gemms = <Gemm*>blas.find_routines("sgemm dgemm cgemm zgemm")
    gemvs = <Gemv*>blas.find_routines("sgemv dgemv cgemv zgemv")
    axpys = <Axpy*>blas.find_routines("saxpy daxpy caxpy zaxpy")

cdef enum:
    # cython_api calls our tiles itself while all of b stays in L1 or so. From there to a large call
    # it asks the engine, whose planning then takes a few percent.
    LONGEST_SMALL_SIDE = 64
    LEAST_PLANNED_WORK = 300_000
    MOST_LOOPED_MATRICES = 16


cdef inline Array apply_transpose(Transpose trans, const Array* x) noexcept nogil:
    """op(x), but for its conjugation."""
    if trans == NO_TRANS:
        return x[0]
    return transpose_of(x)


cdef inline bint goes_straight(Backend backend, double work, Scalar alpha) noexcept nogil:
    """Whether a call goes straight to BLAS.

    Without terms, or with an alpha of 0, some of its kernels pass a NaN on or leave the result
    unscaled.
    """
    cdef double limit = LEAST_PLANNED_WORK if backend == AUTO else LARGE_WORK
    return gemms != NULL and 0 < work < limit and not equals(alpha, 0)


cdef inline bint suits_our_tiles(
    const Array* a, const Array* b, const Array* c, Scalar alpha
) noexcept nogil:
    """Whether c = a @ b is a small real product that can be read and written in place."""
    return (
        not is_complex(c.kind)
        and alpha.real != 0
        and max(a.rows, a.cols, b.cols) <= LONGEST_SMALL_SIDE
        and is_ordinary(a) and is_ordinary(b) and is_ordinary(c)
        and lie_apart(a, c) and lie_apart(b, c)
    )


cdef inline bint multiply_in_tiles(
    Scalar alpha, const Array* a, const Array* b, Scalar beta, const Array* c
) noexcept nogil:
    """Run c = alpha * a @ b + beta * c on one of our kernels, if its layout suits one.

    Returns whether it did.
    """
    cdef const ProductKernels* kernels = &simd.product[<int>c.kind]
    cdef Block block = Block(
        c.rows, c.cols, a.cols, 1, matrix_of(a), matrix_of(b), matrix_of(c), alpha, beta
    )
    cdef bint is_narrow = block.n <= 2 * kernels.lanes
    cdef Feed feed
    if c.col_stride != size_of(c.kind):
        return False
    if kernels.small and block.m > 1 and is_narrow and b.col_stride == c.col_stride:
        kernels.small(&block)
    elif block.k <= TINY_DEPTH and is_narrow:
        kernels.tiny(&block)
    elif kernels.small and block.m > 1:
        # At a level with masks, OpenBLAS has kernels for small matrices too, which match ours.
        return False
    elif block.m == 1 and block.n > 1 and b.col_stride == c.col_stride:
        kernels.one_row(&block, block.n <= 4 * kernels.lanes)
    elif block.n > 1 and b.col_stride == c.col_stride:
        feed = Feed(kernels.panel * b.col_stride, NULL, 0, NOTHING_AHEAD)
        kernels.strips(&block, &feed)
    elif block.m == 1 and block.k >= kernels.lanes and a.col_stride == b.row_stride == c.col_stride:
        kernels.dots(&block, False, False)
    else:
        return False
    return True


cdef inline bint multiply_natively(
    Scalar alpha, const Array* a, const Array* b, Scalar beta, const Array* c
) noexcept nogil:
    """As `multiply_in_tiles`, which writes by rows.

    A result in columns is that of the transposed product.
    """
    cdef Array left, right, result
    if not suits_our_tiles(a, b, c, alpha):
        return False
    if c.cols > 1 and c.col_stride == size_of(c.kind):
        return multiply_in_tiles(alpha, a, b, beta, c)
    left = transpose_of(b)
    right = transpose_of(a)
    result = transpose_of(c)
    return multiply_in_tiles(alpha, &left, &right, beta, &result)


cdef inline Status gemm_on_blas(
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
    Size k,
) noexcept nogil:
    cdef Frame frame
    cdef Size m = c.rows
    cdef Size n = c.cols
    cdef Number scale = number_of(alpha, c.kind)
    cdef Number kept = number_of(beta, c.kind)
    cdef Layout conjugable = EITHER
    begin(&frame, c.kind)
    cdef Operand result = write_matrix(&frame, c, EITHER, WHOLE)
    # BLAS conjugates only what it also transposes, so such a factor must lie as the result does.
    if is_complex(c.kind):
        conjugable = layout_of(result)
    cdef Operand left = read_matrix(&frame, a, conjugable if trans_a == CONJ_TRANS else EITHER)
    cdef Operand right = read_matrix(&frame, b, conjugable if trans_b == CONJ_TRANS else EITHER)
    cdef char* left_letter = operation_for(trans_a, left.by_rows != result.by_rows, c.kind).letter
    cdef char* right_letter = operation_for(trans_b, right.by_rows != result.by_rows, c.kind).letter
    if result.by_rows:  # c.T = op(b).T @ op(a).T
        m, n = n, m
        left, right = right, left
        left_letter, right_letter = right_letter, left_letter
    if enter(&frame, 0):
        gemms[index_of(c.kind)](
            left_letter,
            right_letter,
            &m,
            &n,
            &k,
            &scale,
            left.data,
            &left.leading,
            right.data,
            &right.leading,
            &kept,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status gemm(
    Backend backend,
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
) noexcept nogil:
    """c = alpha * op(a) @ op(b) + beta * c"""
    cdef Array left = apply_transpose(trans_a, a)
    cdef Array right = apply_transpose(trans_b, b)
    if not (is_transpose(trans_a) and is_transpose(trans_b)):
        return BAD_ARGUMENT
    if left.rows != c.rows or left.cols != right.rows or right.cols != c.cols:
        return BAD_ARGUMENT
    if backend == AUTO and multiply_natively(alpha, &left, &right, beta, c):
        return OK
    if goes_straight(backend, <double>c.rows * c.cols * left.cols, alpha):
        return gemm_on_blas(trans_a, trans_b, alpha, a, b, beta, c, left.cols)
    return planned.multiply(
        backend, trans_a, trans_b, alpha, stack_of(a), stack_of(b), beta, stack_of(c)
    )


cdef inline Status gemv_on_blas(
    Transpose trans, Scalar alpha, const Array* a, const Array* x, Scalar beta, const Array* y
) noexcept nogil:
    cdef Frame frame
    cdef Size m = a.rows
    cdef Size n = a.cols
    begin(&frame, y.kind)
    cdef Operand result = write_vector(&frame, y)
    cdef Operand matrix = read_matrix(&frame, a, EITHER)
    cdef Operation operation = operation_for(trans, matrix.by_rows, y.kind)
    cdef Operand vector = read_vector(&frame, x, operation.lacks_conjugation)
    if operation.lacks_conjugation:
        conjugate_meanwhile(&frame, y, result, WHOLE)
        alpha = conjugate_of(alpha)
        beta = conjugate_of(beta)
    cdef Number scale = number_of(alpha, y.kind)
    cdef Number kept = number_of(beta, y.kind)
    if matrix.by_rows:
        m, n = n, m
    if enter(&frame, 0):
        if equals(beta, 0):
            clear_vector(result, y.rows, y.kind)
            kept = number_of(Scalar(1, 0), y.kind)
        gemvs[index_of(y.kind)](
            operation.letter,
            &m,
            &n,
            &scale,
            matrix.data,
            &matrix.leading,
            vector.data,
            &vector.leading,
            &kept,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status gemv(
    Backend backend,
    Transpose trans,
    Scalar alpha,
    const Array* a,
    const Array* x,
    Scalar beta,
    const Array* y,
) noexcept nogil:
    """y = alpha * op(a) @ x + beta * y"""
    cdef Array left = apply_transpose(trans, a)
    if not is_transpose(trans) or left.rows != y.rows or left.cols != x.rows:
        return BAD_ARGUMENT
    if backend == AUTO and multiply_natively(alpha, &left, x, beta, y):
        return OK
    if goes_straight(BLAS, <double>a.rows * a.cols * ITEM_WORK, alpha):
        return gemv_on_blas(trans, alpha, a, x, beta, y)
    return planned.multiply(
        backend, trans, NO_TRANS, alpha, stack_of(a), stack_of(x), beta, stack_of(y)
    )


cdef inline void add_parts(Kind kind, Size n, Number* scale, Operand x, Operand y) noexcept nogil:
    """Add complex items by the real routine.

    The complex one would mix an infinite part into the other.
    """
    cdef Kind part = part_kind(kind)
    cdef Size x_step = 2 * x.leading
    cdef Size y_step = 2 * y.leading
    if x.leading == y.leading == 1:
        n *= 2
        axpys[index_of(part)](&n, scale, x.data, &x.leading, y.data, &y.leading)
    else:
        axpys[index_of(part)](&n, scale, x.data, &x_step, y.data, &y_step)
        axpys[index_of(part)](
            &n, scale, x.data + size_of(part), &x_step, y.data + size_of(part), &y_step
        )


cdef Status axpy(Backend backend, Scalar alpha, const Array* x, const Array* y) noexcept nogil:
    """y += alpha * x"""
    cdef Frame frame
    cdef Size n = y.rows
    cdef Number scale = number_of(alpha, y.kind)
    if x.rows != n:
        return BAD_ARGUMENT
    if not goes_straight(BLAS, <double>n * ITEM_WORK, alpha):
        return planned.axpy(backend, alpha, x, y)
    begin(&frame, y.kind)
    cdef Operand result = write_vector(&frame, y)
    cdef Operand addend = read_vector(&frame, x, False)
    if enter(&frame, 0):
        if is_complex(y.kind) and alpha.imag == 0:
            add_parts(y.kind, n, &scale, addend, result)
        else:
            axpys[index_of(y.kind)](
                &n, &scale, addend.data, &addend.leading, result.data, &result.leading
            )
    return leave(&frame)


cdef inline Array matrix_in(const Stack* stack, Py_ssize_t index) noexcept nogil:
    """One of a stack of ordinary matrices. A stack of one matrix is shared."""
    cdef Array matrix = stack.first
    if stack.count > 1:
        matrix.data += index * stack.stride
        matrix.end += index * stack.stride
    return matrix


cdef inline bint is_aligned(const Stack* x) noexcept nogil:
    return x.stride & (size_of(part_kind(x.first.kind)) - 1) == 0


cdef inline char* end_of(const Stack* x) noexcept nogil:
    return x.first.end + (x.count - 1) * x.stride


cdef inline bint is_separate_factor(const Stack* x, const Stack* c) noexcept nogil:
    """Whether a stack has the right count, runs forwards, and lies apart from the result."""
    if (
        x.count not in (1, c.count)
        or x.stride < 0
        or not is_aligned(x)
        or not is_ordinary(&x.first)
    ):
        return False
    return end_of(x) <= c.first.data or end_of(c) <= x.first.data


cdef inline bint can_loop_over(const Stack* a, const Stack* b, const Stack* c) noexcept nogil:
    """Whether a few small products can go one by one, as no result overlaps anything."""
    cdef double work = (
        <double>c.count * c.first.rows * c.first.cols * max(a.first.rows, a.first.cols)
    )
    if not (
        0 < c.count <= MOST_LOOPED_MATRICES and work < LEAST_PLANNED_WORK and is_ordinary(&c.first)
    ):
        return False
    if c.stride < c.first.end - c.first.data or not is_aligned(c):
        return False
    return is_separate_factor(a, c) and is_separate_factor(b, c)


cdef Status batched_gemm(
    Backend backend,
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    const Stack* a,
    const Stack* b,
    Scalar beta,
    const Stack* c,
) noexcept nogil:
    """c[i] = alpha * op(a[i]) @ op(b[i]) + beta * c[i]"""
    cdef Array left, right, result
    cdef Status status = OK
    cdef Py_ssize_t i
    if not can_loop_over(a, b, c):
        return planned.multiply(backend, trans_a, trans_b, alpha, a[0], b[0], beta, c[0])
    for i in range(c.count):
        left = matrix_in(a, i)
        right = matrix_in(b, i)
        result = matrix_in(c, i)
        status = gemm(backend, trans_a, trans_b, alpha, &left, &right, beta, &result)
        if status != OK:
            break
    return status
