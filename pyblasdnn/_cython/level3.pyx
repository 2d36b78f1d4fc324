"""BLAS's routines on matrices, but for gemm, which is in products.pyx.

Fortran sees the transpose of a result that lies by rows. It is then given the transposed equation,
in which the factors change sides: (a @ b).T = b.T @ a.T.
"""

from pyblasdnn._backends.blas cimport find_routines
from pyblasdnn._cython.arrays cimport Array
from pyblasdnn._cython.flags cimport (
    Operation, Symmetry, diag_letter, is_diag, is_hermitian, is_side, is_transpose, is_uplo,
    operation_for, side_letter, uplo_letter,
)
from pyblasdnn._cython.frames cimport (
    EITHER, WHOLE, Frame, Layout, Number, Operand, Part, Size, begin, conjugate_meanwhile,
    conjugate_of, enter, index_of, layout_of, leave, number_of, read_matrix, write_matrix,
)
from pyblasdnn._runtime.operands cimport Kind, Scalar, is_complex
from pyblasdnn.cython_api cimport (
    BAD_ARGUMENT, CONJ_TRANS, LEFT, NO_TRANS, TRANS, Diag, Side, Status, Transpose, Uplo,
)

ctypedef void (*Symm)(
    char* side,
    char* uplo,
    Size* m,
    Size* n,
    void* alpha,
    void* a,
    Size* lda,
    void* b,
    Size* ldb,
    void* beta,
    void* c,
    Size* ldc,
) noexcept nogil
ctypedef void (*Syrk)(
    char* uplo,
    char* trans,
    Size* n,
    Size* k,
    void* alpha,
    void* a,
    Size* lda,
    void* beta,
    void* c,
    Size* ldc,
) noexcept nogil
ctypedef void (*Syr2k)(
    char* uplo,
    char* trans,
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
ctypedef void (*Trmm)(
    char* side,
    char* uplo,
    char* trans,
    char* diag,
    Size* m,
    Size* n,
    void* alpha,
    void* a,
    Size* lda,
    void* b,
    Size* ldb,
) noexcept nogil

cdef Symm* symms = <Symm*>find_routines("ssymm dsymm csymm zsymm")
cdef Symm* hemms = <Symm*>find_routines("ssymm dsymm chemm zhemm")
cdef Syrk* syrks = <Syrk*>find_routines("ssyrk dsyrk csyrk zsyrk")
cdef Syrk* herks = <Syrk*>find_routines("ssyrk dsyrk cherk zherk")
cdef Syr2k* syr2ks = <Syr2k*>find_routines("ssyr2k dsyr2k csyr2k zsyr2k")
cdef Syr2k* her2ks = <Syr2k*>find_routines("ssyr2k dsyr2k cher2k zher2k")
cdef Trmm* trmms = <Trmm*>find_routines("strmm dtrmm ctrmm ztrmm")
cdef Trmm* trsms = <Trmm*>find_routines("strsm dtrsm ctrsm ztrsm")


cdef inline bint fits_side(const Array* a, Side side, const Array* b) noexcept nogil:
    """Whether a is square, and can multiply b from that side."""
    cdef Py_ssize_t length = b.rows if side == LEFT else b.cols
    return is_side(side) and a.rows == length and a.cols == length


cdef Status symm(
    Symmetry symmetry,
    Side side,
    Uplo uplo,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
) noexcept nogil:
    """c = alpha * a @ b + beta * c, or on the RIGHT alpha * b @ a + beta * c

    One triangle gives a symmetric or a Hermitian a.
    """
    cdef Frame frame
    cdef Size m = c.rows
    cdef Size n = c.cols
    cdef Number scale = number_of(alpha, c.kind)
    cdef Number kept = number_of(beta, c.kind)
    if not is_uplo(uplo) or not fits_side(a, side, c) or b.rows != m or b.cols != n:
        return BAD_ARGUMENT
    begin(&frame, c.kind)
    cdef Operand result = write_matrix(&frame, c, EITHER, WHOLE)
    # These routines can transpose nothing. Only a symmetric a is the same either way.
    cdef Operand general = read_matrix(&frame, b, layout_of(result))
    cdef Layout square_layout = EITHER
    cdef Symm* routines = symms
    if is_hermitian(symmetry, c.kind):
        square_layout = layout_of(result)
        routines = hemms
    cdef Operand square = read_matrix(&frame, a, square_layout)
    if result.by_rows:
        m, n = n, m
    if enter(&frame, <double>m * n * a.rows):
        routines[index_of(c.kind)](
            side_letter(side, result.by_rows),
            uplo_letter(uplo, square.by_rows),
            &m,
            &n,
            &scale,
            square.data,
            &square.leading,
            general.data,
            &general.leading,
            &kept,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef inline Py_ssize_t rank_of_update(
    Symmetry symmetry, Transpose trans, const Array* a, const Array* c
) noexcept nogil:
    """The columns of op(a), if op(a) times its own transpose has the shape of c. Otherwise -1."""
    # A complex routine has only the transpose that keeps the symmetry of c.
    cdef Transpose refused = TRANS if is_hermitian(symmetry, c.kind) else CONJ_TRANS
    if not is_transpose(trans) or (trans == refused and is_complex(c.kind)) or c.rows != c.cols:
        return -1
    if trans == NO_TRANS:
        return a.cols if a.rows == c.rows else -1
    return a.rows if a.cols == c.rows else -1


cdef inline char* update_letter(
    Symmetry symmetry, Transpose trans, bint is_transposed, Kind kind
) noexcept nogil:
    if (trans == NO_TRANS) != is_transposed:
        return "N"
    if is_hermitian(symmetry, kind):
        return "C"
    return "T"


cdef Status syrk(
    Symmetry symmetry,
    Uplo uplo,
    Transpose trans,
    Scalar alpha,
    const Array* a,
    Scalar beta,
    const Array* c,
) noexcept nogil:
    """c = alpha * op(a) @ op(a).T + beta * c in one triangle.

    For HERMITIAN, the second factor is conjugated too.
    """
    cdef Frame frame
    cdef Size n = c.rows
    cdef Size k = rank_of_update(symmetry, trans, a, c)
    cdef Number scale = number_of(alpha, c.kind)
    cdef Number kept = number_of(beta, c.kind)
    if not is_uplo(uplo) or k < 0:
        return BAD_ARGUMENT
    begin(&frame, c.kind)
    cdef Operand result = write_matrix(&frame, c, EITHER, uplo)
    cdef Operand factor = read_matrix(&frame, a, EITHER)
    cdef Syrk* routines = syrks
    if is_hermitian(symmetry, c.kind):
        routines = herks
        # From the transpose of a, it computes the transpose of the update, which is its conjugate.
        if factor.by_rows != result.by_rows:
            conjugate_meanwhile(&frame, c, result, <Part>uplo)
    if enter(&frame, <double>n * n * k):
        routines[index_of(c.kind)](
            uplo_letter(uplo, result.by_rows),
            update_letter(symmetry, trans, factor.by_rows, c.kind),
            &n,
            &k,
            &scale,
            factor.data,
            &factor.leading,
            &kept,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status syr2k(
    Symmetry symmetry,
    Uplo uplo,
    Transpose trans,
    Scalar alpha,
    const Array* a,
    const Array* b,
    Scalar beta,
    const Array* c,
) noexcept nogil:
    """c = p + p.T + beta * c in one triangle, where p = alpha * op(a) @ op(b).T

    For HERMITIAN, each of those transposes conjugates too.
    """
    cdef Frame frame
    cdef Size n = c.rows
    cdef Size k = rank_of_update(symmetry, trans, a, c)
    if not is_uplo(uplo) or k < 0 or b.rows != a.rows or b.cols != a.cols:
        return BAD_ARGUMENT
    begin(&frame, c.kind)
    cdef Operand result = write_matrix(&frame, c, EITHER, uplo)
    cdef Operand left = read_matrix(&frame, a, EITHER)
    cdef Operand right = read_matrix(&frame, b, layout_of(left))  # one letter serves both
    cdef Syr2k* routines = syr2ks
    if is_hermitian(symmetry, c.kind):
        routines = her2ks
        # From the transposes of a and b, and the conjugate of alpha, it computes the conjugate of
        # the update.
        if left.by_rows:
            alpha = conjugate_of(alpha)
        if left.by_rows != result.by_rows:
            conjugate_meanwhile(&frame, c, result, <Part>uplo)
    cdef Number scale = number_of(alpha, c.kind)
    cdef Number kept = number_of(beta, c.kind)
    if enter(&frame, 2.0 * n * n * k):
        routines[index_of(c.kind)](
            uplo_letter(uplo, result.by_rows),
            update_letter(symmetry, trans, left.by_rows, c.kind),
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


cdef inline Status apply_triangle(
    Trmm* routines,
    Side side,
    Uplo uplo,
    Transpose trans,
    Diag diag,
    Scalar alpha,
    const Array* a,
    const Array* b,
) noexcept nogil:
    """What trmm and trsm share, which is all but the routine."""
    cdef Frame frame
    cdef Size m = b.rows
    cdef Size n = b.cols
    if not (is_uplo(uplo) and is_transpose(trans) and is_diag(diag) and fits_side(a, side, b)):
        return BAD_ARGUMENT
    begin(&frame, b.kind)
    cdef Operand result = write_matrix(&frame, b, EITHER, WHOLE)
    cdef Operand triangle = read_matrix(&frame, a, EITHER)
    # The transposed equation transposes op(a) as well. If a lies by rows too, the two cancel.
    cdef Operation operation = operation_for(trans, triangle.by_rows != result.by_rows, b.kind)
    if operation.lacks_conjugation:
        conjugate_meanwhile(&frame, b, result, WHOLE)
        alpha = conjugate_of(alpha)
    cdef Number scale = number_of(alpha, b.kind)
    if result.by_rows:
        m, n = n, m
    if enter(&frame, <double>m * n * a.rows):
        routines[index_of(b.kind)](
            side_letter(side, result.by_rows),
            uplo_letter(uplo, triangle.by_rows),
            operation.letter,
            diag_letter(diag),
            &m,
            &n,
            &scale,
            triangle.data,
            &triangle.leading,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status trmm(
    Side side, Uplo uplo, Transpose trans, Diag diag, Scalar alpha, const Array* a, const Array* b
) noexcept nogil:
    """b = alpha * op(a) @ b, or on the RIGHT alpha * b @ op(a), where a is triangular"""
    return apply_triangle(trmms, side, uplo, trans, diag, alpha, a, b)


cdef Status trsm(
    Side side, Uplo uplo, Transpose trans, Diag diag, Scalar alpha, const Array* a, const Array* b
) noexcept nogil:
    """b = alpha * inv(op(a)) @ b, or on the RIGHT alpha * b @ inv(op(a)), where a is triangular"""
    return apply_triangle(trsms, side, uplo, trans, diag, alpha, a, b)
