"""ndarrays in and out: dtypes, inputs, targets and new results."""

cimport numpy as cnp
from cpython.object cimport PyTypeObject
from cpython.pycapsule cimport PyCapsule_IsValid
from cpython.ref cimport Py_INCREF
from numpy cimport dtype, ndarray

import sys
from contextlib import suppress

import numpy as np

from pyblasdnn._engine.geometry cimport dense_strides, may_overlap_itself
from pyblasdnn._runtime.operands cimport (
    KIND_BF16, KIND_F32, KIND_OTHER, MAX_DIMS, Call, Kind, View, is_half,
)

from pyblasdnn._importing import import_module
from pyblasdnn._ops.overlap import check_apart


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type
    ndarray PyArray_NewFromDescr(
        PyTypeObject*, dtype, int ndim, const cnp.npy_intp* shape, const cnp.npy_intp* strides,
        void* data, int flags, void* base,
    )
    cnp.npy_uint64 PyDataType_FLAGS(dtype)
    enum:
        NPY_ITEM_REFCOUNT, NPY_ITEM_IS_POINTER, NPY_USERDEF

cnp.import_array()


cdef enum:
    BUILTIN_TYPES = 24

# In the order of Kind. ml_dtypes changes NumPy's table of types, so bfloat16 waits until someone
# uses it.
cdef list DTYPES = [
    None,
    *map(np.dtype, ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2"]),
    None,
    *map(np.dtype, ["f4", "f8", "c8", "c16"]),
]
cdef object PLAIN_ARRAY_FUNCTION = np.ndarray.__array_function__
cdef int bfloat16_number = -1
cdef Kind KINDS[BUILTIN_TYPES]

# Two of NumPy's types may have one kind, as long and long long do.
cdef list spellings = [getattr(known, "str", None) for known in DTYPES]
for _dtype in map(np.dtype, "?bBhHiIlLqQefdFD"):
    KINDS[<int>_dtype.num] = <Kind><int>spellings.index(_dtype.str)


cdef Kind kind_of_number(int type_number) noexcept:
    """The kind of one of NumPy's type numbers, or KIND_OTHER."""
    if 0 <= type_number < BUILTIN_TYPES:
        return KINDS[type_number]
    if bfloat16_number < 0 and type_number >= NPY_USERDEF:
        recognise_bfloat16(type_number)
    if type_number == bfloat16_number:
        return KIND_BF16
    return KIND_OTHER


cdef void recognise_bfloat16(int type_number) noexcept:
    """Note this type number if it is that of ml_dtypes' bfloat16.
    It runs no Python code, since the caller may have read arrays' fields.
    """
    global bfloat16_number
    bfloat16 = getattr(sys.modules.get("ml_dtypes"), "bfloat16", None)
    if bfloat16 is not None and np.dtype(bfloat16).num == type_number:
        DTYPES[KIND_BF16] = np.dtype(bfloat16)
        bfloat16_number = type_number


cdef dtype dtype_of(Kind kind):
    found = DTYPES[<int>kind]
    assert found is not None
    return <dtype>found


def parse_dtype(value):
    """Call `np.dtype`, which knows the name "bfloat16" only once ml_dtypes is loaded."""
    if isinstance(value, str) and value == "bfloat16":
        import_module("ml_dtypes")
    return np.dtype(value)


cdef dtype promoted(dtypes):
    """Promote dtypes as NumPy does. Where bfloat16 has no rule, it counts as float32."""
    try:
        return np.result_type(*dtypes)
    except np.exceptions.DTypePromotionError:
        widened = [np.float32 if kind_of_number(d.num) == KIND_BF16 else d for d in dtypes]
        return np.result_type(*widened)


cdef bint holds_raw_bytes(dtype element) except -1:
    """Whether items are just bytes. A record's gaps may hide fields that are not ours to write."""
    if PyDataType_FLAGS(element) & (NPY_ITEM_REFCOUNT | NPY_ITEM_IS_POINTER):
        return False
    return element.type_num != cnp.NPY_VOID or (<object>element).names is None


cdef bint is_dlpack_tensor(value, name) except -1:
    """Whether to read it through DLPack. Raises for an array whose meaning we would lose."""
    masked = sys.modules.get("numpy.ma")
    if masked and isinstance(value, masked.MaskedArray):
        raise TypeError(f"{name} is a masked array, whose mask would be lost")
    if not isinstance(value, ndarray):
        return hasattr(value, "__dlpack__")
    if type(value).__array_function__ is not PLAIN_ARRAY_FUNCTION:
        raise TypeError(
            f"{name} is a {type(value).__name__}, which gives its items a meaning that would "
            "be lost, such as a unit"
        )
    return False


cdef ndarray converted_input(value, name):
    """View or convert an input that is not a plain ndarray."""
    if not is_dlpack_tensor(value, name):
        return np.asarray(value)
    try:
        return np.from_dlpack(value)
    except Exception as error:  # each exporter has its own way to refuse
        refusal = error
    with suppress(RuntimeError, TypeError):
        array = np.asarray(value)
        if array.ndim or not array.dtype.hasobject:
            return array
    raise TypeError(f"{name} is a tensor that NumPy cannot view: {refusal}") from refusal


cdef ndarray converted_target(value, name):
    """View a target that is not a plain ndarray.
    Only DLPack 1.0 can say that a tensor is read-only, and some versions of NumPy trust the older
    kind.
    """
    if is_dlpack_tensor(value, name):
        try:
            if PyCapsule_IsValid(value.__dlpack__(max_version=(1, 0)), "dltensor_versioned"):
                return np.from_dlpack(value)
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"{name} is a tensor that NumPy cannot view: {error}") from error
        except TypeError:
            pass
        raise ValueError(f"{name} may be read-only: its DLPack export cannot say")
    try:
        return np.asarray(value, copy=False)
    except ValueError:
        raise TypeError(
            f"{name} is written in place, so it must be an array, not {type(value).__name__}"
        ) from None


cdef ndarray cast(ndarray array, element, Call* call):
    """Convert a whole array, and count the copy in the call's record."""
    cdef ndarray copy = array.astype(element)
    call.copied_bytes += cnp.PyArray_NBYTES(copy)
    return copy


cdef bint overlaps_itself(array) except -1:
    """Whether two of its items share memory. This is exact, and may be slow."""
    # Two items that meet first differ on some axis, and can be shifted to start at 0 there.
    while array.ndim:
        if np.shares_memory(array[:1], array[1:]):
            return True
        array = array[0, ...]
    return False


cdef ndarray as_target(value, name):
    """Return an ndarray that views something to write into.
    Convert it after the other arguments, and before reading any array's fields.
    """
    cdef ndarray target = (
        <ndarray>value if PyArray_CheckExact(value) else converted_target(value, name)
    )
    if not cnp.PyArray_ISWRITEABLE(target):
        raise ValueError(f"{name} is read-only")
    cdef View view = view_of(target)
    if (
        not cnp.PyArray_ISONESEGMENT(target)
        and may_overlap_itself(&view)
        and overlaps_itself(target)
    ):
        raise ValueError(
            f"{name} overlaps itself: shape {shape_of(target)}, strides {(<object>target).strides}"
        )
    return target


cdef list as_targets(list values, name):
    """As `as_target` for each. All are converted first, since converting one may change another."""
    targets = [
        value if PyArray_CheckExact(value) else converted_target(value, name) for value in values
    ]
    return [as_target(target, name) for target in targets]


cdef int check_result(ndarray target, name, const View* like, dtype element, bint widens) except -1:
    """Raise unless the target has the result's shape and dtype.
    With `widens`, float32 may take a half-precision result.
    """
    cdef View view = view_of(target)
    if not has_shape(&view, like.ndim, like.shape):
        shape = tuple([like.shape[axis] for axis in range(like.ndim)])
        raise ValueError(f"{name} has shape {shape_of(target)}, but the result has shape {shape}")
    if target.descr is element:
        return 0
    if widens and view.kind == KIND_F32 and is_half(kind_of_number(element.type_num)):
        return 0
    if not np.can_cast(element, target.descr, "equiv"):
        raise TypeError(f"{name} has dtype {target.descr}, but the result has dtype {element}")
    return 0


cdef ndarray writable_stand_in(ndarray target, bint keeps_values, Call* call):
    """The target, or a clean stand-in that the caller copies back."""
    if is_aligned_native(target) or keeps_values:
        return aligned_native(target, call)
    call.copied_bytes += cnp.PyArray_NBYTES(target)
    return np.empty_like(target, target.descr.newbyteorder("="))


cdef ndarray allocate(int ndim, const Py_ssize_t* shape, const Py_ssize_t* strides, dtype element):
    """Allocate an array that the caller writes whole: in C order, or with these dense strides."""
    Py_INCREF(element)  # NumPy takes this reference
    try:
        will_overwrite(True)
        return PyArray_NewFromDescr(
            &PyArray_Type,
            element,
            ndim,
            <cnp.npy_intp*>shape,
            <cnp.npy_intp*>strides,
            NULL,
            0,
            NULL,
        )
    except ValueError as error:
        raise MemoryError(f"the result cannot be allocated: {error}") from None
    finally:
        will_overwrite(False)


cdef ndarray allocate_like(const View* like, dtype element):
    """As `allocate`, with the shape and the memory order of a view."""
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef double size = element.itemsize
    cdef int axis
    for axis in range(like.ndim):
        size *= like.shape[axis]
    if not 0 < size < 2.0 ** 62:
        return allocate(like.ndim, like.shape, NULL, element)  # empty, or sure to fail
    dense_strides(like, element.itemsize, strides)
    return allocate(like.ndim, like.shape, strides, element)


cdef ndarray repeated(ndarray row, Py_ssize_t count):
    """A view of `row` with a new first axis, of stride 0."""
    cdef cnp.npy_intp shape[MAX_DIMS]
    cdef cnp.npy_intp strides[MAX_DIMS]
    cdef int axis
    shape[0] = count
    strides[0] = 0
    for axis in range(row.ndim):
        shape[axis + 1] = row.shape[axis]
        strides[axis + 1] = row.strides[axis]
    Py_INCREF(row.descr)
    cdef ndarray view = PyArray_NewFromDescr(
        &PyArray_Type, row.descr, row.ndim + 1, shape, strides, row.data, 0, NULL
    )
    cnp.set_array_base(view, row)
    return view


def to_ndarray(value, name):
    """`as_input`, for Python code."""
    return as_input(value, name)


def checked_targets(list outs, list results, bint widens):
    """Views of `outs`, each of which can take its result."""
    cdef View like
    targets = as_targets(outs, "out")
    for target, result in zip(targets, results):
        like = view_of(result)
        check_result(target, "out", &like, result.dtype, widens)
    check_apart(targets)
    return targets
