# LAPACK's solves on memoryviews, where a matrix means what it does in NumPy. It runs SciPy's
# library.
#
#     from pyblasdnn cimport cython_lapack as lapack
#     info = lapack.dposv(lapack.LOWER, a, b)    # a and b are double[:, ::1]
#
# Each routine has a fused form, as in posv[double](...), and typed ones under LAPACK's own names.
# All are nogil, and safe inside a prange. b has a column for each right-hand side.
#
# They return 0, or LAPACK's positive `info` for a singular or an indefinite matrix, or a negated
# Status such as -BAD_ARGUMENT, after which nothing is written. docs/cython.md is the guide.

from pyblasdnn.cython_api cimport (  # no-cython-lint
    BAD_ARGUMENT, CONJ_TRANS, LEFT, LIBRARY_FAILED, LOWER, NO_MEMORY, NO_TRANS, NON_UNIT, OK, RIGHT,
    TRANS, UNIT, UNSUPPORTED, UPPER, Diag, Side, Status, Transpose, Uplo, number,
)

# tools/generate_bindings.py writes the rest of this file, from tools/bindings_table.py.

# a = l @ l.H, or for UPPER a = u.H @ u
# One triangle gives a positive definite a, and gets its factor.
cdef int potrf(Uplo uplo, number[:, :] a) noexcept nogil
cdef int spotrf(Uplo uplo, float[:, :] a) noexcept nogil
cdef int dpotrf(Uplo uplo, double[:, :] a) noexcept nogil
cdef int cpotrf(Uplo uplo, float complex[:, :] a) noexcept nogil
cdef int zpotrf(Uplo uplo, double complex[:, :] a) noexcept nogil

# b = solve(m, b), where a holds the factor of m from potrf
cdef int potrs(Uplo uplo, const number[:, :] a, number[:, :] b) noexcept nogil
cdef int spotrs(Uplo uplo, const float[:, :] a, float[:, :] b) noexcept nogil
cdef int dpotrs(Uplo uplo, const double[:, :] a, double[:, :] b) noexcept nogil
cdef int cpotrs(Uplo uplo, const float complex[:, :] a, float complex[:, :] b) noexcept nogil
cdef int zpotrs(Uplo uplo, const double complex[:, :] a, double complex[:, :] b) noexcept nogil

# b = solve(a, b), by potrf and then potrs
cdef int posv(Uplo uplo, number[:, :] a, number[:, :] b) noexcept nogil
cdef int sposv(Uplo uplo, float[:, :] a, float[:, :] b) noexcept nogil
cdef int dposv(Uplo uplo, double[:, :] a, double[:, :] b) noexcept nogil
cdef int cposv(Uplo uplo, float complex[:, :] a, float complex[:, :] b) noexcept nogil
cdef int zposv(Uplo uplo, double complex[:, :] a, double complex[:, :] b) noexcept nogil

# a = inv(m) in one triangle, where that holds the factor of m from potrf
cdef int potri(Uplo uplo, number[:, :] a) noexcept nogil
cdef int spotri(Uplo uplo, float[:, :] a) noexcept nogil
cdef int dpotri(Uplo uplo, double[:, :] a) noexcept nogil
cdef int cpotri(Uplo uplo, float complex[:, :] a) noexcept nogil
cdef int zpotri(Uplo uplo, double complex[:, :] a) noexcept nogil

# a = p @ l @ u
# a gets u, and l without its diagonal of ones. Row i was exchanged with row pivots[i] - 1, in turn.
cdef int getrf(number[:, :] a, int[::1] pivots) noexcept nogil
cdef int sgetrf(float[:, :] a, int[::1] pivots) noexcept nogil
cdef int dgetrf(double[:, :] a, int[::1] pivots) noexcept nogil
cdef int cgetrf(float complex[:, :] a, int[::1] pivots) noexcept nogil
cdef int zgetrf(double complex[:, :] a, int[::1] pivots) noexcept nogil

# b = solve(op(m), b), where a and pivots hold the factors of m from getrf
cdef int getrs(
    Transpose trans, const number[:, :] a, const int[::1] pivots, number[:, :] b,
) noexcept nogil
cdef int sgetrs(
    Transpose trans, const float[:, :] a, const int[::1] pivots, float[:, :] b,
) noexcept nogil
cdef int dgetrs(
    Transpose trans, const double[:, :] a, const int[::1] pivots, double[:, :] b,
) noexcept nogil
cdef int cgetrs(
    Transpose trans, const float complex[:, :] a, const int[::1] pivots, float complex[:, :] b,
) noexcept nogil
cdef int zgetrs(
    Transpose trans, const double complex[:, :] a, const int[::1] pivots, double complex[:, :] b,
) noexcept nogil

# b = solve(a, b), by getrf and then getrs
cdef int gesv(number[:, :] a, int[::1] pivots, number[:, :] b) noexcept nogil
cdef int sgesv(float[:, :] a, int[::1] pivots, float[:, :] b) noexcept nogil
cdef int dgesv(double[:, :] a, int[::1] pivots, double[:, :] b) noexcept nogil
cdef int cgesv(float complex[:, :] a, int[::1] pivots, float complex[:, :] b) noexcept nogil
cdef int zgesv(double complex[:, :] a, int[::1] pivots, double complex[:, :] b) noexcept nogil

# a = inv(m), where a and pivots hold the factors of m from getrf
cdef int getri(number[:, :] a, const int[::1] pivots) noexcept nogil
cdef int sgetri(float[:, :] a, const int[::1] pivots) noexcept nogil
cdef int dgetri(double[:, :] a, const int[::1] pivots) noexcept nogil
cdef int cgetri(float complex[:, :] a, const int[::1] pivots) noexcept nogil
cdef int zgetri(double complex[:, :] a, const int[::1] pivots) noexcept nogil

# b = solve(op(a), b), where a is triangular
# Unlike trsm, it reports a zero on the diagonal.
cdef int trtrs(
    Uplo uplo, Transpose trans, Diag diag, const number[:, :] a, number[:, :] b,
) noexcept nogil
cdef int strtrs(
    Uplo uplo, Transpose trans, Diag diag, const float[:, :] a, float[:, :] b,
) noexcept nogil
cdef int dtrtrs(
    Uplo uplo, Transpose trans, Diag diag, const double[:, :] a, double[:, :] b,
) noexcept nogil
cdef int ctrtrs(
    Uplo uplo, Transpose trans, Diag diag, const float complex[:, :] a, float complex[:, :] b,
) noexcept nogil
cdef int ztrtrs(
    Uplo uplo, Transpose trans, Diag diag, const double complex[:, :] a, double complex[:, :] b,
) noexcept nogil
