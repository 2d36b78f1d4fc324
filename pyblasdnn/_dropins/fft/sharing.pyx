"""Runs an FFT's inner loop on the team."""

from pyblasdnn._dropins.hooks.inner_loops cimport LoopCall, loop_server, record_from_loop
from pyblasdnn._engine.geometry cimport threads_for, threads_within_memory
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport AUTO, NATIVE, OK, Call, Status, chose, new_call, size_of
from pyblasdnn._runtime.team cimport run_tasks
from pyblasdnn._runtime.tracing cimport open_traces, start_time
from pyblasdnn._system.memory cimport is_address_space_limited

from pyblasdnn._dropins.fft import tuned

cdef Tuned fft_tasks_per_thread = tuned.fft_tasks_per_thread
cdef Tuned min_dropin_numpy_fft_items = tuned.min_dropin_numpy_fft_items


cdef enum:
    LINE_UNIT = 8  # the loop takes lines a vector at a time, and what is left one by one

cdef struct Lines:
    const LoopCall* loop
    Py_ssize_t units, tasks


cpdef double working_bytes(Py_ssize_t length) noexcept nogil:
    """About what a thread holds to transform lines of this length: a plan, and a few lines."""
    cdef Py_ssize_t rest = max(length, 1)
    cdef Py_ssize_t factor
    for factor in range(2, 12):
        while rest % factor == 0:
            rest //= factor
    # A large prime factor turns the transform into a convolution of twice the length.
    return length * (96.0 if rest == 1 else 320.0)


cdef Status transform_some(void* shared, Py_ssize_t index) noexcept nogil:
    """Run NumPy's loop on one task's lines. Only the last has any beyond whole units."""
    cdef const Lines* job = <Lines*>shared
    cdef const LoopCall* loop = job.loop
    cdef Py_ssize_t first = job.units * index // job.tasks * LINE_UNIT
    cdef Py_ssize_t stop = loop.sizes[0]
    if index + 1 < job.tasks:
        stop = job.units * (index + 1) // job.tasks * LINE_UNIT
    cdef Py_ssize_t[3] sizes = [stop - first, loop.sizes[1], loop.sizes[2]]
    cdef char* data[3]
    cdef int i
    for i in range(3):
        data[i] = loop.data[i] + first * loop.steps[i]
    loop.original(data, sizes, loop.steps, loop.extra)
    return OK


cdef void serve_transform(const LoopCall* loop) noexcept nogil:
    """Serve a call of the loop, which transforms many lines."""
    cdef double items = <double>loop.sizes[0] * max(loop.sizes[1], loop.sizes[2])
    if items < min_dropin_numpy_fft_items.value or loop.steps[2] == 0:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
        return
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef int wanted = threads_for(items, min_dropin_numpy_fft_items.value)
    cdef int threads = threads_within_memory(
        wanted, working_bytes(max(loop.sizes[1], loop.sizes[2])), 2 * items * size_of(loop.kind)
    )
    cdef Lines job = Lines(loop, loop.sizes[0] // LINE_UNIT, 0)
    cdef const char* declined = NULL
    job.tasks = min(
        job.units, threads * (fft_tasks_per_thread.value if job.units >= 8 * threads else 1)
    )
    if wanted == 1:
        declined = "ONE_THREAD"
    elif threads == 1:
        declined = "PEAK"
    elif job.tasks < 2:
        declined = "NO_FASTER"
    elif is_address_space_limited():
        declined = "NO_MEMORY"  # the loop's MemoryError would be lost on a worker
    if declined:
        loop.original(loop.data, loop.sizes, loop.steps, loop.extra)
    else:
        chose(&call, NATIVE, "numpy_loop_on_team", "NumPy's own loop, shared out")
        run_tasks(transform_some, &job, job.tasks, threads)
    if open_traces:
        record_from_loop("fft", loop.kind, &call, declined, started)


LOOP = loop_server(serve_transform, 0)
