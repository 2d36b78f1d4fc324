"""Records of which kernel served each call."""

cimport cython

from collections import namedtuple
from contextlib import contextmanager

from pyblasdnn._runtime.operands cimport Call
from pyblasdnn._runtime.posix cimport clock, this_thread

Record = namedtuple("Record", "op backend kernel copied_bytes reason dtype seconds", module=__name__)
BACKEND_NAMES = ("auto", "blas", "onednn", "native")

cdef int open_traces = 0
# Maps a token to the thread that it listens to (None for all) and its callback.
cdef dict listeners = {}
cdef dict diversions = {}  # by thread
cdef cython.pymutex lock


cdef int record(op, backend, kernel, copied_bytes, reason, dtype, double started) except -1:
    seconds = clock() - started if started else 0.0
    entry = Record(op, backend, kernel, copied_bytes, reason, dtype, seconds)
    diversion = diversions.get(this_thread())
    for thread, callback in [(None, diversion)] if diversion else listeners.copy().values():
        if thread is None or thread == this_thread():
            callback(entry)
    return 0


cdef int record_call(op, const Call* call, dtype, double started) except -1:
    return record(
        op, BACKEND_NAMES[call.backend], call.kernel.decode(), call.copied_bytes,
        call.reason.decode(), dtype, started,
    )


@contextmanager
def listening(callback, thread):
    """Pass `callback` a Record for each call of `thread`, or of every thread if it is None."""
    global open_traces
    token = object()
    with lock:
        listeners[token] = thread, callback
        open_traces = len(listeners)
    try:
        yield
    finally:
        with lock:
            del listeners[token]
            open_traces = len(listeners)


@contextmanager
def diverted(callback):
    """Meanwhile this thread's records, which are not of the program's own calls, go to `callback` alone."""
    found = diversions.get(this_thread())
    diversions[this_thread()] = callback
    try:
        with listening(callback, this_thread()):
            yield
    finally:
        diversions[this_thread()] = found


@contextmanager
def trace():
    """Collect a record of each call that this thread makes, those under the patch included.

    A record has ``op``, ``backend`` ("blas", "onednn", "native", or "numpy" or "scipy"
    for a delegated call), ``kernel``, ``copied_bytes`` (of whole-operand temporaries),
    ``reason``, ``dtype`` and ``seconds``.

    >>> with pyblasdnn.trace() as calls:
    ...     c = pyblasdnn.gemm(np.eye(3), np.eye(3), backend="blas")
    >>> [(call.op, call.backend, call.copied_bytes) for call in calls]
    [('gemm', 'blas', 0)]
    """
    calls = []
    with listening(calls.append, this_thread()):
        yield calls
