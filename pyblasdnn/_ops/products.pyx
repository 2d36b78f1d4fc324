"""gemm, batched_gemm and gemv."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from numpy cimport ndarray

import numpy as np

from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._engine.product.mixed_shapes cimport multiply_each
from pyblasdnn._engine.product.multiply cimport multiply
from pyblasdnn._engine.product.route cimport PLAIN, Product, item_work, last_axes, total_work
from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate, any_overlap, as_input, as_target, cast, check_apart, check_result, dtype_of, kind_of,
    kind_of_number, promoted, shape_of, view_of, writable_stand_in,
)
from pyblasdnn._ops.options cimport (
    conclude, parse_backend, parse_flag, parse_scalar, parse_sequence, release_gil, retake_gil, wrapped,
)
from pyblasdnn._runtime.operands cimport (
    KIND_C64, KIND_C128, KIND_F64, KIND_I32, KIND_OTHER, MAX_DIMS, Block, Call, Kind, Scalar, Status, View, equals,
    is_byte, is_complex, is_integral, new_call, view_at,
)
from pyblasdnn._runtime.tracing cimport start_time


cdef enum Form:
    MATRICES, STACKS, VECTOR

cdef struct Options:
    Form form
    Scalar alpha, beta
    bint complex_scalars
    int trans_a, trans_b
    Call call


cdef bint broadcast_batch(Product* product, const View* a, const View* b) noexcept:
    """Fill in the batch axes of a and b, if they broadcast."""
    cdef int axis, own, operand
    cdef const View* view
    product.ndim = max(a.ndim, b.ndim, 2) - 2
    for axis in range(product.ndim):
        product.shape[axis] = 1
        for operand in range(2):
            view = b if operand else a
            own = axis - product.ndim + view.ndim - 2
            product.strides[operand][axis] = 0
            if own < 0 or view.shape[own] == 1:
                continue
            if product.shape[axis] != 1 and product.shape[axis] != view.shape[own]:
                return False
            product.shape[axis] = view.shape[own]
            product.strides[operand][axis] = view.strides[own]
    return True


cdef Status run(Product* product, Call* call) noexcept:
    state = release_gil(total_work(product), tuned.min_nogil_work)
    cdef Status status = multiply(product, call)
    retake_gil(state)
    return status


cdef Kind result_kind(ndarray a, ndarray b, bint complex_scalars) except KIND_OTHER:
    cdef Kind kind = kind_of(a), other = kind_of(b)
    if kind == KIND_OTHER or other == KIND_OTHER:
        raise TypeError(f"cannot multiply dtypes {a.descr} and {b.descr}")
    if is_byte(kind) and is_byte(other):
        return KIND_I32
    if kind != other:
        kind = kind_of_number(promoted((a.descr, b.descr)).type_num)
    if is_integral(kind):
        kind = KIND_F64
    if complex_scalars and not is_complex(kind):
        return KIND_C128 if kind == KIND_F64 else KIND_C64
    return kind


cdef inline ndarray multipliable(ndarray x, Kind result, Call* call):
    """The engine converts real operands block by block."""
    if is_complex(result) and not can_convert(kind_of(x), result):
        return cast(x, dtype_of(result), call)
    return aligned_native(x, call)


cdef int check_shapes(Product* product, ndarray a, ndarray b, const Options* options) except -1:
    cdef View left = view_of(a), right = view_of(b)
    cdef Block* block = &product.block
    if options.form == VECTOR:
        if left.ndim != 2 or right.ndim != 1:
            raise ValueError(f"a must be 2-D and x 1-D, not shapes {shape_of(a)} and {shape_of(b)}")
    elif min(left.ndim, right.ndim) < 2 or (options.form == MATRICES and max(left.ndim, right.ndim) > 2):
        wanted = "2-D" if options.form == MATRICES else "at least 2-D"
        raise ValueError(f"a and b must be {wanted}, not shapes {shape_of(a)} and {shape_of(b)}")
    cdef bint flips_a = options.trans_a != PLAIN, flips_b = options.trans_b != PLAIN
    cdef Py_ssize_t depth = right.shape[0]
    block.m = left.shape[left.ndim - 2 + flips_a]
    block.k = left.shape[left.ndim - 1 - flips_a]
    block.n = 1
    block.count = 1
    if options.form != VECTOR:
        depth = right.shape[right.ndim - 2 + flips_b]
        block.n = right.shape[right.ndim - 1 - flips_b]
    if depth == block.k and broadcast_batch(product, &left, &right):
        return 0
    fault = "leading dimensions do not broadcast"
    if depth != block.k:
        fault = f"inner dimensions {block.k} and {depth} differ"
    raise ValueError(
        f"{fault}: a has shape {shape_of(a)}{' (transposed)' if flips_a else ''} and "
        f"{'x' if options.form == VECTOR else 'b'} has shape "
        f"{shape_of(b)}{' (transposed)' if flips_b else ''}"
    )


cdef tuple prepare(Product* product, a_value, b_value, out, alpha, beta, Options* options):
    """Check one product and fill it in. Returns (target, what is written, a, b)."""
    cdef ndarray a = as_input(a_value, "a"), b = as_input(b_value, "x" if options.form == VECTOR else "b")
    cdef Block* block = &product.block
    check_shapes(product, a, b, options)
    cdef Kind kind = result_kind(a, b, options.complex_scalars)
    block.alpha = options.alpha
    block.beta = options.beta
    if kind == KIND_I32:
        block.alpha.real = wrapped(alpha, 32, "alpha")
        block.beta.real = wrapped(beta, 32, "beta")

    cdef Py_ssize_t shape[MAX_DIMS]
    cdef int axis, ndim = product.ndim
    for axis in range(ndim):
        shape[axis] = product.shape[axis]
    shape[ndim] = block.m
    shape[ndim + 1] = block.n
    cdef View result = view_at(NULL, ndim + 2 - (options.form == VECTOR), kind, 0, shape, NULL)
    cdef ndarray target, written
    if out is None:
        if not equals(options.beta, 0):
            raise ValueError("beta is not 0, so out is needed")
        target = written = allocate(result.ndim, shape, NULL, dtype_of(kind))
    else:
        target = as_target(out, "out")
        check_result(target, "out", &result, dtype_of(kind), True)
        written = writable_stand_in(target, not equals(block.beta, 0), &options.call)

    a = multipliable(a, kind, &options.call)
    b = multipliable(b, kind, &options.call)
    cdef View left = view_of(a), right = view_of(b)
    result = view_of(written)
    broadcast_batch(product, &left, &right)
    block.a = last_axes(&left, options.trans_a)
    block.b = last_axes(&right, options.trans_b)
    block.c = last_axes(&result, PLAIN)
    for axis in range(ndim):
        product.strides[2][axis] = result.strides[axis]
    return target, written, a, b


cdef inline int parse_options(Options* options, Form form, alpha, beta, trans_a, trans_b, backend) except -1:
    options.form = form
    options.call = new_call(parse_backend(backend))
    options.complex_scalars = (
        parse_scalar(&options.alpha, alpha, "alpha") | parse_scalar(&options.beta, beta, "beta")
    )
    options.trans_a = parse_flag(trans_a, "trans" if form == VECTOR else "trans_a")
    options.trans_b = parse_flag(trans_b, "trans_b")
    return 0


cdef object one_product(op, Form form, a, b, alpha, beta, trans_a, trans_b, out, backend):
    cdef double started = start_time()
    cdef Options options
    cdef Product product
    parse_options(&options, form, alpha, beta, trans_a, trans_b, backend)
    cdef tuple arrays = prepare(&product, a, b, out, alpha, beta, &options)
    target = arrays[0]
    written = arrays[1]
    conclude(run(&product, &options.call), &options.call, op, (<ndarray>written).descr, started)
    if written is not target:
        np.copyto(target, written)
    return target if out is None else out


cdef list listed_products(list a, list b, alpha, beta, out, Options* options):
    cdef double started = start_time(), work = 0
    cdef Py_ssize_t i, count = len(a)
    cdef list outs = [None] * count if out is None else parse_sequence(out, "out")
    if not len(b) == len(outs) == count:
        lengths = f"a has {count}, b has {len(b)}" + ("" if out is None else f", out has {len(outs)}")
        raise ValueError(f"the sequences differ in length: {lengths}")
    if out is not None and any([item is None for item in outs]):
        raise TypeError("out must hold arrays, not None")
    cdef Product product
    cdef View view
    cdef Block* blocks = <Block*>PyMem_Malloc(count * sizeof(Block))
    if blocks == NULL:
        raise MemoryError
    cdef list prepared = []
    try:
        for i in range(count):
            try:
                prepared.append(prepare(&product, a[i], b[i], outs[i], alpha, beta, options))
            except (TypeError, ValueError) as error:
                raise type(error)(f"in product {i}, {error}") from None
            blocks[i] = product.block
            work += item_work(&product.block)
        targets = [arrays[0] for arrays in prepared]
        written = [arrays[1] for arrays in prepared]
        if out is not None:
            check_apart(targets)
            if any_overlap(written, [x for arrays in prepared for x in arrays[2:]]):
                written = [cast(x, x.dtype, &options.call) for x in written]
                for i in range(count):
                    view = view_of(written[i])
                    blocks[i].c = last_axes(&view, PLAIN)
        state = release_gil(work, tuned.min_nogil_work)
        status = multiply_each(blocks, count, &options.call)
        retake_gil(state)
    finally:
        PyMem_Free(blocks)
    conclude(status, &options.call, "batched_gemm", written[0].dtype if count else None, started)
    for target, values in zip(targets, written):
        if values is not target:
            np.copyto(target, values)
    return targets if out is None else outs


def gemm(a, b, *, alpha=1, beta=0, trans_a=False, trans_b=False, out=None, backend="auto"):
    """Multiply two matrices: ``out = alpha * op(a) @ op(b) + beta * out``.

    `trans_a` and `trans_b` choose ``op``: False, 0 or "N" for none, True, 1 or "T" to
    transpose, 2 or "C" to conjugate too. A `beta` other than 0 needs `out`, which may
    overlap `a` or `b`. Half precision accumulates in float32, and two 8-bit integer
    operands give exact int32.

    >>> pyblasdnn.gemm([[1.0, 2.0]], [[3.0, 4.0]], trans_b=True, alpha=2)
    array([[22.]])
    """
    return one_product("gemm", MATRICES, a, b, alpha, beta, trans_a, trans_b, out, backend)


def batched_gemm(a, b, *, alpha=1, beta=0, trans_a=False, trans_b=False, out=None, backend="auto"):
    """Multiply many pairs: ``out[i] = alpha * op(a[i]) @ op(b[i]) + beta * out[i]``.

    The leading dimensions of arrays broadcast. Two lists or tuples are sequences of
    matrices of any shapes, and give a list; `out` is then a sequence. The rest is as
    in `gemm`.

    >>> pyblasdnn.batched_gemm(np.ones((5, 2, 3)), np.ones((3, 4))).shape
    (5, 2, 4)
    >>> pyblasdnn.batched_gemm([np.eye(1), np.ones((1, 2))], [np.eye(1), np.ones((2, 1))])
    [array([[1.]]), array([[2.]])]
    """
    cdef Options options
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        parse_options(&options, MATRICES, alpha, beta, trans_a, trans_b, backend)
        return listed_products(list(a), list(b), alpha, beta, out, &options)
    return one_product("batched_gemm", STACKS, a, b, alpha, beta, trans_a, trans_b, out, backend)


def gemv(a, x, *, alpha=1, beta=0, trans=False, out=None, backend="auto"):
    """Multiply a matrix and a vector: ``out = alpha * op(a) @ x + beta * out``.

    The arguments are as in `gemm`.

    >>> pyblasdnn.gemv([[1.0, 2.0], [3.0, 4.0]], [1.0, 1.0], trans=True)
    array([4., 6.])
    """
    return one_product("gemv", VECTOR, a, x, alpha, beta, trans, False, out, backend)
