# CBLAS's flags, and the letters that Fortran takes for them.
#
# Fortran reads a matrix by columns, so it sees the transpose of one that lies by rows. Each
# function here is told whether that is so, and gives the letter that then means what the caller
# asked for.

from pyblasdnn._runtime.operands cimport Kind, is_complex
from pyblasdnn.cython_api cimport (
    CONJ_TRANS, LEFT, LOWER, NO_TRANS, NON_UNIT, RIGHT, TRANS, UNIT, UPPER, Diag, Side, Transpose,
    Uplo,
)


# Whether a routine conjugates the factor that it transposes, as the Hermitian ones do.
cdef enum Symmetry:
    SYMMETRIC, HERMITIAN

# What Fortran is to do to a matrix.
cdef struct Operation:
    char* letter
    # Fortran conjugates only what it also transposes. Where that is not wanted, the routine is run
    # on the conjugates of its other operands instead: conj(a) @ x = conj(a @ conj(x)).
    bint lacks_conjugation


cdef inline bint is_transpose(Transpose trans) noexcept nogil:
    return trans == NO_TRANS or trans == TRANS or trans == CONJ_TRANS


cdef inline bint is_uplo(Uplo uplo) noexcept nogil:
    return uplo == UPPER or uplo == LOWER


cdef inline bint is_diag(Diag diag) noexcept nogil:
    return diag == UNIT or diag == NON_UNIT


cdef inline bint is_side(Side side) noexcept nogil:
    return side == LEFT or side == RIGHT


cdef inline bint is_hermitian(Symmetry symmetry, Kind kind) noexcept nogil:
    """For real numbers, the Hermitian routines are the symmetric ones."""
    return symmetry == HERMITIAN and is_complex(kind)


cdef inline char* uplo_letter(Uplo uplo, bint is_transposed) noexcept nogil:
    if (uplo == UPPER) != is_transposed:
        return "U"
    return "L"


cdef inline char* side_letter(Side side, bint is_transposed) noexcept nogil:
    if (side == LEFT) != is_transposed:
        return "L"
    return "R"


cdef inline char* diag_letter(Diag diag) noexcept nogil:
    if diag == UNIT:
        return "U"
    return "N"


cdef inline Operation operation_for(Transpose trans, bint is_transposed, Kind kind) noexcept nogil:
    cdef bint conjugates = trans == CONJ_TRANS and is_complex(kind)
    if (trans == NO_TRANS) != is_transposed:
        return Operation("N", conjugates)
    if conjugates:
        return Operation("C", False)
    return Operation("T", False)
