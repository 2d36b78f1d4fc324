# A frame brings the arrays of one call into a form that Fortran can address, and afterwards puts
# everything back.
#
#     begin(&frame, kind)
# result = write_matrix(&frame, c, EITHER, WHOLE)    # results first, so that inputs can be kept
# apart from them     factor = read_matrix(&frame, a, EITHER)     if enter(&frame, work):
# routine(...)     return leave(&frame)
#
# For a small call on ordinary arrays, each step is a few comparisons, which are inlined here.
# Everything else is in frames.pyx: copies, overlaps, bad arguments, and the guards around a large
# call.

from libc.stdint cimport int64_t
from libc.string cimport memset

from pyblasdnn._cython.arrays cimport Array, examine, is_ordinary, lie_apart, unexamined
from pyblasdnn._runtime.operands cimport KIND_C64, KIND_F32, Call, Kind, Scalar, size_of
from pyblasdnn.cython_api cimport LOWER, OK, UPPER, Status


cdef extern from * nogil:
    bint likely(bint condition)

# Fortran takes everything by address, so one signature serves all four dtypes. On a little-endian
# CPU, a library with 32-bit integers finds the same values in our 64-bit ones, so it serves both
# builds of SciPy too.
ctypedef int64_t Size

cdef union Number:
    float single[2]
    Scalar wide

cdef enum:
    # In multiply-adds. From here on a call takes tens of microseconds, beside which the guards cost
    # nothing.
    LARGE_WORK = 1_000_000
    # What an item costs a routine that only passes over it once.
    ITEM_WORK = 8
    ARENA_DOUBLES = 512

# How a routine needs a matrix to lie.
cdef enum Layout:
    EITHER, BY_ROWS, BY_COLUMNS

# The items of a matrix that a routine writes. Any Uplo is one too.
cdef enum Part:
    WHOLE = 0
    UPPER_PART = UPPER
    LOWER_PART = LOWER

# An array as Fortran takes it. A vector lies by rows, so that its leading dimension is its
# increment.
cdef struct Operand:
    char* data
    Size leading
    bint by_rows

# A result, and where the routine finds it.
cdef struct Result:
    Array array
    Operand operand
    Part part

cdef enum Guard:
    UNGUARDED, WITH_ITS_THREADS, ON_ONE_THREAD

cdef struct Frame:
    Kind kind
    const Array* written  # the first result, if the routine writes it in place
    bint is_unusual  # only then are the fields below set
    Status status
    Guard guard
    int threads_found
    int copied_count
    Result copied[2]
    bint has_conjugated
    Result conjugated
    Call call  # holds the copies that do not fit the arena
    size_t arena_used
    double arena[ARENA_DOUBLES]


cdef Operand unusual_operand(
    Frame* frame, const Array* x, Layout layout, bint is_written, Part part
) noexcept nogil
cdef Operand read_conjugated_vector(Frame* frame, const Array* x) noexcept nogil
cdef void conjugate_meanwhile(
    Frame* frame, const Array* x, Operand operand, Part part
) noexcept nogil
cdef char* allocate(Frame* frame, Py_ssize_t size) noexcept nogil
cdef bint enter_unusually(Frame* frame, double work) noexcept nogil
cdef Status leave_unusually(Frame* frame) noexcept nogil


cdef inline int index_of(Kind kind) noexcept nogil:
    """The place of a kind's routine in a table, in the order s, d, c, z."""
    return kind - KIND_F32


cdef inline Number number_of(Scalar value, Kind kind) noexcept nogil:
    cdef Number number
    number.wide = value
    if kind == KIND_F32 or kind == KIND_C64:
        number.single[0] = value.real
        number.single[1] = value.imag
    return number


cdef inline Scalar conjugate_of(Scalar value) noexcept nogil:
    return Scalar(value.real, -value.imag)


cdef inline Array array_of(Operand operand, const Array* like) noexcept nogil:
    """Where an operand's items lie, given the array that it was made from."""
    cdef Py_ssize_t size = size_of(like.kind)
    cdef Py_ssize_t stride = operand.leading * size
    cdef Array x
    if operand.by_rows:
        x = unexamined(like.kind, operand.data, like.rows, like.cols, stride, size)
        examine(&x, True, x.rows, stride, x.cols)
    else:
        x = unexamined(like.kind, operand.data, like.rows, like.cols, size, stride)
        examine(&x, False, x.cols, stride, x.rows)
    return x


cdef inline Layout layout_of(Operand operand) noexcept nogil:
    if operand.by_rows:
        return BY_ROWS
    return BY_COLUMNS


cdef inline bint is_usable_in_place(const Frame* frame, const Array* x) noexcept nogil:
    return (
        is_ordinary(x)
        and (frame.written == NULL or (not frame.is_unusual and lie_apart(x, frame.written)))
    )


cdef inline void begin(Frame* frame, Kind kind) noexcept nogil:
    frame.kind = kind
    frame.written = NULL
    frame.is_unusual = False


cdef inline Operand operand_of(
    Frame* frame, const Array* x, Layout layout, bint is_written, Part part
) noexcept nogil:
    cdef bint lies_right = layout == EITHER or x.by_rows == (layout == BY_ROWS)
    if not likely(lies_right and is_usable_in_place(frame, x)):
        return unusual_operand(frame, x, layout, is_written, part)
    if is_written and frame.written == NULL:
        frame.written = x
    return Operand(x.data, x.leading, x.by_rows)


cdef inline Operand read_matrix(Frame* frame, const Array* x, Layout layout) noexcept nogil:
    return operand_of(frame, x, layout, False, WHOLE)


cdef inline Operand write_matrix(
    Frame* frame, const Array* x, Layout layout, int part
) noexcept nogil:
    """A matrix that the routine reads and writes. `part` is WHOLE, UPPER or LOWER."""
    return operand_of(frame, x, layout, True, <Part>part)


cdef inline Operand read_vector(Frame* frame, const Array* x, bint is_conjugated) noexcept nogil:
    if is_conjugated:
        return read_conjugated_vector(frame, x)
    return operand_of(frame, x, BY_ROWS, False, WHOLE)


cdef inline Operand write_vector(Frame* frame, const Array* x) noexcept nogil:
    return operand_of(frame, x, BY_ROWS, True, WHOLE)


cdef inline bint enter(Frame* frame, double work) noexcept nogil:
    """Whether the routine may run. Nothing of the caller's is written before this returns True."""
    if likely(not frame.is_unusual and work < LARGE_WORK):
        return True
    return enter_unusually(frame, work)


cdef inline Status leave(Frame* frame) noexcept nogil:
    if frame.is_unusual:
        return leave_unusually(frame)
    return OK


cdef inline void clear_vector(Operand y, Py_ssize_t n, Kind kind) noexcept nogil:
    """Write zeros.

    Given a beta of 0, some versions of BLAS would multiply by it, and keep a NaN.
    """
    cdef Py_ssize_t size = size_of(kind)
    cdef Py_ssize_t i
    if y.leading == 1:
        memset(y.data, 0, n * size)
        return
    for i in range(n):
        memset(y.data + i * y.leading * size, 0, size)
