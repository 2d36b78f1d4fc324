"""Records of which kernel served each call."""

cimport cython
from libc.limits cimport UINT_MAX

from collections import namedtuple
from contextlib import contextmanager

from pyblasdnn._runtime.operands cimport Call
from pyblasdnn._system.clocks cimport clock
from pyblasdnn._system.threads cimport this_thread

Record = namedtuple(
    "Record", "op backend kernel copied_bytes reason dtype seconds", module=__name__
)
BACKEND_NAMES = ("auto", "blas", "onednn", "native")

cdef enum:
    EXACTLY_TALLIED = 1000  # brief calls, after which only one in THINNING is
    THINNING = 32

cdef double BRIEF_SECONDS = 100e-6
cdef int open_traces = 0
cdef int full_traces = 0
cdef object tally = None
cdef unsigned long brief_calls = 0
# Maps a token to the thread that it listens to (None for all) and its callback.
cdef dict listeners = {}
cdef set untraced_threads = set()
cdef cython.pymutex lock


cdef int weight_in_tally(double seconds) noexcept:
    """How many calls this one stands for in the tally, or 0 if it is left out."""
    global brief_calls
    if tally is None or inside_our_code[place_of(this_thread())]:
        return 0  # what an attempt calls is part of its own time
    if seconds >= BRIEF_SECONDS:
        return 1
    brief_calls += 1
    if brief_calls <= EXACTLY_TALLIED:
        return 1
    # A multiplicative hash chooses, since a fixed period could fall in step with a program's loop.
    cdef unsigned scrambled = brief_calls * 2654435769UL
    return THINNING if scrambled < UINT_MAX // THINNING else 0


cdef int weight_since(double started) noexcept:
    """The same, for a call that has just ended."""
    return weight_in_tally(clock() - started if started else 0)


cdef int show_operands(op, list operands, result, int weight) except -1:
    """Let the tally see a call's arguments and its result, which it must not keep."""
    listener = tally
    if listener is not None and this_thread() not in untraced_threads:
        listener.see_operands(op, operands, result, weight)
    return 0


cdef int hand_out(tuple fields, int weight, bint is_attempt) except -1:
    """Give a record to each listener that wants it, and to the tally."""
    if this_thread() in untraced_threads:
        return 0
    entry = tuple.__new__(Record, fields)  # with no Python frame, which a sampler would see
    for thread, callback in listeners.copy().values():
        if thread is None or thread == this_thread():
            callback(entry)
    listener = tally
    if weight and listener is not None:
        listener.add(entry, weight, is_attempt)
    return 0


cdef int record(op, backend, kernel, copied_bytes, reason, dtype, double started) except -1:
    """Record a call that began at `started`."""
    cdef double seconds = clock() - started if started else 0
    cdef int weight = weight_in_tally(seconds)
    if weight or full_traces:
        hand_out((op, backend, kernel, copied_bytes, reason, dtype, seconds), weight, True)
    return 0


cdef int record_call(op, const Call* call, dtype, double started) except -1:
    """Record a call of the engine, which has noted how it was served."""
    cdef double seconds = clock() - started if started else 0
    cdef int weight = weight_in_tally(seconds)
    if weight or full_traces:
        kernel = call.kernel.decode()
        reason = call.reason.decode()
        backend = BACKEND_NAMES[call.backend]
        hand_out((op, backend, kernel, call.copied_bytes, reason, dtype, seconds), weight, False)
    return 0


cdef void count_traces() noexcept:
    global open_traces, full_traces
    full_traces = len(listeners)
    open_traces = full_traces + (tally is not None)


def current_thread():
    """Return the system's number for this thread, which green threads share."""
    return this_thread()


def set_tally(new):
    """Set or clear the object that sums up every thread's calls, as the report's `Tally` does.

    It is given each call, or of many brief ones a sample, and how many calls that stands for.
    """
    global tally
    with lock:
        tally = new
        count_traces()


@contextmanager
def listening(callback, thread):
    """Pass `callback` a Record for each call of `thread`, or of every thread if it is None."""
    token = object()
    with lock:
        listeners[token] = thread, callback
        count_traces()
    try:
        yield
    finally:
        with lock:
            del listeners[token]
            count_traces()


def untraced(function, /, *arguments):
    """Call a function, and keep no record of its calls, which are not the program's own."""
    thread = this_thread()
    if thread in untraced_threads:
        return function(*arguments)
    untraced_threads.add(thread)
    try:
        return function(*arguments)
    finally:
        untraced_threads.discard(thread)


@contextmanager
def trace():
    """Collect a record of each call that this thread makes, those under the patch included.

    Yields
    ------
    list
        It grows by a named tuple for each call, with these fields:

        - ``op``: the operation.
        - ``backend``: "blas", "onednn" or "native", or else "numpy" or "scipy" for a call that was
          left to them.
        - ``kernel`` and ``reason``: what served it, and why.
        - ``copied_bytes``: the size of its copies of whole operands.
        - ``dtype`` and ``seconds``.

    Examples
    --------
    >>> with pyblasdnn.trace() as calls:
    ...     c = pyblasdnn.gemm(np.eye(3), np.eye(3), backend="blas")
    >>> [(call.op, call.backend, call.copied_bytes) for call in calls]
    [('gemm', 'blas', 0)]
    """
    calls = []
    with listening(calls.append, this_thread()):
        yield calls
