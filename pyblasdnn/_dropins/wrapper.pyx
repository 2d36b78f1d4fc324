"""The functions of `pyblasdnn.numpy` and `pyblasdnn.blas`, which try our way first."""

cimport cython
from cpython.object cimport PyObject, PyTypeObject

from pyblasdnn._dropins.interceptor cimport (
    Interceptor, PyObject_Vectorcall, PyVectorcall_NARGS, SizeTest, Sizing, is_declined,
    keyword_count,
)
from pyblasdnn._runtime.tracing cimport open_traces
from pyblasdnn._system.clocks cimport clock

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.interceptor import ANY_SIZE

cdef object too_small = Declined.TOO_SMALL


cdef extern from "Python.h":
    """
    static void enable_vectorcall(PyTypeObject *type, Py_ssize_t offset) {
        type->tp_vectorcall_offset = offset;
        type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    """
    void enable_vectorcall(PyTypeObject*, Py_ssize_t offset)
    object PyVectorcall_Call(object, tuple, dict)


@cython.final
cdef class DropIn:
    """Wraps `original` as `module.name`, with its attributes, signature and docstring."""

    cdef void* entry  # packing arguments into a tuple would cost as much as a tiny product
    cdef object original
    cdef Interceptor interceptor
    cdef bint tests_size
    cdef dict __dict__

    def __init__(self, module, name, original, Interceptor interceptor not None):
        cdef SizeTest test = interceptor.size_test
        self.original = original
        self.interceptor = interceptor
        self.tests_size = test is not ANY_SIZE and not test.is_for_hooks_alone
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


cdef object call(DropIn self, PyObject** args, size_t flagged_count, PyObject* keywords):
    """Offer a call to the attempt if it is large, and otherwise give it to the original."""
    cdef Py_ssize_t count = PyVectorcall_NARGS(flagged_count)
    cdef Py_ssize_t others = count - 1 + keyword_count(keywords)
    cdef const Sizing* test = self.interceptor.sizing
    if self.tests_size and count and not test.is_large(test, args[0], args + 1, others):
        outcome = too_small
    else:
        outcome = self.interceptor.try_call(NULL, args, count, keywords)
        if not is_declined(outcome):
            return outcome
    if not open_traces:
        return PyObject_Vectorcall(self.original, args, flagged_count, keywords)
    cdef double started = clock()
    try:
        return PyObject_Vectorcall(self.original, args, flagged_count, keywords)
    finally:
        self.interceptor.note_declined(self.__name__, outcome, NULL, args, count, started)
