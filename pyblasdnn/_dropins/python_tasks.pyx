"""The team, for attempts in Python that share out calls of a function that releases the GIL."""

cimport numpy as cnp
from cpython.object cimport PyObject
from numpy cimport ndarray

from pyblasdnn._dropins.interceptor cimport BYPASSED, swap_role
from pyblasdnn._engine.geometry cimport threads_for, threads_within_memory
from pyblasdnn._engine.product.route cimport Role
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport AUTO, OK, Call, Status, new_call
from pyblasdnn._runtime.team cimport run_tasks

cnp.import_array()


cdef Status call_one(void* job, Py_ssize_t index) noexcept with gil:
    """Run one task with the patch bypassed, and keep its exception for the caller."""
    task, errors = <tuple>job
    cdef Role found = swap_role(BYPASSED)
    try:
        task(index)
    except BaseException as error:
        errors.append(error)
    swap_role(found)
    return OK


def on_team(task, Py_ssize_t count, int threads):
    """Call `task` with each index below `count`. What it calls is the original."""
    errors = []
    job = task, errors
    with nogil:
        run_tasks(call_one, <PyObject*>job, count, threads)
    if errors:
        raise errors[0]


def threads_worth(double amount, Py_ssize_t threshold):
    """Return how many threads an amount repays, if `threshold` just repays two."""
    return threads_for(amount, threshold)


def threads_that_fit(int threads, double thread_bytes, double operand_bytes):
    """Return how many of the threads may each hold so much, within the promise on memory."""
    return threads_within_memory(threads, thread_bytes, operand_bytes)


def copy_into(ndarray target not None, ndarray source not None):
    """Copy an array into another of its shape and dtype. They lie apart."""
    cdef Call call = new_call(AUTO)
    if run_copy(target, source, &call) != OK:
        raise MemoryError
