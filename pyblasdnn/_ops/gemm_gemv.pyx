"""`gemm`, `batched_gemm` and `gemv` of the direct API."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from numpy cimport ndarray

import numpy as np

from pyblasdnn._backends cimport blas
from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._engine.product.building cimport (
    FITS, INNER_DIMENSIONS_DIFFER, PLAIN, Misfit, attach_result, factor_of, result_shape,
    shape_product,
)
from pyblasdnn._engine.product.products cimport multiply, multiply_each, suits_blas
from pyblasdnn._engine.product.route cimport Product, item_work, total_work
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate, as_input, as_target, as_targets, cast, check_result, dtype_of,
    kind_of, kind_of_number, promoted, shape_of, view_of, writable_stand_in,
)
from pyblasdnn._ops.options cimport (
    conclude, parse_backend, parse_flag, parse_scalar, parse_sequence, plain_number,
    release_gil_for_work, retake_gil, wrapped,
)
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_C128, KIND_C64, KIND_F64, KIND_I32, KIND_OTHER, LIBRARY_FAILED, MAX_DIMS, Block,
    Call, Kind, Scalar, Status, View, equals, is_byte, is_complex, is_integral, new_call, view_at,
)
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._ops.overlap import any_overlap, check_apart


cdef enum Form:
    MATRICES, STACKS, VECTOR

cdef struct Options:
    Form form
    Scalar alpha, beta
    bint complex_scalars
    int trans_a, trans_b
    Call call


cdef Status run_product(Product* product, Call* call) except? LIBRARY_FAILED:
    """Multiply, without the GIL if the product is large."""
    cdef double work = total_work(product)
    if call.requested == AUTO and suits_blas(&product.block):
        blas.load()  # which cannot happen without the GIL
    state = release_gil_for_work(work)
    cdef Status status = multiply(product, call)
    retake_gil(state)
    return status


cdef Kind result_kind(ndarray a, ndarray b, bint complex_scalars) except KIND_OTHER:
    """The kind of a product: int32 for bytes, float64 for other integers, or else as promoted."""
    cdef Kind kind = kind_of(a)
    cdef Kind other = kind_of(b)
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
    """Return the operand, or a copy. The engine converts most operands block by block."""
    if is_complex(result) and not can_convert(kind_of(x), result):
        return cast(x, dtype_of(result), call)
    return aligned_native(x, call)


cdef str described(name, ndarray x, int transposition):
    note = "" if transposition == PLAIN else " (transposed)"
    return f"{name} has shape {shape_of(x)}{note}"


cdef int check_shapes(Product* product, ndarray a, ndarray b, const Options* options) except -1:
    """Fill in the product's shapes, or raise an error that names the misfit."""
    cdef View left = view_of(a)
    cdef View right = view_of(b)
    if options.form == VECTOR:
        if left.ndim != 2 or right.ndim != 1:
            raise ValueError(f"a must be 2-D and x 1-D, not shapes {shape_of(a)} and {shape_of(b)}")
    elif (
        min(left.ndim, right.ndim) < 2
        or (options.form == MATRICES and max(left.ndim, right.ndim) > 2)
    ):
        if options.form == MATRICES:
            wanted = "2-D"
        else:
            wanted = "at least 2-D"
        raise ValueError(f"a and b must be {wanted}, not shapes {shape_of(a)} and {shape_of(b)}")
    cdef Misfit misfit = shape_product(
        product, factor_of(left, options.trans_a), factor_of(right, options.trans_b)
    )
    if misfit == FITS:
        return 0

    fault = "leading dimensions do not broadcast"
    if misfit == INNER_DIMENSIONS_DIFFER:
        is_last = options.trans_b != PLAIN or options.form == VECTOR
        depth = shape_of(b)[-1 if is_last else -2]
        fault = f"inner dimensions {product.block.k} and {depth} differ"
    first = described("a", a, options.trans_a)
    second = described("x" if options.form == VECTOR else "b", b, options.trans_b)
    raise ValueError(f"{fault}: {first} and {second}")


cdef tuple prepare(
    Product* product, ndarray a, ndarray b, ndarray target, alpha, beta, Options* options
):
    """Check one product and fill it in.
    Returns the target, the array that is written in its place, and the two that are read.
    """
    check_shapes(product, a, b, options)
    cdef Kind kind = result_kind(a, b, options.complex_scalars)
    cdef Scalar scale = options.alpha
    cdef Scalar kept = options.beta
    if kind == KIND_I32:
        scale.real = wrapped(alpha, 32, "alpha")
        kept.real = wrapped(beta, 32, "beta")

    cdef Py_ssize_t shape[MAX_DIMS]
    cdef View result = view_at(NULL, result_shape(product, shape), kind, 0, shape, NULL)
    cdef ndarray written
    if target is None:
        if not equals(options.beta, 0):
            raise ValueError("beta is not 0, so out is needed")
        target = written = allocate(result.ndim, shape, NULL, dtype_of(kind))
    else:
        check_result(target, "out", &result, dtype_of(kind), True)
        written = writable_stand_in(target, not equals(kept, 0), &options.call)

    cdef ndarray left = multipliable(a, kind, &options.call)
    cdef ndarray right = multipliable(b, kind, &options.call)
    if left is not a or right is not b:
        check_shapes(product, left, right, options)
    attach_result(product, view_of(written))
    product.block.alpha = scale
    product.block.beta = kept
    return target, written, left, right


cdef inline int parse_options(
    Options* options, Form form, alpha, beta, trans_a, trans_b, backend
) except -1:
    options.form = form
    options.call = new_call(parse_backend(backend))
    options.complex_scalars = (
        parse_scalar(&options.alpha, alpha, "alpha") | parse_scalar(&options.beta, beta, "beta")
    )
    options.trans_a = parse_flag(trans_a, "trans" if form == VECTOR else "trans_a")
    options.trans_b = parse_flag(trans_b, "trans_b")
    return 0


cdef object one_product(op, Form form, a, b, alpha, beta, trans_a, trans_b, out, backend):
    """Multiply two arrays, which may be stacks."""
    cdef double started = start_time()
    cdef Options options
    cdef Product product
    alpha = plain_number(alpha, "alpha")
    beta = plain_number(beta, "beta")
    parse_options(&options, form, alpha, beta, trans_a, trans_b, backend)
    cdef ndarray left = as_input(a, "a")
    cdef ndarray right = as_input(b, "x" if form == VECTOR else "b")
    cdef ndarray target = None if out is None else as_target(out, "out")
    cdef tuple arrays = prepare(&product, left, right, target, alpha, beta, &options)
    cdef ndarray written = <ndarray>arrays[1]
    conclude(run_product(&product, &options.call), &options.call, op, written.descr, started)
    if written is not arrays[0]:
        np.copyto(target, written)
    return arrays[0] if out is None else out


cdef list listed_products(list a, list b, alpha, beta, out, Options* options):
    """Multiply two lists of matrices, pair by pair."""
    cdef double started = start_time()
    cdef Py_ssize_t count = len(a)
    cdef Py_ssize_t i
    cdef list outs = [None] * count if out is None else parse_sequence(out, "out")
    if not len(b) == len(outs) == count:
        lengths = f"a has {count}, b has {len(b)}"
        if out is not None:
            lengths += f", out has {len(outs)}"
        raise ValueError(f"the sequences differ in length: {lengths}")
    if out is not None and any([item is None for item in outs]):
        raise TypeError("out must hold arrays, not None")
    a = [as_input(x, f"in product {i}, a") for i, x in enumerate(a)]
    b = [as_input(x, f"in product {i}, b") for i, x in enumerate(b)]
    if out is None:
        targets = outs
    else:
        targets = as_targets(outs, "an item of out")

    cdef Product product
    cdef double work = 0
    cdef list prepared = []
    cdef Block* blocks = <Block*>PyMem_Malloc(count * sizeof(Block))
    if blocks == NULL:
        raise MemoryError
    try:
        for i in range(count):
            try:
                prepared.append(prepare(&product, a[i], b[i], targets[i], alpha, beta, options))
            except (TypeError, ValueError) as error:
                raise type(error)(f"in product {i}, {error}") from None
            blocks[i] = product.block
            work += item_work(&product.block)
            if options.call.requested == AUTO and suits_blas(&product.block):
                blas.load()
        targets = [arrays[0] for arrays in prepared]
        written = [arrays[1] for arrays in prepared]
        if out is not None:
            check_apart(targets)
            # One product may not write what another has yet to read.
            if any_overlap(written, [x for arrays in prepared for x in arrays[2:]]):
                written = [cast(x, x.dtype, &options.call) for x in written]
                for i in range(count):
                    attach_result(&product, view_of(written[i]))
                    blocks[i].c = product.block.c
        state = release_gil_for_work(work)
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

    Half precision accumulates in float32, and two 8-bit integer operands give exact int32.

    Parameters
    ----------
    a, b : array_like
        Matrices, in any memory order.
    alpha : scalar, default 1
        The factor of the product.
    beta : scalar, default 0
        The factor of what `out` holds. Unless it is 0, `out` is needed.
    trans_a, trans_b : bool, int or str, default False
        They choose ``op``: False, 0 or "N" for none, True, 1 or "T" to transpose, and 2 or "C" to
        conjugate too.
    out : ndarray, optional
        Where to write the result. It may overlap `a` or `b`.
    backend : {"auto", "blas", "onednn", "native"}, default "auto"
        The library that does the work.

    Returns
    -------
    ndarray
        `out`, or a new matrix in C order.

    Raises
    ------
    ValueError
        If the shapes do not fit.
    NotImplementedError
        If the backend that was asked for has no such product.

    See Also
    --------
    pyblasdnn.blas : The routines with SciPy's arguments.

    Examples
    --------
    >>> pyblasdnn.gemm([[1.0, 2.0]], [[3.0, 4.0]], trans_b=True, alpha=2)
    array([[22.]])
    """
    return one_product("gemm", MATRICES, a, b, alpha, beta, trans_a, trans_b, out, backend)


def batched_gemm(a, b, *, alpha=1, beta=0, trans_a=False, trans_b=False, out=None, backend="auto"):
    """Multiply many pairs: ``out[i] = alpha * op(a[i]) @ op(b[i]) + beta * out[i]``.

    Parameters
    ----------
    a, b : array_like, or list or tuple of array_like
        The leading dimensions of two arrays broadcast. Two lists or tuples hold matrices of any
        shapes.
    alpha, beta, trans_a, trans_b, backend
        As in `gemm`.
    out : ndarray or sequence of ndarray, optional
        Where to write the results. It is a sequence if `a` and `b` are.

    Returns
    -------
    ndarray or list of ndarray
        A stack for arrays, and a list for lists.

    Raises
    ------
    ValueError
        If the shapes do not fit, or two of the targets overlap.

    Examples
    --------
    >>> pyblasdnn.batched_gemm(np.ones((5, 2, 3)), np.ones((3, 4))).shape
    (5, 2, 4)
    >>> pyblasdnn.batched_gemm([np.eye(1), np.ones((1, 2))], [np.eye(1), np.ones((2, 1))])
    [array([[1.]]), array([[2.]])]
    """
    cdef Options options
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        alpha = plain_number(alpha, "alpha")
        beta = plain_number(beta, "beta")
        parse_options(&options, MATRICES, alpha, beta, trans_a, trans_b, backend)
        return listed_products(list(a), list(b), alpha, beta, out, &options)
    return one_product("batched_gemm", STACKS, a, b, alpha, beta, trans_a, trans_b, out, backend)


def gemv(a, x, *, alpha=1, beta=0, trans=False, out=None, backend="auto"):
    """Multiply a matrix and a vector: ``out = alpha * op(a) @ x + beta * out``.

    Parameters
    ----------
    a : array_like
        A matrix, in any memory order.
    x : array_like
        A vector.
    alpha, beta, out, backend
        As in `gemm`.
    trans : bool, int or str, default False
        It chooses ``op``, as `trans_a` does in `gemm`.

    Returns
    -------
    ndarray
        `out`, or a new vector.

    Raises
    ------
    ValueError
        If the shapes do not fit.

    Examples
    --------
    >>> pyblasdnn.gemv([[1.0, 2.0], [3.0, 4.0]], [1.0, 1.0], trans=True)
    array([4., 6.])
    """
    return one_product("gemv", VECTOR, a, x, alpha, beta, trans, False, out, backend)
