"""NumPy's own inner loop for a ufunc and dtypes, through the unstable call that it offers to compilers."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer


# The start of NumPy's `ufunc_call_info`. The capsule's name changes if that does.
cdef struct CallInfo:
    StridedLoop function
    void* context
    void* auxiliary
    unsigned char needs_python, raises_no_flags

cdef dict known = {}


@cython.final
cdef class NumpyLoop:
    """A loop that needs no GIL, and the dtypes that it takes."""


cdef NumpyLoop numpy_loop(ufunc, tuple types):
    """`types` are as for `ufunc.resolve_dtypes`. None if NumPy refuses them, or the loop is not for plain numbers."""
    # A dtype equals the Python type that it converts from, but a Python scalar promotes differently.
    key = (ufunc, *[getattr(each, "num", each) for each in types])
    if key not in known:
        known[key] = resolved(ufunc, types)
    return known[key]


cdef NumpyLoop resolved(ufunc, tuple types):
    try:
        dtypes, capsule = ufunc._resolve_dtypes_and_context(types)
        ufunc._get_strided_loop(capsule)
    except (TypeError, ValueError):
        return None
    cdef CallInfo* info = <CallInfo*>PyCapsule_GetPointer(capsule, "numpy_1.24_ufunc_call_info")
    if info.needs_python or any([each.kind not in "biufc" for each in dtypes]):
        return None
    cdef NumpyLoop loop = NumpyLoop.__new__(NumpyLoop)
    loop.bound = BoundLoop(info.function, info.context, info.auxiliary)
    loop.dtypes = dtypes
    loop.reports_flags = not info.raises_no_flags
    loop.capsule = capsule
    return loop
