"""A product, and the route that says how it is computed."""

from pyblasdnn._runtime.operands cimport (
    MAX_DIMS, Block, Blocking, Epilogue, Kind, Leaf, Matrix, View, is_complex, size_of, transposed,
    view_at,
)


# A block for each index of the outer axes.
cdef struct Product:
    Block block
    # False where that factor is a vector, so that the result has no such axis.
    bint has_rows, has_cols
    int ndim
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[3][MAX_DIMS]  # of a, b and c


# How an operand reaches the leaf: as it lies, or copied block by block.
cdef enum Staging:
    AS_IT_LIES, BY_ROWS, BY_COLUMNS


# Which kernel computes a product, in what blocks, and what must be copied for it.
cdef struct Route:
    Leaf leaf
    Blocking blocking
    Kind compute  # the kind that the leaf sees
    Staging a, b, c
    # If set, each slice of the inner dimension is multiplied unscaled, and the slices are added in
    # this kind.
    Kind total
    Py_ssize_t deepest, widest  # the most in a slice, and the most columns in a staged block
    Py_ssize_t staged_rows, staged_cols  # set by `plan_staging`
    bint symmetric  # one triangle is computed, and mirrored
    # For the squares on the diagonal, if the leaf has a twin that does half of one.
    Leaf diagonal_leaf
    bint packs  # the leaf copies its operands first, so each extra tile costs
    # The leaf makes its own dense copies, of blocks up to `widest` square, the result's too.
    bint stages_itself
    bint runs_the_team  # the leaf has threads of its own, and is given the whole matrix
    Py_ssize_t tile_rows, tile_cols  # the most in a tile, or 0
    bint by_rows  # a thread takes whole rows of tiles, rather than whole columns
    Py_ssize_t col_unit  # tiles start at multiples of this
    Py_ssize_t matrix_unit  # tasks take whole multiples of this many matrices
    const Epilogue* epilogue


# One operand of a product, with its batch axes.
cdef struct Whole:
    View view
    Py_ssize_t shape[MAX_DIMS]
    Py_ssize_t strides[MAX_DIMS]


cdef enum Role:
    LEFT, RIGHT, RESULT


cdef inline void describe(Whole* whole, const Product* product, Role role) noexcept nogil:
    """View one operand of a product whole, with its batch axes."""
    cdef const Block* block = &product.block
    cdef const Matrix* x = &block.c
    if role == LEFT:
        x = &block.a
    elif role == RIGHT:
        x = &block.b
    cdef int ndim = product.ndim
    cdef int axis
    for axis in range(ndim):
        whole.shape[axis] = product.shape[axis]
        whole.strides[axis] = product.strides[<int>role][axis]
    if block.count > 1:
        whole.shape[ndim] = block.count
        whole.strides[ndim] = x.stack_stride
        ndim += 1
    whole.shape[ndim] = block.k if role == RIGHT else block.m
    whole.shape[ndim + 1] = block.k if role == LEFT else block.n
    whole.strides[ndim] = x.row_stride
    whole.strides[ndim + 1] = x.col_stride
    whole.view = view_at(x.data, ndim + 2, x.kind, size_of(x.kind), whole.shape, whole.strides)


cdef inline bint rows_contiguous(Matrix x, Py_ssize_t cols) noexcept nogil:
    return cols == 1 or x.col_stride == size_of(x.kind)


cdef inline bint cols_contiguous(Matrix x, Py_ssize_t rows) noexcept nogil:
    return rows == 1 or x.row_stride == size_of(x.kind)


cdef inline Staging staged_unless(bint usable, Staging staging) noexcept nogil:
    return AS_IT_LIES if usable else staging


cdef inline Py_ssize_t matrix_count(const Product* product) noexcept nogil:
    cdef Py_ssize_t count = product.block.count
    cdef int axis
    for axis in range(product.ndim):
        count *= product.shape[axis]
    return count


cdef inline double item_work(const Block* block) noexcept nogil:
    """A rough time, in float32 multiply-adds: arithmetic, traffic and the cost of starting."""
    cdef double m = block.m
    cdef double n = block.n
    cdef double k = block.k
    cdef double weight = max(1, size_of(block.c.kind) // 4) * (2 if is_complex(block.c.kind) else 1)
    return weight * (m * n * k + 8 * (m * k + k * n + m * n)) + 100


cdef inline double total_work(const Product* product) noexcept nogil:
    return matrix_count(product) * item_work(&product.block)


cdef inline Block turned(const Block* block) noexcept nogil:
    """c = a @ b, restated as c.T = b.T @ a.T."""
    return Block(
        block.n,
        block.m,
        block.k,
        block.count,
        transposed(block.b),
        transposed(block.a),
        transposed(block.c),
        block.alpha,
        block.beta,
    )


cdef inline void flip(Product* product) noexcept nogil:
    """Restate a whole product as its transpose, in place."""
    cdef Py_ssize_t* of_a = product.strides[0]
    cdef Py_ssize_t* of_b = product.strides[1]
    cdef int axis
    product.block = turned(&product.block)
    for axis in range(product.ndim):
        of_a[axis], of_b[axis] = of_b[axis], of_a[axis]
