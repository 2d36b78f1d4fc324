"""Tells whether another Python thread is busy.
Each time that we let go of the GIL, such a thread would keep it for 5 ms.
"""

import sys

from pyblasdnn._system.clocks cimport clock, cpu_time_of


cdef extern from "Python.h":
    ctypedef struct PyThreadState:
        unsigned long native_thread_id
    void* PyInterpreterState_Get()
    PyThreadState* PyInterpreterState_ThreadHead(void*)
    PyThreadState* PyThreadState_Next(PyThreadState*)
    PyThreadState* PyThreadState_Get()


cdef double LEAST_BUSY_SECONDS = 0.001
cdef double LEAST_BUSY_SHARE = 0.1
cdef double MEMORY_SECONDS = 0.05  # how long a reading, and a verdict, are kept

cdef object has_gil = getattr(sys, "_is_gil_enabled", lambda: True)
cdef dict earlier_reading = {}
cdef double earlier_at = 0
cdef dict busy_until = {}  # by thread


cdef dict read_cpu_times():
    """The CPU time of each Python thread. None of them can end while we hold the GIL."""
    cdef PyThreadState* state = PyInterpreterState_ThreadHead(PyInterpreterState_Get())
    cdef dict reading = {}
    while state:
        if state.native_thread_id:
            reading[state.native_thread_id] = 1e-9 * cpu_time_of(state.native_thread_id)
        state = PyThreadState_Next(state)
    return reading


def is_another_thread_busy():
    """Whether another Python thread has lately been running."""
    global earlier_reading, earlier_at, busy_until
    cdef PyThreadState* own = PyThreadState_Get()
    cdef bint is_alone = (
        PyInterpreterState_ThreadHead(PyInterpreterState_Get()) == own
        and not PyThreadState_Next(own)
    )
    if is_alone or not has_gil():
        return False
    cdef double now = clock()
    cdef double least
    reading = read_cpu_times()
    busy_until = {
        thread: until for thread, until in busy_until.items() if thread in reading and until > now
    }
    for thread, seconds in reading.items():
        least = LEAST_BUSY_SECONDS
        if thread in earlier_reading:
            least = earlier_reading[thread] + max(least, LEAST_BUSY_SHARE * (now - earlier_at))
        if seconds > least:
            busy_until[thread] = now + MEMORY_SECONDS
    if now > earlier_at + MEMORY_SECONDS:
        earlier_reading = reading
        earlier_at = now
    return any([thread != own.native_thread_id for thread in busy_until])


if has_gil():
    earlier_reading = read_cpu_times()
    earlier_at = clock()
