# The calls that examples/cython makes, on SciPy's pointers. They are inlined, check nothing, and
# assume the layouts that the examples have. So with this in place of our bindings, an example is
# what a SciPy user would have written by hand.

cimport cython
from scipy.linalg cimport cython_blas, cython_lapack

cdef enum:
    NO_TRANS, TRANS, LOWER


@cython.boundscheck(False)
cdef inline double ddot(const double[::1] x, const double[::1] y) noexcept nogil:
    cdef int n = x.shape[0]
    cdef int one = 1
    return cython_blas.ddot(&n, <double*>&x[0], &one, <double*>&y[0], &one)


cdef inline double cblas_dot(
    int n, const double* x, int incx, const double* y, int incy
) noexcept nogil:
    return cython_blas.ddot(&n, <double*>x, &incx, <double*>y, &incy)


cdef inline int cblas_axpy(
    int n, double alpha, const double* x, int incx, double* y, int incy
) noexcept nogil:
    cython_blas.daxpy(&n, &alpha, <double*>x, &incx, y, &incy)
    return 0


@cython.boundscheck(False)
cdef inline int dgemv(
    int trans, double alpha, const double[:, ::1] a, const double[::1] x, double beta, double[::1] y
) noexcept nogil:
    cdef int m = a.shape[1]
    cdef int n = a.shape[0]
    cdef int one = 1
    cdef char letter = b"N" if trans == TRANS else b"T"
    cython_blas.dgemv(
        &letter, &m, &n, &alpha, <double*>&a[0, 0], &m, <double*>&x[0], &one, &beta, &y[0], &one
    )
    return 0


@cython.boundscheck(False)
cdef inline int dgemm(
    int trans_a,
    int trans_b,
    double alpha,
    const double[:, ::1] a,
    const double[:, ::1] b,
    double beta,
    double[:, ::1] c,
) noexcept nogil:
    cdef int m = c.shape[0]
    cdef int n = c.shape[1]
    cdef int k = a.shape[trans_a != TRANS]
    cdef int lda = a.shape[1]
    cdef int ldb = b.shape[1]
    cdef char letter_a = b"T" if trans_a == TRANS else b"N"
    cdef char letter_b = b"T" if trans_b == TRANS else b"N"
    cython_blas.dgemm(
        &letter_b,
        &letter_a,
        &n,
        &m,
        &k,
        &alpha,
        <double*>&b[0, 0],
        &ldb,
        <double*>&a[0, 0],
        &lda,
        &beta,
        &c[0, 0],
        &n,
    )
    return 0


@cython.boundscheck(False)
cdef inline int dsyrk(
    int _lower, int _trans, double alpha, const double[:, ::1] a, double beta, double[:, ::1] c
) noexcept nogil:
    cdef int n = a.shape[1]
    cdef int k = a.shape[0]
    cython_blas.dsyrk("U", "N", &n, &k, &alpha, <double*>&a[0, 0], &n, &beta, &c[0, 0], &n)
    return 0


@cython.boundscheck(False)
cdef inline int dposv(int _lower, double[:, ::1] a, double[:, ::1] b) noexcept nogil:
    """LAPACK takes one column as it lies.

    Several lie by rows, and so need the two triangular solves.
    """
    cdef int n = b.shape[0]
    cdef int count = b.shape[1]
    cdef int info
    cdef double one = 1
    if count == 1:
        cython_lapack.dposv("U", &n, &count, &a[0, 0], &n, &b[0, 0], &n, &info)
        return info
    cython_lapack.dpotrf("U", &n, &a[0, 0], &n, &info)
    cython_blas.dtrsm("R", "U", "N", "N", &count, &n, &one, &a[0, 0], &n, &b[0, 0], &count)
    cython_blas.dtrsm("R", "U", "T", "N", &count, &n, &one, &a[0, 0], &n, &b[0, 0], &count)
    return info
