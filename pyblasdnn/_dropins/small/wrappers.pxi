# Shortcuts for functions whose time is mostly their Python wrapper.
#
# Part of shortcuts.pyx. It uses:
# - from loops.pxi: Loop, Table, table_for
# - from operands.pxi: axis_in, bind, C_ORDER, F_ORDER, is_absent, MOST_AXES, new_result, Operand,
#   PYTHON_FLOAT, PYTHON_INT, read_array, read_operand, read_scalar
# - from tuned.py: most_rolled_with_gil
# - from ufuncs.pxi: run_elementwise
# - from walks.pxi: broadcast, Extent

cimport numpy as cnp
from cpython.object cimport PyObject
from cpython.pystate cimport PyThreadState
from libc.string cimport memcpy
from numpy cimport ndarray

from pyblasdnn._backends.native.kernels cimport ordering, simd
from pyblasdnn._dropins.common cimport select_loop
from pyblasdnn._dropins.elementwise.placement cimport IS_FREE
from pyblasdnn._dropins.hooks.shortcut cimport SmallCall, shortcut
from pyblasdnn._dropins.hooks.strided_loops cimport BUFFER_ITEMS, BoundLoop, NumpyLoop
from pyblasdnn._dropins.interceptor cimport PyObject_Vectorcall, keyword_count
from pyblasdnn._dropins.quick_looks cimport as_long, is_int
from pyblasdnn._engine.move.moves cimport copy_natively
from pyblasdnn._ops.options cimport PyEval_SaveThread, retake_gil
from pyblasdnn._runtime.operands cimport (
    KIND_BOOL, KIND_C64, KIND_F64, KIND_I64, Kind, View, is_complex, is_float_or_double, magnitude,
    size_of, view_at,
)
from pyblasdnn._system.floats cimport take_flags

from pyblasdnn._dropins.bound_numpy import np

cdef Table sums = table_for(np.add)
cdef Table differences = table_for(np.subtract)
cdef Table multiples = table_for(np.multiply)
cdef tuple roll_parameters = ("shift", "axis")
cdef tuple only_axis = ("axis",)


cdef object call_clip(PyObject* detail, const SmallCall* call):
    """The shortcut of `clip`, for floats between two Python numbers. The detail is its Table."""
    cdef Operand operands[4]
    if call.count != 2 or call.keywords or not read_array(&operands[0], call.first):
        return NotImplemented
    cdef int i
    for i in range(1, 3):
        if not read_scalar(&operands[i], call.rest[i - 1]):
            return NotImplemented
        if operands[i].category != PYTHON_INT and operands[i].category != PYTHON_FLOAT:
            return NotImplemented
    if not is_float_or_double(operands[0].view.kind):
        return NotImplemented
    cdef Loop loop = (<Table>detail).find(operands[0].category, PYTHON_FLOAT)
    if loop is None:
        return NotImplemented
    return run_elementwise(loop, operands, 3, NULL, False)


cdef Loop selection_of(Kind kind):
    """Make the loop of `where` for a result of this kind."""
    cdef Loop loop = Loop.__new__(Loop)
    loop.owner = NumpyLoop.__new__(NumpyLoop)  # which reports no flags
    loop.bound = BoundLoop(select_loop, <void*>size_of(kind), NULL)
    loop.kinds = [KIND_BOOL, kind, kind, kind]
    loop.placement = IS_FREE
    return loop


cdef list selections = [selection_of(<Kind><int>kind) for kind in range(<int>KIND_C64)]


cdef object call_where(PyObject* _detail, const SmallCall* call):
    """The shortcut of `where` on bools. Its result has the dtype that a sum of its sides would."""
    cdef Operand operands[4]
    if call.count != 2 or call.keywords or not read_array(&operands[0], call.first):
        return NotImplemented
    if operands[0].view.kind != KIND_BOOL or operands[0].view.ndim == 0:
        return NotImplemented
    # `where` orders the axes of length 1 in such a result as no ufunc does.
    if operands[0].orders == F_ORDER:
        return NotImplemented
    if not read_operand(&operands[1], call.rest[0]) or not read_operand(&operands[2], call.rest[1]):
        return NotImplemented
    cdef Loop total = sums.find(operands[1].category, operands[2].category)
    if total is None or is_complex(total.kinds[2]):
        return NotImplemented
    cdef int i
    for i in range(1, 3):
        # Some versions of NumPy take an int to float32 in one rounding, and others in two.
        if operands[i].category == PYTHON_INT and magnitude(operands[i].value.integer) >> 53:
            return NotImplemented
    return run_elementwise(selections[<int>total.kinds[2]], operands, 3, NULL, False)


cdef object call_outer(PyObject* _detail, const SmallCall* call):
    """The shortcut of `outer` on two vectors: a column times a row."""
    cdef Operand operands[3]
    if call.count != 1 or call.keywords:
        return NotImplemented
    if not read_array(&operands[0], call.first) or not read_array(&operands[1], call.rest[0]):
        return NotImplemented
    cdef View* column = &operands[0].view
    if column.ndim != 1 or operands[1].view.ndim != 1 or not operands[0].orders:
        return NotImplemented
    cdef Loop loop = multiples.find(operands[0].category, operands[1].category)
    if loop is None:
        return NotImplemented
    cdef Py_ssize_t[2] shape = [column.shape[0], 1]
    cdef Py_ssize_t[2] strides = [column.strides[0], 0]
    column[0] = view_at(column.data, 2, column.kind, column.itemsize, shape, strides)
    return run_elementwise(loop, operands, 2, NULL, False)


cdef object call_diff(PyObject* _detail, const SmallCall* call):
    """The shortcut of the first difference along an axis."""
    cdef Operand operands[3]
    cdef PyObject* axis
    if not bind(&axis, call, only_axis, 0) or not read_array(&operands[0], call.first):
        return NotImplemented
    cdef View* later = &operands[0].view
    cdef int along = axis_in(axis, later.ndim) if axis else later.ndim - 1
    if along < 0 or later.shape[along] < 3 or later.kind == KIND_BOOL:
        return NotImplemented
    cdef Loop loop = differences.find(later.kind, later.kind)
    if loop is None:
        return NotImplemented
    if later.ndim > 1 and (along != 0 or not operands[0].orders & C_ORDER):
        operands[0].orders = 0
    elif later.ndim > 1:
        operands[0].orders = C_ORDER
    cdef Py_ssize_t shape[MOST_AXES]
    memcpy(shape, later.shape, later.ndim * sizeof(Py_ssize_t))
    operands[0].items -= operands[0].items // shape[along]
    shape[along] -= 1
    later.shape = shape
    operands[1] = operands[0]
    later.data += later.strides[along]
    return run_elementwise(loop, operands, 2, NULL, False)


cdef inline double item_of(const View* view, Py_ssize_t row, Py_ssize_t col) noexcept:
    """An item of a float64 matrix, or of a vector that stands for each of its rows."""
    if view.ndim == 1:
        return (<double*>(view.data + col * view.strides[0]))[0]
    return (<double*>(view.data + row * view.strides[0] + col * view.strides[1]))[0]


cdef object call_cross(PyObject* _detail, const SmallCall* call):
    """The shortcut of `cross`, on float64 vectors of 3 or rows of them.

    c[i] = a[i + 1] b[i + 2] - a[i + 2] b[i + 1], with indices modulo 3.
    """
    cdef Operand operands[2]
    cdef Extent extent
    if call.count != 1 or call.keywords:
        return NotImplemented
    if not read_array(&operands[0], call.first) or not read_array(&operands[1], call.rest[0]):
        return NotImplemented
    if not broadcast(&extent, operands, 2) or extent.items > BUFFER_ITEMS:
        return NotImplemented
    cdef const View* view
    cdef int i
    for i in range(2):
        view = &operands[i].view
        if view.kind != KIND_F64 or not 1 <= view.ndim <= 2 or view.shape[view.ndim - 1] != 3:
            return NotImplemented
        if view.ndim == 2 and operands[i].items != extent.items:
            return NotImplemented

    cdef ndarray result = new_result(KIND_F64, extent.ndim, extent.shape, False)
    cdef double* c = <double*>result.data
    cdef const View* a = &operands[0].view
    cdef const View* b = &operands[1].view
    cdef Py_ssize_t row
    cdef double first, second
    take_flags()
    for row in range(extent.items // 3):
        for i in range(3):
            first = item_of(a, row, (i + 1) % 3) * item_of(b, row, (i + 2) % 3)
            second = item_of(a, row, (i + 2) % 3) * item_of(b, row, (i + 1) % 3)
            c[3 * row + i] = first - second
    if take_flags() or ordering(KIND_F64).has_nan(c, extent.items):
        return NotImplemented
    return result.view()  # as NumPy's is


cdef void copy_rolled(
    const View* target, const View* source, int axis, Py_ssize_t shift
) noexcept nogil:
    """target[i] = source[(i - shift) % length] along an axis, for a shift below the length."""
    cdef Py_ssize_t shape[MOST_AXES]
    cdef Py_ssize_t length = source.shape[axis]
    cdef View written = target[0]
    cdef View read = source[0]
    memcpy(shape, source.shape, source.ndim * sizeof(Py_ssize_t))
    written.shape = read.shape = shape
    shape[axis] = length - shift
    written.data = target.data + shift * target.strides[axis]
    copy_natively(&written, &read)
    if shift == 0:
        return
    shape[axis] = shift
    written.data = target.data
    read.data = source.data + (length - shift) * source.strides[axis]
    copy_natively(&written, &read)


cdef void roll_dense(
    char* target, const Operand* source, Py_ssize_t block_bytes, Py_ssize_t shift_bytes
) noexcept nogil:
    """Roll each block of a dense array by some bytes.

    One copy moves the whole array the shorter way, and a second mends the ends of the blocks.
    """
    cdef Py_ssize_t size = source.items * source.view.itemsize
    cdef Py_ssize_t blocks = size // block_bytes
    cdef Py_ssize_t rest = block_bytes - shift_bytes
    cdef char* data = source.view.data
    if shift_bytes == 0:
        memcpy(target, data, size)
    elif shift_bytes <= rest:
        memcpy(target + shift_bytes, data, size - shift_bytes)
        simd.move.rectangle(
            target, block_bytes, 1, data + rest, block_bytes, 1, blocks, shift_bytes, 1
        )
    else:
        memcpy(target, data + rest, size - rest)
        simd.move.rectangle(
            target + shift_bytes, block_bytes, 1, data, block_bytes, 1, blocks, rest, 1
        )


cdef object call_roll(PyObject* _detail, const SmallCall* call):
    """The shortcut of `roll` by one int, along one axis or through the whole array."""
    cdef PyObject* values[2]
    cdef Operand source, target
    if not bind(values, call, roll_parameters, 2) or not read_array(&source, call.first):
        return NotImplemented
    cdef int ndim = source.view.ndim
    cdef int overflow = 0
    if values[0] == NULL or not is_int(values[0]) or ndim == 0:
        return NotImplemented
    cdef Py_ssize_t shift = as_long(values[0], &overflow)
    cdef bint is_whole = is_absent(values[1])
    cdef int axis = 0 if is_whole else axis_in(values[1], ndim)
    cdef bint is_dense = source.orders & C_ORDER
    if overflow or axis < 0 or (is_whole and not is_dense):
        return NotImplemented
    if not is_dense and not has_strictly_falling_strides(&source.view):
        return NotImplemented

    cdef Py_ssize_t length = source.items if is_whole else source.view.shape[axis]
    shift = (shift % length + length) % length
    if is_whole:
        result = new_result(source.view.kind, 1, &length, False)
        axis = 0
    else:
        result = new_result(source.view.kind, ndim, source.view.shape, False)
    read_array(&target, <PyObject*>result)
    cdef Py_ssize_t step = target.view.strides[axis]
    # A shorter copy holds the GIL for less time than NumPy's wrapper does.
    cdef PyThreadState* state = NULL
    if source.items * source.view.itemsize > most_rolled_with_gil.value:
        state = PyEval_SaveThread()
    if is_dense:
        roll_dense(target.view.data, &source, length * step, shift * step)
    else:
        copy_rolled(&target.view, &source.view, axis, shift)
    retake_gil(state)
    if is_whole:
        return result.reshape((<object>call.first).shape)
    return result


cdef inline bint has_strictly_falling_strides(const View* view) noexcept:
    """Whether `empty_like` is in C order. It sorts all the axes, those of length 1 too."""
    cdef int axis
    for axis in range(1, view.ndim):
        if magnitude(view.strides[axis]) >= magnitude(view.strides[axis - 1]):
            return False
    return True


cdef object call_filled_like(PyObject* detail, const SmallCall* call):
    """The shortcut of `zeros_like` and `ones_like`. The detail is the value."""
    cdef Operand model
    if call.count or call.keywords or not read_array(&model, call.first) or not model.orders:
        return NotImplemented
    if model.items > BUFFER_ITEMS:
        return NotImplemented
    result = new_result(model.view.kind, model.view.ndim, model.view.shape, model.orders == F_ORDER)
    cnp.PyArray_FillWithScalar(result, <object>detail)
    return result


cdef object call_method(PyObject* detail, const SmallCall* call):
    """The shortcut of a function that only calls the method of its name, which is the detail.

    The two agree on the parameter after the array, if there is one, and on `axis`.
    """
    cdef Operand operand
    cdef PyObject* arguments[3]
    cdef Py_ssize_t total = call.count + keyword_count(call.keywords)
    cdef Py_ssize_t i
    if total > 2 or not read_array(&operand, call.first) or operand.view.ndim == 0:
        return NotImplemented
    if call.keywords != NULL and <tuple>call.keywords != only_axis:
        return NotImplemented
    arguments[0] = call.first
    for i in range(total):
        arguments[i + 1] = call.rest[i]
        if is_int(call.rest[i]) or call.rest[i] == <PyObject*>None:
            continue
        if not read_array(&operand, call.rest[i]) or operand.view.kind != KIND_I64:
            return NotImplemented
    if call.count > 1 and <object>detail is not take_method:
        return NotImplemented
    try:
        return PyObject_Vectorcall(<object>detail, arguments, 1 + call.count, call.keywords)
    except (IndexError, TypeError, ValueError):
        return NotImplemented  # the function words some errors in its own way


cdef object take_method = np.ndarray.take


def for_method(method):
    """Return the shortcut of a function that only calls this method of an ndarray."""
    return shortcut(call_method, method)


def for_clip(ufunc):
    """Return the shortcut of `clip`, given the ufunc behind it."""
    return shortcut(call_clip, table_for(ufunc))


WHERE = shortcut(call_where, None)
OUTER = shortcut(call_outer, None)
DIFF = shortcut(call_diff, None)
CROSS = shortcut(call_cross, None)
ROLL = shortcut(call_roll, None)
ZEROS_LIKE = shortcut(call_filled_like, 0)
ONES_LIKE = shortcut(call_filled_like, 1)
