"""NumPy's own inner loops, through the unstable call that it offers to compilers."""

cimport cython
from cpython.contextvars cimport get_value
from cpython.object cimport Py_TYPE
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.string cimport memcmp

from numpy import getbufsize
from numpy._core import _multiarray_umath

from pyblasdnn._system.libraries cimport library_at


# The start of NumPy's `ufunc_call_info`. The capsule's name changes if that does.
cdef struct CallInfo:
    StridedLoop function
    void* context
    void* auxiliary
    unsigned char needs_python, raises_no_flags

cdef object numpys_settings = getattr(_multiarray_umath, "_extobj_contextvar", None)
cdef object read_buffer_size = getbufsize
cdef tuple last_settings = (None, True)
cdef dict tables = {}  # by ufunc


cdef bint has_usual_buffer() except -1:
    """Whether NumPy's buffer has its default size.

    `np.setbufsize` moves the ends of a loop's runs, and with them some results' bits.
    """
    global last_settings
    seen = last_settings
    settings = get_value(numpys_settings)
    if settings is not seen[0]:
        last_settings = seen = (settings, read_buffer_size() == BUFFER_ITEMS)
    return seen[1]


@cython.final
cdef class LoopTable:
    """What we know of a ufunc while it has these loops. mkl_umath, for one, swaps them at any time.
    """

    cdef bytes addresses
    cdef bint is_own
    cdef dict resolved


cdef LoopTable table_of(ufunc):
    """What we know of a ufunc, found afresh if its loops have changed."""
    cdef LoopTable table = tables.get(ufunc)
    cdef size_t size = loop_count(ufunc) * sizeof(void*)
    cdef void* home
    if table is None or memcmp(<char*>table.addresses, loops_of(ufunc), size):
        table = LoopTable.__new__(LoopTable)
        if size:
            table.addresses = (<char*>loops_of(ufunc))[:size]
        else:
            table.addresses = b""
        table.resolved = {}
        table.is_own = True
        if getattr(_multiarray_umath, ufunc.__name__, None) is ufunc:
            home = library_at(Py_TYPE(ufunc))
            table.is_own = all(
                [library_at(loops_of(ufunc)[i]) in (home, NULL) for i in range(loop_count(ufunc))]
            )
        tables[ufunc] = table
    return table


cdef bint runs_as_usual(ufunc) except -1:
    """Whether it has its own loops, and NumPy cuts their runs where we expect."""
    return has_usual_buffer() and table_of(ufunc).is_own


@cython.final
cdef class NumpyLoop:
    """A loop that needs no GIL, and the dtypes that it takes."""


cdef NumpyLoop numpy_loop(ufunc, tuple types):
    """NumPy's loop for these types, which are as for `ufunc.resolve_dtypes`.

    Returns None if NumPy refuses them, or if the loop is not for plain numbers.
    """
    cdef dict known = table_of(ufunc).resolved
    # A dtype equals the Python type that it converts from, but a Python scalar promotes
    # differently.
    key = tuple([getattr(each, "num", each) for each in types])
    if key not in known:
        known[key] = resolved(ufunc, types)
    return known[key]


cdef NumpyLoop resolved(ufunc, tuple types):
    """Ask NumPy for a loop. See `numpy_loop`."""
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
