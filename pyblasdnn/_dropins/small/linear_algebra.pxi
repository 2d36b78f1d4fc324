# Shortcuts for small products, inverses, solves and determinants, through NumPy's own loops.
#
# Their results are new. So after a floating-point error, NumPy does the call again, and reports it.
#
# Part of shortcuts.pyx. It uses:
# - from loops.pxi: listing_of
# - from operands.pxi: dtypes, new_result, new_scalar, Operand, read_array, release_gil_as_numpy,
#   Value
# - from tuned.py: min_dropin_work, most_small_side

cimport cython
from cpython.exc cimport PyErr_Occurred
from cpython.object cimport PyObject
from numpy cimport ndarray

from pyblasdnn._dropins.hooks.inner_loops cimport InnerLoop
from pyblasdnn._dropins.hooks.shortcut cimport SmallCall, shortcut
from pyblasdnn._dropins.hooks.strided_loops cimport loop_data, loops_of
from pyblasdnn._ops.options cimport retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_C128, KIND_C64, KIND_COUNT, KIND_F32, KIND_F64, KIND_I64, Kind, View, is_floating,
)
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np


cdef extern from "numpy/arrayobject.h":
    """
    static inline void dot_items(PyObject *descr, char *a, char *b, npy_intp step, void *result,
                                 npy_intp n) {
        PyDataType_GetArrFuncs((PyArray_Descr *)descr)->dotfunc(a, step, b, step, result, n, NULL);
    }
    """
    void dot_items(PyObject* descr, char* a, char* b, Py_ssize_t step, void* result, Py_ssize_t n)


@cython.final
@cython.internal
cdef class CoreLoops:
    """The inner loops of a generalised ufunc, by the kind of its inputs."""

    cdef object ufunc
    cdef void** listed[<int>KIND_COUNT]

    def __cinit__(self, ufunc):
        cdef Kind kind
        self.ufunc = ufunc
        for kind in (KIND_I64, KIND_F32, KIND_F64, KIND_C64, KIND_C128):
            self.listed[<int>kind] = listing_of(ufunc, [kind, kind], ufunc.nin)

    cdef int run(
        self, Kind kind, char** data, const Py_ssize_t* sizes, const Py_ssize_t* steps
    ) except -1:
        """Run the loop of a kind that has one, and return the flags that it raised."""
        cdef void** listed = self.listed[<int>kind]
        cdef void* extra = NULL
        if loop_data(self.ufunc):
            extra = loop_data(self.ufunc)[listed - loops_of(self.ufunc)]
        take_flags()
        (<InnerLoop>listed[0])(data, sizes, steps, extra)
        return -1 if PyErr_Occurred() else take_flags()


cdef CoreLoops products = CoreLoops(np.matmul)


cdef inline Py_ssize_t core_stride(const View* view, int axis) noexcept:
    """An axis's stride as NumPy gives it to such a loop: 0 if it is absent or has length 1."""
    if axis < 0 or axis >= view.ndim or view.shape[axis] == 1:
        return 0
    return view.strides[axis]


cdef bint dot_of_runs(Value* result, const Operand* a, const Operand* b) noexcept:
    """Take NumPy's dot product of two contiguous operands, as vectors. False if in doubt."""
    if not a.orders or not b.orders or a.items != b.items or a.items == 1:
        return False
    take_flags()
    state = release_gil_as_numpy(a.items)
    dot_items(dtypes[<int>a.view.kind], a.view.data, b.view.data, a.view.itemsize, result, a.items)
    retake_gil(state)
    return not take_flags()


cdef inline bint read_factors(Operand* a, Operand* b, const SmallCall* call) noexcept:
    """Read two vectors or matrices of one kind, which are the whole call."""
    if call.count != 1 or call.keywords:
        return False
    if not read_array(a, call.first) or not read_array(b, call.rest[0]):
        return False
    if not 1 <= a.view.ndim <= 2 or not 1 <= b.view.ndim <= 2:
        return False
    return a.view.kind == b.view.kind and a.view.shape[a.view.ndim - 1] == b.view.shape[0]


cdef object multiply(const Operand* a, const Operand* b):
    """Multiply two factors that have been read, with the inner loop of `matmul`."""
    cdef Kind kind = a.view.kind
    cdef bint has_rows = a.view.ndim == 2
    cdef bint has_cols = b.view.ndim == 2
    cdef Py_ssize_t m = a.view.shape[0] if has_rows else 1
    cdef Py_ssize_t k = b.view.shape[0]
    cdef Py_ssize_t n = b.view.shape[1] if has_cols else 1
    # From that much work on, the part `products` stands in for this loop.
    if products.listed[<int>kind] == NULL or m * k * n >= min_dropin_work.value:
        return NotImplemented

    cdef Value scalar
    cdef char* target = <char*>&scalar
    cdef ndarray result = None
    if has_rows or has_cols:
        result = new_result(kind, has_rows + has_cols, [m if has_rows else n, n], False)
        target = result.data
    cdef Py_ssize_t size = a.view.itemsize
    cdef Py_ssize_t steps[9]  # three for the batch, and then two for each operand
    steps[0] = steps[1] = steps[2] = 0
    steps[3] = core_stride(&a.view, a.view.ndim - 2)
    steps[4] = core_stride(&a.view, a.view.ndim - 1)
    steps[5] = core_stride(&b.view, 0)
    steps[6] = core_stride(&b.view, 1)
    steps[7] = n * size if m > 1 else 0
    steps[8] = size if n > 1 else 0
    if products.run(kind, [a.view.data, b.view.data, target], [1, m, k, n], steps):
        return NotImplemented
    if result is None:
        return new_scalar(target, dtypes[<int>kind])
    return result


cdef object call_matmul(PyObject* _detail, const SmallCall* call):
    cdef Operand a, b
    if not read_factors(&a, &b, call):
        return NotImplemented
    return multiply(&a, &b)


cdef object call_dot(PyObject* _detail, const SmallCall* call):
    """The shortcut of `dot`, for operands on which it makes the same call of BLAS as `matmul`."""
    cdef Operand a, b
    if not read_factors(&a, &b, call) or not is_floating(a.view.kind):
        return NotImplemented
    cdef Value total
    if a.view.ndim == b.view.ndim == 1:
        if not dot_of_runs(&total, &a, &b):
            return NotImplemented
        return new_scalar(&total, dtypes[<int>a.view.kind])
    # `dot` has ways of its own with a side of 1, with gaps, and with a matrix and its transpose.
    cdef Py_ssize_t k = b.view.shape[0]
    if k == 1 or (a.view.ndim == 2 and a.items == k) or (b.view.ndim == 2 and b.items == k):
        return NotImplemented
    if not a.orders or not b.orders or a.view.data == b.view.data:
        return NotImplemented
    return multiply(&a, &b)


cdef inline bint read_square(Operand* a, const SmallCall* call, Py_ssize_t others) noexcept:
    """Read the small float64 matrix that comes first in a call with so many other arguments."""
    if call.count != others or call.keywords or not read_array(a, call.first):
        return False
    if a.view.kind != KIND_F64 or a.view.ndim != 2:
        return False
    return a.view.shape[0] == a.view.shape[1] <= most_small_side.value


cdef object call_inv(PyObject* detail, const SmallCall* call):
    """The shortcut of `inv`, whose loop reports a singular matrix by a flag."""
    cdef CoreLoops inverses = <CoreLoops>detail
    cdef Operand a, inverse
    if not read_square(&a, call, 0) or inverses.listed[<int>KIND_F64] == NULL:
        return NotImplemented
    result = new_result(KIND_F64, 2, a.view.shape, False)
    read_array(&inverse, <PyObject*>result)
    cdef Py_ssize_t[6] steps = [
        0, 0, a.view.strides[0], a.view.strides[1], inverse.view.strides[0], 8
    ]
    if inverses.run(KIND_F64, [a.view.data, inverse.view.data], [1, a.view.shape[0]], steps):
        return NotImplemented
    return result


cdef object call_det(PyObject* detail, const SmallCall* call):
    cdef CoreLoops determinants = <CoreLoops>detail
    cdef Operand a
    cdef double determinant
    if not read_square(&a, call, 0) or determinants.listed[<int>KIND_F64] == NULL:
        return NotImplemented
    cdef Py_ssize_t[4] steps = [0, 0, a.view.strides[0], a.view.strides[1]]
    if determinants.run(KIND_F64, [a.view.data, <char*>&determinant], [1, a.view.shape[0]], steps):
        return NotImplemented
    return new_scalar(&determinant, dtypes[<int>KIND_F64])


cdef object call_solve(PyObject* detail, const SmallCall* call):
    """The shortcut of `solve`, for a vector or a matrix of right-hand sides."""
    cdef Operand a, b, x
    if not read_square(&a, call, 1) or not read_array(&b, call.rest[0]):
        return NotImplemented
    cdef Py_ssize_t n = a.view.shape[0]
    if b.view.kind != KIND_F64 or not 1 <= b.view.ndim <= 2 or b.view.shape[0] != n:
        return NotImplemented
    cdef CoreLoops loops = (<tuple>detail)[b.view.ndim - 1]
    if b.items > n * most_small_side.value or loops.listed[<int>KIND_F64] == NULL:
        return NotImplemented
    result = new_result(KIND_F64, b.view.ndim, b.view.shape, False)
    read_array(&x, <PyObject*>result)

    cdef Py_ssize_t[9] steps = [0, 0, 0, a.view.strides[0], a.view.strides[1], 0, 0, 0, 0]
    cdef int axis
    for axis in range(b.view.ndim):
        steps[5 + axis] = b.view.strides[axis]
        steps[5 + b.view.ndim + axis] = x.view.strides[axis]
    if loops.run(KIND_F64, [a.view.data, b.view.data, x.view.data], [1, n, b.items // n], steps):
        return NotImplemented
    return result


MATMUL = shortcut(call_matmul, None)
DOT = shortcut(call_dot, None)


def for_inv(ufunc):
    """Return the shortcut of `inv`, given the ufunc behind it."""
    return shortcut(call_inv, CoreLoops(ufunc))


def for_det(ufunc):
    """Return the shortcut of `det`, given the ufunc behind it."""
    return shortcut(call_det, CoreLoops(ufunc))


def for_solve(of_vector, of_matrix):
    """Return the shortcut of `solve`, given its ufuncs for each rank of the right-hand side."""
    return shortcut(call_solve, (CoreLoops(of_vector), CoreLoops(of_matrix)))
