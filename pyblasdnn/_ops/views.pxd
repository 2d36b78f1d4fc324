"""The views of a list of arrays, for the engine."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc

from pyblasdnn._ops.arrays cimport view_of
from pyblasdnn._runtime.operands cimport View


cdef enum:
    FEW_VIEWS = 16


# The views of a list of arrays: on the stack if they are few.
cdef struct Views:
    View* items
    View few[FEW_VIEWS]


cdef inline int take_views(Views* views, list arrays) except -1:
    """Fill in the views, which `drop_views` must free."""
    cdef Py_ssize_t i
    views.items = views.few
    if len(arrays) > FEW_VIEWS:
        views.items = <View*>PyMem_Malloc(len(arrays) * sizeof(View))
        if views.items == NULL:
            raise MemoryError
    for i in range(len(arrays)):
        views.items[i] = view_of(arrays[i])
    return 0


cdef inline void drop_views(Views* views) noexcept:
    if views.items != &views.few[0]:
        PyMem_Free(views.items)
