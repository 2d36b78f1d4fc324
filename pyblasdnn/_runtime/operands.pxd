"""The plain structs that every layer shares. Strides are in bytes."""


cdef extern from "pyblasdnn/_runtime/operands.h" nogil:
    ctypedef enum Kind:
        KIND_OTHER, KIND_BOOL
        KIND_I8, KIND_U8, KIND_I16, KIND_U16, KIND_I32, KIND_U32, KIND_I64, KIND_U64
        KIND_F16, KIND_BF16, KIND_F32, KIND_F64, KIND_C64, KIND_C128
        KIND_COUNT

    Py_ssize_t size_of(Kind kind)
    void invariant(bint condition)
    bint CHECKS_INVARIANTS

    ctypedef struct Matrix:
        char* data
        Py_ssize_t row_stride, col_stride, stack_stride
        Kind kind
        bint conjugate

    ctypedef struct Scalar:
        double real, imag

    ctypedef struct Block:
        Py_ssize_t m, n, k, count
        Matrix a, b, c
        Scalar alpha, beta

    ctypedef enum Lookahead:
        NOTHING_AHEAD, COLUMNS_AHEAD, PANEL_AHEAD, BAND_AHEAD

    ctypedef enum Activation:
        ACTIVATION_NONE

    ctypedef struct Epilogue:
        Activation activation
        bint from_int32
        const int* col_offsets
        const float* row_scales
        const float* col_scales
        const float* bias
        const char* residual
        Py_ssize_t residual_row
        const char* shortcut
        Py_ssize_t shortcut_row


cdef enum:
    MAX_DIMS = 66  # NumPy's 64, and room for the axes that we add

# The numbers are public, through cython_api.
cdef enum Status:
    OK = 0
    BAD_ARGUMENT = 1
    NO_MEMORY = 2
    UNSUPPORTED = 3
    LIBRARY_FAILED = 4

cdef enum Backend:
    AUTO, BLAS, ONEDNN, NATIVE


# An array. The shape and strides are borrowed.
cdef struct View:
    char* data
    int ndim
    Kind kind
    Py_ssize_t itemsize
    const Py_ssize_t* shape
    const Py_ssize_t* strides


# What the caller asked for, and what was done.
cdef struct Call:
    Backend requested
    Backend backend
    const char* kernel
    const char* reason
    Py_ssize_t copied_bytes
    # No library may serve it: theirs raise spurious flags, and round equal rows unequally.
    bint is_for_numpy
    void* temporaries  # a linked list, freed by `release`


# How a leaf walks a block so that its operands stay in cache.
cdef struct Blocking:
    Py_ssize_t rows, cols, depth
    Lookahead lookahead
    Py_ssize_t panel_step  # nonzero if b comes packed in panels
    bint pack_a, pack_b
    bint may_chain  # the whole product is one narrow tile, so equal columns get equal sums even so
    bint restarts_sums  # the whole product has one row
    bint must_finish  # c is read, so a library may not refuse halfway
    bint in_pairs  # each item of a is two int16, and each of b two int8


# Computes a block on the calling thread.
ctypedef Status (*Leaf)(const Block* block, const Blocking* blocking) noexcept nogil


cdef inline Call new_call(Backend requested) noexcept nogil:
    """Start a call that asks for this backend."""
    return Call(requested, NATIVE, "none", "", 0, False, NULL)


cdef inline Status chose(
    Call* call, Backend backend, const char* kernel, const char* reason
) noexcept nogil:
    """Note which kernel serves a call, and why. Returns OK."""
    call.backend = backend
    call.kernel = kernel
    call.reason = reason
    if call.requested == backend:
        call.reason = "requested"
    return OK


cdef inline Status refuse(Call* call, const char* reason) noexcept nogil:
    """Note why a call cannot be served. Returns UNSUPPORTED."""
    call.reason = reason
    return UNSUPPORTED


cdef inline bint is_integral(Kind kind) noexcept nogil:
    """Bool or an integer."""
    return KIND_BOOL <= kind <= KIND_U64


cdef inline bint is_floating(Kind kind) noexcept nogil:
    """Real of any precision, or complex."""
    return KIND_F16 <= kind <= KIND_C128


cdef inline bint is_complex(Kind kind) noexcept nogil:
    return kind == KIND_C64 or kind == KIND_C128


cdef inline bint is_float_or_double(Kind kind) noexcept nogil:
    return kind == KIND_F32 or kind == KIND_F64


cdef inline bint is_half(Kind kind) noexcept nogil:
    return kind == KIND_F16 or kind == KIND_BF16


cdef inline bint is_byte(Kind kind) noexcept nogil:
    return kind == KIND_I8 or kind == KIND_U8


cdef inline bint is_single(Kind kind) noexcept nogil:
    return kind == KIND_F32 or kind == KIND_C64


cdef inline Kind part_kind(Kind kind) noexcept nogil:
    """The kind of a complex number's parts. Any other kind is its own."""
    if is_complex(kind):
        return KIND_F32 if kind == KIND_C64 else KIND_F64
    return kind


cdef inline Kind accumulator(Kind kind) noexcept nogil:
    """The kind in which sums of this kind are kept."""
    return KIND_F32 if is_half(kind) else kind


cdef inline bint equals(Scalar scalar, double value) noexcept nogil:
    return scalar.real == value and scalar.imag == 0


cdef inline Py_ssize_t magnitude(Py_ssize_t stride) noexcept nogil:
    return -stride if stride < 0 else stride


cdef inline Py_ssize_t ceil_div(Py_ssize_t total, Py_ssize_t part) noexcept nogil:
    return (total + part - 1) // part


cdef inline Py_ssize_t round_up(Py_ssize_t total, Py_ssize_t unit) noexcept nogil:
    return ceil_div(total, unit) * unit


cdef inline Py_ssize_t even_part(Py_ssize_t total, Py_ssize_t most) noexcept nogil:
    """The size of the fewest equal parts of at most `most`."""
    if total <= most:
        return total
    return ceil_div(total, ceil_div(total, most))


cdef inline View view_at(
    char* data, int ndim, Kind kind, Py_ssize_t itemsize, const Py_ssize_t* shape,
    const Py_ssize_t* strides,
) noexcept nogil:
    # Given a C array, Cython's own View(...) copies through the unset pointer.
    return View(data, ndim, kind, itemsize, shape, strides)


cdef inline Py_ssize_t item_count(const View* view) noexcept nogil:
    cdef Py_ssize_t count = 1
    cdef int axis
    for axis in range(view.ndim):
        count *= view.shape[axis]
    return count


cdef inline Py_ssize_t byte_count(const View* view) noexcept nogil:
    return item_count(view) * view.itemsize


cdef inline Matrix matrix_at(char* data, Py_ssize_t row, Py_ssize_t col, Kind kind) noexcept nogil:
    return Matrix(data, row, col, 0, kind, False)


cdef inline Matrix dense_matrix(char* data, Py_ssize_t cols, Kind kind) noexcept nogil:
    return matrix_at(data, cols * size_of(kind), size_of(kind), kind)


cdef inline Matrix transposed(Matrix matrix) noexcept nogil:
    matrix.row_stride, matrix.col_stride = matrix.col_stride, matrix.row_stride
    return matrix


cdef inline Matrix corner(Matrix matrix, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """The part of a matrix from row i and column j on."""
    matrix.data += i * matrix.row_stride + j * matrix.col_stride
    return matrix


cdef inline Block items_of(const Block* block, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """The block of `count` matrices from `first` on."""
    cdef Block part = block[0]
    part.count = count
    part.a.data += first * part.a.stack_stride
    part.b.data += first * part.b.stack_stride
    part.c.data += first * part.c.stack_stride
    return part


cdef inline bint is_unscaled(const Block* block) noexcept nogil:
    return equals(block.alpha, 1) and equals(block.beta, 0)
