"""A thread that calls back at random moments, and says where another was at each.

It is no thread of Python's, which gevent would replace or a program see.
"""

from libc.math cimport log
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

import sys
from types import SimpleNamespace

from pyblasdnn._runtime.tracing cimport THREAD_PLACES, inside_our_code, place_of
from pyblasdnn._system.clocks cimport clock
from pyblasdnn._system.threads cimport (
    Thread, join_thread, sleep_for, start_quiet_thread, wake_on_time,
)


cdef extern from "pyblasdnn/_cli/report/peek.h" nogil:
    ctypedef struct PyThreadState:
        unsigned long thread_id
    bint PyGC_Disable()
    bint PyGC_Enable()
    void* PyInterpreterState_Get()
    PyThreadState* PyInterpreterState_ThreadHead(void*)
    PyThreadState* PyThreadState_Next(PyThreadState*)
    int peek_at_stack(PyThreadState*, size_t* instructions, int room)

cdef extern from "Python.h":
    """
    #define code_of(frame) ((PyObject *)PyFrame_GetCode((PyFrameObject *)(frame)))
    """
    object code_of(object)

cdef enum:
    MOST_FRAMES = 256
    MOST_STALLS = 3  # in a row, so that a slow callback never keeps the thread from sleeping

cdef Thread thread
cdef bint is_running = False
cdef double mean_seconds
cdef object callback
cdef PyThreadState* watched_state
cdef unsigned char inside_at_tick[THREAD_PLACES]


cdef double sleep_at_random(uint64_t* bits) noexcept nogil:
    """Sleep for an exponential time, so that no rhythm of the program's can bias the samples.

    Returns when the sleep was due to end. Where every core is busy, it ends later.
    """
    bits[0] = bits[0] * 6364136223846793005ULL + 1442695040888963407ULL
    cdef double pause = -mean_seconds * log(((bits[0] >> 48) + 1) / 65536.0)
    cdef double due = clock() + pause
    sleep_for(pause)
    return due


cdef void keep_ticking() noexcept with gil:
    """With one thread state, since making one maps memory."""
    cdef size_t instructions[MOST_FRAMES]
    cdef uint64_t bits = 0
    cdef double due, called, stalled
    cdef int count
    while is_running:
        with nogil:
            due = sleep_at_random(&bits)
            memcpy(inside_at_tick, inside_our_code, THREAD_PLACES)
            count = peek_at_stack(watched_state, instructions, MOST_FRAMES)
        called = clock()
        callback(mean_seconds + called - due, [instructions[i] for i in range(count)])
        # The program may have taken the GIL meanwhile for a long call, which has only just ended.
        for _ in range(MOST_STALLS):
            stalled = clock() - called
            if not is_running or stalled <= mean_seconds:
                break
            called += stalled
            memcpy(inside_at_tick, inside_our_code, THREAD_PLACES)
            callback(stalled, [])


cdef void* tick(void* _argument) noexcept nogil:
    wake_on_time()  # when the wait for the GIL runs out
    keep_ticking()
    return NULL


cdef object copy_of_stack(frame):
    """The places in a stack, without its variables."""
    innermost = inner = None
    while frame is not None:
        # Reading `f_code` would run audit hooks, and Python code may let go of the GIL.
        code = code_of(frame)
        copy = SimpleNamespace(
            f_code=code, f_lasti=frame.f_lasti, f_globals=frame.f_globals, f_back=None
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
    # A collection could run a finaliser, and so let go of the GIL while we hold the real frames.
    cdef bint was_collecting = PyGC_Disable()
    try:
        return {ident: copy_of_stack(frame) for ident, frame in sys._current_frames().items()}
    finally:
        if was_collecting:
            PyGC_Enable()


def was_in_our_code(unsigned long ident):
    """Whether a thread was inside an attempt or a shortcut at the last tick."""
    return inside_at_tick[place_of(ident)] != 0


def start(on_tick, double seconds, unsigned long watched):
    """Tick every so many seconds on average.

    `on_tick` is given the seconds that the tick stands for, with its waits for a core and for the
    GIL. It also gets the addresses of the watched thread's instructions, if those could be read.
    """
    global callback, is_running, mean_seconds, watched_state
    if is_running:
        return
    callback = on_tick
    mean_seconds = seconds
    watched_state = PyInterpreterState_ThreadHead(PyInterpreterState_Get())
    while watched_state and watched_state.thread_id != watched:
        watched_state = PyThreadState_Next(watched_state)
    is_running = True
    is_running = start_quiet_thread(&thread, tick, NULL) == 0


def stop():
    global is_running
    if is_running:
        is_running = False
        with nogil:
            join_thread(thread)
