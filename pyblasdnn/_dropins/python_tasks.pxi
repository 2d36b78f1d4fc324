# For attempts in Python, which share out calls of a compiled function that releases the GIL.


cdef Status call_one(void* job, Py_ssize_t index) noexcept with gil:
    task, errors = <tuple>job
    cdef Role found = swap_role(BYPASSED)
    try:
        task(index)
    except BaseException as error:
        errors.append(error)
    swap_role(found)
    return OK


def on_team(task, Py_ssize_t count, int threads):
    """Calls `task` with each index. What it calls is the original."""
    errors = []
    job = task, errors
    with nogil:
        run_tasks(call_one, <PyObject*>job, count, threads)
    if errors:
        raise errors[0]


def threads_worth(double amount, Py_ssize_t threshold):
    return threads_for(amount, threshold)


def threads_that_fit(int threads, double thread_bytes, double operand_bytes):
    return threads_within_memory(threads, thread_bytes, operand_bytes)


def copy_into(ndarray target not None, ndarray source not None):
    """They have one shape and dtype, and lie apart."""
    cdef Call call = new_call(AUTO)
    if run_copy(target, source, &call) != OK:
        raise MemoryError


def clock_if_traced():
    return start_time()


def record_taken(op, kernel, reason, element, double started):
    if open_traces:
        record(op, "native", kernel, 0, reason, element, started)
