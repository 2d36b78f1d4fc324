"""Row-major calls into SciPy's column-major BLAS, one thread at a time.

A row-major matrix is its own transpose in column-major order, so c = a @ b is passed as
c.T = b.T @ a.T, as CBLAS does. Callers keep sizes below 2^31: BLAS overflows silently.
"""

from libc.limits cimport INT_MAX
from libc.string cimport memset
from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

from scipy.linalg cimport cython_blas as fortran

import os

from scipy.linalg import cython_blas

from pyblasdnn._runtime.library_guard cimport GetThreads, SetThreads, control_blas_threads, enter_library, leave_library
from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_F32, OK, Block, Blocking, Kind, Matrix, Scalar, Status, equals, items_of, size_of, transposed,
)

# Fortran passes everything by address, so one signature serves all four dtypes.
ctypedef void (*Gemm)(
    char*, char*, int*, int*, int*, void*, void*, int*, void*, int*, void*, void*, int*
) noexcept nogil
ctypedef void (*Gemv)(
    char*, int*, int*, void*, void*, int*, void*, int*, void*, void*, int*
) noexcept nogil
ctypedef void (*Syrk)(char*, char*, int*, int*, void*, void*, int*, void*, void*, int*) noexcept nogil
ctypedef void (*Axpy)(int*, void*, void*, int*, void*, int*) noexcept nogil

cdef Gemm[4] gemms = [<Gemm>fortran.sgemm, <Gemm>fortran.dgemm, <Gemm>fortran.cgemm, <Gemm>fortran.zgemm]
cdef Gemv[4] gemvs = [<Gemv>fortran.sgemv, <Gemv>fortran.dgemv, <Gemv>fortran.cgemv, <Gemv>fortran.zgemv]
cdef Syrk[4] syrks = [<Syrk>fortran.ssyrk, <Syrk>fortran.dsyrk, <Syrk>fortran.csyrk, <Syrk>fortran.zsyrk]
cdef Axpy[4] axpys = [<Axpy>fortran.saxpy, <Axpy>fortran.daxpy, <Axpy>fortran.caxpy, <Axpy>fortran.zaxpy]

cdef union Number:
    float single[2]
    Scalar wide

# A matrix as Fortran reads it.
cdef struct Operand:
    char operation
    int leading


cdef inline Number number(Scalar value, Kind kind) noexcept nogil:
    cdef Number result
    result.wide = value
    if kind == KIND_F32 or kind == KIND_C64:
        result.single[0] = value.real
        result.single[1] = value.imag
    return result


cdef Py_ssize_t leading_dimension(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """The items from row to row. A lone row's stride means nothing, and may be anything."""
    return cols if rows == 1 else x.row_stride // size_of(x.kind)


cdef bint lies_by_rows(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    cdef Py_ssize_t size = size_of(x.kind)
    return (
        (cols == 1 or x.col_stride == size) and (rows == 1 or x.row_stride % size == 0)
        and cols <= leading_dimension(x, rows, cols) <= INT_MAX
    )


cdef bint can_address(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """BLAS conjugates only what it also transposes."""
    return (
        lies_by_rows(transposed(x), cols, rows) or (lies_by_rows(x, rows, cols) and not x.conjugate)
    )


cdef Operand operand(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    if lies_by_rows(x, rows, cols) and not x.conjugate:
        return Operand(b"N", leading_dimension(x, rows, cols))
    return Operand(<char>b"C" if x.conjugate else <char>b"T", leading_dimension(transposed(x), cols, rows))


cdef void gemm(const Block* item) noexcept nogil:
    cdef int m = item.m, n = item.n, k = item.k, ldc = leading_dimension(item.c, m, n)
    cdef Operand a = operand(item.a, m, k), b = operand(item.b, k, n)
    cdef Number alpha = number(item.alpha, item.c.kind), beta = number(item.beta, item.c.kind)
    gemms[item.c.kind - KIND_F32](
        &b.operation, &a.operation, &n, &m, &k, &alpha, item.b.data, &b.leading,
        item.a.data, &a.leading, &beta, item.c.data, &ldc,
    )


cdef void gemv(const Block* item) noexcept nogil:
    """One row of a times b."""
    cdef Kind kind = item.c.kind
    cdef Operand b = operand(item.b, item.k, item.n)
    cdef int rows = item.n, cols = item.k, one = 1
    cdef int x_step = leading_dimension(transposed(item.a), item.k, 1)
    cdef Number alpha = number(item.alpha, kind), beta = number(item.beta, kind)
    if b.operation != b"N":
        rows, cols = cols, rows
    if equals(item.beta, 0):
        # Some BLAS versions multiply what is there by 0, and keep its NaNs.
        memset(item.c.data, 0, item.n * size_of(kind))
        beta = number(Scalar(1, 0), kind)
    gemvs[kind - KIND_F32](
        &b.operation, &rows, &cols, &alpha, item.b.data, &b.leading, item.a.data, &x_step, &beta,
        item.c.data, &one,
    )


cdef Status multiply(const Block* block, const Blocking* _blocking) noexcept nogil:
    """c lies by rows, and BLAS can address a and b."""
    cdef Py_ssize_t index
    cdef Block item
    enter_library(True)
    for index in range(block.count):
        item = items_of(block, index, 1)
        if item.m == 1 and not item.a.conjugate:
            gemv(&item)
        else:
            gemm(&item)
    leave_library(True)
    return OK


cdef Status multiply_by_own_transpose(const Block* block, const Blocking* _blocking) noexcept nogil:
    """The lower triangle of one c = alpha * a @ a.T."""
    cdef int n = block.n, k = block.k, ldc = leading_dimension(block.c, n, n)
    cdef Operand b = operand(block.b, k, n)
    cdef Number alpha = number(block.alpha, block.c.kind), beta = number(block.beta, block.c.kind)
    enter_library(True)
    syrks[block.c.kind - KIND_F32](
        "U", &b.operation, &n, &k, &alpha, block.b.data, &b.leading, &beta, block.c.data, &ldc
    )
    leave_library(True)
    return OK


cdef void axpy(
    Kind kind, Py_ssize_t n, Scalar alpha, char* x, Py_ssize_t x_step, char* y, Py_ssize_t y_step
) noexcept nogil:
    """Steps are in items, and positive."""
    cdef int count = n, incx = x_step, incy = y_step
    cdef Number scale = number(alpha, kind)
    enter_library(True)
    axpys[kind - KIND_F32](&count, &scale, x, &incx, y, &incy)
    leave_library(True)


cdef bint find_thread_controls() except -1:
    # A lookup through SciPy's module finds the BLAS that it links, and not NumPy's.
    cdef void* module = dlopen(os.fsencode(cython_blas.__file__), RTLD_LAZY)
    cdef void* getter
    cdef void* setter
    for get_name, set_name in (
        (b"scipy_openblas_get_num_threads", b"scipy_openblas_set_num_threads"),
        (b"openblas_get_num_threads", b"openblas_set_num_threads"),
        (b"MKL_Get_Max_Threads", b"MKL_Set_Num_Threads"),
    ):
        getter = dlsym(module, get_name)
        setter = dlsym(module, set_name)
        if getter and setter:
            control_blas_threads(<GetThreads>getter, <SetThreads>setter)
            return True
    return False


cdef bint runs_on_our_team = find_thread_controls()
