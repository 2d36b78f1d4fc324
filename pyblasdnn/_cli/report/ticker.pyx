"""A thread that calls back at intervals.

It is no thread of Python's, which gevent would replace or a program see.
"""

from posix.time cimport nanosleep, timespec

import sys
from types import SimpleNamespace

from pyblasdnn._runtime.posix cimport clock, pthread_join, pthread_t, start_quiet_thread


cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <sys/prctl.h>
    #define wake_on_time() prctl(PR_SET_TIMERSLACK, 1)
    #else
    #define wake_on_time()
    #endif
    """
    void wake_on_time()

cdef pthread_t thread
cdef bint is_running = False
cdef timespec interval
cdef object callback


cdef void keep_ticking() noexcept with gil:
    """With one thread state, since making one maps memory."""
    cdef double due
    while is_running:
        with nogil:
            nanosleep(&interval, NULL)
            due = clock()
        callback(clock() - due)


cdef void* tick(void* _argument) noexcept nogil:
    wake_on_time()  # when the wait for the GIL runs out
    keep_ticking()
    return NULL


cdef object copy_of_stack(frame):
    """The places in a stack, without its variables."""
    innermost = inner = None
    while frame is not None:
        copy = SimpleNamespace(
            f_code=frame.f_code, f_lasti=frame.f_lasti, f_globals=frame.f_globals, f_back=None
        )
        if inner is None:
            innermost = copy
        else:
            inner.f_back = copy
        inner = copy
        frame = frame.f_back
    return innermost


def current_stacks():
    """As `sys._current_frames`, but copies, made before any thread can move on.

    A real frame would keep its arrays alive after its function had returned, and so change the
    program's memory.
    """
    return {thread: copy_of_stack(frame) for thread, frame in sys._current_frames().items()}


def start(on_tick, double seconds):
    """`on_tick` is given how long it waited for the GIL. The interval is under a second."""
    global callback, is_running
    if not is_running:
        callback = on_tick
        interval.tv_nsec = <long>(1e9 * seconds)
        is_running = True
        is_running = start_quiet_thread(&thread, tick, NULL) == 0


def stop():
    global is_running
    if is_running:
        is_running = False
        with nogil:
            pthread_join(thread, NULL)
