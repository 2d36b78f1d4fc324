"""Row-major calls into SciPy's column-major BLAS, one thread at a time.

A row-major matrix is its own transpose in column-major order, so c = a @ b is passed as
c.T = b.T @ a.T, as CBLAS does. Callers keep sizes below 2^31: BLAS overflows silently.
"""

from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.limits cimport INT_MAX
from libc.stdint cimport int64_t
from libc.stdlib cimport malloc
from libc.string cimport memset

import os
import sys

from pyblasdnn._backends.blas_threads cimport (
    LocalCount, exchange_local_count, find_local_count, find_openblas_function,
)
from pyblasdnn._runtime.library_guard cimport (
    GetThreads, SetThreads, control_scipy_blas, enter_library, leave_library,
)
from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_F32, OK, Block, Blocking, Kind, Matrix, Scalar, Status, equals, is_complex,
    items_of, part_kind, size_of, transposed,
)
from pyblasdnn._runtime.team cimport team_size
from pyblasdnn._system.libraries cimport library_of
from pyblasdnn._system.memory cimport has_room, is_address_space_limited
from pyblasdnn._system.resources cimport can_start_threads

from pyblasdnn._importing import import_module

# Fortran passes everything by address, so one signature serves all four dtypes. On a little-endian
# CPU, a BLAS with 32-bit integers finds the same values in our 64-bit ones, so it serves both
# builds of SciPy too.
ctypedef int64_t Size
ctypedef void (*Gemm)(
    char*, char*, Size*, Size*, Size*, void*, void*, Size*, void*, Size*, void*, void*, Size*
) noexcept nogil
ctypedef void (*Gemv)(
    char*, Size*, Size*, void*, void*, Size*, void*, Size*, void*, void*, Size*
) noexcept nogil
ctypedef void (*Syrk)(
    char*, char*, Size*, Size*, void*, void*, Size*, void*, void*, Size*
) noexcept nogil
ctypedef void (*Axpy)(Size*, void*, void*, Size*, void*, Size*) noexcept nogil

cdef enum:
    ROOM_FOR_A_THREAD = 128 << 20  # OpenBLAS retries for ever when it cannot map its buffer
    ROOM_TO_LOAD = 256 << 20

cdef Gemm gemms[4]
cdef Gemv gemvs[4]
cdef Syrk syrks[4]
cdef Axpy axpys[4]
cdef LocalCount local_count
cdef bint is_loaded = False
cdef bint runs_on_our_team = False

# A scale, in whichever precision the routine reads.
cdef union Number:
    float single[2]
    Scalar wide

# A matrix as Fortran reads it.
cdef struct Operand:
    char operation
    Size leading


cdef inline Number number(Scalar value, Kind kind) noexcept nogil:
    cdef Number result
    result.wide = value
    if kind == KIND_F32 or kind == KIND_C64:
        result.single[0] = value.real
        result.single[1] = value.imag
    return result


cdef Py_ssize_t leading_dimension(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """The items from row to row. A lone row's stride means nothing, and may be anything."""
    if rows == 1:
        return cols
    return x.row_stride // size_of(x.kind)


cdef bint lies_by_rows(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Whether its rows are contiguous, and a leading dimension can express their stride."""
    cdef Py_ssize_t size = size_of(x.kind)
    if (cols != 1 and x.col_stride != size) or (rows != 1 and x.row_stride % size):
        return False
    return cols <= leading_dimension(x, rows, cols) <= INT_MAX


cdef bint can_address(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Whether BLAS can read a matrix as it lies. It conjugates only what it also transposes."""
    if lies_by_rows(transposed(x), cols, rows):
        return True
    return lies_by_rows(x, rows, cols) and not x.conjugate


cdef Operand operand(Matrix x, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Describe a matrix that BLAS can address."""
    if lies_by_rows(x, rows, cols) and not x.conjugate:
        return Operand(b"N", leading_dimension(x, rows, cols))
    cdef char operation = b"C" if x.conjugate else b"T"
    return Operand(operation, leading_dimension(transposed(x), cols, rows))


cdef int enter_blas() noexcept nogil:
    """Hold BLAS to one thread, and return what `leave_blas` needs.
    The guard holds a count that is the whole process's, and we hold one that is this thread's.
    """
    enter_library(True)
    return exchange_local_count(&local_count, 1)


cdef void leave_blas(int found) noexcept nogil:
    exchange_local_count(&local_count, found)
    leave_library(True)


cdef void gemm(const Block* item) noexcept nogil:
    """c = alpha * a @ b + beta * c, for one matrix."""
    cdef Size m = item.m
    cdef Size n = item.n
    cdef Size k = item.k
    cdef Size ldc = leading_dimension(item.c, m, n)
    cdef Operand a = operand(item.a, m, k)
    cdef Operand b = operand(item.b, k, n)
    cdef Number alpha = number(item.alpha, item.c.kind)
    cdef Number beta = number(item.beta, item.c.kind)
    gemms[item.c.kind - KIND_F32](
        &b.operation, &a.operation, &n, &m, &k, &alpha, item.b.data, &b.leading,
        item.a.data, &a.leading, &beta, item.c.data, &ldc,
    )


cdef void gemv(const Block* item) noexcept nogil:
    """The same, where a is one row."""
    cdef Kind kind = item.c.kind
    cdef Operand b = operand(item.b, item.k, item.n)
    cdef Size rows = item.n
    cdef Size cols = item.k
    cdef Size one = 1
    cdef Size x_step = leading_dimension(transposed(item.a), item.k, 1)
    cdef Number alpha = number(item.alpha, kind)
    cdef Number beta = number(item.beta, kind)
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
    """Multiply each matrix of a block, whose c lies by rows and whose a and b BLAS can address."""
    cdef Py_ssize_t index
    cdef Block item
    cdef int found = enter_blas()
    for index in range(block.count):
        item = items_of(block, index, 1)
        if item.m == 1 and not item.a.conjugate:
            gemv(&item)
        else:
            gemm(&item)
    leave_blas(found)
    return OK


cdef Status multiply_by_own_transpose(const Block* block, const Blocking* _blocking) noexcept nogil:
    """Compute the lower triangle of one c = alpha * a @ a.T."""
    cdef Size n = block.n
    cdef Size k = block.k
    cdef Size ldc = leading_dimension(block.c, n, n)
    cdef Operand b = operand(block.b, k, n)
    cdef Number alpha = number(block.alpha, block.c.kind)
    cdef Number beta = number(block.beta, block.c.kind)
    cdef int found = enter_blas()
    syrks[block.c.kind - KIND_F32](
        "U", &b.operation, &n, &k, &alpha, block.b.data, &b.leading, &beta, block.c.data, &ldc
    )
    leave_blas(found)
    return OK


cdef void axpy(
    Kind kind, Py_ssize_t n, Scalar alpha, char* x, Py_ssize_t x_step, char* y, Py_ssize_t y_step
) noexcept nogil:
    """y += alpha * x. The steps are in items, and positive."""
    cdef Size count = n
    cdef Size incx = x_step
    cdef Size incy = y_step
    cdef Number scale = number(alpha, kind)
    cdef Py_ssize_t parts = 1
    cdef Py_ssize_t part
    if is_complex(kind) and alpha.imag == 0:
        # The complex routine would mix an infinite part into the other.
        kind = part_kind(kind)
        if x_step == y_step == 1:
            count *= 2
        else:
            parts = 2
            incx *= 2
            incy *= 2
    cdef int found = enter_blas()
    for part in range(parts):
        axpys[kind - KIND_F32](
            &count, &scale, x + part * size_of(kind), &incx, y + part * size_of(kind), &incy
        )
    leave_blas(found)


cdef bint find_thread_controls(module) except -1:
    """Find how to hold the BLAS of one of SciPy's modules to one thread. False if we cannot."""
    cdef void* library = library_of(module)
    if find_local_count(&local_count, library):
        return True
    cdef void* getter = find_openblas_function(library, "get_num_threads")
    cdef void* setter = find_openblas_function(library, "set_num_threads")
    if getter and setter:
        control_scipy_blas(<GetThreads>getter, <SetThreads>setter)
    return getter != NULL and setter != NULL


cdef object import_cython_blas():
    """Import SciPy's module safely. OpenBLAS ends the process if it cannot start its threads."""
    name = "scipy.linalg.cython_blas"
    setting = "OPENBLAS_NUM_THREADS"
    cdef int cpus = os.cpu_count() or 1
    if name in sys.modules:
        return import_module(name)
    if not has_room(<size_t>ROOM_TO_LOAD + <size_t>ROOM_FOR_A_THREAD * cpus):
        raise MemoryError
    if can_start_threads(cpus - 1):
        return import_module(name)
    os.putenv(setting, "1")
    try:
        return import_module(name)
    finally:
        os.unsetenv(setting)
        if setting in os.environ:
            os.putenv(setting, os.environ[setting])


cdef void* routine(module, name) except NULL:
    capsule = module.__pyx_capi__[name]
    return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule))


cdef bint load() except -1:
    """Load SciPy's BLAS, which takes a third of a second. Returns whether it is there."""
    global is_loaded, runs_on_our_team
    cdef int index
    if is_loaded:
        return True
    try:
        module = import_cython_blas()
    except (ImportError, MemoryError):
        return False
    for index, letter in enumerate("sdcz"):
        gemms[index] = <Gemm>routine(module, letter + "gemm")
        gemvs[index] = <Gemv>routine(module, letter + "gemv")
        syrks[index] = <Syrk>routine(module, letter + "syrk")
        axpys[index] = <Axpy>routine(module, letter + "axpy")
    runs_on_our_team = find_thread_controls(module)
    is_loaded = True
    return True


cdef void** find_routines(str names) except NULL:
    """Return a table of SciPy's BLAS or LAPACK routines with these names, which is never freed."""
    if not load():
        raise ImportError("this module needs scipy.linalg.cython_blas, which could not be loaded")
    blas_module = import_module("scipy.linalg.cython_blas")
    lapack_module = import_module("scipy.linalg.cython_lapack")
    listed = names.split()
    cdef void** table = <void**>malloc(len(listed) * sizeof(void*))
    if table == NULL:
        raise MemoryError
    for index, name in enumerate(listed):
        table[<int>index] = routine(
            blas_module if name in blas_module.__pyx_capi__ else lapack_module, name
        )
    return table


cdef bint is_usable() noexcept nogil:
    """Whether BLAS is loaded, and has room for the buffers that it may map."""
    if not is_loaded:
        return False
    return not is_address_space_limited() or has_room(<size_t>ROOM_FOR_A_THREAD * (team_size() + 1))
