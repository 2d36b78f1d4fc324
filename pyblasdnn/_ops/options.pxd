"""Parsing of options, the GIL, and the end of a direct call."""

from cpython.pystate cimport PyThreadState

from pyblasdnn._runtime.operands cimport OK, Backend, Call, Scalar, Status
from pyblasdnn._runtime.tracing cimport open_traces, record_call


cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread() nogil
    void PyEval_RestoreThread(PyThreadState*) nogil


cdef Backend parse_backend(backend) except *
cdef int parse_flag(flag, name) except -1
cdef object plain_number(value, name)
cdef object plain_axis(axis)
cdef int parse_scalar(Scalar* result, value, name) except -1
cdef int parse_axis(axis, int ndim) except -1
cdef double wrapped(value, int bits, name) except? -0.5
cdef list parse_sequence(values, name)
cdef int raise_for(Status status, const Call* call, op, dtype) except -1


# Until `retake_gil`, only the engine may run. Small calls keep the GIL: that is quicker.
cdef PyThreadState* release_gil_for_bytes(double size) noexcept
cdef PyThreadState* release_gil_for_work(double work) noexcept
cdef PyThreadState* release_gil_for_search(double size) noexcept


cdef inline void retake_gil(PyThreadState* state) noexcept:
    if state:
        PyEval_RestoreThread(state)


cdef inline int check_status(Status status, const Call* call, op, dtype) except -1:
    """Raise if the engine has failed."""
    if status != OK:
        raise_for(status, call, op, dtype)
    return 0


cdef inline int conclude(Status status, const Call* call, op, dtype, double started) except -1:
    """End a call of the direct API: raise if it failed, and record it if a trace is open."""
    check_status(status, call, op, dtype)
    if open_traces:
        record_call(op, call, dtype, started)
    return 0
