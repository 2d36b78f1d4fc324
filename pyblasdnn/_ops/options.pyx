"""Arguments that are not arrays, and the one place where a status becomes an exception."""

from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsDouble
from cpython.pystate cimport PyThreadState

import operator

import numpy as np

from pyblasdnn._backends cimport blas
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport AUTO, NO_MEMORY, UNSUPPORTED, Backend, Call, Scalar, Status

from pyblasdnn._engine import tuned
from pyblasdnn._runtime.tracing import BACKEND_NAMES

cdef Tuned min_nogil_bytes = tuned.min_nogil_bytes
cdef Tuned min_nogil_search_bytes = tuned.min_nogil_search_bytes
cdef Tuned min_nogil_work = tuned.min_nogil_work


cdef Backend parse_backend(backend) except *:
    """Read the `backend` argument, and load SciPy's BLAS if it is asked for."""
    if backend is "auto":  # no-cython-lint
        return AUTO
    if not isinstance(backend, str) or backend not in BACKEND_NAMES:
        raise ValueError(f"backend must be one of {BACKEND_NAMES}, not {backend!r}")
    if backend == "blas" and not blas.load():
        raise MemoryError("SciPy's BLAS could not be loaded")
    return BACKEND_NAMES.index(backend)


cdef int parse_flag(flag, name) except -1:
    """Read a transpose flag as 0, 1 or 2, for "N", "T" or "C"."""
    if flag is False or flag is True:
        return flag is True
    if isinstance(flag, str):
        if flag.upper() in ("N", "T", "C"):
            return "NTC".index(flag.upper())
        error = ValueError
    elif isinstance(flag, (int, np.integer, np.bool_)):
        if 0 <= flag <= 2:
            return int(flag)
        error = ValueError
    else:
        error = TypeError
    raise error(f"{name} must be a bool, 0, 1, 2, 'N', 'T' or 'C', not {flag!r}")


cdef object plain_number(value, name):
    """Return a number as an int, a float or a complex.
    Converting may run any Python code, so it must come before arrays' fields are read.
    """
    if type(value) is float or type(value) is int:
        return value
    if isinstance(value, (int, np.integer)):
        return int(value)
    try:
        if isinstance(value, (str, bytes)) or np.ndim(value):
            raise TypeError
        if np.iscomplexobj(value):
            return complex(value)
        return complex(value).real
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}") from None


cdef int parse_scalar(Scalar* result, value, name) except -1:
    """Read a scale such as `alpha`, and return whether its type is complex."""
    if type(value) is float:
        result[0] = Scalar(PyFloat_AS_DOUBLE(value), 0)
        return False
    if type(value) is complex:
        result[0] = Scalar(value.real, value.imag)
        return True
    if type(value) is not int:
        return parse_scalar(result, plain_number(value, name), name)
    try:
        result[0] = Scalar(PyLong_AsDouble(value), 0)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None
    return False


cdef double wrapped(value, int bits, name) except? -0.5:
    """Return a whole number that scales integers, reduced as their arithmetic wraps."""
    if np.iscomplexobj(value) or not float(value).is_integer():
        raise ValueError(f"{name} must be a whole number for an integer result, not {value!r}")
    half = 1 << <object>(bits - 1)
    whole = (int(value) + half) % (2 * half) - half
    if float(whole) != whole:
        raise ValueError(f"{name} must be at most 2**53 in size, not {value!r}")
    return whole


cdef object plain_axis(axis):
    """Return an axis as an int.
    Converting may run any Python code, so it must come before arrays' fields are read.
    """
    if type(axis) is int:
        return axis
    if isinstance(axis, bool) or not hasattr(axis, "__index__"):
        raise TypeError(f"axis must be an integer, not {type(axis).__name__}")
    return int(operator.index(axis))


cdef int parse_axis(axis, int ndim) except -1:
    """Count an axis, which is an int, from the start."""
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return axis + ndim if axis < 0 else axis


cdef list parse_sequence(values, name):
    """Copy a sequence to a new list, which no other thread can change under us."""
    if type(values) is not list and type(values) is not tuple:
        if isinstance(values, (str, bytes, dict, set)) or not np.iterable(values):
            raise TypeError(f"{name} must be a sequence, not {type(values).__name__}")
    return list(values)


cdef int raise_for(Status status, const Call* call, op, dtype) except -1:
    """Raise the exception that a failed status stands for."""
    if status == NO_MEMORY:
        raise MemoryError(f"{op} could not allocate its working memory")
    if status == UNSUPPORTED:
        raise NotImplementedError(
            f"backend {BACKEND_NAMES[call.requested]!r} cannot do {op} in {dtype}: "
            f"{call.reason.decode()}"
        )
    raise RuntimeError(f"oneDNN failed in {op} of {dtype}")


cdef PyThreadState* release_gil_for_bytes(double size) noexcept:
    """Release the GIL if so many bytes are worth it. Otherwise return NULL."""
    if size >= min_nogil_bytes.value:
        return PyEval_SaveThread()
    return NULL


cdef PyThreadState* release_gil_for_search(double size) noexcept:
    """The same, for a look at the operands that comes before the work."""
    if size >= min_nogil_search_bytes.value:
        return PyEval_SaveThread()
    return NULL


cdef PyThreadState* release_gil_for_work(double work) noexcept:
    """The same, for so many multiply-adds."""
    if work >= min_nogil_work.value:
        return PyEval_SaveThread()
    return NULL
