# pyblasdnn for other Cython code: products, sums and joins, each on whatever is quickest for it.
#
#     from pyblasdnn cimport cython_api as pb
#     pb.dgemm(pb.NO_TRANS, pb.TRANS, 1, a, b, 0, c)
#
# Everything here is nogil, is safe inside a prange, and returns a Status. A result may overlap the
# inputs. Nothing is written on BAD_ARGUMENT. cython_blas, cython_lapack and cython_onednn always
# run their own library, and share this file's types and constants. docs/cython.md is the guide.

cdef enum Status:
    OK = 0
    BAD_ARGUMENT = 1
    NO_MEMORY = 2
    UNSUPPORTED = 3
    LIBRARY_FAILED = 4

# The values of these five are CBLAS's.
cdef enum Order:
    ROW_MAJOR = 101
    COL_MAJOR = 102

# op(a) is a, a.T, or conj(a).T, which the formulas write as a.H.
cdef enum Transpose:
    NO_TRANS = 111
    TRANS = 112
    CONJ_TRANS = 113

# The triangle that a routine reads or writes. The other stays untouched.
cdef enum Uplo:
    UPPER = 121
    LOWER = 122

# With UNIT, a triangular matrix has ones on its diagonal, whatever is stored there.
cdef enum Diag:
    NON_UNIT = 131
    UNIT = 132

# The side from which the square matrix multiplies.
cdef enum Side:
    LEFT = 141
    RIGHT = 142

# Exports are numbered by type order, so these lists may only be appended to.
ctypedef fused number:
    float
    double
    float complex
    double complex

ctypedef fused item:
    float
    double
    float complex
    double complex
    signed char
    unsigned char
    short
    unsigned short
    int
    unsigned int
    long
    unsigned long
    long long
    unsigned long long

cdef enum:
    MAX_TENSOR_AXES = 8

# A borrowed array of any rank. Keep its memory alive while it is in use.
cdef struct Tensor:
    char* data
    Py_ssize_t shape[MAX_TENSOR_AXES]
    Py_ssize_t strides[MAX_TENSOR_AXES]
    int ndim, item_type

# A borrowed memoryview of one or two axes, which can stand in a C array as the memoryview cannot.
cdef struct Operand:
    char* data
    Py_ssize_t shape[2]
    Py_ssize_t strides[2]
    int ndim, item_type
    bint writeable


# As in tensor(&x[0, 0, 0, 0], 4, x.shape, x.strides). Strides are in bytes, or NULL for C order.
cdef Tensor tensor(
    const item* data, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides
) noexcept nogil

# out = scales[0] * tensors[0] + scales[1] * tensors[1] + ...
# Empty tensors are skipped. scales may be NULL, and must be for integers.
cdef Status tensor_sum(
    const Tensor* tensors, Py_ssize_t count, const double* scales, Tensor out
) noexcept nogil

# out = concatenate(tensors, axis)
cdef Status tensor_concat(
    const Tensor* tensors, Py_ssize_t count, int axis, Tensor out
) noexcept nogil

# concatenate(parts, axis) = x
# It writes the parts, which must not overlap each other.
cdef Status tensor_split(Tensor x, int axis, const Tensor* parts, Py_ssize_t count) noexcept nogil

# The same three on memoryviews. The parts of a split come from `target`.
cdef Operand vector(const item[:] x) noexcept nogil
cdef Operand matrix(const item[:, :] x) noexcept nogil
cdef Operand target(item[:, :] x) noexcept nogil
cdef Status sum(
    const Operand* arrays, Py_ssize_t count, const double* scales, item[:] out
) noexcept nogil
cdef Status concat(const Operand* arrays, Py_ssize_t count, int axis, item[:, :] out) noexcept nogil
cdef Status split(
    const item[:, :] x, int axis, const Operand* parts, Py_ssize_t count
) noexcept nogil

# tools/generate_bindings.py writes the rest of this file, from tools/bindings_table.py.

# c = alpha * op(a) @ op(b) + beta * c
cdef Status gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :] a, const number[:, :] b,
    number beta, number[:, :] c,
) noexcept nogil
cdef Status sgemm(
    Transpose trans_a, Transpose trans_b, float alpha, const float[:, :] a, const float[:, :] b,
    float beta, float[:, :] c,
) noexcept nogil
cdef Status dgemm(
    Transpose trans_a, Transpose trans_b, double alpha, const double[:, :] a, const double[:, :] b,
    double beta, double[:, :] c,
) noexcept nogil
cdef Status cgemm(
    Transpose trans_a, Transpose trans_b, float complex alpha, const float complex[:, :] a,
    const float complex[:, :] b, float complex beta, float complex[:, :] c,
) noexcept nogil
cdef Status zgemm(
    Transpose trans_a, Transpose trans_b, double complex alpha, const double complex[:, :] a,
    const double complex[:, :] b, double complex beta, double complex[:, :] c,
) noexcept nogil
cdef Status cblas_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, const number* b, Py_ssize_t ldb, number beta,
    number* c, Py_ssize_t ldc,
) noexcept nogil

# c[i] = alpha * op(a[i]) @ op(b[i]) + beta * c[i]
# A stack of one matrix is shared.
cdef Status batched_gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :, :] a,
    const number[:, :, :] b, number beta, number[:, :, :] c,
) noexcept nogil
cdef Status sgemm_batch(
    Transpose trans_a, Transpose trans_b, float alpha, const float[:, :, :] a,
    const float[:, :, :] b, float beta, float[:, :, :] c,
) noexcept nogil
cdef Status dgemm_batch(
    Transpose trans_a, Transpose trans_b, double alpha, const double[:, :, :] a,
    const double[:, :, :] b, double beta, double[:, :, :] c,
) noexcept nogil
cdef Status cgemm_batch(
    Transpose trans_a, Transpose trans_b, float complex alpha, const float complex[:, :, :] a,
    const float complex[:, :, :] b, float complex beta, float complex[:, :, :] c,
) noexcept nogil
cdef Status zgemm_batch(
    Transpose trans_a, Transpose trans_b, double complex alpha, const double complex[:, :, :] a,
    const double complex[:, :, :] b, double complex beta, double complex[:, :, :] c,
) noexcept nogil
cdef Status cblas_batched_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, Py_ssize_t stride_a, const number* b,
    Py_ssize_t ldb, Py_ssize_t stride_b, number beta, number* c, Py_ssize_t ldc,
    Py_ssize_t stride_c, Py_ssize_t count,
) noexcept nogil

# y = alpha * op(a) @ x + beta * y
cdef Status gemv(
    Transpose trans, number alpha, const number[:, :] a, const number[:] x, number beta,
    number[:] y,
) noexcept nogil
cdef Status sgemv(
    Transpose trans, float alpha, const float[:, :] a, const float[:] x, float beta, float[:] y,
) noexcept nogil
cdef Status dgemv(
    Transpose trans, double alpha, const double[:, :] a, const double[:] x, double beta,
    double[:] y,
) noexcept nogil
cdef Status cgemv(
    Transpose trans, float complex alpha, const float complex[:, :] a, const float complex[:] x,
    float complex beta, float complex[:] y,
) noexcept nogil
cdef Status zgemv(
    Transpose trans, double complex alpha, const double complex[:, :] a, const double complex[:] x,
    double complex beta, double complex[:] y,
) noexcept nogil
cdef Status cblas_gemv(
    Order order, Transpose trans, Py_ssize_t m, Py_ssize_t n, number alpha, const number* a,
    Py_ssize_t lda, const number* x, Py_ssize_t incx, number beta, number* y, Py_ssize_t incy,
) noexcept nogil

# y += alpha * x
cdef Status axpy(number alpha, const number[:] x, number[:] y) noexcept nogil
cdef Status saxpy(float alpha, const float[:] x, float[:] y) noexcept nogil
cdef Status daxpy(double alpha, const double[:] x, double[:] y) noexcept nogil
cdef Status caxpy(float complex alpha, const float complex[:] x, float complex[:] y) noexcept nogil
cdef Status zaxpy(
    double complex alpha, const double complex[:] x, double complex[:] y,
) noexcept nogil
cdef Status cblas_axpy(
    Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx, number* y, Py_ssize_t incy,
) noexcept nogil
