# Attempts at `matmul` and its relatives, and the inner loop that serves what they decline.
#
# Part of attempts.pyx. It uses:
# - from tuned.py: blas_complex_side, blas_complex_work, blas_dot_bytes, blas_dot_items,
#   complex_syrk_side, min_dropin_matrices, min_dropin_narrow_work, min_dropin_work,
#   syrk_depth_percent, syrk_side, syrk_work, thin_byte_side

cimport numpy as cnp
from numpy cimport ndarray

from pyblasdnn._backends.blas cimport can_address
from pyblasdnn._backends.native.kernels cimport can_convert
from pyblasdnn._backends.native.product cimport TINY_DEPTH
from pyblasdnn._dropins.common cimport (
    allocate_as_iterator, array_over, give_errors, is_plain_target, is_twin_integer, unfit_operand,
)
from pyblasdnn._dropins.hooks.inner_loops cimport LoopCall, loop_server, record_from_loop
from pyblasdnn._dropins.interceptor cimport is_declined, taken_by
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.product.building cimport (
    CONJUGATED, FITS, PLAIN, Factor, attach_result, batch_rank, factor_of, result_shape,
    shape_product,
)
from pyblasdnn._engine.product.products cimport is_left_untimed, is_symmetric, multiply_as_numpy
from pyblasdnn._engine.product.route cimport (
    LEFT, RESULT, RIGHT, Product, Whole, matrix_count, rows_contiguous, total_work,
)
from pyblasdnn._ops.arrays cimport allocate, dtype_of, has_shape, kind_of_number, scalar_of, view_of
from pyblasdnn._ops.options cimport check_status, release_gil_for_work, retake_gil
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_BOOL, KIND_F16, KIND_F64, KIND_OTHER, MAX_DIMS, OK, Block, Call, Kind, Status, View,
    accumulator, is_complex, is_float_or_double, is_floating, magnitude, new_call, part_kind,
    size_of, view_at,
)
from pyblasdnn._runtime.tracing cimport full_traces, open_traces, start_time
from pyblasdnn._system.floats cimport raise_flags, take_flags
from pyblasdnn._system.memory cimport is_address_space_limited

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined


cdef extern from "numpy/arrayobject.h":
    cnp.dtype PyArray_PromoteTypes(cnp.dtype, cnp.dtype)


cdef dict DECLINED_BY_NAME = {each.name.encode(): each for each in Declined}

cdef enum Manner:
    AS_UFUNC  # the batch axes of the result follow the operands' memory order
    AS_DOT  # the result is in C order

cdef enum:
    LEAST_BOOL_COLS = 16
    HALF_SLOWNESS = 4  # of NumPy's float16 loop, beside its integer ones


cdef inline bint has_blas(Kind kind) noexcept nogil:
    return is_float_or_double(part_kind(kind))


cdef inline bint is_blas_dot(const Block* block, Kind kind) noexcept nogil:
    """Whether it is one dot product, of a length at which BLAS is as fast as we are."""
    if block.m != 1 or block.n != 1:
        return False
    if not blas_dot_items.value <= block.k <= blas_dot_bytes.value // size_of(kind):
        return False
    return kind == KIND_F64 or block.a.col_stride == block.b.row_stride == size_of(kind)


cdef inline bint is_deep_gram(const Product* product, Kind kind) noexcept nogil:
    """Whether it is an `a.T @ a` on which BLAS's syrk is as fast as we are."""
    cdef const Block* block = &product.block
    if <double>block.m * block.n * block.k < syrk_work.value:
        return False
    if is_complex(kind):
        if block.n < complex_syrk_side.value:
            return False
    elif block.n < syrk_side.value or 100 * block.k < syrk_depth_percent.value * block.n:
        return False
    # OpenBLAS ends the process if it cannot map a buffer.
    return is_symmetric(product) and not is_address_space_limited()


cdef inline bint is_middling_complex(const Block* block, Kind kind) noexcept nogil:
    """Whether it is a complex product with no short side, and too small for threads."""
    if not is_complex(kind) or <double>block.m * block.n * block.k >= blas_complex_work.value:
        return False
    return min(block.m, block.n, block.k) >= blas_complex_side.value


cdef bint numpy_is_as_fast(const Product* product, Kind result) noexcept nogil:
    """Whether NumPy passes it to BLAS as it lies, and BLAS has a kernel for just this shape."""
    cdef const Block* block = &product.block
    if not (
        is_blas_dot(block, result)
        or is_deep_gram(product, result)
        or is_middling_complex(block, result)
    ):
        return False
    if (
        matrix_count(product) != 1
        or not has_blas(result)
        or not block.a.kind == block.b.kind == result
    ):
        return False
    return can_address(block.a, block.m, block.k) and can_address(block.b, block.k, block.n)


cdef inline bint is_small_in_floats(double work, Py_ssize_t matrices) noexcept nogil:
    """Whether a floating product is so small that NumPy does it, and it keeps NumPy's bits."""
    return work < min_dropin_work.value and matrices < min_dropin_matrices.value


cdef const char* reason_to_decline(const Product* product, Kind result) noexcept nogil:
    """Return the name of a `Declined`, or NULL. The inner loop calls this without the GIL."""
    cdef const Block* block = &product.block
    cdef Py_ssize_t matrices = matrix_count(product)
    cdef double work = <double>block.m * block.n * block.k  # of each matrix
    if work == 0 or matrices == 0:
        return "SHAPES"
    if is_floating(result) and is_small_in_floats(work * matrices, matrices):
        return "TOO_SMALL"
    cdef int slowness = HALF_SLOWNESS if result == KIND_F16 else 1
    if size_of(result) == 1 or result == KIND_F16:
        # We widen each matrix apart, so each must repay that.
        if work * slowness < min_dropin_narrow_work.value:
            if matrices == 1:
                return "TOO_SMALL"
            return "NO_FASTER"
        if (
            size_of(result) == 1
            and min(block.m, block.n) == 2
            and max(block.m, block.n) <= thin_byte_side.value
        ):
            return "NO_FASTER"
    elif not is_floating(result) and work * matrices < min_dropin_narrow_work.value:
        return "TOO_SMALL"
    if numpy_is_as_fast(product, result):
        return "NO_FASTER"

    if result == KIND_BOOL:
        # NumPy stops at the first true term, so a copy of b may cost more than its whole product.
        if (
            block.n < LEAST_BOOL_COLS
            or (not rows_contiguous(block.b, block.n) and block.k > 4 * block.m)
        ):
            return "NO_FASTER"
        if block.k <= TINY_DEPTH and work * matrices < min_dropin_work.value:
            return "TOO_SMALL"
        return NULL
    cdef Block whole = block[0]
    whole.c.kind = result
    if is_left_untimed(&whole):
        return "NO_FASTER"
    return NULL


cdef object unfit_factors(a, b):
    """Return why we cannot multiply these objects, or None."""
    reason = unfit_operand(a)
    if reason is None:
        reason = unfit_operand(b)
    if reason is None and (cnp.PyArray_NDIM(a) == 0 or cnp.PyArray_NDIM(b) == 0):
        return Declined.SHAPES
    return reason


cdef Kind common_kind(Kind a, Kind b) except *:
    """The kind of NumPy's result, or KIND_OTHER if we cannot convert to it."""
    if a == b:
        return a
    cdef int number = PyArray_PromoteTypes(dtype_of(a), dtype_of(b)).type_num
    if is_twin_integer(number):  # as int16 and uint16 give on Windows
        return KIND_OTHER
    cdef Kind kind = kind_of_number(number)
    if can_convert(a, accumulator(kind)) and can_convert(b, accumulator(kind)):
        return kind
    return KIND_OTHER


cdef bint batch_is_c_ordered(const Product* product) noexcept:
    """Whether both operands' batch strides fall from the first axis to the last."""
    cdef Py_ssize_t outer, stride
    cdef int role, axis
    for role in range(2):
        outer = 0
        for axis in range(product.ndim):
            stride = magnitude(product.strides[role][axis])
            if 0 < outer < stride:
                return False
            outer = stride or outer
    return True


cdef ndarray allocate_in_batch_order(Product* product, int ndim, Py_ssize_t* shape, Kind kind):
    """Allocate the result as a ufunc does, with its batch axes in the operands' memory order."""
    cdef int axes[MAX_DIMS]
    cdef int axis, role
    for axis in range(ndim):
        axes[axis] = axis
        if axis >= product.ndim:
            product.strides[<int>LEFT][axis] = product.strides[<int>RIGHT][axis] = 0
    # NumPy's iterator finds the order, from stand-ins that have only the batch strides.
    cdef char* data = product.block.a.data
    batches = [
        array_over(
            view_at(data, ndim, KIND_BOOL, 1, shape, product.strides[role]),
            dtype_of(KIND_BOOL),
            True,
        )
        for role in range(2)
    ]
    return allocate_as_iterator(batches, axes, dtype_of(kind))


cdef object product_target(Product* product, Kind kind, out, Manner manner):
    """Return the array that is to hold the product, or a reason to decline."""
    cdef Py_ssize_t shape[MAX_DIMS]
    cdef int ndim = result_shape(product, shape)
    if out is None:
        try:
            if manner == AS_DOT or batch_is_c_ordered(product):
                return allocate(ndim, shape, NULL, dtype_of(kind))
            return allocate_in_batch_order(product, ndim, shape, kind)
        except (MemoryError, ValueError):
            return Declined.NO_MEMORY
    if ndim == 0 or not is_plain_target(out):
        return Declined.OUT
    if manner == AS_DOT and not cnp.PyArray_IS_C_CONTIGUOUS(out):
        return Declined.OUT
    cdef View given = view_of(out)
    if given.kind != kind or not has_shape(&given, ndim, shape):
        return Declined.OUT
    return out


cdef object multiply_factors(const char* warns_as, Factor a, Factor b, out, Manner manner):
    """Attempt a product. `warns_as` is NULL where NumPy gives no floating-point warnings."""
    cdef Product product
    cdef Kind kind = common_kind(a.view.kind, b.view.kind)
    if kind == KIND_OTHER:
        return Declined.MIXED_DTYPES
    if batch_rank(&a) < 0 or batch_rank(&b) < 0 or shape_product(&product, a, b) != FITS:
        return Declined.SHAPES
    cdef const char* reason = reason_to_decline(&product, kind)
    if reason:
        return DECLINED_BY_NAME[reason]
    found = product_target(&product, kind, out, manner)
    if is_declined(found):
        return found
    cdef ndarray target = found
    attach_result(&product, view_of(target))

    cdef Call call = new_call(AUTO)
    cdef int flags
    state = release_gil_for_work(total_work(&product))
    cdef Status status = multiply_as_numpy(&product, &call, &flags)
    retake_gil(state)
    check_status(status, &call, "a product", target.descr)
    if flags and warns_as:
        give_errors(warns_as, flags)
    result = target if target.ndim else scalar_of(target)
    return taken_by(result, &call, target.descr)


cdef inline Factor as_vectors(ndarray x, int operation) noexcept:
    """An operand whose last axis holds vectors, and whose others are a batch."""
    return Factor(view_of(x), True, operation)


cdef inline Factor as_matrices(ndarray x) noexcept:
    return Factor(view_of(x), False, PLAIN)


def matmul(a, b, /, out=None):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    cdef Factor left = factor_of(view_of(a), PLAIN)
    cdef Factor right = factor_of(view_of(b), PLAIN)
    return multiply_factors("matmul", left, right, out, AS_UFUNC)


def vecdot(a, b, /, out=None, *, axis=-1):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if type(axis) is not int or not -min(a.ndim, b.ndim) <= axis < min(a.ndim, b.ndim):
        return Declined.ARGUMENTS
    if axis != -1:
        a = np.moveaxis(a, axis, -1)
        b = np.moveaxis(b, axis, -1)
    return multiply_factors(
        "vecdot", as_vectors(a, CONJUGATED), as_vectors(b, PLAIN), out, AS_UFUNC
    )


def matvec(a, b, /, out=None):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    return multiply_factors("matvec", as_matrices(a), as_vectors(b, PLAIN), out, AS_UFUNC)


def vecmat(a, b, /, out=None):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    return multiply_factors("vecmat", as_vectors(a, CONJUGATED), as_matrices(b), out, AS_UFUNC)


def vdot(a, b, /):
    reason = unfit_factors(a, b)
    if reason is not None:
        return reason
    if not all([x.ndim == 1 or x.flags.c_contiguous for x in (a, b)]):
        return Declined.LAYOUT
    a = a.reshape(-1)
    b = b.reshape(-1)
    return multiply_factors(NULL, as_vectors(a, CONJUGATED), as_vectors(b, PLAIN), None, AS_DOT)


cdef inline View loop_operand(
    const LoopCall* loop, int role, Py_ssize_t rows, Py_ssize_t cols, Whole* whole
) noexcept nogil:
    """View one operand of the inner loop as a stack. It borrows the arrays in `whole`."""
    whole.shape[0] = loop.sizes[0]
    whole.shape[1] = rows
    whole.shape[2] = cols
    whole.strides[0] = loop.steps[role]
    whole.strides[1] = loop.steps[3 + 2 * role]
    whole.strides[2] = loop.steps[4 + 2 * role]
    return view_at(loop.data[role], 3, loop.kind, size_of(loop.kind), whole.shape, whole.strides)


cdef inline bint is_plainly_numpys(const LoopCall* loop) noexcept nogil:
    """Whether a glance shows that NumPy's loop should have the call, as most are small."""
    cdef double work = <double>loop.sizes[0] * loop.sizes[1] * loop.sizes[2] * loop.sizes[3]
    if is_floating(loop.kind):
        if is_small_in_floats(work, loop.sizes[0]):
            return True
    elif work < min_dropin_narrow_work.value:
        return True
    if loop.kind == KIND_BOOL:
        return loop.sizes[3] < LEAST_BOOL_COLS
    cdef Py_ssize_t size = size_of(loop.kind)
    cdef bint is_dense_dot = work == loop.sizes[2] and loop.steps[4] == loop.steps[5] == size
    if not is_dense_dot or not has_blas(loop.kind):
        return False
    return blas_dot_items.value <= work <= blas_dot_bytes.value // size


cdef void serve_matmul(const LoopCall* loop) noexcept nogil:
    """Stand in for the inner loop of `matmul`, whose sizes are a count, m, k and n."""
    if not full_traces and is_plainly_numpys(loop):
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
        return
    cdef double started = start_time()
    cdef Py_ssize_t m = loop.sizes[1]
    cdef Py_ssize_t k = loop.sizes[2]
    cdef Py_ssize_t n = loop.sizes[3]
    cdef Whole a, b, c
    cdef Factor left = factor_of(loop_operand(loop, LEFT, m, k, &a), PLAIN)
    cdef Factor right = factor_of(loop_operand(loop, RIGHT, k, n, &b), PLAIN)
    cdef View result = loop_operand(loop, RESULT, m, n, &c)
    cdef Product product
    shape_product(&product, left, right)
    cdef const char* reason = reason_to_decline(&product, loop.kind)
    if reason == NULL and may_overlap_itself(&result):
        reason = "OUT"

    cdef Call call = new_call(AUTO)
    cdef int flags = 0
    cdef int earlier
    if reason == NULL:
        attach_result(&product, result)
        # NumPy reads the flags after its last call to us, so those of earlier calls must stay.
        earlier = take_flags()
        if multiply_as_numpy(&product, &call, &flags) != OK:
            reason = "NO_MEMORY"
        if flags | earlier:
            raise_flags(flags | earlier)
    if reason:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
    if open_traces:
        record_from_loop("matmul", loop.kind, &call, reason, started)


MATMUL_LOOP = loop_server(serve_matmul, 0)
