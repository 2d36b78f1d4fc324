# What an attempt gives back: its result by way of `taken`, or a `Declined`.
#
# Part of interceptor.pyx.

cimport cython

from pyblasdnn._runtime.operands cimport Call
from pyblasdnn._runtime.tracing cimport open_traces, record

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._runtime.tracing import BACKEND_NAMES

cdef object declined_type = Declined


@cython.final
cdef class Taken:
    """An attempt's result, with what a trace says of it. The interceptor records and unwraps it."""

    cdef object result, op, backend, kernel, copied_bytes, reason, dtype


cdef bint is_declined(outcome) noexcept:
    return type(outcome) is declined_type


cpdef object taken(result, kernel, reason, dtype, op=None, backend="native"):
    """Mark a result with the kernel that made it, why that suits, and the operands' dtype.

    `op` is its name in a trace, if that is not the row's. A `Declined` is passed on. So is any
    result while no trace is open, which keeps small calls quick.
    """
    if not open_traces or is_declined(result):
        return result
    cdef Taken outcome = Taken.__new__(Taken)
    outcome.result = result
    outcome.op = op
    outcome.backend = backend
    outcome.kernel = kernel
    outcome.copied_bytes = 0
    outcome.reason = reason
    outcome.dtype = dtype
    return outcome


cdef object taken_by(result, const Call* call, dtype):
    """As `taken`, for a result of the engine, whose call has noted how it was made."""
    if not open_traces or is_declined(result):
        return result
    backend = BACKEND_NAMES[call.backend]
    outcome = taken(result, call.kernel.decode(), call.reason.decode(), dtype, None, backend)
    if type(outcome) is Taken:  # unless another thread has closed the trace meanwhile
        (<Taken>outcome).copied_bytes = call.copied_bytes
    return outcome


cdef object recorded(Taken outcome, name, double started):
    """Record a call that was taken, and return its result."""
    op = outcome.op or name
    record(
        op,
        outcome.backend,
        outcome.kernel,
        outcome.copied_bytes,
        outcome.reason,
        outcome.dtype,
        started,
    )
    return outcome.result
