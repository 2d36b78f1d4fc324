"""BLAS's routines on a matrix and vectors, but for gemv, which is in products.pyx.

Fortran sees the transpose of a matrix that lies by rows. For a Hermitian matrix that is its
conjugate, so those routines then run on the conjugates of the vectors and the scales.

BLAS has no complex symmetric routines at this level. Those of level 3 serve, with each vector as a
matrix of one row.
"""

from pyblasdnn._backends.blas cimport find_routines
from pyblasdnn._cython cimport level3
from pyblasdnn._cython.arrays cimport Array, transpose_of
from pyblasdnn._cython.flags cimport (
    SYMMETRIC, Operation, Symmetry, diag_letter, is_diag, is_hermitian, is_transpose, is_uplo,
    operation_for, uplo_letter,
)
from pyblasdnn._cython.frames cimport (
    EITHER, ITEM_WORK, WHOLE, Frame, Number, Operand, Size, begin, clear_vector,
    conjugate_meanwhile, conjugate_of, enter, index_of, leave, number_of, read_matrix, read_vector,
    write_matrix, write_vector,
)
from pyblasdnn._runtime.operands cimport Scalar, equals, is_complex
from pyblasdnn.cython_api cimport BAD_ARGUMENT, RIGHT, TRANS, Diag, Status, Transpose, Uplo

ctypedef void (*Ger)(
    Size* m, Size* n, void* alpha, void* x, Size* incx, void* y, Size* incy, void* a, Size* lda
) noexcept nogil
ctypedef void (*Her)(
    char* uplo, Size* n, void* alpha, void* x, Size* incx, void* a, Size* lda
) noexcept nogil
ctypedef void (*Her2)(
    char* uplo, Size* n, void* alpha, void* x, Size* incx, void* y, Size* incy, void* a, Size* lda
) noexcept nogil
ctypedef void (*Hemv)(
    char* uplo,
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
ctypedef void (*Trmv)(
    char* uplo, char* trans, char* diag, Size* n, void* a, Size* lda, void* x, Size* incx
) noexcept nogil

cdef Ger* gers = <Ger*>find_routines("sger dger cgeru zgeru")
cdef Ger* conjugating_gers = <Ger*>find_routines("sger dger cgerc zgerc")
cdef Her* hers = <Her*>find_routines("ssyr dsyr cher zher")
cdef Her2* her2s = <Her2*>find_routines("ssyr2 dsyr2 cher2 zher2")
cdef Hemv* hemvs = <Hemv*>find_routines("ssymv dsymv chemv zhemv")
cdef Trmv* trmvs = <Trmv*>find_routines("strmv dtrmv ctrmv ztrmv")
cdef Trmv* trsvs = <Trmv*>find_routines("strsv dtrsv ctrsv ztrsv")


cdef inline double work_on(const Array* a) noexcept nogil:
    return <double>a.rows * a.cols * ITEM_WORK


cdef Status ger(
    Symmetry symmetry, Scalar alpha, const Array* x, const Array* y, const Array* a
) noexcept nogil:
    """a += alpha * outer(x, y), or for HERMITIAN alpha * outer(x, conj(y))"""
    cdef Frame frame
    cdef Size m = a.rows
    cdef Size n = a.cols
    cdef Number scale = number_of(alpha, a.kind)
    cdef bint conjugates = is_hermitian(symmetry, a.kind)
    if x.rows != m or y.rows != n:
        return BAD_ARGUMENT
    begin(&frame, a.kind)
    cdef Operand result = write_matrix(&frame, a, EITHER, WHOLE)
    cdef Operand left = read_vector(&frame, x, False)
    # By rows, the two vectors change places, and gerc would conjugate the wrong one.
    cdef Operand right = read_vector(&frame, y, conjugates and result.by_rows)
    cdef Ger* routines = conjugating_gers if conjugates and not result.by_rows else gers
    if result.by_rows:
        left, right = right, left
        m, n = n, m
    if enter(&frame, work_on(a)):
        routines[index_of(a.kind)](
            &m,
            &n,
            &scale,
            left.data,
            &left.leading,
            right.data,
            &right.leading,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status syr(
    Symmetry symmetry, Uplo uplo, Scalar alpha, const Array* x, const Array* a
) noexcept nogil:
    """a += alpha * outer(x, x), or for HERMITIAN alpha * outer(x, conj(x)), in one triangle"""
    cdef Frame frame
    cdef Array row
    cdef Size n = x.rows
    cdef Number scale = number_of(alpha, a.kind)
    if not is_uplo(uplo) or a.rows != n or a.cols != n:
        return BAD_ARGUMENT
    if symmetry == SYMMETRIC and is_complex(a.kind):
        row = transpose_of(x)
        return level3.syrk(SYMMETRIC, uplo, TRANS, alpha, &row, Scalar(1, 0), a)
    begin(&frame, a.kind)
    cdef Operand result = write_matrix(&frame, a, EITHER, uplo)
    cdef Operand factor = read_vector(&frame, x, result.by_rows and is_complex(a.kind))
    if enter(&frame, work_on(a)):
        hers[index_of(a.kind)](
            uplo_letter(uplo, result.by_rows),
            &n,
            &scale,
            factor.data,
            &factor.leading,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status syr2(
    Symmetry symmetry, Uplo uplo, Scalar alpha, const Array* x, const Array* y, const Array* a
) noexcept nogil:
    """a += p + p.T in one triangle, where p = alpha * outer(x, y)

    For HERMITIAN, p = alpha * outer(x, conj(y)), and its conjugate transpose is added.
    """
    cdef Frame frame
    cdef Array x_row, y_row
    cdef Size n = x.rows
    if not is_uplo(uplo) or y.rows != n or a.rows != n or a.cols != n:
        return BAD_ARGUMENT
    if symmetry == SYMMETRIC and is_complex(a.kind):
        x_row = transpose_of(x)
        y_row = transpose_of(y)
        return level3.syr2k(SYMMETRIC, uplo, TRANS, alpha, &x_row, &y_row, Scalar(1, 0), a)
    begin(&frame, a.kind)
    cdef Operand result = write_matrix(&frame, a, EITHER, uplo)
    cdef bint conjugates = result.by_rows and is_complex(a.kind)
    cdef Operand left = read_vector(&frame, x, conjugates)
    cdef Operand right = read_vector(&frame, y, conjugates)
    if conjugates:
        alpha = conjugate_of(alpha)
    cdef Number scale = number_of(alpha, a.kind)
    if enter(&frame, work_on(a)):
        her2s[index_of(a.kind)](
            uplo_letter(uplo, result.by_rows),
            &n,
            &scale,
            left.data,
            &left.leading,
            right.data,
            &right.leading,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status symv(
    Symmetry symmetry,
    Uplo uplo,
    Scalar alpha,
    const Array* a,
    const Array* x,
    Scalar beta,
    const Array* y,
) noexcept nogil:
    """y = alpha * a @ x + beta * y, where one triangle gives a symmetric or a Hermitian a"""
    cdef Frame frame
    cdef Array x_row, y_row
    cdef Size n = x.rows
    if not is_uplo(uplo) or y.rows != n or a.rows != n or a.cols != n:
        return BAD_ARGUMENT
    if symmetry == SYMMETRIC and is_complex(a.kind):
        x_row = transpose_of(x)
        y_row = transpose_of(y)
        return level3.symm(SYMMETRIC, RIGHT, uplo, alpha, a, &x_row, beta, &y_row)
    begin(&frame, a.kind)
    cdef Operand result = write_vector(&frame, y)
    cdef Operand matrix = read_matrix(&frame, a, EITHER)
    cdef bint conjugates = matrix.by_rows and is_complex(a.kind)
    cdef Operand vector = read_vector(&frame, x, conjugates)
    if conjugates:
        conjugate_meanwhile(&frame, y, result, WHOLE)
        alpha = conjugate_of(alpha)
        beta = conjugate_of(beta)
    cdef Number scale = number_of(alpha, a.kind)
    cdef Number kept = number_of(beta, a.kind)
    if enter(&frame, work_on(a)):
        if equals(beta, 0):
            clear_vector(result, n, a.kind)
            kept = number_of(Scalar(1, 0), a.kind)
        hemvs[index_of(a.kind)](
            uplo_letter(uplo, matrix.by_rows),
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


cdef inline Status apply_triangle(
    Trmv* routines, Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* x
) noexcept nogil:
    """What trmv and trsv share, which is all but the routine."""
    cdef Frame frame
    cdef Size n = x.rows
    if not (is_uplo(uplo) and is_transpose(trans) and is_diag(diag)) or a.rows != n or a.cols != n:
        return BAD_ARGUMENT
    begin(&frame, a.kind)
    cdef Operand result = write_vector(&frame, x)
    cdef Operand matrix = read_matrix(&frame, a, EITHER)
    cdef Operation operation = operation_for(trans, matrix.by_rows, a.kind)
    if operation.lacks_conjugation:
        conjugate_meanwhile(&frame, x, result, WHOLE)
    if enter(&frame, work_on(a)):
        routines[index_of(a.kind)](
            uplo_letter(uplo, matrix.by_rows),
            operation.letter,
            diag_letter(diag),
            &n,
            matrix.data,
            &matrix.leading,
            result.data,
            &result.leading,
        )
    return leave(&frame)


cdef Status trmv(
    Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* x
) noexcept nogil:
    """x = op(a) @ x, where a is triangular"""
    return apply_triangle(trmvs, uplo, trans, diag, a, x)


cdef Status trsv(
    Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* x
) noexcept nogil:
    """x = solve(op(a), x), where a is triangular"""
    return apply_triangle(trsvs, uplo, trans, diag, a, x)
