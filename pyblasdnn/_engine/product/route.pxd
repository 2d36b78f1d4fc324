# What the product modules hand each other.
from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, Block, Blocking, Epilogue, Kind, Leaf, Matrix, View, is_complex, size_of, transposed,
)


# A block for each index of the outer axes.
cdef struct Product:
    Block block
    int ndim
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[3][MAX_DIMS]  # of a, b and c


cdef enum Transposition:
    PLAIN, TRANSPOSED, CONJUGATED


# How an operand reaches the leaf: as it lies, or copied block by block.
cdef enum Staging:
    AS_IT_LIES, BY_ROWS, BY_COLUMNS


cdef struct Route:
    Leaf leaf
    Blocking blocking
    Kind compute  # the kind that the leaf sees
    Staging a, b, c
    bint symmetric  # BLAS does the lower triangle, and we mirror it
    bint packs  # the leaf copies its operands first, so each extra tile costs
    bint runs_the_team  # the leaf is given all the threads and the whole matrix
    Py_ssize_t tile_rows, tile_cols  # the most in a tile, or 0
    bint by_rows  # a thread takes whole rows of tiles, rather than whole columns
    Py_ssize_t col_unit  # tiles start at multiples of this
    const Epilogue* epilogue


cdef inline bint rows_contiguous(Matrix x, Py_ssize_t cols) noexcept nogil:
    return cols == 1 or x.col_stride == size_of(x.kind)


cdef inline bint cols_contiguous(Matrix x, Py_ssize_t rows) noexcept nogil:
    return rows == 1 or x.row_stride == size_of(x.kind)


cdef inline Staging staged_unless(bint usable, Staging staging) noexcept nogil:
    return AS_IT_LIES if usable else staging


cdef inline Matrix last_axes(const View* view, int transposition) noexcept nogil:
    """The last two axes as a matrix. A vector is a column."""
    cdef const Py_ssize_t* end = view.strides + view.ndim
    cdef Matrix x = Matrix(view.data, view.itemsize, view.itemsize, 0, view.kind, False)
    if view.ndim == 1:
        x.row_stride = end[-1]
    elif view.ndim:
        x.row_stride = end[-2]
        x.col_stride = end[-1]
    x.conjugate = transposition == CONJUGATED and is_complex(view.kind)
    return x if transposition == PLAIN else transposed(x)


cdef inline Py_ssize_t matrix_count(const Product* product) noexcept nogil:
    cdef Py_ssize_t count = product.block.count
    cdef int axis
    for axis in range(product.ndim):
        count *= product.shape[axis]
    return count


cdef inline double item_work(const Block* block) noexcept nogil:
    """A rough time, in float32 multiply-adds: arithmetic, traffic and the cost of starting."""
    cdef double m = block.m, n = block.n, k = block.k
    cdef double weight = max(1, size_of(block.c.kind) // 4) * (2 if is_complex(block.c.kind) else 1)
    return weight * (m * n * k + 8 * (m * k + k * n + m * n)) + 100


cdef inline double total_work(const Product* product) noexcept nogil:
    return matrix_count(product) * item_work(&product.block)


cdef inline void flip(Product* product) noexcept nogil:
    """Restate c = a @ b as c.T = b.T @ a.T."""
    cdef Block* block = &product.block
    cdef Py_ssize_t* of_a = product.strides[0]
    cdef Py_ssize_t* of_b = product.strides[1]
    cdef int axis
    block.m, block.n = block.n, block.m
    block.a, block.b, block.c = transposed(block.b), transposed(block.a), transposed(block.c)
    for axis in range(product.ndim):
        of_a[axis], of_b[axis] = of_b[axis], of_a[axis]
