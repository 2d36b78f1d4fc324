"""Hands a product or an axpy to the engine, which takes any size and any strides."""

from pyblasdnn._cython.arrays cimport Array, Stack, stack_of
from pyblasdnn._cython.flags cimport is_transpose
from pyblasdnn._cython.views cimport align, copy_back
from pyblasdnn._engine.add cimport additions
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.product cimport products
from pyblasdnn._engine.product.building cimport FITS, attach_result, factor_of, shape_product
from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._runtime cimport operands
from pyblasdnn._runtime.operands cimport (
    Backend, Call, Scalar, View, item_count, new_call, size_of, view_at,
)
from pyblasdnn._runtime.scratch cimport release
from pyblasdnn.cython_api cimport BAD_ARGUMENT, NO_MEMORY, NO_TRANS, Status, Transpose


# A view, with the shape and the strides that it borrows.
cdef struct OwnedView:
    View view
    Py_ssize_t shape[3]
    Py_ssize_t strides[3]


cdef bint describe(OwnedView* x, Stack stack) noexcept nogil:
    """Returns whether the stack is a valid argument."""
    cdef Array first = stack.first
    x.shape = [stack.count, first.rows, first.cols]
    x.strides = [stack.stride, first.row_stride, first.col_stride]
    x.view = view_at(first.data, 3, first.kind, size_of(first.kind), x.shape, x.strides)
    if (
        min(stack.count, first.rows, first.cols) < 0
        or <double>stack.count * first.rows * first.cols > 2.0 ** 60
    ):
        return False
    return first.data != NULL or item_count(&x.view) == 0


cdef Status multiply(
    Backend backend,
    Transpose trans_a,
    Transpose trans_b,
    Scalar alpha,
    Stack a,
    Stack b,
    Scalar beta,
    Stack c,
) noexcept nogil:
    """c[i] = alpha * op(a[i]) @ op(b[i]) + beta * c[i], where a stack of one matrix is shared."""
    cdef OwnedView left, right, result
    cdef Product product
    if not (describe(&left, a) and describe(&right, b) and describe(&result, c)):
        return BAD_ARGUMENT
    if not (is_transpose(trans_a) and is_transpose(trans_b)) or may_overlap_itself(&result.view):
        return BAD_ARGUMENT
    if a.count not in (1, c.count) or b.count not in (1, c.count):
        return BAD_ARGUMENT

    cdef Call call = new_call(backend)
    cdef Call copies = new_call(backend)
    cdef View target = result.view
    cdef Status status = BAD_ARGUMENT
    if not (align(&left.view, &copies) and align(&right.view, &copies) and align(&target, &copies)):
        status = NO_MEMORY
    elif (
        shape_product(
            &product,
            factor_of(left.view, trans_a - NO_TRANS),
            factor_of(right.view, trans_b - NO_TRANS),
        )
        == FITS
        and product.block.m == c.first.rows
        and product.block.n == c.first.cols
    ):
        product.shape[0] = c.count
        product.block.alpha = alpha
        product.block.beta = beta
        attach_result(&product, target)
        status = <Status>copy_back(&result.view, &target, products.multiply(&product, &call))
    release(&copies, operands.OK)
    return status


cdef Status axpy(Backend backend, Scalar alpha, const Array* x, const Array* y) noexcept nogil:
    """y += alpha * x, for vectors of one length."""
    cdef OwnedView source, result
    if (
        not (describe(&source, stack_of(x)) and describe(&result, stack_of(y)))
        or may_overlap_itself(&result.view)
    ):
        return BAD_ARGUMENT
    cdef Call call = new_call(backend)
    cdef Call copies = new_call(backend)
    cdef View target = result.view
    cdef Status status = NO_MEMORY
    if align(&source.view, &copies) and align(&target, &copies):
        status = <Status>copy_back(
            &result.view, &target, additions.axpy(alpha, &source.view, &target, &call)
        )
    release(&copies, operands.OK)
    return status
