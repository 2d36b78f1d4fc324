"""Records of which kernel served each call."""

from pyblasdnn._runtime.operands cimport Call
from pyblasdnn._system.clocks cimport clock
from pyblasdnn._system.threads cimport this_thread

# The traces open in any thread. Callers test this first, so tracing is free when off.
cdef int open_traces
cdef int full_traces  # those that also want calls that are too small to attempt

cdef int record(op, backend, kernel, copied_bytes, reason, dtype, double started) except -1
cdef int record_call(op, const Call* call, dtype, double started) except -1
cdef int weight_since(double started) noexcept
cdef int show_operands(op, list operands, result, int weight) except -1


cdef enum:
    THREAD_PLACES = 256

# While a trace is open, how many attempts and shortcuts each thread is inside, by `place_of`.
cdef unsigned char inside_our_code[THREAD_PLACES]


cdef inline int place_of(unsigned long thread) noexcept nogil:
    """A hash of a thread. Two that share one only blur the report."""
    return thread * 0x9E3779B97F4A7C15ULL >> 56


cdef inline unsigned char* enter_our_code() noexcept:
    """Count this thread as inside. Returns the mark for `leave_our_code`."""
    if not open_traces:
        return NULL
    cdef unsigned char* mark = &inside_our_code[place_of(this_thread())]
    mark[0] += 1
    return mark


cdef inline void leave_our_code(unsigned char* mark) noexcept:
    if mark:
        mark[0] -= 1


cdef inline double start_time() noexcept nogil:
    """The time at which a call starts, or 0 if no trace is open to want it."""
    return clock() if open_traces else 0
