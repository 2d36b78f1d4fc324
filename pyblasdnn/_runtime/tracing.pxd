"""Records of which kernel served each call."""

from pyblasdnn._runtime.operands cimport Call
from pyblasdnn._runtime.posix cimport clock

# The traces open in any thread. Callers test this first, so tracing is free when off.
cdef int open_traces
cdef int full_traces  # those that also want calls that are too small to attempt

cdef int record(op, backend, kernel, copied_bytes, reason, dtype, double started) except -1
cdef int record_call(op, const Call* call, dtype, double started) except -1


cdef inline double start_time() noexcept nogil:
    """The time at which a call starts, or 0 if no trace is open to want it."""
    return clock() if open_traces else 0
