"""BLAS's routines on vectors, but for axpy, which is in products.pyx."""

from libc.math cimport NAN

from pyblasdnn._backends.blas cimport find_routines
from pyblasdnn._cython.arrays cimport Array
from pyblasdnn._cython.flags cimport Symmetry, is_hermitian
from pyblasdnn._cython.frames cimport (
    ITEM_WORK, Frame, Number, Operand, Size, begin, enter, index_of, leave, number_of, read_vector,
    write_vector,
)
from pyblasdnn._runtime.operands cimport (
    KIND_C128, KIND_C64, KIND_F32, KIND_F64, Kind, Scalar, is_complex, is_single, part_kind,
    size_of,
)
from pyblasdnn.cython_api cimport BAD_ARGUMENT, OK, Status

# The routines that return a value need a signature for each type of it.
ctypedef float (*FloatDot)(Size* n, void* x, Size* incx, void* y, Size* incy) noexcept nogil
ctypedef double (*DoubleDot)(Size* n, void* x, Size* incx, void* y, Size* incy) noexcept nogil
ctypedef float complex (*FloatComplexDot)(
    Size* n, void* x, Size* incx, void* y, Size* incy
) noexcept nogil
ctypedef double complex (*DoubleComplexDot)(
    Size* n, void* x, Size* incx, void* y, Size* incy
) noexcept nogil
ctypedef float (*FloatNorm)(Size* n, void* x, Size* incx) noexcept nogil
ctypedef double (*DoubleNorm)(Size* n, void* x, Size* incx) noexcept nogil
ctypedef int (*Iamax)(Size* n, void* x, Size* incx) noexcept nogil
ctypedef void (*Scal)(Size* n, void* alpha, void* x, Size* incx) noexcept nogil
ctypedef void (*Move)(Size* n, void* x, Size* incx, void* y, Size* incy) noexcept nogil
ctypedef void (*Rot)(
    Size* n, void* x, Size* incx, void* y, Size* incy, void* c, void* s
) noexcept nogil
ctypedef void (*Rotg)(void* a, void* b, void* c, void* s) noexcept nogil

cdef void** dots = find_routines("sdot ddot cdotu zdotu")
cdef void** conjugating_dots = find_routines("sdot ddot cdotc zdotc")
cdef void** nrm2s = find_routines("snrm2 dnrm2 scnrm2 dznrm2")
cdef void** asums = find_routines("sasum dasum scasum dzasum")
cdef Iamax* iamaxes = <Iamax*>find_routines("isamax idamax icamax izamax")
cdef Scal* scals = <Scal*>find_routines("sscal dscal cscal zscal")
cdef Move* copies = <Move*>find_routines("scopy dcopy ccopy zcopy")
cdef Move* swaps = <Move*>find_routines("sswap dswap cswap zswap")
cdef Rot* rots = <Rot*>find_routines("srot drot crot zrot")
cdef Rot* real_rots = <Rot*>find_routines("srot drot csrot zdrot")
cdef Rotg* rotgs = <Rotg*>find_routines("srotg drotg crotg zrotg")


cdef inline Scalar call_dot(void* routine, Kind kind, Size n, Operand x, Operand y) noexcept nogil:
    cdef double complex total
    if kind == KIND_F32:
        return Scalar((<FloatDot>routine)(&n, x.data, &x.leading, y.data, &y.leading), 0)
    if kind == KIND_F64:
        return Scalar((<DoubleDot>routine)(&n, x.data, &x.leading, y.data, &y.leading), 0)
    if kind == KIND_C64:
        total = (<FloatComplexDot>routine)(&n, x.data, &x.leading, y.data, &y.leading)
    else:
        total = (<DoubleComplexDot>routine)(&n, x.data, &x.leading, y.data, &y.leading)
    return Scalar(total.real, total.imag)


cdef Scalar dot(Symmetry symmetry, const Array* x, const Array* y) noexcept nogil:
    """sum(x * y), or for HERMITIAN sum(conj(x) * y). It is NaN if the call fails."""
    cdef Frame frame
    cdef Scalar total = Scalar(NAN, NAN)
    if x.rows != y.rows:
        return total
    cdef void** routines = conjugating_dots if is_hermitian(symmetry, x.kind) else dots
    begin(&frame, x.kind)
    cdef Operand left = read_vector(&frame, x, False)
    cdef Operand right = read_vector(&frame, y, False)
    if enter(&frame, <double>x.rows * ITEM_WORK):
        total = call_dot(routines[index_of(x.kind)], x.kind, x.rows, left, right)
    leave(&frame)
    return total


cdef inline double norm(void** routines, const Array* x) noexcept nogil:
    cdef Frame frame
    cdef Size n = x.rows
    cdef double total = NAN
    begin(&frame, x.kind)
    cdef Operand items = read_vector(&frame, x, False)
    if enter(&frame, <double>n * ITEM_WORK):
        if is_single(x.kind):
            total = (<FloatNorm>routines[index_of(x.kind)])(&n, items.data, &items.leading)
        else:
            total = (<DoubleNorm>routines[index_of(x.kind)])(&n, items.data, &items.leading)
    leave(&frame)
    return total


cdef double nrm2(const Array* x) noexcept nogil:
    """sqrt(sum(abs(x) ** 2)). It is NaN if the call fails."""
    return norm(nrm2s, x)


cdef double asum(const Array* x) noexcept nogil:
    """sum(abs(x.real) + abs(x.imag)). It is NaN if the call fails."""
    return norm(asums, x)


cdef Py_ssize_t iamax(const Array* x) noexcept nogil:
    """argmax(abs(x.real) + abs(x.imag)). It is -1 if there are no items, or the call fails."""
    cdef Frame frame
    cdef Size n = x.rows
    cdef Py_ssize_t position = 0  # from 1, as Fortran counts
    begin(&frame, x.kind)
    cdef Operand items = read_vector(&frame, x, False)
    if enter(&frame, <double>n * ITEM_WORK) and n > 0:
        position = iamaxes[index_of(x.kind)](&n, items.data, &items.leading)
    leave(&frame)
    return position - 1


cdef inline void scale_parts(Kind kind, Size n, Number* scale, Operand x) noexcept nogil:
    """Scale complex items by the real routine.

    The complex ones would mix an infinite part into the other.
    """
    cdef Kind part = part_kind(kind)
    cdef Size step = 2 * x.leading
    if x.leading == 1:
        n *= 2
        scals[index_of(part)](&n, scale, x.data, &x.leading)
    else:
        scals[index_of(part)](&n, scale, x.data, &step)
        scals[index_of(part)](&n, scale, x.data + size_of(part), &step)


cdef Status scal(Scalar alpha, const Array* x) noexcept nogil:
    """x *= alpha"""
    cdef Frame frame
    cdef Size n = x.rows
    cdef Number scale = number_of(alpha, x.kind)
    begin(&frame, x.kind)
    cdef Operand items = write_vector(&frame, x)
    if enter(&frame, <double>n * ITEM_WORK):
        if is_complex(x.kind) and alpha.imag == 0:
            scale_parts(x.kind, n, &scale, items)
        else:
            scals[index_of(x.kind)](&n, &scale, items.data, &items.leading)
    return leave(&frame)


cdef Status copy(const Array* x, const Array* y) noexcept nogil:
    """y[:] = x"""
    cdef Frame frame
    cdef Size n = x.rows
    if y.rows != n:
        return BAD_ARGUMENT
    begin(&frame, x.kind)
    cdef Operand target = write_vector(&frame, y)
    cdef Operand source = read_vector(&frame, x, False)
    if enter(&frame, <double>n * ITEM_WORK):
        copies[index_of(x.kind)](&n, source.data, &source.leading, target.data, &target.leading)
    return leave(&frame)


cdef Status swap(const Array* x, const Array* y) noexcept nogil:
    """x[:], y[:] = y.copy(), x.copy()"""
    cdef Frame frame
    cdef Size n = x.rows
    if y.rows != n:
        return BAD_ARGUMENT
    begin(&frame, x.kind)
    cdef Operand first = write_vector(&frame, x)
    cdef Operand second = write_vector(&frame, y)
    if enter(&frame, <double>n * ITEM_WORK):
        swaps[index_of(x.kind)](&n, first.data, &first.leading, second.data, &second.leading)
    return leave(&frame)


cdef Status rot(const Array* x, const Array* y, Scalar c, Scalar s) noexcept nogil:
    """x[:], y[:] = c * x + s * y, c * y - conj(s) * x"""
    cdef Frame frame
    cdef Size n = x.rows
    cdef Number cosine = number_of(c, x.kind)
    cdef Number sine = number_of(s, x.kind)
    cdef Rot* routines = real_rots if s.imag == 0 else rots
    if y.rows != n:
        return BAD_ARGUMENT
    begin(&frame, x.kind)
    cdef Operand first = write_vector(&frame, x)
    cdef Operand second = write_vector(&frame, y)
    if enter(&frame, <double>n * ITEM_WORK):
        routines[index_of(x.kind)](
            &n, first.data, &first.leading, second.data, &second.leading, &cosine, &sine
        )
    return leave(&frame)


cdef Status rotg(Kind kind, void* a, void* b, void* c, Kind c_kind, void* s) noexcept nogil:
    """Find the c and s with which `rot` turns (a, b) into (r, 0), and write r to a."""
    if a == NULL or b == NULL or c == NULL or s == NULL:
        return BAD_ARGUMENT
    rotgs[index_of(kind)](a, b, c, s)
    # The fused form's c has the type of the others, of which BLAS has written only the real part.
    if c_kind == KIND_C64:
        (<float*>c)[1] = 0
    elif c_kind == KIND_C128:
        (<double*>c)[1] = 0
    return OK
