"""The one way from arrays to a Product.
Call `shape_product`, then `result_shape` to allocate or check the result, and then `attach_result`.
"""

from pyblasdnn._engine.product.route cimport LEFT, RESULT, RIGHT, Product, Role
from pyblasdnn._runtime.operands cimport (
    Block, Matrix, Scalar, View, invariant, is_complex, matrix_at, transposed,
)


# The numbers are those of `trans_a`.
cdef enum Transposition:
    PLAIN, TRANSPOSED, CONJUGATED


cdef struct Factor:
    View view
    bint is_vector  # its last axis is the inner dimension, and the rest are batch axes
    int transposition


cdef enum Misfit:
    FITS, INNER_DIMENSIONS_DIFFER, BATCHES_DIFFER


cdef inline Factor factor_of(View view, int transposition) noexcept nogil:
    """Read an operand as `matmul` does, for which one axis is a vector."""
    return Factor(view, view.ndim == 1, transposition)


cdef inline int batch_rank(const Factor* factor) noexcept nogil:
    return factor.view.ndim - (1 if factor.is_vector else 2)


cdef inline Matrix factor_matrix(
    const Factor* factor, bint is_left, Py_ssize_t* rows, Py_ssize_t* cols
) noexcept nogil:
    """A factor's first matrix, and its shape. A vector is a row on the left, else a column."""
    cdef const View* view = &factor.view
    cdef int last = view.ndim - 1
    cdef Matrix x = matrix_at(view.data, view.itemsize, view.strides[last], view.kind)
    cdef bint turns = not is_left
    rows[0] = 1
    cols[0] = view.shape[last]
    if not factor.is_vector:
        x.row_stride = view.strides[last - 1]
        rows[0] = view.shape[last - 1]
        turns = factor.transposition != PLAIN
    x.conjugate = factor.transposition == CONJUGATED and is_complex(view.kind)
    if turns:
        rows[0], cols[0] = cols[0], rows[0]
    return transposed(x) if turns else x


cdef inline bint broadcast_batch(Product* product, const Factor* factor, Role role) noexcept nogil:
    """Broadcast a factor's batch axes into the product's. False if they do not fit."""
    cdef int axis, own
    for axis in range(product.ndim):
        own = axis - product.ndim + batch_rank(factor)
        product.strides[<int>role][axis] = 0
        if own < 0 or factor.view.shape[own] == 1:
            continue
        if product.shape[axis] != 1 and product.shape[axis] != factor.view.shape[own]:
            return False
        product.shape[axis] = factor.view.shape[own]
        product.strides[<int>role][axis] = factor.view.strides[own]
    return True


cdef inline Misfit shape_product(Product* product, Factor a, Factor b) noexcept nogil:
    """Fill in all but the result, with alpha 1 and beta 0."""
    cdef Block* block = &product.block
    cdef Py_ssize_t depth
    cdef int axis
    invariant(batch_rank(&a) >= 0 and batch_rank(&b) >= 0)
    block.a = factor_matrix(&a, True, &block.m, &block.k)
    block.b = factor_matrix(&b, False, &depth, &block.n)
    block.count = 1
    block.alpha = Scalar(1, 0)
    block.beta = Scalar(0, 0)
    product.has_rows = not a.is_vector
    product.has_cols = not b.is_vector
    product.ndim = max(batch_rank(&a), batch_rank(&b))
    if depth != block.k:
        return INNER_DIMENSIONS_DIFFER
    for axis in range(product.ndim):
        product.shape[axis] = 1
    if not broadcast_batch(product, &a, LEFT) or not broadcast_batch(product, &b, RIGHT):
        return BATCHES_DIFFER
    return FITS


cdef inline int result_shape(const Product* product, Py_ssize_t* shape) noexcept nogil:
    """Write the result's shape, and return its rank."""
    cdef int ndim = product.ndim
    cdef int axis
    for axis in range(ndim):
        shape[axis] = product.shape[axis]
    if product.has_rows:
        shape[ndim] = product.block.m
        ndim += 1
    if product.has_cols:
        shape[ndim] = product.block.n
        ndim += 1
    return ndim


cdef inline void attach_result(Product* product, View result) noexcept nogil:
    """Give the product its result, which has the shape that `result_shape` gave."""
    cdef int axis
    product.block.c = matrix_at(result.data, result.itemsize, result.itemsize, result.kind)
    if product.has_rows:
        product.block.c.row_stride = result.strides[product.ndim]
    if product.has_cols:
        product.block.c.col_stride = result.strides[result.ndim - 1]
    for axis in range(product.ndim):
        product.strides[<int>RESULT][axis] = result.strides[axis]
