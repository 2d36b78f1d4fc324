"""A thread that calls back at intervals. It is no thread of Python's, which gevent would replace or a program see."""

from posix.time cimport nanosleep, timespec

from pyblasdnn._runtime.posix cimport clock, pthread_join, pthread_t, start_quiet_thread

cdef pthread_t thread
cdef bint is_running = False
cdef timespec interval
cdef object callback


cdef void call_back(double due) noexcept with gil:
    callback(clock() - due)


cdef void* tick(void* _argument) noexcept nogil:
    while is_running:
        nanosleep(&interval, NULL)
        call_back(clock())
    return NULL


def start(on_tick, double seconds):
    """`on_tick` is given how long it waited for the GIL. The interval is under a second."""
    global callback, is_running
    if not is_running:
        callback, interval.tv_nsec, is_running = on_tick, <long>(1e9 * seconds), True
        is_running = start_quiet_thread(&thread, tick, NULL) == 0


def stop():
    global is_running
    if is_running:
        is_running = False
        with nogil:
            pthread_join(thread, NULL)
