"""DropIn: a function that tries our way first, and otherwise is the original."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject

from sys import intern

from pyblasdnn._engine.tuning cimport tuned
from pyblasdnn._ops.arrays cimport PyArray_CheckExact
from pyblasdnn._runtime.tracing cimport clock, open_traces, record

cnp.import_array()


cdef extern from "Python.h":
    """
    static void enable_vectorcall(PyTypeObject *type, Py_ssize_t offset) {
        type->tp_vectorcall_offset = offset;
        type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    """
    void enable_vectorcall(PyTypeObject*, Py_ssize_t offset)
    object PyObject_Vectorcall(object, PyObject**, size_t, PyObject* keywords)
    object PyVectorcall_Call(object, tuple, dict)
    Py_ssize_t PyVectorcall_NARGS(size_t)


@cython.final
cdef class DropIn:
    """Wraps `original` as `module.name`, with its attributes, signature and docstring.

    `attempt` returns the result, or a str with the reason to call the original. It sees only
    calls that fit `parameters`, its own names in order. Those before "/" are positional, and
    the first `required` have no default. If it `reduces` its first argument, a small array is
    delegated without a call to it, since parsing its keywords would cost as much as all the rest.
    """

    cdef void* entry  # packing arguments into a tuple would cost as much as a tiny product
    cdef object original, attempt, owner
    cdef tuple parameters
    cdef Py_ssize_t required, positional_only
    cdef bint reduces
    cdef dict __dict__

    def __init__(self, module, name, original, attempt, str parameters, required, reduces=False):
        names = parameters.split()
        self.positional_only = names.index("/") if "/" in names else 0
        self.parameters = tuple([intern(name) for name in names if name != "/"])
        self.original = original
        self.attempt = attempt
        self.required = required
        self.reduces = reduces
        self.owner = "scipy" if module.endswith("blas") else "numpy"
        self.__module__ = module
        self.__name__ = name
        self.__qualname__ = name
        self.__doc__ = original.__doc__
        self.__wrapped__ = original
        self.entry = <void*>call
        enable_vectorcall(<PyTypeObject*>DropIn, <char*>&self.entry - <char*><PyObject*>self)

    def __call__(self, *args, **kwargs):
        return PyVectorcall_Call(self, args, kwargs)

    def __getattr__(self, name):
        return getattr(self.original, name)

    # Equal to the original, so that __array_function__ tables keyed on it still work.
    def __eq__(self, other):
        return self is other or self.original is other

    def __hash__(self):
        return hash(self.original)

    def __reduce__(self):
        return self.__name__

    def __repr__(self):
        return f"<{self.__module__}.{self.__name__}, in place of {self.original!r}>"

    cdef inline bint fits(self, Py_ssize_t count, PyObject* keywords) noexcept:
        cdef Py_ssize_t place, supplied = min(count, self.required), known = len(self.parameters)
        if keywords:
            for keyword in <tuple>keywords:
                for place in range(max(count, self.positional_only), known):
                    if self.parameters[place] is keyword:
                        supplied += place < self.required
                        break
                else:
                    return False
        return supplied == self.required and count <= known


cdef inline bint is_small(a) noexcept:
    return PyArray_CheckExact(a) and cnp.PyArray_SIZE(<cnp.ndarray>a) < tuned.min_dropin_sum_items


cdef object call(DropIn self, PyObject** args, size_t flagged_count, PyObject* keywords):
    cdef Py_ssize_t i, count = PyVectorcall_NARGS(flagged_count)
    outcome = "rare or invalid arguments"
    if self.reduces and count and is_small(<object>args[0]):
        outcome = "too small to gain"
    elif self.fits(count, keywords):
        outcome = PyObject_Vectorcall(self.attempt, args, flagged_count, keywords)
        if type(outcome) is not str:
            return outcome
    if not open_traces:
        return PyObject_Vectorcall(self.original, args, flagged_count, keywords)
    dtypes = [getattr(<object>args[i], "dtype", None) for i in range(count)]
    cdef double started = clock()
    try:
        return PyObject_Vectorcall(self.original, args, flagged_count, keywords)
    finally:
        dtype = next((found for found in dtypes if found is not None), None)
        record(self.__name__, self.owner, self.__name__, 0, outcome, dtype, started)
