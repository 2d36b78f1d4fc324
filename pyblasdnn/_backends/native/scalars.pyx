"""Plain scalar loops, for complex numbers where no library call pays."""

from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_C128, KIND_F32, OK, Block, Blocking, Kind, Matrix, Scalar, Status, corner, dense_matrix, equals,
    is_complex, items_of,
)


cdef inline Scalar read(Matrix x, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef char* at = corner(x, i, j).data
    cdef Scalar value = Scalar(0, 0)
    if x.kind == KIND_F32 or x.kind == KIND_C64:
        value.real = (<float*>at)[0]
    else:
        value.real = (<double*>at)[0]
    if is_complex(x.kind):
        value.imag = (<double*>at)[1] if x.kind == KIND_C128 else (<float*>at)[1]
    if x.conjugate:
        value.imag = -value.imag
    return value


cdef inline void write(Matrix x, Py_ssize_t i, Py_ssize_t j, Scalar value) noexcept nogil:
    cdef char* at = corner(x, i, j).data
    if x.kind == KIND_F32 or x.kind == KIND_C64:
        (<float*>at)[0] = value.real
    else:
        (<double*>at)[0] = value.real
    if x.kind == KIND_C64:
        (<float*>at)[1] = value.imag
    elif x.kind == KIND_C128:
        (<double*>at)[1] = value.imag


cdef inline Scalar plus_product(Scalar total, Scalar x, Scalar y) noexcept nogil:
    return Scalar(
        total.real + (x.real * y.real - x.imag * y.imag),
        total.imag + (x.real * y.imag + x.imag * y.real),
    )


cdef inline Scalar plus_scaled(Scalar total, Scalar scale, Scalar x) noexcept nogil:
    if scale.imag:
        return plus_product(total, scale, x)
    # A real scale must not mix an infinite part into the other.
    return Scalar(total.real + scale.real * x.real, total.imag + scale.real * x.imag)


cdef Status multiply(const Block* block, const Blocking* _blocking) noexcept nogil:
    """Any strides and any floating kind. With k = 0, it only scales c."""
    cdef Py_ssize_t index, i, j, p
    cdef Block item
    cdef Scalar total
    for index in range(block.count):
        item = items_of(block, index, 1)
        for i in range(item.m):
            for j in range(item.n):
                total = Scalar(0, 0)
                for p in range(item.k):
                    total = plus_product(total, read(item.a, i, p), read(item.b, p, j))
                total = plus_scaled(Scalar(0, 0), item.alpha, total)
                if not equals(item.beta, 0):
                    total = plus_scaled(total, item.beta, read(item.c, i, j))
                write(item.c, i, j, total)
    return OK


cdef void add_complex(
    Kind kind, char* target, const char* carry, const char** sources, const double* real_scales,
    const double* imaginary_scales, int count, Py_ssize_t n,
) noexcept nogil:
    """The vector kernels' `add`, with complex scales."""
    cdef Py_ssize_t j
    cdef int i
    cdef Scalar total
    for j in range(n):
        total = read(dense_matrix(<char*>carry, n, kind), 0, j) if carry else Scalar(0, 0)
        for i in range(count):
            total = plus_scaled(
                total, Scalar(real_scales[i], imaginary_scales[i]),
                read(dense_matrix(<char*>sources[i], n, kind), 0, j),
            )
        write(dense_matrix(target, n, kind), 0, j, total)


cdef void conjugate(Kind kind, char* items, Py_ssize_t n) noexcept nogil:
    cdef Matrix run = dense_matrix(items, n, kind)
    cdef Py_ssize_t j
    run.conjugate = True
    for j in range(n):
        write(run, 0, j, read(run, 0, j))
