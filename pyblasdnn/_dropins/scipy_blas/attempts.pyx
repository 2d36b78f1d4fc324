"""Attempts at SciPy's gemm, gemv and axpy, for `pyblasdnn.blas`."""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongAndOverflow
from libc.limits cimport INT_MAX, INT_MIN
from numpy cimport ndarray

from pyblasdnn._dropins.interceptor cimport taken, taken_by
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.product.building cimport (
    FITS, PLAIN, attach_result, factor_of, result_shape, shape_product,
)
from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._ops.additions cimport run_axpy
from pyblasdnn._ops.arrays cimport (
    PyArray_CheckExact, allocate, dtype_of, is_aligned_native, kind_of, kind_of_number, view_of,
)
from pyblasdnn._ops.gemm_gemv cimport run_product
from pyblasdnn._ops.options cimport check_status
from pyblasdnn._runtime.operands cimport (
    AUTO, Block, Call, Kind, Scalar, View, is_complex, magnitude, new_call,
)

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.scipy_blas import tuned

cnp.import_array()

cdef Tuned scipy_copied_items = tuned.scipy_copied_items
cdef Tuned scipy_gemm_work = tuned.scipy_gemm_work
cdef Tuned scipy_gemv_bytes = tuned.scipy_gemv_bytes

include "sizes.pxi"

cdef tuple REALS = (float, int, np.floating, np.integer)
cdef tuple NUMBERS = (*REALS, complex, np.complexfloating)


cdef inline bint is_small_int(value) noexcept:
    """Whether it is a bool, or an int that fits BLAS's."""
    cdef int overflow = 0
    if type(value) is not int:
        return type(value) is bool
    return INT_MIN < PyLong_AsLongAndOverflow(value, &overflow) <= INT_MAX and not overflow


cdef inline bint is_flag(value) noexcept:
    return is_small_int(value) and 0 <= <int>value <= 2


cdef inline bint spans(array, offset, step, Py_ssize_t n) noexcept:
    """Whether n items from `offset` on, `step` apart, lie within a vector."""
    if not is_small_int(offset) or not is_small_int(step) or <int>step == 0 or n <= 0:
        return False
    return 0 <= <int>offset < cnp.PyArray_DIM(array, 0) - (n - 1) * magnitude(<int>step)


cdef inline object stepped(array, Py_ssize_t offset, Py_ssize_t step, Py_ssize_t n):
    """View those items, which BLAS takes from the far end if the step is negative."""
    if step == 1 and n == cnp.PyArray_DIM(array, 0):
        return array
    array = array[offset::magnitude(step)][:n]
    return array if step > 0 else array[::-1]


@cython.final
cdef class Routines:
    """The three routines of one dtype. `originals` is SciPy's module."""

    cdef Kind kind
    cdef object dtype, gemm_name, gemv_name, axpy_name
    cdef dict originals

    def __init__(self, prefix, dtype, originals):
        self.dtype = np.dtype(dtype)
        self.originals = dict(vars(originals))
        self.kind = kind_of_number(self.dtype.num)
        self.gemm_name = prefix + "gemm"
        self.gemv_name = prefix + "gemv"
        self.axpy_name = prefix + "axpy"

    cdef inline bint takes(self, value, int ndim) noexcept:
        """Whether it is a plain array of our dtype and this rank, with items."""
        return (
            PyArray_CheckExact(value) and kind_of(value) == self.kind and is_aligned_native(value)
            and cnp.PyArray_NDIM(value) == ndim and cnp.PyArray_SIZE(value) > 0
        )

    cdef inline object as_matrix(self, value):
        """A list of numbers as SciPy reads it, which makes a flat one a column."""
        if type(value) is not list:
            return value
        array = np.asarray(value, object)
        if array.ndim > 2 or not all([self.is_number(item) for item in array.flat]):
            return value
        return (array if array.ndim == 2 else array[:, None]).astype(self.dtype)

    cdef inline bint is_number(self, value) noexcept:
        cdef Scalar unused
        return self.parse(&unused, value)

    cdef inline bint parse(self, Scalar* result, value) noexcept:
        """Read a scale. False if SciPy should judge it."""
        if type(value) is float or is_small_int(value):
            result[0] = Scalar(value, 0)
            return True
        if (
            isinstance(value, int)
            or not isinstance(value, NUMBERS if is_complex(self.kind) else REALS)
        ):
            return False
        result[0] = Scalar(value.real, value.imag)
        return True

    cdef bint is_writable(self, value) noexcept:
        cdef View view
        if (
            not isinstance(value, ndarray)
            or kind_of(value) != self.kind
            or not cnp.PyArray_ISWRITEABLE(value)
        ):
            return False
        view = view_of(value)
        return cnp.PyArray_ISONESEGMENT(value) or not may_overlap_itself(&view)

    cdef object delegate(self, name, tuple arguments, target):
        """Call SciPy, which leaves `target` alone, and then write there if that is allowed."""
        result = self.originals[name](*arguments)
        if self.is_writable(target) and target.shape == result.shape:
            np.copyto(target, result)
            result = target
        return taken(result, name, Declined.CONVERSIONS.value, self.dtype, None, "scipy")

    cdef object multiply(self, Product* product, Scalar alpha, Scalar beta, written, result):
        """written = alpha * product + beta * written, which is a view of the call's result."""
        cdef Call call = new_call(AUTO)
        product.block.alpha = alpha
        product.block.beta = beta
        attach_result(product, view_of(written))
        check_status(run_product(product, &call), &call, "a product", self.dtype)
        return taken_by(result, &call, self.dtype)

    def gemm(self, alpha, a, b, beta=0.0, c=None, trans_a=0, trans_b=0, overwrite_c=0):
        """c = alpha * op(a) @ op(b) + beta * c"""
        cdef Product product
        cdef Block* block = &product.block
        cdef Py_ssize_t shape[2]
        cdef Py_ssize_t strides[2]
        a = self.as_matrix(a)
        b = self.as_matrix(b)
        cdef Scalar scale, kept
        # Reading a number may run any Python code, so it comes first.
        cdef bint fits = (
            self.parse(&scale, alpha)
            and self.parse(&kept, beta)
            and self.takes(a, 2)
            and self.takes(b, 2)
            and is_flag(trans_a)
            and is_flag(trans_b)
            and is_small_int(overwrite_c)
            and shape_product(
                &product, factor_of(view_of(a), trans_a), factor_of(view_of(b), trans_b)
            )
            == FITS
        )
        if fits and c is not None:
            fits = (
                self.takes(c, 2)
                and cnp.PyArray_DIM(c, 0) == block.m
                and cnp.PyArray_DIM(c, 1) == block.n
            )
        if not fits:
            if c is None or not overwrite_c:
                return Declined.CONVERSIONS
            return self.delegate(self.gemm_name, (alpha, a, b, beta, c, trans_a, trans_b), c)
        if c is None:
            result_shape(&product, shape)
            strides[0] = cnp.PyArray_ITEMSIZE(a)
            strides[1] = strides[0] * block.m
            kept = Scalar(0, 0)
            c = allocate(2, shape, strides, dtype_of(self.kind))
        elif not (overwrite_c and self.is_writable(c)):
            c = c.copy("F")
        return self.multiply(&product, scale, kept, c, c)

    def gemv(
        self, alpha, a, x, beta=0.0, y=None, offx=0, incx=1, offy=0, incy=1, trans=0, overwrite_y=0
    ):
        """y = alpha * op(a) @ x + beta * y"""
        cdef Product product
        cdef Block* block = &product.block
        cdef Scalar scale, kept
        cdef bint fits = (
            self.parse(&scale, alpha)
            and self.parse(&kept, beta)
            and self.takes(a, 2)
            and self.takes(x, 1)
            and is_flag(trans)
            and is_small_int(overwrite_y)
        )
        if fits:
            block.m = cnp.PyArray_DIM(a, <int>trans != 0)
            block.k = cnp.PyArray_DIM(a, <int>trans == 0)
            fits = spans(x, offx, incx, block.k)
        if fits and y is None:
            fits = is_small_int(offy) and is_small_int(incy) and <int>offy == 0 and <int>incy == 1
        elif fits:
            fits = self.takes(y, 1) and spans(y, offy, incy, block.m)
        if not fits:
            if y is None or not overwrite_y:
                return Declined.CONVERSIONS
            return self.delegate(
                self.gemv_name, (alpha, a, x, beta, y, offx, incx, offy, incy, trans), y
            )
        if y is None:
            y = allocate(1, &block.m, NULL, dtype_of(self.kind))
            kept = Scalar(0, 0)
        elif not (overwrite_y and self.is_writable(y)):
            y = y.copy()
        x = stepped(x, offx, incx, block.k)
        written = stepped(y, offy, incy, block.m)
        shape_product(&product, factor_of(view_of(a), trans), factor_of(view_of(x), PLAIN))
        return self.multiply(&product, scale, kept, written, y)

    def axpy(self, x, y, n=None, a=1.0, offx=0, incx=1, offy=0, incy=1):
        """y = a * x + y"""
        cdef Call call = new_call(AUTO)
        cdef Scalar alpha
        cdef Py_ssize_t count = 0
        if (
            self.parse(&alpha, a)
            and self.takes(x, 1)
            and self.takes(y, 1)
            and spans(x, offx, incx, 1)
        ):
            if n is None:
                count = (cnp.PyArray_DIM(x, 0) - <int>offx) // magnitude(<int>incx)
            elif is_small_int(n):
                count = n
        if not (count and spans(x, offx, incx, count) and spans(y, offy, incy, count)):
            if cnp.PyArray_ISWRITEABLE(y if isinstance(y, ndarray) else np.asarray(y)):
                return Declined.CONVERSIONS
            return self.delegate(
                self.axpy_name, (x, np.array(y), n, a, offx, incx, offy, incy), None
            )
        # SciPy writes in place only into a contiguous y.
        if not cnp.PyArray_ISCARRAY(y):
            y = y.copy()
        status = run_axpy(
            alpha, stepped(x, offx, incx, count), stepped(y, offy, incy, count), &call
        )
        check_status(status, &call, self.axpy_name, self.dtype)
        return taken_by(y, &call, self.dtype)
