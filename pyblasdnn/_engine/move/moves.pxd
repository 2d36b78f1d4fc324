"""Copies, transposes, joins and splits."""

from pyblasdnn._runtime.operands cimport Call, Kind, Status, View

cdef Status copy_array(const View* target, const View* source, Call* call) noexcept nogil
cdef Status copy_apart(const View* target, const View* source, Call* call) noexcept nogil
cdef void copy_natively(const View* target, const View* source) noexcept nogil
cdef Status stand_in(View* view, const View* like, Kind kind, Call* call) noexcept nogil
cdef Status snapshot(View* view, const View* like, Kind kind, Call* call) noexcept nogil
cdef Status check_onednn(Call* call) noexcept nogil
cdef Status check_mover(Call* call) noexcept nogil


# These may repoint the views in `parts`. The parts tile the whole along the axis.
cdef Status concat(
    const View* whole, View* parts, Py_ssize_t count, int axis, Call* call
) noexcept nogil
cdef Status split(
    const View* whole, View* parts, Py_ssize_t count, int axis, Call* call
) noexcept nogil
