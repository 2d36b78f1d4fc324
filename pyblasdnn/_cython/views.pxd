# The engine computes only on aligned items. An array that is not aligned goes through a copy.

from pyblasdnn._engine.move.moves cimport copy_natively, snapshot
from pyblasdnn._runtime.operands cimport OK, Call, Status, View, item_count, part_kind, size_of


cdef inline bint is_aligned(const View* view) noexcept nogil:
    cdef size_t bits = <size_t>view.data
    cdef int axis
    for axis in range(view.ndim):
        if view.shape[axis] > 1:
            bits |= view.strides[axis]
    return item_count(view) == 0 or bits % size_of(part_kind(view.kind)) == 0


cdef inline bint align(View* view, Call* copies) noexcept nogil:
    """Point a view that is not aligned at a copy, which `copies` holds.

    Returns False if there is no memory.
    """
    cdef View original = view[0]
    return is_aligned(view) or snapshot(view, &original, view.kind, copies) == OK


cdef inline Status copy_back(const View* result, const View* aligned, Status status) noexcept nogil:
    """Copy a result from its aligned copy, if it has one and the call succeeded.

    Passes the status on.
    """
    if status == OK and aligned.data != result.data:
        copy_natively(result, aligned)
    return status
