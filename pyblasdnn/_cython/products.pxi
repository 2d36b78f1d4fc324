# The products and axpy.


cdef inline Scalar scalar(number value) noexcept nogil:
    if number is float or number is double:
        return Scalar(value, 0)
    else:
        return Scalar(value.real, value.imag)


cdef inline Stack stack(
    const number* data, int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, int trans
) noexcept nogil:
    cdef View x = view_at(<char*>data, ndim, kind_of(data), sizeof(number), shape, strides)
    return nogil_calls.stack_of(&x, trans - NO_TRANS)


cdef inline Stack packed_stack(
    Order order, Transpose trans, Py_ssize_t rows, Py_ssize_t cols, const number* data,
    Py_ssize_t leading, Py_ssize_t stride, Py_ssize_t count,
) noexcept nogil:
    """A CBLAS operand whose op() is rows x cols."""
    cdef Py_ssize_t size = sizeof(number)
    if trans != NO_TRANS:
        rows, cols = cols, rows
    cdef Py_ssize_t[3] shape = [count, rows, cols]
    cdef Py_ssize_t[3] strides = [stride * size, size, size]
    strides[1 if order == ROW_MAJOR else 2] *= leading
    cdef Stack x = stack(data, 3, shape, strides, trans)
    x.valid &= order in (ROW_MAJOR, COL_MAJOR) and leading >= max(1, cols if order == ROW_MAJOR else rows)
    return x


cdef inline Stack stepped(const number* data, Py_ssize_t n, Py_ssize_t increment) noexcept nogil:
    """A CBLAS vector. With a negative increment, `data` is its lowest address."""
    cdef Py_ssize_t stride = increment * <Py_ssize_t>sizeof(number)
    return stack(data - (n - 1) * increment if increment < 0 < n else data, 1, &n, &stride, NO_TRANS)


@cython.boundscheck(False)
cdef Status gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :] a, const number[:, :] b,
    number beta, number[:, :] c,
) noexcept nogil:
    return <Status>nogil_calls.multiply(
        BACKEND, scalar(alpha), stack(&a[0, 0], 2, a.shape, a.strides, trans_a),
        stack(&b[0, 0], 2, b.shape, b.strides, trans_b), scalar(beta),
        stack(&c[0, 0], 2, c.shape, c.strides, NO_TRANS),
    )


@cython.boundscheck(False)
cdef Status batched_gemm(
    Transpose trans_a, Transpose trans_b, number alpha, const number[:, :, :] a,
    const number[:, :, :] b, number beta, number[:, :, :] c,
) noexcept nogil:
    cdef Stack left = stack(&a[0, 0, 0], 3, a.shape, a.strides, trans_a)
    cdef Stack right = stack(&b[0, 0, 0], 3, b.shape, b.strides, trans_b)
    cdef Stack result = stack(&c[0, 0, 0], 3, c.shape, c.strides, NO_TRANS)
    return <Status>nogil_calls.multiply(BACKEND, scalar(alpha), left, right, scalar(beta), result)


@cython.boundscheck(False)
cdef Status gemv(
    Transpose trans, number alpha, const number[:, :] a, const number[:] x, number beta, number[:] y
) noexcept nogil:
    return <Status>nogil_calls.multiply(
        BACKEND, scalar(alpha), stack(&a[0, 0], 2, a.shape, a.strides, trans),
        stack(&x[0], 1, x.shape, x.strides, NO_TRANS), scalar(beta),
        stack(&y[0], 1, y.shape, y.strides, NO_TRANS),
    )


@cython.boundscheck(False)
cdef Status axpy(number alpha, const number[:] x, number[:] y) noexcept nogil:
    return <Status>nogil_calls.axpy(
        BACKEND, scalar(alpha), stack(&x[0], 1, x.shape, x.strides, NO_TRANS),
        stack(&y[0], 1, y.shape, y.strides, NO_TRANS),
    )


cdef Status cblas_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, const number* b, Py_ssize_t ldb,
    number beta, number* c, Py_ssize_t ldc,
) noexcept nogil:
    return cblas_batched_gemm(order, trans_a, trans_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1)


cdef Status cblas_batched_gemm(
    Order order, Transpose trans_a, Transpose trans_b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k,
    number alpha, const number* a, Py_ssize_t lda, Py_ssize_t stride_a,
    const number* b, Py_ssize_t ldb, Py_ssize_t stride_b,
    number beta, number* c, Py_ssize_t ldc, Py_ssize_t stride_c, Py_ssize_t count,
) noexcept nogil:
    return <Status>nogil_calls.multiply(
        BACKEND, scalar(alpha), packed_stack(order, trans_a, m, k, a, lda, stride_a, count),
        packed_stack(order, trans_b, k, n, b, ldb, stride_b, count), scalar(beta),
        packed_stack(order, NO_TRANS, m, n, c, ldc, stride_c, count),
    )


cdef Status cblas_gemv(
    Order order, Transpose trans, Py_ssize_t m, Py_ssize_t n, number alpha, const number* a,
    Py_ssize_t lda, const number* x, Py_ssize_t incx, number beta, number* y, Py_ssize_t incy,
) noexcept nogil:
    if trans != NO_TRANS:
        m, n = n, m
    return <Status>nogil_calls.multiply(
        BACKEND, scalar(alpha), packed_stack(order, trans, m, n, a, lda, 0, 1), stepped(x, n, incx),
        scalar(beta), stepped(y, m, incy),
    )


cdef Status cblas_axpy(
    Py_ssize_t n, number alpha, const number* x, Py_ssize_t incx, number* y, Py_ssize_t incy
) noexcept nogil:
    return <Status>nogil_calls.axpy(BACKEND, scalar(alpha), stepped(x, n, incx), stepped(y, n, incy))
