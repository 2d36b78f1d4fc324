"""LAPACK's Cholesky, LU and triangular solves. Each returns LAPACK's `info`, or a negated Status.

LAPACK reads right-hand sides only by columns. Where they lie by rows, the same steps are taken with
BLAS's triangular solves, which need no copy. LU exchanges rows, so a matrix that lies by rows must
be copied to be factored.
"""

from libc.stdint cimport int64_t

from pyblasdnn._backends.blas cimport find_routines
from pyblasdnn._cython cimport level1, level2, level3
from pyblasdnn._cython.arrays cimport Array, Pivots, vector_at
from pyblasdnn._cython.flags cimport (
    Operation, diag_letter, is_diag, is_transpose, is_uplo, operation_for, uplo_letter,
)
from pyblasdnn._cython.frames cimport (
    BY_COLUMNS, EITHER, WHOLE, Frame, Operand, Size, allocate, array_of, begin, conjugate_meanwhile,
    enter, index_of, leave, read_matrix, write_matrix,
)
from pyblasdnn._runtime.operands cimport KIND_F64, Scalar, is_complex, is_single, size_of
from pyblasdnn.cython_api cimport (
    BAD_ARGUMENT, CONJ_TRANS, LEFT, LOWER, NO_TRANS, NON_UNIT, OK, UNIT, UNSUPPORTED, UPPER, Diag,
    Status, Transpose, Uplo,
)

ctypedef void (*Potrf)(char* uplo, Size* n, void* a, Size* lda, Size* info) noexcept nogil
ctypedef void (*Potrs)(
    char* uplo, Size* n, Size* nrhs, void* a, Size* lda, void* b, Size* ldb, Size* info
) noexcept nogil
ctypedef void (*Getrf)(
    Size* m, Size* n, void* a, Size* lda, void* pivots, Size* info
) noexcept nogil
ctypedef void (*Getrs)(
    char* trans,
    Size* n,
    Size* nrhs,
    void* a,
    Size* lda,
    const void* pivots,
    void* b,
    Size* ldb,
    Size* info,
) noexcept nogil
ctypedef void (*Gesv)(
    Size* n, Size* nrhs, void* a, Size* lda, void* pivots, void* b, Size* ldb, Size* info
) noexcept nogil
ctypedef void (*Getri)(
    Size* n, void* a, Size* lda, const void* pivots, void* work, Size* lwork, Size* info
) noexcept nogil
ctypedef void (*Trtrs)(
    char* uplo,
    char* trans,
    char* diag,
    Size* n,
    Size* nrhs,
    void* a,
    Size* lda,
    void* b,
    Size* ldb,
    Size* info,
) noexcept nogil

cdef enum:
    BLOCK_SIDE = 64  # getri works in blocks of this many columns, if it has room for one

cdef Potrf* potrfs = <Potrf*>find_routines("spotrf dpotrf cpotrf zpotrf")
cdef Potrf* potris = <Potrf*>find_routines("spotri dpotri cpotri zpotri")
cdef Potrs* potrses = <Potrs*>find_routines("spotrs dpotrs cpotrs zpotrs")
cdef Potrs* posvs = <Potrs*>find_routines("sposv dposv cposv zposv")
cdef Getrf* getrfs = <Getrf*>find_routines("sgetrf dgetrf cgetrf zgetrf")
cdef Getrs* getrses = <Getrs*>find_routines("sgetrs dgetrs cgetrs zgetrs")
cdef Gesv* gesvs = <Gesv*>find_routines("sgesv dgesv cgesv zgesv")
cdef Getri* getris = <Getri*>find_routines("sgetri dgetri cgetri zgetri")
cdef Trtrs* trtrses = <Trtrs*>find_routines("strtrs dtrtrs ctrtrs ztrtrs")


cdef bint lapack_has_wide_pivots() noexcept:
    """Whether SciPy was built with 64-bit integers, for which an array of ints is too short."""
    cdef Size one = 1
    cdef Size info = 0
    cdef double item = 1
    cdef int64_t pivot = -1
    getrfs[index_of(KIND_F64)](&one, &one, &item, &one, &pivot, &info)
    return pivot == 1


cdef bint has_wide_pivots = lapack_has_wide_pivots()


cdef inline int outcome(Frame* frame, Size info) noexcept nogil:
    """Leave the frame, and give what the caller is to get."""
    cdef Status status = leave(frame)
    if status != OK:
        return -status
    return <int>info


cdef inline bint is_system(const Array* a, const Array* b) noexcept nogil:
    return a.rows == a.cols and b.rows == a.rows


cdef inline double cube_of(const Array* a) noexcept nogil:
    return <double>a.rows * a.cols * min(a.rows, a.cols)


cdef inline double solving_work(const Array* b) noexcept nogil:
    return <double>b.rows * b.rows * b.cols


cdef Status solve_triangle(
    Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* b
) noexcept nogil:
    """b = solve(op(a), b), by BLAS, in any layout."""
    cdef Array column
    if b.cols != 1:
        return level3.trsm(LEFT, uplo, trans, diag, Scalar(1, 0), a, b)
    column = vector_at(b.kind, b.data, b.rows, b.row_stride)
    return level2.trsv(uplo, trans, diag, a, &column)


cdef inline int on_hermitian_matrix(Potrf* routines, Uplo uplo, const Array* a) noexcept nogil:
    """What potrf and potri share.

    By rows, Fortran sees the other triangle of the conjugate. Its factor, or its inverse, read by
    rows, is ours.
    """
    cdef Frame frame
    cdef Size n = a.rows
    cdef Size info = 0
    if not is_uplo(uplo) or a.cols != n:
        return -BAD_ARGUMENT
    begin(&frame, a.kind)
    cdef Operand matrix = write_matrix(&frame, a, EITHER, uplo)
    if enter(&frame, cube_of(a)):
        routines[index_of(a.kind)](
            uplo_letter(uplo, matrix.by_rows), &n, matrix.data, &matrix.leading, &info
        )
    return outcome(&frame, info)


cdef int potrf(Uplo uplo, const Array* a) noexcept nogil:
    """Factor a = l @ l.H or a = u.H @ u, in that triangle."""
    return on_hermitian_matrix(potrfs, uplo, a)


cdef int potri(Uplo uplo, const Array* a) noexcept nogil:
    """Turn a factor from potrf into that triangle of the inverse."""
    return on_hermitian_matrix(potris, uplo, a)


cdef int solve_cholesky_by_blas(Uplo uplo, const Array* factor, const Array* b) noexcept nogil:
    cdef Transpose first = NO_TRANS
    cdef Transpose second = CONJ_TRANS
    if uplo == UPPER:
        first, second = second, first
    cdef Status status = solve_triangle(uplo, first, NON_UNIT, factor, b)
    if status == OK:
        status = solve_triangle(uplo, second, NON_UNIT, factor, b)
    return -status


cdef inline int solve_hermitian(
    bint must_factor, Uplo uplo, const Array* a, const Array* b
) noexcept nogil:
    """What posv and potrs share. The first must factor a, and the second is given its factor."""
    cdef Frame frame
    cdef Size n = b.rows
    cdef Size count = b.cols
    cdef Size info = 0
    cdef Operand matrix
    cdef Array left, right
    if not is_uplo(uplo) or not is_system(a, b):
        return -BAD_ARGUMENT
    begin(&frame, a.kind)
    cdef Operand sides = write_matrix(&frame, b, EITHER, WHOLE)
    if must_factor:
        matrix = write_matrix(&frame, a, EITHER, uplo)
    else:
        matrix = read_matrix(&frame, a, EITHER)

    if sides.by_rows:
        left = array_of(matrix, a)
        right = array_of(sides, b)
        if enter(&frame, 0):  # each step has a guard of its own
            if must_factor:
                info = potrf(uplo, &left)
            if info == 0:
                info = solve_cholesky_by_blas(uplo, &left, &right)
        return outcome(&frame, info)

    cdef Potrs* routines = posvs if must_factor else potrses
    if matrix.by_rows and is_complex(a.kind):
        conjugate_meanwhile(&frame, b, sides, WHOLE)
    if enter(&frame, solving_work(b) + must_factor * cube_of(a)):
        routines[index_of(a.kind)](
            uplo_letter(uplo, matrix.by_rows),
            &n,
            &count,
            matrix.data,
            &matrix.leading,
            sides.data,
            &sides.leading,
            &info,
        )
    return outcome(&frame, info)


cdef int potrs(Uplo uplo, const Array* a, const Array* b) noexcept nogil:
    """b = solve(m, b), where a holds the factor of m from potrf."""
    return solve_hermitian(False, uplo, a, b)


cdef int posv(Uplo uplo, const Array* a, const Array* b) noexcept nogil:
    """b = solve(a, b), where one triangle gives a positive definite a, and gets its factor."""
    return solve_hermitian(True, uplo, a, b)


cdef inline Status judge_pivots(Pivots pivots, Py_ssize_t count, bint are_read) noexcept nogil:
    """LAPACK would follow a pivot out of the matrix."""
    cdef Py_ssize_t i
    if pivots.length < count:
        return BAD_ARGUMENT
    if are_read:
        for i in range(count):
            if not 1 <= pivots.rows[i] <= count:
                return BAD_ARGUMENT
    return UNSUPPORTED if has_wide_pivots else OK


cdef int getrf(const Array* a, Pivots pivots) noexcept nogil:
    """Factor a = p @ l @ u."""
    cdef Frame frame
    cdef Size m = a.rows
    cdef Size n = a.cols
    cdef Size info = 0
    cdef Status status = judge_pivots(pivots, min(m, n), False)
    if status != OK:
        return -status
    begin(&frame, a.kind)
    cdef Operand matrix = write_matrix(&frame, a, BY_COLUMNS, WHOLE)
    if enter(&frame, cube_of(a)):
        getrfs[index_of(a.kind)](&m, &n, matrix.data, &matrix.leading, pivots.rows, &info)
    return outcome(&frame, info)


cdef void exchange_rows(const Array* b, Pivots pivots, bint is_backwards) noexcept nogil:
    cdef Array first, second
    cdef Py_ssize_t step, row
    for step in range(b.rows):
        row = b.rows - 1 - step if is_backwards else step
        first = vector_at(b.kind, b.data + row * b.row_stride, b.cols, b.col_stride)
        second = vector_at(
            b.kind, b.data + (pivots.rows[row] - 1) * b.row_stride, b.cols, b.col_stride
        )
        if first.data != second.data:
            level1.swap(&first, &second)


cdef int solve_lu_by_blas(
    Transpose trans, const Array* factors, Pivots pivots, const Array* b
) noexcept nogil:
    cdef Status status
    if trans == NO_TRANS:
        exchange_rows(b, pivots, False)
        status = solve_triangle(LOWER, trans, UNIT, factors, b)
        return -(status or solve_triangle(UPPER, trans, NON_UNIT, factors, b))
    status = solve_triangle(UPPER, trans, NON_UNIT, factors, b)
    status = status or solve_triangle(LOWER, trans, UNIT, factors, b)
    exchange_rows(b, pivots, True)
    return -status


cdef int getrs(Transpose trans, const Array* a, Pivots pivots, const Array* b) noexcept nogil:
    """b = solve(op(m), b), where a and the pivots hold the factors of m from getrf."""
    cdef Frame frame
    cdef Size n = b.rows
    cdef Size count = b.cols
    cdef Size info = 0
    cdef Array left, right
    if not is_transpose(trans) or not is_system(a, b):
        return -BAD_ARGUMENT
    cdef Status status = judge_pivots(pivots, n, True)
    if status != OK:
        return -status
    begin(&frame, a.kind)
    cdef Operand sides = write_matrix(&frame, b, EITHER, WHOLE)
    cdef Operand matrix = read_matrix(&frame, a, EITHER)
    if sides.by_rows or matrix.by_rows:
        left = array_of(matrix, a)
        right = array_of(sides, b)
        if enter(&frame, 0):  # each step has a guard of its own
            info = solve_lu_by_blas(trans, &left, pivots, &right)
    elif enter(&frame, solving_work(b)):
        getrses[index_of(a.kind)](
            operation_for(trans, False, a.kind).letter,
            &n,
            &count,
            matrix.data,
            &matrix.leading,
            pivots.rows,
            sides.data,
            &sides.leading,
            &info,
        )
    return outcome(&frame, info)


cdef int gesv(const Array* a, Pivots pivots, const Array* b) noexcept nogil:
    """b = solve(a, b). The matrix gets its factors, as from getrf."""
    cdef Frame frame
    cdef Size n = b.rows
    cdef Size count = b.cols
    cdef Size info = 0
    cdef Array left, right
    if not is_system(a, b):
        return -BAD_ARGUMENT
    cdef Status status = judge_pivots(pivots, n, False)
    if status != OK:
        return -status
    begin(&frame, a.kind)
    cdef Operand sides = write_matrix(&frame, b, EITHER, WHOLE)
    cdef Operand matrix = write_matrix(&frame, a, BY_COLUMNS, WHOLE)
    # With no right-hand side, OpenBLAS's gesv would not factor.
    if sides.by_rows or count == 0:
        left = array_of(matrix, a)
        right = array_of(sides, b)
        if enter(&frame, 0):  # each step has a guard of its own
            info = getrf(&left, pivots)
            if info == 0:
                info = solve_lu_by_blas(NO_TRANS, &left, pivots, &right)
    elif enter(&frame, solving_work(b) + cube_of(a)):
        gesvs[index_of(a.kind)](
            &n, &count, matrix.data, &matrix.leading, pivots.rows, sides.data, &sides.leading, &info
        )
    return outcome(&frame, info)


cdef int getri(const Array* a, Pivots pivots) noexcept nogil:
    """Turn the factors from getrf into the inverse."""
    cdef Frame frame
    cdef Size n = a.rows
    cdef Size info = 0
    if a.cols != n:
        return -BAD_ARGUMENT
    cdef Status status = judge_pivots(pivots, n, True)
    if status != OK:
        return -status
    begin(&frame, a.kind)
    cdef Operand matrix = write_matrix(&frame, a, BY_COLUMNS, WHOLE)
    cdef Size room = n * BLOCK_SIDE if n > BLOCK_SIDE else max(n, 1)
    cdef char* workspace = allocate(&frame, room * size_of(a.kind))
    if enter(&frame, cube_of(a)):
        getris[index_of(a.kind)](
            &n, matrix.data, &matrix.leading, pivots.rows, workspace, &room, &info
        )
    return outcome(&frame, info)


cdef inline bint is_zero(const char* item, const Array* like) noexcept nogil:
    cdef int last = is_complex(like.kind)
    if is_single(like.kind):
        return (<float*>item)[0] == 0 and (<float*>item)[last] == 0
    return (<double*>item)[0] == 0 and (<double*>item)[last] == 0


cdef Size first_zero_on_diagonal(const Array* a) noexcept nogil:
    """Its position from 1, as LAPACK's `info` gives it, or 0 if there is none."""
    cdef Py_ssize_t i
    for i in range(a.rows):
        if is_zero(a.data + i * (a.row_stride + a.col_stride), a):
            return i + 1
    return 0


cdef int trtrs(
    Uplo uplo, Transpose trans, Diag diag, const Array* a, const Array* b
) noexcept nogil:
    """b = solve(op(a), b), where a is triangular.

    Unlike trsm, it first looks for a zero on the diagonal.
    """
    cdef Frame frame
    cdef Size n = b.rows
    cdef Size count = b.cols
    cdef Size info = 0
    cdef Array left, right
    if not (is_uplo(uplo) and is_transpose(trans) and is_diag(diag) and is_system(a, b)):
        return -BAD_ARGUMENT
    begin(&frame, a.kind)
    cdef Operand sides = write_matrix(&frame, b, EITHER, WHOLE)
    cdef Operand matrix = read_matrix(&frame, a, EITHER)
    cdef Operation operation = operation_for(trans, matrix.by_rows, a.kind)
    if sides.by_rows or operation.lacks_conjugation or count == 0:
        left = array_of(matrix, a)
        right = array_of(sides, b)
        if enter(&frame, 0):  # the solve has a guard of its own
            if diag == NON_UNIT:
                info = first_zero_on_diagonal(&left)
            if info == 0:
                info = -solve_triangle(uplo, trans, diag, &left, &right)
    elif enter(&frame, solving_work(b)):
        trtrses[index_of(a.kind)](
            uplo_letter(uplo, matrix.by_rows),
            operation.letter,
            diag_letter(diag),
            &n,
            &count,
            matrix.data,
            &matrix.leading,
            sides.data,
            &sides.leading,
            &info,
        )
    return outcome(&frame, info)
