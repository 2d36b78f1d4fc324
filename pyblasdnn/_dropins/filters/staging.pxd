"""What the filters' compiled modules share."""

from pyblasdnn._backends.native.filters cimport Edge
from pyblasdnn._runtime.operands cimport Matrix
from pyblasdnn._runtime.scratch cimport SLOT_BYTES, SLOT_COUNT


cdef enum:
    ROOM_BYTES = SLOT_COUNT * SLOT_BYTES  # a task may use all of its thread's scratch space
    ITEM_WORK = 48  # staging an item and its result takes as long as this many multiply-adds

# Some indices of an extended line, whose items are evenly spaced in the line itself.
cdef struct Run:
    Py_ssize_t first  # -1 for the fill
    Py_ssize_t step, count


cdef Run run_from(Py_ssize_t index, Py_ssize_t most, Py_ssize_t length, Edge edge) noexcept nogil
cdef void stage_rows(
    Matrix target,
    Matrix source,
    Py_ssize_t first,
    Py_ssize_t rows,
    Py_ssize_t length,
    Py_ssize_t cols,
    Edge edge,
    char* fill,
) noexcept nogil
