"""The unusual steps of a frame: copies, overlaps, bad arguments, and a large call's guards.

frames.pxd says how a frame is used.
"""

from libc.limits cimport INT_MAX

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native.kernels cimport copy_matrix
from pyblasdnn._cython.arrays cimport Array, matrix_of, transpose_of
from pyblasdnn._engine.geometry cimport may_overlap_itself, overlaps
from pyblasdnn._runtime cimport operands
from pyblasdnn._runtime.library_guard cimport enter_library, leave_library
from pyblasdnn._runtime.operands cimport (
    BLAS, KIND_C64, Kind, Matrix, View, corner, is_complex, magnitude, new_call, part_kind,
    round_up, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release, temporary
from pyblasdnn._runtime.team cimport team_size
from pyblasdnn.cython_api cimport BAD_ARGUMENT, NO_MEMORY, OK, UNSUPPORTED, Status


cdef inline void make_unusual(Frame* frame) noexcept nogil:
    if frame.is_unusual:
        return
    frame.is_unusual = True
    frame.status = OK
    frame.guard = UNGUARDED
    frame.copied_count = 0
    frame.has_conjugated = False
    frame.call = new_call(BLAS)
    frame.arena_used = 0


cdef Operand refuse(Frame* frame, Status status) noexcept nogil:
    """Keep the routine from running. A bad argument outranks any other reason."""
    if frame.status != BAD_ARGUMENT:
        frame.status = status
    return Operand(NULL, 1, False)


cdef char* allocate(Frame* frame, Py_ssize_t size) noexcept nogil:
    """Memory that lasts until the frame is left.

    Without it, this is NULL and the routine will not run.
    """
    cdef char* memory
    make_unusual(frame)
    if frame.arena_used + size <= sizeof(frame.arena):
        memory = <char*>frame.arena + frame.arena_used
        frame.arena_used += round_up(size, 16)
        return memory
    memory = temporary(&frame.call, size)
    if memory == NULL:
        refuse(frame, NO_MEMORY)
    return memory


cdef inline View view_of(const Array* x) noexcept nogil:
    # An Array keeps its two sizes side by side, and likewise its two strides.
    return view_at(x.data, 2, x.kind, size_of(x.kind), &x.rows, &x.row_stride)


cdef Py_ssize_t width_within(const Array* x, Py_ssize_t period) noexcept nogil:
    """The bytes that an array takes up in each period of memory, from its first item's place on."""
    cdef Py_ssize_t width = size_of(x.kind)
    if x.row_stride % period:
        width += (x.rows - 1) * x.row_stride
    if x.cols > 1 and x.col_stride % period:
        width += (x.cols - 1) * x.col_stride
    return width


cdef bint may_overlap(const Array* x, const Array* y) noexcept nogil:
    """Whether two arrays may share an item.

    Blocks and columns of one matrix interleave, but do not.
    """
    cdef View first = view_of(x)
    cdef View second = view_of(y)
    if not overlaps(&first, &second):
        return False
    cdef Py_ssize_t period = max(x.row_stride, x.col_stride, y.row_stride, y.col_stride)
    if period == 0 or min(x.row_stride, x.col_stride, y.row_stride, y.col_stride) < 0:
        return True
    cdef Py_ssize_t offset = ((y.data - x.data) % period + period) % period
    return offset < width_within(x, period) or offset + width_within(y, period) > period


cdef inline bint fits_32_bits(double items, Kind kind) noexcept nogil:
    """Whether BLAS can count so many items.

    Some of its routines count the parts of complex ones.
    """
    return items * (1 + is_complex(kind)) <= INT_MAX


cdef Size leading_dimension(const Array* x, bint by_rows) noexcept nogil:
    """What Fortran is given for an array with items, or 0 if it cannot read it this way."""
    cdef Py_ssize_t size = size_of(x.kind)
    cdef Py_ssize_t lines = x.cols
    cdef Py_ssize_t line_stride = x.col_stride
    cdef Py_ssize_t length = x.rows
    cdef Py_ssize_t item_stride = x.row_stride
    if by_rows:
        lines, length = length, lines
        line_stride, item_stride = item_stride, line_stride
    # The stride of an axis of length 1 means nothing, and may be anything.
    if length > 1 and item_stride != size:
        return 0
    if lines == 1:
        return length
    if line_stride < length * size or line_stride & (size - 1):
        return 0
    cdef Size leading = line_stride // size
    if fits_32_bits(<double>lines * leading, x.kind):
        return leading
    return 0


cdef Operand operand_in_place(const Array* x, Layout layout) noexcept nogil:
    """The array as it lies. Its leading dimension is 0 if Fortran cannot read it so."""
    cdef Operand operand = Operand(x.data, 0, False)
    if <size_t>x.data & (size_of(part_kind(x.kind)) - 1):
        return operand
    if layout != BY_ROWS:
        operand.leading = leading_dimension(x, False)
    if layout != BY_COLUMNS and operand.leading == 0:
        operand = Operand(x.data, leading_dimension(x, True), True)
    return operand


cdef inline Operand dense_operand(char* data, const Array* x, Layout layout) noexcept nogil:
    if (
        layout == BY_ROWS
        or (layout == EITHER and magnitude(x.col_stride) < magnitude(x.row_stride))
    ):
        return Operand(data, max(1, x.cols), True)
    return Operand(data, max(1, x.rows), False)


cdef Operand copy_of(Frame* frame, const Array* x, Layout layout) noexcept nogil:
    cdef Operand operand = dense_operand(
        allocate(frame, x.rows * x.cols * size_of(x.kind)), x, layout
    )
    cdef Array copy = array_of(operand, x)
    if operand.data:
        copy_matrix(matrix_of(&copy), matrix_of(x), x.rows, x.cols)
    return operand


cdef Status judge(const Array* x, bint is_written) noexcept nogil:
    """Whether a routine can take this array at all."""
    cdef View view = view_of(x)
    if x.rows < 0 or x.cols < 0:
        return BAD_ARGUMENT
    if x.rows and x.cols and (x.data == NULL or (is_written and may_overlap_itself(&view))):
        return BAD_ARGUMENT
    if not fits_32_bits(<double>max(1, x.rows) * max(1, x.cols), x.kind):
        return UNSUPPORTED
    return OK


cdef Operand unusual_operand(
    Frame* frame, const Array* x, Layout layout, bint is_written, Part part
) noexcept nogil:
    """Any array as Fortran takes it: as it lies if that can be, and otherwise as a copy."""
    make_unusual(frame)
    cdef Status status = judge(x, is_written)
    if status != OK or frame.status != OK:
        return refuse(frame, status or frame.status)
    if x.rows == 0 or x.cols == 0:
        return dense_operand(<char*>frame.arena, x, layout)
    cdef Operand operand = operand_in_place(x, layout)
    if operand.leading and not (frame.written and may_overlap(x, frame.written)):
        if is_written and frame.written == NULL:
            frame.written = x
        return operand
    operand = copy_of(frame, x, layout)
    if is_written:
        frame.copied[frame.copied_count] = Result(x[0], operand, part)
        frame.copied_count += 1
    return operand


cdef inline (Py_ssize_t, Py_ssize_t) columns_of(
    Part part, Py_ssize_t row, Py_ssize_t cols
) noexcept nogil:
    """The first column of a row that lies in the part, and the one after the last."""
    if part == UPPER_PART:
        return row, cols
    if part == LOWER_PART:
        return 0, row + 1
    return 0, cols


cdef void conjugate(const Result* result) noexcept nogil:
    """Negate the imaginary parts of the operand, in place."""
    cdef Array x = array_of(result.operand, &result.array)
    cdef Py_ssize_t row, col, first, stop
    cdef Part part = result.part
    if x.row_stride < x.col_stride:  # then its transpose is the quicker to walk
        x = transpose_of(&x)
        if part != WHOLE:
            part = LOWER_PART if part == UPPER_PART else UPPER_PART
    for row in range(x.rows):
        first, stop = columns_of(part, row, x.cols)
        if x.kind == KIND_C64:
            for col in range(first, stop):
                (<float*>(x.data + row * x.row_stride + col * x.col_stride))[1] *= -1
        else:
            for col in range(first, stop):
                (<double*>(x.data + row * x.row_stride + col * x.col_stride))[1] *= -1


cdef Operand read_conjugated_vector(Frame* frame, const Array* x) noexcept nogil:
    make_unusual(frame)
    cdef Status status = judge(x, False)
    if status != OK or frame.status != OK:
        return refuse(frame, status or frame.status)
    if x.rows == 0:
        return Operand(<char*>frame.arena, 1, True)
    cdef Result copy = Result(x[0], copy_of(frame, x, BY_ROWS), WHOLE)
    if copy.operand.data:
        conjugate(&copy)
    return copy.operand


cdef void conjugate_meanwhile(
    Frame* frame, const Array* x, Operand operand, Part part
) noexcept nogil:
    """Have a result conjugated before the routine runs, and again after it."""
    make_unusual(frame)
    frame.has_conjugated = True
    frame.conjugated = Result(x[0], operand, part)


cdef void copy_back(const Result* result) noexcept nogil:
    cdef Array copy = array_of(result.operand, &result.array)
    cdef Matrix source = matrix_of(&copy)
    cdef Matrix target = matrix_of(&result.array)
    cdef Py_ssize_t row, first, stop
    if result.part == WHOLE:
        copy_matrix(target, source, copy.rows, copy.cols)
        return
    for row in range(copy.rows):
        first, stop = columns_of(result.part, row, copy.cols)
        copy_matrix(corner(target, row, first), corner(source, row, first), 1, stop - first)


cdef void guard_large_call(Frame* frame) noexcept nogil:
    """Keep a fork from falling inside the call.

    Where our own calls get one thread, as in a prange, so does this.
    """
    if not blas.is_usable():
        frame.status = NO_MEMORY
    elif team_size() == 1:
        frame.guard = ON_ONE_THREAD
        frame.threads_found = blas.enter_blas()
    else:
        frame.guard = WITH_ITS_THREADS
        enter_library(False)


cdef bint enter_unusually(Frame* frame, double work) noexcept nogil:
    make_unusual(frame)
    if frame.status == OK and work >= LARGE_WORK:
        guard_large_call(frame)
    if frame.status == OK and frame.has_conjugated:
        conjugate(&frame.conjugated)
    return frame.status == OK


cdef Status leave_unusually(Frame* frame) noexcept nogil:
    cdef int index
    if frame.guard == ON_ONE_THREAD:
        blas.leave_blas(frame.threads_found)
    elif frame.guard == WITH_ITS_THREADS:
        leave_library(False)
    if frame.status == OK:
        if frame.has_conjugated:
            conjugate(&frame.conjugated)
        for index in range(frame.copied_count):
            copy_back(&frame.copied[index])
    if frame.call.temporaries:
        release(&frame.call, operands.OK)
    return frame.status
